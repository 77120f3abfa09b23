"""Step 2 of coTF-reg: which TFs have sites in the same peaks more often than by chance."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import expit
from threadpoolctl import threadpool_limits

from cotf.binding.copies import without_repeats
from cotf.binding.dna import OTHER, Dna, count_neighbours, encode
from cotf.binding.occupancy import Occupancy, Shared, occupancy
from cotf.binding.propensity import LEAST_TFS_FOR_LOAD, describe_peaks, fit_propensity
from cotf.binding.tails import hypergeometric_tail, skewed_tail
from cotf.data import PAIR
from cotf.io.scanned import Scan
from cotf.statistics import q_values

LOOK_ALIKE = 0.25  # two TFs' sites overlap in more than this share of the peaks that hold both
STRONGER = 1.5  # a ratio of excesses; closer to 1, the DNA cannot tell which look-alike binds
GROUPED_Q = 0.1  # the default FDR: rows below it are grouped by the sites that they rest on
_BLOCK = 4096
_LEAST_CHANCE = 1e-6

Pairs = tuple[np.ndarray, ...]


def find_cobinding(scan: Scan, sequences: Sequence[str], method: str) -> pd.DataFrame:
    """The `COBINDING` table: all pairs of TFs that have a site and share no family."""
    matched = scan.motifs["motif"].isin(scan.sites["motif"].unique())
    tfs = sorted(set(scan.motifs["tf"][matched]))
    sites = occupancy(scan, tfs)
    pairs = np.nonzero(np.triu(~same_family(scan.motifs, tfs), 1))
    names = np.array(tfs, object)
    table = pd.DataFrame({"tf_a": names[pairs[0]], "tf_b": names[pairs[1]]})
    every = sites.shared(np.arange(len(scan.peaks)))
    if method == "paper":
        table = table.assign(**_hypergeometric(sites, every, pairs), n_apart=every.apart[pairs])
        return table.assign(q=q_values(table["p"]), leads=False, same_sites_as="")
    dna = without_repeats(encode(sequences))
    unique = _outside_repeats(sites, dna, scan.peaks["start"].to_numpy())
    shared = unique.shared(np.arange(len(scan.peaks)))
    table = table.assign(**_calibrated(dna, unique, shared, pairs), n_apart=shared.apart[pairs])
    table = table.assign(n_peaks=every.separate[pairs], q=q_values(table["p"]))
    return _with_leaders(table, pairs, _alike(unique, shared))


def _outside_repeats(sites: Occupancy, dna: Dna, peak_starts: np.ndarray) -> Occupancy:
    """The sites that hold no masked base."""
    masked, peak = np.flatnonzero(dna.bases == OTHER), sites.peak
    shift = (dna.starts[:-1] - peak_starts)[peak]
    kept = masked[masked.searchsorted(sites.start + shift)] >= sites.end + shift
    offsets = np.searchsorted(peak[kept], np.arange(len(sites.offsets)))
    return Occupancy(sites.tfs, offsets, sites.tf[kept], sites.start[kept], sites.end[kept])


def _alike(sites: Occupancy, shared: Shared) -> np.ndarray:
    """(tfs, tfs): whether two TFs' sites overlap in many of the peaks of the rarer one."""
    overlapping, totals = shared.both - shared.apart, sites.bound().sum(axis=0)
    alike = overlapping + overlapping.T > LOOK_ALIKE * np.minimum.outer(totals, totals)
    return alike | np.eye(len(totals), dtype=bool)


def _with_leaders(table: pd.DataFrame, pairs: Pairs, alike: np.ndarray) -> pd.DataFrame:
    """From the least p up, a row leads the later ones whose two TFs look like its own."""
    leads, same = np.zeros(len(table), bool), np.full(len(table), "", object)
    waiting = np.flatnonzero(table["q"] < GROUPED_Q)
    waiting = waiting[np.argsort(table["p"].to_numpy()[waiting], kind="stable")]
    while len(waiting):
        leader, waiting = waiting[0], waiting[1:]
        like_a, like_b = (alike[tfs[leader]] for tfs in pairs)
        a, b = (tfs[waiting] for tfs in pairs)
        follows = like_a[a] & like_b[b] | like_a[b] & like_b[a]
        leads[leader], same[waiting[follows]] = True, " + ".join(table.loc[leader, PAIR])
        waiting = waiting[~follows]
    return table.assign(leads=leads, same_sites_as=same)


