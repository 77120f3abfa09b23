"""Forward selection of the motifs that explain the response, and their families."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import chdtrc

from cotf.binding.families import SAME_FAMILY, family_leaders
from cotf.regions.linear import Components, Regression, unit

LEAST_SITES = 20  # regions; with fewer, a mean is too far from normal for small p-values
# Two motifs that are only this alike, such as CACCTG and CAGCTG, are taken for one TF's if their
# effects also have this cosine across the groups.
_SAME_READER, SAME_PROFILE = 0.7, 0.5
_REGIONS_A_MOTIF = 70  # a motif brings seven columns to the null, which so uses a tenth of the data


@dataclass(frozen=True)
class Selected:
    """Motifs by their number in the library."""

    paired: list[int]  # one of each of the most active families, strongest first
    n_active: int  # how many of those are significant
    refining: dict[int, int]  # look-alikes that explain yet more, and their place in `paired`
    leaders: list[int]  # one of every family that has enough sites, `paired` first

    @property
    def active(self) -> list[int]:
        """The leaders that are significant."""
        return self.paired[: self.n_active] + [it for it in self.refining if it in self.leaders]


def select_motifs(
    grades: sparse.csc_array,
    levels: np.ndarray,
    covariates: np.ndarray,
    alike: np.ndarray,
    eligible: np.ndarray,
    most: int,
) -> Selected:
    """Add, in turn, the motif that most lowers the residual sum of squares.

    Families are added even when they are not significant, since two TFs may do little alone.
    """
    base = Regression(covariates)
    residuals = base.residuals(levels)
    components = Components.of(residuals, covariates.shape[1])
    products = grades.T @ (components.whiten(residuals) * np.sqrt(components.trust))
    overlap = grades.T @ covariates
    explained = base.solve(overlap.T)
    total = np.array(
        [np.square(it, dtype=float).sum() for it in np.split(grades.data, grades.indptr[1:-1])]
    )
    variance = total - (overlap * explained.T).sum(axis=1)
    eligible = eligible & (np.diff(grades.indptr) >= LEAST_SITES)
    room = max(2, len(levels) // _REGIONS_A_MOTIF)
    paired: list[int] = []
    refining: dict[int, int] = {}
    n_active, steps, profiles = 0, np.empty((0, len(total))), unit(products)
    while True:
        gain = (products**2).sum(axis=1) / np.maximum(variance, 1e-9)
        gain *= eligible & (variance > 0.01 * total)
        significant = chdtrc(products.shape[1], gain) < 0.05 / len(gain)
        agrees = profiles[paired] @ unit(products).T >= SAME_PROFILE
        claims = alike[paired] * (alike[paired] >= np.where(agrees, _SAME_READER, SAME_FAMILY))
        for member, family in refining.items():
            through = agrees[family] & (alike[member] >= SAME_FAMILY)
            claims[family] = np.maximum(claims[family], alike[member] * through)
        taken = claims.any(axis=0)
        allowed = np.where(taken, significant & (len(refining) < most // 2), len(paired) < most)
        merit = gain * allowed
        motif = int((merit >= merit.max() * (1 - 1e-6)).argmax())  # rounding decides no tie
        if not merit[motif] or len(paired) + len(refining) == room:
            break
        if taken[motif]:
            refining[motif] = int(claims[:, motif].argmax())
        else:
            paired.append(motif)
            n_active = len(paired) if significant[motif] else n_active
        shared = grades.T @ grades[:, [motif]].toarray()[:, 0] - overlap @ explained[:, motif]
        step = (shared - steps[:, motif] @ steps) / np.sqrt(variance[motif])
        products -= np.outer(step, products[motif] / np.sqrt(variance[motif]))
        variance, steps = variance - step**2, np.vstack([steps, step])
    rest = [it for it in np.argsort(-gain, kind="stable").tolist() if eligible[it]]
    order = np.array([*dict.fromkeys([*paired, *refining, *rest])], int)
    leads = family_leaders(alike[np.ix_(order, order)]) == np.arange(len(order))
    return Selected(paired, n_active, refining, order[leads].tolist())
