"""`cotf eqtl`."""

from pathlib import Path
from typing import Annotated, Any

from cotf.cli.options import AnyCalls, AnyPrepared, AnyScanned, Outdir, Regions, file_option
from cotf.settings.validation import EqtlSettings
from cotf.tables.cooperation import INTERACTIONS
from cotf.tables.validation import EQTL_HITS, EQTL_PAIRS, EQTL_TESTS

EQTL = file_option("eQTLs: GTEx, eQTL Catalogue, or a table of variant (or chrom, pos) and gene.")


def eqtl(
    eqtl: Annotated[Path, EQTL],
    outdir: Outdir,
    settings: EqtlSettings,
    scanned: AnyScanned = None,
    prepared: AnyPrepared = None,
    calls: AnyCalls = None,
    regions: Regions = None,
    genome: Annotated[Path | None, file_option("FASTA, to check the variants' assembly.")] = None,
    gtf: Annotated[Path | None, file_option("GTF or GFF3, to name eGenes by their ids.")] = None,
) -> None:
    """Find the eQTLs in the linked peaks, and whether cooperating pairs' peaks hold more."""
    from cotf.cli.sources import Sources
    from cotf.data import PAIR
    from cotf.io.annotation import read_gene_names
    from cotf.io.eqtls import read_eqtls
    from cotf.io.folder import step
    from cotf.io.results import read_blocks, write_table
    from cotf.io.scanned import read_scan
    from cotf.validation import eqtl as variants
    from cotf.validation.examined import (
        RANKED_COLUMNS,
        Examined,
        examine,
        examine_regions,
        join_tests,
    )
    from cotf.validation.peaks import LinkedPeaks, Peaks, RegionPeaks

    found = Sources.of(regions, calls, scanned=scanned, prepared=prepared)
    hits, tests, pairs = (dict[str, Any]() for _ in range(3))

    def validate(test: str, peaks: Peaks, examined: Examined, key_peaks: dict) -> None:
        held = peaks.holding(examined.rows)
        groups = {f"peaks of {examined.label} pairs": peaks.marked(held)} | key_peaks
        eqtls = read_eqtls(eqtl, peaks.table, settings.eqtl_fdr, genome)
        egenes = variants.name_egenes(eqtls, peaks, found.genes, symbols)
        hits[test] = variants.map_hits(eqtls, egenes, peaks, examined.rows)
        outcomes = variants.match_peaks(eqtls, egenes, hits[test], peaks)
        tests[test] = variants.compare_peaks(outcomes, peaks, groups)
        pairs[test] = variants.compare_each_pair(outcomes, peaks, held)

    with step("eqtl", outdir, settings, {"eqtl": eqtl, "gtf": gtf}) as folder:
        symbols = read_gene_names(gtf) if gtf else {}
        if tested := found.validated_regions:
            validate("regions", RegionPeaks(tested), examine_regions(tested.targets), {})
        if found.cells:
            peaks = LinkedPeaks(read_scan(found.cells.scanned, found.cell_genes), found.cell_genes)
            key = variants.KeyPeaks(peaks, key_tfs := found.key_tfs(settings.key_names))
            blocks = map(key.add, read_blocks(INTERACTIONS, found.cells.calls, RANKED_COLUMNS))
            examined = examine(blocks, settings)
            validate(
                "cells", peaks, examined, {"peaks of key pairs": key.marked} if key_tfs else {}
            )
        write_table(EQTL_HITS, variants.join_hits([*hits.values()]), folder)
        write_table(EQTL_TESTS, join_tests(tests), folder)
        write_table(EQTL_PAIRS, join_tests(pairs, PAIR), folder)
