"""Settings of `cotf safeguard`."""

from dataclasses import dataclass
from typing import Literal

from cotf.settings import Method, Seeded, Threaded, setting
from cotf.settings.expression import ExpressionFile


@dataclass(frozen=True, kw_only=True)
class SpecificitySettings(ExpressionFile):
    expression_floor: float = setting(
        0.2,
        "A TF ranks in a cell type only above this multiple of the mean expressed TF there.",
        low=0,
    )
    min_detected: float = setting(
        0.05, "A TF ranks in a cell type only if seen in this share of its cells.", low=0, high=1
    )
    top_tfs: int = setting(30, "A cell type is linked to this many most specific TFs.", low=1)
    ties: Literal["drop", "keep"] = setting(
        "drop", "TFs tied across the cut-off are all dropped, as in the paper, or all kept."
    )


@dataclass(frozen=True, kw_only=True)
class CoverSettings(Seeded, Threaded):
    subsamples: int = setting(1000, "Subsamples of the cell types to cover.", low=1, high=100_000)
    subsample_share: float = setting(0.9, "Share of the cell types in each.", low=0.1, high=1)
    search_steps: int = setting(
        100,
        "The search for a smaller cover gives up after this many swaps for each cell type.",
        low=1,
        high=10_000,
    )
    proof_budget: float = setting(
        1.5, "CP-SAT's deterministic seconds for proving cover sizes, in total.", low=0
    )
    prove_all: bool = setting(False, "Prove every cover's size, however long it takes.")
    consensus: bool = setting(False, "Also find the stable set of the paper's consensus term.")


@dataclass(frozen=True, kw_only=True)
class FollowUpSettings(Seeded):
    n_safeguards: int = setting(
        30, "At most this many of the most frequent TFs are safeguards.", low=1
    )
    cell_type_groups: int = setting(9, "Groups into which the cell types are clustered.", low=1)
    null_draws: int = setting(
        10_000, "Random draws behind each permutation p-value.", low=100, high=100_000
    )


@dataclass(frozen=True, kw_only=True)
class SafeguardSettings(FollowUpSettings, CoverSettings, SpecificitySettings, Method):
    pass
