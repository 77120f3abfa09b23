"""`cotf verdict`."""

from pathlib import Path
from typing import Annotated

import typer

from cotf import journal
from cotf.cli.options import Outdir
from cotf.settings import ErrorRate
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
    from cotf.io.written import read_written
    from cotf.validation.verdicts import NEEDED, judge_pairs

    with step("verdict", outdir, settings) as folder:
        verdicts = judge_pairs(
            lambda _, table: read_written(table, folders, table in NEEDED), settings.fdr
        )
        journal.note(pairs=verdicts["verdict"].value_counts().sort_index().to_dict())
        write_table(VERDICTS, verdicts, folder)
