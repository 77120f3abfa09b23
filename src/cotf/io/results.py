"""Write and read the tables that `cotf.tables` declares, which run to millions of rows."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from cotf.errors import InputError
from cotf.tables import Table

# A spreadsheet runs a cell that starts like a formula; a leading apostrophe keeps it text.
_FORMULA = r"('*[=@]|'*[+-].)"
_ARROW = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
_DIGITS = 6
_EXACT_POWERS = np.array([float(10**power) for power in range(23)])
_BLOCK_ROWS = 100_000
_BLOCK_BYTES = 4 << 20  # Arrow reads 32 blocks ahead


def write_table(table: Table, frame: pd.DataFrame, folder: Path) -> None:
    """Write the declared columns in the declared order, with six significant digits."""
    keys = [key.removeprefix("-") for key in table.order]
    ascending = [not key.startswith("-") for key in table.order]
    write_blocks(table, [frame.sort_values(keys, ascending=ascending, kind="stable")], folder)


def write_blocks(table: Table, frames: Iterable[pd.DataFrame], folder: Path) -> None:
    """Write a table that is too large to hold. The rows must come in the declared order."""
    with (folder / table.file).open("wb") as stream:
        stream.write("\t".join(table.names).encode() + b"\n")
        for frame in frames:
            for start in range(0, len(frame), _BLOCK_ROWS):
                stream.write(_spell(table, frame.iloc[start : start + _BLOCK_ROWS]))


def read_result(table: Table, folder: Path, columns: Sequence[str] = ()) -> pd.DataFrame:
    """Read a table back, or only some `columns`, from the folder that a step wrote it to."""
    with _parsing(table, folder, columns) as options:
        return _frame(pyarrow.csv.read_csv(folder / table.file, **options))


def read_coded(table: Table, folder: Path, columns: Sequence[str] = ()) -> pd.DataFrame:
    """`read_result` with text as categories, which is quicker. They sort as they first appear."""
    with _parsing(table, folder, columns) as options:
        return _frame(pyarrow.csv.read_csv(folder / table.file, **options), coded=True)


def read_blocks(table: Table, folder: Path, columns: Sequence[str] = ()) -> Iterator[pd.DataFrame]:
    """`read_result`, a block of rows at a time. There is always one, if only without rows."""
    reading = pyarrow.csv.ReadOptions(block_size=_BLOCK_BYTES)
    with _parsing(table, folder, columns) as options:
        reader = pyarrow.csv.open_csv(folder / table.file, reading, **options)
        yield _frame(next(reader, reader.schema.empty_table()))
        yield from map(_frame, reader)


@contextmanager
def _parsing(table: Table, folder: Path, columns: Sequence[str]) -> Iterator[dict[str, object]]:
    types = {column.name: _ARROW[column.kind] for column in table.columns}
    try:
        yield {
            "parse_options": pyarrow.csv.ParseOptions(delimiter="\t"),
            "convert_options": pyarrow.csv.ConvertOptions(
                column_types=types, include_columns=columns or table.names
            ),
        }
    except (FileNotFoundError, pa.ArrowException) as error:
        cure = "Give the folder that cotf wrote it to."
        fault = "does not exist" if isinstance(error, FileNotFoundError) else error
        raise InputError(f"{fault}. {cure}", folder / table.file) from error


def _frame(read: pa.Table | pa.RecordBatch, coded: bool = False) -> pd.DataFrame:
    plain = pa.table([_unguarded(cells) for cells in read.columns], read.column_names)
    return plain.to_pandas(strings_to_categorical=coded)


def _spell(table: Table, block: pd.DataFrame) -> pa.Buffer:
    *cells, last = (_SPELL[column.kind](block[column.name]) for column in table.columns)
    last = pc.binary_join_element_wise(last, "", "\n", null_handling="replace")
    lines = pc.binary_join_element_wise(*cells, last, "\t", null_handling="replace")
    return pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "")[0].as_buffer()


def _unguarded(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    if cells.type == pa.string() and pc.any(pc.starts_with(cells, "'")).as_py():
        return pc.replace_substring_regex(cells, "^'" + _FORMULA, r"\1")
    return cells


def _spell_text(values: pd.Series) -> pa.Array:
    codes, distinct = pd.factorize(values)
    text = pa.array([str(value) for value in distinct], pa.string())
    text = pc.replace_substring_regex(text, "^" + _FORMULA, r"'\1")
    text = pc.replace_substring(text, '"', '""')
    text = pc.replace_substring_regex(text, r'(?s)^(.*["\t\r\n].*)$', r'"\1"')
    return text.take(pa.array(codes, mask=codes < 0))


def _spell_integers(values: pd.Series) -> pa.Array:
    return pa.array(values, from_pandas=True).cast(pa.int64()).cast(pa.string())


def _spell_floats(values: pd.Series) -> pa.Array:
    """Arrow prints the fewest digits that give a number back, so round the numbers first."""
    numbers = values.to_numpy(dtype=float, na_value=np.nan)
    with np.errstate(divide="ignore"):
        shift = _DIGITS - 1 - np.floor(np.log10(np.abs(numbers)))
    exact = (shift >= 0) & (shift < len(_EXACT_POWERS))
    scale = _EXACT_POWERS[np.where(exact, shift, 0).astype(int)]
    rounded = np.rint(numbers * scale) / scale
    extreme = np.isfinite(shift) & ~exact
    rounded[extreme] = [float(f"{number:.{_DIGITS}g}") for number in numbers[extreme]]
    return pa.array(rounded, from_pandas=True).cast(pa.string())


_SPELL = {str: _spell_text, bool: _spell_text, int: _spell_integers, float: _spell_floats}
