"""Genes' levels in cell types, from labelled cells or from a table of genes by cell types."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csc_array, csr_array

from cotf import journal
from cotf.errors import InputError, examples
from cotf.io.expression import Expression, read_expression
from cotf.io.labels import Labels
from cotf.io.layers import Layer, open_matrices
from cotf.io.names import match_names
from cotf.io.scale import Scale, infer_scale, to_counts
from cotf.settings.expression import ExpressionFile

_BARCODE = r".*[ACGT]{12}"
_TRANSCRIPTOME = 5000  # genes: enough for a column's total to measure depth, not biology
# Rows that are this deep, and this few to a type, are bulk samples or pools and not cells.
_BULK_DEPTH, _BULK_REPLICATES = 100_000, 10
_RESOLUTION = 1e-9  # so fine that rounding a table's values to it changes nothing


@dataclass(frozen=True)
class CellCounts:
    high: pd.DataFrame  # genes by cell types: the cells in which the gene is above its mean level
    sizes: np.ndarray  # all cells of each type


@dataclass(frozen=True)
class Profiles:
    """Each table has genes in rows, spelled as in the file, and cell types in columns."""

    levels: pd.DataFrame  # linear, and comparable between cell types
    counts: pd.DataFrame | None  # the counts behind each level, where known
    detected: pd.DataFrame | None  # the share of cells with any, where there are cells
    spelling: Mapping[str, str]  # of each gene that was sought and found
    cells: CellCounts | None = None  # where the levels come from single cells


def read_profiles(
    path: Path, settings: ExpressionFile, genes: Collection[str], labels: Path | None = None
) -> Profiles:
    """The profiles of those `genes` that the file holds."""
    if not (labels or settings.cell_type_column):
        with open_matrices(path, genes, []) as matrices:
            about = matrices.annotations
            if "cell_type" not in Labels(about, path):
                _require_a_table(about, matrices.layers, path)
                return _tabulated(matrices.layers[0], about.index, genes, settings, path)
    reading = {field.name: getattr(settings, field.name) for field in fields(ExpressionFile)}
    return _pooled(read_expression(path, ExpressionFile(**reading), genes, labels), genes)


def _require_a_table(about: pd.DataFrame, layers: list[Layer], path: Path) -> None:
    is_table = [layer.name for layer in layers] == ["table"]
    if not is_table or about.index.str.match(_BARCODE).any():
        choice = f"--cell-type-column ({examples(about.columns, 20)}) or " * bool(about.shape[1])
        message = f"holds cells, and no column 'cell_type'. Give their types by {choice}--labels."
        raise InputError(message, path)


def _pooled(expression: Expression, genes: Collection[str]) -> Profiles:
    """A level is the gene's counts per million in the cell type's summed cells."""
    labelled = expression.cell_types != ""
    journal.drop("cells", "no cell type", np.array(expression.cells)[~labelled])
    codes, cell_types = pd.factorize(expression.cell_types[labelled], sort=True)
    places = (codes, np.flatnonzero(labelled))
    pool = csc_array((np.ones(len(codes)), places), (len(cell_types), len(labelled)))
    spelling = _spelling(genes, expression.genes, expression.ids, expression.path)
    kept = sorted(set(spelling.values()))
    sums = np.zeros((2, len(cell_types), len(kept)))
    columns = pd.Index(expression.genes).get_indexer(kept)
    for rows, block in expression.counts.blocks(columns):
        sums += [(pool[:, rows] @ values).toarray() for values in (block, block > 0)]
    summed, seen = (pd.DataFrame(values.T, kept, cell_types) for values in sums)
    journal.note(cell_types_named_by="the cells' labels")
    depths, sizes, cells = pool @ expression.depth, np.bincount(codes), None
    if np.median(expression.depth) < _BULK_DEPTH or np.median(sizes) >= _BULK_REPLICATES:
        mean, high = sums[0].sum(axis=0) / depths.sum(), np.zeros(sums[0].shape)
        for rows, block in expression.counts.blocks(columns):
            above = block.toarray() > np.outer(expression.depth[rows], mean)
            high += pool[:, rows] @ above
        cells = CellCounts(pd.DataFrame(high.T, kept, cell_types), sizes)
    return Profiles(summed * 1e6 / depths, summed, seen / sizes, spelling, cells)


def _tabulated(
    layer: Layer, cell_types: pd.Index, genes: Collection[str], settings: ExpressionFile, path: Path
) -> Profiles:
    """Counts and whole transcriptomes are scaled by their totals; other tables stand as given."""
    if cell_types.has_duplicates:
        repeated = examples(cell_types[cell_types.duplicated()].unique())
        message = f"names the cell type {repeated} more than once. Keep one, or rename them."
        raise InputError(message, path)
    values = _checked_values(layer, cell_types, path)
    scale = infer_scale(values[np.diff(values.indptr) > 0], settings.expression_scale, path)
    linear = to_counts(values, Scale("dense", scale.transform, _RESOLUTION)) * _RESOLUTION
    if is_counts := scale.kind == "counts":
        linear = values
    names = layer.features["gene"]
    spelling = _spelling(
        genes, names, dict(zip(layer.features["gene_id"], names, strict=True)), path
    )
    kept = np.flatnonzero(names.isin(spelling.values()))
    table = pd.DataFrame(linear[:, kept].toarray().T, names.iloc[kept], cell_types, dtype=float)
    levels = table = table.groupby(level=0).sum().rename_axis(None)
    if scaled := is_counts or len(names) >= _TRANSCRIPTOME:
        levels = (table * 1e6 / linear.astype(float).sum(axis=1)).fillna(0)
    journal.note(cell_types_named_by="the table", transform=scale.transform, scaled=scaled)
    return Profiles(levels, table if is_counts else None, None, spelling)


def _checked_values(layer: Layer, cell_types: pd.Index, path: Path) -> csr_array:
    """(cell types, genes). An empty cell is taken as not expressed."""
    values = layer.read(0, len(cell_types))
    empty = np.isnan(values.data)
    journal.note(empty_cells=int(empty.sum()))
    values.data[empty] = 0
    values.eliminate_zeros()
    if not values.nnz:
        raise InputError("holds only zeros. Give the genes' expression.", path)
    entries = values.tocoo()
    for at in np.flatnonzero(np.isinf(entries.data) | (entries.data < 0))[:1]:
        gene, cell_type = layer.features["gene"].iloc[entries.col[at]], cell_types[entries.row[at]]
        raise InputError(
            f"{entries.data[at]:g} is no level of expression. Give counts, TPM or their "
            "logarithms, or give scores as --specificity.",
            path,
            f"gene {gene}, cell type {cell_type}",
        )
    return values


def _spelling(
    wanted: Collection[str], genes: Sequence[str], ids: Mapping[str, str], path: Path
) -> dict[str, str]:
    if spelling := match_names(wanted, genes, ids):
        return spelling
    raise InputError(
        f"has genes such as {examples(genes)}, and none of those sought ({examples(wanted)}). "
        "Name the genes alike; --tfs takes your own list of TFs.",
        path,
    )
