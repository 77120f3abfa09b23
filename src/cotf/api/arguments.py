"""Turn Python objects into the files and settings that the commands take."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, get_args

import h5py
import pandas as pd
from anndata import AnnData
from anndata.io import write_elem

from cotf.cli.options import with_settings
from cotf.errors import InputError


def invoke(command: Callable[..., None], outdir: str | PathLike[str], **options: Any) -> None:
    """Call a command with its options as keywords. None stands for an option's default."""
    expanded = with_settings(command)
    signature = inspect.signature(expanded)
    signature.bind_partial(**options)  # so that a misspelled name is refused before any writing
    given = {name: value for name, value in options.items() if value is not None}
    kinds = {name: get_args(signature.parameters[name].annotation)[0] for name in given}
    texts: dict[str, Any] = {
        name: ",".join(_as_texts(given[name])) for name in given if kinds[name] in (str, str | None)
    }
    texts |= {name: _as_texts(given[name]) for name in given if kinds[name] == list[str] | None}
    with as_files(
        {name: given[name] for name in given if kinds[name] in (Path, Path | None)}
    ) as files:
        expanded(**given | texts | files, outdir=Path(outdir).expanduser())


@contextmanager
def as_files(inputs: Mapping[str, Any]) -> Iterator[dict[str, Path]]:
    """A path for each input: its own, or that of a copy that lasts as long as the block."""
    with TemporaryDirectory(prefix="cotf-") as folder:
        given = {name: value for name, value in inputs.items() if value is not None}
        yield {name: _as_file(value, Path(folder, name)) for name, value in given.items()}


def _as_texts(value: Any) -> list[str]:
    listed = isinstance(value, Iterable) and not isinstance(value, str)
    return [str(part) for part in (value if listed else [value])]


def _as_file(value: Any, stem: Path) -> Path:
    if isinstance(value, str | PathLike):
        if not (path := Path(value).expanduser()).exists():
            raise InputError(f"does not exist. Check the path given as `{stem.name}`.", path)
    elif isinstance(value, AnnData):
        _write_cells(value, path := stem.with_suffix(".h5ad"))
    elif isinstance(value, pd.DataFrame):
        labelled = not pd.api.types.is_integer_dtype(value.index)
        repeats = value.index.name in value.columns
        value.to_csv(path := stem.with_suffix(".tsv"), sep="\t", index=labelled and not repeats)
    elif isinstance(value, list | tuple | set | pd.Series | pd.Index):
        rows = pd.DataFrame(sorted(value) if isinstance(value, set) else list(value))
        rows.to_csv(path := stem.with_suffix(".tsv"), sep="\t", index=False, header=False)
    else:
        kinds = "a path, an AnnData, a DataFrame or a list"
        raise InputError(f"`{stem.name}` is a {type(value).__name__}. Give {kinds}.")
    return path


def _write_cells(data: AnnData, path: Path) -> None:
    """Only what cotf reads. `write_h5ad` would change `data`, and fail on much that `uns` holds."""
    parts = {"obs": _plain(data.obs), "var": _plain(data.var), "X": data.X}
    parts |= {"layers": {name: layer for name, layer in data.layers.items() if name}}
    if data.raw and data.raw.n_vars:  # a backed AnnData has an empty one
        parts["raw"] = {"X": data.raw.X, "var": _plain(data.raw.var)}
    with h5py.File(path, "w") as file:
        for name, part in parts.items():
            if part is not None:
                write_elem(file, name, part)


def _plain(annotations: pd.DataFrame) -> pd.DataFrame:
    """Numbers and categories of text, under names that HDF5 allows."""
    columns = {
        str(name): column.array
        if pd.api.types.is_any_real_numeric_dtype(column) and not column.hasnans
        else pd.Categorical(column.astype("string").to_numpy(object, na_value=None))
        for name, column in annotations.items()
        if "/" not in str(name) and name not in ("", "_index")
    }
    return pd.DataFrame(columns, pd.Index(annotations.index.to_numpy(object), dtype=object))
