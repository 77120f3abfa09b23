import numpy as np
import pandas as pd
import pytest

from cotf.io.scanned import Scan


@pytest.fixture(scope="session")
def scan_of():
    """A scan from {peak: [(motif, start)]}. Sites are 10 bases; a motif's name lists its TFs."""

    def build(peaks, links=(), families=None):
        rows = [(peak, motif, at, at + 10) for peak in peaks for motif, at in peaks[peak]]
        sites = pd.DataFrame(rows, columns=["peak", "motif", "start", "end"])
        binders = [
            (motif, tf, (families or {}).get(tf, ""), "::" in motif)
            for motif in sorted(set(sites["motif"]))
            for tf in motif.split(".")[0].split("::")
        ]
        letters = np.random.default_rng(0).choice(list("ACGT"), (len(peaks), 500))
        dna = letters.view("U500").ravel()
        return Scan(
            pd.DataFrame({"peak": list(peaks), "start": 0, "length": 500, "sequence": dna}),
            pd.DataFrame(list(links), columns=["gene", "peak"]),
            pd.DataFrame(binders, columns=["motif", "tf", "family", "dimer"]).astype(
                {"dimer": bool}
            ),
            sites.astype({"start": int, "end": int}),
        )

    return build
