"""Tables that a step may or may not have written, to one of several folders."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from cotf.errors import InputError
from cotf.io.results import read_result
from cotf.tables import Table


def read_written(table: Table, folders: Iterable[Path], required: bool = False) -> pd.DataFrame:
    """The table from the one folder that holds it. Where none does, it has no rows."""
    holders = {folder.resolve() for folder in folders if (folder / table.file).exists()}
    if len(holders) > 1 or (required and not holders):
        raise InputError(f"{len(holders)} of the folders hold {table.file}. Give one that does.")
    if holders:
        return read_result(table, holders.pop())
    return table.empty()
