"""From the chosen cells' counts to the genes worth modelling and the samples to learn from."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from cotf import journal
from cotf.data import Cells, Samples
from cotf.errors import InputError, examples
from cotf.expression import metacells
from cotf.expression.normalise import dispersion, log_blocks, size_factors
from cotf.expression.specificity import specific_genes
from cotf.expression.state import estimate_cells
from cotf.io.counts import Counts
from cotf.io.expression import Expression
from cotf.io.names import match_names
from cotf.io.testable import require_testable
from cotf.settings.expression import MIN_SAMPLES, PrepareSettings

_LEAST_DETECTED = 0.005  # among very many cells, `--min-cells` of them could be ambient RNA
_LEAST_RATE = 1e-6  # likewise in deep bulk samples: one count per million
_CELLS_FOR_MEDIAN = 5
_MOST_SAMPLE_VALUES = 500_000_000  # samples times TFs and targets


@dataclass(frozen=True)
class Preparation:
    genes: pd.DataFrame  # the columns of `tables.expression.GENES`
    samples: Samples
    cells: Cells | None  # the paper's method has no cooperation test


def prepare_expression(
    expression: Expression,
    tfs: Collection[str],
    targets: Collection[str],
    settings: PrepareSettings,
    spare: Collection[str] = (),
) -> Preparation:
    """`tfs` and `targets` may be spelled as in the motifs and the links.

    With `spare` genes, the samples get columns for those too, and no cells are given.
    """
    genes = _name_genes(expression, tfs, targets, dispersed=settings.method != "paper")
    # One thread takes sums in one order, so the number of cores cannot move a cell.
    with threadpool_limits(1):
        if tested := settings.method != "paper" and not len(spare):
            require_testable(expression, settings)
        genes, samples = _samples(expression, genes, settings, spare)
        cells = _cells(expression, genes, settings) if tested else None
    journal.note(samples=len(samples.names), tfs=genes["tf"].sum(), targets=genes["target"].sum())
    journal.note(batches=expression.batch.max() + 1, median_depth=np.median(expression.depth))
    return Preparation(genes, samples, cells)


def choose_genes(
    expression: Expression,
    tfs: Collection[str],
    targets: Collection[str],
    settings: PrepareSettings,
) -> pd.DataFrame:
    """The genes of `prepare_expression` alone, forming metacells only if the filter needs them."""
    dispersed = settings.method != "paper" and settings.specific_only
    genes = _name_genes(expression, tfs, targets, dispersed)
    journal.note(samples=_number_of_samples(expression, genes, settings))
    with threadpool_limits(1):
        by_median = settings.gene_filter == "median"
        counts = _pool(expression, genes, settings)[0] if by_median else expression.counts
    return _keep_genes(genes, counts, expression, settings)


def _name_genes(
    expression: Expression, tfs: Collection[str], targets: Collection[str], dispersed: bool
) -> pd.DataFrame:
    if (n_cells := len(expression.cells)) < MIN_SAMPLES:
        raise InputError(
            f"only {n_cells} cells or samples are chosen, and at least {MIN_SAMPLES} are needed. "
            "Give more, or a broader cell type.",
            expression.path,
        )
    return _describe_genes(expression, dispersed).assign(
        tf=_named(expression, tfs, "TFs", "motifs"),
        target=_named(expression, targets, "targets", "links"),
    )


def _describe_genes(expression: Expression, dispersed: bool) -> pd.DataFrame:
    """With `dispersed`, the test for specific genes allows for variation beyond counting noise."""
    n_cells, totals, depth = len(expression.cells), expression.totals, expression.depth
    inflation = np.ones(len(totals))
    if dispersed and expression.other_depth:
        rate = (totals + expression.other_counts) / (depth.sum() + expression.other_depth)
        inflation += dispersion(expression.counts, depth) * rate * (depth @ depth) / depth.sum()
    others = (expression.other_counts, expression.other_depth)
    return specific_genes(totals, depth.sum(), *others, inflation).assign(
        gene=expression.genes,
        gene_id=expression.gene_ids,
        mean_count=totals / n_cells,
        detected=expression.detected / n_cells,
    )


def _named(expression: Expression, wanted: Collection[str], what: str, source: str) -> np.ndarray:
    """Which of the file's genes are among the wanted ones."""
    matched = match_names(wanted, expression.genes, expression.ids)
    if not matched:
        raise InputError(
            f"has none of the {len(wanted):,} {what} of the {source} ({examples(sorted(wanted))}); "
            f"its genes are {examples(expression.genes)}. Give files of one species, and --gtf "
            "if one has ids and the other symbols. --motif-taxon chooses other default motifs.",
            expression.path,
        )
    journal.note(**{f"{what.lower()}_matched": f"{len(matched):,} of {len(wanted):,}"})
    respelled = sorted(f"{name} as {ours}" for name, ours in matched.items() if name != ours)
    if respelled:
        journal.note(**{f"{what.lower()}_respelled": examples(respelled, 3)})
    journal.drop(what, "not in the expression file", set(wanted) - matched.keys())
    return pd.Index(expression.genes).isin(matched.values())


