"""The `cotf` command, and the entry point of the standalone scripts in bin/."""

import gc
import sys
from importlib import import_module
from typing import Annotated

import typer

from cotf import __version__
from cotf.cli.options import Command, with_settings
from cotf.errors import InputError

# Each name is a module of this package and the function in it. `cotf --help` shows these:
SHOWN = {
    "Analyses": ("regions", "run", "compare", "safeguard", "logictrn"),
    "Before a run": ("demo", "simulate", "check", "link"),
    "On a finished run": ("triples", "perturb", "verdict", "export"),
}
# And it leaves these to the reference.
STEPS = {
    "Steps of `cotf run`": (
        *("region_tests", "scan", "prepare", "cobind", "candidates", "train", "shapley"),
        *("train_chunks", "test", "call", "grammar", "network", "report", "collect"),
    ),
    "Validations of `cotf run`": (
        *("gates", "summarise", "eqtl", "liftover", "chip", "replicate", "ablate", "umap"),
    ),
    "Steps of `cotf compare`": ("groups", "contrast"),
    "Steps of `cotf logictrn`": ("logictrn_plan", "logictrn_fit", "logictrn_gather"),
}
PANELS = SHOWN | STEPS
# These take the settings of many steps, and their help shows only the common ones.
BRIEF = ("regions", "run", "compare", "check")

MORE_COMMANDS = (
    "Start with `cotf demo --outdir demo`. Each step of an analysis is a command too, such as "
    "`cotf scan`; docs/reference/commands.md lists them all."
)
MORE_SETTINGS = "These are the common settings. docs/reference/settings.md lists them all."


def build() -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
    )
    app.callback(epilog=MORE_COMMANDS)(_cotf)
    for panel, names in PANELS.items():
        for name in names:
            command = getattr(import_module(f"cotf.cli.{name}"), name)
            app.command(
                cls=Command,
                rich_help_panel=panel,
                hidden=panel in STEPS,
                epilog=MORE_SETTINGS if name in BRIEF else None,
            )(with_settings(command, brief=name in BRIEF))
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
