"""A simulation as the files that `cotf run` reads."""

from pathlib import Path

import anndata
import pandas as pd
from scipy.sparse import csr_matrix

from cotf.io.h5ad import write_h5ad
from cotf.io.results import write_table
from cotf.simulation import dna
from cotf.simulation.chromatin import simulate_chromatin
from cotf.simulation.expression import Simulation
from cotf.tables.simulation import REGION_TRUTH, TRUTH

BATCH_COLUMN, CONDITION_COLUMN = "batch", "condition"

# By the option of `cotf run` that takes each.
INPUT_FILES = {
    "expression": "expression.h5ad",
    "links": dna.LINKS_FILE,
    "genome": dna.GENOME_FILE,
    "motifs": dna.MOTIFS_FILE,
    "gtf": dna.GTF_FILE,
}
# With the ATAC, for the test across regions. Only that file has the cell types.
MULTIOME_FILES = INPUT_FILES | {"atac": "atac.h5ad"}
WRITTEN = (*MULTIOME_FILES.values(), TRUTH.file, REGION_TRUTH.file, "simulate.json")


def write_simulation(
    simulation: Simulation, seed: int, folder: Path, unlinked_peaks: int = 0
) -> None:
    counts = simulation.counts
    labels = {BATCH_COLUMN: simulation.batch}
    if simulation.condition is not None and simulation.condition.any():
        labels[CONDITION_COLUMN] = simulation.condition
    obs = {name: [f"{name}{code + 1}" for code in codes] for name, codes in labels.items()}
    cells = anndata.AnnData(
        csr_matrix(counts.to_numpy()),
        obs=pd.DataFrame(obs, counts.index, dtype="category"),
        var=pd.DataFrame(index=counts.columns),
    )
    write_h5ad(cells, folder / INPUT_FILES["expression"])
    linked = dna.simulate_dna(simulation.peaks, seed, simulation.tfs)
    chromatin = simulate_chromatin(simulation, linked, unlinked_peaks, seed)
    peaks = anndata.AnnData(
        chromatin.counts,
        obs=cells.obs.assign(cell_type=pd.Categorical(chromatin.cell_type)),
        var=pd.DataFrame(index=chromatin.dna.places()["name"].tolist()),
    )
    write_h5ad(peaks, folder / MULTIOME_FILES["atac"])
    dna.write_dna(chromatin.dna, folder)
    write_table(TRUTH, simulation.truth, folder)
    write_table(REGION_TRUTH, chromatin.truth, folder)
