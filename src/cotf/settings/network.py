"""Settings of the network step."""

from dataclasses import dataclass

from cotf.settings import Settings, setting


@dataclass(frozen=True, kw_only=True)
class NetworkSettings(Settings):
    key_tfs: str | None = setting(
        None,
        "TFs whose top pair is wanted, as `SOX10,OLIG2`. Without it, every TF in a call.",
        commas=True,
        common=True,
    )

    @property
    def key_names(self) -> list[str]:
        return [name.strip() for name in (self.key_tfs or "").split(",") if name.strip()]
