"""Open an expression file of any format as matrices of cells by genes, read on demand."""

import os
import re
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from scipy.io import mminfo, mmread
from scipy.sparse import coo_array, csr_array, issparse

from cotf import journal
from cotf.errors import InputError, examples
from cotf.io.delimited import header_key, read_matrix
from cotf.io.features import gene_likeness, name_features
from cotf.io.labels import BATCH_COLUMNS
from cotf.io.outs import matrix_file
from cotf.io.peaks import read_all_peaks
from cotf.io.rows import estimate_fields, stream_rows
from cotf.io.stored import Rows, row_readers, sparsified

_RNA_MODALITY = re.compile(r"(s[cn])?rna([_-]?seq)?|gex|gene[ _]?expression", re.IGNORECASE)
_MEMORY = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
# What it takes to load a format whole: bytes for each value, or for each byte of an old h5ad.
_TABLE_BYTES, _MARKET_BYTES, _OLD_BYTES = 10, 20, 1.2
# As Cell Ranger, kallisto and alevin name the files beside an mtx.
_FEATURES = ("features.tsv", "genes.tsv", "peaks.bed", "genes.txt", "quants_mat_cols.txt")
_BARCODES = ("barcodes.tsv", "barcodes.txt", "quants_mat_rows.txt")
# Columns of numbers in a table that describe its rows and hold no expression.
_ABOUT_CELLS = (*BATCH_COLUMNS, "celltype", "cluster", "totalcounts")
_ABOUT_GENES = ("chr", "start", "end", "length", "entrezid", "entrezgeneid", "geneid")


@dataclass(frozen=True)
class Layer:
    name: str
    features: pd.DataFrame  # gene, gene_id, peak: a row for each column, with "" for what it is not
    read: Rows
    peek: Rows  # quick, though it may leave columns out


@dataclass(frozen=True)
class Matrices:
    annotations: pd.DataFrame  # a row for each cell, indexed by its name
    layers: list[Layer]


@contextmanager
def open_matrices(
    path: Path,
    known_genes: Collection[str],
    columns: Collection[str],
    peaks: bool = False,
    known_cells: Collection[str] = (),
) -> Iterator[Matrices]:
    """The known names show which way round a table is; `columns` are annotations it may hold.

    With `peaks`, the peaks of ATAC counts take the place of the genes.
    """
    path = matrix_file(path)
    if path.suffix.lower() in (".rds", ".rdata", ".rda", ".h5seurat", ".loom", ".zarr"):
        raise InputError("is in a format that cotf does not read. Export it as h5ad.", path)
    if "fragments.tsv" in path.name:
        cure = "Give the matrix of peaks by cells, such as filtered_peak_bc_matrix.h5."
        raise InputError(f"lists fragments, not counts in peaks. {cure}", path)
    with ExitStack() as stack:
        if path.is_dir() or ".mtx" in path.suffixes:
            matrices = _market(path)
        elif path.suffix.lower() in (".h5", ".h5ad", ".h5mu") or h5py.is_hdf5(path):
            with _reading(path, "h5ad, h5mu or 10x HDF5"):
                matrices = _hdf5(stack.enter_context(h5py.File(path)), path, peaks)
            _refuse_turned(matrices, known_genes, path)
        else:
            matrices = _table(path, known_genes, columns, peaks, known_cells)
        yield _of_peaks(matrices) if peaks else matrices


def _refuse_turned(matrices: Matrices, known_genes: Collection[str], path: Path) -> None:
    def shared(names: Iterable[str]) -> int:
        return len(set(known_genes).intersection(names))

    across = sum(shared(it.features[key]) for it in matrices.layers for key in ("gene", "gene_id"))
    if known_genes and not across and shared(matrices.annotations.index):
        message = "has genes as its observations. Save the transposed object, `adata.T`."
        raise InputError(message, path)


def _of_peaks(matrices: Matrices) -> Matrices:
    layers = [
        replace(layer, features=layer.features.assign(gene=layer.features["peak"], gene_id=""))
        for layer in matrices.layers
        if layer.features["peak"].any()
    ]
    return Matrices(matrices.annotations, layers)


def _hdf5(file: h5py.File, path: Path, peaks: bool) -> Matrices:
    if "mod" in file:
        return _mudata(file, path, peaks)
    return _anndata(file, path) if "obs" in file else _cell_ranger(file, path)


@contextmanager
def _reading(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, EOFError, KeyError, ValueError, TypeError) as error:
        raise InputError(f"is no whole {kind} file ({error}). Export it again.", path) from error


def _in_memory(name: str, described: pd.DataFrame, values: np.ndarray | csr_array) -> Layer:
    def read(start: int, stop: int) -> csr_array:
        return (csr_array if issparse(values) else sparsified)(values[start:stop])

    return Layer(name, name_features(described), read, read)


