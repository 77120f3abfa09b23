"""What the report of the test across cells is made from."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import pandas as pd

from cotf.data import PAIR
from cotf.io.prepared import read_cells, read_samples
from cotf.io.results import read_blocks, read_result
from cotf.io.scanned import Scan, read_scan
from cotf.io.written import read_stored
from cotf.network.pairs import best_first
from cotf.report.digest import COLUMNS, Digest, surest_first
from cotf.report.record import Record
from cotf.report.steps import Steps
from cotf.report.surfaces import Responses
from cotf.tables.binding import COBINDING
from cotf.tables.cooperation import DECOYS, INTERACTIONS, PAIRS
from cotf.tables.expression import GENES
from cotf.tables.nets import MODELS
from cotf.tables.network import KEY_PAIRS

MOST_OPENED = 3_000  # pairs whose targets are on the page


@dataclass(frozen=True)
class Results(Steps):
    pairs: pd.DataFrame
    decoys: pd.DataFrame
    models: pd.DataFrame
    key_pairs: pd.DataFrame
    cobinding: pd.DataFrame
    genes: pd.DataFrame
    scan: Scan

    @classmethod
    def read(cls, folders: Mapping[str, Path], record: Record) -> Self:
        calls, network = folders["call"], folders["network"]
        genes = read_result(GENES, folders["prepare"], ["gene", "gene_id", "tf", "target"])
        return cls(
            pairs=read_result(PAIRS, calls),
            decoys=read_result(DECOYS, calls, ["p", "called"]),
            models=read_result(MODELS, calls),
            key_pairs=read_stored(KEY_PAIRS, network),
            cobinding=read_result(COBINDING, folders["cobind"], [*PAIR, "q"]),
            genes=genes,
            scan=read_scan(folders["scan"], genes),
            record=record,
            folders=folders,
        )

    @property
    def unit(self) -> str:
        """What a row of `responses` is. Rows that were not pooled may be cells or bulk samples."""
        if not self.record["facts"]["prepare"].get("pooled"):
            return "sample"
        return "metacell" if self.by_paper else "cell"

    @property
    def key_tfs(self) -> list[str]:
        """Those that the user named."""
        return self.key_pairs.tf.tolist() if self.record["settings"]["key_tfs"] else []

    @cached_property
    def tfs(self) -> pd.Index:
        return pd.Index(sorted(self.genes.gene[self.genes.tf]), dtype=object)

    @cached_property
    def responses(self) -> Responses:
        read = read_samples if self.by_paper else read_cells
        return Responses.of(read(self.folders["prepare"]))

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """On the candidates across cells, from the best down, with what `pairs.tsv` says."""
        own = best_first(self.pairs).rename(columns={"q": "cells_q"})
        verdicts = self.all_verdicts.drop(columns="cells_q")
        ranked = own[[*PAIR, "called", "n_called", "cells_q"]].merge(verdicts)
        return ranked.sort_values("cells_q", kind="stable", ignore_index=True)

    @cached_property
    def both_tests(self) -> bool:
        return "region_tests" in self.folders and bool(self.all_verdicts["regions_q"].count())

    @cached_property
    def digest(self) -> Digest:
        # A pair of --pairs is a candidate at every gene but its own two.
        everywhere = self.pairs[self.pairs.n_genes >= len(self.models) - 2]
        followed = self.verdicts.head(MOST_OPENED), self.key_pairs, everywhere
        blocks = read_blocks(INTERACTIONS, self.folders["call"], COLUMNS)
        return Digest(blocks, self.tfs, pd.concat([pairs[PAIR] for pairs in followed]))

    @cached_property
    def calls(self) -> pd.DataFrame:
        """The called rows: pair by pair from the best, and within each the surest first."""
        return self.verdicts[PAIR].merge(surest_first(self.digest.calls))
