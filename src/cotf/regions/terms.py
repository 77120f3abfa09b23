"""The terms that are tested for each pair of motifs. Each is a number for every peak.

joint        the product of the weights of two sites that do not overlap
near         among peaks with both, how much nearer the two sites are than by chance
joint,near   the two with equal say, since cooperation mostly shows in both
spacing      among peaks with both, whether the sites have one gap and orientation
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from cotf.regions.selection import LEAST_SITES
from cotf.regions.sequence import Regions

LEAST_WEIGHT = 0.25  # of a site that is listed; weaker ones do under a quarter of what the best do
NEAR = 40  # bases of gap over which `near` falls by e: the reach of direct contact and DNA bending
WIDEST_SPACING = 20  # the usual bound of hard syntax
_WIDEST_GAP = 1000  # two sites further apart are not in one element
_LEAST_PRODUCT = 0.05  # weaker couples hold under 1% of a term's sum of squares
_SPACINGS = 4 * (WIDEST_SPACING + 1)
# Of the weight of the rarer motif. Motifs that overlap more often read the same true sites, and
# their joint term would only count those.
_MOST_OVERLAP = 0.1
# How a pair's error budget is shared. The contrasts with many tries lose little by a small share.
_SHARES = {"joint": 0.4, "joint,near": 0.25, "near": 0.15, "spacing": 0.1}
HALF_SITE_SHARE = 1 - sum(_SHARES.values())


@dataclass(frozen=True)
class Terms:
    """`about` has a row for each column of `values`:

    a, b        the two motifs; b is -1 for a word whose TF is not known
    contrast    one of those above, or `half-site`
    choice      which spacing, or which word and offset, was the best
    tries       the factor on its p-value that counts all those tried
    """

    values: sparse.csc_array  # (peaks, terms)
    about: pd.DataFrame

    def __add__(self, other: "Terms") -> "Terms":
        values = sparse.hstack([self.values, other.values], format="csc")
        return Terms(values, pd.concat([self.about, other.about], ignore_index=True))


def find_couples(sites: pd.DataFrame) -> pd.DataFrame:
    """Every two sites of a peak: their rows `a` and `b` (lower motif first), gap and weight."""
    peak, start, end, motif, weight = (
        sites[name].to_numpy() for name in ("peak", "start", "end", "motif", "weight")
    )
    rows = np.flatnonzero(weight >= _LEAST_PRODUCT).astype(np.int32)
    at, found = np.arange(len(rows)), [np.empty((2, 0), np.int32)]
    for lag in range(1, len(rows)):
        at = at[at + lag < len(rows)]
        left, right = rows[at], rows[at + lag]
        within = (peak[left] == peak[right]) & (start[right] - end[left] <= _WIDEST_GAP)
        if not len(at := at[within]):
            break
        kept = within & (weight[left] * weight[right] >= _LEAST_PRODUCT)
        found.append(np.array([left[kept], right[kept]]))
    left, right = np.hstack(found)
    swapped = motif[left] > motif[right]
    a, b = np.where(swapped, right, left), np.where(swapped, left, right)
    gap = (start[right] - end[left]).astype(np.int16)
    product = (weight[a] * weight[b]).astype(np.float32)  # there are tens of millions
    return pd.DataFrame({"a": a, "b": b, "gap": gap, "weight": product}, copy=False)


def of_leaders(sites: pd.DataFrame, couples: pd.DataFrame) -> np.ndarray:
    """Whether both sites are of their families' leading motifs, whose cores define a spacing."""
    leading = sites["leading"].to_numpy()
    return leading[couples["a"]] & leading[couples["b"]]


def arrangement(sites: pd.DataFrame, close: pd.DataFrame) -> np.ndarray:
    """4 × gap, + 2 if b lies behind a on a's strand, + 1 if b is on the other strand."""
    start, reverse, motif = (sites[name].to_numpy() for name in ("start", "reverse", "motif"))
    a, b = close["a"].to_numpy(), close["b"].to_numpy()
    behind, opposite = (start[b] < start[a]) != reverse[a], reverse[a] != reverse[b]
    behind &= (motif[a] != motif[b]) | opposite  # in a tandem of one motif, either site is a
    return 4 * close["gap"].to_numpy(int) + 2 * behind + opposite


