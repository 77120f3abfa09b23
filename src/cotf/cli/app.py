"""The `cotf` command, and the entry point of the standalone scripts in bin/."""

import gc
import sys
from importlib import import_module
from typing import Annotated

import typer

from cotf import __version__
from cotf.cli.options import Command, with_settings
from cotf.errors import InputError

# Each name is a module of this package and the function in it.
PANELS = {
    "Analyses": ("run", "regions", "compare", "check", "demo", "simulate", "safeguard", "logictrn"),
    "Steps of `cotf run`": (
        *(
            "link",
            "region_tests",
            "scan",
            "prepare",
            "cobind",
            "candidates",
            "train",
            "shapley",
            "test",
            "call",
        ),
        *(
            "train_chunks",
            "triples",
            "perturb",
            "grammar",
            "network",
            "verdict",
            "export",
            "report",
            "collect",
        ),
    ),
    "Validations of `cotf run`": (
        *("gates", "summarise", "eqtl", "liftover", "chip", "replicate", "ablate", "umap"),
    ),
    "Steps of `cotf compare`": ("groups", "contrast"),
    "Steps of `cotf logictrn`": ("logictrn_plan", "logictrn_fit", "logictrn_gather"),
}


def build() -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
    )
    app.callback()(_cotf)
    for panel, names in PANELS.items():
        for name in names:
            command = getattr(import_module(f"cotf.cli.{name}"), name)
            app.command(cls=Command, rich_help_panel=panel)(with_settings(command))
    return app


def main(*command: str) -> None:
    """Run `cotf`, or the one command that is named. Bad input gets one message and status 2."""
    gc.set_threshold(50_000, 50, 100)  # the default spends a tenth of the imports' time on sweeps
    try:
        build()(args=[*command, *sys.argv[1:]], prog_name="cotf")
    except InputError as error:
        print(f"cotf: {error}", file=sys.stderr)
        sys.exit(2)


def _show_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


def _cotf(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_show_version)
    ] = False,
) -> None:
    """Find which transcription factors cooperate on which genes, in which direction, how surely."""
