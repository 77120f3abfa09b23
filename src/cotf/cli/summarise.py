"""`cotf summarise`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cotf import journal
from cotf.cli.options import AnyCalls, AnyPrepared, AnyScanned, Outdir, Regions, file_option
from cotf.settings.validation import SummarySettings
from cotf.tables.cooperation import INTERACTIONS, PAIRS
from cotf.tables.validation import KNOWN_CANDIDATES, KNOWN_TESTS, TARGET_SETS, TF_TESTS, TFS

if TYPE_CHECKING:
    from pandas import DataFrame

    from cotf.cli.sources import CellFolders, Sources
    from cotf.validation.examined import Examined

GeneSets = Annotated[Path | None, file_option("Gene sets (GMT) in which to look for the targets.")]
KnownPairs = Annotated[Path | None, file_option("Table of tf_a and tf_b: pairs known to interact.")]


def summarise(
    outdir: Outdir,
    settings: SummarySettings,
    scanned: AnyScanned = None,
    prepared: AnyPrepared = None,
    calls: AnyCalls = None,
    regions: Regions = None,
    gene_sets: GeneSets = None,
    known_pairs: KnownPairs = None,
) -> None:
    """Count each TF's partners and targets, and compare with key TFs, gene sets and known pairs."""
    from cotf.cli.sources import Sources
    from cotf.data import PAIR
    from cotf.io.folder import step
    from cotf.io.gene_sets import read_gene_sets
    from cotf.io.known_pairs import read_known_pairs
    from cotf.io.results import read_result, write_table
    from cotf.io.scanned import gene_ids
    from cotf.network.edges import region_edges
    from cotf.network.pairs import pair_names
    from cotf.validation.examined import examine_regions, join_tests, listed
    from cotf.validation.known import known_region_pairs
    from cotf.validation.matching import compare_pairs
    from cotf.validation.target_sets import enrich_targets, region_background

    found = Sources.of(regions, calls, scanned=scanned, prepared=prepared)
    inputs = {"gene_sets": gene_sets, "known_pairs": known_pairs}
    with step("summarise", outdir, settings, inputs) as folder:
        genes, sets, known = found.genes, {}, None
        if gene_sets:
            sets = read_gene_sets(gene_sets, genes["gene"].tolist(), gene_ids(genes))
        if known_pairs:
            known = read_known_pairs(known_pairs, genes)
        enriched, candidates, tests = {}, {}, {}
        tfs, tf_tests = TFS.empty(), TF_TESTS.empty()
        if tested := found.validated_regions:
            examine_regions(tested.targets)
            if gene_sets:
                edges = region_edges(tested.pairs, tested.targets)
                enriched["regions"] = enrich_targets(edges, sets, region_background(tested.tested))
            if known is not None:
                candidates["regions"], tests["regions"] = known_region_pairs(tested.pairs, known)
        if found.cells:
            pairs = read_result(PAIRS, found.cells.calls)
            examined, tfs, tf_tests = _describe_tfs(found, found.cells, pairs, settings)
            if gene_sets:
                enriched["cells"] = enrich_targets(examined.rows, sets, found.cell_genes)
            if known is not None:
                is_known = listed(pairs, known, PAIR)
                pairs = pairs.assign(examined=examined.among(pairs), known_as=pair_names(pairs))
                candidates["cells"] = pairs[is_known]
                tests["cells"] = compare_pairs(pairs, examined, "known", is_known)
        write_table(TFS, tfs, folder)
        write_table(TF_TESTS, tf_tests, folder)
        if gene_sets:
            write_table(TARGET_SETS, join_tests(enriched), folder)
        if known_pairs:
            rows = join_tests(candidates).sort_values("examined", ascending=False, kind="stable")
            write_table(KNOWN_CANDIDATES, rows.drop_duplicates(PAIR), folder)
            write_table(KNOWN_TESTS, join_tests(tests), folder)


def _describe_tfs(
    found: "Sources", cells: "CellFolders", pairs: "DataFrame", settings: SummarySettings
) -> tuple["Examined", "DataFrame", "DataFrame"]:
    """The examined rows of the test across cells, and the tables `TFS` and `TF_TESTS`."""
    from cotf.io.prepared import read_samples
    from cotf.io.results import read_blocks
    from cotf.io.scanned import read_scan
    from cotf.validation.examined import RANKED_COLUMNS, examine
    from cotf.validation.links import TfLinks
    from cotf.validation.peaks import LinkedPeaks
    from cotf.validation.summaries import compare_tfs, describe_tfs

    genes = found.cell_genes
    scan, links = read_scan(cells.scanned, genes), TfLinks(genes)
    blocks = map(links.add, read_blocks(INTERACTIONS, cells.calls, RANKED_COLUMNS))
    examined = examine(blocks, settings)
    peaks, key_tfs = LinkedPeaks(scan, genes), found.key_tfs(settings.key_names)
    tfs = describe_tfs(links, peaks, scan.motifs, read_samples(cells.prepared), genes, key_tfs)
    kinds = scan.peaks["region"][peaks.modelled].replace("", "unannotated")
    journal.note(peaks=kinds.value_counts().sort_index().to_dict())
    return examined, tfs, compare_tfs(tfs, pairs, settings.seed)
