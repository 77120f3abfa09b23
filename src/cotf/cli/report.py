"""`cotf report`: one page that says what was found, and `run.json`."""

from pathlib import Path
from typing import Annotated

import typer

from cotf.cli.options import Outdir
from cotf.errors import InputError
from cotf.io.claims import read_record

STEPS = (
    *("link", "scan", "prepare", "cobind", "candidates"),
    *("train", "shapley", "test", "call", "network", "export"),
)
_READ = ("call", "network", "scan", "prepare", "cobind")  # of the others, only the records


def report(
    folders: Annotated[
        list[Path],
        typer.Argument(help="The folders that the steps wrote, in any order.", exists=True),
    ],
    outdir: Outdir,
) -> None:
    """Write report.html, figures/, and run.json with every step's versions, settings and inputs."""
    from cotf.io.ownership import owned
    from cotf.report import validation
    from cotf.report.cooperation import QUESTIONS, TITLE, sections, subtitle
    from cotf.report.explorer import page_data
    from cotf.report.page import FIGURES, PAGE, write_page
    from cotf.report.record import RECORD, write_run_json
    from cotf.report.results import Results

    checks = [
        step for step in (*validation.STEPS, *QUESTIONS, "verdict") if _records(step, folders)
    ]
    written = {step: _written_by(step, folders) for step in (*_READ, *checks)}
    records = [path for step in (*STEPS, *checks) for path in _records(step, folders)]
    with owned(outdir, "report", (PAGE, FIGURES, RECORD)) as folder:
        results = Results.read(written, write_run_json(folder, records))
        parts = sections(results, validation.sections(written, results.record))
        write_page(folder, TITLE, parts, subtitle(results), page_data(results))


def _records(step: str, folders: list[Path]) -> set[Path]:
    paths = (folder / f"{step}.json" for folder in folders)
    return {path.resolve() for path in paths if read_record(path)}


def _written_by(step: str, folders: list[Path]) -> Path:
    found = _records(step, folders)
    if len(found) != 1:
        raise InputError(f"{len(found)} of the folders were written by `cotf {step}`. Give one.")
    return found.pop().parent
