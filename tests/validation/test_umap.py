import os
import subprocess
import sys
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from cotf.data import Samples
from cotf.io.folder import step
from cotf.io.prepared import write_samples
from cotf.report.page import Plot
from cotf.report.steps import Steps
from cotf.report.validation import sections
from cotf.settings.expression import PrepareSettings


def test_cells_of_every_type_are_placed_among_their_own(tmp_path):
    random = np.random.default_rng(0)
    types = np.repeat(["B", "NK"], 16)
    counts = random.poisson(random.lognormal(1, 1, (2, 200)).repeat(16, axis=0)).astype(np.float32)
    about = pd.DataFrame({"cell_type": types}, [f"cell{number}" for number in range(32)])
    genes = pd.DataFrame(index=[f"G{number}" for number in range(200)])
    anndata.AnnData(counts, about, genes).write_h5ad(path := tmp_path / "cells.h5ad")
    with step("prepare", tmp_path, PrepareSettings(cell_type="B")) as folder:
        write_samples(Samples(counts[:, :1], list(about.index), ["G0"]), folder)

    # For so few cells, compiling UMAP would take most of the time.
    given = [f"--expression={path}", f"--prepared={tmp_path}", f"--outdir={tmp_path}"]
    command = [sys.executable, Path(__file__).parents[2] / "bin/cotf-umap", *given]
    subprocess.run(command, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}, check=True)
    cells = pd.read_table(tmp_path / "umap.tsv")
    assert list(cells.cell_type) == list(about.cell_type[cells.cell])
    _, nearest = KDTree(cells[["x", "y"]]).query(cells[["x", "y"]], k=[2])
    assert list(cells.cell_type[nearest[:, 0]]) == list(cells.cell_type)
    (section,) = sections(Steps({"facts": {"umap": {}}}, {"umap": tmp_path}))
    assert [">NK<" in block.svg for block in section.blocks if isinstance(block, Plot)] == [True]
