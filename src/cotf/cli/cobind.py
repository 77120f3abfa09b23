"""`cotf cobind`."""

from cotf.cli.options import Outdir, Prepared, Scanned
from cotf.settings import Method


def cobind(scanned: Scanned, prepared: Prepared, outdir: Outdir, settings: Method) -> None:
    """Test which TFs of different families have sites in the same peaks."""
    from cotf import journal
    from cotf.binding.cobinding import find_cobinding
    from cotf.io.folder import step
    from cotf.io.results import read_result, write_table
    from cotf.io.scanned import read_peak_dna, read_scan
    from cotf.tables.binding import COBINDING
    from cotf.tables.expression import GENES

    with step("cobind", outdir, settings) as folder:
        genes = read_result(GENES, prepared, ["gene", "gene_id"])
        scan, sequences = read_scan(scanned, genes), read_peak_dna(scanned)
        cobinding = find_cobinding(scan, sequences, settings.method)
        journal.note(pairs_tested=len(cobinding), family_pairs=int(cobinding["leads"].sum()))
        write_table(COBINDING, cobinding, folder)
