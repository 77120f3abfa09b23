"""`cotf region-tests`: the test across regions, as one step."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cotf import journal
from cotf.cli.options import Outdir, file_option
from cotf.cli.prepare import LabelsPath
from cotf.cli.scan import LINKS_HELP, ExtraMotifs, Genome, Gtf, Motifs, MotifTfs, Peaks
from cotf.errors import InputError
from cotf.settings.binding import MotifSettings
from cotf.settings.expression import Selection
from cotf.settings.regions import RegionSettings
from cotf.tables.regions import CLUSTERS

AnyAtac = Annotated[
    Path | None, file_option("Openness of peaks in cells or samples: counts, or any other measure.")
]
AnyExpression = Annotated[
    Path | None, file_option("Expression, on any scale; or a multiome file that has the peaks too.")
]
AnyLinks = Annotated[Path | None, file_option(f"{LINKS_HELP} By default, by distance in --gtf.")]


def region_tests(
    genome: Genome,
    outdir: Outdir,
    settings: RegionSettings,
    choice: Selection,
    motif_settings: MotifSettings,
    atac: AnyAtac = None,
    expression: AnyExpression = None,
    links: AnyLinks = None,
    motifs: Motifs = None,
    extra_motifs: ExtraMotifs = None,
    motif_tfs: MotifTfs = None,
    gtf: Gtf = None,
    peaks: Peaks = None,
    labels: LabelsPath = None,
) -> None:
    """Find each group's driver TFs, and the pairs whose sites act beyond their single effects."""
    import pandas as pd

    from cotf.io.annotation import read_gene_names
    from cotf.io.folder import step
    from cotf.io.genome import read_sequences
    from cotf.io.links import read_links
    from cotf.io.motifs import read_motifs
    from cotf.io.multiome import read_starts
    from cotf.io.peaks import read_all_peaks
    from cotf.io.results import write_table
    from cotf.linking.distance import link_by_distance
    from cotf.regions.analysis import find_region_pairs
    from cotf.regions.peaks import carry_links, measured_peaks
    from cotf.regions.reading import read_measured

    if not (atac or expression):
        raise InputError("There is nothing to test. Give --atac, or --expression with --links.")
    inputs = {"atac": atac, "expression": expression, "links": links, "genome": genome}
    inputs |= {"motifs": motifs, "extra_motifs": extra_motifs, "motif_tfs": motif_tfs}
    inputs |= {"gtf": gtf, "peaks": peaks, "labels": labels}
    with step("region_tests", outdir, settings, inputs) as folder:
        journal.note(**asdict(choice), **asdict(motif_settings))
        matrices, binders = read_motifs(motifs, extra_motifs, motif_tfs, motif_settings.motif_taxon)
        linked = read_links(links, peaks, motif_settings.min_link_score, gtf) if links else None
        known = {*binders["tf"], *(() if linked is None else linked["gene"])}
        symbols = read_gene_names(gtf) if gtf else {}
        measured = read_measured(atac, expression, labels, choice, known, symbols, settings.seed)
        if measured.atac and measured.atac_file:
            regions = measured_peaks(measured.atac.features, measured.atac_file)
        elif linked is not None:
            regions = linked.drop_duplicates("peak")[["peak", "chrom", "start", "end"]]
        elif peaks and gtf:
            regions = read_all_peaks(peaks).drop_duplicates("peak")
        else:
            raise InputError("has no peaks. Give --links or --atac too.", expression)
        if linked is None and gtf:
            linked = link_by_distance(regions, read_starts(gtf, regions, None), None)
        genes = pd.DataFrame(columns=["peak", "gene"])
        if linked is not None:
            genes = carry_links(linked, regions, links or gtf or genome)
        data = read_sequences(genome, regions), genes, measured.atac, measured.rna
        tables = find_region_pairs(*data, matrices, binders, settings, measured.first)
        if measured.clusters is not None:
            tables[CLUSTERS] = measured.clusters
        for table, rows in tables.items():
            write_table(table, rows, folder)
