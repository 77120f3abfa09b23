"""`cotf triples`."""

from cotf import journal
from cotf.cli.options import Calls, Outdir, Prepared, Scanned
from cotf.errors import InputError
from cotf.settings.triples import NEEDS_COUNT_TEST, TripleSettings
from cotf.tables.cooperation import INTERACTIONS
from cotf.tables.expression import GENES
from cotf.tables.triples import TRIPLES


def triples(
    scanned: Scanned, prepared: Prepared, calls: Calls, outdir: Outdir, settings: TripleSettings
) -> None:
    """Test whether three TFs with sites in one peak do more to a gene than their pairs do."""
    from cotf.binding.triples import shared_peaks
    from cotf.cooperation.triples import PAIR_COLUMNS, TRIPLE, call_triples, find_triangles
    from cotf.io.folder import step
    from cotf.io.follow_ups import of_same_run
    from cotf.io.prepared import read_cells, read_prepare_settings
    from cotf.io.results import read_blocks, read_result, write_table
    from cotf.io.scanned import read_scan

    with step("triples", outdir, settings) as folder:
        genes = read_result(GENES, prepared, ["gene", "gene_id", "tf", "target"])
        untested = next(read_blocks(INTERACTIONS, calls, ["p"]))["p"].isna().any()
        if untested or read_prepare_settings(prepared).method == "paper":
            raise InputError(f"{NEEDS_COUNT_TEST} Give a run by the default method.", calls)
        blocks = read_blocks(INTERACTIONS, calls, PAIR_COLUMNS)
        found = of_same_run(find_triangles(blocks), genes, calls)
        found["n_peaks"] = shared_peaks(read_scan(scanned, genes), found["gene"], found[TRIPLE])
        journal.note(triangles=len(found))
        rows = call_triples(read_cells(prepared), found[found["n_peaks"] > 0], settings)
        write_table(TRIPLES, rows, folder)
