"""Which of the TFs that lead the covers are more than chance would give.

Subsamples overlap, so even in a random network the TFs of one lucky cover recur. A frequency
therefore counts only if the network itself is not random.
"""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from cotf.statistics import generator

RANDOM_NETWORKS = 99  # so a random network passes once in a hundred
_LEADING = 10  # lower ranks add more noise and time than evidence
# Where only a few TFs are ever chosen, their mean frequency is high because all of them recur.
_HIGHEST_CHANCE = 0.25


def share_tfs(links: pd.DataFrame, n_tfs: int, seed: int) -> bool:
    """Whether cell types share their leading TFs more than if each drew its own from `n_tfs`.

    A link weighs 1 / √rank, and the statistic is the sum of the squared overlaps of two cell types.
    """
    leading = links[links["rank"] <= _LEADING].sort_values(["rank", "tf"])
    cell_type, weight = pd.factorize(leading["cell_type"])[0], leading["rank"].to_numpy() ** -0.5

    def overlap(tf: np.ndarray) -> float:
        weights = csr_array((weight, (cell_type, tf)))
        with_itself = weights.power(2).sum(axis=1)
        return (weights.T @ weights).power(2).sum() - with_itself @ with_itself

    observed, random = overlap(pd.factorize(leading["tf"])[0]), generator(seed, "random networks")
    drawn = (random.integers(n_tfs, size=len(leading)) for _ in range(RANDOM_NETWORKS))
    return all(overlap(tf) < observed for tf in drawn)


def recur(ranking: pd.DataFrame, n_covers: int, n_cell_types: int) -> pd.Series:
    """The TFs of several cell types that are chosen more often than ties alone would choose them.

    That is two standard errors above the mean frequency of the TFs that are in any cover.
    Subsamples of a few cell types repeat, so they count as no more than the cell types do.
    """
    frequency = ranking["frequency"]
    chance = min(frequency[frequency > 0].mean(), _HIGHEST_CHANCE)
    least = chance + 2 * np.sqrt(chance * (1 - chance) / min(n_covers, n_cell_types))
    return (frequency > least) & (ranking["degree"] > 1)
