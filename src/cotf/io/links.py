"""Peak-to-gene links: a table, BED, Signac, ArchR, SCENIC+, Cell Ranger ARC or Cicero."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from cotf import journal
from cotf.errors import InputError, examples
from cotf.intervals import overlaps_any
from cotf.io.assembly import check_assembly
from cotf.io.cicero import cicero_headings, read_cicero
from cotf.io.delimited import Columns, Row, header_key, is_number, read_columns
from cotf.io.names import chromosome_key, excel_dates
from cotf.io.peaks import (
    PEAK_HEADINGS,
    PEAK_NAME,
    SPAN,
    by_position,
    has_heading,
    head_rows,
    headerless_rows,
    parse_peaks,
    peak_positions,
    read_peaks,
)

LONGEST_PEAK = 1_000_000
MOST_PEAKS, MOST_BASES = 1_000_000, 500_000_000
_GENE = {
    "gene": (
        *("target", "target gene", "linked gene", "genes"),
        *("gene name", "gene symbol", "symbol", "gene id", "anchor2 gene name"),
    )
}
_FIRST_ANCHOR = {"chrom": ("seqnames1",), "start": ("start1",), "end": ("end1",)}  # of Signac 2
_OPTIONAL = {name: (*it, *_FIRST_ANCHOR.get(name, ())) for name, it in PEAK_HEADINGS.items()}
_OPTIONAL["score"] = ("ABC score", "correlation", "rho", "rho R2G", "cor")
_ARC_KINDS = ("peak-gene", "gene-peak", "peak-peak")
_ARC_NAME, _ARC_SCORE, _ARC_KIND = 6, 7, 12
# A small number after the mark belongs to the name: yeast's ADE5,7 and Arabidopsis's CYCD3;1.
_LISTED_GENE = re.compile(r"\d+(?=\s*(?:[;,]|$))|[^;,\s](?:[^;,]*[^;,\s])?(?:[;,]\d\d?(?![^;,]))*")
_NO_GENE = ("", ".", "NA", "#N/A")
_NOT_A_GENE = re.compile(r"[.*+-]?|.*peak[_.-]?\d+[a-z]?", re.IGNORECASE)


def read_links(
    path: Path, within: Path | None = None, min_score: float = 0, gtf: Path | None = None
) -> pd.DataFrame:
    """Peak, chrom, start, end, gene and score of each link whose peak overlaps one `within`."""
    head = head_rows(path)
    if not has_heading(head, "gene", _GENE) and (headings := cicero_headings(head)):
        links = read_cicero(path, headings, gtf)
    else:
        links = _parse(_with_genes(_read_table(path, head)))
    _check_lengths(links, path)
    journal.drop("genes", "dates that a spreadsheet made of names", excel_dates(links["gene"]))
    links = _one_spelling(links)
    if gtf:
        check_assembly(links, path, gtf)
    if min_score:
        strong = links["score"].abs() >= min_score
        links = _keep(links, strong, "has a score that reaches --min-link-score", path)
    if within:
        inside = overlaps_any(links, read_peaks(within, links["chrom"].unique()))
        links = _keep(links, inside, f"has its peak in {within.name}", path)
    _check_size(links, path)
    return links


def count_bases(links: pd.DataFrame) -> int:
    peaks = links.drop_duplicates("peak")
    return int((peaks["end"] - peaks["start"]).sum())


def _parse(table: Columns) -> pd.DataFrame:
    """Cell Ranger's peak annotation lists several genes in one cell."""
    genes = table.text["gene"].str.findall(_LISTED_GENE)
    links = parse_peaks(table).assign(gene=genes, score=np.nan)
    if "score" in table:
        scores = Columns(table.path, table.text[["score"]].replace(".", ""))
        links["score"] = scores.numbers("score", allow_missing=True)
    return links.explode("gene").dropna(subset="gene")


def _read_table(path: Path, head: list[Row]) -> Columns:
    if any(row.field(_ARC_KIND) in _ARC_KINDS for row in head):
        return _read_arc(path)
    if not has_heading(head, "gene", _GENE):
        _refuse_unjoined(head, path)
        return _read_headerless(path, head)
    table = read_columns(path, _GENE, _OPTIONAL)
    if "peak" not in table:
        _refuse_unjoined(head, path)
        if not all(column in table for column in SPAN):
            cure = "Give a column peak, or the columns chrom, start and end."
            raise InputError(f"has genes and no peaks. {cure}", path)
    return table


