"""`cotf export`: the results as GraphML, BED, MultiQC content and AnnData."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cotf import journal
from cotf.cli.options import AnyCalls, AnyPrepared, AnyScanned, Outdir, Regions, file_option
from cotf.cli.prepare import LabelsPath
from cotf.errors import InputError, examples
from cotf.settings.exports import ExportSettings
from cotf.tables.binding import SITES
from cotf.tables.cooperation import DECOYS, PAIRS
from cotf.tables.nets import MODELS

if TYPE_CHECKING:
    from anndata import AnnData
    from numpy import ndarray
    from pandas import DataFrame

    from cotf.cli.sources import Sources

EXPORTS = GRAPH, BED, MULTIQC, ACTIVITY = (
    "network.graphml",
    "sites.bed",
    "cotf_mqc.json",
    "pair_activity.h5ad",
)


def export(
    outdir: Outdir,
    settings: ExportSettings,
    scanned: AnyScanned = None,
    prepared: AnyPrepared = None,
    calls: AnyCalls = None,
    regions: Regions = None,
    expression: Annotated[Path | None, file_option("The cells, for `--pair-activity`.")] = None,
    labels: LabelsPath = None,
) -> None:
    """Write the network for Cytoscape, the sites for a genome browser, and a row for MultiQC."""
    from networkx import write_graphml_xml

    from cotf.cli.sources import Sources
    from cotf.exports.graph import cooperation_graph
    from cotf.io.folder import step, write_json

    if settings.pair_activity and not expression:
        raise InputError("--pair-activity needs --expression. Give it too.")
    found = Sources.of(regions, calls, scanned=scanned, prepared=prepared)
    cells = {"expression": expression, "labels": labels} if settings.pair_activity else {}
    with step("export", outdir, settings, cells) as folder:
        graph = cooperation_graph(found.edges, found.genes)
        write_graphml_xml(graph, folder / GRAPH, named_key_ids=True)
        bed = read_bed(found, settings.bed_sites == "called")
        bed.to_csv(folder / BED, sep="\t", header=False, index=False)
        write_json(folder / MULTIQC, _multiqc(found))
        if expression and settings.pair_activity and found.cells:
            from cotf.io.h5ad import write_h5ad

            given = expression, labels, found.cells.prepared, found.cell_edges
            activity, blocks = _activity_in_blocks(*given)
            write_h5ad(activity, folder / ACTIVITY, blocks)
        elif settings.pair_activity:
            journal.drop("options", "they need the test across cells", ["--pair-activity"])


def _multiqc(found: "Sources") -> dict[str, Any]:
    from cotf.cli.left_out import facts_of
    from cotf.exports.multiqc import cell_figures, custom_content, region_figures
    from cotf.io.claims import read_record
    from cotf.io.results import read_result

    name, figures = "cotf", dict[str, Any]()
    if found.regions and not found.cells:
        folder = found.regions.folder
        record = read_record(folder / "region_tests.json") or read_record(folder / "run.json")
        inputs = record.get("inputs", {})
        measured = inputs.get("atac") or inputs.get("expression") or {"file": name}
        facts = facts_of("region_tests", [folder])
        name = " ".join(filter(None, (measured["file"].partition(".")[0], facts.get("condition"))))
    if found.cells:
        calls, prepared, _ = found.cells
        preparation = json.loads((prepared / "prepare.json").read_bytes())
        models, decoys = read_result(MODELS, calls), read_result(DECOYS, calls, ["called"])
        pairs = read_result(PAIRS, calls)
        name, figures = cell_figures(preparation, found.cell_genes, models, pairs, decoys)
    if found.regions and len(found.regions.drivers):
        figures = region_figures(found.regions) | figures
    return custom_content(name, figures)


def read_bed(found: "Sources", called: bool) -> "DataFrame":
    from cotf.exports.sites import bed_of_sites, with_target_sites
    from cotf.io.results import read_coded
    from cotf.io.scanned import read_scan

    bed = None
    if found.cells:
        genes, scanned = found.cell_genes, found.cells.scanned
        scan = read_scan(scanned, genes)
        # The table has the rows of the arrays, and only what those lack is read from its text.
        sites = scan.sites.join(read_coded(SITES, scanned, ["strand", "score"]))
        bed = bed_of_sites(replace(scan, sites=sites), genes, found.cell_edges if called else None)
    if found.regions and (bed is None or len(found.regions.targets)):
        return with_target_sites(bed, found.regions.targets)
    return bed


def read_activity(
    expression: Path, labels: Path | None, prepared: Path, calls: "DataFrame"
) -> "AnnData":
    import numpy as np

    activity, blocks = _activity_in_blocks(expression, labels, prepared, calls)
    activity.X = np.concatenate(list(blocks))
    return activity


def _activity_in_blocks(
    expression: Path, labels: Path | None, prepared: Path, calls: "DataFrame"
) -> tuple["AnnData", Iterator["ndarray"]]:
    from cotf.exports.activity import score_activity
    from cotf.io.expression import read_expression
    from cotf.io.prepared import read_prepare_settings, read_samples

    samples, choice = read_samples(prepared), read_prepare_settings(prepared)
    with journal.keeping():  # `prepare` has told what reading drops
        cells = read_expression(expression, choice, samples.genes, labels)
    if missing := sorted(set(calls["gene"]) - set(cells.genes)):
        message = f"lacks the targets {examples(missing)}. Give the cells that the run read."
        raise InputError(message, expression)
    return score_activity(cells, samples, calls)
