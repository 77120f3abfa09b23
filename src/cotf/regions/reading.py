"""Read the ATAC and the RNA of the test across regions, and decide on their groups."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from scipy import sparse

from cotf import journal
from cotf.errors import InputError, examples
from cotf.io.counts import with_values
from cotf.io.expression import merge_genes
from cotf.io.labels import Labels, read_labels
from cotf.io.layer_choice import choose_layer
from cotf.io.layers import Layer, Matrices, open_matrices
from cotf.io.names import match_names
from cotf.io.outs import matrix_file
from cotf.io.scale import LOG_OF_BASE
from cotf.regions.clustering import cluster_cells
from cotf.regions.pooling import MOST_GROUPS, Assay, pool
from cotf.regions.response import Pooled
from cotf.settings.expression import ExpressionFile, Selection

_CLUSTER_COLUMNS = ("cluster", "clusters", "leiden", "louvain", "seurat_clusters")
_VALUES_IN_BLOCK = 40_000_000  # zeros included


@dataclass(frozen=True)
class Measured:
    atac: Pooled | None
    atac_file: Path | None
    rna: Pooled | None
    first: list[str]  # the groups of `--cell-type`
    clusters: pd.DataFrame | None  # cell and group, if cotf made the groups


def read_measured(
    atac: Path | None,
    expression: Path | None,
    labels: Path | None,
    choice: Selection,
    known_genes: Collection[str],
    symbols: dict[str, str],
    seed: int,
) -> Measured:
    """Without `atac`, the expression file's own peaks are read, if it has any."""
    with ExitStack() as stack:

        def opened(path: Path, peaks: bool) -> Matrices:
            genes = {*known_genes, *symbols}
            return stack.enter_context(open_matrices(path, genes, choice.columns, peaks))

        files: dict[str, tuple[Path, Matrices]] = {}
        if expression:
            files["rna"] = expression, opened(expression, False)
        source = atac or (expression if expression and _may_hold_peaks(*files["rna"]) else None)
        if source and (of_peaks := opened(source, True)).layers:
            files = {"atac": (source, of_peaks)} | files
        elif atac:
            raise InputError("holds no peaks. Name them as chr1:100-600.", atac)
        cells = _label_cells(files, labels, choice)
        assays = {}
        for kind, (path, matrices) in files.items():
            own = choice if kind == "rna" or not expression else ExpressionFile()
            assays[kind] = _assay(path, matrices, own, cells[kind], symbols)
        lead = next(iter(assays.values()))
        clusters = None
        if "group" not in lead.cells:
            few = len(lead.cells) <= MOST_GROUPS
            group = lead.cells.index if few else cluster_cells(lead, seed)
            lead.cells["group"] = group
            clusters = None if few else lead.cells["group"].rename_axis("cell").reset_index()
            journal.note(grouped_by="samples" if few else "clusters")
        for assay in [*assays.values()][1:]:
            _group_like(assay.cells, lead.cells)
        pooled = {kind: pool(assay) for kind, assay in assays.items()}
    first = _asked_for(choice, lead.cells, next(iter(files.values()))[0])
    return Measured(pooled.get("atac"), source, pooled.get("rna"), first, clusters)


def _may_hold_peaks(path: Path, matrices: Matrices) -> bool:
    """Without parsing a large table again. An HDF5 file may have another modality."""
    named = any(layer.features["peak"].any() for layer in matrices.layers)
    return named or h5py.is_hdf5(matrix_file(path))


def _label_cells(
    files: dict[str, tuple[Path, Matrices]], labels: Path | None, choice: Selection
) -> dict[str, pd.DataFrame]:
    """Each file's cells: `donor`, and `type` and `group` where it or its paired cells have them."""
    known = {kind: Labels(matrices.annotations, path) for kind, (path, matrices) in files.items()}
    faults = []
    for kind, own in known.items() if labels else ():
        try:
            known[kind] = read_labels(labels or Path(), own.table)
        except InputError as fault:
            faults.append(fault)
    if len(faults) == len(known):
        raise faults[0]
    cells = {kind: pd.DataFrame(index=own.table.index.astype(str)) for kind, own in known.items()}

    def add(name: str, column: str | None, usual: Collection[str], option: str) -> None:
        for kind, own in known.items():
            if found := next((it for it in ([column] if column else usual) if it in own), None):
                cells[kind][name] = own.text(found, option)
        holders = [rows for rows in cells.values() if name in rows]
        if column and not holders:
            next(iter(known.values())).text(column, option)  # refuses, and lists the columns
        for rows in cells.values() if holders else ():
            _borrow(rows, holders[0], name)

    add("type", choice.cell_type_column, ("cell_type",), "--cell-type-column")
    lead = next(iter(cells.values()))
    if "type" not in lead:
        add("cluster", None, _CLUSTER_COLUMNS, "--cell-type-column")
        if "cluster" in lead:  # the other file's own clusters have the same numbers, by accident
            lead["type"] = lead["cluster"]
    asked = choice.condition_column or (choice.condition and "condition")
    add("condition", asked, ("condition",), "--condition-column")
    for kind, rows in cells.items():
        lacking = choice.batch_column and choice.batch_column not in known[kind] and len(known) > 1
        types = rows.get("type", pd.Series("", rows.index)).to_numpy()
        donors, used = known[kind].batches("none" if lacking else choice.batch_column, types)
        if used:
            rows["donor"] = donors
    with_donors = [rows for rows in cells.values() if "donor" in rows]
    if choice.batch_column and not with_donors:
        next(iter(known.values())).batches(choice.batch_column, types)  # refuses a missing column
    for kind, rows in cells.items():
        for holder in with_donors[:1]:
            _borrow(rows, holder, "donor")
        rows["donor"] = rows.get("donor", "all")
        _choose_groups(rows, choice, known[kind].path)
    return cells