def _on_disk(name: str, described: pd.DataFrame, stored: h5py.HLObject, path: Path) -> Layer:
    readers = map(_reading(path, "HDF5"), row_readers(stored, len(described), path))
    return Layer(name, name_features(described), *readers)


def _require_memory(needed: float, path: Path) -> None:
    if needed > _MEMORY:
        raise InputError(
            f"is in a format that is loaded whole. That takes about {needed / 1e9:,.0f} GB, and "
            f"this machine has {_MEMORY / 1e9:,.0f}. Save it as h5ad with a current anndata.",
            path,
        )


def _bytes_in(stored: h5py.HLObject) -> int:
    is_group = isinstance(stored, h5py.Group)
    return sum(map(_bytes_in, stored.values())) if is_group else stored.nbytes


def _anndata(file: h5py.Group, path: Path) -> Matrices:
    import anndata

    with warnings.catch_warnings(action="ignore"):  # of old encodings and repeated names
        if isinstance(file["obs"], h5py.Dataset):  # written before anndata 0.7
            _require_memory(_OLD_BYTES * _bytes_in(file), path)
            old = anndata.read_h5ad(path)
            layers = [_in_memory("X", old.var, old.X)]
            layers += [_in_memory("raw", old.raw.var, old.raw.X)] if old.raw else []
            layers += [_in_memory(name, old.var, values) for name, values in old.layers.items()]
            return Matrices(old.obs, layers)
        table = cache(lambda key: _frame(file[key], path))
        places = {"X": ("X", "var"), "raw": ("raw/X", "raw/var")}
        places |= {name: (f"layers/{name}", "var") for name in file.get("layers", ())}
        layers = [
            _on_disk(name, table(genes), file[values], path)
            for name, (values, genes) in places.items()
            if values in file and file[values].attrs.get("encoding-type") != "null"
        ]
        return Matrices(table("obs"), layers)


def _frame(stored: h5py.Group, path: Path) -> pd.DataFrame:
    """`obs` or `var`. SeuratDisk leaves the one of `raw` a bare group of columns."""
    import anndata

    try:
        with warnings.catch_warnings(action="ignore"):
            table = anndata.io.read_elem(stored)
    except Exception as error:  # the error for an encoding that it does not know is private
        raise InputError(
            f"cannot be read by this version of anndata ({str(error).splitlines()[0]}). "
            "Save it again, without the option `compat`.",
            path,
            stored.name,
        ) from error
    if isinstance(table, pd.DataFrame):
        return table
    return pd.DataFrame(index=_strings(stored, stored.attrs.get("_index", "_index")))


def _mudata(file: h5py.File, path: Path, peaks: bool) -> Matrices:
    """Each modality is an AnnData with cells of its own. The file's own labels come first."""

    def is_wanted(matrices: Matrices) -> bool:
        return any(layer.features["peak" if peaks else "gene"].any() for layer in matrices.layers)

    named = [name for name in file["mod"] if _RNA_MODALITY.fullmatch(name) and not peaks]
    with journal.keeping():  # what other modalities hold is no loss
        opened = {name: _anndata(file["mod"][name], path) for name in named or file["mod"]}
    fitting = [name for name, matrices in opened.items() if is_wanted(matrices)]
    if peaks and not fitting:
        return Matrices(pd.DataFrame(), [])
    if len(fitting) != 1 and not (peaks and "atac" in fitting):
        wanted = "atac" if peaks else "rna"
        message = f"has the modalities {examples(file['mod'], 20)}. Call the one to read {wanted}."
        raise InputError(message, path)
    name = "atac" if peaks and "atac" in fitting else fitting[0]
    journal.note(modality=name)
    own = opened[name].annotations
    shared = _frame(file["obs"], path)
    shared = shared[~shared.index.duplicated(keep=False)].reindex(own.index)
    # MuData offers a modality's column as `rna:cell_type`.
    return Matrices(
        pd.concat([shared, own, own.add_prefix(f"{name}:")], axis=1), opened[name].layers
    )


def _cell_ranger(file: h5py.File, path: Path) -> Matrices:
    """Version 3 has the group `matrix`; version 2 has a group for each genome."""
    layers, barcodes = [], np.array([])
    for name, group in file.items():
        if isinstance(group, h5py.Group) and "barcodes" in group:
            text = partial(_strings, group)
            if "features" in group:
                about = {"gene_ids": "features/id", "feature_types": "features/feature_type"}
                genes = text("features/name")
            else:
                about, genes = {"gene_ids": "genes"}, text("gene_names")
            described = pd.DataFrame({key: text(place) for key, place in about.items()}, genes)
            layers.append(_on_disk(name, described, group, path))
            barcodes = text("barcodes")
    if len(layers) != 1:
        raise InputError("is no h5ad, nor a 10x matrix of one genome. Export it as h5ad.", path)
    return Matrices(pd.DataFrame(index=barcodes), layers)


