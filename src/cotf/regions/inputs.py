"""The files of the test across regions, read into the objects that it takes."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from cotf.errors import InputError
from cotf.io.annotation import read_gene_names
from cotf.io.genome import read_sequences
from cotf.io.links import read_links
from cotf.io.multiome import read_starts
from cotf.io.peaks import read_all_peaks
from cotf.linking.distance import link_by_distance
from cotf.regions.peaks import carry_links, measured_peaks
from cotf.regions.reading import Measured, read_measured
from cotf.settings.expression import Selection
from cotf.settings.regions import RegionSettings


@dataclass(frozen=True)
class RegionFiles:
    genome: Path
    atac: Path | None
    expression: Path | None
    links: Path | None
    gtf: Path | None
    peaks: Path | None
    labels: Path | None

    def read(
        self, tfs: Collection[str], choice: Selection, settings: RegionSettings, least_score: float
    ) -> tuple[pd.DataFrame, pd.DataFrame, Measured]:
        """The peaks with their DNA, their genes, and the groups' levels."""
        if not (self.atac or self.expression):
            raise InputError("There is nothing to test. Give --atac, or --expression with --links.")
        links = read_links(self.links, self.peaks, least_score, self.gtf) if self.links else None
        known = {*tfs, *(() if links is None else links["gene"])}
        symbols = read_gene_names(self.gtf) if self.gtf else {}
        files = self.atac, self.expression, self.labels
        measured = read_measured(*files, choice, known, symbols, settings.seed)
        if measured.atac and measured.atac_file:
            peaks = measured_peaks(measured.atac.features, measured.atac_file)
        elif links is not None:
            peaks = links.drop_duplicates("peak")[["peak", "chrom", "start", "end"]]
        elif self.peaks and self.gtf:
            peaks = read_all_peaks(self.peaks).drop_duplicates("peak")
        else:
            raise InputError("has no peaks. Give --links or --atac too.", self.expression)
        if links is None and self.gtf:
            starts = read_starts(self.gtf, peaks, None)
            links = link_by_distance(peaks, starts, settings.link_distance)
        genes = pd.DataFrame(columns=["peak", "gene"])
        if links is not None:
            genes = carry_links(links, peaks, self.links or self.genome)
        return read_sequences(self.genome, peaks), genes, measured
