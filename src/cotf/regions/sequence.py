"""The regions' DNA: its make-up, and its motif sites with a grade from 0 to 1."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse

from cotf.binding.copies import without_repeats
from cotf.binding.dna import OTHER, C, Dna, G, count_neighbours, encode
from cotf.binding.families import core
from cotf.binding.sites import find_sites
from cotf.errors import InputError

# Six times looser than for listing sites: weak sites count for a little, and motifs of six bases
# can match at all.
SITE_P = 3e-4
_TOP_GRADE = 0.98  # the quantile of a motif's scores from which a site has grade 1
_LEAST_EXCESS = 0.3  # log odds; a site at the threshold still counts for a little
_MATCHES_AT_ONCE = 8_000_000  # some 400 MB while they are sorted
_MOST_GRADES = 400_000_000  # 3 GB


@dataclass(frozen=True)
class Regions:
    """A region is a peak, or a gene with its linked peaks."""

    dna: Dna  # of the peaks, without repeats
    members: sparse.csr_array  # (regions, peaks); see `of`
    neighbours: np.ndarray  # (peaks, 5, 5), counts of each base and the next, repeats included

    @classmethod
    def of(cls, sequences: Sequence[str], linked: sparse.csr_array | None = None) -> "Regions":
        """A gene sums its n peaks over √n, so that much-linked genes do not outweigh the rest."""
        dna = encode(sequences)
        members = sparse.eye_array(len(sequences), format="csr") if linked is None else linked
        members = sparse.diags_array(members.sum(axis=1) ** -0.5) @ members
        return cls(without_repeats(dna), sparse.csr_array(members), count_neighbours(*dna))

    def __len__(self) -> int:
        return self.members.shape[0]

    @cached_property
    def lengths(self) -> np.ndarray:
        """Of the peaks."""
        return np.diff(self.dna.starts) - 1

    @cached_property
    def peak_gc(self) -> np.ndarray:
        return self.neighbours[:, [C, G]].sum(axis=(1, 2)) / self.lengths

    @cached_property
    def modifiers(self) -> np.ndarray:
        """(regions, 3): GC, CpG and length, which may change what any site does."""
        cpg = self._share(self.neighbours[:, C, G])
        length = np.log((self.members > 0) @ self.lengths)
        return np.column_stack([self._share(self.peak_gc * self.lengths), np.sqrt(cpg), length])

    @cached_property
    def covariates(self) -> np.ndarray:
        """(regions, columns): 1, splines in the `modifiers`, dinucleotides and repeat content."""
        knots = np.quantile(self.modifiers, [0, 0.1, 0.3, 0.5, 0.7, 0.9], axis=0)
        splines = np.maximum(self.modifiers[:, None] - knots, 0).reshape(len(self), -1)
        pairs = self.neighbours[:, :OTHER, :OTHER]
        both_strands = (pairs + pairs[:, ::-1, ::-1].transpose(0, 2, 1)).reshape(len(pairs), -1)
        known = np.add.reduceat(self.dna.bases != OTHER, self.dna.starts[:-1], dtype=np.int32)
        make_up = self._share(
            np.column_stack([both_strands[:, [0, 1, 2, 3, 4, 5, 6, 8, 9]], known])
        )
        gc, cpg, length = (self.modifiers - self.modifiers.mean(axis=0)).T
        products = gc * cpg, gc * length, cpg * length
        size = self.members.sum(axis=1)
        return np.column_stack([np.ones(len(self)), splines, make_up, *products, size])

    @cached_property
    def _background(self) -> np.ndarray:
        bases = np.maximum(self.neighbours[:, :OTHER].sum(axis=(0, 2)), 1)
        return (bases + bases[::-1]) / (2 * bases.sum())

    def _share(self, counts: np.ndarray) -> np.ndarray:
        linked = self.members > 0
        return ((linked @ counts).T / (linked @ self.lengths)).T

    def grades(self, matrices: Sequence[np.ndarray], threads: int) -> sparse.csc_array:
        """(regions, motifs): the grade of each motif's best site."""
        expected = len(matrices) * -np.expm1(-2 * SITE_P * self.lengths).sum()
        if expected > _MOST_GRADES:
            raise InputError(
                f"{len(matrices):,} motifs in {len(self.lengths):,} peaks are more than the test "
                "across regions can hold. Give fewer motifs, or fewer or shorter peaks."
            )
        blocks = []
        for first, last, matches in self._scan(matrices, threads):
            places = matches["sequence"].to_numpy(), matches["motif"].to_numpy()
            scores = np.maximum(matches["score"].to_numpy(), 1e-3)
            blocks.append(best_of(*places, scores, (last - first, len(matrices))))
        best = sparse.vstack(blocks, format="csr")
        blocks.clear()  # so that no more than two copies are held at once
        best = best.tocsc()
        for start, end in pairwise(best.indptr):
            best.data[start:end] = _grade(best.data[start:end])
        return sparse.csc_array(self.members.astype(np.float32).tocsc() @ best)

    def sites(self, matrices: Sequence[np.ndarray], threads: int) -> pd.DataFrame:
        """Peak, motif, reverse, grade and the core's start and end in `dna.bases`, by start.

        Of overlapping sites of one motif, such as a palindrome's two, only the best is kept.
        """
        parts = [
            matches.assign(sequence=matches["sequence"] + first)
            for first, _, matches in self._scan(matrices, threads)
        ]
        sites = pd.concat(parts, ignore_index=True).rename(columns={"sequence": "peak"})
        first, last = np.array(list(map(core, matrices)))[sites["motif"]].T
        widths = np.array([matrix.shape[1] for matrix in matrices])[sites["motif"]]
        start = self.dna.starts[sites["peak"]] + sites.pop("offset")
        sites["start"] = start + np.where(sites["reverse"], widths - last, first)
        sites["end"] = sites["start"] + last - first
        sites = best_of_overlapping(sites, "score")
        grade = sites.groupby("motif")["score"].transform(lambda it: _grade(it.to_numpy()))
        return sites.assign(grade=grade.astype(float)).drop(columns="score")

    def _scan(
        self, matrices: Sequence[np.ndarray], threads: int
    ) -> Iterator[tuple[int, int, pd.DataFrame]]:
        bases, starts = self.dna
        step = int(_MATCHES_AT_ONCE / (2 * SITE_P * len(matrices)))
        cuts = np.unique([*starts.searchsorted(np.arange(0, len(bases), step)), len(starts) - 1])
        for first, last in pairwise(cuts):
            block = Dna(
                bases[starts[first] : starts[last]], starts[first : last + 1] - starts[first]
            )
            yield first, last, find_sites(block, matrices, self._background, SITE_P, threads)


