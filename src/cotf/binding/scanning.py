"""Step 1 of coTF-reg: the motif sites in the linked peaks, and what else describes a peak."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cotf import journal
from cotf.binding.dna import OTHER, C, G, count_neighbours, encode
from cotf.binding.sites import find_sites
from cotf.intervals import overlaps_any
from cotf.io.annotation import promoters
from cotf.io.motif_formats import Motif
from cotf.io.scanned import Scan
from cotf.settings.binding import ScanSettings
from cotf.tables.binding import PEAKS


def scan_peaks(
    peaks: pd.DataFrame,
    links: pd.DataFrame,
    motifs: Sequence[Motif],
    motif_table: pd.DataFrame,
    transcripts: pd.DataFrame | None,
    settings: ScanSettings,
) -> Scan:
    """Scan `peaks` (peak, chrom, start, end, upper-case sequence) against one background."""
    peaks = peaks.sort_values("peak", ignore_index=True)  # so that the sites come out in order
    dna = encode(peaks["sequence"].tolist())
    neighbours = count_neighbours(*dna)
    bases = neighbours[:, :OTHER].sum(axis=2)
    pooled = np.maximum(bases.sum(axis=0), 1)
    background = pooled / pooled.sum()
    matrices = [motif.counts for motif in motifs]
    matches = find_sites(dna, matrices, background, settings.motif_p, settings.threads)
    length = bases.sum(axis=1)
    peaks = peaks.assign(
        length=length,
        gc=(bases[:, C] + bases[:, G]) / length,
        cpg=neighbours[:, C, G] / length,
        region="" if transcripts is None else label_regions(peaks, transcripts),
    )
    links = links[links["peak"].isin(peaks["peak"])]
    journal.note(peaks=len(peaks), links=len(links), linked_genes=links["gene"].nunique())
    journal.note(motifs=len(motifs), sites=len(matches), background=background)
    sites = _on_genome(matches, peaks, motifs)
    peaks = peaks.sort_values([*PEAKS.order, "peak"], ignore_index=True)
    return Scan(peaks, links, motif_table, sites)


def label_regions(peaks: pd.DataFrame, transcripts: pd.DataFrame) -> np.ndarray:
    """A peak that overlaps any transcript's promoter is one; any other is an enhancer."""
    return np.where(overlaps_any(peaks, promoters(transcripts)), "promoter", "enhancer")


def _on_genome(matches: pd.DataFrame, peaks: pd.DataFrame, motifs: Sequence[Motif]) -> pd.DataFrame:
    peak, motif = matches["sequence"].to_numpy(), matches["motif"].to_numpy()
    start = peaks["start"].to_numpy()[peak] + matches["offset"]
    widths = np.array([it.counts.shape[1] for it in motifs])
    return pd.DataFrame(
        {
            "peak": pd.Categorical(peaks["peak"])[peak],
            "motif": pd.Categorical([it.id for it in motifs])[motif],
            "chrom": pd.Categorical(peaks["chrom"])[peak],
            "start": start,
            "end": start + widths[motif],
            "strand": pd.Categorical.from_codes(matches["reverse"].astype(np.int8), ["+", "-"]),
            "score": matches["score"],
        },
        copy=False,
    )
