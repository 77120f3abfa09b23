"""The settings that a follow-up takes over from the run whose folders it reads."""

from collections.abc import Iterable, Mapping
from dataclasses import Field
from pathlib import Path
from typing import Any

from cotf.io.claims import read_record
from cotf.io.steps import FOLLOW_UPS, UP_TO_THE_CALLS
from cotf.settings import repeatable

_OF_THE_MACHINE = {"threads", "device"}
_ASKED_ANEW = {"knock_out", "over_express", "pair_activity"}
_OF_ANOTHER_FILE = "other_"  # as in `other_cell_type`


def inherits(command: str, setting: str) -> bool:
    own = setting in _OF_THE_MACHINE | _ASKED_ANEW or setting.startswith(_OF_ANOTHER_FILE)
    return command in FOLLOW_UPS and not own


def settings_in(folders: Iterable[Path]) -> dict[str, Any]:
    """Of the run behind these folders. Where its steps differ, the later one counts.

    A follow-up's own record never counts: its options were for that once.
    """
    folders = [folder.resolve() for folder in folders]
    runs = [folder.parent for folder in folders if folder.name in ("scan", "prepared")]
    *earlier, calls = ([it / f"{step}.json" for it in folders] for step in UP_TO_THE_CALLS)
    paths = [it / "run.json" for it in runs] + [path for step in earlier for path in step]
    paths += [it / "run.json" for it in folders] + calls
    settings: dict[str, Any] = {}
    for record in filter(None, map(read_record, paths)):
        settings |= record.get("earlier_settings", {}) | record["settings"]
    return settings


def inherited(
    declared: Iterable[Field], run: Mapping[str, Any], given: Mapping[str, Any]
) -> dict[str, Any]:
    """The run's values of these settings, but for those that follow from another `--method`."""
    method = run.get("method", "cotf")
    taken = {}
    for field in declared:
        value, presets = run.get(field.name), set(field.metadata["defaults"].values())
        disputed = isinstance(value, list) and not repeatable(field)  # among the run's steps
        outdated = len(presets) > 1 and given.get("method", method) != method
        if value is not None and not disputed and not outdated:
            taken[field.name] = value
    return taken