def _strings(group: h5py.Group, key: str) -> np.ndarray:
    return group[key].asstr("utf-8")[:]


def _market(path: Path) -> Matrices:
    """A 10x folder, or its matrix. GEO puts a sample's name in front of the three files' names."""
    matrix = _only_file(path, "", (".mtx",)) if path.is_dir() else path
    prefix = matrix.name.rpartition("matrix.mtx")[0]
    features, barcodes = (_only_file(matrix.parent, prefix, it) for it in (_FEATURES, _BARCODES))
    cells = [row.fields[0] for row in stream_rows(barcodes)]
    described = pd.DataFrame([row.fields[:3] for row in stream_rows(features)])
    if ".bed" in features.suffixes:  # Cell Ranger ATAC
        described = read_all_peaks(features)["peak"].to_frame(0)
    with _reading(matrix, "Matrix Market"):
        n_features, n_cells, n_values = mminfo(matrix)[:3]
    _require_memory(_MARKET_BYTES * n_values, matrix)
    cells_in_columns = (n_cells, n_features) == (len(cells), len(described))
    if not cells_in_columns and (n_features, n_cells) != (len(cells), len(described)):
        raise InputError(
            f"has {n_features:,} rows and {n_cells:,} columns, but there are "
            f"{len(described):,} features and {len(cells):,} barcodes. Give the files of one run.",
            matrix,
        )
    described = described.set_index(min(1, described.shape[1] - 1))
    described = described.rename(columns={0: "gene_ids", 2: "feature_types"})

    @cache
    def values() -> csr_array:
        with _reading(matrix, "Matrix Market"):
            entries = coo_array(mmread(matrix))
        entries.data = entries.data.astype(np.float32)
        return (entries.T if cells_in_columns else entries).tocsr()

    def read(start: int, stop: int) -> csr_array:
        return values()[start:stop]

    return Matrices(
        pd.DataFrame(index=cells), [Layer("matrix", name_features(described), read, read)]
    )


def _only_file(folder: Path, prefix: str, endings: tuple[str, ...]) -> Path:
    named = (file for file in folder.iterdir() if file.name.startswith(prefix))
    found = [file for file in named if file.name.removesuffix(".gz").endswith(endings)]
    if len(found) != 1:
        raise InputError(
            f"holds {len(found)} files called {prefix}*{endings[0]}. Give a folder with one each "
            "of matrix.mtx, features.tsv and barcodes.tsv, gzipped or not.",
            folder,
        )
    return found[0]


def _table(
    path: Path,
    known_genes: Collection[str],
    columns: Collection[str],
    peaks: bool,
    known_cells: Collection[str],
) -> Matrices:
    _require_memory(_TABLE_BYTES * estimate_fields(path), path)
    matrix = read_matrix(path, dtype=np.float32)
    about_rows = matrix.annotations.set_axis(matrix.rows)
    names = pd.Index(matrix.columns)
    down, across = name_features(about_rows), name_features(pd.DataFrame(index=names))
    headings = set(map(header_key, [matrix.corner, *about_rows.columns, *names])) - {""}
    has_labels = not headings.isdisjoint(map(header_key, columns))
    likeness = partial(gene_likeness, genes=known_genes, cells=known_cells)
    genes_in_rows = likeness(down, has_labels=False) > likeness(across, has_labels=has_labels)
    if peaks:
        genes_in_rows = down["peak"].any()
    journal.note(genes_in="rows" if genes_in_rows else "columns")
    reserved = _ABOUT_GENES if genes_in_rows else (*_ABOUT_CELLS, *map(header_key, columns))
    describes = names.map(header_key).isin(reserved)
    values = matrix.values[:, ~describes] if describes.any() else matrix.values
    about_columns = pd.DataFrame(index=names[~describes])
    if genes_in_rows:
        return Matrices(about_columns, [_in_memory("table", about_rows, values.T)])
    for at in np.flatnonzero(describes):
        about_rows[names[at]] = matrix.values[:, at]
    if header_key(matrix.corner) in reserved and about_rows.index.has_duplicates:
        # The cells have no names, and the first column holds their labels.
        about_rows = about_rows.assign(**{matrix.corner: matrix.rows})
        about_rows.index = pd.RangeIndex(1, len(about_rows) + 1)
    return Matrices(about_rows, [_in_memory("table", about_columns, values)])
