"""The groups that `cotf compare` sets side by side, and their donors, from the cells' labels."""

import csv
import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import count
from pathlib import Path
from unicodedata import normalize

import pandas as pd

from cotf import journal
from cotf.errors import InputError, examples
from cotf.io.expression import read_cell_labels
from cotf.settings import flag
from cotf.settings.comparison import GroupSettings
from cotf.settings.expression import MIN_SAMPLES, Selection

MOST_GROUPS = 50
_LONGEST_FOLDER = 60


def read_groups(
    expression: Path,
    choice: Selection,
    settings: GroupSettings,
    labels: Path | None = None,
    known_genes: Collection[str] = (),
) -> pd.DataFrame:
    """The rows of `GROUPS`."""
    path, kind = labels or expression, _kind(choice, settings)
    cells = _chosen_cells(expression, choice, settings, kind, labels, known_genes)
    chosen = _choose(cells["group"].value_counts().sort_index(), settings.groups, kind, path)
    rows = cells[cells["group"].isin(chosen)].value_counts().rename("n_cells").reset_index()
    _check_donors(rows, kind, path)
    return rows.assign(
        number=rows["group"].map({group: number for number, group in enumerate(chosen, 1)}),
        kind=kind,
        folder=rows["group"].map(_folders(chosen)),
    ).sort_values(["number", "donor", "batch"], ignore_index=True)


def _kind(choice: Selection, settings: GroupSettings) -> str:
    """The setting of `Selection` that tells the groups apart."""
    if choice.cell_type is not None and choice.condition is not None:
        raise InputError("--cell-type and --condition leave nothing to compare. Leave one out.")
    if choice.condition is not None or not (choice.condition_column or choice.cell_type):
        return "cell_type"
    if not settings.donor_column:
        raise InputError(
            "Conditions are compared across donors, since one donor's cells are no replicates. "
            "Give --donor-column: the column of the donors, animals or cultures."
        )
    return "condition"


def _chosen_cells(
    expression: Path,
    choice: Selection,
    settings: GroupSettings,
    kind: str,
    labels: Path | None,
    known_genes: Collection[str],
) -> pd.DataFrame:
    """The `group`, `donor` and `batch` of each cell that a group's run will read."""
    [other] = {"cell_type", "condition"} - {kind}
    within = choice.cell_types or ([] if choice.condition is None else [choice.condition])
    names = [kind, other] if within else [kind]
    columns = {name: getattr(choice, f"{name}_column") or name for name in names}
    columns |= {"donor": settings.donor_column}
    options = {name: flag(f"{name}_column") for name, column in columns.items() if column}
    asked = {option: columns[name] for name, option in options.items()}
    choice = replace(choice, batch_column=choice.batch_column or settings.donor_column)
    cells = read_cell_labels(expression, asked, choice, labels, known_genes)
    cells = cells.set_axis([*options, "batch"], axis=1)
    if within:
        known, path = cells[other].unique(), labels or expression
        cells = cells[cells[other].isin([_spelled(name, known, other, path) for name in within])]
    batch = cells["batch"]
    # Of the columns that are joined by default, the first is the donor's.
    donor = batch if choice.batch_column else batch.str.replace(" / .*", "", regex=True)
    cells = pd.DataFrame({"group": cells[kind], "donor": cells.get("donor", donor), "batch": batch})
    return cells[(cells["group"] != "") & (cells["batch"] != "")]


def _choose(sizes: pd.Series, named: str | None, kind: str, path: Path) -> list[str]:
    what, small = kind.replace("_", " "), sizes[sizes < MIN_SAMPLES]
    if named is None:
        chosen = sizes.index.drop(small.index).tolist()
        journal.drop(f"{what}s", f"fewer than {MIN_SAMPLES} cells", small.index)
    else:
        names = next(csv.reader([" ".join(named.split())], skipinitialspace=True))
        quoting = ' Put a name that holds a comma in double quotes: B,"T, naive".'
        cure = quoting if any("," in label for label in sizes.index) else ""
        spelled = (_spelled(name, sizes.index, kind, path, cure) for name in names if name.strip())
        chosen = list(dict.fromkeys(spelled))
    for group in small.index.intersection(chosen):
        message = f"has only {small[group]} cells of {group!r}, and {MIN_SAMPLES} are needed."
        raise InputError(f"{message} Leave it out of --groups.", path)
    if not 2 <= len(chosen) <= MOST_GROUPS:
        raise InputError(
            f"cotf compares 2 to {MOST_GROUPS} {what}s of at least {MIN_SAMPLES} cells, and here "
            f"are {len(chosen):,} ({examples(chosen) or 'none'}). "
            f"Give other --groups, or another {flag(kind + '_column')}.",
            path,
        )
    return chosen


def _spelled(name: str, labels: Iterable[str], kind: str, path: Path, cure: str = "") -> str:
    """The label that a user means."""
    known = {label.casefold(): label for label in sorted(labels) if label}
    if found := known.get(normalize("NFKC", name).strip().casefold()):
        return found
    what, offered = kind.replace("_", " "), examples(map(repr, known.values()), 40)
    raise InputError(
        f"has no {what} {name!r}. Choose from {offered or 'another column'}.{cure}", path
    )


def _check_donors(rows: pd.DataFrame, kind: str, path: Path) -> None:
    unclear = rows.duplicated(["group", "batch"]) | (rows["donor"] == "")
    for batch in sorted(rows["batch"][unclear]):
        raise InputError(
            f"the cells of the batch {batch!r} are not all of one known donor. Leave out "
            "--batch-column, or give it a column that joins the batch and the donor.",
            path,
        )
    for group, donors in rows.groupby("group")["donor"].unique().items():
        if kind == "condition" and len(donors) < 2:
            raise InputError(
                f"the condition {group!r} has one donor, {donors[0]!r}, so its effects cannot be "
                "told from that donor's. Give two donors or more, or leave it out of --groups.",
                path,
            )


def _folders(groups: Iterable[str]) -> dict[str, str]:
    """Names that any file system takes, and that differ in more than letter case."""
    folders: dict[str, str] = {}
    for group in groups:
        stem = re.sub(r"[^A-Za-z0-9+-]+", "_", group)[:_LONGEST_FOLDER].lstrip("_-").rstrip("_")
        taken = {folder.lower() for folder in folders.values()}
        names = ((stem or "group") + (f"_{n}" if n > 1 else "") for n in count(1))
        folders[group] = next(name for name in names if name.lower() not in taken)
    return folders
