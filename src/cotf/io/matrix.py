"""Read a table as a matrix of numbers, telling its names and notes from its values."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from pathlib import Path

import numpy as np
import pandas as pd

from cotf import journal
from cotf.errors import InputError
from cotf.io.headers import HEAD_ROWS, aligned, check_width, header_key, is_data, usual_count
from cotf.io.numbers import PointDoubt, decimal_mark, is_missing, is_number, to_numbers
from cotf.io.rows import Row, stream_rows

_LABEL_HEADING = re.compile(
    r"((gene|cell|metacell|sample|tf|row|time|feature|regulon|probe)s?)?"
    r"((id|name|symbol|barcode|index|point|type)s?)?|x|unnamed0|rank|hours?"
)
_TOTALS = ("total", "totals", "sum", "grandtotal")


@dataclass(frozen=True)
class Matrix:
    """A table of numbers with named rows and columns. Names may repeat."""

    values: np.ndarray  # (rows, columns), NaN where missing
    rows: list[str]  # "1", "2", ... if the file names none
    columns: list[str]  # likewise
    lines: list[int]  # each row's line in the file
    annotations: pd.DataFrame  # (rows, any further columns of text)
    corner: str = ""  # the heading above the rows' names


def read_matrix(path: Path, sheet: str | None = None, dtype: type = np.float64) -> Matrix:
    """A matrix whose first column names its rows. It is read a row at a time."""
    stream = stream_rows(path, sheet)
    header, head = _matrix_head(list(islice(stream, HEAD_ROWS)), path)
    width = max(len(row.fields) for row in head)
    headings = aligned(header, head) if header else [""] * width
    label, texts, numeric = _column_kinds(headings, head)
    if not numeric:
        raise InputError("has no column of numbers. Give a matrix of numbers.", path)
    columns = [headings[at] if header else str(n) for n, at in enumerate(numeric, 1)]
    described = texts if label is None else [label, *texts]
    lines, words = [], []

    def numeric_fields() -> Iterator[Row]:
        adjacent = numeric[-1] - numeric[0] + 1 == len(numeric)
        for row in chain(head, (row for row in stream if is_data(row, header))):
            check_width(row, len(headings), path, least=numeric[-1] + 1)
            if label is not None and header_key(row.field(label)) in _TOTALS:
                journal.drop(f"lines of {path.name}", "totals", [row.line])
                continue
            if label is not None and not row.field(label) and all(map(is_missing, row.fields)):
                continue
            lines.append(row.line)
            words.append([row.field(at) for at in described])
            if adjacent:
                yield Row(row.line, row.fields[numeric[0] : numeric[-1] + 1])
            else:
                yield Row(row.line, [row.fields[at] for at in numeric])

    values = _stack(numeric_fields(), columns, path, dtype)
    names = [str(n) if label is None else row.pop(0) for n, row in enumerate(words, 1)]
    annotations = pd.DataFrame(words, columns=[headings[at] for at in texts])
    return Matrix(
        values, names, columns, lines, annotations, "" if label is None else headings[label]
    )


def _matrix_head(head: list[Row], path: Path) -> tuple[Row | None, list[Row]]:
    """The header, if there is one, and the first rows of data."""
    rows = [row for row in head if not row.is_comment]
    usual = usual_count(len(row.fields) for row in rows)
    numbered = [row for row in rows if any(map(is_number, row.fields[1:] or row.fields))]
    if not numbered:
        raise InputError("holds no numbers. Give a matrix of numbers.", path)
    # A title can hold a number too, but it is narrower than the table or wholly above its header.
    filled = usual_count(len(row.filled) for row in numbered)
    wide = (row for row in numbered if len(row.fields) >= usual - 1)
    first = next((row for row in wide if 2 * len(row.filled) > filled), numbered[0])
    above = [
        row
        for row in head[: head.index(first)]
        if len(row.fields) >= usual - 1 and len(row.filled) >= max(filled - 1, 1)
    ]
    body = rows[rows.index(first) :]
    plain = [row for row in above if not row.is_comment and len(row.filled) > (filled > 2)]
    if len(body) > 1 and _heads_by_number(first, body[1], bool(plain)):
        return first, body[1:]
    # A row of units or of groups, above or below the names, repeats itself.
    header = max(reversed(plain or above), key=lambda row: len(set(row.filled)), default=None)
    if header:
        body = [row for row in rows if row.line > header.line and is_data(row, header)]
    return header, body


def _heads_by_number(row: Row, below: Row, has_rival: bool) -> bool:
    """Whether a row with numbers in it is the header, as that of a time course is."""
    start = next(at for at, field in enumerate(below.fields) if field.strip())
    corner, rest = row.field(start), Row(row.line, row.fields[start + 1 :]).filled
    words = sum(not is_number(field) and not is_missing(field) for field in rest)
    if 2 * words > len(rest) and words > sum(not is_number(field) for field in below.filled):
        return True
    if has_rival:
        return False
    if len(row.fields) == len(below.fields) - 1 or _LABEL_HEADING.fullmatch(header_key(corner)):
        return True
    return _counts_up(rest) and not _counts_up(below.filled[1:])


def _counts_up(fields: Sequence[str]) -> bool:
    steps = np.diff(pd.to_numeric(list(fields), errors="coerce"))
    return len(steps) > 2 and bool((steps > 0).all())


def _column_kinds(headings: list[str], head: list[Row]) -> tuple[int | None, list[int], list[int]]:
    """The positions of the row names, of the other columns of text, and of those of numbers."""
    columns = zip_longest(*(row.fields for row in head), fillvalue="")
    used, texts = {}, []
    for at, (heading, column) in enumerate(zip(headings, columns, strict=False)):
        if heading or any(map(str.strip, column)):
            used[at] = column
            if not (is_number(column[0]) and is_number(column[-1])) and _is_text(column):
                texts.append(at)
    first = next(iter(used))
    named = first in texts or (any(headings) and _are_names(headings[first], used[first]))
    distinct = [at for at in texts if len(set(used[at])) > 0.9 * len(head)]
    label = first if named else next(iter(distinct), None)
    if first in texts and 2 * len(set(used[first])) <= len(head):  # such as the cells' types
        headed = (at for at in distinct if _LABEL_HEADING.fullmatch(header_key(headings[at])))
        label = next(headed, first)
    numeric = sorted(used.keys() - {label, *texts})
    return label, [at for at in texts if at != label], numeric


def _is_text(column: Sequence[str]) -> bool:
    present = [field for field in column if not is_missing(field)]
    return 2 * sum(map(is_number, present)) < len(present)


def _are_names(heading: str, column: Sequence[str]) -> bool:
    """Whether a first column of numbers names the rows, as cell numbers or time points do."""
    key = header_key(heading)  # above numbers, TF is the gene of transferrin
    return bool(key != "tf" and _LABEL_HEADING.fullmatch(key)) or _counts_up(column)


def _stack(rows: Iterator[Row], columns: list[str], path: Path, dtype: type) -> np.ndarray:
    """Plain rows convert at once. The rest wait, to settle the decimal mark together."""
    values: list[np.ndarray] = []
    waiting: dict[int, Row] = {}
    pointed, doubt = None, PointDoubt()
    for row in rows:
        doubt.see(row.fields, row.line)
        try:
            values.append(np.array(row.fields, dtype=dtype))
            pointed = pointed or (row if "." in "".join(row.fields) else None)
        except ValueError:
            waiting[len(values)] = row
            values.append(np.empty(len(columns), dtype))
    if doubt.stands:
        raise InputError(doubt.message, path, f"line {doubt.where}")
    lines, width = [row.line for row in waiting.values()], len(columns)
    texts = [field for row in waiting.values() for field in row.fields]
    if pointed and decimal_mark(set(texts)) == ",":
        message = "has points in its numbers, and other lines decimal commas. Write 1234.5."
        raise InputError(message, path, f"line {pointed.line}")
    converted = to_numbers(
        texts,
        path,
        lambda at: f"line {lines[at // width]}, column {columns[at % width]}",
        checked=True,
    )
    matrix: np.ndarray = np.array(values, dtype).reshape(-1, width)
    matrix[list(waiting)] = converted.reshape(-1, width)
    return matrix
