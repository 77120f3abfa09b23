"""The folders from which a later step takes its calls: those of one test, or of both."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from cotf import journal
from cotf.errors import InputError
from cotf.io.interactions import read_calls
from cotf.io.key_tfs import match_key_tfs
from cotf.io.region_calls import RegionCalls
from cotf.io.results import read_result
from cotf.io.scanned import gene_spellings
from cotf.network.edges import join_edges, region_edges
from cotf.settings import flag
from cotf.tables.cooperation import PAIRS
from cotf.tables.expression import GENES
from cotf.tables.network import CELL_EDGE, NETWORK
from cotf.tables.regions import REGION_PAIRS


class CellFolders(NamedTuple):
    calls: Path
    prepared: Path
    scanned: Path


@dataclass(frozen=True)
class Sources:
    cells: CellFolders | None
    regions: RegionCalls | None

    @classmethod
    def of(cls, regions: Path | None, calls: Path | None, **others: Path | None) -> "Sources":
        """`others` are the further folders of the test across cells that the step needs.

        A finished run, given as `calls`, holds the results of each test that it ran.
        """
        if calls and (calls / REGION_PAIRS.file).exists():
            regions, calls = regions or calls, calls if (calls / PAIRS.file).exists() else None
        if not (calls or regions):
            raise InputError("There are no calls to read. Give --calls, --regions or both.")
        given = {name: folder for name, folder in others.items() if folder}
        if calls and (lacking := [flag(name) for name in others if name not in given]):
            raise InputError(f"holds calls across cells. Give {' and '.join(lacking)} too.", calls)
        cells = (
            CellFolders(calls, given["prepared"], given.get("scanned", calls)) if calls else None
        )
        return cls(cells, RegionCalls(regions) if regions else None)

    @cached_property
    def validated_regions(self) -> RegionCalls | None:
        """Without a call, the regions are validated only if there is nothing else."""
        if not self.regions or (self.cells and self.regions.called.empty):
            return None
        if self.regions.peaks.empty:
            raise InputError("holds no tested region, so nothing to validate.", self.regions.folder)
        return self.regions

    @cached_property
    def cell_genes(self) -> pd.DataFrame:
        return read_result(GENES, self.cells.prepared) if self.cells else GENES.empty()

    @cached_property
    def genes(self) -> pd.DataFrame:
        """Gene, gene_id, and whether it is a `tf` or a `target` in a test that has the calls."""
        if not self.regions or (self.cells and self.regions.called.empty):
            return self.cell_genes
        both = pd.concat([self.cell_genes[self.regions.genes.columns], self.regions.genes])
        roles = {"gene_id": "first", "tf": "any", "target": "any"}
        return both.groupby("gene", as_index=False).agg(roles)

    @cached_property
    def cell_edges(self) -> pd.DataFrame:
        return read_calls(self.cells.calls, CELL_EDGE) if self.cells else NETWORK.empty()

    @cached_property
    def edges(self) -> pd.DataFrame:
        """The rows of `NETWORK`."""
        found = self.regions and region_edges(self.regions.pairs, self.regions.targets)
        return join_edges(self.cell_edges, NETWORK.empty() if found is None else found)

    def key_tfs(self, names: list[str]) -> list[str]:
        """The names that can be used. The journal gets the others, each with its reason.

        Only the test across cells lists all genes, and so can tell a misspelled name.
        """
        if self.cells:
            named = set(match_key_tfs(names, self.genes))
        else:
            matched = gene_spellings(names, self.genes[self.genes["tf"]])
            journal.drop("TFs of --key-tfs", "no motif has this name", {*names} - {*matched})
            named = set(matched.values())
        named &= set(self.genes["gene"][self.genes["tf"]])
        return sorted(named - self._without_rna(named))

    def _without_rna(self, names: set[str]) -> set[str]:
        """Those that would get their family's pair although the RNA speaks for another member."""
        if not self.regions or self.regions.tfs["rna"].isna().all():
            return set()
        tfs = self.regions.tfs
        rna = tfs["rna"][tfs.index.isin(names) & (tfs["named_as"] != tfs.index)]
        absent, silent = rna.index[rna.isna()], rna.index[rna == 0]
        journal.drop("TFs of --key-tfs", "not in the expression file", absent)
        journal.drop("TFs of --key-tfs", "not expressed", silent)
        return {*absent, *silent}
