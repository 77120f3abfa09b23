"""What links are made from: peaks, the starts of genes, and ATAC counts paired with the RNA."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from cotf import journal
from cotf.errors import InputError, examples
from cotf.intervals import overlaps_any
from cotf.io.annotation import read_transcripts
from cotf.io.delimited import Columns
from cotf.io.expression import Expression, choose_cells, read_expression
from cotf.io.genome import read_sequences
from cotf.io.layers import open_matrices
from cotf.io.names import match_names
from cotf.io.peaks import SPAN, parse_peaks, read_all_peaks, read_peaks
from cotf.settings.expression import MIN_SAMPLES, ExpressionFile, Selection

LEAST_CELLS = 10  # in which a peak or a gene must be seen, as in Signac
_LEAST_BACKGROUND = 50  # peaks; the regression on their traits has ten terms
_LEAST_PAIRED = 0.5  # of the cells of the file that has fewer
_MOST_PAIRED_VALUES = 150_000_000  # of RNA and ATAC together


@dataclass(frozen=True)
class Paired:
    """RNA and ATAC counts of the same cells, of every type."""

    rna: csr_array  # (cells, genes)
    genes: list[str]
    depth: np.ndarray  # (cells,), of the RNA
    atac: csr_array  # (cells, peaks)
    atac_depth: np.ndarray
    peaks: pd.DataFrame  # peak, chrom, start, end and gc of each column
    batch: np.ndarray
    chosen: np.ndarray  # the rows of the chosen cell type
    others: np.ndarray  # those of the other types
    path: Path  # of the ATAC counts


def find_peaks(
    expression: Path | None, atac: Path | None, peaks: Path | None
) -> tuple[pd.DataFrame, Path | None]:
    """The peaks to link, in genome order, and the file of their counts if there is one."""
    counted = atac or expression
    found = _counted_peaks(counted) if counted else pd.DataFrame()
    if atac and found.empty:
        raise InputError("holds no peaks. Name them as chr1:100-600.", atac)
    if found.empty:
        if not peaks:
            raise InputError(
                "There are no links, and no peaks to link. Give --links; or --gtf with --peaks, "
                "with --atac, or with a multiome file as --expression."
            )
        found, counted = read_all_peaks(peaks), None
    elif peaks:
        inside = overlaps_any(found, read_peaks(peaks, found["chrom"].unique()))
        if not inside.any():
            raise InputError(f"overlaps no peak of {counted}. Give files of one assembly.", peaks)
        journal.drop("peaks", f"not in {peaks.name}", found["peak"][~inside])
        found = found[inside]
    found = found.sort_values([*SPAN, "peak"]).drop_duplicates(SPAN, ignore_index=True)
    journal.note(linked_by="correlation" if counted else "distance", peaks_to_link=len(found))
    return found, counted


def read_starts(
    gtf: Path | None, peaks: pd.DataFrame, expression: Expression | None
) -> pd.DataFrame:
    """Chrom, position, strand and gene of each transcript's first base.

    Given the expression, only of the genes that are seen in it, and in its spelling.
    """
    if not gtf:
        raise InputError("Without --links, give --gtf: peaks are linked to the genes near them.")
    transcripts = read_transcripts(gtf, peaks["chrom"].unique())
    genes = transcripts["gene"].where(transcripts["gene"] != "")
    if expression:
        names = {*transcripts["gene"], *transcripts["gene_id"]}
        spelling = match_names(names, expression.genes, expression.ids)
        genes = transcripts["gene_id"].map(spelling).combine_first(genes.map(spelling))
        seen = expression.detected >= LEAST_CELLS
        genes = genes.where(genes.isin(np.array(expression.genes)[seen]))
    if genes.isna().all():
        found = examples(transcripts["gene"].unique()) or "without names"
        message = f"has no gene that is expressed; its genes are {found}."
        raise InputError(f"{message} Give the annotation of this species.", gtf)
    position = transcripts["start"].where(transcripts["strand"] != "-", transcripts["end"] - 1)
    starts = transcripts[["chrom", "strand"]].assign(position=position, gene=genes)
    return starts.dropna().drop_duplicates()


def read_paired(
    expression: Expression,
    labels: Path | None,
    choice: Selection,
    counted: Path,
    peaks: pd.DataFrame,
    genome: Path,
) -> Paired:
    """`expression` holds the chosen cells. Those of other types show most of the correlation."""
    with journal.keeping():  # `cotf prepare` tells what reading drops
        rna = expression
        if choice.cell_type is not None:
            column = choice.cell_type_column or "cell_type"
            every_type = replace(choice, cell_type=None, cell_type_column=column)
            rna = read_expression(expression.path, every_type, expression.genes, labels)
        atac = read_expression(counted, ExpressionFile(), peaks=True)
    rows, atac_rows = pair_cells(rna.cells, atac.cells, counted)
    journal.drop("cells", "no ATAC counts", np.delete(np.array(rna.cells), rows))
    names, batch = np.array(rna.cells, object)[rows], rna.batch[rows]
    with journal.keeping():
        groups = choose_cells(names, rna.cell_types[rows], batch.astype(str), choice, counted)
    kept = _thinned(rna.counts.lengths[rows] + atac.counts.lengths[atac_rows], groups[0])
    journal.drop("cells", "more than the correlation needs", np.delete(names, kept))
    rows, atac_rows, batch = rows[kept], atac_rows[kept], batch[kept]
    chosen, others = (np.flatnonzero(np.isin(kept, group)) for group in groups)
    peaks = read_sequences(genome, peaks[peaks["peak"].isin(atac.genes)]).reset_index(drop=True)
    dna = peaks.pop("sequence").str
    peaks["gc"] = dna.count("[CG]") / (dna.len() - dna.count("[^ACGT]"))
    columns = pd.Index(atac.genes).get_indexer(peaks["peak"])
    of_rna = rna.counts.take(rows).sparse(), rna.genes, rna.depth[rows]
    of_atac = atac.counts.take(atac_rows).sparse(columns), atac.depth[atac_rows]
    return Paired(*of_rna, *of_atac, peaks, batch, chosen, others, counted)


def _thinned(lengths: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The rows that fit in memory. The chosen cells get half the room, however rare they are.

    The rows are ordered by a hash, so the first ones are a random sample.
    """
    is_chosen = np.isin(np.arange(len(lengths)), chosen)
    filled = pd.Series(lengths, dtype=float).groupby(is_chosen).cumsum()
    turns = np.argsort(filled.to_numpy(), kind="stable")
    return np.sort(turns[lengths[turns].cumsum() <= _MOST_PAIRED_VALUES])


