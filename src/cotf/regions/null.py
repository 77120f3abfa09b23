"""The null model: sites that act independently, seen through a response curve.

With x a region's sites and make-up, the response in group g is

    y_g = x·b_g + f(η_g, mean η) + h_g(η) + (x·c) η_g,   η_g = the fitted value of x·b_g.

f is one curve for all groups: a floor, a ceiling, or a product in place of a sum. h_g is whatever
else a group's curve may do, including what comes of listing only the regions that are open
somewhere. It is a polynomial in the groups' η. By c, a motif may scale the effects of all others:
CTCF's peaks are open anyway, so any other site does less there. h and c are shrunk towards 0.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from cotf.regions.linear import Components, Regression, centred, combined, gram_of
from cotf.regions.sequence import Regions, best_of

_KNOTS = np.array([0, 0.25, 0.5, 0.75])  # of the curve from a site's grade to its weight
_CURVE_COMPONENTS = 10  # their 55 products cost little beside the motifs' columns


@dataclass(frozen=True)
class Null:
    columns: np.ndarray  # (regions, columns): the additive part, then the terms of h
    gram: np.ndarray
    n_additive: int
    size: float  # of the largest η, in units of the noise
    components: Components
    outcomes: np.ndarray  # (regions, 1 + terms of f, components): the response, then f's terms
    singles: np.ndarray  # (motifs, groups), what a site of weight 1 does alone, centred
    present: np.ndarray  # (regions, motifs), the weight of each motif's best site


def weigh_sites(
    regions: Regions, sites: pd.DataFrame, n_motifs: int, levels: np.ndarray
) -> np.ndarray:
    """What each site counts for, from 0 to 1: a rising function of its grade, learnt by motif.

    Some TFs use only their best sites and others any, and a pair's term must not stand in for that.
    """
    best = _best(regions, sites, sites["grade"], n_motifs)
    graded = regions.members @ best
    fit = Regression(np.hstack([graded, regions.covariates]))
    effects, residuals = fit.coefficients(levels)[:n_motifs], fit.residuals(levels)
    components = Components.of(residuals, fit.columns.shape[1])
    contrasts = components.contrasts(effects)
    along = contrasts @ components.whiten(residuals).T
    sizes = (components.whiten(effects) * contrasts).sum(axis=1)
    prior = np.r_[0, np.full(len(_KNOTS), 1 / len(_KNOTS))]  # weight equals grade
    rises = np.empty((n_motifs, len(prior)))
    for motif, (grade, size) in enumerate(zip(best.T.copy(), sizes, strict=True)):
        ramps = regions.members @ _ramps(grade)
        ramps = size * (ramps - ramps.mean(axis=0))
        outcome = along[motif] + ramps @ prior
        # Each rise is known to about 0.3 beforehand, which keeps weak motifs near the prior.
        factor = np.linalg.cholesky(ramps.T @ ramps + np.eye(len(prior)) / 0.3**2)
        rise = nnls(factor.T, np.linalg.solve(factor, ramps.T @ outcome + prior / 0.3**2))[0]
        rises[motif] = rise / rise.sum() if rise.any() else prior
    return (_ramps(sites["grade"].to_numpy()) * rises[sites["motif"]]).sum(axis=1)


def fit_null(regions: Regions, sites: pd.DataFrame, n_motifs: int, levels: np.ndarray) -> Null:
    n_covariates, n_groups = regions.covariates.shape[1], levels.shape[1]
    modifiers = [it - it.mean() for it in regions.modifiers.T if it.std() > 1e-3]
    n_additive = n_covariates + n_motifs * (6 + len(modifiers))
    n_leading = min(n_groups, _CURVE_COMPONENTS)
    # The largest array of the test, so it is filled in place.
    n_columns = n_additive + 2 * n_groups + n_leading * (n_leading + 1) // 2
    columns = np.empty((len(levels), n_columns), np.float32)
    additive = columns[:, :n_additive]
    additive[:, :n_covariates] = regions.covariates
    blocks = np.split(additive[:, n_covariates:], 6 + len(modifiers), axis=1)
    present, square, cube, graded, count, off_centre, *modified = blocks
    weight = sites["weight"].to_numpy()
    middle = (sites["start"] + sites["end"]) / 2 - regions.dna.starts[sites["peak"]]
    distance = np.abs(middle / regions.lengths[sites["peak"]] - 0.5)
    present[:] = regions.members @ _best(regions, sites, weight, n_motifs)
    # With these, only regions that hold two different motifs tell the curve. Or else a site's
    # misjudged weight would bend it.
    square[:], cube[:] = present * present, present * present * present
    graded[:] = regions.members @ _best(regions, sites, sites["grade"], n_motifs)
    count[:] = regions.members @ _summed(regions, sites, weight, n_motifs)
    off_centre[:] = regions.members @ _summed(regions, sites, weight * distance, n_motifs)
    for block, modifier in zip(modified, modifiers, strict=True):
        np.multiply(present, modifier[:, None], out=block)
    simple = additive[:, : n_covariates + n_motifs]
    effects = Regression(simple).coefficients(levels)
    index = combined(simple, effects)
    index -= index.mean(axis=0)
    span = float(np.quantile(np.abs(index), 0.999))
    index /= span
    columns[:, n_additive:] = _polynomial(index)
    gram = gram_of(columns)
    residuals = Regression(additive, gram[:n_additive, :n_additive]).residuals(levels)
    components = Components.of(residuals, n_additive)
    shared = chain([levels - levels.mean(axis=0)], _shared_curve(index), _own_bends(levels, index))
    outcomes = np.stack([components.whiten(it).astype(np.float32) for it in shared], axis=1)
    size = span / np.sqrt(components.variances.mean())
    singles = centred(effects[n_covariates:])
    return Null(columns, gram, n_additive, size, components, outcomes, singles, present)


def _shared_curve(index: np.ndarray) -> Iterator[np.ndarray]:
    """The terms of f: each group's η times powers of itself and of the mean over the groups."""
    mean, square = index.mean(axis=1, keepdims=True), index * index
    yield from (square * it for it in (1, index, square, mean))
    yield from (index * it for it in (mean, mean * mean))


