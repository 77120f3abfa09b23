"""The results of the test across regions, as the steps after it read them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from cotf.io.results import read_result
from cotf.tables.regions import DRIVERS, REGION_PAIRS, REGION_TFS, TARGETS, TESTED_REGIONS


@dataclass(frozen=True)
class RegionCalls:
    folder: Path

    @cached_property
    def pairs(self) -> pd.DataFrame:
        return read_result(REGION_PAIRS, self.folder)

    @property
    def called(self) -> pd.DataFrame:
        return self.pairs[self.pairs["called"]]

    @cached_property
    def drivers(self) -> pd.DataFrame:
        return read_result(DRIVERS, self.folder)

    @cached_property
    def targets(self) -> pd.DataFrame:
        return read_result(TARGETS, self.folder)

    @cached_property
    def tested(self) -> pd.DataFrame:
        return read_result(TESTED_REGIONS, self.folder)

    @cached_property
    def peaks(self) -> pd.DataFrame:
        """The rows of `tested`, one for each peak."""
        return self.tested.drop(columns="gene").drop_duplicates("peak", ignore_index=True)

    @cached_property
    def tfs(self) -> pd.DataFrame:
        return read_result(REGION_TFS, self.folder).set_index("tf")

    @cached_property
    def genes(self) -> pd.DataFrame:
        """The motifs' TFs and the linked genes, with the first four columns of `GENES`."""
        tfs = self.tfs
        linked = pd.Index(self.tested["gene"].unique()).drop("", errors="ignore")
        names = tfs.index.union(linked)
        ids = tfs["gene_id"].reindex(names, fill_value="").to_numpy()
        roles = {"tf": names.isin(tfs.index), "target": names.isin(linked)}
        return pd.DataFrame({"gene": names, "gene_id": ids, **roles})
