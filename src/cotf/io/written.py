"""Tables that a step may or may not have written, to one of several folders."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from cotf.errors import InputError
from cotf.io.results import read_result
from cotf.tables import Table


def holders(table: Table, folders: Iterable[Path]) -> set[Path]:
    return {folder.resolve() for folder in folders if (folder / table.file).exists()}


def read_written(table: Table, folders: Iterable[Path], required: bool = False) -> pd.DataFrame:
    """The table from the one folder that holds it. Where none does, it has no rows."""
    found = holders(table, folders)
    if len(found) > 1 or (required and not found):
        raise InputError(f"{len(found)} of the folders hold {table.file}. Give one that does.")
    return read_stored(table, found.pop()) if found else table.empty()


def stored_columns(table: Table, folder: Path) -> list[str]:
    """Those of the table's columns that its file has: an earlier version wrote fewer.

    If the file is missing or is some other table, all of them, so that reading says so.
    """
    header = []
    if (path := folder / table.file).is_file():
        with path.open(encoding="utf-8", errors="replace") as stream:
            header = stream.readline().rstrip("\n").split("\t")
    is_ours = header[:1] == table.names[:1] and {*header} <= {*table.names}
    return header if is_ours else table.names


def read_stored(table: Table, folder: Path) -> pd.DataFrame:
    """`read_result`, with empty cells in the columns that an earlier version did not write."""
    rows = read_result(table, folder, stored_columns(table, folder))
    text = {it.name: "" for it in table.columns if it.kind is str and it.name not in rows}
    return rows.assign(**text).reindex(columns=table.names)
