"""`cotf check`."""

import inspect
from pathlib import Path
from typing import Annotated, Any

import typer

from cotf import journal
from cotf.cli.run import run
from cotf.settings import Settings


def check(outdir: Path | None = None, **arguments: Any) -> None:
    """Say what `cotf run` would read from these arguments, how names match, and what it drops."""
    from cotf.cli.inspection import inspect_inputs
    from cotf.io.folder import step

    found = inspect_inputs(**arguments)
    if outdir:
        with step("check", outdir, Settings()):
            journal.note(**found._asdict())
    but = ", without the test across cells" if found.cell_test_left_out else ""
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
