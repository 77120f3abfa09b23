"""Links by correlation: planted truth under confounding, and speed beside a plain loop.

python -m benchmarks.linking accuracy
python -m benchmarks.linking speed
"""

import argparse
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse, stats

from benchmarks.markdown import print_table
from cotf.expression.normalise import log_normalise
from cotf.io.multiome import Paired
from cotf.linking.correlation import LEAST_CORRELATION, MATCHED_PEAKS, score_pairs
from cotf.linking.distance import pairs_to_test
from cotf.statistics import generator

PEAKS_PER_GENE = 10
SPACING = 25_000  # between peaks
CHROMOSOMES = 5
CONFOUNDERS: dict[str, dict] = {
    "none": {"depth_spread": 0, "gc_bias": 0},
    "depth": {"gc_bias": 0},
    "depth and GC": {},
    "those, and cell types": {"marker_share": 0.3},
    "those, and a tenth of the counts": {"marker_share": 0.3, "thinning": 0.1},
}
TYPE_SHARES = (0.5, 0.3, 0.1, 0.06, 0.03, 0.01)


def simulate(
    cells: int,
    genes: int,
    depth_spread: float = 0.7,
    gc_bias: float = 0.4,
    seed: int = 0,
    marker_share: float = 0,
    thinning: float = 1,
) -> tuple[Paired, pd.DataFrame]:
    """The counts, and the pairs to test. Every second gene shares its activity with one peak.

    A cell's two depths go together. Its bias towards GC-rich peaks also moves each gene. A
    `marker_share` of the genes and of the peaks are seven times as high in one cell type.
    """
    random = generator(seed, "multiome")
    number = np.arange(genes * PEAKS_PER_GENE)
    chrom, place = np.divmod(number, len(number) // CHROMOSOMES)
    peaks = pd.DataFrame({"chrom": [f"chr{it + 1}" for it in chrom], "start": place * SPACING})
    peaks["end"] = peaks["start"] + random.integers(300, 900, len(peaks))
    peaks["peak"] = [f"{chrom}:{start}-{end}" for chrom, start, end in peaks.to_numpy()]
    richness = random.normal(size=len(peaks))
    peaks["gc"] = 0.5 + 0.08 * richness
    names = [f"GENE{n:05}" for n in range(genes)]
    beside = peaks.iloc[::PEAKS_PER_GENE]
    starts = beside[["chrom"]].assign(position=beside["start"], strand="+", gene=names)
    planted = pd.Series(np.arange(0, genes, 2) * PEAKS_PER_GENE + 3, names[::2])

    gene_level, loading = random.normal(-0.7, 0.7, genes), random.normal(size=genes)
    peak_level = random.normal(-2.5, 0.7, len(peaks)) + 0.3 * richness
    typing, n_types = generator(seed, "cell types"), len(TYPE_SHARES)
    gene_marks, peak_marks = (
        2 * np.eye(n_types)[:, typing.integers(n_types, size=n)] * (typing.random(n) < marker_share)
        for n in (genes, len(peaks))
    )
    rna, atac = [], []
    for size in map(len, np.array_split(range(cells), -(-cells // 500))):
        shared, own, bias = random.normal(size=(3, size, 1))
        activity = 0.6 * random.normal(size=(size, genes))
        openness = peak_level + depth_spread * (shared + own / 2) + gc_bias * bias * richness
        openness[:, planted] += activity[:, ::2]
        rate = gene_level + depth_spread * shared + gc_bias * bias * loading + activity
        kind = typing.choice(n_types, size, p=TYPE_SHARES)
        for parts, own_rate, marks in ((rna, rate, gene_marks), (atac, openness, peak_marks)):
            log_rate = own_rate + marks[kind] + np.log(thinning)
            parts.append(sparse.csr_array(random.poisson(np.exp(log_rate)).astype(np.float32)))
    rna, atac = (sparse.vstack(parts, format="csr") for parts in (rna, atac))
    depth, atac_depth = (np.maximum(it.sum(axis=1, dtype=float), 1) for it in (rna, atac))
    groups = np.zeros(cells, int), np.arange(cells), np.arange(0)
    paired = Paired(rna, names, depth, atac, atac_depth, peaks, *groups, Path("simulated"))
    pairs = pairs_to_test(peaks, starts, None)
    truth = pairs["gene"].map(planted.map(peaks["peak"]))
    return paired, pairs.assign(planted=pairs["peak"] == truth)


def plain_loop(paired: Paired, pairs: pd.DataFrame) -> pd.DataFrame:
    """Pair by pair as Signac describes it, matching the nearest peaks in the three traits."""
    peaks, counts = paired.peaks, sparse.csr_array(paired.atac.T).astype(float)
    totals, cells = counts.sum(axis=1), counts.shape[1]
    norms = np.sqrt(counts.power(2).sum(axis=1) - totals**2 / cells)
    traits = stats.zscore(np.c_[peaks["gc"], np.log(totals), peaks["end"] - peaks["start"]])
    levels = sparse.csr_array(log_normalise(paired.rna, paired.depth).T)
    chromosome, rows = pd.factorize(peaks["chrom"])[0], []
    for gene, own in pairs.groupby("gene"):
        level = stats.zscore(levels[[paired.genes.index(gene)]].toarray()[0]) / np.sqrt(cells)
        for at in pd.Index(peaks["peak"]).get_indexer(own["peak"]):
            unlike = np.square(traits - traits[at]).sum(axis=1)
            unlike[chromosome == chromosome[at]] = np.inf
            used = np.r_[at, np.argpartition(unlike, MATCHED_PEAKS)[:MATCHED_PEAKS]]
            score, *null = counts[used] @ level / norms[used]
            rows.append((score, (score - np.mean(null)) / np.std(null, ddof=1)))
    score, z = np.transpose(rows)
    ordered = pairs.sort_values("gene", kind="stable")
    return ordered.assign(score=score, p=2 * stats.norm.sf(np.abs(z)))


def accuracy() -> Iterator[dict[str, object]]:
    """Ten seeds pooled."""
    for name, confounders in CONFOUNDERS.items():
        studies = (simulate(3000, 400, seed=seed, **confounders) for seed in range(10))
        scored = pd.concat(score_pairs(paired, pairs, 0) for paired, pairs in studies)
        null = scored["p"][~scored["planted"]]
        row: dict[str, object] = {"confounding": name}
        row["null p < 0.001"] = f"{np.mean(null < 0.001):.2%}"
        for method, linked in {
            "": scored["q"] <= 0.1,
            " by `paper`": (scored["p"] < 0.05) & (scored["score"].abs() >= LEAST_CORRELATION),
        }.items():
            row[f"found{method}"] = f"{linked[scored['planted']].mean():.0%}"
            row[f"false{method}"] = f"{(linked & ~scored['planted']).sum()} of {linked.sum()}"
        yield row


def speed() -> Iterator[dict[str, object]]:
    """The loop's time for all pairs is extrapolated from its times for 1 gene and for 40."""
    paired, pairs = simulate(10_000, 3000)

    def seconds(method: Callable[..., object], genes: list[str], *more: int) -> float:
        start = time.perf_counter()
        method(paired, pairs[pairs["gene"].isin(genes)], *more)
        return time.perf_counter() - start

    one, forty = (seconds(plain_loop, paired.genes[100 : 100 + n]) for n in (1, 40))
    times = {
        "cotf": seconds(score_pairs, paired.genes, 0),
        "plain loop": one + (forty - one) * (len(paired.genes) - 1) / 39,
    }
    for method, taken in times.items():
        yield {"method": method, "pairs": f"{len(pairs):,}", "seconds": f"{taken:.1f}"}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["accuracy", "speed"])
    print_table({"accuracy": accuracy, "speed": speed}[parser.parse_args().table]())
