"""Whether groups differ by more than random sets of the same cells would.

Random groups differ in their mix of cell types. With the regions as replicates, that would give
all of the types' drivers and pairs, at tiny effects and tiny p-values.
"""

import numpy as np
import pandas as pd
from scipy import sparse

from cotf.statistics import generator

_SETS = 10  # in each group; two groups can then be dealt in 92,378 ways
_PERMUTATIONS = 199
_MOST_FEATURES = 50_000  # bounds the memory


class RandomSets:
    """Each group's cells, dealt into sets by a hash of their names, and summed block by block."""

    def __init__(self, names: pd.Index, rows: pd.Index, group: np.ndarray, n_features: int) -> None:
        """`rows` are the cells in use, and `group` holds their groups' codes."""
        hashes = pd.Series(pd.util.hash_array(names[rows].to_numpy(object)))
        turn = hashes.groupby(group).rank(method="first").to_numpy(int) % _SETS
        shape = _SETS * (group.max(initial=0) + 1), len(names)
        self._members = sparse.csc_array((np.ones(len(rows)), (group * _SETS + turn, rows)), shape)
        self._stride = -(-n_features // _MOST_FEATURES)
        self._sums = np.zeros((shape[0], -(-n_features // self._stride)))

    def add(self, rows: slice, values: sparse.csr_array) -> None:
        self._sums += (self._members[:, rows].tocsr() @ values)[:, :: self._stride].toarray()

    def p(self) -> float:
        """By permuting the sets among the groups. It is 0 if a group has too few rows to tell."""
        sizes, depths = self._members.sum(axis=1), np.abs(self._sums).sum(axis=1)
        if not depths.all():
            return 0.0
        shares, weights = self._sums / depths[:, None], np.sqrt(sizes)
        residuals = weights[:, None] * (shares - np.average(shares, axis=0, weights=sizes))
        residuals /= np.maximum(np.linalg.norm(residuals, axis=0), 1e-300)
        products, group = residuals @ residuals.T, np.arange(len(sizes)) // _SETS
        together = (group[:, None] == group) * np.outer(weights, weights)
        together /= np.bincount(group, sizes)[group]
        rng = generator(0, "sets")
        orders = [
            np.arange(len(sizes)),
            *(rng.permutation(len(sizes)) for _ in range(_PERMUTATIONS)),
        ]
        between = np.array([np.vdot(together, products[it][:, it]) for it in orders])
        return float(np.mean(between >= between[0]))
