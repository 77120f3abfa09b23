"""Settings of `cotf link`."""

from dataclasses import dataclass

from cotf.settings import Method, Seeded, Settings, setting

# Distance alone is weak evidence far from a gene. The wider reach is that of Signac.
NEAREST_REACH, TESTED_REACH = 100_000, 500_000


@dataclass(frozen=True, kw_only=True)
class LinkReach(Settings):
    link_distance: int | None = setting(
        None,
        "Most bases from a peak to its gene's start: 500,000 by correlation, 100,000 by distance.",
        low=0,
        high=5_000_000,
    )


@dataclass(frozen=True, kw_only=True)
class LinkSettings(LinkReach, Method, Seeded):
    link_fdr: float = setting(
        0.1, "False discovery rate of the links made by correlation.", paper=1.0, low=0, high=1
    )
    link_p: float = setting(
        0.05, "A link's two-sided p-value must be below this too.", low=0, high=1
    )
    specific_peaks: bool = setting(
        True, "Link only the peaks that are more accessible in `--cell-type` than in other cells."
    )
