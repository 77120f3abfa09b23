"""The errors that a user can cure."""

from collections.abc import Iterable
from pathlib import Path


class InputError(ValueError):
    """Bad input. The command line prints the message and exits with status 2.

    The message names the file, the place in it and the cure:
    ``links.csv, line 7: 'chr1' is not a peak. Write peaks as chr1:100-600.``
    """

    def __init__(self, message: str, file: Path | None = None, place: str | None = None) -> None:
        where = ", ".join(str(part) for part in (file, place) if part)
        super().__init__(f"{where}: {message}" if where else message)


class UnknownScale(InputError):
    """The values are no counts, and no counts can be recovered from them.

    Analyses that model counts cannot run. Those that take values on any scale still can.
    """


def examples(names: Iterable[object], most: int = 5) -> str:
    """The first few of some names, for a message."""
    listed = [str(name) for name in names]
    more = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more
