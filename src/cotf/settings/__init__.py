"""Settings that many commands share.

Every setting is declared once, as a field of a frozen dataclass in this package.
The command-line options, the Nextflow parameters and the reference page derive from these
fields. They share one namespace, so a name means the same thing in every class.
"""

from dataclasses import Field, dataclass, field, fields
from typing import Any, Literal, get_args, get_origin

from cotf.errors import InputError

_BY_METHOD: Any = None


def setting(
    default: Any,
    help: str,
    *,
    paper: Any = None,
    low: float | None = None,
    high: float | None = None,
    commas: bool = False,
    common: bool = False,
) -> Any:
    """Declare a setting: its default, its value under ``--method paper`` and inclusive bounds.

    A text with `commas` lists names as ``A,B``, and may be given in several parts. Names that can
    hold a comma, such as cell types, are declared as ``list[str] | None`` instead.
    The help of `cotf run` and its like shows only the `common` settings; a step's shows all.
    """
    defaults = {"cotf": default, "paper": default if paper is None else paper}
    metadata = {"help": help, "defaults": defaults, "low": low, "high": high}
    metadata |= {"commas": commas, "common": common}
    return field(default=default if paper is None else _BY_METHOD, metadata=metadata)


def repeatable(declared: Field) -> bool:
    """Whether the option may be given several times."""
    return declared.metadata["commas"] or declared.type == list[str] | None


def flag(name: str) -> str:
    """The command-line spelling of a setting."""
    return "--" + name.replace("_", "-")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Fills in the defaults that depend on the method, and checks bounds and choices."""

    def __post_init__(self) -> None:
        for declared in fields(self):
            value, about = getattr(self, declared.name), declared.metadata
            if value is _BY_METHOD:
                value = about["defaults"][getattr(self, "method", "cotf")]
                object.__setattr__(self, declared.name, value)
            elif repeatable(declared):
                parts = [value] if isinstance(value, str) else list(dict.fromkeys(value or ()))
                value = (",".join(parts) if about["commas"] else parts) or None
                object.__setattr__(self, declared.name, value)
            if value is None:
                continue
            given = f"{flag(declared.name)} is {value!r}"
            if get_origin(declared.type) is Literal and value not in get_args(declared.type):
                raise InputError(f"{given}. Choose from {', '.join(get_args(declared.type))}.")
            if about["low"] is not None and not value >= about["low"]:
                raise InputError(f"{given}. Give at least {about['low']}.")
            if about["high"] is not None and not value <= about["high"]:
                raise InputError(f"{given}. Give at most {about['high']}.")


@dataclass(frozen=True, kw_only=True)
class Method(Settings):
    method: Literal["cotf", "paper"] = setting(
        "cotf", "`paper` presets every setting to follow the publication.", common=True
    )


@dataclass(frozen=True, kw_only=True)
class Seeded(Settings):
    seed: int = setting(0, "Seed of every random draw.", low=0, common=True)


@dataclass(frozen=True, kw_only=True)
class Threaded(Settings):
    threads: int = setting(
        0, "Cores to use; 0 means all. Results do not depend on it.", low=0, common=True
    )


@dataclass(frozen=True, kw_only=True)
class ErrorRate(Settings):
    fdr: float = setting(
        0.1, "False discovery rate below which a result is called.", low=0, high=1, common=True
    )
