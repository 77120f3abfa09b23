"""Small studies on random DNA, in which the test is told nothing but the motifs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cotf.io.motif_formats import Motif
from cotf.regions.analysis import find_region_pairs
from cotf.regions.response import Pooled
from cotf.settings.regions import RegionSettings
from cotf.simulation.dna import distinct_words, reverse_complement, word_counts

N_TFS, GROUPS, LENGTH = 16, ["B", "Ery", "Mono", "T"], 240
WORDS = distinct_words(N_TFS, np.random.default_rng(0))
TFS = [f"TF{number:02}" for number in range(N_TFS)]
MOTIFS = [Motif(tf, tf, word_counts(word)) for tf, word in zip(TFS, WORDS, strict=True)]
BINDERS = pd.DataFrame({"motif": TFS, "tf": TFS})
NO_LINKS = pd.DataFrame(columns=["peak", "gene"])


@dataclass
class Study:
    """TF number n opens its regions in group n mod 4."""

    rng: np.random.Generator
    bases: np.ndarray
    level: np.ndarray  # (regions, groups), log2

    @classmethod
    def of(cls, seed, n_regions=6000):
        rng = np.random.default_rng(seed)
        study = cls(rng, rng.choice(list("ACGT"), (n_regions, LENGTH)), np.zeros((n_regions, 4)))
        for word in WORDS:
            for region in np.flatnonzero(rng.random(n_regions) < 0.12):
                study.write(region, rng.integers(LENGTH - 8), word)
        return study

    def write(self, region, start, word):
        word = word if self.rng.random() < 0.5 else reverse_complement(word)
        self.bases[region, start : start + len(word)] = list(word)

    def insert(self, number, first, gaps, second):
        """Two words, some gap apart, in new places. Returns the regions."""
        regions = self.rng.choice(len(self.bases), number, replace=False)
        for region in regions:
            both = first + "".join(self.rng.choice(list("ACGT"), self.rng.choice(gaps))) + second
            self.write(region, self.rng.integers(LENGTH - len(both)), both)
        return regions

    @property
    def peaks(self):
        start = 1000 * np.arange(len(self.bases))
        peaks = pd.DataFrame({"chrom": "chr1", "start": start, "end": start + LENGTH})
        names = [f"chr1:{it}-{it + LENGTH}" for it in start]
        return peaks.assign(peak=names, sequence=self.bases.view(f"U{LENGTH}")[:, 0].astype(object))

    def holds(self, tf):
        either = f"{WORDS[tf]}|{reverse_complement(WORDS[tf])}"
        return self.peaks["sequence"].str.contains(either).to_numpy()

    def levels(self):
        singles = np.column_stack([self.holds(tf) for tf in range(N_TFS)]) @ np.tile(
            np.eye(4), (4, 1)
        )
        own = self.rng.normal(0, 1, (len(singles), 1))
        return self.level + singles + own + self.rng.normal(0, 0.5, singles.shape)

    def pooled(self, values):
        """From (regions, groups), or (donors, regions, groups)."""
        sums = np.array(values, np.float32, ndmin=3).transpose(0, 2, 1)
        return Pooled(sums, np.ones(sums.shape[:2]), GROUPS, self.peaks["peak"].tolist())


def analyse(study, atac, rna=None, links=NO_LINKS, first=(), **settings):
    given = study.peaks, links, atac, rna, MOTIFS, BINDERS, RegionSettings(threads=1, **settings)
    tables = find_region_pairs(*given, first)
    return {table.file.removesuffix(".tsv"): rows for table, rows in tables.items()}


def calls(tables):
    return tables["region_pairs"].query("called").set_index(["tf_a", "tf_b"])
