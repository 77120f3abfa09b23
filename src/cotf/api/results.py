"""A finished output folder, as DataFrames."""

import json
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from cotf.cli import regions, run
from cotf.cli.left_out import regions_alone
from cotf.errors import InputError
from cotf.io.results import read_blocks
from cotf.io.written import read_stored, stored_columns
from cotf.tables import Table, comparison, kinetics, safeguard, validation
from cotf.tables.binding import LINKS, MOTIFS, PEAKS
from cotf.tables.expression import GENES
from cotf.tables.linking import PEAK_LINKS
from cotf.tables.validation import VERDICTS

# By the first step here that `run.json` records: the analysis, and its tables in each subfolder.
_ANALYSES: dict[str, tuple[str, dict[str, tuple[Table, ...]]]] = {
    "call": (
        "run",
        {
            "": (*regions.TABLES, *run.TABLES, *validation.TABLES, PEAK_LINKS, *run.FOLLOW_UPS),
            "scan": (PEAKS, LINKS, MOTIFS),
            "prepared": (GENES,),
        },
    ),
    "region_tests": ("regions", {"": (*regions.TABLES, PEAK_LINKS)}),
    "contrast": ("compare", {"": comparison.TABLES}),
    "safeguard": ("safeguard", {"": safeguard.TABLES}),
    "logictrn-gather": ("logictrn", {"": kinetics.TABLES}),
}
# A table that surely fits in memory is read at once, so that it outlives its folder.
_SMALL_BYTES = 10**9


class Results:
    """Each table is an attribute with the name of its file: `pairs.tsv` is `results.pairs`.

    A large one is read when it is first asked for.
    """

    def __init__(
        self, folder: Path, analysis: str, record: dict[str, Any], places: dict[Table, Path]
    ) -> None:
        self.folder, self.analysis, self.record = folder, analysis, record
        self._files = {
            table.file.removesuffix(".tsv"): _File(table, at) for table, at in places.items()
        }
        self._read = {
            name: file.read() for name, file in self._files.items() if file.size < _SMALL_BYTES
        }

    @property
    def report(self) -> Path:
        return self.folder / "report.html"

    @property
    def across_cells(self) -> bool:
        """Whether the test across cells ran."""
        return "interactions" in self._files

    def of_cells(self) -> "Results":
        """These results, for a function that needs the test across cells."""
        if not self.across_cells:
            why = self.record["facts"].get("verdict", {}).get("cell_test_left_out", "Use `run`.")
            raise InputError(f"holds no results of the test across cells. {why}", self.folder)
        return self

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table by its name. This reads them all."""
        for name in self._files:
            getattr(self, name)
        return self._read

    def blocks(self, name: str, columns: Sequence[str] = ()) -> Iterator[pd.DataFrame]:
        """A table that is too large to hold, or some of its columns, a block of rows at a time."""
        if name in self._read:
            return iter([self._read[name][list(columns) or slice(None)]])
        file = self._file(name)
        folder = file.unchanged()
        return read_blocks(file.table, folder, columns or stored_columns(file.table, folder))

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name not in vars(self).get("_read", {}):  # not yet set while the object is being copied
            self._read[name] = self._file(name).read()
        return self._read[name]

    def __getstate__(self) -> dict[str, Any]:
        """A copy may outlive a temporary folder."""
        return vars(self) | {"_read": self.tables}

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._files]

    def __repr__(self) -> str:
        sizes = {
            name: f"{file.size / 1e6:,.0f} MB, not yet read" for name, file in self._files.items()
        }
        sizes |= {name: f"{len(table):,} rows" for name, table in self._read.items()}
        lines = (f"    {name}: {size}" for name, size in sizes.items())
        return "\n".join([f"Results of cotf {self.analysis} in {self.folder}", *lines])

    def _file(self, name: str) -> "_File":
        files = vars(self).get("_files", {})
        if name not in files:
            raise AttributeError(f"These results have no table {name!r}: only {', '.join(files)}.")
        return files[name]


class _File:
    """A table as it was when the results were loaded. A later run may replace it."""

    def __init__(self, table: Table, folder: Path) -> None:
        self.table, self._path = table, folder / table.file
        self.size, self._written = self._stamp()

    def read(self) -> pd.DataFrame:
        return read_stored(self.table, self.unchanged())

    def unchanged(self) -> Path:
        """Its folder."""
        if not self._path.exists() or self._stamp() != (self.size, self._written):
            cure = "Load the results again, or ask for their `tables` before the folder changes."
            raise InputError(f"has changed since the results were loaded. {cure}", self._path)
        return self._path.parent

    def _stamp(self) -> tuple[int, int]:
        status = self._path.stat()
        return status.st_size, status.st_mtime_ns


def load(folder: str | PathLike[str]) -> Results:
    """Read the output folder of `run`, `regions`, `compare`, `safeguard` or `logictrn`."""
    folder = Path(folder).expanduser().resolve()
    try:
        record = json.loads((folder / "run.json").read_bytes())
        analysis, places = next(_ANALYSES[step] for step in _ANALYSES if step in record["facts"])
    except (OSError, ValueError, KeyError, TypeError, StopIteration) as error:
        cure = "Give the output folder of a finished run."
        raise InputError(f"holds no run.json that cotf wrote. {cure}", folder) from error
    if analysis == "regions" and not regions_alone([folder]):
        analysis = "run"
    return Results(folder, analysis, record, _written(folder, places))


def load_step(folder: str | PathLike[str], step: str) -> Results:
    """Read what one step wrote that was run on finished results."""
    folder = Path(folder).expanduser().resolve()
    record = json.loads((folder / f"{step}.json").read_bytes())
    return Results(folder, step, record, _written(folder, {"": (*run.FOLLOW_UPS, VERDICTS)}))


def _written(folder: Path, places: dict[str, tuple[Table, ...]]) -> dict[Table, Path]:
    return {
        table: folder / place
        for place, declared in places.items()
        for table in declared
        if (folder / place / table.file).exists()
    }
