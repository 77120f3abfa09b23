"""A second expression file, in which the results of the first are checked."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from cotf import journal
from cotf.errors import InputError
from cotf.io.expression import Expression, read_expression
from cotf.io.names import match_names
from cotf.io.testable import require_testable
from cotf.settings.expression import PrepareSettings
from cotf.settings.validation import ReplicationSettings


def other_settings(first: PrepareSettings, settings: ReplicationSettings) -> PrepareSettings:
    """The first file's settings, but for those that describe a file."""
    cell_types = [settings.other_cell_type] if settings.other_cell_type else [*first.cell_types]
    return replace(
        first,
        cell_type=None if cell_types == ["all"] else cell_types,
        cell_type_column=settings.other_cell_type_column,
        condition=None,
        condition_column=None,
        batch_column=settings.other_batch_column,
        metacells=settings.other_metacells,
        depth_column=None,
        layer=None,
        expression_scale=settings.other_expression_scale,
        specific_only=False,
    )


def read_other(
    path: Path, labels: Path | None, genes: pd.DataFrame, settings: PrepareSettings
) -> tuple[Expression, dict[str, str]]:
    """The file, and its spelling of each of our TFs and targets, by name or else by id."""
    kept = genes[genes["tf"] | genes["target"]]
    try:
        expression = read_expression(path, settings, {*kept["gene"], *kept["gene_id"]}, labels)
        require_testable(expression, settings)
    except InputError as error:
        raise InputError(
            f"{error} For this file the options are --other-cell-type (`all` for every cell), "
            "--other-cell-type-column, --other-batch-column, --other-expression-scale and "
            "--other-labels."
        ) from error
    found = match_names([*kept["gene"], *kept["gene_id"]], expression.genes, expression.ids)
    theirs = kept["gene"].map(found).fillna(kept["gene_id"].map(found)).dropna().drop_duplicates()
    journal.drop("genes", "not in the other data set", kept["gene"].drop(theirs.index))
    return expression, dict(zip(kept["gene"][theirs.index], theirs, strict=True))
