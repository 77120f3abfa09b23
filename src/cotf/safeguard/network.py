"""The network that links each cell type to its most specific TFs."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from cotf import journal
from cotf.errors import InputError
from cotf.settings.safeguard import SpecificitySettings

FEWEST_CELL_TYPES = 3
MOST_CELL_TYPES = 20_000  # grouping them takes memory by the square of their number
# Up to here fewer than 1,000 different subsamples of 90% exist.
FEW_CELL_TYPES = 25


@dataclass(frozen=True)
class Network:
    """TFs are sorted by name and cell types by their links, so the file's order leaves no trace."""

    links: np.ndarray  # (tfs, cell types), bool; every cell type has a link
    tfs: np.ndarray
    cell_types: np.ndarray
    uncovered: list[str]  # cell types with no link, which take no further part

    @classmethod
    def empty(cls, scores: pd.DataFrame) -> "Network":
        tfs, no_types = np.sort(scores.index), np.array([], object)
        return cls(np.zeros((len(tfs), 0), bool), tfs, no_types, sorted(scores.columns))

    @property
    def degrees(self) -> np.ndarray:
        return self.links.sum(axis=1)

    @property
    def is_thin(self) -> bool:
        """Whether there are too few cell types for frequencies to measure stability."""
        return len(self.cell_types) <= FEW_CELL_TYPES


def link_top_tfs(
    scores: pd.DataFrame, settings: SpecificitySettings, source: Path | None = None
) -> Network:
    """Link each cell type (column) to its TFs (rows) of highest score. NaN never links."""
    scores = scores.sort_index().sort_index(axis="columns")
    links, tied = _top(scores.to_numpy(), settings)
    covered = links.any(axis=0)
    uncovered = list(scores.columns[~covered])
    journal.note(cell_types_tied_at_cut_off=int(tied.sum()))
    journal.drop("cell types", "no TF is linked to them", uncovered)
    links, cell_types = links[:, covered], scores.columns[covered].to_numpy()
    _check_size(links, settings, source)
    order = np.lexsort(np.packbits(links, axis=0))
    return Network(links[:, order], scores.index.to_numpy(), cell_types[order], uncovered)


def link_table(network: Network, scores: pd.DataFrame) -> pd.DataFrame:
    """The network's edges, each with the TF's rank in the cell type."""
    tf, cell_type = np.nonzero(network.links)
    table = pd.DataFrame({"cell_type": network.cell_types[cell_type], "tf": network.tfs[tf]})
    table["score"] = scores.loc[network.tfs, network.cell_types].to_numpy()[tf, cell_type]
    ranks = table.groupby("cell_type")["score"].rank(method="min", ascending=False)
    return table.assign(rank=ranks.astype(int))


def _top(scores: np.ndarray, settings: SpecificitySettings) -> tuple[np.ndarray, np.ndarray]:
    """The links, and for each cell type whether a tie spans the cut-off."""
    top, scored = settings.top_tfs, ~np.isnan(scores)
    if len(scores) <= top:
        return scored, np.zeros(scores.shape[1], bool)
    ranked = -np.partition(np.where(scored, -scores, np.inf), (top - 1, top), axis=0)
    last_in, first_out = ranked[top - 1], ranked[top]
    links = scores > first_out if settings.ties == "drop" else scores >= last_in
    return links, (last_in == first_out) & (first_out > -np.inf)


def _check_size(links: np.ndarray, settings: SpecificitySettings, source: Path | None) -> None:
    if links.shape[1] < FEWEST_CELL_TYPES:
        raise InputError(
            f"cell types linked to a TF: {links.shape[1]}. Subsampling needs at least "
            f"{FEWEST_CELL_TYPES}, and means little with {FEW_CELL_TYPES} or fewer. Give more "
            "cell types or, if ties at the cut-off leave them without TFs, --ties keep.",
            source,
        )
    if links.shape[1] > MOST_CELL_TYPES:
        raise InputError(
            f"there are {links.shape[1]:,} cell types, and the limit is {MOST_CELL_TYPES:,}. "
            "If they are cells, give their types by --labels.",
            source,
        )
    if links.all():
        raise InputError(
            f"all {len(links)} TFs are in the top {settings.top_tfs} of every cell type, so any "
            "one of them is a cover. Give more TFs or a smaller --top-tfs.",
            source,
        )
