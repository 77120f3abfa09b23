"""Take tiny data through every numba kernel, so that no task has to compile one."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from cotf.cli.app import build
from cotf.io.prepared import read_samples
from cotf.settings.validation import GateSettings
from cotf.simulation.courses import Design, simulate_tables
from cotf.simulation.files import INPUT_FILES, MULTIOME_FILES
from cotf.validation.gates import fit_gates


def cotf(command: str, outdir: Path, **options: object) -> Path:
    given = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    build()([command, f"--outdir={outdir}", *given], standalone_mode=False)
    return outdir


def bind_and_gate(work: Path) -> None:
    cotf("simulate", work, n_cells=300, n_tfs=16, n_targets=8, peaks_per_gene=4, tfs_per_peak=4)
    files = {option: work / name for option, name in INPUT_FILES.items()}
    expression = files.pop("expression")
    scanned = cotf("scan", work / "scan", threads=1, **files)
    prepared = cotf("prepare", work / "prepared", expression=expression, scanned=scanned)
    cotf("cobind", work, scanned=scanned, prepared=prepared)
    cotf("candidates", work, scanned=scanned, prepared=prepared, cobinding=work)
    cotf("grammar", work, scanned=scanned, prepared=prepared)

    samples = read_samples(prepared)
    triplets = pd.DataFrame([samples.genes[:3]], columns=["gene", "tf_a", "tf_b"])
    for method in ("cotf", "paper"):
        # A gene that copies a gate of its TFs reaches the permutations too.
        samples.values[:, 0] = np.minimum(samples.values[:, 1], samples.values[:, 2])
        fit_gates(samples, list(samples.genes[1:12]), triplets, GateSettings(method=method))


def across_regions(work: Path) -> None:
    cotf("simulate", work, n_cells=300, n_tfs=16, n_targets=8, peaks_per_gene=4, tfs_per_peak=4)
    files = {option: work / MULTIOME_FILES[option] for option in ("atac", "genome", "motifs")}
    cotf("region-tests", work / "regions", threads=1, **files)


def cover(work: Path) -> None:
    scores = pd.DataFrame(np.random.default_rng(0).random((60, 30)))
    scores.add_prefix("type").add_prefix("TF", axis=0).to_csv(work / "specificity.csv")
    options = {"specificity": work / "specificity.csv", "top_tfs": 5, "subsamples": 2}
    cotf("safeguard", work / "safeguard", threads=1, **options)


def fit_logics(work: Path) -> None:
    expression, binding, _ = simulate_tables(Design(n_genes=4, n_tfs=3))
    expression.to_csv(work / "courses.csv")
    binding.to_csv(work / "binding.csv", index=False)
    options = {"expression": work / "courses.csv", "binding": work / "binding.csv"}
    cotf("logictrn", work / "logictrn", threads=1, **options)


if __name__ == "__main__":
    for exercise in (bind_and_gate, across_regions, cover, fit_logics):
        with TemporaryDirectory() as scratch:
            exercise(Path(scratch))
