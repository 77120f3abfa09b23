"""Motifs, a genome, links and an annotation that carry given binding sites."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from cotf.errors import InputError
from cotf.statistics import generator

BASES = "ACGT"
GENOME_FILE = "genome.fa"
LINKS_FILE = "links.tsv"
MOTIFS_FILE = "motifs.jaspar"
GTF_FILE = "genes.gtf"

# Any longer motif matches at the scan's p-value, in 5% of 500-base peaks. One of eight sharp
# positions seldom matches more than its own word, which is three times as rare.
WORD_LENGTH = 8
MOST_TFS = 2000  # distinct words run out not far above this
CHROMOSOME = "chr1"
SPACER = 1200  # between peaks: more than a promoter, so that a promoter touches one peak


@dataclass(frozen=True)
class Dna:
    words: dict[str, str]  # TF -> the word that it binds
    sequences: dict[int, str]  # peak -> its DNA
    links: pd.DataFrame  # gene, peak

    def places(self) -> pd.DataFrame:
        """Each peak's `name` and `end` in the genome."""
        lengths = pd.Series({peak: len(sequence) for peak, sequence in self.sequences.items()})
        ends = (lengths + SPACER).cumsum()
        names = f"{CHROMOSOME}:" + (ends - lengths).astype(str) + "-" + ends.astype(str)
        return pd.DataFrame({"name": names, "end": ends})


def simulate_dna(sites: pd.DataFrame, seed: int, tfs: Sequence[str] = ()) -> Dna:
    """Plant a site for each row of `sites` (gene, peak, tf). All of `tfs` get a motif too."""
    named = sorted({*tfs, *sites["tf"]})
    words = dict(zip(named, distinct_words(len(named), generator(seed, "motifs")), strict=True))
    sequences = {}
    for peak, bound in sites.groupby("peak")["tf"]:
        rng = generator(seed, "peak", peak)
        planted = [words[tf] for tf in sorted(set(bound))]
        sequences[peak] = plant(random_peak(rng, 2 * WORD_LENGTH * len(planted)), planted, rng)
    links = sites[["gene", "peak"]].drop_duplicates().sort_values(["gene", "peak"])
    return Dna(words, sequences, links)


def distinct_words(count: int, rng: np.random.Generator) -> list[str]:
    """Words of even GC content, none within a shift of one base of another, on either strand."""
    if count > MOST_TFS:
        raise InputError(f"{count:,} TFs cannot get distinct motifs. Ask for at most {MOST_TFS:,}.")
    words: list[str] = []
    taken: set[str] = set()
    while len(words) < count:
        half = WORD_LENGTH // 2
        word = spell(rng.permutation([*rng.choice([0, 3], half), *rng.choice([1, 2], half)]))
        parts = {word[1:], word[:-1]}
        if not parts & taken:
            words.append(word)
            taken |= parts | {reverse_complement(part) for part in parts}
    return words


def random_peak(rng: np.random.Generator, least: int = 0) -> str:
    """Independent bases: about 500 of them, and GC-rich in one peak of four."""
    length = max(least, int(np.clip(rng.lognormal(np.log(500), 0.4), 200, 2000)))
    gc = rng.uniform(0.55, 0.75) if rng.random() < 0.25 else rng.uniform(0.35, 0.55)
    return spell(rng.choice(4, length, p=np.array([1 - gc, gc, gc, 1 - gc]) / 2))


def plant(sequence: str, words: Sequence[str], rng: np.random.Generator) -> str:
    """Overwrite random places, which do not overlap, with the words on random strands."""
    free = len(sequence) - sum(map(len, words))
    gaps = np.diff(np.sort(rng.integers(0, free + 1, len(words))), prepend=0)
    planted = ""
    for gap, index in zip(gaps, rng.permutation(len(words)), strict=True):
        word = words[index] if rng.random() < 0.5 else reverse_complement(words[index])
        planted += sequence[len(planted) : len(planted) + gap] + word
    return planted + sequence[len(planted) :]


def reverse_complement(word: str) -> str:
    return word.translate(str.maketrans(BASES, BASES[::-1]))[::-1]


def word_counts(word: str) -> np.ndarray:
    """The (4, positions) count matrix of 100 sites that all read `word`."""
    return np.array([[100.0 * (letter == base) for letter in word] for base in BASES])


def write_dna(dna: Dna, folder: Path) -> None:
    """Write GENOME_FILE, LINKS_FILE, MOTIFS_FILE and GTF_FILE. A gene starts at its first peak."""
    places = dna.places()
    links = dna.links.assign(peak=dna.links["peak"].map(places["name"]))
    links[["peak", "gene"]].to_csv(folder / LINKS_FILE, sep="\t", index=False)
    _write_genome("".join("N" * SPACER + peak for peak in dna.sequences.values()), folder)
    _write_motifs(dna.words, folder)
    _write_genes(dna.links.groupby("gene")["peak"].min().map(places["end"]), folder)


def _write_genome(sequence: str, folder: Path, width: int = 80) -> None:
    sequence += "N" * SPACER
    lines = [sequence[start : start + width] for start in range(0, len(sequence), width)]
    (folder / GENOME_FILE).write_text("\n".join([f">{CHROMOSOME}", *lines, ""]))


def _write_motifs(words: dict[str, str], folder: Path) -> None:
    lines = []
    for number, (tf, word) in enumerate(words.items(), 1):
        lines.append(f">SIM{number:04}.1\t{tf}\n")
        for base, counts in zip(BASES, word_counts(word), strict=True):
            lines.append(f"{base} [{''.join(f'{count:4.0f}' for count in counts)} ]\n")
    (folder / MOTIFS_FILE).write_text("".join(lines))


def _write_genes(starts: pd.Series, folder: Path) -> None:
    lines = [
        f"{CHROMOSOME}\tcotf\t{feature}\t{start + 1}\t{start + SPACER // 2}\t.\t+\t.\t"
        f'gene_id "{gene}"; transcript_id "{gene}-1"; gene_name "{gene}";\n'
        for gene, start in starts.sort_values().items()
        for feature in ("gene", "transcript", "exon")
    ]
    (folder / GTF_FILE).write_text("".join(lines))


def spell(codes: np.ndarray) -> str:
    return np.frombuffer(BASES.encode(), np.uint8)[codes].tobytes().decode()