def same_family(motifs: pd.DataFrame, tfs: list[str]) -> np.ndarray:
    """(tfs, tfs): whether two TFs share a family. One without a family shares none."""
    members = motifs.assign(family=motifs["family"].str.casefold().str.split(";")).explode("family")
    members = members[(members["family"] != "") & members["tf"].isin(tfs)]
    same = np.zeros((len(tfs), len(tfs)), bool)
    for _, family in members.groupby("family")["tf"]:
        at = np.searchsorted(tfs, family.tolist())
        same[np.ix_(at, at)] = True
    return same


def _hypergeometric(sites: Occupancy, shared: Shared, pairs: Pairs) -> dict[str, np.ndarray]:
    """The paper's equation 1, with N the number of peaks."""
    bound = sites.bound()
    totals = bound.sum(axis=0)
    first, second, both = totals[pairs[0]], totals[pairs[1]], shared.both[pairs]
    p = hypergeometric_tail(both, len(bound), first, second)
    expected = first * second / len(bound)
    return {"n_peaks": both, "expected": expected, "echo": np.full(len(p), np.nan), "p": p}


def _calibrated(dna: Dna, sites: Occupancy, shared: Shared, pairs: Pairs) -> dict[str, np.ndarray]:
    with threadpool_limits(1):  # sums in one order, whatever the machine's cores
        expected, variance, skew = _null_cumulants(dna, sites)
    both, apart = (count + count.T for count in (shared.both, shared.apart))
    echo = _echoes(apart - expected, variance, both, both - apart)[pairs]
    excess = apart[pairs] - expected[pairs] - echo
    p = np.where(apart[pairs] > 0, skewed_tail(excess, variance[pairs], skew[pairs]), 1.0)
    return {"expected": expected[pairs], "echo": echo, "p": p}


def _null_cumulants(dna: Dna, sites: Occupancy) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(tfs, tfs) mean, variance and third cumulant of the shared peaks of independent TFs.

    With y for having a site and m for its fitted chance, the mean is taken as the sum over peaks
    of y_a m_b + m_a y_b - m_a m_b. The excess over it is then the sum of the products of the two
    residuals, which is centred if either fit is right: a generalised covariance measure.
    """
    bound = sites.bound()
    load = sites.load() if len(sites.tfs) >= LEAST_TFS_FOR_LOAD else None
    neighbours = count_neighbours(*dna)[:, :OTHER]
    length = np.maximum(neighbours.sum(axis=(1, 2)), 1)
    covariates = describe_peaks(neighbours[:, :, :OTHER], length, load)
    coefficients = fit_propensity(covariates, bound)
    sums = np.zeros((3, len(sites.tfs), len(sites.tfs)))
    for start in range(0, len(bound), _BLOCK):
        chance = expit(covariates[start : start + _BLOCK] @ coefficients)
        chance = np.maximum(chance, _LEAST_CHANCE)
        variance = chance * (1 - chance)
        skew = variance * (1 - 2 * chance)
        half = chance.T @ (bound[start : start + _BLOCK] - chance / 2)
        sums += half + half.T, variance.T @ variance, skew.T @ skew
    return np.maximum(sums[0], 0), np.maximum(sums[1], _LEAST_CHANCE**2), sums[2]


def _echoes(
    excess: np.ndarray, variance: np.ndarray, both: np.ndarray, overlapping: np.ndarray
) -> np.ndarray:
    """(tfs, tfs): how much of a pair's excess a clearly stronger pair can account for.

    If c binds beside b, and the motif of a matches some of the sites of c, then a and b share
    peaks too: at most as many as c and b do, and as hold overlapping sites of a and c.
    """
    z = excess / np.sqrt(variance)
    echo = np.zeros_like(excess)
    for a, alike in enumerate(overlapping > LOOK_ALIKE * both):
        stronger = (z[alike] > z[a]) & (excess[alike] > STRONGER * excess[a])
        lent = np.minimum(excess[alike], overlapping[a, alike, None])
        echo[a] = lent.max(axis=0, initial=0, where=stronger)
    return np.minimum(np.maximum(echo, echo.T), np.maximum(excess, 0))
