"""The peaks of the test across regions, and the genes that are linked to them."""

from pathlib import Path

import pandas as pd

from cotf.errors import InputError
from cotf.intervals import overlapping_pairs
from cotf.io.delimited import Columns
from cotf.io.links import LONGEST_PEAK, MOST_BASES, MOST_PEAKS, count_bases
from cotf.io.peaks import SPAN, on_chromosomes, parse_peaks


def measured_peaks(names: list[str], path: Path) -> pd.DataFrame:
    """Peak, chrom, start and end of the features of an ATAC file."""
    peaks = parse_peaks(Columns(path, pd.DataFrame({"peak": names})))
    longest, bases = (peaks["end"] - peaks["start"]).max(), count_bases(peaks)
    if len(peaks) > MOST_PEAKS or bases > MOST_BASES or longest > LONGEST_PEAK:
        raise InputError(
            f"has {len(peaks):,} peaks of {bases:,} bases in all, and the limits are "
            f"{MOST_PEAKS:,} and {MOST_BASES:,}, and {LONGEST_PEAK:,} for one. "
            "Give called peaks, not bins of the whole genome.",
            path,
        )
    return peaks


def carry_links(links: pd.DataFrame, peaks: pd.DataFrame, path: Path) -> pd.DataFrame:
    """Peak and gene, for `peaks`. A link of another set of peaks goes to those that it overlaps."""
    links = on_chromosomes(links, peaks["chrom"].unique(), path)[[*SPAN, "gene"]]
    links = links.merge(peaks[["peak", *SPAN]], on=SPAN, how="left")
    same, other = links.dropna(subset="peak"), links[links["peak"].isna()]
    if len(other):
        link, peak = overlapping_pairs(other, peaks)
        other = other.iloc[link].assign(peak=peaks["peak"].to_numpy()[peak])
    return pd.concat([same, other])[["peak", "gene"]]
