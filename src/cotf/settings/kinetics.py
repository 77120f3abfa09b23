"""The settings of LogicTRN."""

import re
from dataclasses import dataclass
from typing import Literal

from cotf.errors import InputError
from cotf.settings import Method, Seeded, Settings, Threaded, setting

_NUMBER = r"(-?\d*\.?\d+)"
_STAGE = re.compile(rf"(?:([^=]+?)\s*=\s*)?{_NUMBER}\s*[:-]\s*{_NUMBER}")


@dataclass(frozen=True, kw_only=True)
class CourseSettings(Settings):
    """How the time courses are read."""

    pseudotime_column: str | None = setting(
        None, "Read `--expression` as single cells, ordered by this column."
    )
    time_bins: int = setting(48, "Time points into which cells are pooled.", low=5, high=200)
    max_regulators: int = setting(
        20, "Most TFs tried for a gene: those with the best evidence of binding.", low=1, high=50
    )


@dataclass(frozen=True, kw_only=True)
class KineticsSettings(CourseSettings, Method, Seeded):
    """How they are read and fitted."""

    course_scale: Literal["auto", "linear", "log2", "ln", "log10", "log2p1", "log1p"] = setting(
        "auto",
        "The scale of the expression values; `log2p1` and `log1p` are logs of the level plus 1.",
        paper="linear",
    )
    max_delay: float | None = setting(
        None, "Longest delay, in the time points' unit. Default: an eighth of the course.", low=0
    )
    min_confidence: float = setting(
        0.001, "Least confidence listed in `confidences.tsv`.", paper=0.0, low=0, high=1
    )
    stages: str | None = setting(
        None,
        "Time windows that each get a network of their own, as `early=0:20,late=4:32`.",
        commas=True,
    )
    knock_out: str | None = setting(
        None, "TFs to knock out together, as `A,B`. Each is also knocked out alone.", commas=True
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        self.windows()

    def windows(self) -> dict[str, tuple[float, float]]:
        """Each stage's first and last time."""
        windows = {}
        for stage in filter(None, map(str.strip, (self.stages or "").split(","))):
            found = _STAGE.fullmatch(stage)
            if not found or (found[1] or stage) in windows:
                raise InputError(
                    f"--stages has {stage!r}. Give windows of different names, as "
                    "early=0:20,late=4:32."
                )
            windows[found[1] or stage] = float(found[2]), float(found[3])
        return windows


@dataclass(frozen=True, kw_only=True)
class ShardSettings(Threaded):
    shards: int = setting(1, "Shares into which the genes are split.", low=1)
    shard: int = setting(1, "The share to fit, from 1.", low=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.shard > self.shards:
            raise InputError(f"--shard is {self.shard}. Give at most --shards, {self.shards}.")
