"""Sum the cells of an assay by donor and group, a block of cells at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy import sparse

from cotf import journal
from cotf.regions.chance import RandomSets
from cotf.regions.response import Pooled

MOST_GROUPS = 100  # each brings two columns to the null, and more tell the motifs no better apart
_MOST_DONORS = 10  # more are dealt into this many sets, which a jackknife leaves out in turn
_LEAST_CELLS = 10  # of a group, unless the typical group has under five times that


@dataclass(frozen=True)
class Assay:
    """Cells, or samples, by peaks or genes, on any scale."""

    blocks: Callable[[], Iterator[tuple[slice, sparse.csr_array]]]
    features: list[str]
    # A row for each cell: `group` and `donor`, where "" leaves the cell out.
    cells: pd.DataFrame
    ids: dict[str, str] = field(default_factory=dict)  # the gene of each id


def pool(assay: Assay) -> Pooled:
    cells = assay.cells.reset_index(drop=True)
    cells = _large_groups(cells[(cells["group"] != "") & (cells["donor"] != "")])
    cells = _replicated_groups(cells.assign(donor=_donor_sets(cells)))
    (donor, donors), (group, groups) = (
        pd.factorize(cells[it], sort=True) for it in ("donor", "group")
    )
    shape = max(1, len(donors)), len(groups)
    places = donor * len(groups) + group, cells.index
    members = sparse.csc_array(
        (np.ones(len(cells)), places), (shape[0] * shape[1], len(assay.cells))
    )
    sums = np.zeros((members.shape[0], len(assay.features)))
    sets = RandomSets(assay.cells.index, cells.index, group, len(assay.features))
    for rows, values in assay.blocks():
        sets.add(rows, values)
        summed = (members[:, rows].tocsr() @ values).tocoo()
        sums[summed.coords] += summed.data
    sums = sums.astype(np.float32).reshape(*shape, len(assay.features))
    sizes = members.sum(axis=1).reshape(shape)
    filled = sums.any(axis=(0, 2))
    journal.drop("groups", "only zeros", groups[~filled])
    kept = sums[:, filled], sizes[:, filled], groups[filled].tolist()
    return Pooled(*kept, assay.features, assay.ids, sets.p())


def _large_groups(cells: pd.DataFrame) -> pd.DataFrame:
    sizes = cells["group"].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    small = sizes.index[sizes < min(_LEAST_CELLS, sizes.median() / 5)]
    journal.drop("groups", "too few cells", small)
    surplus = sizes.drop(small).index[MOST_GROUPS:]
    journal.drop("groups", f"not among the {MOST_GROUPS} largest", surplus)
    return cells[~cells["group"].isin([*small, *surplus])]


def _donor_sets(cells: pd.DataFrame) -> pd.Series:
    """Dealt in the order of the groups, so that a small group's donors are in different sets."""
    members = cells[["group", "donor"]].drop_duplicates()
    members["size"] = members.groupby("group")["donor"].transform("size")
    donors = members.sort_values(["size", "group", "donor"])["donor"].drop_duplicates()
    return cells["donor"].map(pd.Series(np.arange(len(donors)) % _MOST_DONORS, donors))


def _replicated_groups(cells: pd.DataFrame) -> pd.DataFrame:
    """A result must hold across donors, which it cannot in a group that has only one."""
    donors = cells.groupby("group")["donor"].nunique()
    if (donors > 1).sum() < 2:
        return cells.assign(donor=0)
    journal.drop("groups", "seen in one donor only", donors.index[donors == 1])
    return cells[cells["group"].map(donors) > 1]
