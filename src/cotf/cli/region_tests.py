"""`cotf region-tests`: the test across regions, as one step."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cotf import journal
from cotf.cli.options import Outdir, file_option
from cotf.cli.prepare import LabelsPath
from cotf.cli.scan import LINKS_HELP, ExtraMotifs, Genome, Gtf, Motifs, MotifTfs, Peaks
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
    from cotf.io.folder import step
    from cotf.io.motifs import read_motifs
    from cotf.io.results import write_table
    from cotf.regions.analysis import find_region_pairs
    from cotf.regions.inputs import RegionFiles

    files = RegionFiles(genome, atac, expression, links, gtf, peaks, labels)
    inputs = asdict(files) | {
        "motifs": motifs,
        "extra_motifs": extra_motifs,
        "motif_tfs": motif_tfs,
    }
    with step("region_tests", outdir, settings, inputs) as folder:
        journal.note(**asdict(choice), **asdict(motif_settings))
        matrices, binders = read_motifs(motifs, extra_motifs, motif_tfs, motif_settings.motif_taxon)
        least_score = motif_settings.min_link_score
        regions, genes, measured = files.read(set(binders["tf"]), choice, settings, least_score)
        data = regions, genes, measured.atac, measured.rna
        tables = find_region_pairs(*data, matrices, binders, settings, measured.first)
        if measured.clusters is not None:
            tables[CLUSTERS] = measured.clusters
        for table, rows in tables.items():
            write_table(table, rows, folder)
