"""Score tests of the terms against the null, each conditioned on the strongest other pairs.

A term z has the score s = zᵀ(I − S)y, a vector over the components, where S fits the null, and
the variance v = zᵀ(I − S)z in each component. s / v is its profile over the groups. It is tested
along the sum of the two single effects, and along each group alone.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import log_ndtr

from cotf.parallel import in_threads
from cotf.regions.null import Null
from cotf.regions.products import Products, Residualised
from cotf.regions.response import holds_across_donors

# How far the groups' curves may differ; the likeliest value is taken. The least leaves room for
# a pair as large as its single effects where few TFs act, and the most is all but no shrinkage.
CURVE_SPREADS = (0.02, 0.06, 0.2, 1.0)
_MOST_CONDITIONED = 60  # terms; the weaker ones move the others little
_MOST_AT_START = 12  # the search backwards costs their number squared
_RECHECKED = 0.2  # the p below which a term gets the sandwich variance, which can only raise it
_VALUES_AT_ONCE = 6_000_000
# No fitted curve is exact, and what it misses grows with the product of the two single effects.
# For the two strongest TFs, the joint term's error gains this share of a single effect. Without
# it, groups with floors of their own gave three false calls in a study.
_CURVE_ERROR = 0.08


class Scores(NamedTuple):
    """A row for each term."""

    log_p: np.ndarray  # with all that was tried for the term counted
    profile: np.ndarray  # (terms, groups), centred
    error: np.ndarray  # (terms, groups)
    curve_spread: float


class _Judged(NamedTuple):
    z: np.ndarray
    log_tries: np.ndarray
    contrast: np.ndarray  # (terms, components), the best
    score: np.ndarray  # (terms, components)
    variance: np.ndarray
    left: np.ndarray  # the variance along the contrast, less what the shared terms explain

    @property
    def log_p(self) -> np.ndarray:
        return np.log(2) + log_ndtr(-np.abs(self.z)) + self.log_tries


def score_terms(
    null: Null, values: sparse.csc_array, about: pd.DataFrame, changes: Iterable[np.ndarray]
) -> Scores:
    """`values` is (regions, terms). `changes` are those of the levels without each donor."""
    tests = _Tests(Products(null, values), about)
    fits = in_threads(tests.stepwise, CURVE_SPREADS)
    _, spread, start, chosen = max(fits, key=lambda fit: fit[0])
    state = start.given(chosen)
    judged = tests.judge(state)
    for pair in np.unique(tests.pair[chosen]):  # a pair's terms are not conditioned on each other
        own = np.flatnonzero(tests.pair == pair)
        others = np.setdiff1d(chosen, own)
        alone = start.only(np.r_[others, own]).given(range(len(others)))
        for every, again in zip(judged, tests.judge(alone), strict=True):
            every[own] = again[len(others) :]
    rows = np.flatnonzero(judged.log_p < np.log(_RECHECKED))
    residuals, contrasts = tests.products.residuals(state), judged.contrast[rows]
    inflation = np.ones(len(about))
    inflation[rows] = np.maximum(_sandwich(state, rows, contrasts, residuals), 1)
    log_p = np.minimum(judged._replace(z=judged.z / np.sqrt(inflation)).log_p, 0)
    components = null.components
    shifts = [
        ((values[:, rows].T @ state.less_null(components.whiten(change))) * contrasts).sum(axis=1)
        for change in changes
    ]
    along = (judged.score * judged.contrast).sum(axis=1)
    log_p[rows[~holds_across_donors(along[rows], shifts)]] = 0
    # Along the contrast, the shared terms have taken up a part of the score. It is put back.
    regained = along * (1 / judged.left - 1 / judged.variance)
    profile = judged.score / judged.variance[:, None] + judged.contrast * regained[:, None]
    error = np.sqrt(np.outer(inflation / judged.left, components.axes**2 @ components.variances))
    return Scores(log_p, components.restore(profile), error, spread)


class _Tests:
    def __init__(self, products: Products, about: pd.DataFrame) -> None:
        self.products, null = products, products.null
        a, b = about["a"].to_numpy(), about["b"].to_numpy()
        singles = np.vstack([null.singles, 0 * null.singles[:1]])  # the last row serves b = -1
        self.singles = null.components.contrasts(singles[a] + singles[b])
        self.groups = null.components.contrasts(np.eye(singles.shape[1]))
        self.log_tries = np.log(about["tries"].to_numpy())
        named = np.minimum(a, b) * len(singles) + np.maximum(a, b)
        self.pair = np.where(b < 0, -1 - np.arange(len(b)), named)
        # A term is conditioned on if, by chance, under half a pair would be as good.
        self.log_limit = np.log(0.5 / len(np.unique(self.pair)))
        size = np.linalg.norm(null.components.whiten(singles), axis=1)
        is_joint = about["contrast"].str.startswith("joint").to_numpy()
        self.curve_error = is_joint * _CURVE_ERROR * size[a] * size[b] / size.max()

    def stepwise(self, spread: float) -> tuple[float, float, Residualised, list[int]]:
        """The log likelihood less a charge for each term, `spread`, the null and those terms.

        Several true pairs would bend the shared curve and so hide one another. The search
        therefore starts from the pairs that stand out without that curve, drops those that it
        explains, and adds any others.
        """
        start = self.products.residualised(spread)
        chosen = self._added(start.without_shared_terms(), [], _MOST_AT_START)
        while chosen:
            some, rows = start.only(np.array(chosen)), range(len(chosen))
            log_p = [self.judge(some.given(np.delete(rows, at))).log_p[at] for at in rows]
            if max(log_p) <= self.log_limit:
                break
            del chosen[int(np.argmax(log_p))]
        chosen = self._added(start, chosen, _MOST_CONDITIONED)
        # The choice of the term, and its profile at twice the charge of Akaike's criterion.
        charge = len(chosen) * (np.log(len(self.pair)) + 2 * self.groups.shape[1])
        fit = self.products.log_likelihood(start.given(chosen), spread) - charge
        return fit, spread, start, chosen

    def _added(self, start: Residualised, chosen: list[int], most: int) -> list[int]:
        state = start.given(chosen)
        while len(chosen) < most and (log_p := self.judge(state).log_p).min() <= self.log_limit:
            chosen = [*chosen, int(log_p.argmin())]
            state = state.given(chosen[-1:])
        return chosen

    def judge(self, state: Residualised) -> _Judged:
        """Half of a term's error budget goes to the single effects, and half to the groups."""
        terms, variance = state.terms, np.maximum(state.variances, 1e-9)
        score = state.mixture @ state.scores
        group = self.groups[np.abs(score @ self.groups.T).argmax(axis=1)]
        contrasts = np.stack([self.singles[terms], group], axis=2)
        shared = (state.scores[:, 1:] @ contrasts).transpose(2, 0, 1)
        left = np.maximum(variance - ((shared @ state.covariance) * shared).sum(axis=2), 1e-9)
        error = np.sqrt(left + (left * self.curve_error[terms]) ** 2)
        z = np.einsum("tk,tkc->ct", score, contrasts) / error
        z *= left > 1e-3 * self.products.squares[terms]  # or else the null holds the term
        log_tries = self.log_tries[terms] + np.log([[2], [2 * len(self.groups)]])
        best = (log_ndtr(-np.abs(z)) + log_tries).argmin(axis=0), np.arange(len(terms))
        left = np.maximum(left[best], 0.01 * variance)
        contrast = contrasts.transpose(2, 0, 1)[best]
        return _Judged(z[best], log_tries[best], contrast, score, variance, left)


def _sandwich(
    state: Residualised, rows: np.ndarray, contrasts: np.ndarray, residuals: np.ndarray
) -> np.ndarray:
    """The variance from the residuals where each term lies, over the model's."""
    ratios, step = [np.empty(0)], max(1, _VALUES_AT_ONCE // len(residuals))
    for first in range(0, len(rows), step):
        some = rows[first : first + step]
        values, products = state.products.values[:, some], state.products.overlap[some]
        squares = state.less_null(values.toarray(), products.T) ** 2
        along = residuals @ contrasts[first : first + step].T
        ratios.append(np.einsum("rt,rt,rt->t", squares, along, along) / squares.sum(axis=0))
    return np.concatenate(ratios)
