"""Time `cotf regions` on the blood peaks, and on single cells of three sizes.

python -m benchmarks.regions_speed FOLDER
"""

import sys
import time
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from anndata.io import sparse_dataset, write_elem
from scipy import sparse

from benchmarks.commands import cotf
from benchmarks.markdown import print_table
from benchmarks.pipeline import nextflow
from benchmarks.region_studies import DATA, MOTIFS, draw_site, pick_drivers
from cotf import tl

LENGTH, N_TYPES, PEAKS_A_CELL = 500, 12, 0.025
SIZES = [(200_000, 50_000), (20_000, 50_000), (200_000, 5_000)]


def write_study(folder, n_peaks, n_cells):
    """Random DNA with the sites of 24 drivers, and cells that each show one peak in forty."""
    rng = np.random.default_rng(0)
    dna = np.frombuffer(b"ACGT", np.uint8)[rng.integers(4, size=(n_peaks, LENGTH), dtype=np.uint8)]
    level = rng.normal(0, 0.7, (N_TYPES, n_peaks)) + rng.normal(0, 1, n_peaks)
    for number, motif in enumerate(pick_drivers(2 * N_TYPES, rng)):
        words = [
            np.frombuffer(draw_site(MOTIFS[motif].counts, rng).encode(), np.uint8)
            for _ in range(50)
        ]
        for peak in rng.choice(n_peaks, n_peaks // 15, replace=False):
            start = rng.integers(LENGTH - 40)
            dna[peak, start : start + len(words[0])] = words[peak % 50]
            level[number % N_TYPES, peak] += 1
    names = [f"chr1:{1000 * at}-{1000 * at + LENGTH}" for at in range(n_peaks)]
    with (folder / "peaks.fa").open("w") as stream:
        stream.writelines(
            f">{name}\n{row.tobytes().decode()}\n" for name, row in zip(names, dna, strict=True)
        )
    shares, types = (2**level).cumsum(axis=1), np.arange(n_cells) * N_TYPES // n_cells
    with h5py.File(folder / "atac.h5ad", "w") as file:
        cells = pd.DataFrame(
            {"cell_type": types.astype(str), "donor": (np.arange(n_cells) % 4).astype(str)}
        )
        write_elem(file, "obs", cells.set_axis(cells.index.astype(str)))
        write_elem(file, "var", pd.DataFrame(index=names))
        for kind, n_rows in enumerate(np.bincount(types)):
            draws = np.sort(rng.random((n_rows, int(PEAKS_A_CELL * n_peaks))), axis=1)
            peaks = shares[kind].searchsorted(draws * shares[kind, -1]).astype(np.int32)
            parts = (
                np.ones(peaks.size, np.float32),
                peaks.ravel(),
                np.arange(n_rows + 1) * peaks.shape[1],
            )
            block = sparse.csr_matrix(parts, (n_rows, n_peaks))
            block.sum_duplicates()
            sparse_dataset(file["X"]).append(block) if kind else write_elem(file, "X", block)


def rows(folder):
    blood = DATA / "regions/blood_atac"
    names = "accessibility.tsv.gz", "rna_counts.csv.gz", "links.tsv.gz", "peaks.fa.gz"
    files = dict(
        zip(("atac", "expression", "links", "genome"), map(blood.joinpath, names), strict=True)
    )
    studies = {"blood: 45,417 peaks × 16 populations": files}
    for size in SIZES:
        if not (own := folder / "{}x{}".format(*size)).exists():
            own.mkdir(parents=True)
            write_study(own, *size)
        studies["{:,} peaks × {:,} cells".format(*size)] = {
            "atac": own / "atac.h5ad",
            "genome": own / "peaks.fa",
        }
    for name, given in studies.items():
        cost = cotf("regions", outdir=folder / "results", **given)
        yield {"data": name, "seconds": f"{cost.seconds:.0f}", "GB": f"{cost.gigabytes:.1f}"}
    start = time.perf_counter()
    tl.regions(**files)
    yield {"data": "blood, from Python", "seconds": f"{time.perf_counter() - start:.0f}", "GB": ""}
    seconds = nextflow(folder, files | {"analysis": "regions", "outdir": folder / "pipeline"})
    yield {"data": "blood, through Nextflow", "seconds": f"{seconds:.0f}", "GB": ""}


if __name__ == "__main__":
    print_table(rows(Path(sys.argv[1]).resolve()))
