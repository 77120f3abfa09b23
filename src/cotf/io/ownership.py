"""An output folder that may also hold a user's files, under names such as `pairs.tsv`.

A command locks the folder and works in a hidden one inside it. It lists its results in a hidden
file. The next time, it replaces or removes what is on that list, with the follow-ups that were
written beside it, and nothing else.
"""

import json
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from os.path import lexists
from pathlib import Path
from typing import Any

from cotf.errors import InputError
from cotf.io import claims
from cotf.io.fingerprints import fingerprint, work_key
from cotf.io.folder import SCRATCH, FullDisk, needing_space, write_json, writing_to
from cotf.io.lock import locked
from cotf.io.moves import discard, swap, undo
from cotf.io.steps import FOLLOW_UPS

_WORK = ".cotf-work"
_SEALS = ("report.html", "run.json")  # first out and last in: with them, the results are whole


def owned(
    outdir: Path, command: str, names: Iterable[str], inputs: Collection[Path | None] = ()
) -> AbstractContextManager[Path]:
    """A work folder whose entries of these `names` take the place of the command's earlier results.

    A clash with a file of the user's is refused before any work.
    """
    return _working(outdir, command, set(names), inputs, None)


def resumable(
    command: str, names: Iterable[str], outdir: Path, **arguments: Any
) -> AbstractContextManager[Path]:
    """As `owned`, given all of the command's arguments.

    If the command is cut short, the same arguments get the same work folder back, and
    `folder.once` skips the steps that had finished in it.
    """
    inputs = [argument for argument in arguments.values() if isinstance(argument, Path)]
    return _working(outdir, command, set(names), inputs, arguments)


@contextmanager
def _working(
    outdir: Path,
    command: str,
    names: set[str],
    inputs: Collection[Path | None],
    arguments: Mapping[str, Any] | None,
) -> Iterator[Path]:
    inventory = claims.inventory(outdir, command)
    with needing_space(outdir), locked(outdir):
        for unfinished in outdir.glob(f"{_WORK}-*"):
            undo(unfinished)
        _displaced(outdir, command, names, inputs)
        work = outdir / f"{_WORK}-{command}-{work_key(arguments or {})}"
        resumed = _open(work, arguments)
        (work / inventory.name).unlink(missing_ok=True)  # or its steps would find it finished
        try:
            yield work
        except BaseException as error:
            # Bad input has to be changed, and then this work could never be resumed.
            bad_input = isinstance(error, InputError) and not isinstance(error, FullDisk)
            if arguments is None or (bad_input and not resumed):
                discard([work], outdir)
            raise
        _publish(work, inventory, names, _displaced(outdir, command, names, inputs))
        discard(outdir.glob(f"{_WORK}-{command}-*"), outdir)


def _open(work: Path, arguments: Mapping[str, Any] | None) -> bool:
    """Make the work folder, or clear it of half-done steps. Returns whether it is resumed."""
    for scratch in list(work.rglob(f"{SCRATCH}*")):
        shutil.rmtree(scratch, ignore_errors=True)
    resumed = work.exists() and arguments is not None and _was_made_from(arguments, work)
    discard([work] if work.exists() and not resumed else [], work.parent)
    with writing_to(work.parent):
        work.mkdir(exist_ok=True)
    return resumed


def _was_made_from(arguments: Mapping[str, Any], work: Path) -> bool:
    """False if a step read an input that was edited during that run, and has been restored."""
    paths = (path for depth in range(3) for path in work.glob("[!.]*/" * depth + "[!.]*.json"))
    records = (json.loads(path.read_bytes()) for path in paths)
    return all(
        read["sha256"] == fingerprint(arguments[name])["sha256"]
        for record in records
        if "step" in record
        for name, read in record["inputs"].items()
        if arguments.get(name)
    )


def _publish(work: Path, inventory: Path, names: set[str], earlier: set[str]) -> None:
    results = [work / name for name in names if (work / name).exists()]
    contents = (path for entry in results for path in (entry, *entry.rglob("*")))
    write_json(work / inventory.name, claims.relative(contents, work))
    swap(
        work,
        leaving=_in_order(work.parent, inventory, earlier)[::-1],
        arriving=_in_order(work, inventory, names),
    )


def _in_order(folder: Path, inventory: Path, names: set[str]) -> list[str]:
    """Those that the folder holds. The list comes first, so that it covers every result."""
    ordered = [inventory.name, *sorted(names - {*_SEALS}), *sorted(names & {*_SEALS})]
    return [name for name in ordered if lexists(folder / name)]


def _displaced(
    outdir: Path, command: str, names: set[str], inputs: Collection[Path | None]
) -> set[str]:
    """The entries that make way for the results. Refuses if any is not the command's to remove."""
    ours = claims.listed(claims.inventory(outdir, command))
    if command in ("run", "regions", "compare"):
        ours |= claims.written_by_steps(FOLLOW_UPS, outdir)
    doomed = {*claims.entries(ours), *names} & {entry.name for entry in outdir.iterdir()}
    claims.spare_finished(outdir, doomed, but=command)
    claims.spare_others(outdir, doomed, ours, inputs)
    return doomed
