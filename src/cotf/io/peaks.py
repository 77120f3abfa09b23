"""Peaks, given by name or by coordinates. All are read as BED: 0-based and half-open."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from cotf.errors import InputError, examples
from cotf.io.delimited import Columns, Row, header_key, read_columns
from cotf.io.names import chromosome_key
from cotf.io.rows import stream_rows

SPAN = ["chrom", "start", "end"]
PEAK_HEADINGS = {
    "peak": ("peaks", "peak name", "region", "enhancer", "cre", "peak id"),
    "chrom": ("chr", "chromosome", "seqnames", "seqname", "peak chr", "peak chrom"),
    "start": ("chromStart", "peak start"),
    "end": ("chromEnd", "stop", "peak end"),
}
_POSITION = r"(\d(?:\.\d+)?e\+\d+|\d[\d,]*)"  # R prints 100000 as 1e+05
_MARK = r"(?:[:_–-]|\.(?!\d+e\+))"  # the point of 1.2e+03 is no separator
_STRAND = r"(?::[+*.-]|\([+.-]?\))?"  # as GenomicRanges and bedtools append it
PEAK_NAME = re.compile(rf"^(\S+){_MARK}{_POSITION}{_MARK}{_POSITION}{_STRAND}$")
_WHOLE = re.compile(rf"-?{_POSITION}(\.0+)?")
_HEAD = 100
_LAST_POSITION = 2**53


def read_peaks(path: Path, chromosomes: Iterable[str]) -> pd.DataFrame:
    """The intervals of a BED file or a list of peak names that lie on the links' chromosomes."""
    return on_chromosomes(read_all_peaks(path), chromosomes, path)


def read_all_peaks(path: Path) -> pd.DataFrame:
    head = head_rows(path)
    if has_heading(head, "start", PEAK_HEADINGS):
        table = read_columns(path, {name: PEAK_HEADINGS[name] for name in SPAN})
    elif has_heading(head, "peak", PEAK_HEADINGS):
        table = read_columns(path, {"peak": PEAK_HEADINGS["peak"]})
    else:
        rows = headerless_rows(path)
        table = by_position(path, rows, next(filter(None, map(peak_positions, rows))))
    return parse_peaks(table)


def head_rows(path: Path) -> list[Row]:
    return list(islice(stream_rows(path), _HEAD))


def has_heading(head: list[Row], column: str, aliases: Mapping[str, Sequence[str]]) -> bool:
    """Whether a row above the first peak names the column."""
    keys = {header_key(name) for name in (column, *aliases[column])}
    for row in head:
        if peak_positions(row):
            break
        if keys & {header_key(field) for field in row.fields}:
            return True
    return False


def headerless_rows(path: Path) -> list[Row]:
    """The rows from the first peak on, so without BED's `track` and `browser` lines."""
    rows = [row for row in stream_rows(path) if not row.is_comment]
    for at, row in enumerate(rows[:_HEAD]):
        if peak_positions(row):
            # A faulty peak on the same chromosome is no title.
            faulty = (n for n in range(at) if row.field(0) and rows[n].field(0) == row.field(0))
            return rows[next(faulty, at) :]
    raise InputError(
        "holds no peaks. Write them as chr1:100-600, or in columns chrom, start and end.", path
    )


def peak_positions(row: Row) -> dict[str, int]:
    """Where a row holds a peak, if it does. BED comes first: NC_000001.11 looks like a name."""
    fields = [field.strip() for field in row.fields]
    if len(fields) > 2 and ":" not in fields[0] and all(map(_WHOLE.fullmatch, fields[1:3])):
        return {name: at for at, name in enumerate(SPAN)}
    return next(({"peak": at} for at, field in enumerate(fields) if PEAK_NAME.match(field)), {})


def by_position(path: Path, rows: list[Row], positions: Mapping[str, int]) -> Columns:
    """Name some columns of rows that have no header."""
    text = {
        name: [row.fields[at].strip() if at < len(row.fields) else "" for row in rows]
        for name, at in positions.items()
    }
    return Columns(path, pd.DataFrame(text, index=[row.line for row in rows], dtype=object))


def parse_peaks(table: Columns) -> pd.DataFrame:
    """Peak, chrom, start and end of each row. Names win: Signac's start and end span the link."""
    has_span = all(column in table for column in SPAN)
    if "peak" in table and (not has_span or table.text["peak"].str.match(PEAK_NAME).any()):
        peaks = _from_names(table)
    else:
        peaks = _from_span(table)
    start, end = peaks["start"], peaks["end"]
    sound = (start >= 0) & (start < end) & (end < _LAST_POSITION) & (start % 1 + end % 1 == 0)
    if not sound.all():
        line = sound.idxmin()
        message = f"{start[line]:.12g} to {end[line]:.12g} is not a peak."
        cure = "Give whole numbers from 0, with the end after the start."
        raise InputError(f"{message} {cure}", table.path, f"line {line}")
    peaks = peaks.astype({"start": np.int64, "end": np.int64})
    if "peak" not in peaks:
        span = peaks[SPAN].astype(str)
        peaks["peak"] = span["chrom"] + ":" + span["start"] + "-" + span["end"]
    return peaks


def on_chromosomes(intervals: pd.DataFrame, chromosomes: Iterable[str], path: Path) -> pd.DataFrame:
    """The intervals that lie on the links' chromosomes, in the links' spelling."""
    spelling = {chromosome_key(name): name for name in chromosomes}
    given = intervals["chrom"].unique()
    chrom = intervals["chrom"].map({name: spelling.get(chromosome_key(name)) for name in given})
    if chrom.isna().all():
        raise no_shared_chromosome(given, spelling.values(), path)
    return intervals.assign(chrom=chrom)[chrom.notna()]


def no_shared_chromosome(given: Iterable[str], linked: Iterable[str], path: Path) -> InputError:
    return InputError(
        f"has the chromosomes {examples(given)}, and the links have {examples(linked)}. "
        "Give files of one assembly that name the chromosomes alike.",
        path,
    )


def _from_names(table: Columns) -> pd.DataFrame:
    names = table.names("peak")
    parts = names.str.extract(PEAK_NAME).set_axis(SPAN, axis="columns")
    if parts["chrom"].isna().any():
        line = parts["chrom"].isna().idxmax()
        message = f"{names[line]!r} is not a peak. Write peaks as chr1:100-600."
        raise InputError(message, table.path, f"line {line}")
    for side in ("start", "end"):
        parts[side] = parts[side].str.replace(",", "").astype(float)
    return parts.assign(peak=names)


def _from_span(table: Columns) -> pd.DataFrame:
    start, end = table.numbers("start"), table.numbers("end")
    return pd.DataFrame({"chrom": table.names("chrom"), "start": start, "end": end})
