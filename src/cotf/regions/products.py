"""The sums of products from which every test of a term follows, with no further pass over regions.

The outcomes are the response, the terms of the shared curve, and for each motif its weight times
the sum of the single effects. The last two kinds have one coefficient for all components.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, reduce
from operator import iadd
from typing import Self

import numpy as np
from scipy import sparse
from scipy.linalg import cho_solve, solve_triangular

from cotf.parallel import in_threads
from cotf.regions.linear import combined, gram_of, products_with, steadied
from cotf.regions.null import Null

_LEAST_WEIGHT = 0.2  # of a site that may scale the others' effects; the weaker ones are most
_ROWS_AT_ONCE = 1000  # so that their copy stays in the processor's cache


@dataclass(frozen=True)
class Residualised:
    """The products after the null, and perhaps some of the terms, have been taken out."""

    products: "Products"
    factor: np.ndarray  # Cholesky, of the null's penalised Gram matrix
    terms: np.ndarray  # the numbers of those that the next four describe
    overlap: np.ndarray  # (terms, columns taken out), with those columns made orthonormal
    steps: np.ndarray  # (terms, terms taken out), likewise
    scores: np.ndarray  # (terms, outcomes, components)
    variances: np.ndarray  # (terms,)
    cross: np.ndarray  # (outcomes, outcomes), summed over the components, with their penalties

    def only(self, rows: np.ndarray) -> Self:
        names = ("terms", "overlap", "steps", "scores", "variances")
        return replace(self, **{name: getattr(self, name)[rows] for name in names})

    def without_shared_terms(self) -> Self:
        return replace(self, scores=self.scores[:, :1], cross=self.cross[:1, :1])

    def given(self, rows: Sequence[int] | np.ndarray) -> Self:
        """Conditioned on some more terms, each with a free profile."""
        if not len(rows := np.array(rows, int)):
            return self
        raw = np.column_stack([self.products.between(it)[self.terms] for it in self.terms[rows]])
        shared = raw - self.overlap @ self.overlap[rows].T - self.steps @ self.steps[rows].T
        factor = np.linalg.cholesky(steadied(shared[rows]))
        steps = solve_triangular(factor, shared.T, lower=True).T
        taken = np.tensordot(np.linalg.inv(factor), self.scores[rows], 1)
        return replace(
            self,
            steps=np.hstack([self.steps, steps]),
            scores=self.scores - np.tensordot(steps, taken, 1),
            variances=self.variances - (steps**2).sum(axis=1),
            cross=self.cross - _traced(taken),
        )

    @cached_property
    def covariance(self) -> np.ndarray:
        """Of the coefficients that the components share."""
        return np.linalg.inv(self.cross[1:, 1:])

    @cached_property
    def mixture(self) -> np.ndarray:
        """Weights on the outcomes that give the response less what those coefficients explain."""
        return np.r_[1, -self.covariance @ self.cross[1:, 0]]

    def less_null(self, values: np.ndarray, products: np.ndarray | None = None) -> np.ndarray:
        """(regions, any) less their fit by the null's columns, whose `products` may be known."""
        columns = self.products.null.columns
        products = products_with(columns, values) if products is None else products
        return values - combined(columns, cho_solve((self.factor, True), products))


class Products:
    def __init__(self, null: Null, values: sparse.csc_array) -> None:
        """`values` is (regions, terms)."""
        self.null, self.values, by_region = null, values, values.tocsr()
        self.between = cache(lambda term: values.T @ values[:, [term]].toarray()[:, 0])
        self.gram = steadied(null.gram)
        self.overlap = products_with(null.columns, by_region).T
        self.squares = np.array([it @ it for it in np.split(values.data, values.indptr[1:-1])])
        self._scaling = np.where(null.present >= _LEAST_WEIGHT, null.present, 0)
        self._singles = combined(null.present, null.components.whiten(null.singles))
        flat, shape = null.outcomes.reshape(len(null.outcomes), -1), null.outcomes.shape[1:]

        def products(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            rows = np.flatnonzero(weights)
            outcome = weights[rows, None] * self._singles[rows]
            parts = np.array_split(np.arange(len(rows)), 1 + len(rows) // _ROWS_AT_ONCE)
            fitted = reduce(iadd, (null.columns[rows[it]].T @ outcome[it] for it in parts))
            return by_region[rows].T @ outcome, fitted

        of_curve = products_with(flat, by_region).T, products_with(null.columns, flat)
        both = zip(of_curve, *in_threads(products, self._scaling.T), strict=True)
        self._scores, self._fitted = map(np.hstack, both)
        mixed = products_with(self._scaling, np.einsum("rjk,rk->rj", null.outcomes, self._singles))
        scaled = gram_of(self._scaling * np.linalg.norm(self._singles, axis=1, keepdims=True))
        own = np.einsum("ikjk->ij", gram_of(flat).reshape(*shape, *shape))
        self._cross = steadied(np.block([[own, mixed.T], [mixed, scaled]]))

    def residualised(self, spread: float) -> Residualised:
        """With the coefficients h and c drawn from a normal distribution of this `spread`."""
        n_outcomes, n_components = self.null.outcomes.shape[1:]
        is_shrunk = np.arange(len(self.gram)) >= self.null.n_additive
        factor = np.linalg.cholesky(self.gram + np.diag(is_shrunk / (self.null.size * spread) ** 2))
        overlap = solve_triangular(factor, self.overlap.T, lower=True).T
        fitted = solve_triangular(factor, self._fitted, lower=True)
        scores = (self._scores - overlap @ fitted).reshape(len(overlap), -1, n_components)
        cross = self._cross - _traced(fitted.reshape(len(fitted), -1, n_components))
        cross += np.diag((np.arange(len(cross)) >= n_outcomes) / spread**2)
        terms, variances = np.arange(len(overlap)), self.squares - (overlap**2).sum(axis=1)
        return Residualised(self, factor, terms, overlap, overlap[:, :0], scores, variances, cross)

    def log_likelihood(self, state: Residualised, spread: float) -> float:
        """With h and c integrated out, up to a constant."""
        n_components = self.null.outcomes.shape[2]
        n_shrunk = n_components * (len(self.gram) - self.null.n_additive) + self._scaling.shape[1]
        volume = n_components * np.log(state.factor.diagonal()).sum() + n_shrunk * np.log(spread)
        volume += np.linalg.slogdet(state.cross[1:, 1:])[1] / 2
        return float(-state.mixture @ state.cross[0] / 2 - volume)

    def residuals(self, state: Residualised) -> np.ndarray:
        """(regions, components)."""
        curve, scaling = np.split(state.mixture, [self.null.outcomes.shape[1]])
        mixed = np.einsum("rjk,j->rk", self.null.outcomes, curve)
        return state.less_null(mixed + combined(self._scaling, scaling)[:, None] * self._singles)


def _traced(values: np.ndarray) -> np.ndarray:
    """(outcomes, outcomes) from (any, outcomes, components)."""
    return np.tensordot(values, values, ([0, 2], [0, 2]))
