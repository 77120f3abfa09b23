"""Settings of `cotf compare`."""

from dataclasses import dataclass

from cotf.settings import ErrorRate, Settings, Threaded, setting


@dataclass(frozen=True, kw_only=True)
class GroupSettings(Settings):
    groups: str | None = setting(
        None,
        'Cell types or conditions to compare, as in `B,"T, naive"`. By default, all.',
        commas=True,
        common=True,
    )
    donor_column: str | None = setting(
        None, "Column of the cells' donors, who are the unit of the comparison.", common=True
    )


@dataclass(frozen=True, kw_only=True)
class ContrastSettings(ErrorRate, Threaded):
    pass
