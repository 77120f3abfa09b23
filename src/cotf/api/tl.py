"""The analyses. Each calls the command of its name, and takes its options as keywords.

`--cell-type` is `cell_type`. Where the command takes a file, give a path, an AnnData, a DataFrame
or a list. Nothing that is given is changed.
"""

import inspect
import shutil
import weakref
from collections.abc import Callable
from functools import partial
from os import PathLike
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, TypeVar

from cotf.api.arguments import invoke
from cotf.api.results import Results, load, load_step
from cotf.cli.compare import compare as compare_command
from cotf.cli.export import export as export_command
from cotf.cli.grammar import grammar as grammar_command
from cotf.cli.logictrn import logictrn as logictrn_command
from cotf.cli.options import with_settings
from cotf.cli.perturb import perturb as perturb_command
from cotf.cli.regions import regions as regions_command
from cotf.cli.run import run as run_command
from cotf.cli.safeguard import safeguard as safeguard_command
from cotf.cli.triples import triples as triples_command
from cotf.cli.verdict import verdict as verdict_command

__all__ = [
    "compare",
    "export",
    "grammar",
    "logictrn",
    "perturb",
    "regions",
    "run",
    "safeguard",
    "triples",
    "verdict",
]

Folder = str | PathLike[str]
Function = TypeVar("Function", bound=Callable[..., Any])


def _showing_options(command: Callable[..., None], *filled: str) -> Callable[[Function], Function]:
    """List the command's options, but for the `filled` ones, to `help` and to tab completion."""

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        *own, _ = signature.parameters.values()
        options = [
            option.replace(annotation=option.empty)
            for option in inspect.signature(with_settings(command)).parameters.values()
            if option.name not in (*signature.parameters, *filled)
        ]
        function.__signature__ = signature.replace(parameters=own + options)  # type: ignore[attr-defined]
        return function

    return decorate


@_showing_options(run_command)
def run(expression: Any, *, outdir: Folder | None = None, **options: Any) -> Results:
    """Find which TFs cooperate on which genes, from cells, `links` and a `genome`."""
    return _analyse(run_command, outdir, expression=expression, **options)


@_showing_options(regions_command)
def regions(atac: Any = None, *, outdir: Folder | None = None, **options: Any) -> Results:
    """Find drivers and pairs across regions, from `atac` or from `expression` with `links`."""
    return _analyse(regions_command, outdir, atac=atac, **options)


@_showing_options(compare_command)
def compare(expression: Any, *, outdir: Folder | None = None, **options: Any) -> Results:
    """Do `run` on each cell type or condition, and test which pairs act differently in them."""
    if not isinstance(groups := options.get("groups"), str | None):  # a name may hold a comma
        options["groups"] = ['"{}"'.format(str(name).replace('"', '""')) for name in groups]
    return _analyse(compare_command, outdir, expression=expression, **options)


@_showing_options(safeguard_command)
def safeguard(expression: Any = None, *, outdir: Folder | None = None, **options: Any) -> Results:
    """Find safeguard TFs from labelled cells, or else from `ranks` or `specificity`."""
    return _analyse(safeguard_command, outdir, expression=expression, **options)


@_showing_options(logictrn_command)
def logictrn(expression: Any, *, outdir: Folder | None = None, **options: Any) -> Results:
    """Find each gene's logic from `binding`, and from genes by times or cells in pseudotime."""
    return _analyse(logictrn_command, outdir, expression=expression, **options)


@_showing_options(export_command, "scanned", "prepared", "calls", "regions")
def export(results: Results, outdir: Folder, **options: Any) -> None:
    """Write the results as GraphML, BED and MultiQC content, and on request as AnnData."""
    folders = _steps_of(results) if results.across_cells else {"regions": results.folder}
    invoke(export_command, outdir, **folders, **options)


@_showing_options(triples_command, "scanned", "prepared", "calls")
def triples(results: Results, *, outdir: Folder | None = None, **options: Any) -> Results:
    """Test whether three TFs do more to a gene than their pairs do, in the results of `run`."""
    return _follow_up(triples_command, outdir, **_steps_of(results), **options)


@_showing_options(perturb_command, "models", "prepared", "calls")
def perturb(results: Results, *, outdir: Folder | None = None, **options: Any) -> Results:
    """Predict what a `knock_out` or an `over_express` does, and rank pairs as experiments."""
    return _follow_up(perturb_command, outdir, models=[results.of_cells().folder], **options)


@_showing_options(grammar_command, "scanned", "prepared", "calls", "cobinding")
def grammar(results: Results, *, outdir: Folder | None = None, **options: Any) -> Results:
    """Find the spacing that pairs' sites prefer, for further `pairs` than the run examined."""
    folders = _steps_of(results) | {"cobinding": results.folder}
    return _follow_up(grammar_command, outdir, **folders, **options)


@_showing_options(verdict_command, "folders")
def verdict(results: Results, *, outdir: Folder | None = None, **options: Any) -> Results:
    """Give each pair of the results of `run` or `regions` one verdict."""
    return _follow_up(verdict_command, outdir, folders=[results.folder], **options)


def _steps_of(results: Results) -> dict[str, Path]:
    folder = results.of_cells().folder
    return {"scanned": folder / "scan", "prepared": folder / "prepared", "calls": folder}


def _follow_up(command: Callable[..., None], outdir: Folder | None, **options: Any) -> Results:
    return _analyse(command, outdir, partial(load_step, step=command.__name__), **options)


def _analyse(
    command: Callable[..., None],
    outdir: Folder | None,
    read: Callable[[Folder], Results] = load,
    /,
    **options: Any,
) -> Results:
    if outdir is not None:
        invoke(command, outdir, **options)
        return read(outdir)
    folder = Path(mkdtemp(prefix="cotf-"))
    try:
        results = _analyse(command, folder, read, **options)
    except BaseException:
        shutil.rmtree(folder)
        raise
    weakref.finalize(results, shutil.rmtree, folder, ignore_errors=True)
    return results
