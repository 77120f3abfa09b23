"""The peaks behind a test, and which of them hold a pair."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from cotf.data import ROW
from cotf.io.region_calls import RegionCalls
from cotf.io.scanned import Scan
from cotf.network.peaks import bound_peaks, holding, numbered_links

if TYPE_CHECKING:
    from cotf.binding.occupancy import Occupancy


class Peaks(ABC):
    """The peaks among which one test's calls are validated, numbered in the order of `table`."""

    table: pd.DataFrame  # peak, chrom, start, end
    links: pd.DataFrame  # peak, gene and the peak's number
    modelled: np.ndarray  # whether a call could have come from the peak
    tfs: pd.Index

    @property
    @abstractmethod
    def sites(self) -> "Occupancy | Sites":
        """`tf` is a position in `tfs`."""

    @property
    @abstractmethod
    def traits(self) -> np.ndarray:
        """(peaks, traits): what makes a peak hold more sites, variants and bound TFs alike."""

    @abstractmethod
    def holding(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Each gene and pair with those of the gene's peaks that have sites of both TFs."""

    def marked(self, links: pd.DataFrame) -> np.ndarray:
        """Whether each peak is in some links."""
        return np.bincount(links["number"], minlength=len(self.table)) > 0


class Sites(NamedTuple):
    peak: np.ndarray
    tf: np.ndarray
    start: np.ndarray
    end: np.ndarray


class RegionPeaks(Peaks):
    """All tested regions, with the sites of the called pairs. A peak's gene may be empty."""

    def __init__(self, regions: RegionCalls) -> None:
        self.table, number = regions.peaks, pd.Index(regions.peaks["peak"]).get_indexer
        self.links = regions.tested[["peak", "gene"]].assign(number=number(regions.tested["peak"]))
        self.targets = regions.targets.assign(number=number(regions.targets["peak"]))
        self.modelled = np.ones(len(self.table), bool)
        self.tfs = pd.Index(sorted({*self.targets["tf_a"], *self.targets["tf_b"]}), object)

    @cached_property
    def sites(self) -> Sites:
        def both(name: str) -> np.ndarray:
            return np.concatenate([self.targets[f"{name}_{side}"] for side in "ab"])

        peak = np.tile(self.targets["number"], 2)
        return Sites(peak, self.tfs.get_indexer(both("tf")), both("start"), both("end"))

    @cached_property
    def traits(self) -> np.ndarray:
        table = self.table
        n_genes = np.bincount(self.links["number"], self.links["gene"] != "", len(table))
        smooth = table[["gc", "level"]].to_numpy()
        counts = np.log1p(table["end"] - table["start"]), np.log1p(n_genes), n_genes > 0
        return np.column_stack([*counts, smooth, smooth**2]).astype(float)

    def holding(self, rows: pd.DataFrame) -> pd.DataFrame:
        return self.targets[[*ROW, "peak", "number"]].merge(rows[ROW].drop_duplicates())


class LinkedPeaks(Peaks):
    """The linked peaks, in the scan's order, with the sites of the expressed TFs."""

    def __init__(self, scan: Scan, genes: pd.DataFrame) -> None:
        self._scan, self.table = scan, scan.peaks
        self.tfs = pd.Index(sorted(genes["gene"][genes["tf"]]))
        self.bound = bound_peaks(scan, self.tfs)
        self.links = numbered_links(scan)
        self.modelled = self.marked(
            self.links[self.links["gene"].isin(genes["gene"][genes.target])]
        )

    @cached_property
    def sites(self) -> "Occupancy":
        from cotf.binding.occupancy import occupancy  # loads numba, which summaries do without

        return occupancy(self._scan, list(self.tfs))

    def holding(self, rows: pd.DataFrame) -> pd.DataFrame:
        return holding(rows, self.links, self.bound, self.tfs)

    @cached_property
    def traits(self) -> np.ndarray:
        n_genes = np.bincount(self.links["number"], minlength=len(self.table))
        counts = self.table["length"], self.sites.load(), n_genes
        make_up = self.table["gc"], self.table["cpg"], self.table["region"] == "promoter"
        return np.column_stack([*map(np.log1p, counts), *make_up]).astype(float)
