"""Whether the RNA of the linked genes follows a pair that was found in ATAC.

That is independent evidence: the RNA had no part in the call.
"""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import ndtr

from cotf.regions.linear import Regression, centred
from cotf.regions.response import Pooled, holds_across_donors
from cotf.regions.search import Search
from cotf.regions.selection import LEAST_SITES
from cotf.regions.study import Study
from cotf.statistics import q_values


def check_rna(pairs: pd.DataFrame, study: Study, search: Search) -> pd.DataFrame:
    """`rna_effect`, `rna_p` and `rna_q`, which are missing where there is no call or no RNA."""
    rows = pd.DataFrame(np.nan, pairs.index, ["rna_effect", "rna_p"])
    if pairs["called"].any() and (genes := study.linked_rna()):
        ones = np.ones(len(study.regions))
        columns = np.column_stack([ones, study.regions.modifiers, search.null.present])
        check = _Check(*genes, study.response.groups, columns)
        for term in pairs.index[pairs["called"]]:
            values, profile = search.terms.values[:, [term]], search.scores.profile[term]
            rows.loc[term] = check.follows(values, profile)
    return rows.assign(rna_q=q_values(rows["rna_p"]))


class _Check:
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