def pair_terms(
    regions: Regions,
    sites: pd.DataFrame,
    couples: pd.DataFrame,
    n_motifs: int,
    residuals: np.ndarray,
) -> Terms:
    """`residuals` (peaks, contrasts) choose each pair's best spacing."""
    motif, shape = sites["motif"].to_numpy(np.int32), (len(regions.lengths), n_motifs**2)
    pair, is_apart = motif[couples["a"]] * n_motifs + motif[couples["b"]], couples["gap"] >= 0
    overlap = np.bincount(pair[~is_apart], couples["weight"][~is_apart], shape[1])
    apart = couples[is_apart].reset_index(drop=True)
    apart["pair"], apart["peak"] = pair[is_apart], sites["peak"].to_numpy()[apart["a"]]
    total = _summed(apart, apart["weight"], shape)
    joint = total.minimum(1)
    reach = NEAR / regions.lengths
    by_chance = 2 * reach * (1 + reach * np.expm1(-1 / reach))  # for sites placed at random
    nearness = np.exp(apart["gap"].to_numpy(np.float32) / -NEAR)
    nearness -= by_chance.astype(np.float32)[apart["peak"]]
    near = _summed(apart, apart["weight"] * nearness, shape).multiply(total.power(-1).minimum(1))
    near = _apart_from(near, joint)
    together = joint + near @ sparse.diags_array(np.sqrt(_squares(joint) / _squares(near)))
    close = apart[(apart["gap"] <= WIDEST_SPACING) & of_leaders(sites, apart)]
    close = close.assign(arrangement=arrangement(sites, close))
    best = _best_spacings(close, joint, residuals)
    spaced = close[close["arrangement"] == best[close["pair"]]]
    spacing = _apart_from(_summed(spaced, spaced["weight"], shape).minimum(1), joint)

    a, b = np.divmod(np.arange(shape[1]), n_motifs)
    mass = np.bincount(motif, sites["weight"] ** 2, n_motifs)
    distinct = (a != b) & (overlap < _MOST_OVERLAP * np.minimum(mass[a], mass[b]))
    enough = effective_number(joint, 0) >= LEAST_SITES
    about = pd.DataFrame({"a": a, "b": b, "choice": best})

    contrasts = {
        "joint": (joint, enough & distinct, 1),
        "joint,near": (together, enough & distinct, 1),
        "near": (near, enough, 1),
        "spacing": (spacing, enough & (best >= 0), _SPACINGS),
    }
    values, rows = [], []
    for name, (terms, tested, tries) in contrasts.items():
        values.append(sparse.csc_array(terms)[:, np.flatnonzero(tested)])
        rows.append(about[tested].assign(contrast=name, tries=tries / _SHARES[name]))
    return Terms(
        sparse.hstack(values, format="csc", dtype=float), pd.concat(rows, ignore_index=True)
    )


def _summed(couples: pd.DataFrame, values: pd.Series, shape: tuple[int, int]) -> sparse.csc_array:
    places = couples["peak"].to_numpy(), couples["pair"].to_numpy()
    return sparse.csc_array((values.to_numpy(np.float32), places), shape)


def _best_spacings(close: pd.DataFrame, joint: sparse.sparray, residuals: np.ndarray) -> np.ndarray:
    """Each pair's arrangement whose residuals differ most from the pair's; -1 if all are rare."""
    places = (close["pair"] * _SPACINGS + close["arrangement"]).to_numpy(), close["peak"].to_numpy()
    shape = joint.shape[1] * _SPACINGS, len(residuals)
    arranged = sparse.csr_array((close["weight"].to_numpy(), places), shape)
    mean = (joint.T @ residuals) / np.maximum(joint.sum(axis=0), 1e-9)[:, None]
    common = np.flatnonzero(effective_number(arranged, 1) >= LEAST_SITES / 2)
    arranged = arranged[common]
    excess = arranged @ residuals - arranged.sum(axis=1)[:, None] * mean[common // _SPACINGS]
    z = np.zeros((joint.shape[1], _SPACINGS))
    z.flat[common] = np.abs(excess).max(axis=1) / np.sqrt(_squares(arranged.T))
    return np.where(z.any(axis=1), z.argmax(axis=1), -1)


def _squares(terms: sparse.sparray) -> np.ndarray:
    return np.maximum(terms.power(2).sum(axis=0), 1e-9)


def effective_number(weights: sparse.sparray, axis: int) -> np.ndarray:
    """Kish's: how many equal weights would give a mean as precise."""
    return weights.sum(axis=axis) ** 2 / np.maximum(weights.power(2).sum(axis=axis), 1e-9)


def _apart_from(terms: sparse.sparray, joint: sparse.sparray) -> sparse.sparray:
    """Each column made orthogonal to the pair's joint term."""
    slopes = terms.multiply(joint).sum(axis=0) / _squares(joint)
    return terms - joint @ sparse.diags_array(slopes)
