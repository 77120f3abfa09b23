"""ATAC counts of the simulated cells, with driver TFs and pairs planted across the regions.

A peak's chance of being open in a cell type is the logistic function of a sum: its own baseline,
a term for each driver with a site in it, and a term for each planted pair whose sites it holds.
Sites are read from the DNA, so those in the linked peaks and those that arise by chance count too.
"""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from cotf.binding.families import SAME_FAMILY, similarity
from cotf.data import PAIR
from cotf.simulation.dna import (
    WORD_LENGTH,
    Dna,
    plant,
    random_peak,
    reverse_complement,
    spell,
    word_counts,
)
from cotf.simulation.expression import Simulation
from cotf.statistics import generator
from cotf.tables.simulation import REGION_TRUTH

N_TYPES = 6
# With few, a pair's joint term could as well be a bend in that type's response curve.
_DRIVERS_A_TYPE = 5
_ARRANGEMENTS = ("joint", "near", "spacing", "joint")  # of the pair of each of the first types
_NEAR, _SPACING = 30, 6  # bases between the sites: at most, and exactly
_SITE_SHARE = 0.12  # of the peaks get a site of each driver: three or four drivers a peak
_PAIR_SHARE = 0.04  # get each pair as it must be arranged, and as many get its sites anywhere
_BASELINE, _BASELINE_SPREAD, _NOISE = -3.0, 0.6, 0.25  # in log odds, as are the effects
_SINGLE_EFFECT, _PAIR_EFFECT = (0.5, 0.9), 0.9
_FRAGMENTS = 1000  # of a typical cell; most of its peaks then have no count


@dataclass(frozen=True)
class Chromatin:
    dna: Dna  # the linked peaks, and then the others
    cell_type: np.ndarray  # of each cell
    counts: sparse.csr_matrix  # cells x peaks
    drivers: pd.DataFrame  # tf, group
    truth: pd.DataFrame  # the rows of `REGION_TRUTH`


def simulate_chromatin(simulation: Simulation, dna: Dna, n_unlinked: int, seed: int) -> Chromatin:
    rng = generator(seed, "chromatin")
    cell_type = _cell_types(simulation.counts[simulation.tfs], simulation.batch)
    drivers, pairs = _choose(simulation, dna.words, cell_type)
    pairs = pairs if n_unlinked else pairs.head(0)
    unlinked = _unlinked_peaks(n_unlinked, dna.words, drivers, pairs, rng)
    dna = replace(dna, sequences=dna.sequences | dict(enumerate(unlinked, max(dna.sequences) + 1)))
    sequences = list(dna.sequences.values())

    baseline = rng.normal(_BASELINE, _BASELINE_SPREAD, len(sequences))
    odds = {
        group: baseline + rng.normal(0, _NOISE, len(sequences)) for group in np.unique(cell_type)
    }
    sites = _sites(sequences, {tf: dna.words[tf] for tf in drivers["tf"]})
    for tf, group in drivers.itertuples(index=False):
        odds[group][sites[tf]["peak"].unique()] += rng.uniform(*_SINGLE_EFFECT)
    held = [_peaks_of(pair, sites) for pair in pairs.itertuples()]
    for group, peaks in zip(pairs["group"], held, strict=True):
        odds[group][peaks] += _PAIR_EFFECT
    truth = pairs.assign(n_regions=list(map(len, held)), sign=1)[REGION_TRUTH.names]
    return Chromatin(dna, cell_type, _sequence(odds, cell_type, rng), drivers, truth)


def _cell_types(counts: pd.DataFrame, batch: np.ndarray) -> np.ndarray:
    """Equal parts of the cells: halves on one principal axis of their RNA, thirds on the next."""
    logs = np.log1p(counts.to_numpy(float))
    logs -= logs.mean(axis=1, keepdims=True)
    # Or a type might be a batch, and could not be compared across donors.
    logs -= pd.DataFrame(logs).groupby(batch).transform("mean").to_numpy()
    state = logs @ np.linalg.eigh(logs.T @ logs)[1][:, :-3:-1]
    half = state[:, 0].argsort().argsort() * 2 // len(state)
    code = np.lexsort((state[:, 1], half)).argsort() * N_TYPES // len(state)
    return np.array([f"type{number + 1}" for number in code])


