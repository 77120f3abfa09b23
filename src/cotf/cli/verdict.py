"""`cotf verdict`."""

from pathlib import Path
from typing import Annotated

import typer

from cotf import journal
from cotf.cli.left_out import cells_left_out
from cotf.cli.options import Outdir
from cotf.settings import ErrorRate
from cotf.tables.binding import COBINDING
from cotf.tables.cooperation import PAIRS
from cotf.tables.network import NETWORK
from cotf.tables.regions import REGION_PAIRS
from cotf.tables.validation import VERDICTS


def verdict(
    folders: Annotated[
        list[Path],
        typer.Argument(help="A finished run, or its steps' folders in any order.", exists=True),
    ],
    outdir: Outdir,
    settings: ErrorRate,
) -> None:
    """Give each pair one verdict, with its targets, its sign and all other evidence beside it."""
    from cotf.io.folder import step
    from cotf.io.results import write_table
    from cotf.io.written import holders, read_written
    from cotf.validation.verdicts import judge_pairs

    with step("verdict", outdir, settings) as folder:
        held = {table for table in (REGION_PAIRS, PAIRS) if holders(table, folders)}
        needed = {NETWORK} if held == {REGION_PAIRS} else {NETWORK, PAIRS, COBINDING}
        verdicts = judge_pairs(
            lambda _, table: read_written(table, folders, table in needed), settings.fdr
        )
        journal.note(pairs=verdicts["verdict"].value_counts().sort_index().to_dict())
        journal.note(tests=[it for it in ("regions", "cells") if verdicts[f"{it}_q"].count()])
        if PAIRS not in held and (why := cells_left_out(folders)):
            journal.note(cell_test_left_out=why)
            journal.drop("tests", why, ["the test across cells"])
        write_table(VERDICTS, verdicts, folder)
