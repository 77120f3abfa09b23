"""Settings of the test across regions."""

from dataclasses import dataclass

from cotf.settings import ErrorRate, Seeded, Threaded, setting
from cotf.settings.linking import LinkReach


@dataclass(frozen=True, kw_only=True)
class RegionSettings(LinkReach, Seeded, Threaded, ErrorRate):
    paired_families: int = setting(
        50, "Most motif families to test in pairs across regions: the most active.", low=2, high=100
    )
