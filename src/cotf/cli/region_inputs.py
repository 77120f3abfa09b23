"""Read the inputs of the test across regions, as `cotf region-tests` does."""

from types import SimpleNamespace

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


def read_regions(
    given: SimpleNamespace, tfs: set[str]
) -> tuple[pd.DataFrame, pd.DataFrame, Measured]:
    """The peaks with their DNA, their genes, and the groups' levels. `given` is that of `run`."""
    links, peaks, gtf = given.links, given.peaks, given.gtf
    linked = read_links(links, peaks, given.scanning.min_link_score, gtf) if links else None
    known = {*tfs, *(() if linked is None else linked["gene"])}
    files = given.atac, given.expression, given.labels
    symbols = read_gene_names(gtf) if gtf else {}
    measured = read_measured(*files, given.preparing, known, symbols, given.region_settings.seed)
    if measured.atac and measured.atac_file:
        regions = measured_peaks(measured.atac.features, measured.atac_file)
    elif linked is not None:
        regions = linked.drop_duplicates("peak")[["peak", "chrom", "start", "end"]]
    elif peaks and gtf:
        regions = read_all_peaks(peaks).drop_duplicates("peak")
    else:
        raise InputError("has no peaks. Give --links or --atac too.", given.expression)
    if linked is None and gtf:
        linked = link_by_distance(regions, read_starts(gtf, regions, None), None)
    genes = pd.DataFrame(columns=["peak", "gene"])
    if linked is not None:
        genes = carry_links(linked, regions, links or gtf)
    return read_sequences(given.genome, regions), genes, measured
