"""The section on which TFs regulate which, by the calls of both tests."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import pandas as pd

from cotf.data import ROW
from cotf.network.pairs import by_member
from cotf.report import figures
from cotf.report.packing import packed_pairs, packed_table
from cotf.report.page import Plot, Section, Widget
from cotf.report.steps import Steps
from cotf.tables.network import HIERARCHY, NETWORK


@dataclass(frozen=True)
class Hierarchy:
    tfs: pd.DataFrame
    calls: pd.DataFrame

    @classmethod
    def read(cls, steps: Steps) -> Self:
        return cls(steps.validation("network", HIERARCHY), steps.validation("network", NETWORK))

    def section(self) -> Section:
        if self.tfs.empty:
            none = ["No called pair has a target that is itself a TF, so there is no hierarchy."]
            return Section("Hierarchy", none if len(self.calls) else [])
        told = (
            "Some targets are TFs themselves. A TF at the top regulates more TFs than regulate it, "
            "and one at the bottom fewer. A TF that was not examined as a target can only be at "
            "the top. An arrow points to the target."
        )
        if (self.calls["test"] == "regions").any():
            told += " Targets across regions are not tested one by one, so such an arrow is a hint."
        levels = partial(figures.draw_hierarchy, tfs=self.tfs, calls=self.calls)
        degrees = partial(figures.draw_degrees, tfs=self.tfs)
        return Section(
            "Hierarchy",
            [
                told,
                Widget("hierarchy"),
                Plot.on_axes(levels, "The most connected TFs of each level.", (9, 3), folded=True),
                Plot.on_axes(degrees, "Out-degree against in-degree.", (4.6, 3.2), folded=True),
            ],
        )

    def page_data(self) -> dict[str, Any]:
        tfs, edges = figures.busiest_first(self.tfs), by_member(self.calls[ROW])
        return {
            "tfs": packed_table(tfs, ("tf", "level", "modelled")),
            "regulates": packed_pairs(pd.Index(tfs["tf"]), edges, ("tf", "gene")),
        }
