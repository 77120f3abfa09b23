"""`cotf report`: one page that says what was found, and `run.json`."""

from pathlib import Path
from typing import Annotated

import typer

from cotf.cli.options import Outdir
from cotf.errors import InputError
from cotf.io.claims import read_record

STEPS = (
    *("link", "region_tests", "scan", "prepare", "cobind", "candidates"),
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
    from cotf.report.cooperation import QUESTIONS
    from cotf.report.page import FIGURES, PAGE
    from cotf.report.record import RECORD, write_run_json
    from cotf.report.regions.results import STEP, Regions
    from cotf.report.results import Results
    from cotf.report.run import write_report
    from cotf.report.steps import Steps

    optional = STEP, "network", *validation.STEPS, *QUESTIONS, "verdict"
    given = [step for step in optional if _records(step, folders)]
    with_cells = STEP not in given or bool(_records("call", folders))
    steps = dict.fromkeys((*(_READ if with_cells else ()), *given))
    written = {step: _written_by(step, folders) for step in steps}
    records = [path for step in dict.fromkeys((*STEPS, *given)) for path in _records(step, folders)]
    with owned(outdir, "report", (PAGE, FIGURES, RECORD)) as folder:
        record = write_run_json(folder, records)
        regions = Regions.read(written, record) if STEP in written else None
        cells = Results.read(written, record) if with_cells else None
        write_report(folder, Steps(record, written), regions, cells)


def _records(step: str, folders: list[Path]) -> set[Path]:
    paths = (folder / f"{step}.json" for folder in folders)
    return {path.resolve() for path in paths if read_record(path)}


def _written_by(step: str, folders: list[Path]) -> Path:
    found = _records(step, folders)
    if len(found) != 1:
        raise InputError(f"{len(found)} of the folders were written by `cotf {step}`. Give one.")
    return found.pop().parent
