"""Settings of the validations."""

from dataclasses import dataclass

from cotf.settings import ErrorRate, Method, Seeded, Settings, setting
from cotf.settings.expression import ExpressionScale
from cotf.settings.network import NetworkSettings


@dataclass(frozen=True, kw_only=True)
class Examining(Settings):
    top_candidates: int = setting(
        100, "With no call, how many of the best candidates the validations examine.", low=1
    )


@dataclass(frozen=True, kw_only=True)
class EqtlSettings(Examining, NetworkSettings):
    eqtl_fdr: float = setting(
        0.05, "False discovery rate up to which an eQTL is significant.", low=0, high=1
    )


@dataclass(frozen=True, kw_only=True)
class LiftoverSettings(Settings):
    min_match: float = setting(
        0.95, "Share of a peak's bases that one chain must align to lift it.", low=0, high=1
    )


@dataclass(frozen=True, kw_only=True)
class ChipSettings(Examining, ErrorRate):
    pass


@dataclass(frozen=True, kw_only=True)
class GateSettings(Method, Seeded):
    gate_pairs: int = setting(
        5, "Top pairs of each gene, by p and again by Shapley score, that get a gate.", low=0
    )
    gate_permutations: int = setting(
        1000, "Permutations behind a gate's p-value.", paper=100, low=1, high=10_000
    )


@dataclass(frozen=True, kw_only=True)
class SummarySettings(Examining, NetworkSettings, Seeded):
    pass


@dataclass(frozen=True, kw_only=True)
class ReplicationSettings(Examining, ErrorRate):
    other_cell_type: str | None = setting(
        None, "Cell type in the other data set, or `all`. By default, that of `--cell-type`."
    )
    other_cell_type_column: str | None = setting(
        None, "Its column of cell types. By default, one called `cell_type`."
    )
    other_batch_column: str | None = setting(None, "Its column of batches.")
    other_expression_scale: ExpressionScale = setting("auto", "What its values are.")
    other_metacells: str = setting("auto", "Its number of metacells, `off` or `auto`.")


@dataclass(frozen=True, kw_only=True)
class ValidationSettings(
    EqtlSettings, LiftoverSettings, ChipSettings, GateSettings, SummarySettings, ReplicationSettings
):
    ablation: bool = setting(False, "Compare the nets with nets on random, matched TFs.")
    umap: bool = setting(False, "Draw a UMAP of the cells.")