def _refuse_unjoined(head: list[Row], path: Path) -> None:
    """Some tools' tables look like links, and lack the peak or the gene."""
    headings = {header_key(field) for row in head for field in row.fields}
    if {"idxatac", "idxrna"} <= headings:
        raise InputError(
            "holds ArchR's row numbers, not peaks and genes. Add them in R: "
            "links <- getPeak2GeneLinks(project, returnLoops = FALSE); "
            "links$peak <- as.character(granges(metadata(links)$peakSet))[links$idxATAC]; "
            "links$gene <- metadata(links)$geneSet$name[links$idxRNA]; write.csv(links, file).",
            path,
        )
    if {"seqnames", "width", "zscore", "pvalue"} <= headings:
        raise InputError(
            "is Signac's table without its column peak; start and end span the link, not the "
            "peak. Export all columns of Links().",
            path,
        )


def _read_arc(path: Path) -> Columns:
    """Cell Ranger ARC's feature_linkage.bedpe: two intervals, named <first><second>."""
    links, between_peaks = [], []
    for line, fields in headerless_rows(path):
        names = re.fullmatch(r"<(.*)><(.*)>", "".join(fields[_ARC_NAME:_ARC_SCORE]).strip())
        kind = "".join(fields[_ARC_KIND:]).strip()
        if not names or kind not in _ARC_KINDS:
            message = "is not a row of feature_linkage.bedpe. Give it as Cell Ranger ARC wrote it."
            raise InputError(message, path, f"line {line}")
        if kind == "peak-peak":
            between_peaks.append(f"line {line}")
        else:
            span, gene = (fields[:3], names[2]) if kind == "peak-gene" else (fields[3:6], names[1])
            links.append(Row(line, [*span, gene, fields[_ARC_SCORE]]))
    journal.drop("links", "from a peak to a peak", between_peaks)
    return by_position(path, links, {name: at for at, name in enumerate([*SPAN, "gene", "score"])})


def _read_headerless(path: Path, head: list[Row]) -> Columns:
    """BED or a column of peak names, beside just one column that can hold genes."""
    rows = headerless_rows(path)
    positions = next(filter(None, map(peak_positions, rows)))
    others = {str(at): at for at in range(len(rows[0].fields)) if at not in positions.values()}
    sample = by_position(path, rows[: len(head)], others).text
    genes = [at for name, at in others.items() if any(map(_may_be_gene, sample[name]))]
    if len(genes) != 1:
        top = [row for row in head if row.line <= rows[0].line][-2:][0]
        raise InputError(
            f"does not say which column holds the genes; found {examples(top.fields, 12)}. "
            "Give a header that names gene, and peak or else chrom, start and end.",
            path,
            f"line {top.line}",
        )
    return by_position(path, rows, positions | {"gene": genes[0]})


def _may_be_gene(text: str) -> bool:
    number = is_number(text) or text in _NO_GENE
    return not (number or _NOT_A_GENE.fullmatch(text) or PEAK_NAME.match(text))


def _with_genes(table: Columns) -> Columns:
    empty = table.text["gene"].isin(_NO_GENE)
    if empty.all():
        raise InputError("links no peak to a gene. Give links with genes.", table.path)
    journal.drop("links", "no gene", (f"line {line}" for line in table.text.index[empty]))
    return Columns(table.path, table.text[~empty])


def _check_lengths(links: pd.DataFrame, path: Path) -> None:
    long = links[links["end"] - links["start"] > LONGEST_PEAK]
    if len(long):
        message = f"{long['peak'].iloc[0]} is over {LONGEST_PEAK:,} bases long."
        raise InputError(f"{message} Give peaks, not loops.", path, f"line {long.index[0]}")


def _check_size(links: pd.DataFrame, path: Path) -> None:
    peaks, bases = links["peak"].nunique(), count_bases(links)
    if peaks > MOST_PEAKS or bases > MOST_BASES:
        raise InputError(
            f"links {peaks:,} peaks of {bases:,} bases in all, and the limits are {MOST_PEAKS:,} "
            f"and {MOST_BASES:,}. Choose some with --peaks or --min-link-score.",
            path,
        )


def _one_spelling(links: pd.DataFrame) -> pd.DataFrame:
    """One name for each chromosome and peak, and the strongest row of each link."""
    keys = {name: chromosome_key(name) for name in sorted(links["chrom"].unique())}
    spelling = {key: name for name, key in keys.items()}
    links = links.assign(chrom=links["chrom"].map(keys).map(spelling))
    links = links.reset_index(drop=True).sort_values("peak")
    links["peak"] = links.groupby(SPAN)["peak"].transform("first")
    links = links.assign(strength=links["score"].abs())
    links = links.sort_values(["strength", "score"], ascending=False)
    return links.drop_duplicates(["peak", "gene"]).drop(columns="strength").sort_index()


def _keep(links: pd.DataFrame, kept: np.ndarray, condition: str, path: Path) -> pd.DataFrame:
    if not kept.any():
        raise InputError(f"no link {condition}. Change that option, or leave it out.", path)
    journal.drop(
        "links", f"kept only if it {condition}", (links["peak"] + " " + links["gene"])[~kept]
    )
    return links[kept]
