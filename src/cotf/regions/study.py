"""What is tested: the peaks with their openness, or the genes with their RNA and linked peaks."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from cotf import journal
from cotf.errors import examples
from cotf.io.names import match_names
from cotf.regions.response import Pooled
from cotf.regions.sequence import Regions

# With fewer, the null's columns outnumber the regions that hold any one pair.
LEAST_REGIONS = 1000
_MOST_CHANCE = 0.02  # so this share of meaningless labellings is tested all the same


class NotTestable(Exception):
    """The data are sound, but too few for the test. The message gives the reason and the cure."""


@dataclass(frozen=True)
class Study:
    peaks: pd.DataFrame  # peak, chrom, start, end; in genome order, as in `regions.dna`
    links: pd.DataFrame  # `row` of the peak, and gene
    regions: Regions
    response: Pooled  # a feature for each region
    rna: Pooled | None
    of_genes: bool

    @classmethod
    def of(
        cls, peaks: pd.DataFrame, links: pd.DataFrame, atac: Pooled | None, rna: Pooled | None
    ) -> "Study":
        if not (measured := atac or rna):
            raise ValueError("The test across regions needs ATAC or RNA.")
        what = "peaks" if atac else "genes"
        journal.note(regions_are=what, groups=measured.groups, donors=len(measured.sums))
        if len(measured.groups) < 2:
            raise NotTestable(
                "The test across regions compares groups of cells, and there is only one. "
                "Give two or more cell types or conditions."
            )
        spelling = match_names(set(links["gene"]), rna.features, rna.ids) if rna else {}
        links = links.assign(gene=links["gene"].map(lambda gene: spelling.get(gene, gene)))
        varies = np.ptp(measured.means, axis=0) > 0
        if np.ptp(measured.levels, axis=1).max() < 1e-6:
            raise NotTestable(
                "The groups do not differ. Give two or more cell types or conditions."
            )
        if not atac and not spelling:
            raise NotTestable(
                f"The expression has no linked gene ({examples(links['gene'].unique(), 3)}); "
                f"it has {examples(measured.features, 3)}. Give --gtf, which pairs ids and symbols."
            )
        names = np.array(measured.features, object)
        if atac:
            journal.drop(what, "the same in every group", names[~varies])
            peaks = peaks[peaks["peak"].isin(names[varies])]
        else:
            journal.drop(what, "not expressed", set(links["gene"]) - set(names[varies]))
            links = links[links["gene"].isin(names[varies])]
            peaks = peaks[peaks["peak"].isin(links["peak"])]
        peaks = peaks.sort_values(["chrom", "start", "end", "peak"], ignore_index=True)
        links = links.assign(row=pd.Index(peaks["peak"]).get_indexer(links["peak"]))
        links = links.loc[links["row"] >= 0, ["row", "gene"]].drop_duplicates()
        tested = peaks["peak"] if atac else sorted(set(links["gene"]))
        journal.note(regions=len(tested))
        if len(tested) < LEAST_REGIONS:
            raise NotTestable(
                f"Too few regions: the test across regions needs {LEAST_REGIONS:,}, and there are "
                f"{len(tested):,} {what}. Give all of the genome's peaks or links."
            )
        if measured.chance > _MOST_CHANCE:
            raise NotTestable(
                "The groups differ no more than random sets of these cells do "
                f"(p = {measured.chance:.2g}). Check the cells' labels, or give more cells."
            )
        response = measured.only(pd.Index(names).get_indexer(tested))
        linked = None if atac else _linked(links, response.features, len(peaks))
        regions = Regions.of(peaks.pop("sequence").tolist(), linked)
        return cls(peaks, links, regions, response, rna, not atac)

    def table(self) -> pd.DataFrame:
        """The columns of `TESTED_REGIONS`."""
        rows = self._with_genes(self.peaks.assign(row=self.peaks.index, gc=self.regions.peak_gc))
        return rows.assign(level=self.response.levels.mean(axis=1)[rows["region"]])

    def placed(self, found: pd.DataFrame, response: np.ndarray) -> pd.DataFrame:
        """A pair's sites on the genome, with their genes and a score from the `response`."""
        rows = self._with_genes(found.rename(columns={"peak": "row"}))
        peaks = self.peaks.iloc[rows["row"]].reset_index(drop=True)
        shift = peaks["start"] - self.regions.dna.starts[rows["row"]]
        for side in "ab":
            rows[[f"start_{side}", f"end_{side}"]] += shift.to_numpy()[:, None]
            rows[f"strand_{side}"] = np.where(rows[f"reverse_{side}"], "-", "+").astype(object)
        score = rows["weight"] * response[rows["region"]]
        return rows.assign(peak=peaks["peak"], chrom=peaks["chrom"], score=score)

    def linked_rna(self) -> tuple[Pooled, sparse.csr_array] | None:
        """The linked genes' RNA and their (genes, peaks), if that can check a result of ATAC."""
        if self.of_genes or not self.rna or len({*self.rna.groups} & {*self.response.groups}) < 2:
            return None
        seen = pd.Index(self.rna.features).isin(self.links["gene"]) & self.rna.means.any(axis=0)
        if seen.sum() < LEAST_REGIONS / 4:  # it fits a tenth as many columns as the null
            return None
        rna = self.rna.only(np.flatnonzero(seen))
        return rna, _linked(
            self.links[self.links["gene"].isin(rna.features)], rna.features, len(self.peaks)
        )

    def _with_genes(self, rows: pd.DataFrame) -> pd.DataFrame:
        rows = rows.merge(self.links, on="row", how="left").fillna({"gene": ""})
        genes = pd.Index(self.response.features)
        return rows.assign(region=genes.get_indexer(rows["gene"]) if self.of_genes else rows["row"])


def _linked(links: pd.DataFrame, genes: list[str], n_peaks: int) -> sparse.csr_array:
    places = pd.Index(genes).get_indexer(links["gene"]), links["row"].to_numpy()
    return sparse.csr_array((np.ones(len(links)), places), (len(genes), n_peaks))
