"""Settings of the predicted knock-outs and over-expression."""

from dataclasses import dataclass

from cotf.settings import setting
from cotf.settings.nets import NetSettings


@dataclass(frozen=True, kw_only=True)
class PerturbSettings(NetSettings):
    knock_out: str | None = setting(
        None,
        "TFs to knock out together, as `A,B`. Each is also knocked out alone.",
        commas=True,
        common=True,
    )
    over_express: str | None = setting(
        None, "TFs to over-express in the same experiment.", commas=True
    )
    over_expression_fold: float = setting(
        4.0, "Factor on the mean amount of an over-expressed TF.", low=1, high=1000
    )
    rank_experiments: bool = setting(
        False, "Rank pairs as experiments in `cotf run`, even if no TF is named."
    )

    @property
    def wanted(self) -> bool:
        """Whether `cotf run` takes the step."""
        return bool(self.knock_out or self.over_express or self.rank_experiments)
