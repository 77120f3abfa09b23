"""Least squares with many regions and few columns, and the groups' leading components."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from operator import iadd

import numpy as np
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve

from cotf.parallel import in_threads

JITTER = 1e-8  # of each column's sum of squares, so that collinear columns do no harm
_VALUES_IN_BLOCK = 2_000_000  # 16 MB, which the allocator reuses without asking the system
_MOST_COMPONENTS = 30  # more groups than that differ mostly by noise
# Of the mean variance. Without it, a contrast would lean on components that hardly vary, such as
# the difference of two replicates, where the least error in its pattern outweighs the signal.
_SHRINKAGE = 0.2


class Regression:
    def __init__(self, columns: np.ndarray, gram: np.ndarray | None = None) -> None:
        self.columns = columns
        self._factor = cho_factor(steadied(gram_of(columns) if gram is None else gram))

    def solve(self, products: np.ndarray) -> np.ndarray:
        """Coefficients, from the columns' products with the outcomes."""
        return cho_solve(self._factor, products, check_finite=False)

    def coefficients(self, outcomes: np.ndarray) -> np.ndarray:
        return self.solve(products_with(self.columns, outcomes))

    def residuals(self, outcomes: np.ndarray) -> np.ndarray:
        return outcomes - combined(self.columns, self.coefficients(outcomes))


def gram_of(columns: np.ndarray) -> np.ndarray:
    return reduce(iadd, _by_block(columns, lambda _, block: block.T @ block))


def products_with(columns: np.ndarray, values: np.ndarray | sparse.csr_array) -> np.ndarray:
    """The transposed columns times the values."""
    return reduce(iadd, _by_block(columns, lambda rows, block: values[rows].T @ block)).T


def combined(columns: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    return np.concatenate([*_by_block(columns, lambda _, block: block @ coefficients)])


def _by_block(
    columns: np.ndarray, function: Callable[[slice, np.ndarray], np.ndarray]
) -> Iterator[np.ndarray]:
    """Large columns are stored in single precision, and all arithmetic is in double."""
    step = max(1, _VALUES_IN_BLOCK // columns.shape[1])
    blocks = (slice(start, start + step) for start in range(0, len(columns), step))
    return in_threads(lambda rows: function(rows, columns[rows].astype(float, copy=False)), blocks)


def steadied(gram: np.ndarray) -> np.ndarray:
    return gram + np.diag(JITTER * gram.diagonal() + 1e-9)


def centred(profiles: np.ndarray) -> np.ndarray:
    """Less each row's mean over the groups, which are the last axis."""
    return profiles - profiles.mean(axis=-1, keepdims=True)


@dataclass(frozen=True)
class Components:
    """Combinations of the groups whose residuals are uncorrelated, with variance 1."""

    axes: np.ndarray  # (groups, components), orthonormal
    variances: np.ndarray  # (components,)

    @classmethod
    def of(cls, residuals: np.ndarray, n_fitted: int) -> "Components":
        residuals = centred(residuals)
        variances, axes = np.linalg.eigh(residuals.T @ residuals / (len(residuals) - n_fitted))
        kept = np.flatnonzero(variances > 1e-6 * variances[-1])[::-1][:_MOST_COMPONENTS]
        return cls(axes[:, kept], variances[kept])

    def whiten(self, profiles: np.ndarray) -> np.ndarray:
        return profiles @ (self.axes / np.sqrt(self.variances))

    def restore(self, whitened: np.ndarray) -> np.ndarray:
        return whitened @ (self.axes * np.sqrt(self.variances)).T

    @property
    def trust(self) -> np.ndarray:
        """From 0 to 1, the weight of each component in a contrast."""
        return self.variances / (self.variances + _SHRINKAGE * self.variances.mean())

    def contrasts(self, patterns: np.ndarray) -> np.ndarray:
        """For patterns over the groups, the unit vectors along which to look for them."""
        return unit(self.whiten(patterns) * self.trust)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300)
