"""Pool single cells into a time course along their pseudotime."""

from collections.abc import Collection, Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csc_array, csr_array
from scipy.special import chdtrc
from scipy.stats import rankdata

from cotf import journal
from cotf.errors import InputError
from cotf.io.delimited import to_numbers
from cotf.io.expression import read_expression
from cotf.io.labels import Labels
from cotf.io.layers import Layer, open_matrices
from cotf.io.studies import LEAST_TIMES
from cotf.settings.expression import ExpressionFile
from cotf.statistics import q_values

_CELLS_TO_JUDGE = 100
# With fewer genes than this, a cell's total follows the biology and is no measure of its depth.
_GENES_FOR_DEPTH = 1000
# A gene must be seen in a cell for each bin, and in enough for the χ² distribution to hold.
_FEWEST_CELLS = 30
_STRETCHES = 12  # enough to show three waves; more would cost power
_CHANGE_FDR = 0.05


def read_pseudotime(path: Path, column: str, bins: int, known: Collection[str]) -> pd.DataFrame:
    """Genes by the mean times of bins with equal numbers of cells. Counts become per million.

    The row of a gene that has no course, being too sparse or unchanging, is empty.
    """
    with open_matrices(path, known, [column]) as matrices:
        cells = matrices.annotations.index
        labels = Labels(matrices.annotations, path).text(column, "--pseudotime-column")
        if len(matrices.layers) == 1 and _holds_levels(layer := matrices.layers[0], len(cells)):
            times, pool = _bins(labels, cells, bins, path, column)
            blocks = [(slice(None), layer.read(0, len(cells)))]
            genes = layer.features["gene"].to_numpy()
            table = _courses(blocks, genes, np.ones(len(cells)), times, pool)
            return table.groupby(level=0).mean().drop(index="", errors="ignore")
    expression = read_expression(path, ExpressionFile(cell_type_column=column), known)
    times, pool = _bins(expression.cell_types, pd.Index(expression.cells), bins, path, column)
    depth = expression.depth
    if not expression.depth_column and len(expression.genes) < _GENES_FOR_DEPTH:
        depth = np.full(len(depth), depth.mean())
    genes = np.array(expression.genes, object)
    return 1e6 * _courses(expression.counts.blocks(), genes, depth, times, pool)


def _courses(
    blocks: Iterable[tuple[slice, csr_array]],
    genes: np.ndarray,
    depth: np.ndarray,
    times: np.ndarray,
    pool: csc_array,
) -> pd.DataFrame:
    """Each gene's values over the depth, bin by bin, from blocks of (cells, genes)."""
    members, timed = pool.sign(), pool.sign().sum(axis=0)
    sums, level_sums = np.zeros((2, len(times), len(genes)))
    squares, seen = np.zeros((2, len(genes)))
    for rows, block in blocks:
        levels = csr_array(block / depth[rows, None])
        sums += (members[:, rows] @ block).toarray()
        level_sums += (members[:, rows] @ levels).toarray()
        squares += timed[rows] @ levels.power(2)
        seen += timed[rows] @ (block != 0)
    depths = members @ depth
    sparse = seen < min(max(len(times), _FEWEST_CELLS), timed.sum() / 2)
    p = np.where(sparse, np.nan, _p_of_change(level_sums, squares, members.sum(axis=1)))
    changing = q_values(p) < _CHANGE_FDR
    journal.drop("genes and TFs", "seen in too few cells to have a course", genes[sparse])
    journal.drop("genes and TFs", "no change along the pseudotime", genes[~sparse & ~changing])
    return pd.DataFrame(np.where(changing, sums / depths[:, None], np.nan).T, genes, times)


def _p_of_change(sums: np.ndarray, squares: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """From the share of the cells' variance that lies between stretches of the course.

    One outlying cell raises both alike, and so cannot pass for a change.
    """
    n_stretches = min(len(sizes), _STRETCHES)
    starts = np.arange(n_stretches) * len(sizes) // n_stretches
    sums, sizes = np.add.reduceat(sums, starts), np.add.reduceat(sizes, starts)
    of_mean = sums.sum(axis=0) ** 2 / sizes.sum()
    between, total = (1 / sizes) @ sums**2 - of_mean, squares - of_mean
    share = between.clip(0) / np.maximum(total, 1e-6 * squares + 1e-300)
    return chdtrc(n_stretches - 1, (sizes.sum() - 1) * share)


def _holds_levels(layer: Layer, n_cells: int) -> bool:
    """Imputed or simulated values: nearly all filled, and not whole numbers."""
    sample = layer.read(0, min(n_cells, _CELLS_TO_JUDGE)).toarray()
    return np.mean(sample % 1 != 0) > 0.9


def _bins(
    labels: np.ndarray, cells: pd.Index, bins: int, path: Path, column: str
) -> tuple[np.ndarray, csc_array]:
    """The bins' times, and the matrix (bins, cells) of means. Cells of one time share a bin."""
    times = to_numbers(labels.tolist(), path, lambda at: f"cell {cells[at]}, column {column}")
    journal.drop("cells", "no pseudotime", cells[~np.isfinite(times)])
    timed = np.flatnonzero(np.isfinite(times))
    keys = times[timed]
    if len(np.unique(keys)) > bins:
        keys = (rankdata(keys, "min") - 1) * bins // len(keys)
    _, members, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    if len(sizes) < LEAST_TIMES:
        message = f"gives {len(sizes)} time points. Give a column with at least {LEAST_TIMES}."
        raise InputError(message, path, f"column {column}")
    pool = csc_array((1 / sizes[members], (members, timed)), (len(sizes), len(times)))
    journal.note(cells_with_pseudotime=len(timed))
    return pool @ times, pool
