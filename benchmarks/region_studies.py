"""Simulated responses on real DNA: the test bed of the test across regions.

The true sites come from MOODS, at another threshold than the test's, and from matrices that the
test may never see.
"""

from dataclasses import dataclass
from functools import cache
from itertools import combinations
from pathlib import Path

import MOODS.scan
import MOODS.tools
import numpy as np
import pandas as pd
import pysam

from cotf.binding.families import similarity
from cotf.io.motifs import read_motifs
from cotf.regions.analysis import find_region_pairs
from cotf.regions.response import Pooled
from cotf.settings.regions import RegionSettings
from cotf.simulation.dna import plant, reverse_complement
from cotf.statistics import generator
from cotf.tables.regions import REGION_PAIRS

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
MOTIFS, BINDERS = read_motifs()
TRUE_P = 1e-4
PAIR_REGIONS = 300
NO_LINKS = pd.DataFrame(columns=["peak", "gene"])


@dataclass(frozen=True)
class Scenario:
    name: str
    dna: str = "blood_atac"
    n_drivers: int = 20
    n_groups: int = 8
    profile: str = "sparse"  # a TF acts in one or two groups; or `dense`, in all
    noise: float = 0.7  # beside single effects of 1 and a spread of 1 between regions
    curve: str = "linear"
    counting: str = "any"  # a second site adds nothing; or `sum`, or `graded`
    drift: float = 0.0  # how far the true matrices are from the library's
    n_hidden: int = 0  # causes that have no motif
    listed: float = 1.0  # the share of the regions that are open enough to be in the table
    always_open: bool = False  # one TF opens its regions in every group, as CTCF does
    n_repeats: int = 0
    composition: bool = False  # GC and length act, and change what sites do
    depth: tuple[float, float] | None = None  # mean counts of the least and most sequenced groups
    n_pairs: int = 0
    pairs: str = "joint"  # or `elsewhere`, `inserted`, `near`, `spacing`, `half-site`, `less`


@cache
def real_dna(name):
    return [
        it.sequence.upper() for it in pysam.FastxFile(str(DATA / f"regions/{name}/peaks.fa.gz"))
    ]


@cache
def alike():
    return similarity(*[[it.counts for it in MOTIFS]] * 2)


def pick_drivers(number, rng):
    """Single TFs' motifs, of different families."""
    picked = []
    for motif in rng.permutation(len(MOTIFS)):
        usable = "::" not in MOTIFS[motif].name and MOTIFS[motif].counts.shape[1] >= 8
        if usable and len(picked) < number and (alike()[motif, picked] < 0.7).all():
            picked.append(int(motif))
    return picked


def drifted(counts, drift, rng):
    """Each column is mixed with a random one, and three columns of flank are added on each side."""
    shares = counts / counts.sum(axis=0)
    if not drift:
        return 100 * shares
    flanks = [rng.dirichlet([1.0] * 4, 3).T for _ in range(2)]
    noise = rng.dirichlet([0.5] * 4, shares.shape[1]).T
    return 100 * np.hstack([flanks[0], (1 - drift) * shares + drift * noise, flanks[1]])


def true_sites(sequences, matrices):
    """For each matrix, a table of region, start, end and excess score."""
    flat = [0.25] * 4
    scores = [MOODS.tools.log_odds(it.tolist(), flat, 0.8) for it in matrices]
    limits = [MOODS.tools.threshold_from_p(it, flat, TRUE_P) for it in scores]
    both = scores + [MOODS.tools.reverse_complement(it) for it in scores]
    hits = MOODS.scan.scan_dna(dna := "N".join(sequences), both, flat, limits * 2, 7)
    starts = np.cumsum([0] + [len(it) + 1 for it in sequences])
    tables = []
    for at, matrix in enumerate(matrices):
        found = [(it.pos, it.score - limits[at]) for it in (*hits[at], *hits[at + len(scores)])]
        sites = pd.DataFrame(found, columns=["start", "excess"]).sort_values("start")
        sites = sites[~(sites["start"].diff() < matrix.shape[1])]
        region = starts.searchsorted(sites["start"], "right") - 1
        words = [dna[start : start + matrix.shape[1]] for start in sites["start"]]
        tables.append(sites.assign(region=region, end=sites["start"] + matrix.shape[1], word=words))
    return tables


def regions_with_both(a, b):
    both = a.merge(b, on="region")
    return both["region"][
        (both["end_x"] <= both["start_y"]) | (both["end_y"] <= both["start_x"])
    ].unique()


