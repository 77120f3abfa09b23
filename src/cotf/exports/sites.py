"""Binding sites as the six columns of BED."""

import numpy as np
import pandas as pd

from cotf.data import PAIR
from cotf.io.scanned import Scan
from cotf.network.peaks import bound_peaks, holding, numbered_links, site_peaks

_SCORE_A_LOG_ODDS, _TOP_SCORE = 50, 1000


def bed_of_sites(scan: Scan, genes: pd.DataFrame, calls: pd.DataFrame | None) -> pd.DataFrame:
    """The sites of the run's TFs, or only those behind some `calls`. Each is named by its TF."""
    tfs = pd.Index(genes["gene"][genes["tf"]])
    wanted = np.full((len(scan.peaks), len(tfs)), calls is None)
    if calls is not None:
        held = holding(calls, numbered_links(scan), bound_peaks(scan, tfs), tfs)
        for member in PAIR:
            wanted[held["number"], tfs.get_indexer(held[member])] = True
    peak, tf, site = _sites_of(scan, tfs, wanted)
    start, end, score = (scan.sites[name].to_numpy()[site] for name in ("start", "end", "score"))
    # Sites run to millions, so their text stays coded until they are sorted.
    bed = pd.DataFrame(
        {
            "chrom": pd.Categorical(scan.peaks["chrom"]).take(peak),
            "start": start,
            "end": end,
            "name": pd.Categorical(tfs.str.replace(r"\s", "_", regex=True)).take(tf),
            "score": (_SCORE_A_LOG_ODDS * score).round().clip(0, _TOP_SCORE).astype(int),
            "strand": pd.Categorical(scan.sites["strand"], ["+", "-"]).take(site),
        },
        copy=False,
    )
    return _best_of_each_place(bed).astype(dict.fromkeys(("chrom", "name", "strand"), object))


def with_target_sites(bed: pd.DataFrame | None, targets: pd.DataFrame) -> pd.DataFrame:
    """Adds the two sites of each row of `TARGETS`. They have no log odds, so their score is 0."""
    parts = [
        pd.DataFrame(
            {
                "chrom": targets["chrom"],
                "start": targets[f"start_{side}"],
                "end": targets[f"end_{side}"],
                "name": targets[f"tf_{side}"].str.replace(r"\s", "_", regex=True),
                "score": 0,
                "strand": targets[f"strand_{side}"],
            }
        )
        for side in "ab"
    ]
    coded = {"chrom": "category", "name": "category", "strand": pd.CategoricalDtype(["+", "-"])}
    joined = pd.concat([bed, *parts], ignore_index=True).astype(coded)
    return _best_of_each_place(joined).astype(dict.fromkeys(coded, object))


def _sites_of(scan: Scan, tfs: pd.Index, wanted: np.ndarray) -> tuple[np.ndarray, ...]:
    """The peak, the TF and the row of each site that `wanted`, of (peaks, tfs), asks for."""
    peak, of_motif = site_peaks(scan), scan.sites.groupby("motif", observed=False).indices
    found = [np.empty((3, 0), np.int32)]
    for motif, tf in zip(scan.motifs["motif"], tfs.get_indexer(scan.motifs["tf"]), strict=True):
        if tf >= 0 and motif in of_motif:
            site = of_motif[motif][wanted[peak[of_motif[motif]], tf]]
            found.append(np.array([peak[site], np.full(len(site), tf), site], np.int32))
    return tuple(np.hstack(found))


def _best_of_each_place(bed: pd.DataFrame) -> pd.DataFrame:
    """Sorted. Peaks may overlap, and a TF's motifs may match one stretch: the best match stays."""
    chrom, name, strand = (bed[text].cat.codes.to_numpy() for text in ("chrom", "name", "strand"))
    place = strand, name, bed["end"].to_numpy(), bed["start"].to_numpy(), chrom
    order, first = np.lexsort((-bed["score"], *place)), np.arange(len(bed)) == 0
    for key in place:
        first[1:] |= np.diff(key[order]) != 0
    return bed.take(order[first]).reset_index(drop=True)
