"""Co-binding beside TF-COMB: from sites in memory to a test of every pair.

TF-COMB counts the pairs, and compares them with 50 shuffles on all cores, as it does by default.
It is timed on a fifth of the peaks and scaled, without the making of its objects.
"""

import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks.cobinding import cobinding_of, jaspar_motifs, scan_dna
from benchmarks.peers import Race
from cotf.parallel import cores
from cotf.simulation.dna import random_peak
from cotf.statistics import generator

_PART = 5


def races(data: Path | None, n_peaks: int = 100_000) -> Iterator[Race]:
    motifs, binders = jaspar_motifs()
    # TF-COMB takes each motif for a TF, and knows no families.
    binders = binders.assign(tf=binders["motif"], family="").drop_duplicates("motif")
    rng = generator(0, "cobinding")
    peaks = [random_peak(rng) for _ in range(n_peaks)]
    cobinding_of(scan_dna(peaks[:10], motifs, binders), "cotf")  # loads the kernels
    scan = scan_dna(peaks, motifs, binders)
    start = time.perf_counter()
    pairs = len(cobinding_of(scan, "cotf"))
    seconds = time.perf_counter() - start
    part = scan.sites[scan.sites["peak"].isin(scan.peaks["peak"][::_PART])]
    peer_seconds, peer_pairs = _time_tfcomb(part)
    work = f"co-binding, {n_peaks:,} peaks x {len(motifs)} motifs"
    quality = f"{pairs:,} and {peer_pairs:,} pairs tested"
    yield Race(work, "TF-COMB", seconds, _PART * peer_seconds, quality)


def _time_tfcomb(sites: pd.DataFrame) -> tuple[float, int]:
    with warnings.catch_warnings(action="ignore"):
        from tfcomb import CombObj
        from tfcomb.utils import OneTFBS
        from tobias.utils.regions import RegionList

    peer = CombObj(verbosity=0)
    rows = sites[["chrom", "start", "end", "motif", "score", "strand"]].itertuples(index=False)
    peer.TFBS, peer.TF_names = RegionList(map(OneTFBS, rows)), sorted(set(sites["motif"]))
    start = time.perf_counter()
    peer.count_within(threads=cores(0))
    return time.perf_counter() - start, len(peer.zscore) * (len(peer.zscore) - 1) // 2