def draw_site(counts, rng):
    """A strong site: the matrix is sharpened first."""
    shares = (counts + 0.1) ** 3
    return "".join(rng.choice(list("ACGT"), p=column / column.sum()) for column in shares.T)


def insert_pair(sequences, a, b, how, rng):
    """Write a pair's sites into some regions, and return those that respond."""
    chosen = rng.choice(len(sequences), 2 * PAIR_REGIONS, replace=False)
    half = "".join(rng.choice(list("ACGT"), 4))
    for number, region in enumerate(chosen[: PAIR_REGIONS if how == "inserted" else None]):
        first, second = draw_site(a, rng), half if how == "half-site" else draw_site(b, rng)
        gap = rng.integers(90, 120)  # the second half of the regions hold the sites far apart
        if number < PAIR_REGIONS:
            gap = {"inserted": rng.integers(100), "near": rng.integers(30)}.get(how, 6)
        joined = first + "".join(rng.choice(list("ACGT"), gap)) + second
        sequences[region] = plant(sequences[region], [joined], rng)
    for matrix in (a, b):  # and twice as many hold each strong site alone
        for region in np.setdiff1d(rng.choice(len(sequences), 2 * PAIR_REGIONS), chosen):
            sequences[region] = plant(sequences[region], [draw_site(matrix, rng)], rng)
    return chosen[:PAIR_REGIONS]


def insert_repeat(sequences, a, b, rng):
    """Copies, each a tenth diverged, of 150 bases that hold two sites. Returns their regions."""
    element = plant(
        "".join(rng.choice(list("ACGT"), 150)), [draw_site(it, rng) for it in (a, b)], rng
    )
    chosen = rng.choice(len(sequences), rng.choice([30, 100, 300]), replace=False)
    for region in chosen:
        copy = "".join(rng.choice(list("ACGT")) if rng.random() < 0.13 else it for it in element)
        copy = reverse_complement(copy) if rng.random() < 0.5 else copy
        sequences[region] = plant(sequences[region], [copy], rng)
    return chosen


def profiles(scenario, number, rng):
    if scenario.profile == "dense":
        return rng.normal(0, 0.5, (number, scenario.n_groups))
    effects = np.zeros((number, scenario.n_groups))
    effects[np.arange(number), rng.integers(scenario.n_groups, size=number)] = rng.choice(
        [0, 0.5], number
    )
    effects[np.arange(number), np.arange(number) % scenario.n_groups] = 1
    return effects


CURVES = {
    "linear": lambda level, rng: 2**level,
    "floor": lambda level, rng: np.where(level > 0.8, 2**level, 0),
    "ceiling": lambda level, rng: 1 / (1 + np.exp(-2 * level)),
    "product": lambda level, rng: 2 ** (2 ** (level / 2)),
    "sum": lambda level, rng: np.maximum(level + 2, 0),
    "0/1": lambda level, rng: level > 1,
    "own floors": lambda level, rng: 2 ** np.maximum(level, rng.uniform(-2, 1.5, level.shape[1])),
}


