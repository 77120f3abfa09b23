"""Find the rows of a matrix that are no cells of their own: empty droplets, and copies."""

import numpy as np
import pandas as pd

from cotf.io.counts import with_values
from cotf.io.tally import Tally

_MOST_IN_EMPTY = 500  # counts: the usual floor of quality control
_SURELY_EMPTY = 100  # counts: EmptyDrops takes all up to this for ambient RNA (Lun et al. 2019)
_LEAST_FOLD = 5  # between a typical cell and the cut, so that small cells are not cut off
# The sum of log(1 + count) from which two cells do not agree by chance: 20 genes seen once each.
_LEAST_DETAIL = 20 * np.log(2)


def empty_droplets(depth: np.ndarray, batches: np.ndarray, has_type: np.ndarray) -> np.ndarray:
    """Which rows lie below a valley in their batch's depths, far from the cells.

    A row that was given a cell type may be a small cell, and goes only if it is surely empty.
    """
    cut = pd.Series(depth).groupby(batches).transform(lambda own: _valley(own.to_numpy()))
    return (depth < cut.to_numpy()) & (~has_type | (depth <= _SURELY_EMPTY))


def _valley(depth: np.ndarray) -> float:
    """The depth with fewest rows near it, if a lower one has twice as many; else 0."""
    depth = np.sort(depth)
    # Weighted by their counts, a few thousand cells outweigh any number of empty droplets.
    typical = depth[np.searchsorted(depth.cumsum(), 0.75 * depth.sum())]
    highest = min(_MOST_IN_EMPTY, typical / _LEAST_FOLD)
    cuts = 2 ** np.arange(0, np.log2(highest), 0.25)
    near = np.searchsorted(depth, cuts * 2**0.5) - np.searchsorted(depth, cuts / 2**0.5)
    crowd = np.maximum.accumulate(near)
    in_valley = near < crowd / 2 - 3 * np.sqrt(crowd)  # by three standard errors
    return cuts[in_valley][::-1][near[in_valley][::-1].argmin()] if in_valley.any() else 0.0


def repeated_cells(tally: Tally, order: np.ndarray) -> np.ndarray:
    """Which rows have the counts of one that comes earlier in the `order`.

    Rows with few counts may agree by chance, and are copies only if most of the others are.
    """
    keys = pd.DataFrame({"hash": tally.hashes, "total": tally.row_totals[tally.rows]})
    repeated = keys.iloc[order].duplicated().sort_index().to_numpy(copy=True)
    if repeated.any():
        blocks = (block for _, block in tally.counts.take(repeated).blocks())
        detail = [with_values(block, np.log1p(block.data)).sum(axis=1) for block in blocks]
        is_proven = np.concatenate(detail) >= _LEAST_DETAIL
        repeated[repeated] = is_proven | (is_proven.mean() > 0.5)
    return repeated