def best_of(
    rows: np.ndarray, columns: np.ndarray, values: np.ndarray, shape: tuple[int, int]
) -> sparse.csr_array:
    """A matrix of the largest of the positive values that fall on each place."""
    places = rows.astype(np.int64) * shape[1] + columns
    if shape[0] * shape[1] < 50 * len(values):  # then a dense table is quicker than a sort
        table = np.zeros(shape[0] * shape[1], values.dtype)
        np.maximum.at(table, places, values)
        places = np.flatnonzero(table > 0)
        best = table[places]
    else:
        places, which = np.unique(places, return_inverse=True)
        np.maximum.at(best := np.zeros(len(places), values.dtype), which, values)
    pointers = places.searchsorted(np.arange(shape[0] + 1) * shape[1]).astype(np.int32)
    return sparse.csr_array((best, (places % shape[1]).astype(np.int32), pointers), shape)


def _grade(scores: np.ndarray) -> np.ndarray:
    if not len(scores):
        return scores
    excess = scores - scores.min() + _LEAST_EXCESS
    return np.minimum(excess / np.quantile(excess, _TOP_GRADE), 1)


def best_of_overlapping(sites: pd.DataFrame, merit: str) -> pd.DataFrame:
    """Of each run of overlapping sites of one motif, the best by a column. Sorted by start."""
    order = np.argsort(
        sites["motif"].to_numpy(np.int64) << 40 | sites["start"].to_numpy(), kind="stable"
    )
    names = ("motif", "start", "end", merit)
    motif, start, end, value = (sites[name].to_numpy()[order] for name in names)
    begins = np.ones(len(sites), bool)
    begins[1:] = (motif[1:] != motif[:-1]) | (start[1:] >= end[:-1])
    run = begins.cumsum() - 1
    best = np.flatnonzero(value == np.maximum.reduceat(value, np.flatnonzero(begins))[run])
    best = best[np.diff(run[best], prepend=-1) > 0]
    return sites.iloc[order[best[np.argsort(start[best], kind="stable")]]].reset_index(drop=True)
