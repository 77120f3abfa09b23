"""`cotf grammar`."""

from itertools import combinations
from pathlib import Path
from typing import Annotated

from cotf.cli.candidates import Pairs
from cotf.cli.options import Outdir, Prepared, Scanned, file_option
from cotf.settings.binding import GrammarSettings
from cotf.tables.binding import COBINDING, GRAMMAR, SITES, SPACINGS
from cotf.tables.cooperation import PAIRS
from cotf.tables.expression import GENES


def grammar(
    scanned: Scanned,
    prepared: Prepared,
    outdir: Outdir,
    settings: GrammarSettings,
    calls: Annotated[Path | None, file_option("Folder written by `cotf call`.")] = None,
    cobinding: Annotated[Path | None, file_option("Folder written by `cotf cobind`.")] = None,
    pairs: Pairs = None,
) -> None:
    """Find the spacing and orientation that the sites of TF pairs prefer."""
    from cotf import journal
    from cotf.binding.grammar import best_cobinding, find_grammar
    from cotf.data import PAIR
    from cotf.io.folder import step
    from cotf.io.follow_ups import of_same_run
    from cotf.io.pairs import read_pairs
    from cotf.io.results import read_coded, read_result, write_table
    from cotf.io.scanned import read_peak_dna, read_scan

    with step("grammar", outdir, settings, {"pairs": pairs}) as folder:
        genes = read_result(GENES, prepared, ["gene", "gene_id", "tf"])
        tfs = sorted(genes["gene"][genes["tf"]])
        sequences, scan = read_peak_dna(scanned), read_scan(scanned, genes)
        scan.sites["strand"] = read_coded(SITES, scanned, ["strand"])["strand"]
        called: set[tuple[str, str]] = set()
        if calls:
            rows = of_same_run(read_result(PAIRS, calls), genes, calls)
            rows = rows[(rows["n_called"] > 0) | (rows["q"] < settings.fdr)]
            called.update(rows[PAIR].itertuples(index=False, name=None))
        chosen = set(called if calls or cobinding or pairs else combinations(tfs, 2))
        if cobinding:
            tested = read_coded(COBINDING, cobinding, [*PAIR, "n_peaks"])
            chosen.update(best_cobinding(tested, tfs, settings.grammar_pairs))
        if pairs:
            chosen.update(read_pairs(pairs, genes, scan.motifs["tf"]))
        preferred, spacings = find_grammar(scan, sequences, chosen, called)
        journal.note(pairs_examined=len(preferred))
        write_table(GRAMMAR, preferred, folder)
        write_table(SPACINGS, spacings, folder)