def _borrow(rows: pd.DataFrame, holder: pd.DataFrame, column: str) -> None:
    """Give cells the labels of the same cells in the other file, if most of them are there."""
    labels = holder[column][~holder.index.duplicated(keep=False)]
    if column not in rows and (same := match_names(rows.index, labels.index)):
        borrowed = rows.index.map(same).map(labels).fillna("")
        if 2 * len(same) >= min(len(rows), len(holder)):
            rows[column] = borrowed


def _choose_groups(rows: pd.DataFrame, choice: Selection, path: Path) -> None:
    """The cell types, within `--condition`; or the conditions; or both, if they were asked for."""
    if choice.condition and "condition" in rows:
        wanted = _spelled(choice.condition, rows["condition"], "in condition", path)
        rows.loc[rows.pop("condition") != wanted, "donor"] = ""
    kept = rows[rows["donor"] != ""]
    varied = [it for it in ("type", "condition") if it in rows and len(set(kept[it]) - {""}) > 1]
    if varied := varied if choice.condition_column else varied[:1]:
        first, last = rows[varied[0]], rows[varied[-1]]
        crossed = (first + ", " + last).where((first != "") & (last != ""), "")
        rows["group"] = crossed if len(varied) > 1 else first
        journal.note(
            grouped_by=" and ".join({"type": "cell types"}.get(it, "conditions") for it in varied)
        )


def _group_like(rows: pd.DataFrame, lead: pd.DataFrame) -> None:
    """Paired cells without types get the lead's groups, and the rest its spelling of theirs."""
    own = rows.pop("group") if "group" in rows and "type" not in rows else None
    _borrow(rows, lead, "group")
    if "group" not in rows:
        unlabelled = rows.index if len(rows) <= MOST_GROUPS else "all"
        rows["group"] = unlabelled if own is None else own
    spelling = match_names(set(rows["group"]), set(lead["group"]))
    journal.drop("groups of the RNA", "not among the ATAC's", {*rows["group"]} - {*spelling, ""})
    rows["group"] = [spelling.get(group, group) for group in rows["group"]]


def _asked_for(choice: Selection, cells: pd.DataFrame, path: Path) -> list[str]:
    types = cells.get("type", cells["group"])
    wanted = [_spelled(name, types, "of type", path) for name in choice.cell_types]
    return sorted(set(cells["group"][types.isin(wanted).to_numpy()]))


def _spelled(name: str, labels: pd.Series, what: str, path: Path) -> str:
    if not (found := match_names([name], known := sorted(set(labels) - {""}))):
        raise InputError(f"has no cell {what} {name!r}. Choose from {examples(known, 40)}.", path)
    return found[name]


def _assay(
    path: Path,
    matrices: Matrices,
    choice: ExpressionFile,
    cells: pd.DataFrame,
    symbols: dict[str, str],
) -> Assay:
    names = cells.index.to_numpy()
    if not len(names):
        raise InputError("holds no cells. Give a matrix of counts.", path)
    layer = choose_layer(matrices.layers, names, np.arange(len(names)), choice, path)
    features, ids, feature_of = merge_genes(layer.features)
    if not features:
        raise InputError("holds no genes. Give the counts of RNA; peaks go to --atac.", path)
    named = np.flatnonzero(feature_of >= 0)
    shape = len(feature_of), len(features)
    merged = sparse.csr_array((np.ones(len(named), np.float32), (named, feature_of[named])), shape)
    step = max(1, _VALUES_IN_BLOCK // len(feature_of))

    def blocks() -> Iterator[tuple[slice, sparse.csr_array]]:
        for start in range(0, len(names), step):
            rows = slice(start, min(start + step, len(names)))
            values = _finite(layer.read(rows.start, rows.stop), layer, names[rows], path)
            if base := LOG_OF_BASE.get(choice.expression_scale):
                values = with_values(values, np.expm1(base * values.data))
            yield rows, values @ merged

    named_by_id = match_names(features, symbols)
    aliases = symbols | {symbols[gene_id]: gene for gene, gene_id in named_by_id.items()}
    return Assay(blocks, features, cells, aliases | dict(zip(ids, features, strict=True)))


def _finite(
    values: sparse.csr_array, layer: Layer, names: np.ndarray, path: Path
) -> sparse.csr_array:
    """Normalising a cell that has no counts leaves a row of NaN, which is read as zeros."""
    if np.isfinite(values.data).all():
        return values
    lengths = np.diff(values.indptr)
    row = np.arange(len(lengths)).repeat(lengths)
    is_empty = np.bincount(row, np.isnan(values.data), len(lengths)) == lengths
    for at in np.flatnonzero(~np.isfinite(values.data) & ~is_empty[row])[:1]:
        place = f"{layer.name}, {names[row[at]]}, {layer.features['gene'].iloc[values.indices[at]]}"
        raise InputError("the value is missing or infinite. Write 0, or delete it.", path, place)
    return with_values(values, np.nan_to_num(values.data))
