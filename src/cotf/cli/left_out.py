"""Why a run goes on without one of its two tests."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from cotf.errors import InputError
from cotf.io.claims import read_record

NOT_ASKED = "--tests does not ask for it."
NO_GENES = "--gene-sets needs the regions' genes. Give --links or --gtf too."
_NO_LINK = (
    "No peak correlates with a gene beyond chance, so there is no link. "
    "`cotf link --peaks` links by distance; give its table as --links."
)


def facts_of(step: str, folders: Iterable[Path]) -> dict[str, Any]:
    """From the step's record, or else from the `run.json` of a finished run."""
    for folder in folders:
        own, whole = (read_record(folder / f"{name}.json") for name in (step, "run"))
        if facts := own.get("facts") or whole.get("facts", {}).get(step):
            return facts
    return {}


def cells_left_out(folders: list[Path]) -> str | None:
    """The reason and the cure, as the check or the links show them."""
    if facts_of("link", folders).get("links") == 0:
        return _NO_LINK
    return (facts_of("check", folders) or facts_of("verdict", folders)).get("cell_test_left_out")


def regions_alone(folders: list[Path]) -> bool:
    """Whether these are the steps of `cotf regions`, which has no other test to leave out."""
    of_cells = facts_of("prepare", folders) or cells_left_out(folders)
    return bool(facts_of("region_tests", folders)) and not of_cells


def require_a_test(regions: str | None, cells: str | None) -> None:
    """Refuse a run, given the reason for which each test is left out."""
    if regions and cells:
        raise InputError(f"Neither test can run.\nAcross regions: {regions}\nAcross cells: {cells}")
