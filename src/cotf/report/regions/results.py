"""What the report of the test across regions is made from."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pandas as pd

from cotf.data import PAIR
from cotf.io.results import read_result
from cotf.report.record import Record
from cotf.settings.expression import Selection
from cotf.tables.regions import DRIVERS, PAIR_RESPONSES, REGION_PAIRS, REGION_TFS, TARGETS

STEP = "region_tests"


@dataclass(frozen=True)
class Regions:
    drivers: pd.DataFrame
    pairs: pd.DataFrame
    responses: pd.DataFrame
    targets: pd.DataFrame
    tfs: pd.DataFrame
    record: Record

    @classmethod
    def read(cls, folder: Path, record: Record) -> Self:
        tables = DRIVERS, REGION_PAIRS, PAIR_RESPONSES, TARGETS, REGION_TFS
        drivers, pairs, responses, targets, tfs = (read_result(it, folder) for it in tables)
        return cls(drivers, pairs, responses, targets, tfs, record)

    @property
    def facts(self) -> dict[str, Any]:
        return self.record["facts"][STEP]

    @property
    def fdr(self) -> float:
        return self.record["settings"]["fdr"]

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
        nouns = {"cell types": "cell type", "conditions": "condition", "clusters": "cluster"}
        return nouns.get(self.facts.get("grouped_by", ""), "group")

    @cached_property
    def groups(self) -> list[str]:
        """Those of `--cell-type` first, and then by their strongest driver."""
        return self.drivers["group"].unique().tolist()

    @property
    def asked_for(self) -> list[str]:
        return self.groups[: len(Selection(cell_type=self.facts.get("cell_type")).cell_types)]

    @cached_property
    def calls(self) -> pd.DataFrame:
        """The called pairs by rank. `genes` lists each one's linked genes, the best first."""
        calls = self.pairs[self.pairs["called"]]
        genes = self.targets[self.targets["gene"] != ""].groupby(PAIR)["gene"].unique().to_dict()
        own = [list(genes.get(pair, ())) for pair in zip(calls["tf_a"], calls["tf_b"], strict=True)]
        return calls.assign(genes=pd.Series(own, calls.index, object))

    @cached_property
    def raising(self) -> pd.DataFrame:
        """The called rows of the drivers whose sites go with a higher response in the group."""
        return self.drivers[self.drivers["called"] & (self.drivers["effect"] > 0)]
