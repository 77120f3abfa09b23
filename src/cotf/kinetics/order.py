"""Whether the samples' times say anything about their values.

A gene and its TFs vary together from sample to sample in any order of the samples, and a fast
decay fits that. Such a fit is no kinetics, yet no single gene's evidence can tell.
"""

import numpy as np
from scipy.sparse import csr_array

from cotf.kinetics.noise import fill_gaps
from cotf.statistics import generator, standard

_SHUFFLES = 199
# The level of the test by the least number of samples. Among few, many orders are as smooth as
# the true one, and a strict level would lose a fifth of the real studies of a few genes.
_LEVELS = {16: 0.01, 8: 0.05, 0: 0.1}


def follow_time(times: np.ndarray, values: np.ndarray, seed: int) -> bool:
    """Whether (genes, samples) are more alike at neighbouring times than in shuffled orders.

    Each gene has Moran's I of its ranks. Their cubes are summed, so that a few smooth genes are
    not lost among many flat ones.
    """
    filled = fill_gaps(times, values).T
    ranks = standard((filled[:, None] > filled).sum(axis=1).astype(float), least_spread=1e-9)
    step = np.unique(times, return_inverse=True)[1]
    neighbours = csr_array(np.tril(np.abs(step - step[:, None]) <= 1, -1))

    def smoothness(order: np.ndarray) -> float:
        moran = np.sum(ranks[order] * (neighbours @ ranks[order]), axis=0) / neighbours.nnz
        return np.sum(moran.clip(0) ** 3)

    observed, random = smoothness(np.arange(len(times))), generator(seed, "order")
    as_smooth = sum(
        smoothness(random.permutation(len(times))) >= observed for _ in range(_SHUFFLES)
    )
    level = next(level for least, level in _LEVELS.items() if len(times) >= least)
    return bool((1 + as_smooth) / (1 + _SHUFFLES) <= level)
