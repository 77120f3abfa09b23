"""Read the chosen cells of an expression file as counts, in an order that the file does not set."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import pandas as pd

from cotf import journal
from cotf.errors import InputError, UnknownScale, examples
from cotf.io.cells import empty_droplets, repeated_cells
from cotf.io.counts import Counts
from cotf.io.delimited import read_rows
from cotf.io.fingerprints import fingerprint
from cotf.io.labels import NO_BATCH, Labels, read_labels
from cotf.io.layer_choice import choose_layer
from cotf.io.layers import Layer, Matrices, open_matrices
from cotf.io.names import excel_dates, match_names
from cotf.io.scale import Scale
from cotf.io.spool import reused
from cotf.io.tally import Reader, Tally
from cotf.settings.expression import ExpressionFile, Selection

_MOST_CELLS = 2_000_000


@dataclass(frozen=True)
class Expression:
    path: Path
    scale: Scale  # what the file held
    counts: Counts  # (cells, genes), whole numbers as float32; no row is empty
    cells: list[str]
    genes: list[str]  # sorted, each once
    gene_ids: list[str]  # "" where there is none; the symbol, if the gene goes by its id
    cell_types: np.ndarray  # (cells,), "" where unknown
    batch: np.ndarray  # (cells,), integer codes from 0
    batch_names: list[str]  # of each code
    depth: np.ndarray  # (cells,), total counts
    depth_column: str | None  # where those came from; None if they are the rows' sums
    totals: np.ndarray  # (genes,), summed over the cells
    detected: np.ndarray  # (genes,), the number of cells with a count
    other_counts: np.ndarray  # (genes,), summed over the cells of the other types
    other_depth: float  # those cells' summed depth; 0 if there are none

    @property
    def ids(self) -> dict[str, str]:
        """The gene of each id, as `names.match_names` takes it."""
        return dict(zip(self.gene_ids, self.genes, strict=True))


def read_expression(
    path: Path,
    settings: ExpressionFile,
    known_genes: Collection[str] = (),
    labels: Path | None = None,
    symbols: dict[str, str] | None = None,
    peaks: bool = False,
) -> Expression:
    """Read h5ad, h5mu, 10x or a table: all cells, or those of a `Selection`.

    `known_genes` show which way round a table is. Of the other cell types only sums are kept.
    `symbols`, by gene id, serve a file that has only one of the two. With `peaks`, the file's
    peaks are read in place of its genes. Values whose scale is in doubt raise `UnknownScale`.
    """
    choice = settings
    if not isinstance(choice, Selection):
        choice = Selection(**asdict(settings), batch_column=NO_BATCH)
    every_name = {*known_genes, *(symbols or ())}
    with open_matrices(path, every_name, choice.columns, peaks) as matrices:
        known, names, types, batches, chosen, others, layer = select_cells(
            matrices, choice, labels, path
        )
        genes, ids, gene_of = merge_genes(layer.features)
        reader = Reader(layer, names, path, choice.expression_scale)
        # The check and the steps of one run ask for the same counts.
        asked = layer.name, reader.transform, *(it.tobytes() for it in (chosen, others, gene_of))
        try:
            tally = reused(
                lambda: (fingerprint(path)["sha256"], *asked),
                lambda: reader.tally(chosen, others, gene_of),
            )
        except UnknownScale as error:
            if rest := [it.name for it in matrices.layers if it is not layer]:
                hint = f"That is `{layer.name}`; --layer may name {examples(rest, 20)} instead."
                raise UnknownScale(f"{error} {hint}") from error
            raise
    journal.drop("cells", "no counts", names[np.setdiff1d(chosen, tally.rows)])
    scale = tally.scale
    depth, depth_column = _depth(known, tally.row_totals, choice, scale)
    if scale.keeps_depth and not peaks:
        empty = empty_droplets(*(it[tally.rows] for it in (depth, batches, types != "")))
        journal.drop("barcodes", "empty droplets", names[tally.rows[empty]])
        tally = tally.without(empty)
    repeated = repeated_cells(tally, _canonical_order(tally, names, batches))
    journal.drop("cells", "the same counts as another cell", names[tally.rows[repeated]])
    tally = tally.without(repeated)
    ids = _other_names(genes, ids, symbols, known_genes, tally.totals)
    journal.note(layer=layer.name, values=scale.kind, transform=scale.transform)
    journal.note(cells_in_file=len(names), cells=len(tally.rows), depth_column=depth_column)
    order = _canonical_order(tally, names, batches)
    rows = tally.rows[order]
    batch, batch_names = pd.factorize(batches[rows])
    return Expression(
        path=path,
        scale=scale,
        counts=tally.counts.take(order),
        cells=names[rows].tolist(),
        genes=genes,
        gene_ids=ids,
        cell_types=types[rows],
        batch=batch,
        batch_names=batch_names.tolist(),
        depth=depth[rows],
        depth_column=depth_column,
        totals=tally.totals,
        detected=tally.detected,
        other_counts=tally.other_totals,
        other_depth=float(np.sort(depth[others]).sum()),
    )


def read_gene_table(
    path: Path,
    choice: Selection,
    known_genes: Collection[str] = (),
    labels: Path | None = None,
    symbols: dict[str, str] | None = None,
) -> pd.DataFrame:
    """Each `gene` and `gene_id`, whatever the scale of the values."""
    with open_matrices(path, {*known_genes, *(symbols or ())}, choice.columns) as matrices:
        genes, ids, _ = merge_genes(select_cells(matrices, choice, labels, path).layer.features)
    ids = _other_names(genes, ids, symbols, known_genes, np.zeros(len(genes)))
    return pd.DataFrame({"gene": genes, "gene_id": ids})


def read_cell_labels(
    path: Path,
    columns: Mapping[str, str],
    choice: Selection,
    labels: Path | None = None,
    known_genes: Collection[str] = (),
) -> pd.DataFrame:
    """All cells' labels, "" where missing, without the counts of an h5ad or a 10x matrix.

    `columns` gives the column that each option names, and the result's columns are the options.
    Those of `--batch-column` are always there, and are the batches that `read_expression` finds.
    Without `known_genes`, the labels show which way round a table is.
    """
    with journal.keeping():
        rows = read_rows(labels) if labels and not known_genes else []
        cells = {field for row in rows for field in row.fields}
        asked = [*columns.values(), *choice.columns]
        with open_matrices(path, known_genes, asked, known_cells=cells) as matrices:
            known = _labels(matrices, labels, path)
    text = {option: known.text(column, option) for option, column in columns.items()}
    text["--batch-column"] = known.batches(choice.batch_column, _cell_types(known, choice))[0]
    return pd.DataFrame(text, known.table.index.astype(str), dtype=object)


def _other_names(
    genes: list[str],
    given: list[str],
    symbols: dict[str, str] | None,
    known: Collection[str],
    totals: np.ndarray,
) -> list[str]:
    """For a file that names each gene once: the symbol of an id, or the id of a symbol.

    A symbol that several ids share goes to the one with most counts.
    """
    if not symbols or any(it not in ("", gene) for gene, it in zip(genes, given, strict=True)):
        return given
    used = set(match_names(known, symbols).values())
    ids = {symbols[gene_id]: gene_id for gene_id in sorted(symbols, key=used.__contains__)}
    other = symbols | ids
    names = pd.Series(genes).map(match_names(genes, other)).map(other)
    journal.note(genes_named_by_gtf=int(names.count()))
    ranked = names.iloc[np.argsort(-totals, kind="stable")]
    return ranked.mask(ranked.duplicated()).sort_index().fillna("").tolist()


class Selected(NamedTuple):
    known: Labels
    names: np.ndarray  # of every row of the file, as are the next two
    types: np.ndarray  # "" where unknown
    batches: np.ndarray  # "all" if there is no batch column
    chosen: np.ndarray  # sorted rows of the chosen cell types
    others: np.ndarray  # those of the other types
    layer: Layer


def _labels(matrices: Matrices, labels: Path | None, path: Path) -> Labels:
    about = matrices.annotations
    return read_labels(labels, about) if labels else Labels(about, path)


def select_cells(
    matrices: Matrices, choice: Selection, labels: Path | None, path: Path
) -> Selected:
    """The cells that `choice` asks for and the layer to read, whatever its scale."""
    known = _labels(matrices, labels, path)
    names = known.table.index.astype(str).to_numpy()
    types = _cell_types(known, choice)
    batches, batch_columns = known.batches(choice.batch_column, types)
    journal.note(batch_columns=batch_columns)
    rows = _in_condition(known, names, choice)
    groups = choose_cells(names[rows], types[rows], batches[rows], choice, known.path)
    chosen, others = (rows[group] for group in groups)
    if len(chosen) > _MOST_CELLS:
        raise InputError(
            f"{len(chosen):,} cells are chosen, and the limit is {_MOST_CELLS:,}. "
            "Choose fewer by --cell-type or --condition, or leave out the empty droplets.",
            path,
        )
    layer = choose_layer(matrices.layers, names, chosen, choice, path)
    if not layer.features["gene"].any():
        raise InputError("holds no genes. Give the counts of RNA; peaks go to --atac.", path)
    return Selected(known, names, types, batches, chosen, others, layer)


def _cell_types(known: Labels, choice: Selection) -> np.ndarray:
    if choice.cell_type_column or choice.cell_types or "cell_type" in known:
        return known.text(choice.cell_type_column or "cell_type", "--cell-type-column")
    return np.full(len(known.table), "", dtype=object)


def _in_condition(known: Labels, names: np.ndarray, choice: Selection) -> np.ndarray:
    """Cells of another condition take no part, not even as cells to compare with."""
    if choice.condition is None:
        return np.arange(len(names))
    conditions = known.text(choice.condition_column or "condition", "--condition-column")
    journal.drop("cells", "no condition", names[conditions == ""])
    return np.flatnonzero(_having(conditions, choice.condition, "in condition", known.path))


def _having(labels: np.ndarray, wanted: str, what: str, path: Path) -> np.ndarray:
    """Which cells have the label, in any letter case."""
    folded = pd.Series(labels).str.casefold().to_numpy()
    having = (labels != "") & (folded == normalize("NFKC", wanted).strip().casefold())
    if not having.any():
        found = examples(sorted(set(labels) - {""}), 40) or "a column with labels"
        raise InputError(f"has no cell {what} {wanted!r}. Choose from {found}.", path)
    return having


def choose_cells(
    names: np.ndarray, types: np.ndarray, batches: np.ndarray, choice: Selection, path: Path
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the chosen cells, and those of the cells to compare them with."""
    if not len(names):
        raise InputError("holds no cells. Give a matrix of counts.", path)
    chosen, others = np.ones(len(names), bool), np.zeros(len(names), bool)
    if choice.cell_types:
        labelled = types != ""
        within = "" if choice.condition is None else f"in condition {choice.condition!r} "
        of_type = [_having(types, it, f"{within}of type", path) for it in choice.cell_types]
        chosen = np.any(of_type, axis=0)
        others = labelled & ~chosen
        journal.drop("cells", "no cell type", names[~labelled])
    journal.drop("cells", "no batch", names[chosen & (batches == "")])
    if not (chosen := chosen & (batches != "")).any():
        message = "names no batch for the chosen cells. Give another --batch-column, or `none`."
        raise InputError(message, path)
    return np.flatnonzero(chosen), np.flatnonzero(others)


