"""Are a pair's peaks bound by both of its TFs more often than other peaks that are as open?"""

from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np
import pandas as pd

from cotf.data import PAIR
from cotf.io.chip import Chip, read_density
from cotf.network.pairs import families
from cotf.statistics import q_values
from cotf.tables.validation import CHIP_DENSITY
from cotf.validation.matching import matched_excess
from cotf.validation.peaks import LinkedPeaks, Peaks, RegionPeaks

_MAPS, _MAPPED_PEAKS, _ROWS = 6, 2000, 100
_REACH, _BINS = 2000, 40


def co_enrichment(pairs: pd.DataFrame, peaks: LinkedPeaks, bound: pd.DataFrame) -> pd.DataFrame:
    """The pairs with data on both TFs, tested. `bound` is indexed by the peaks' numbers.

    Open peaks bind everything, so openness is measured as the number of other factors bound.
    """
    pairs = pairs[pairs[PAIR].isin(bound.columns.tolist()).all(axis=1)]
    sites = pd.DataFrame(peaks.bound[bound.index], columns=peaks.tfs)
    names = pairs[PAIR].to_numpy().tolist()
    cases = ((sites[[a, b]].to_numpy().all(axis=1), [a], [b]) for a, b in names)
    return _tested(pairs[[*PAIR, "n_genes"]], cases, peaks, bound)


def region_co_enrichment(
    called: pd.DataFrame, peaks: RegionPeaks, bound: pd.DataFrame
) -> pd.DataFrame:
    """The same for called region pairs. A side is bound where any TF of its family is."""
    a, b = (tfs.map(lambda it: [tf for tf in it if tf in bound]) for tfs in families(called))
    pairs = called[PAIR].assign(a=a, b=b)[(a.map(len) > 0) & (b.map(len) > 0)]
    held = peaks.targets.groupby(PAIR)["number"].unique()
    cases = (
        (bound.index.isin(held.get((row.tf_a, row.tf_b), [])), row.a, row.b)
        for row in pairs.itertuples()
    )
    return _tested(pairs[PAIR], cases, peaks, bound).assign(
        factors_a=pairs["a"].map(",".join), factors_b=pairs["b"].map(",".join), examined=True
    )


def _tested(
    pairs: pd.DataFrame,
    cases: Iterable[tuple[np.ndarray, list[str], list[str]]],
    peaks: Peaks,
    bound: pd.DataFrame,
) -> pd.DataFrame:
    """A pair's case is which peaks hold it, and the factors that stand for each of its TFs."""
    traits, n_bound = peaks.traits[bound.index], bound.sum(axis=1).to_numpy()
    values, column = bound.to_numpy(), {factor: at for at, factor in enumerate(bound)}
    rows = []
    for holds, *sides in cases:
        a, b = ([column[factor] for factor in side] for side in sides)
        others = n_bound - values[:, sorted({*a, *b})].sum(axis=1)
        confounders = np.column_stack([traits, others, np.log1p(others)])
        both = values[:, a].any(axis=1) & values[:, b].any(axis=1)
        rows.append(matched_excess(holds, both, confounders))
    tested = pd.DataFrame(rows, pairs.index, ["n_peaks", "n_bound", "expected", "p"], dtype=float)
    named = pairs.assign(factors_a=pairs["tf_a"], factors_b=pairs["tf_b"])
    return named.join(tested).assign(q=q_values(tested["p"]))


def heat_maps(tested: pd.DataFrame, chip: Chip) -> pd.DataFrame:
    """The columns of `CHIP_DENSITY`, for the first few pairs that have a bigWig."""
    best = tested.sort_values(["examined", "p", *PAIR], ascending=[False, True, True, True])
    ways = (
        way
        for a, b in best[["factors_a", "factors_b"]].to_numpy()
        for pair in product(a.split(","), b.split(","))
        for way in (pair, pair[::-1])
    )
    wanted = [
        (reads, around)
        for reads, around in dict.fromkeys(ways)
        if reads != around and reads in chip.bigwigs and len(chip.peaks[around])
    ]
    rows = [row for reads, around in wanted[:_MAPS] for row in _heat_map(reads, around, chip)]
    return pd.DataFrame(rows, columns=CHIP_DENSITY.names)


def _heat_map(reads: str, around: str, chip: Chip) -> Iterator[tuple]:
    peaks = chip.peaks[around]
    spaced = peaks.iloc[:: -(-len(peaks) // _MAPPED_PEAKS)]
    density = read_density(chip.bigwigs[reads], spaced, _REACH, _BINS)
    ranked = density[np.argsort(-density.sum(axis=1), kind="stable")]
    offsets = (2 * np.arange(_BINS) + 1 - _BINS) * _REACH // _BINS
    for row, group in enumerate(filter(len, np.array_split(ranked, _ROWS)), 1):
        for offset, mean in zip(offsets, group.mean(axis=0), strict=True):
            yield reads, around, row, offset, mean
