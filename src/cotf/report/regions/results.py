"""What the report of the test across regions is made from."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pandas as pd

from cotf.data import PAIR
from cotf.io.names import match_names
from cotf.io.results import read_result
from cotf.report.record import Record
from cotf.report.steps import Steps
from cotf.settings.expression import Selection
from cotf.tables.regions import DRIVERS, PAIR_RESPONSES, REGION_PAIRS, REGION_TFS, TARGETS

STEP = "region_tests"


@dataclass(frozen=True)
class Regions(Steps):
    drivers: pd.DataFrame
    pairs: pd.DataFrame
    responses: pd.DataFrame
    targets: pd.DataFrame
    tfs: pd.DataFrame

    @classmethod
    def read(cls, folders: Mapping[str, Path], record: Record) -> Self:
        tables = DRIVERS, REGION_PAIRS, PAIR_RESPONSES, TARGETS, REGION_TFS
        return cls(record, folders, *(read_result(table, folders[STEP]) for table in tables))

    @property
    def facts(self) -> dict[str, Any]:
        return self.record["facts"][STEP]

    @property
    def of_genes(self) -> bool:
        """Without ATAC, the regions are genes with their linked peaks."""
        return self.facts.get("regions_are") == "genes"

    @property
    def unit(self) -> str:
        return "gene" if self.of_genes else "peak"

    @property
    def measure(self) -> str:
        return "expression" if self.of_genes else "accessibility"

    @property
    def group_noun(self) -> str:
        """The column that `--cell-type-column` names may hold anything, such as hours."""
        nouns = {"conditions": "condition", "clusters": "cluster"}
        if "type" in (self.facts.get("cell_type_column") or "type").lower():
            nouns["cell types"] = "cell type"
        return nouns.get(self.facts.get("grouped_by", ""), "group")

    def spoken(self, group: str) -> str:
        """In a sentence, a bare number needs its noun."""
        return group if any(map(str.isalpha, group)) else f"{self.group_noun} {group}"

    @cached_property
    def groups(self) -> list[str]:
        """Those of `--cell-type` first, and then by their strongest driver."""
        return list(dict.fromkeys([*self.asked_for, *self.drivers["group"]]))

    @cached_property
    def asked_for(self) -> list[str]:
        """The groups of `--cell-type`. A type may be split by condition, as "type, condition"."""
        groups = self.drivers["group"].unique()
        crossed = " and " in self.facts.get("grouped_by", "")
        types = [group.rpartition(", ")[0] if crossed else group for group in groups]
        named = Selection(cell_type=self.facts.get("cell_type")).cell_types
        wanted = match_names(named, set(types)).values()
        return [group for group, own in zip(groups, types, strict=True) if own in wanted]

    @cached_property
    def calls(self) -> pd.DataFrame:
        """The called pairs by rank. `genes` lists those of its regions that respond, best first."""
        calls = self.pairs[self.pairs["called"]]
        responding = (self.targets["gene"] != "") & (self.targets["score"] > 0)
        genes = self.targets[responding].groupby(PAIR)["gene"].unique().to_dict()
        own = [list(genes.get(pair, ())) for pair in zip(calls["tf_a"], calls["tf_b"], strict=True)]
        return calls.assign(genes=pd.Series(own, calls.index, object))

    @cached_property
    def raising(self) -> pd.DataFrame:
        """The called rows of the drivers whose sites go with a higher response in the group."""
        return self.drivers[self.drivers["called"] & (self.drivers["effect"] > 0)]
