"""What is known about each cell: the expression file's own columns, and those of `--labels`."""

from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

import numpy as np
import pandas as pd

from cotf import journal
from cotf.errors import InputError, examples
from cotf.io.delimited import header_key, read_rows, to_numbers
from cotf.io.names import match_names
from cotf.io.rows import stream_rows

NO_BATCH = "none"
_UNITS = ("donor", "patient", "individual", "subject", "mouse", "animal", "batch", "sample")
BATCH_COLUMNS = (
    *(unit + ending for unit in _UNITS for ending in ("", "id")),
    *("origident", "library", "libraryid", "replicate", "study"),
)
_LEAST_BATCH = 3  # rows on average; a column with fewer names the rows, as `sample` does in bulk
# As R, pandas and Excel write a missing label. `None` may be the name of a treatment.
_MISSING = ("na", "nan", "n/a", "#n/a", "<na>")


@dataclass(frozen=True)
class Labels:
    table: pd.DataFrame  # a row for each cell, indexed by its name
    path: Path  # the file to blame

    def __contains__(self, column: str) -> bool:
        return self._find(column) is not None

    def text(self, column: str, option: str) -> np.ndarray:
        """The column that an option names. A cell without a label has "".

        Labels that differ only in letter case are one.
        """
        found = self._find(column)
        if found is None:
            columns = examples(filter(None, self.table.columns.unique()), 40)
            cure = f"Choose from {columns}." if columns else "Give the cells' labels by --labels."
            raise InputError(f"has no column {column!r} for {option}. {cure}", self.path)
        codes, distinct = pd.factorize(self.table.iloc[:, found])
        values = pd.Series(distinct)
        text = values.astype("string").str.replace(r"[\s\x00]+", " ", regex=True).str.strip()
        text = text.str.normalize("NFKC")
        if pd.api.types.is_float_dtype(np.asarray(values).dtype):
            text = text.str.removesuffix(".0")
        text = text.mask(text.str.casefold().isin(_MISSING), "")
        sizes = np.bincount(codes[codes >= 0], minlength=len(text))
        return np.append(_one_spelling(text, sizes), "")[codes]

    def batches(self, column: str | None, types: np.ndarray) -> tuple[np.ndarray, list[str]]:
        """Each cell's batch, and the columns that give it.

        By default they are the conventionally named ones. If there are several, as for donors
        who were split over runs, each combination is a batch.
        """
        batches, used = np.full(len(self.table), "all", dtype=object), list[str]()
        if column:
            is_none = column.casefold() == NO_BATCH
            return (batches, used) if is_none else (self.text(column, "--batch-column"), [column])
        described = self.table.notna().any(axis=1).sum()
        for at in (at for at in map(self._find, BATCH_COLUMNS) if at is not None):
            own = self.text(name := str(self.table.columns[at]), "--batch-column")
            joint = np.where(own == "", "", batches + " / " + own) if used else own
            joint[batches == ""] = ""
            known = joint != ""
            number = _distinct(joint[known])
            is_finer = _distinct(batches[known]) < number <= known.sum() / _LEAST_BATCH
            are_types = number == _distinct(types[known]) == _distinct((joint + types)[known])
            if is_finer and not are_types and 2 * known.sum() >= described:
                batches = joint
                used.append(name)
        return batches, used

    def depths(self, column: str, needed: np.ndarray) -> np.ndarray:
        """The column of `--depth-column`, which must be positive in the rows `needed`."""

        def place(row: int) -> str:
            return f"cell {self.table.index[row]}, column {column}"

        text = self.text(column, "--depth-column")
        depths = to_numbers(text.tolist(), self.path, place)
        for row in needed[~(np.isfinite(depths[needed]) & (depths[needed] > 0))][:1]:
            message = f"{text[row]!r} is no total count. Give a positive number."
            raise InputError(message, self.path, place(row))
        return depths

    def _find(self, column: str) -> int | None:
        names = list(map(str, self.table.columns))
        for key in (str, header_key):
            if key(column) in (keys := list(map(key, names))):
                return keys.index(key(column))
        return None


def _distinct(labels: np.ndarray) -> int:
    return len(pd.unique(labels))


def _one_spelling(labels: pd.Series, sizes: np.ndarray) -> np.ndarray:
    """Each label in the letter case that most cells have."""
    table = pd.DataFrame({"label": labels, "key": labels.str.casefold(), "size": sizes})
    table = table.sort_values(["size", "label"], ascending=[False, True])
    return table.groupby("key")["label"].transform("first").sort_index().to_numpy(dtype=object)


def read_labels(path: Path, annotations: pd.DataFrame) -> Labels:
    """Put a table of labels in front of the cells' own annotations. Any column may name the cells.

    Without a header, the table has two columns: the cell and its type.
    """
    with journal.keeping():  # what looks like a title may be the heading of a single column
        rows = read_rows(path)
    table = pd.DataFrame([row.fields for row in rows], [row.line for row in rows])
    cells = annotations.index.astype(str)
    matches = {at: match_names(table[at].unique(), cells) for at in table}
    key = max(matches, key=lambda at: len(matches[at]))
    if not matches[key]:
        raise InputError(
            f"names none of the expression file's cells ({examples(cells)}); it has "
            f"{examples(table.iloc[1:, 0])}. Give the labels of these cells.",
            path,
        )
    named = table.pop(key).map(matches[key])
    if pd.isna(named.iloc[0]):
        above = table[named.notna().cumsum() == 0]
        headings = above.loc[(above != "").sum(axis=1).idxmax()].tolist()
    elif table.shape[1] == 1:
        headings = _lone_headings(path, rows[0].line, "cell_type" in Labels(annotations, path))
        table = pd.concat([table] * len(headings), axis=1, ignore_index=True)
    else:
        raise InputError("has no header. Add one, such as cell,cell_type,batch.", path)
    table = table.assign(cell=named).dropna().drop_duplicates()
    for line, cell in table["cell"][table["cell"].duplicated()].items():
        message = f"labels the cell {cell} a second time, differently. Keep one of the rows."
        raise InputError(message, path, f"line {line}")
    given = table.set_index("cell").set_axis(headings, axis=1).reindex(cells)
    parts = [part.reset_index(drop=True) for part in (given, annotations)]
    return Labels(pd.concat(parts, axis=1).set_axis(cells), path)


def _lone_headings(path: Path, first_line: int, has_types: bool) -> list[str]:
    """What a single column of labels answers to, when no heading stands above the cells' names.

    pandas leaves that field empty. R leaves it out, and its header then looks like a title.
    """
    above = list(takewhile(lambda row: row.line < first_line, stream_rows(path)))
    if not above or above[-1].is_comment:
        return ["cell_type"]
    heading, is_header = above[-1].filled[0], not above[-1].field(0)
    is_no_type = (is_header and has_types) or header_key(heading) in BATCH_COLUMNS
    return [heading] if is_no_type else [heading, "cell_type"]
