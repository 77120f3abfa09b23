"""Split a text file or a workbook's sheet into rows of text. `delimited` reads tables from them."""

import csv
import gzip
import os
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

from python_calamine import CalamineError, CalamineWorkbook

from cotf.errors import InputError, examples

_GZIP = b"\x1f\x8b"
PARQUET = b"PAR1"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx, xls
_LINES_SNIFFED = 50
_BYTES_SAMPLED = 2_000_000
_QUOTED = re.compile(r'"[^"]*"')


class Row(NamedTuple):
    line: int  # from 1, as an editor or a spreadsheet shows it
    fields: list[str]

    def field(self, at: int) -> str:
        return self.fields[at].strip() if at < len(self.fields) else ""

    @property
    def filled(self) -> list[str]:
        return list(filter(None, map(str.strip, self.fields)))

    @property
    def is_comment(self) -> bool:
        first = self.fields[0].lstrip()
        return first.startswith("#") and first != "#N/A"


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Open UTF-8 text, gzipped or not. A failure to read it, at any point, is an `InputError`."""
    try:
        opener = gzip.open if signature(path).startswith(_GZIP) else open
        with opener(path, "rt", encoding="utf-8-sig") as stream:
            yield stream
    except UnicodeDecodeError as error:
        if signature(path) == PARQUET:
            raise InputError("is a Parquet file. Save it as CSV.", path) from error
        raise InputError("is not UTF-8 text. Save it as UTF-8.", path) from error
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot be read ({error}). Give a whole file.", path) from error


def estimate_fields(path: Path) -> float:
    """About how many numbers a text file holds, from its beginning. A small file gives 0."""
    if signature(path).startswith(_WORKBOOKS) or (size := path.stat().st_size) < _BYTES_SAMPLED:
        return 0
    with open_text(path) as stream:
        head = stream.buffer.read(_BYTES_SAMPLED)
        used = os.lseek(stream.fileno(), 0, os.SEEK_CUR)
    return len(head.translate(bytes.maketrans(b",;", b"  ")).split()) * size / used


def sheet_names(path: Path) -> list[str]:
    """The sheets of a workbook. A text file has none."""
    if not signature(path).startswith(_WORKBOOKS):
        return []
    with _open_workbook(path) as workbook:
        return workbook.sheet_names


def stream_rows(path: Path, sheet: str | None = None) -> Iterator[Row]:
    """Every row that is not empty, titles and comments included, with fields as they stand.

    Without `sheet`, a workbook gives its largest one: the others are usually notes.
    """
    workbook = signature(path).startswith(_WORKBOOKS)
    for row in _sheet_rows(path, sheet) if workbook else _text_rows(path):
        if any(map(str.strip, row.fields)):
            yield row


def signature(path: Path) -> bytes:
    """The first four bytes, which tell most binary formats."""
    try:
        with path.open("rb") as stream:
            return stream.read(4)
    except OSError as error:
        raise InputError(f"{error.strerror}. Give a file that you can read.", path) from error


def _text_rows(path: Path) -> Iterator[Row]:
    with open_text(path) as stream:
        filled = (line.strip("\n") for line in stream if line.strip(' \t\n,;"'))
        sample = list(islice((line for line in filled if line[0] != "#"), _LINES_SNIFFED))
        separator = _separator([_QUOTED.sub("text", line) for line in sample])
        stream.seek(0)
        lines = (line.expandtabs(1).strip() for line in stream) if separator == " " else stream
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        line = 1
        try:
            for fields in reader:
                yield Row(line, fields)
                line = reader.line_num + 1
        except csv.Error as error:
            message = f"cannot be split into fields ({error}). Check its quotation marks."
            raise InputError(message, path, f"line {line}") from error


def _separator(lines: list[str]) -> str:
    """The separator that gives the most lines one width. A single column gets the tab."""
    if 2 * sum("\t" in line.strip() for line in lines) >= len(lines):
        return "\t"
    support = {mark: _support([line.count(mark) for line in lines]) for mark in ";,"}
    words = [line.split() for line in lines]
    # Blanks also occur inside fields, so they yield to any comma that is not a decimal one.
    punctuated = any(re.search(r";|,(?!\d+$)|[^\d.+-].*,", word) for word in words[-1][:50])
    if not (punctuated and any(support.values())):
        support[" "] = _support([len(found) - 1 for found in words])
    best = max(support, key=support.__getitem__)
    return best if support[best] else "\t"


def _support(separators: list[int]) -> int:
    """How many lines hold the usual number of separators, or one fewer as R's header does."""
    split = [count for count in separators if count]
    if 2 * len(split) < len(separators) or not separators[-1] + separators[len(separators) // 2]:
        return 0
    usual = Counter(reversed(split)).most_common(1)[0][0]
    return sum(count in (usual, usual - 1) for count in split)


@contextmanager
def _open_workbook(path: Path) -> Iterator[CalamineWorkbook]:
    try:
        with path.open("rb") as stream:
            yield CalamineWorkbook.from_filelike(stream)
    except CalamineError as error:
        raise InputError(f"is no readable workbook ({error}). Save it as CSV.", path) from error


def _sheet_rows(path: Path, name: str | None) -> Iterator[Row]:
    with _open_workbook(path) as workbook:
        names = workbook.sheet_names
        chosen = [found for found in names if name is None or found.lower() == name.lower()]
        if not chosen:
            raise InputError(f"has no sheet {name!r}. Choose from {examples(names, 20)}.", path)
        sheets = (workbook.get_sheet_by_name(found, load_merged_cells=False) for found in chosen)
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
        for line, cells in enumerate(sheet.to_python(skip_empty_area=False), 1):
            yield Row(line, [_as_text(cell) for cell in cells])


def _as_text(cell: object) -> str:
    """A fourth decimal keeps the number 1.125 from looking like a thousand and more."""
    if isinstance(cell, float):
        return re.sub(r"^-?[1-9]\d{0,2}\.\d{3}$", r"\g<0>0", str(cell).removesuffix(".0"))
    return str(cell)
