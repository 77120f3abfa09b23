"""The test across cells on values that are no counts, read under a declared scale."""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.neighbors import kneighbors_graph

from benchmarks.markdown import print_table
from benchmarks.real_sets import real_sets
from benchmarks.scenarios import FDR, SMALL, score_and_call, summary, tally
from benchmarks.traps import PLANTED, Study, planted, simulated, tf_names
from cotf.errors import UnknownScale
from cotf.io.expression import read_expression
from cotf.io.h5ad import write_h5ad
from cotf.io.testable import require_testable
from cotf.settings.expression import PrepareSettings
from cotf.simulation.expression import Simulation

DEEP = replace(SMALL, n_tfs=30, n_targets=40, tfs_per_peak=8, depth_spread=0.8)
SHALLOW = replace(DEEP, n_cells=4000, tf_counts=5, target_counts=5)


def per(total: float, values: np.ndarray) -> np.ndarray:
    return total * values / values.sum(axis=1, keepdims=True)


def tpm(counts: np.ndarray) -> np.ndarray:
    return per(1e6, counts / np.random.default_rng(0).lognormal(0, 0.6, counts.shape[1]))


def without_ambient(counts: np.ndarray) -> np.ndarray:
    return np.maximum(counts - 0.1 * np.outer(counts.sum(1), counts.sum(0)) / counts.sum(), 0)


def ratios(counts: np.ndarray) -> np.ndarray:
    levels = per(1, counts + 0.5)
    return np.log2(levels / levels.mean(axis=0))


def logs(counts: np.ndarray) -> np.ndarray:
    return np.log1p(per(1e4, counts))


def neighbours(counts: np.ndarray, number: int) -> np.ndarray:
    places = PCA(30, random_state=0).fit_transform(logs(counts))
    return kneighbors_graph(places, number, include_self=True)


def low_rank(counts: np.ndarray) -> np.ndarray:
    model = PCA(30, random_state=0)
    return np.maximum(model.inverse_transform(model.fit_transform(logs(counts))), 0)


# How the values were made from the counts, and the scale that their user would declare.
FORMS: dict[str, tuple[Callable[[np.ndarray], np.ndarray], str]] = {
    "counts": (lambda counts: counts, "auto"),
    "ambient RNA subtracted": (without_ambient, "counts"),
    "TPM": (tpm, "linear"),
    "log2 ratios": (ratios, "log2-ratio"),
    "logged twice": (lambda counts: np.log1p(logs(counts)), "log"),
    "mean of 5 neighbours": (lambda counts: neighbours(counts, 5) @ logs(counts) / 5, "log"),
    "sum of 15 neighbours": (lambda counts: neighbours(counts, 15) @ counts, "auto"),
    "imputed from 30 components": (low_rank, "log"),
}


def as_read(study: Simulation, form: str) -> Simulation:
    """The study with the counts that cotf makes of its values, unless it refuses them."""
    make, scale = FORMS[form]
    settings, given = PrepareSettings(expression_scale=scale), study.counts
    values = make(given.to_numpy(float)).astype(np.float32)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "cells.h5ad")
        write_h5ad(anndata.AnnData(pd.DataFrame(values, given.index, given.columns)), path)
        found = read_expression(path, settings)
    require_testable(found, settings)
    counts = pd.DataFrame(found.counts.sparse().toarray(), found.cells, found.genes)
    return replace(study, counts=counts, batch=found.batch)


def table(studies: dict[str, Study], seeds: range) -> Iterator[dict[str, str]]:
    made = {name: [study(seed) for seed in seeds] for name, study in studies.items()}
    for form, (_, scale) in FORMS.items():
        results = {name: _outcome(runs, form) for name, runs in made.items()}
        yield {"values": form, "scale": f"`{scale}`", **results}


def _outcome(studies: list[Simulation], form: str) -> str:
    tallies = []
    for study in studies:
        try:
            rows, _ = score_and_call(as_read(study, form), threads=1)
        except UnknownScale:
            continue
        tallies.append(tally(rows[rows["q"] < FDR], study.truth))
    if not tallies:
        return "refused"
    found, false = (text.split(",")[0] for text in summary(pd.DataFrame(tallies)).values())
    return f"{found} found; {false} false"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--data", type=Path, help="holds pbmc/")
    given = parser.parse_args()
    chosen = {"30 counts a gene": partial(simulated, DEEP), "5 counts": partial(simulated, SHALLOW)}
    if given.data:
        few = replace(PLANTED, n_targets=30, shared_targets=10)
        cells, names = real_sets(given.data)["pbmc"], tf_names(given.data)
        chosen["planted on PBMCs"] = partial(planted, cells, names, settings=few)
    print_table(table(chosen, range(301, 301 + given.seeds)))
