"""Output folders whose files appear whole or not at all."""

import errno
import filecmp
import inspect
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict
from pathlib import Path
from typing import Any, ParamSpec

from cotf import journal
from cotf.errors import InputError
from cotf.io import claims
from cotf.io.fingerprints import fingerprint, versions
from cotf.io.steps import STEPS, built_on, patterns
from cotf.settings import Settings

Arguments = ParamSpec("Arguments")

SCRATCH = ".cotf-step-"
_NO_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_earlier_settings: ContextVar[Mapping[str, Any] | None] = ContextVar("earlier", default=None)


class FullDisk(InputError):
    """The one fault that the same command, unchanged, can get past."""


@contextmanager
def staged(outdir: Path) -> Iterator[Path]:
    """A scratch folder whose entries move into a work folder if the block succeeds.

    An entry replaces the one of its name, whoever wrote that. A user's folder needs `step`.
    """
    with _scratch(outdir) as fresh:
        yield fresh
        _flush(fresh)
        _move(fresh, outdir, leaving=[entry.name for entry in fresh.iterdir()])


@contextmanager
def step(
    name: str, outdir: Path, settings: Settings, inputs: Mapping[str, Path | None] | None = None
) -> Iterator[Path]:
    """Stage a step's files, and add `<name>.json`: its settings, users' inputs, journal and files.

    They take the place of the step's earlier results. If those were different, the results that
    later steps built on them leave the folder too. Nothing else there is replaced.
    """
    inputs = inputs or {}
    expected = [f"{name}.json", *patterns(name, asdict(settings) | dict(inputs))]
    with _scratch(outdir) as folder, journal.keeping() as kept:
        _displaced(name, outdir, expected, built_on(name), inputs.values())
        yield folder
        given = {key: fingerprint(path) for key, path in inputs.items() if path}
        record = {"step": name, "settings": asdict(settings), "inputs": given, **asdict(kept)}
        if earlier := _earlier_settings.get():
            record["earlier_settings"] = earlier
        files = claims.relative(filter(Path.is_file, folder.rglob("*")), folder)
        write_json(folder / f"{name}.json", record | {"versions": versions(), "files": files})
        _publish(name, folder, outdir, files, inputs.values())


@contextmanager
def passing_on(settings: Mapping[str, Any]) -> Iterator[None]:
    """A step inside the block also records these settings of the steps before it."""
    token = _earlier_settings.set(settings)
    try:
        yield
    finally:
        _earlier_settings.reset(token)


def once(command: Callable[Arguments, None]) -> Callable[Arguments, None]:
    """The step's command, skipped if its record, which arrives last, is in its `outdir` already.

    This is for the work folder of `ownership.resumable`, where that can only be the same work.
    """

    def unless_finished(*given: Arguments.args, **named: Arguments.kwargs) -> None:
        outdir = inspect.signature(command).bind(*given, **named).arguments["outdir"]
        name = command.__name__
        if not (outdir / f"{name}.json").exists() or claims.unfinished(outdir, name).exists():
            command(*given, **named)

    return unless_finished


@contextmanager
def writing_to(outdir: Path) -> Iterator[None]:
    """Around the first write to a folder, which shows whether it can be used."""
    try:
        with needing_space(outdir):
            yield
    except OSError as error:
        raise InputError(f"{error.strerror}. Give a folder you can write to.", outdir) from error


@contextmanager
def needing_space(outdir: Path) -> Iterator[None]:
    """Turn a full disk into one message, which names the outermost folder."""
    try:
        yield
    except (OSError, FullDisk) as error:
        if isinstance(error, OSError) and error.errno not in _NO_SPACE:
            raise
        raise FullDisk(
            "the disk is full, or a limit on its use is reached. Earlier results are untouched. "
            "Make room and give the same command again, or give another --outdir.",
            outdir,
        ) from error


def write_json(path: Path, content: Any) -> None:
    path.write_text(json.dumps(content, indent=2, default=lambda number: number.tolist()) + "\n")


@contextmanager
def _scratch(outdir: Path) -> Iterator[Path]:
    with writing_to(outdir):
        outdir.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix=SCRATCH, dir=outdir))
    try:
        with needing_space(outdir):
            (fresh := scratch / "new").mkdir()
            (scratch / "old").mkdir()
            yield fresh
    finally:
        shutil.rmtree(scratch)


def _displaced(
    name: str,
    outdir: Path,
    arriving: Collection[str],
    stale: set[str],
    inputs: Collection[Path | None],
) -> set[str]:
    """The paths that make way for a step's files. Refuses if any is not a step's to remove."""
    written = {step: claims.written_by(step, outdir) for step in {*STEPS, name}}
    gone = {name, *stale} if written[name] else set()
    leaving = {path for step in gone for path in written[step]}
    leaving -= {path for step in written.keys() - gone for path in written[step]}
    doomed = claims.entries([*leaving, *arriving])
    claims.spare_finished(outdir, doomed)
    claims.spare_others(outdir, doomed, set().union(*written.values()), inputs)
    return leaving


def _publish(
    name: str, fresh: Path, outdir: Path, files: list[str], inputs: Collection[Path | None]
) -> None:
    later = {step for step in built_on(name) if claims.written_by(step, outdir)}
    stale = later if later and not _same_as_before(name, fresh, outdir, files) else set()
    arriving = [*files, f"{name}.json"]
    leaving = _displaced(name, outdir, arriving, stale, inputs)
    marker = claims.unfinished(outdir, name)
    write_json(fresh / marker.name, sorted({*leaving, *arriving}))
    _flush(fresh)
    (fresh / marker.name).replace(marker)
    _move(fresh, outdir, claims.entries([*leaving, *arriving]) - {marker.name})
    marker.unlink()
    if stale and leaving:
        print(
            f"Removed from {outdir} the results that were built on the earlier `cotf {name}`. "
            f"Run again: {', '.join(step for step in STEPS if step in stale)}.",
            file=sys.stderr,
        )


def _same_as_before(name: str, fresh: Path, outdir: Path, files: list[str]) -> bool:
    new, old = (claims.read_record(it / f"{name}.json") for it in (fresh, outdir))
    for record in filter(None, (new, old)):
        record["settings"].pop("threads", None)
    return new == old and filecmp.cmpfiles(fresh, outdir, files, shallow=False)[0] == files


def _move(fresh: Path, outdir: Path, leaving: Iterable[str]) -> None:
    """All the old leave before any new arrives. Records are the first out and the last in."""
    for name in sorted(leaving, key=lambda name: (not name.endswith(".json"), name)):
        if os.path.lexists(outdir / name):
            (outdir / name).rename(fresh.with_name("old") / name)
    for entry in sorted(fresh.iterdir(), key=lambda entry: (entry.suffix == ".json", entry)):
        entry.replace(outdir / entry.name)


def _flush(folder: Path) -> None:
    """Or else a power cut could leave a finished step's files empty."""
    for path in filter(Path.is_file, folder.rglob("*")):
        with path.open("rb") as stream:
            os.fsync(stream.fileno())
