"""One pass over a layer: check its values, spool the chosen cells' counts, and sum the rest."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, vstack

from cotf.errors import InputError, UnknownScale
from cotf.io.counts import Counts
from cotf.io.layers import Layer
from cotf.io.scale import (
    LOG_RATIO,
    Scale,
    are_counts,
    rows_to_inspect,
    scale_of_sample,
    to_counts,
    undo_ratios,
)
from cotf.io.spool import spool
from cotf.statistics import generator

_VALUES_IN_BLOCK = 8_000_000  # zeros included
_MOST_STRAY = 0.01  # of the values: a few negative ones are slips, and more are another scale


@dataclass(frozen=True)
class Tally:
    scale: Scale
    rows: np.ndarray  # those of the chosen rows that have counts
    counts: Counts  # (rows, genes)
    hashes: np.ndarray  # (rows,), from 0 to 1, set by each row's counts alone
    row_totals: np.ndarray  # of every row of the layer; 0 if it was not read
    totals: np.ndarray  # (genes,), in the chosen rows
    detected: np.ndarray  # (genes,), how many of those have a count
    other_totals: np.ndarray  # (genes,), in the other rows

    def without(self, dropped: np.ndarray) -> "Tally":
        """Less those of `rows` that a mask marks."""
        if not dropped.any():
            return self
        lost, kept = self.counts.take(dropped), ~dropped
        return replace(
            self,
            rows=self.rows[kept],
            counts=self.counts.take(kept),
            hashes=self.hashes[kept],
            totals=self.totals - lost.totals,
            detected=self.detected - lost.detected(),
        )


class _NotCounts(Exception):
    pass


@dataclass(frozen=True)
class Reader:
    """Reads some rows of a layer, block by block, and checks their values."""

    layer: Layer
    names: np.ndarray
    path: Path
    transform: str = "auto"

    def tally(self, chosen: np.ndarray, others: np.ndarray, gene_of: np.ndarray) -> Tally:
        """`gene_of` gives each column's gene. Other values than counts take a second pass."""
        with suppress(_NotCounts):
            return self._tally(chosen, others, gene_of, None)
        return self._tally(chosen, others, gene_of, self._survey(chosen))

    def glance(self, rows: np.ndarray) -> csr_array | None:
        """A quick look at some rows, and maybe not at all genes. None if they are no levels."""
        quick = replace(self, layer=replace(self.layer, read=self.layer.peek))
        with suppress(InputError):
            if blocks := [values for _, values in quick._blocks(rows)]:
                return vstack(blocks, format="csr")
        return None

    def _tally(
        self, chosen: np.ndarray, others: np.ndarray, gene_of: np.ndarray, scale: Scale | None
    ) -> Tally:
        n_genes = gene_of.max() + 1
        is_chosen, (row_totals, hashes) = np.zeros(len(self.names), bool), self._zeros(2)
        is_chosen[chosen] = True
        totals, detected, other_totals = np.zeros((3, n_genes))
        weights = generator(0, "row order").random(n_genes)

        def chosen_counts() -> Iterator[csr_array]:
            for rows, values in self._blocks(np.union1d(chosen, others)):
                ours = is_chosen[rows]
                if not (scale or are_counts(_some(values, ours))):
                    raise _NotCounts
                counts = _by_gene(to_counts(values, scale) if scale else values, gene_of, n_genes)
                row_totals[rows] = counts @ np.ones(n_genes)
                if not ours.all():
                    other_totals[:] += (~ours).astype(float) @ counts
                ours &= row_totals[rows] > 0
                by_gene = _some(counts, ours).tocsc()  # turning it twice is the quickest sort
                by_gene.sum_duplicates()
                hashes[rows[ours]] = (by_gene @ weights) % 1
                totals[:] += np.ones(ours.sum()) @ by_gene
                detected[:] += np.diff(by_gene.indptr)
                yield by_gene.tocsr()

        counts, rows = spool(chosen_counts(), n_genes), chosen[row_totals[chosen] > 0]
        self._require(rows)
        sums = row_totals, totals, detected, other_totals
        return Tally(scale or Scale("counts"), rows, counts, hashes[rows], *sums)

    def _survey(self, chosen: np.ndarray) -> Scale:
        lengths, largest = self._zeros(2)
        for rows, values in self._blocks(chosen):
            lengths[rows] = np.diff(values.indptr)
            largest[rows] = np.maximum.reduceat(values.data, values.indptr[:-1])
        self._require(rows := np.flatnonzero(lengths))
        inspected = np.sort(rows[rows_to_inspect(lengths[rows], largest[rows])])
        sample = vstack([values for _, values in self._blocks(inspected)], format="csr")
        return scale_of_sample(sample, largest.max(), self.transform, self.path)

    def _blocks(self, rows: np.ndarray) -> Iterator[tuple[np.ndarray, csr_array]]:
        """Those of the sorted `rows` that hold anything, and their values."""
        is_gene = (self.layer.features["gene"] != "").to_numpy()
        block_of = rows // max(1, _VALUES_IN_BLOCK // max(1, len(is_gene)))
        for block in filter(len, np.split(rows, np.flatnonzero(np.diff(block_of)) + 1)):
            values = self.layer.read(block[0], block[-1] + 1)
            values = values if values.shape[0] == len(block) else values[block - block[0]]
            values.data = values.data.astype(np.float32, copy=False)
            if self.transform == LOG_RATIO:
                values = undo_ratios(values)
            if not is_gene.all():
                values.data[~is_gene.take(values.indices)] = 0
            is_plain = values.nnz and values.data.min() > 0 and values.data.max() < np.inf
            filled = np.diff(values.indptr) > 0 if is_plain else self._filled(block, values)
            if filled.any():
                yield block[filled], _some(values, filled)

    def _filled(self, rows: np.ndarray, values: csr_array) -> np.ndarray:
        """Clear the stored zeros, refuse what is no expression, and say which rows have some."""
        values.eliminate_zeros()
        # Normalising a cell with no counts leaves a row of NaN.
        missing = np.diff(np.searchsorted(np.flatnonzero(np.isnan(values.data)), values.indptr))
        filled = np.diff(values.indptr) > missing
        rows, values = rows[filled], _some(values, filled)
        for at in np.flatnonzero(~np.isfinite(values.data) | (values.data < 0))[:1]:
            cell = self.names[rows[np.searchsorted(values.indptr, at, side="right") - 1]]
            gene = self.layer.features["gene"].iloc[values.indices[at]]
            place, value = f"{self.layer.name}, cell {cell}, gene {gene}", values.data[at]
            if np.mean(values.data < 0) > _MOST_STRAY and np.isfinite(value):
                raise UnknownScale(
                    f"{value:.3g} is negative, so the values are scaled, corrected or ratios. Give "
                    "raw counts. Only ratios in base 2 that are not scaled can be read, with "
                    f"--expression-scale {LOG_RATIO}.",
                    self.path,
                    place,
                )
            fault = f"{value:.3g} is negative" if value < 0 else "the value is missing or infinite"
            raise InputError(f"{fault}. Write 0, or delete the gene or the cell.", self.path, place)
        return filled

    def _zeros(self, number: int) -> np.ndarray:
        return np.zeros((number, len(self.names)))

    def _require(self, rows: np.ndarray) -> None:
        if not len(rows):
            message = "the chosen cells hold only zeros. Give a matrix of counts."
            raise InputError(message, self.path, self.layer.name)


def _some(values: csr_array, wanted: np.ndarray) -> csr_array:
    return values if wanted.all() else values[wanted]


def _by_gene(values: csr_array, gene_of: np.ndarray, n_genes: int) -> csr_array:
    """The columns renumbered. A row's entries are left unsorted, and may repeat a gene."""
    parts = values.data, gene_of.take(values.indices), values.indptr.astype(np.int32)
    return csr_array(parts, (values.shape[0], n_genes))