def _is_named(genes: pd.DataFrame) -> pd.Series:
    return genes["tf"] | genes["target"]


def _detected(genes: pd.DataFrame, depth: np.ndarray, settings: PrepareSettings) -> pd.Series:
    share = np.clip(settings.min_cells / len(depth), _LEAST_DETECTED, 0.5)
    return (genes["detected"] >= share) & (genes["mean_count"] >= _LEAST_RATE * depth.mean())


def _number_of_samples(
    expression: Expression, genes: pd.DataFrame, settings: PrepareSettings
) -> int:
    number, n_genes = _asked_samples(expression, genes, settings), _is_named(genes).sum()
    if number * n_genes > _MOST_SAMPLE_VALUES:
        raise InputError(
            f"{number:,} samples of {n_genes:,} TFs and targets are too many for the nets. "
            f"Give --metacells a number up to {_MOST_SAMPLE_VALUES // n_genes:,}.",
            expression.path,
        )
    return number


def _asked_samples(expression: Expression, genes: pd.DataFrame, settings: PrepareSettings) -> int:
    n_cells, n_batches = len(expression.cells), expression.batch.max() + 1
    if settings.metacells == "off":
        return n_cells
    if settings.metacells == "auto":
        seen = genes["mean_count"][genes["tf"] & _detected(genes, expression.depth, settings)]
        tf_count = seen.median() if len(seen) else 0.0
        fewest = settings.min_metacells
        if settings.gene_filter == "median":  # next to no TF passes that in unpooled cells
            fewest = min(fewest, max(MIN_SAMPLES, n_cells // _CELLS_FOR_MEDIAN))
        return max(n_batches, metacells.automatic_number(n_cells, tf_count, fewest))
    if not n_batches <= int(settings.metacells) <= n_cells:
        raise InputError(
            f"{n_cells:,} cells in {n_batches:,} batches cannot form {settings.metacells} "
            "metacells. Give --metacells a number between those two.",
            expression.path,
        )
    return int(settings.metacells)


def _samples(
    expression: Expression, genes: pd.DataFrame, settings: PrepareSettings, spare: Collection[str]
) -> tuple[pd.DataFrame, Samples]:
    """The genes, now with only the usable TFs and targets, and their levels."""
    pooled, depth, names = _pool(expression, genes, settings)
    genes = _keep_genes(genes, pooled, expression, settings)
    kept = np.flatnonzero(_is_named(genes) | genes["gene"].isin(spare))
    size = depth if expression.depth_column else size_factors(pooled)
    values = np.empty((len(names), len(kept)), np.float32)
    for rows, logs in log_blocks(pooled, size, kept):
        logs.toarray(out=values[rows])
    return genes, Samples(values, names, genes["gene"].iloc[kept].tolist())


def _pool(
    expression: Expression, genes: pd.DataFrame, settings: PrepareSettings
) -> tuple[Counts, np.ndarray, list[str]]:
    """The samples' counts, depths and names."""
    number = _number_of_samples(expression, genes, settings)
    journal.note(pooled=number < len(expression.cells))
    if number == len(expression.cells):
        names = expression.cells
        if all(map(str.isdecimal, names)):  # names choose the hold-out set; row numbers may not
            names = [f"sample_{n + 1}" for n in range(number)]
        return expression.counts, expression.depth, names
    # Cells that were pooled for sharing a target's noise would make it look predictable.
    guides = np.flatnonzero(genes["tf"] | ~genes["target"])
    embedding = metacells.embed(expression.counts, expression.depth, guides)
    metacell = metacells.assign(embedding, expression.batch, number)
    names = [f"metacell_{n + 1}" for n in range(number)]
    return (
        metacells.pool(expression.counts, metacell),
        np.bincount(metacell, expression.depth),
        names,
    )


def _keep_genes(
    genes: pd.DataFrame, pooled: Counts, expression: Expression, settings: PrepareSettings
) -> pd.DataFrame:
    """Clear `tf` and `target` for the genes that cannot be used."""
    named = _is_named(genes)
    if settings.gene_filter == "median":
        medians = np.median(pooled.dense(np.flatnonzero(named)), axis=0, overwrite_input=True)
        usable = pd.Series(medians > 1, genes.index[named])
        cure = "Pool more cells with a smaller --metacells, or give --gene-filter detected."
    else:
        usable = _detected(genes[named], expression.depth, settings)
        cure = "Give more cells, or a smaller --min-cells."
    usable = usable.reindex(genes.index, fill_value=False)
    usable.iloc[_constant(pooled, np.flatnonzero(usable))] = False
    for role, what in (("tf", "TFs"), ("target", "targets")):
        journal.drop(what, "weakly expressed or constant", genes["gene"][genes[role] & ~usable])
    genes = genes.assign(tf=genes["tf"] & usable, target=genes["target"] & usable)
    if genes["tf"].sum() < 2 or not genes["target"].any():
        raise InputError(
            f"{genes['tf'].sum()} TFs and {genes['target'].sum()} targets are expressed well "
            f"enough, and two TFs and a target are needed. {cure}",
            expression.path,
        )
    if settings.specific_only and expression.other_depth:
        general = genes["target"] & ~genes["specific"]
        journal.drop("targets", "not specific to the cell type", genes["gene"][general])
        genes["target"] &= ~general
        if not genes["target"].any():
            types = " and ".join(settings.cell_types)
            message = f"no target is specific to {types}. Give --no-specific-only."
            raise InputError(message, expression.path)
    return genes


def _constant(counts: Counts, columns: np.ndarray) -> np.ndarray:
    """Those of the columns that are the same in every row. The first rows rule most out."""
    first = counts.take(slice(1)).sparse().toarray()[0]
    for _, block in counts.blocks():
        columns = columns[(block[:, columns].toarray() == first[columns]).all(axis=0)]
        if not len(columns):
            break
    return columns


def _cells(expression: Expression, genes: pd.DataFrame, settings: PrepareSettings) -> Cells:
    """What the cooperation test reads: single cells, since pooling would only cost it power."""
    by_depth = np.argsort(-expression.depth, kind="stable")
    rows, shallow = np.sort(by_depth[: settings.max_cells]), by_depth[settings.max_cells :]
    why = "beyond --max-cells: in the metacells, but not in the cooperation test"
    journal.drop("cells", why, (expression.cells[row] for row in shallow))
    batch, codes = pd.factorize(expression.batch[rows])
    journal.note(batch_names=[expression.batch_names[code] for code in codes])
    return estimate_cells(
        expression.counts.take(rows) if len(shallow) else expression.counts,
        expression.genes,
        genes["gene"][genes["tf"]].tolist(),
        genes["gene"][genes["target"]].tolist(),
        batch,
        expression.depth[rows] if settings.depth_column else None,
    )