def _choose(
    simulation: Simulation, words: dict[str, str], cell_type: np.ndarray
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The drivers and pairs. Each type in turn takes the TF whose RNA marks it best.

    The first pair is the AND that has most genes in the expression, so both tests can find it.
    """
    rna = np.log1p(simulation.counts[_distinct(words)].groupby(cell_type).mean())
    rna -= rna.mean()
    ands = simulation.truth[simulation.truth["logic"] == "and"]
    genes = ands[ands[PAIR].isin(list(rna)).all(axis=1)].groupby(PAIR).size()
    shared = list(genes.idxmax()) if len(genes) else []
    groups = rna[shared].sum(axis=1).sort_values(ascending=False, kind="stable").index
    chosen = {group: list[str]() for group in groups} | {groups[0]: shared}
    rna = rna.drop(columns=shared)
    for turn in range(_DRIVERS_A_TYPE):
        for group, tfs in chosen.items():
            if len(tfs) == turn and not rna.empty:
                tfs.append(str(rna.loc[group].idxmax()))
                del rna[tfs[-1]]
    drivers = [(tf, group) for group, tfs in chosen.items() for tf in tfs]
    pairs = [
        (*sorted(chosen[group][:2]), group, arrangement)
        for group, arrangement in zip(groups, _ARRANGEMENTS, strict=False)
    ]
    return (
        pd.DataFrame(drivers, columns=["tf", "group"]),
        pd.DataFrame(pairs, columns=[*PAIR, "group", "arrangement"]),
    )


def _distinct(words: dict[str, str]) -> list[str]:
    """The TFs whose motif is least like any other: sites cannot tell look-alikes apart."""
    matrices = [word_counts(word) for word in words.values()]
    nearest = (similarity(matrices, matrices) - np.eye(len(words))).max(axis=1)
    enough = np.sort(nearest)[: 2 * N_TYPES][-1]  # for two drivers in each type
    return [tf for tf, it in zip(words, nearest, strict=True) if it < SAME_FAMILY or it <= enough]


def _unlinked_peaks(
    count: int,
    words: dict[str, str],
    drivers: pd.DataFrame,
    pairs: pd.DataFrame,
    rng: np.random.Generator,
) -> list[str]:
    bound = np.array([words[tf] for tf in drivers["tf"]])
    planted = [bound[row].tolist() for row in rng.random((count, len(bound))) < _SITE_SHARE]
    for pair in pairs.itertuples():
        a, b = words[pair.tf_a], words[pair.tf_b]
        for number, peak in enumerate(rng.permutation(count)[: int(2 * _PAIR_SHARE * count)]):
            gap = _SPACING if pair.arrangement == "spacing" else rng.integers(_NEAR + 1)
            anywhere = number % 2 or pair.arrangement == "joint"
            new = [a, b] if anywhere else [a + spell(rng.integers(4, size=gap)) + b]
            planted[peak] = [word for word in planted[peak] if word not in (a, b)] + new
    return [plant(random_peak(rng, 2 * sum(map(len, own))), own, rng) for own in planted]


def _sites(sequences: list[str], words: dict[str, str]) -> dict[str, pd.DataFrame]:
    """Each TF's sites: peak, start (in the joined sequences) and strand (1 or -1)."""
    joined, ends = "N".join(sequences), np.cumsum([len(sequence) + 1 for sequence in sequences])
    sites = {}
    for tf, word in words.items():
        strands = {1: word, -1: reverse_complement(word)}
        found = [(it.start(), way) for way in strands for it in re.finditer(strands[way], joined)]
        rows = pd.DataFrame(found, columns=["start", "strand"], dtype=int)
        sites[tf] = rows.assign(peak=ends.searchsorted(rows["start"], "right"))
    return sites


def _peaks_of(pair: Any, sites: dict[str, pd.DataFrame]) -> np.ndarray:
    """Those in which the pair's sites are arranged as it needs."""
    both = sites[pair.tf_a].merge(sites[pair.tf_b], on="peak", suffixes=("_a", "_b"))
    offset = (both["start_b"] - both["start_a"]) * both["strand_a"]
    arranged = {
        "joint": offset.abs() >= WORD_LENGTH,
        "near": offset.abs().between(WORD_LENGTH, WORD_LENGTH + _NEAR),
        "spacing": (offset == WORD_LENGTH + _SPACING) & (both["strand_a"] == both["strand_b"]),
    }
    return both["peak"][arranged[pair.arrangement]].unique()


def _sequence(
    odds: dict[str, np.ndarray], cell_type: np.ndarray, rng: np.random.Generator
) -> sparse.csr_matrix:
    """Each cell's fragments fall on the peaks in proportion to their openness in its type."""
    blocks = []
    for group, log_odds in sorted(odds.items()):
        depths = rng.poisson(rng.lognormal(np.log(_FRAGMENTS), 0.4, (cell_type == group).sum()))
        openness = expit(log_odds)
        in_peak = rng.multinomial(depths.sum(), openness / openness.sum())
        cells = rng.permutation(np.arange(len(depths), dtype=np.int32).repeat(depths))
        places = cells, np.arange(len(in_peak), dtype=np.int32).repeat(in_peak)
        shape = len(depths), len(in_peak)
        blocks.append(sparse.csr_matrix((np.ones(len(cells), np.int32), places), shape))
    return sparse.vstack(blocks, format="csr")[np.argsort(np.argsort(cell_type, kind="stable"))]
