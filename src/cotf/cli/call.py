"""`cotf call`."""

from pathlib import Path
from typing import Annotated

import typer

from cotf.cli.candidates import Cobinding
from cotf.cli.options import Outdir, Prepared
from cotf.settings.cooperation import CallSettings

Folders = Annotated[
    list[Path],
    typer.Argument(help="Every chunk, and what train, shapley and test wrote for it.", exists=True),
]


def call(
    folders: Folders,
    prepared: Prepared,
    cobinding: Cobinding,
    outdir: Outdir,
    settings: CallSettings,
) -> None:
    """Gather the chunks, test each pair across its genes and control the false discovery rate."""
    from cotf.cooperation.calls import Caller
    from cotf.cooperation.results import Interactions, by_rank, by_test
    from cotf.io.folder import step
    from cotf.io.gather import Gather
    from cotf.io.prepared import read_cells
    from cotf.io.results import read_result, write_blocks, write_table
    from cotf.tables.binding import COBINDING
    from cotf.tables.cooperation import DECOYS, INTERACTIONS, PAIRS
    from cotf.tables.expression import GENES
    from cotf.tables.nets import MODELS

    with step("call", outdir, settings) as folder:
        genes = read_result(GENES, prepared, ["gene", "tf", "target"])
        tfs, targets = (sorted(genes["gene"][genes[role]]) for role in ("tf", "target"))
        parts = Gather(folders, targets, tested=settings.method != "paper")
        if settings.method == "paper":
            judge, tests, decoys = by_rank(settings)
        else:
            cells = read_cells(prepared).only(tfs)
            scores = parts.decoys(len(cells.counts))
            caller = Caller(cells, scores.genes, scores.residuals)
            judge, tests, decoys = by_test(caller, parts.candidates, scores.rows, settings)
        cobound = read_result(COBINDING, cobinding, ["tf_a", "tf_b", "q"])
        rows = Interactions(tfs, parts.shapley(), cobound)
        write_blocks(INTERACTIONS, rows.judged(parts.candidates(with_shapley=True), judge), folder)
        write_table(PAIRS, rows.pairs(tests), folder)
        write_table(DECOYS, decoys, folder)
        write_table(MODELS, parts.models, folder)
