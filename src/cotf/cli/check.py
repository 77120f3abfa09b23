"""`cotf check`."""

import inspect
from pathlib import Path
from typing import Annotated, Any

import typer

from cotf.cli.left_out import NOT_ASKED
from cotf.cli.run import run


def check(outdir: Path | None = None, **arguments: Any) -> None:
    """Say what `cotf run` would read from these arguments, how names match, and what it drops."""
    from cotf.cli.inspection import inspect_inputs

    found = inspect_inputs(with_regions=True, **arguments)
    if outdir:
        found.write(outdir)
    left_out = {"regions": found.region_test_left_out, "cells": found.cell_test_left_out}
    lacking = [test for test, why in left_out.items() if why not in (None, NOT_ASKED)]
    but = "".join(f", without the test across {test}" for test in lacking)
    print(f"The inputs can be run{but}.")


def _as_run() -> inspect.Signature:
    """The parameters of `run`, so that the two cannot drift apart."""
    option = typer.Option(help="Folder to write check.json to.", show_default=False)
    parameters = {
        name: parameter.replace(kind=parameter.KEYWORD_ONLY)
        for name, parameter in inspect.signature(run).parameters.items()
    }
    outdir = parameters["outdir"].replace(annotation=Annotated[Path | None, option], default=None)
    return inspect.Signature([*(parameters | {"outdir": outdir}).values()])


check.__signature__ = _as_run()  # type: ignore[attr-defined]
