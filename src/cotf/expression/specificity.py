"""Genes that are specific to a cell type."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import chdtrc, xlogy

from cotf.statistics import q_values

SPECIFIC_FDR = 0.05  # as in the coTF-reg paper
_PSEUDOCOUNT = 0.5


def poisson_test(
    counts: np.ndarray,
    depth: float,
    other_counts: np.ndarray,
    other_depth: float,
    inflation: np.ndarray | float = 1.0,
) -> np.ndarray:
    """Likelihood-ratio p-values for one Poisson rate per unit depth against one for each group.

    With depth as the offset, the likelihood depends on the cells only through each group's
    summed counts and summed depth. A gene that is seen nowhere is not tested. `inflation` is
    the variance of its counts over their mean, which makes the test a quasi-Poisson one.
    """
    both = counts + other_counts
    fitted = xlogy(counts, counts / depth) + xlogy(other_counts, other_counts / other_depth)
    deviance = 2 * (fitted - xlogy(both, both / (depth + other_depth)))
    return np.where(both > 0, chdtrc(1, np.maximum(deviance, 0) / inflation), np.nan)


def specific_genes(
    counts: np.ndarray,
    depth: float,
    other_counts: np.ndarray,
    other_depth: float,
    inflation: np.ndarray | float = 1.0,
) -> pd.DataFrame:
    """log2_fold_change, specific_q and specific for each gene. Without other cells, none is."""
    change = q = np.full(len(counts), np.nan)
    if other_depth:
        # The pseudocount is shared out by depth, so that it never turns the sign.
        prior = 2 * _PSEUDOCOUNT / (depth + other_depth)
        change = np.log2((counts / depth + prior) / (other_counts / other_depth + prior))
        q = q_values(poisson_test(counts, depth, other_counts, other_depth, inflation))
    specific = (q < SPECIFIC_FDR) & (change > 0)
    return pd.DataFrame({"log2_fold_change": change, "specific_q": q, "specific": specific})


def specific_columns(counts: csr_array, chosen: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Which columns, such as peaks, are significantly higher in the chosen rows than the others."""
    inside, outside = (
        np.bincount(rows, minlength=counts.shape[0]) @ counts for rows in (chosen, others)
    )
    return specific_genes(inside, inside.sum(), outside, outside.sum())["specific"].to_numpy()
