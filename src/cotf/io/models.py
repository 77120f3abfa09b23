"""Trained ensembles and `models.safetensors`, whose format is in docs/reference/output.md."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cotf.data import Chunk, Samples
from cotf.errors import InputError, examples
from cotf.io.arrays import read_arrays, write_arrays

FILE = "models.safetensors"
_KIND, _VERSION = "models", 1
_LABELS = ("genes", "predictors", "activation", "tf_bound", "holdout_names")


@dataclass(frozen=True)
class Models:
    """An ensemble of nets for each gene. A net's inputs are the predictors, then the states."""

    genes: list[str]
    predictors: list[str]
    activation: str
    # Each layer's weight and bias, and then the product term's: (genes, folds, outputs, inputs).
    parameters: list[np.ndarray]
    product_tfs: np.ndarray  # (genes, folds, slots), places among the predictors
    share: np.ndarray  # (genes,), the weight of the nets' mean beside the linear term
    slopes: np.ndarray  # (genes, predictors)
    intercept: np.ndarray  # (genes,)
    tf_bound: float
    tf_mean: np.ndarray  # (predictors,)
    tf_sd: np.ndarray  # (predictors,), 0 for a constant TF
    loadings: np.ndarray  # (states, predictors)
    gene_mean: np.ndarray  # (genes,)
    gene_sd: np.ndarray  # (genes,), 0 for a constant gene
    epochs: np.ndarray  # (genes, folds), the epoch at which each net was kept
    holdout_rows: np.ndarray  # rows of the prepared samples, in random order
    holdout_names: list[str]

    @property
    def folds(self) -> int:
        return self.epochs.shape[1]

    def columns(self, genes: slice | np.ndarray) -> np.ndarray:
        """(genes, folds, inputs): the first layer's columns outside which a net has only zeros."""
        selected = self.product_tfs[genes]
        first = len(self.predictors) if selected.shape[2] else 0
        rest = np.arange(first, self.parameters[0].shape[3])
        return np.dstack([selected, np.broadcast_to(rest, (*selected.shape[:2], len(rest)))])

    def reads(self) -> np.ndarray:
        """(genes, folds, predictors): whether the net has a weight on the TF."""
        return np.logical_or.reduce(self.parameters[0][..., : len(self.predictors)], axis=2)


def write_models(models: Models, folder: Path) -> None:
    arrays = dict(vars(models))
    labels = {name: arrays.pop(name) for name in _LABELS}
    layers = len(models.parameters) // 2 - 1
    arrays |= zip(_parameter_names(layers), arrays.pop("parameters"), strict=True)
    write_arrays(folder / FILE, _KIND, _VERSION, arrays, layers=layers, **labels)


def read_models(folder: Path) -> Models:
    arrays, labels = read_arrays(folder / FILE, _KIND, _VERSION)
    parameters = [arrays.pop(name) for name in _parameter_names(labels.pop("layers"))]
    labels.update(arrays)
    return Models(parameters=parameters, **labels)


def levels_of(samples: Samples, genes: Sequence[str]) -> np.ndarray:
    """The (samples, genes) levels of some genes."""
    return samples.values.take(columns_of(samples, genes), axis=1)


def columns_of(samples: Samples, genes: Sequence[str]) -> np.ndarray:
    """The places of some genes, all of which must be there."""
    column = {gene: index for index, gene in enumerate(samples.genes)}
    if missing := [gene for gene in genes if gene not in column]:
        raise InputError(
            f"The samples lack {examples(missing)}, which the nets need. "
            "Give the prepared folder from which the chunk was made."
        )
    return np.array([column[gene] for gene in genes], dtype=np.int64)


def check_trained_on(models: Models, samples: Samples, chunk: Chunk, folder: Path) -> None:
    """Refuse models of another chunk, or whose held-out rows are not among these samples."""
    if (models.genes, models.predictors) != (chunk.genes, chunk.predictors):
        raise InputError(
            "was trained on another chunk. Give the folder that `cotf train` wrote for this one.",
            folder / FILE,
        )
    check_samples(models, samples, folder)


def check_samples(models: Models, samples: Samples, folder: Path) -> None:
    names = dict(enumerate(samples.names))
    if [names.get(row) for row in models.holdout_rows] != models.holdout_names:
        raise InputError(
            "was trained on other samples. Give the prepared folder that `cotf train` read.",
            folder / FILE,
        )


def _parameter_names(layers: int) -> list[str]:
    return [f"{name}.{part}" for name in [*range(layers), "product"] for part in ("weight", "bias")]
