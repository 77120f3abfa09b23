"""Which files of a folder cotf wrote, and the refusal to replace any other.

A step lists its files in its record, `<step>.json`. An analysis lists its own in a hidden
inventory, `.cotf-<command>.json`. Both hold paths relative to their folder.
"""

import json
from collections.abc import Collection, Iterable
from os.path import lexists
from pathlib import Path
from typing import Any

from cotf.errors import InputError, examples
from cotf.io.steps import STEPS, patterns

_LEFT_BY_FILE_BROWSERS = {".DS_Store", "Thumbs.db"}
_ANALYSES = ("run", "regions", "compare", "safeguard", "logictrn", "simulate")
_MOST_NAMED = 40  # more than the entries of any results folder


def read_record(path: Path) -> dict[str, Any]:
    """A step's record or a `run.json`. It is empty if the file is missing, or is someone else's."""
    record = _read_json(path)
    versions = record.get("versions") if isinstance(record, dict) else None
    return record if isinstance(versions, dict) and {"cotf"} <= versions.keys() else {}


def inventory(folder: Path, command: str) -> Path:
    return folder / f".cotf-{command}.json"


def unfinished(folder: Path, step: str) -> Path:
    """Lists a step's old and new files while they change places, in case it is killed then."""
    return inventory(folder, f"unfinished-{step}")


def listed(path: Path) -> set[str]:
    """The paths in an inventory."""
    return set(_read_json(path) or ())


def written_by(step: str, folder: Path) -> set[str]:
    """The step's files in the folder, with those that list them."""
    lists = [unfinished(folder, step), *([inventory(folder, step)] if step == "report" else [])]
    files = {name for path in lists if path.exists() for name in (path.name, *listed(path))}
    record = read_record(folder / f"{step}.json")
    if record.get("step") != step:
        return files
    if "files" not in record:
        known = patterns(step, record["settings"] | record["inputs"])
        record["files"] = relative((path for it in known for path in folder.glob(it)), folder)
    return files | {f"{step}.json", *record["files"]}


def written_by_steps(steps: Iterable[str], folder: Path) -> set[str]:
    return {name for step in steps for name in written_by(step, folder)}


def relative(paths: Iterable[Path], folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def entries(paths: Iterable[str]) -> set[str]:
    """The files and folders, at the top of a folder, that are or hold these paths."""
    return {path.partition("/")[0] for path in paths} - {"", ".", ".."}


def spare_finished(folder: Path, doomed: Collection[str], but: str = "") -> None:
    """Refuse to replace a part of an analysis, whose other tables and report would not follow.

    An analysis, `but`, may replace its own results in its own folder.
    """
    resolved = folder.resolve()
    for top in (resolved, *resolved.parents):
        for command in _ANALYSES:
            whole = set() if (top, command) == (resolved, but) else listed(inventory(top, command))
            parts = [it for it in doomed if (resolved / it).relative_to(top).as_posix() in whole]
            _refuse(
                folder,
                [name for name in parts if lexists(folder / name)],
                f"the rest of the results of `cotf {command}` would then be out of date. "
                "Give another --outdir.",
            )


def spare_others(
    folder: Path, doomed: Collection[str], ours: set[str], inputs: Collection[Path | None]
) -> None:
    """Refuse to replace these entries of the folder if they hold an input, or a file not `ours`."""
    _spare_inputs([folder / name for name in sorted(doomed)], inputs)
    foreign, our_entries = [], entries(ours)
    for name in doomed:
        paths = [folder / name, *(folder / name).rglob("*")]
        files = [it for it in paths if it.is_symlink() or (it.exists() and not it.is_dir())]
        unlisted = {folder / it for it in set(relative(files, folder)) - ours}
        if name in our_entries:  # a step may have been run into a folder of ours
            for inner in {path.parent for path in unlisted} - {folder}:
                unlisted -= {inner / it for it in written_by_steps(STEPS, inner)}
        foreign += [path for path in unlisted if path.name not in _LEFT_BY_FILE_BROWSERS]
    them = "it" if len(foreign) == 1 else "them"
    why = f"this command did not write {them}. Move {them}, or give another --outdir."
    _refuse(folder, relative(foreign, folder), why)


def _refuse(folder: Path, names: list[str], why: str) -> None:
    if names:
        by_depth = sorted(names, key=lambda name: (name.count("/"), name))
        named = examples([folder / by_depth[0], *by_depth[1:]], _MOST_NAMED)
        raise InputError(f"{named}: would be replaced, and {why}")


def _spare_inputs(doomed: Iterable[Path], inputs: Collection[Path | None]) -> None:
    for entry in filter(Path.exists, doomed):
        for path in filter(None, inputs):
            around = [
                path,
                *path.parent.resolve().joinpath(path.name).parents,
                *path.resolve().parents,
            ]
            if any(place.exists() and place.samefile(entry) for place in around):
                raise InputError(
                    f"is an input, and writing {entry} would destroy it. "
                    "Move it, or give another --outdir.",
                    path,
                )


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