def pair_cells(rna: list[str], atac: list[str], path: Path) -> tuple[np.ndarray, np.ndarray]:
    """The rows, in each, of the cells that both have."""
    ours, theirs = (pd.Series(cells).drop_duplicates(keep=False) for cells in (rna, atac))
    shared = ours.map(match_names(ours, theirs)).dropna()
    if len(shared) < max(MIN_SAMPLES, _LEAST_PAIRED * min(len(rna), len(atac))):
        raise InputError(
            f"shares {len(shared):,} cells with the expression file: it has {examples(atac, 3)}, "
            f"and that has {examples(rna, 3)}. Give counts of the same cells, each named once.",
            path,
        )
    return shared.index.to_numpy(), theirs.index[pd.Index(theirs).get_indexer(shared)].to_numpy()


def require_background(open_peaks: int, path: Path) -> None:
    """A peak's correlation with a gene is judged against those of other peaks."""
    if open_peaks < _LEAST_BACKGROUND:
        raise InputError(
            f"has {open_peaks} open peaks to use, and the background needs {_LEAST_BACKGROUND}. "
            "Give more peaks, or --links.",
            path,
        )


def counted_cells(path: Path) -> list[str]:
    """The cells of a file of ATAC counts, without reading the counts."""
    with journal.keeping(), open_matrices(path, (), (), peaks=True) as matrices:
        return matrices.annotations.index.astype(str).tolist()


def _counted_peaks(path: Path) -> pd.DataFrame:
    with journal.keeping(), open_matrices(path, (), (), peaks=True) as matrices:
        names = {peak for layer in matrices.layers for peak in layer.features["peak"]} - {""}
    if not names:
        return pd.DataFrame()
    return parse_peaks(Columns(path, pd.DataFrame({"peak": sorted(names)})))
