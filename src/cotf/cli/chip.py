"""`cotf chip`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from cotf.cli.options import AnyCalls, AnyPrepared, AnyScanned, Outdir, Regions, file_option
from cotf.settings.validation import ChipSettings
from cotf.tables.cooperation import INTERACTIONS, PAIRS
from cotf.tables.validation import CHIP, CHIP_DENSITY, CHIP_TESTS, LIFTED_PEAKS

CHIP_SHEET = file_option("ChIP-seq table: factor, file (peaks, from the table's folder), bigwig.")


def chip(
    chip: Annotated[Path, CHIP_SHEET],
    outdir: Outdir,
    settings: ChipSettings,
    scanned: AnyScanned = None,
    prepared: AnyPrepared = None,
    calls: AnyCalls = None,
    regions: Regions = None,
    lifted: Annotated[Path | None, file_option("Folder written by `cotf liftover`.")] = None,
) -> None:
    """Test whether each pair's peaks are bound by both of its TFs in ChIP-seq."""
    from cotf import journal
    from cotf.cli.sources import Sources
    from cotf.data import PAIR
    from cotf.io.chip import lifted_only, read_chip, read_linked
    from cotf.io.folder import step
    from cotf.io.results import read_blocks, read_result, write_table
    from cotf.io.scanned import read_scan
    from cotf.validation.chip import co_enrichment, heat_maps, region_co_enrichment
    from cotf.validation.examined import RANKED_COLUMNS, examine, examine_regions, join_tests
    from cotf.validation.matching import compare_pairs
    from cotf.validation.peaks import LinkedPeaks, RegionPeaks

    found = Sources.of(regions, calls, scanned=scanned, prepared=prepared)
    with step("chip", outdir, settings, {"chip": chip}) as folder:
        parts, tests = {}, CHIP_TESTS.empty()
        if tested := found.validated_regions:
            table = tested.peaks
            table = lifted_only(table, read_result(LIFTED_PEAKS, lifted)) if lifted else table
            with journal.keeping() if found.cells else nullcontext():  # told once
                experiments = read_chip(chip, table, found.genes)
            examine_regions(tested.targets)
            parts["regions"] = region_co_enrichment(
                tested.called, RegionPeaks(tested), experiments.bound
            )
        if cells := found.cells:
            experiments = read_chip(chip, read_linked(cells.scanned, lifted), found.genes)
            peaks = LinkedPeaks(read_scan(cells.scanned, found.cell_genes), found.cell_genes)
            examined = examine(read_blocks(INTERACTIONS, cells.calls, RANKED_COLUMNS), settings)
            pairs = co_enrichment(read_result(PAIRS, cells.calls), peaks, experiments.bound)
            parts["cells"] = pairs.assign(examined=examined.among(pairs))
            enriched = (pairs["q"] < settings.fdr).to_numpy()
            tests = compare_pairs(pairs, examined, "co-enriched", enriched)
        write_table(CHIP, pairs := join_tests(parts, PAIR), folder)
        write_table(CHIP_TESTS, tests, folder)
        write_table(CHIP_DENSITY, heat_maps(pairs, experiments), folder)
