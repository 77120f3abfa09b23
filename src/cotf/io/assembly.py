"""Refuse links whose peaks and gene annotation are on different assemblies.

Between two assemblies, long stretches move by one distance. So the peaks of many genes' own
promoters turn up at one wrong distance from those genes, and often megabases away. Links without
any promoter peak are not suspect: some users keep only the distal ones.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import binom

from cotf.errors import InputError
from cotf.io.annotation import PROMOTER_LENGTH, read_transcripts
from cotf.io.names import match_names

_BIN = 100  # bases, and also how far a peak may miss a gene's start
_REACH = 5_000_000  # few genes moved further between hg19 and hg38
_FLANK = 1000, 5000  # the distances from a shift at which its chance level is measured
_LEAST_GENES = 5
_CHANCE = 1e-3  # of refusing links on the right assembly, over all the shifts that are tried
# Links from which promoters were removed crowd at the edge of the gap, which ends within this.
_WIDEST_GAP = 3000
_FAR = 1_000_000  # linking tools search no further, or rank such peaks below nearer ones
_MOST_FAR = 0.25  # of the genes; hg19 put 28% to 44% of those on chr20 and chrX this far


def check_assembly(links: pd.DataFrame, path: Path, gtf: Path) -> None:
    offsets = _offsets(links, read_transcripts(gtf, links["chrom"].unique()))
    if evidence := _common_shift(offsets) or _far_genes(offsets):
        raise InputError(
            f"is on another assembly than {gtf.name}: {evidence}. Lift the peaks over, or give the "
            "genome and the annotation of the assembly on which they were called.",
            path,
        )


def _offsets(links: pd.DataFrame, transcripts: pd.DataFrame) -> pd.DataFrame:
    """Each linked peak's `start` and `end`, counted from each start of its gene."""
    ids = dict(zip(transcripts["gene_id"], transcripts["gene"], strict=True))
    genes = links["gene"].map(
        match_names(links["gene"].unique(), transcripts["gene"].unique(), ids)
    )
    reverse = transcripts["strand"] == "-"
    starts = transcripts[["chrom", "gene"]].assign(
        origin=transcripts["end"].where(reverse, transcripts["start"]), reverse=reverse
    )
    rows = links[["chrom", "start", "end"]].assign(gene=genes.astype(object))
    rows = rows.merge(starts.drop_duplicates(), on=["chrom", "gene"])
    rows["gene"] = rows.groupby(["chrom", "gene"]).ngroup()
    rows[["start", "end"]] = rows[["start", "end"]].sub(rows["origin"], axis=0)
    rows["distance"] = np.maximum(rows["start"], -rows["end"]).clip(lower=0)
    return rows


def _common_shift(offsets: pd.DataFrame) -> str | None:
    """A distance at which far more of a chromosome's genes have a peak than at their promoters."""
    offsets = offsets[offsets["distance"] < _REACH]
    n_chromosomes = offsets["chrom"].nunique()
    for chrom, rows in offsets.groupby("chrom"):
        if (n_genes := rows["gene"].nunique()) < _LEAST_GENES:
            continue
        near = rows[rows["distance"] <= PROMOTER_LENGTH]
        upstream = np.where(near["reverse"], near["end"] > -_BIN, near["start"] < _BIN)
        at_promoter = near["gene"][upstream].nunique()
        shifts, covered = _coverage(rows)
        best = np.lexsort((np.abs(shifts), -covered))[0]
        shift, found = shifts[best], covered[best]
        flanks = (side * (shifts - shift) for side in (-1, 1))
        chance = max(covered[(_FLANK[0] < it) & (it <= _FLANK[1])].mean() for it in flanks)
        is_gap = abs(shift) <= _WIDEST_GAP and 10 * near["gene"].nunique() < found
        if is_gap or found < max(_LEAST_GENES, 2 * at_promoter, 2 * chance):
            continue
        n_shifts = n_chromosomes * max(1, np.count_nonzero(covered) * _BIN / PROMOTER_LENGTH)
        if binom.sf(found - 1, n_genes, max(chance, 0.1) / n_genes) < _CHANCE / n_shifts:
            return (
                f"on {chrom}, {at_promoter:,} genes have a linked peak in their promoter, and "
                f"{found:,} have one {abs(shift):,} bases from their start"
            )
    return None


def _coverage(rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The shifts, and at each the number of genes that have a peak."""
    middle = (_REACH + 2 * _FLANK[1]) // _BIN
    rows = rows.sort_values(["gene", "start"])
    first = (rows["start"] // _BIN - 1).clip(lower=-_REACH // _BIN) + middle
    stop = (rows["end"] // _BIN + 2).clip(upper=_REACH // _BIN) + middle
    counted = stop.groupby(rows["gene"].to_numpy()).cummax().groupby(rows["gene"].to_numpy())
    first = np.minimum(np.maximum(first, counted.shift(fill_value=0)), stop)
    steps = np.bincount(first, minlength=2 * middle) - np.bincount(stop, minlength=2 * middle)
    return (np.arange(2 * middle) - middle) * _BIN, steps.cumsum()


def _far_genes(offsets: pd.DataFrame) -> str | None:
    """Where most links are beyond any shift, they are shuffled or in trans, and tell nothing."""
    if not (offsets["distance"] <= _REACH).mean() > 0.5:
        return None
    nearest = offsets.groupby("gene")["distance"].min()
    far = nearest.between(_FAR, _REACH, inclusive="right").sum()
    if far >= 2 * _LEAST_GENES and far > _MOST_FAR * len(nearest):
        return f"{far:,} of {len(nearest):,} genes have no linked peak within {_FAR:,} bases"
    return None
