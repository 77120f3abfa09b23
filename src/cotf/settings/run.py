"""The settings that `cotf run` has beside those of its steps."""

from dataclasses import dataclass
from typing import Literal

from cotf.errors import InputError
from cotf.settings import Method, setting
from cotf.settings.validation import ChipSettings, EqtlSettings, LiftoverSettings, SummarySettings


@dataclass(frozen=True, kw_only=True)
class ChosenTests(Method):
    tests: Literal["both", "regions", "cells"] = setting(
        "both",
        "The tests to run. With `both`, one that the data do not allow is left out.",
        paper="cells",
        common=True,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.method == "paper" and self.tests != "cells":
            raise InputError("--method paper has no test across regions. Leave out --tests.")


@dataclass(frozen=True, kw_only=True)
class EvidenceSettings(EqtlSettings, LiftoverSettings, ChipSettings, SummarySettings):
    """Those of the validations that take the calls of either test."""
