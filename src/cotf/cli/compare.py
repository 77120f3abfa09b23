"""`cotf compare`: the test across cells in each cell type or condition, and their differences."""

import inspect
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from cotf.cli import run
from cotf.cli.contrast import RESULTS, contrast_in
from cotf.cli.groups import groups, list_groups
from cotf.errors import InputError
from cotf.io.folder import FullDisk, once, staged
from cotf.io.lock import locked
from cotf.io.ownership import resumable
from cotf.settings.comparison import ContrastSettings, GroupSettings
from cotf.settings.run import ChosenTests
from cotf.tables.comparison import GROUP_FOLDERS

if TYPE_CHECKING:
    import pandas as pd


def compare(grouping: GroupSettings, **arguments: Any) -> None:
    """Analyse several cell types or conditions, and test which pairs act differently in them."""
    from cotf.cli.chain import scan_in
    from cotf.cli.inspection import inspect_inputs
    from cotf.cli.progress import announce, stage
    from cotf.cli.scatter import on_gpu
    from cotf.io.spool import spooling

    given = SimpleNamespace(**arguments)
    listing = grouping, given.preparing, given.calling, given.labels, given.links, given.gtf
    contrasting = ContrastSettings(fdr=given.calling.fdr, threads=given.testing.threads)
    with spooling(given.outdir):
        with locked(given.outdir):
            on_gpu(given.training)  # refuses a GPU that is not there
            runs = _runs(list_groups(given.expression, *listing), grouping, arguments)
            for group, _, own in runs:
                with _about(group):
                    inspect_inputs(with_regions=False, chosen=ChosenTests(tests="cells"), **own)
        with resumable("compare", RESULTS, grouping=grouping, **arguments) as work:
            announce(work)
            once(groups)(given.expression, work, *listing)
            scan_in(work / "shared", given)
            for group, folder, own in runs:
                with _about(group):
                    _run_group(work, folder, own)
            with stage("Testing the differences"):
                contrast_in(work, contrasting)
    print(f"The report is {given.outdir / 'report.html'}")


def _runs(
    rows: "pd.DataFrame", grouping: GroupSettings, arguments: dict[str, Any]
) -> list[tuple[str, str, dict[str, Any]]]:
    """Each group's label, its folder, and the arguments of `run` that choose its cells."""
    preparing = arguments["preparing"]
    preparing = replace(preparing, batch_column=preparing.batch_column or grouping.donor_column)
    return [
        (
            row.group,
            row.folder,
            arguments | {"preparing": replace(preparing, **{row.kind: row.group})},
        )
        for row in rows.drop_duplicates("group").itertuples()
    ]


def _run_group(work: Path, name: str, arguments: dict[str, Any]) -> None:
    """A group's folder moves among the results once it is whole, and then sheds its work files."""
    from cotf.cli.chain import cells_in

    running, finished = work / "running", work / GROUP_FOLDERS / name
    if not finished.exists():
        with staged(running) as folder:
            shutil.copytree(work / "shared", folder, dirs_exist_ok=True)
        cells_in(running, **arguments)
        finished.parent.mkdir(exist_ok=True)
        running.rename(finished)
    for entry in list(finished.iterdir()):
        if entry.name not in run.RESULTS:
            (shutil.rmtree if entry.is_dir() else Path.unlink)(entry)


@contextmanager
def _about(group: str) -> Iterator[None]:
    """Name the group above what the block prints, and in its refusal."""
    print(f"== {group} ==", flush=True)
    try:
        yield
    except FullDisk:
        raise
    except InputError as error:
        raise InputError(f"{error} (This was in the group {group!r}.)") from error


_GROUPING = inspect.signature(compare).parameters["grouping"]
_OF_RUN = inspect.signature(run.run).parameters
compare.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
    [_GROUPING, *(it for name, it in _OF_RUN.items() if name not in ("chosen", "region_settings"))]
)
