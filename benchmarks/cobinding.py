"""Co-binding beside the paper's test: on planted partners, and on random DNA.

python -m benchmarks.cobinding planted
python -m benchmarks.cobinding jaspar --data FOLDER
python -m benchmarks.cobinding random --data FOLDER
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.markdown import print_table
from cotf.binding.cobinding import find_cobinding
from cotf.binding.occupancy import occupancy
from cotf.binding.scanning import scan_peaks
from cotf.io.genome import read_sequences
from cotf.io.links import read_links
from cotf.io.motif_formats import Motif
from cotf.io.motifs import read_motifs
from cotf.io.peaks import read_peaks
from cotf.io.scanned import Scan
from cotf.settings.binding import ScanSettings
from cotf.simulation.dna import BASES, plant, random_peak
from cotf.statistics import generator

FDR = 0.1
METHODS = ("cotf", "paper")
N_TFS, N_PAIRS, N_TWINS = 60, 10, 15
LONE_SHARE = 0.05  # of peaks, on average, in which a TF is planted on its own


@dataclass(frozen=True)
class Planted:
    scan: Scan
    pairs: set[tuple[str, str]]


def scan_dna(
    sequences: list[str], motifs: list[Motif], binders: pd.DataFrame, trims: Sequence[int] = (0,)
) -> Scan:
    """Scan sequences as chromosomes, each with peaks that leave out `trims` bases at both ends."""
    rows = [
        (f"p{number:07}-{trim}", f"p{number:07}", trim, len(dna) - trim, dna[trim : -trim or None])
        for number, dna in enumerate(sequences)
        for trim in trims
    ]
    peaks = pd.DataFrame(rows, columns=["peak", "chrom", "start", "end", "sequence"])
    links = pd.DataFrame({"peak": peaks["peak"], "gene": peaks["chrom"], "score": np.nan})
    return scan_peaks(peaks, links, motifs, binders, None, ScanSettings())


def jaspar_motifs() -> tuple[list[Motif], pd.DataFrame]:
    """With one spelling for each TF, as the commands would give them."""
    motifs, binders = read_motifs()
    return motifs, binders.assign(tf=binders["tf"].str.upper())


def plant_partners(n_peaks: int, share: float, seed: int) -> Planted:
    """N_PAIRS pairs, each planted in a share of the peaks, among traps. No TF has a family.

    Peaks vary in length, GC and how crowded they are. A third of the motifs are GC-rich. Lone
    sites come in clusters of up to three, and N_TWINS unpaired TFs have a near-identical twin.
    """
    rng = generator(seed, "partners", n_peaks, share)
    matrices = [random_matrix(0.85 if tf % 3 == 0 else 0.45, rng) for tf in range(N_TFS)]
    sequences = []
    for _ in range(n_peaks):
        lone = np.flatnonzero(rng.random(N_TFS) < LONE_SHARE * rng.gamma(3, 1 / 3))
        paired = np.flatnonzero(np.repeat(rng.random(N_PAIRS) < share, 2))
        bound = [*paired, *np.repeat(lone, rng.integers(1, 4, len(lone)))]
        words = [draw_site(matrices[tf], rng) for tf in bound]
        sequences.append(plant(random_peak(rng, sum(map(len, words))), words, rng))
    twins = [0.9 * it + 0.1 * rng.dirichlet([1] * 4, it.shape[1]).T for it in matrices[-N_TWINS:]]
    names = [f"TF{number:02}" for number in range(N_TFS + N_TWINS)]
    motifs = [Motif(name, name, 100 * it) for name, it in zip(names, matrices + twins, strict=True)]
    binders = pd.DataFrame({"motif": names, "tf": names, "family": "", "dimer": False})
    pairs = {(names[2 * pair], names[2 * pair + 1]) for pair in range(N_PAIRS)}
    return Planted(scan_dna(sequences, motifs, binders), pairs)


def cobinding_of(scan: Scan, method: str) -> pd.DataFrame:
    return find_cobinding(scan, scan.peaks["sequence"].tolist(), method)


def calls(scan: Scan, method: str, which: str = f"q < {FDR}") -> set[tuple[str, str]]:
    called = cobinding_of(scan, method).query(which)
    return set(zip(called["tf_a"], called["tf_b"], strict=True))


def random_like(sequences: list[str], pooled: bool, rng: np.random.Generator) -> list[str]:
    """Markov chains with the sequences' lengths, and their own or their pooled dinucleotides."""
    counts = np.full((len(sequences), 4, 4), 0.01)
    for own, sequence in zip(counts, sequences, strict=True):
        codes = [BASES.index(base) for base in sequence if base in BASES]
        np.add.at(own, (codes[:-1], codes[1:]), 1)
    if pooled:
        counts[:] = counts.sum(axis=0)
    below = counts.cumsum(axis=2)[:, :, :3] / counts.sum(axis=2, keepdims=True)
    chains = np.empty((len(sequences), max(map(len, sequences))), np.uint8)
    base, each = rng.integers(0, 4, len(sequences)), np.arange(len(sequences))
    for position in range(chains.shape[1]):
        base = (rng.random((len(sequences), 1)) > below[each, base]).sum(axis=1)
        chains[:, position] = base
    letters = np.frombuffer(BASES.encode(), np.uint8)[chains]
    return [row[: len(it)].tobytes().decode() for row, it in zip(letters, sequences, strict=True)]


