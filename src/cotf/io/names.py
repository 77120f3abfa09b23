"""Match the names of genes, TFs and chromosomes to another file's spelling."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from unicodedata import normalize

_VERSIONED_ID = re.compile(r"(ENS[A-Z]*\d{11})\.\d+")
# The accessions of the chromosomes of human and mouse, which are the same in every assembly.
_REFSEQ = {
    f"nc_{number:06}": str(name)
    for first, autosomes in ((1, 22), (67, 19))
    for number, name in enumerate([*range(1, autosomes + 1), "x", "y"], first)
} | {"nc_012920": "mt", "nc_005089": "mt"}
_VERSION = re.compile(r"\.\d+$")
_EXCEL_DATE = re.compile(r"\d{1,2}-(mar|sep|oct|dec|nov|feb|apr)(-\d+)?|\d{4}-\d\d-\d\d.*", re.I)


def match_names(
    wanted: Iterable[str], known: Iterable[str], ids: Mapping[str, str] | None = None
) -> dict[str, str]:
    """The known spelling of each wanted name that has exactly one.

    The exact name wins; then the name in any letter case, or an id of `ids` (id -> known name)
    in any version; then the name with ``.``, ``_`` or a blank for ``-``. A suffix is never removed,
    since NKX2-1 is not NKX2.
    """
    spellings = [(name, name) for name in known]
    names = {name for name, _ in spellings}
    spellings += [(alias, name) for alias, name in (ids or {}).items() if alias and name in names]
    wanted = list(wanted)
    matched = {name: name for name in wanted if name in names}
    near = {_unpunctuated(name) for name in wanted if name not in matched}
    spellings = [pair for pair in spellings if _unpunctuated(pair[0]) in near] if near else []
    for key in (_folded, _unpunctuated):
        if missing := [name for name in wanted if name not in matched]:
            matched |= _match_by(key, missing, spellings)
    return matched


def chromosome_key(name: str) -> str:
    """What the spellings of one chromosome share: 2L and Chr2L, MT and chrM, NC_000001.11 and 1."""
    key = name.casefold().removeprefix("chr")
    key = _REFSEQ.get(_VERSION.sub("", key), key) if key.startswith("nc_") else key
    return "mt" if key == "m" else key


def excel_dates(names: Iterable[str]) -> list[str]:
    """The names that a spreadsheet has made dates. 1-Mar may be MARCH1 or MARC1."""
    return sorted({name for name in names if _EXCEL_DATE.fullmatch(name)})


def _match_by(
    key: Callable[[str], str], wanted: list[str], spellings: list[tuple[str, str]]
) -> dict[str, str]:
    meanings: dict[str, set[str]] = {key(name): set() for name in wanted}
    for spelling, name in spellings:
        if (keyed := key(spelling)) in meanings:
            meanings[keyed].add(name)
    found = {name: meanings[key(name)] for name in wanted}
    return {name: min(meant) for name, meant in found.items() if len(meant) == 1}


def _folded(name: str) -> str:
    name = normalize("NFKC", name).strip().upper()
    return _VERSIONED_ID.sub(r"\1", name) if "." in name else name


@lru_cache(maxsize=2**18)  # every step of a run matches against the same genes
def _unpunctuated(name: str) -> str:
    return _folded(name).replace(".", "-").replace("_", "-").replace(" ", "-")
