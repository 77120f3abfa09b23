"""`cotf link`."""

import sys
from pathlib import Path
from typing import Annotated

from cotf import journal
from cotf.cli.options import Outdir, file_option
from cotf.cli.prepare import LabelsPath
from cotf.cli.scan import LINKS_HELP, Gtf, Peaks
from cotf.errors import InputError
from cotf.settings.expression import Selection
from cotf.settings.linking import LinkSettings
from cotf.tables.linking import PEAK_LINKS

OptionalLinks = Annotated[Path | None, file_option(f"{LINKS_HELP} By default, cotf makes them.")]
Atac = Annotated[
    Path | None, file_option("ATAC counts of the same cells, if the expression file lacks them.")
]


def link(
    outdir: Outdir,
    settings: LinkSettings,
    choice: Selection,
    gtf: Gtf = None,
    peaks: Peaks = None,
    expression: Annotated[Path | None, file_option("Expression, with or without peaks.")] = None,
    atac: Atac = None,
    genome: Annotated[Path | None, file_option("The genome's FASTA, for ATAC counts.")] = None,
    labels: LabelsPath = None,
) -> None:
    """Link peaks to genes: by correlation if there are paired ATAC counts, or else by distance."""
    from cotf.io.annotation import read_gene_names, read_genes
    from cotf.io.expression import read_expression
    from cotf.io.folder import step
    from cotf.io.multiome import find_peaks, read_paired, read_starts
    from cotf.io.results import write_table
    from cotf.linking.correlation import link_by_correlation
    from cotf.linking.distance import link_by_distance, pairs_to_test

    inputs = {"expression": expression, "atac": atac, "labels": labels}
    inputs |= {"gtf": gtf, "peaks": peaks, "genome": genome}
    with step("link", outdir, settings, inputs) as folder:
        found, counted = find_peaks(expression, atac, peaks)
        cells, symbols = None, read_gene_names(gtf) if gtf else {}
        if expression:
            genes = read_genes(gtf) if gtf else set()
            with journal.keeping():  # `cotf prepare` tells what reading drops
                cells = read_expression(expression, choice, genes, labels, symbols)
        starts = read_starts(gtf, found, cells)
        if not counted:
            links = link_by_distance(found, starts, settings.link_distance)
        elif cells and genome:
            paired = read_paired(cells, labels, choice, counted, found, genome)
            pairs = pairs_to_test(found, starts, settings.link_distance)
            links = link_by_correlation(paired, pairs, settings)
        else:
            raise InputError("holds ATAC counts. Give --expression and --genome too.", counted)
        journal.note(links=len(links), linked_genes=links["gene"].nunique())
        write_table(PEAK_LINKS, links.reindex(columns=PEAK_LINKS.names), folder)
    if links.empty:
        print(
            "cotf: no peak correlates with a gene beyond chance, so there is no link. "
            "`cotf link --peaks` links by distance; give its table as --links.",
            file=sys.stderr,
        )
