"""A called pair's regions, their response, and whether their genes' RNA follows."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import ndtr

from cotf.regions.linear import Regression, centred
from cotf.regions.response import Pooled, holds_across_donors
from cotf.regions.selection import LEAST_SITES
from cotf.regions.sequence import Regions
from cotf.regions.terms import NEAR, arrangement
from cotf.regions.words import has_word, surroundings

LEAST_WEIGHT = 0.25  # of a site that is listed; weaker ones do under a quarter of what the best do
_SITE = ["start", "end", "reverse"]


def listed_couples(sites: pd.DataFrame, couples: pd.DataFrame) -> pd.DataFrame:
    """Those of two sites that are strong enough and do not overlap, with their motifs and peak."""
    weight, motif = sites["weight"].to_numpy(), sites["motif"].to_numpy()
    strong = np.minimum(weight[couples["a"]], weight[couples["b"]]) >= LEAST_WEIGHT
    kept = couples[strong & (couples["gap"] >= 0)]
    peak = sites["peak"].to_numpy()[kept["a"]]
    return kept.assign(motif_a=motif[kept["a"]], motif_b=motif[kept["b"]], peak=peak)


def target_sites(
    term: Any, regions: Regions, sites: pd.DataFrame, couples: pd.DataFrame
) -> pd.DataFrame:
    """The peaks that are arranged as the term asks, with the weight and sites of the best couple.

    `couples` are those of the term's two motifs.
    """
    if term.contrast == "half-site":
        # As in the test, a weak site counts for more beside a partner.
        a = sites[(sites["motif"] == term.a) & (sites["weight"] >= LEAST_WEIGHT**2)]
        a = a[has_word(surroundings(regions, a), term.choice)]
        length, offset = len(term.choice.bases), term.choice.offset
        start = np.where(a["reverse"], a["end"] - offset - length, a["start"] + offset)
        b, weight = a.assign(start=start, end=start + length), np.sqrt(a["weight"])
    else:
        if term.contrast == "near":
            couples = couples[couples["gap"] <= 2 * NEAR]
        elif term.contrast == "spacing":
            couples = couples[arrangement(sites, couples) == term.choice]
        a, b, weight = sites.iloc[couples["a"]], sites.iloc[couples["b"]], couples["weight"]
    rows = pd.DataFrame({"peak": a["peak"].to_numpy(), "weight": weight.to_numpy()})
    for side, own in zip("ba" if term.swapped else "ab", (a, b), strict=True):
        rows[[f"{name}_{side}" for name in _SITE]] = own[_SITE].reset_index(drop=True)
    return rows.sort_values("weight", ascending=False, kind="stable").drop_duplicates("peak")


def mean_responses(
    both: np.ndarray, present: np.ndarray, levels: np.ndarray, residuals: np.ndarray
) -> pd.DataFrame:
    """By group. `both` marks the pair's regions, and `present` (regions, 2) weighs each's site."""
    a, b = (present >= LEAST_WEIGHT).T
    kinds = {"neither": ~a & ~b, "only_a": a & ~b, "only_b": b & ~a}
    if np.array_equal(a, b):  # one family: its other regions have the single effect
        kinds |= {"only_a": a, "only_b": a}
    kinds = {name: rows & ~both for name, rows in kinds.items()} | {"both": both}
    means = pd.DataFrame({name: pd.DataFrame(levels[rows]).mean() for name, rows in kinds.items()})
    expected = pd.DataFrame(levels[both] - residuals[both]).mean()
    return means.assign(expected=expected, both_error=pd.DataFrame(levels[both]).sem())


class RnaCheck:
    """Regresses the linked genes' RNA on a pair's term, beside the single sites of all drivers."""

    def __init__(
        self, rna: Pooled, linked: sparse.csr_array, groups: list[str], peak_columns: np.ndarray
    ) -> None:
        """`linked` is (genes, peaks), and `peak_columns` describes the peaks."""
        self.shared = [group for group in groups if group in rna.groups]
        self._ours, theirs = (pd.Index(it).get_indexer(self.shared) for it in (groups, rna.groups))
        self._members = sparse.diags_array(linked.sum(axis=1) ** -0.5) @ linked
        level = rna.levels.mean(axis=1)
        columns = np.column_stack([np.ones(len(level)), level, self._members @ peak_columns])
        self._fit = Regression(columns)
        levels = [centred(it[:, theirs]) for it in (rna.levels, *rna.without_each_donor())]
        self._residuals = self._fit.residuals(levels[0])
        self._changes = [it - levels[0] for it in levels[1:]]

    def follows(self, values: sparse.csc_array, profile: np.ndarray) -> tuple[float, float]:
        """The RNA's change for each unit of the pair's `profile` in ATAC, and a one-sided p."""
        term, pattern = (self._members @ values).toarray()[:, 0], centred(profile[self._ours])
        if np.count_nonzero(term) < LEAST_SITES:
            return np.nan, np.nan
        term, pattern = self._fit.residuals(term), pattern / (pattern @ pattern)
        weights, along = term / (term @ term), self._residuals @ pattern
        effect = weights @ along
        squares = along**2 * len(along) / (len(along) - self._fit.columns.shape[1])
        error = np.sqrt(max(weights**2 @ squares, weights @ weights * squares.mean()))
        holds = holds_across_donors(effect, [weights @ it @ pattern for it in self._changes])
        return effect, ndtr(-effect / error) if holds else 1.0