def merge_genes(features: pd.DataFrame) -> tuple[list[str], list[str], np.ndarray]:
    """The sorted genes, their ids, and the gene of each column."""
    named = features[features["gene"] != ""]
    ids = named.sort_values(["gene", "gene_id"]).drop_duplicates("gene").set_index("gene")
    if repeated := sorted(set(named["gene"][named["gene"].duplicated()])):
        journal.note(repeated_genes_summed=examples(repeated, 20))
    journal.drop("gene names", "made dates by a spreadsheet", excel_dates(ids.index))
    gene_of = ids.index.get_indexer(features["gene"]).astype(np.int32)
    return ids.index.tolist(), ids["gene_id"].tolist(), gene_of


def _depth(
    known: Labels, totals: np.ndarray, choice: Selection, scale: Scale
) -> tuple[np.ndarray, str | None]:
    """Each row's depth (0 if it was not read or is empty), and the column that gave it."""
    read = np.flatnonzero(totals)
    if choice.depth_column:
        given = known.depths(choice.depth_column, read)
        if not scale.keeps_depth:
            cure = "Leave out --depth-column, or give --expression-scale counts if they are counts."
            raise InputError(f"is read as levels, which have no depth. {cure}", known.path)
        return np.where(totals > 0, given, 0), choice.depth_column
    if "total_counts" in known and scale.keeps_depth:
        given = pd.to_numeric(known.text("total_counts", "depth"), errors="coerce")
        if _is_total_before_cut(given[read], totals[read]):
            return np.where(totals > 0, given, 0), "total_counts"
    return totals, None


def _is_total_before_cut(given: np.ndarray, totals: np.ndarray) -> bool:
    """A stale column may be the total of normalised values, or that of another assay."""
    if not (np.isfinite(given) & (given >= totals)).all() or np.median(totals / given) > 0.9:
        return False
    return bool(
        np.ptp(given) and np.ptp(totals) and np.corrcoef(np.log([given, totals]))[0, 1] > 0.3
    )


def _canonical_order(tally: Tally, names: np.ndarray, batches: np.ndarray) -> np.ndarray:
    """Order rows by a hash of their counts, since names may be no more than row numbers."""
    hashes, names, batches = tally.hashes, names[tally.rows], batches[tally.rows]
    tied, by_name = pd.Index(hashes).duplicated(keep=False), np.zeros(len(hashes), int)
    by_name[tied] = pd.factorize(names[tied], sort=True)[0]
    return np.lexsort((by_name, pd.factorize(batches, sort=True)[0], hashes))
