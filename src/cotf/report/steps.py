"""The steps whose folders a report is made from."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from cotf.io.written import read_written
from cotf.report.record import Record
from cotf.tables import Table
from cotf.tables.validation import VERDICTS
from cotf.validation.verdicts import judge_pairs


@dataclass(frozen=True)
class Steps:
    record: Record
    folders: Mapping[str, Path]  # by the step that wrote each

    def validation(self, step: str, table: Table) -> pd.DataFrame:
        """A table of an optional step, without rows if it was not written."""
        return read_written(table, [self.folders[step]] if step in self.folders else [])

    @property
    def fdr(self) -> float:
        return self.record["settings"]["fdr"]

    @property
    def by_paper(self) -> bool:
        """The published method ranks by Shapley score, and has no effect, p or q."""
        return self.record["settings"].get("method") == "paper"

    @cached_property
    def all_verdicts(self) -> pd.DataFrame:
        """On the pairs of both tests. Without the folder of `cotf verdict`, they are made here."""
        if "verdict" in self.folders:
            return self.validation("verdict", VERDICTS)
        return judge_pairs(self.validation, self.fdr).sort_values(["q", "p"], ignore_index=True)