def simulate(scenario, seed):
    """The regions' DNA, their values in each group, and the planted (motif, motif, group, sign)."""
    rng = generator(seed, scenario.name)
    sequences, drivers = list(real_dna(scenario.dna)), pick_drivers(scenario.n_drivers, rng)
    matrices = [drifted(MOTIFS[it].counts, scenario.drift, rng) for it in drivers]
    effects = profiles(scenario, len(drivers), rng)
    if scenario.always_open:
        effects[0] = 3
    shape = len(sequences), scenario.n_groups
    level = rng.normal(0, 1, (shape[0], 1)) + rng.normal(0, scenario.noise, shape)
    for _ in range(scenario.n_repeats):
        a, b = rng.choice(len(drivers), 2, replace=False)
        level[insert_repeat(sequences, matrices[a], matrices[b], rng)] += (
            1.5 * profiles(scenario, 8, rng)[rng.integers(8)]
        )
    together = [
        it
        for it in combinations(range(len(drivers)), 2)
        if effects[it[0]].argmax() == effects[it[1]].argmax()
    ]
    candidates = (
        list(combinations(range(len(drivers)), 2)) if scenario.profile == "dense" else together
    )
    candidates = [candidates[it] for it in rng.permutation(len(candidates))]
    natural = scenario.pairs in ("joint", "elsewhere", "less")
    sites = true_sites(sequences, matrices) if natural else []
    planted, used = [], set()
    for a, b in candidates:
        if len(planted) == scenario.n_pairs or used & {a, b}:
            continue
        if natural:
            # Chance leaves too few regions with both, so the sites are added to more.
            missing = PAIR_REGIONS - len(regions_with_both(sites[a], sites[b]))
            if missing < 0:
                continue
            for region in rng.choice(len(sequences), missing, replace=False):
                words = [rng.choice(sites[it]["word"]) for it in (a, b)]
                sequences[region] = plant(sequences[region], words, rng)
        regions = (
            None
            if natural
            else insert_pair(sequences, matrices[a], matrices[b], scenario.pairs, rng)
        )
        planted.append((a, b, regions))
        used |= {a, b}
    sites = true_sites(sequences, matrices) if planted or not natural else sites
    gc = np.array([(it.count("C") + it.count("G")) / len(it) for it in sequences])
    gc, length = (gc - gc.mean()) / gc.std(), np.log([len(it) / 400 for it in sequences])
    scale = (np.exp(-0.3 * gc - 0.5 * length) if scenario.composition else np.ones(len(gc)))[
        :, None
    ]
    for own, effect in zip(sites, effects, strict=True):
        worth = np.minimum(0.3 + own["excess"] / 3, 1.5) if scenario.counting == "graded" else 1
        held = (
            own.assign(worth=worth)
            .groupby("region")["worth"]
            .agg("max" if scenario.counting == "any" else "sum")
        )
        level[held.index] += np.minimum(held.to_numpy(), 3)[:, None] * effect * scale[held.index]
    truth = []
    for a, b, regions in planted:
        effect = np.zeros(shape[1])
        group = (effects[a] + effects[b]).argmax()
        if scenario.pairs == "elsewhere":
            group = (effects[a] + effects[b] + 1e-3 * rng.random(shape[1])).argmin()
        effect[group] = sign = -1 if scenario.pairs == "less" else 1
        level[regions_with_both(sites[a], sites[b]) if regions is None else regions] += effect
        truth.append(
            (drivers[a], None if scenario.pairs == "half-site" else drivers[b], group, sign)
        )
    for effect in profiles(scenario, scenario.n_hidden, rng):
        level += 2 * np.outer(rng.random(shape[0]) < 0.05, effect)
    if scenario.composition:
        bends = np.column_stack([gc, np.maximum(gc, 0) ** 2, length, gc * length])
        level += bends @ rng.normal(0, 0.3, (4, shape[1]))
    values = CURVES[scenario.curve](level, rng).astype(float)
    if scenario.depth:
        values = rng.poisson(
            values / values.mean() * rng.permutation(np.geomspace(*scenario.depth, shape[1]))
        )
    listed = level.max(axis=1) >= np.quantile(level.max(axis=1), 1 - scenario.listed)
    return [it for it, kept in zip(sequences, listed, strict=True) if kept], values[listed], truth


def analyse(sequences, values, motifs=MOTIFS, groups=None, threads=0):
    names = [f"chr1:{10_000 * at}-{10_000 * at + len(it)}" for at, it in enumerate(sequences)]
    starts = 10_000 * np.arange(len(names))
    peaks = pd.DataFrame({"peak": names, "chrom": "chr1", "start": starts, "sequence": sequences})
    peaks["end"] = starts + peaks["sequence"].str.len()
    groups = groups or list(map(str, range(values.shape[1])))
    atac = Pooled(values.T[None].astype(np.float32), np.ones((1, len(groups))), groups, names)
    settings = RegionSettings(threads=threads)
    return find_region_pairs(peaks, NO_LINKS, atac, None, motifs, BINDERS, settings)[REGION_PAIRS]


def judge(pairs, truth):
    """Pairs found in the right group with the right sign, the calls, and the false ones.

    A call is true if its families hold the planted TFs, of which a half-site has only one.
    """
    calls, found = pairs[pairs["called"]], 0
    sides = [calls[f"family_{side}"].str.upper().str.split(",") for side in "ab"]
    true = np.zeros(len(calls), bool)
    for a, b, group, sign in truth:
        has_a, has_b = (
            [
                np.array([it is None or MOTIFS[it].name.upper() in tfs for tfs in side], bool)
                for side in sides
            ]
            for it in (a, b)
        )
        hit = (has_a[0] & has_b[1]) | (has_a[1] & has_b[0])
        hit &= calls["evidence"].str.contains("half-site").to_numpy(bool) | (b is not None)
        found += (hit & (calls["group"] == str(group)) & (np.sign(calls["effect"]) == sign)).any()
        true |= hit
    return found, calls, calls[~true]