def real_peaks(data: Path) -> dict[str, list[str]]:
    """The DNA of the linked peaks of the PBMC set, and of all its peaks."""
    folder = data / "pbmc"
    linked = read_links(folder / "links_unsorted10k.csv.gz").drop_duplicates("peak")
    every = read_peaks(folder / "all_peaks_sorted10k.bed.gz", linked["chrom"].unique())
    genome = folder / "genome.chr20_chrX.fa.gz"
    sets = {"linked": linked, "all": every}
    return {name: read_sequences(genome, it)["sequence"].tolist() for name, it in sets.items()}


def planted_rows(seeds: range) -> Iterator[dict]:
    for n_peaks, share in [(300, 0.1), (500, 0.05), (2000, 0.025), (2000, 0.1), (10_000, 0.02)]:
        runs = [plant_partners(n_peaks, share, seed) for seed in seeds]
        for method in METHODS:
            called = [calls(run.scan, method) for run in runs]
            true = np.array([len(it & run.pairs) for it, run in zip(called, runs, strict=True)])
            made = np.array([len(it) for it in called])
            false = (made - true) / np.maximum(made, 1)
            yield {
                "peaks": f"{n_peaks:,}",
                "peaks a pair": round(n_peaks * share),
                "method": method,
                "found": f"{true.mean() / N_PAIRS:.0%}",
                "false": f"{false.mean():.0%}",
                "worst seed's false": f"{false.max():.0%}",
            }


def random_rows(data: Path, seeds: range) -> Iterator[dict]:
    motifs = jaspar_motifs()
    for sequences in real_peaks(data).values():
        kinds = {
            f"random, {name} rates": [
                random_like(sequences, pooled, generator(seed, "null")) for seed in seeds
            ]
            for name, pooled in [("each peak's", False), ("pooled", True)]
        }
        for kind, draws in (kinds | {"real": [sequences]}).items():
            scans = [scan_dna(draw, *motifs) for draw in draws]
            yield {"peaks": f"{len(sequences):,}", "DNA": kind} | {
                f"calls by {method}": "; ".join(f"{len(calls(it, method)):,}" for it in scans)
                for method in METHODS
            }


def jaspar_rows(data: Path, seeds: range, n_pairs: int = 5, share: float = 0.15) -> Iterator[dict]:
    """Plant JASPAR's own motifs. Many of them match the same words, so sort the other calls."""
    motifs, binders = jaspar_motifs()
    linked = real_peaks(data)["linked"]
    counts = {it.id: it.counts for it in motifs if it.counts.shape[1] >= 10}
    single = binders[~binders["dimer"] & binders["motif"].isin(counts)]
    results: dict[str, list] = {method: [] for method in METHODS}
    for seed in seeds:
        rng = generator(seed, "jaspar")
        chosen = single.sample(frac=1, random_state=rng).drop_duplicates("family")[: 2 * n_pairs]
        matrices = [counts[motif] / counts[motif].sum(axis=0) for motif in chosen["motif"]]
        sequences = []
        for sequence in random_like(linked, False, rng):
            bound = np.flatnonzero(np.repeat(rng.random(n_pairs) < share, 2))
            sequences.append(plant(sequence, [draw_site(matrices[tf], rng) for tf in bound], rng))
        scan, partners = scan_dna(sequences, motifs, binders), chosen["tf"].tolist()
        pairs = list(zip(partners[::2], partners[1::2], strict=True))
        alike = _look_alikes(scan, partners)
        true = {tuple(sorted(pair)) for pair in pairs}
        near = {tuple(sorted(it)) for a, b in pairs for it in product(alike[a], alike[b])}
        for method in METHODS:
            called = calls(scan, method)
            sorts = called & true, called & near - true, called - near - true
            results[method].append([*sorts, calls(scan, method, "leads")])
    for method, runs in results.items():
        sizes = [[len(part) for part in run] for run in runs]
        found, look_alikes, others, leading = np.mean(sizes, axis=0)
        yield {
            "method": method,
            "found": f"{found / n_pairs:.0%}",
            "calls of look-alikes": f"{look_alikes:,.1f}",
            "other calls": f"{others:,.1f}",
            "leading rows": f"{leading:.1f}",
        }


def _look_alikes(scan: Scan, tfs: list[str]) -> dict[str, set[str]]:
    """For each TF, itself and those whose sites overlap its own in a quarter of its peaks."""
    every = sorted(set(scan.motifs["tf"]))
    sites = occupancy(scan, every)
    shared = sites.shared(np.arange(len(scan.peaks)))
    overlapping = pd.DataFrame(shared.both - shared.apart, every, every)
    share = (overlapping + overlapping.T) / np.maximum(sites.bound().sum(axis=0), 1)
    return {tf: {tf, *share.index[share[tf] >= 0.25]} for tf in tfs}


def random_matrix(gc: float, rng: np.random.Generator) -> np.ndarray:
    consensus = rng.choice(4, rng.integers(10, 15), p=np.array([1 - gc, gc, gc, 1 - gc]) / 2)
    noise = rng.dirichlet([1] * 4, len(consensus)).T
    return 0.92 * np.eye(4)[:, consensus] + 0.08 * noise


def draw_site(matrix: np.ndarray, rng: np.random.Generator) -> str:
    codes = (rng.random(matrix.shape[1]) > matrix.cumsum(axis=0)[:3]).sum(axis=0)
    return "".join(BASES[code] for code in codes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=["planted", "jaspar", "random"])
    parser.add_argument(
        "--data", type=Path, help="folder that holds pbmc/, for `jaspar` and `random`"
    )
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    if given.part == "planted":
        print_table(planted_rows(range(given.seeds)))
    elif given.data:
        rows = jaspar_rows if given.part == "jaspar" else random_rows
        print_table(rows(given.data, range(given.seeds)))
    else:
        parser.error(f"`{given.part}` needs --data")


if __name__ == "__main__":
    main()