def _own_bends(levels: np.ndarray, index: np.ndarray) -> Iterator[np.ndarray]:
    """Terms of f for groups whose floors or ceilings differ, as with uneven depth.

    How a group bends shows against the regions' mean level, without a look at any pair.
    """
    mean = levels.mean(axis=1)
    mean = (mean - mean.mean()) / (mean.std() + 1e-9)
    _, slope, bend, twist = Regression(mean[:, None] ** np.arange(4)).coefficients(levels)
    slope = np.maximum(slope, 0.1 * np.abs(slope).max() + 1e-9)  # a flat group gives no scale
    hidden = index * slope.mean() / slope
    square = hidden * hidden
    yield from (square * it for it in (bend, slope, bend * hidden, twist * hidden))


def _polynomial(index: np.ndarray) -> np.ndarray:
    """Each group's square and cube, and the products of the leading components."""
    axes = np.linalg.eigh(index.T @ index)[1][:, ::-1][:, :_CURVE_COMPONENTS]
    leading = index @ axes
    leading /= np.maximum(1, np.quantile(np.abs(leading), 0.999, axis=0))
    first, second = np.triu_indices(leading.shape[1])
    return np.hstack([index**2, index**2 * index, leading[:, first] * leading[:, second]])


def _ramps(grades: np.ndarray) -> np.ndarray:
    ramps = np.clip((grades[:, None] - _KNOTS) * len(_KNOTS), 0, 1)
    return np.column_stack([grades > 0, ramps])


def _best(regions: Regions, sites: pd.DataFrame, values: np.ndarray, n_motifs: int) -> np.ndarray:
    places = sites["peak"].to_numpy(), sites["motif"].to_numpy()
    return best_of(*places, np.asarray(values), (len(regions.lengths), n_motifs)).toarray()


def _summed(regions: Regions, sites: pd.DataFrame, values: np.ndarray, n_motifs: int) -> np.ndarray:
    places = sites["peak"].to_numpy(np.int64) * n_motifs + sites["motif"].to_numpy()
    return np.bincount(places, values, len(regions.lengths) * n_motifs).reshape(-1, n_motifs)
