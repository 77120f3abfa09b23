"""Settings of the motif scan, the site grammar and the choice of candidates."""

from dataclasses import dataclass
from typing import Literal

from cotf.settings import ErrorRate, Method, Seeded, Settings, Threaded, setting


@dataclass(frozen=True, kw_only=True)
class MotifSettings(Settings):
    motif_taxon: Literal["vertebrates", "insects", "nematodes", "plants", "fungi"] = setting(
        "vertebrates",
        "The part of JASPAR 2022 CORE that gives the default motifs and families.",
        common=True,
    )
    min_link_score: float = setting(0.0, "Keep links whose absolute score is at least this.", low=0)


@dataclass(frozen=True, kw_only=True)
class ScanSettings(MotifSettings, Threaded):
    motif_p: float = setting(
        5e-5, "P-value of a motif match, per position and strand.", low=1e-12, high=1e-3
    )


@dataclass(frozen=True, kw_only=True)
class GrammarSettings(ErrorRate):
    grammar_pairs: int = setting(
        200, "Best co-binding pairs to examine for a spacing, beside the called and named.", low=0
    )


@dataclass(frozen=True, kw_only=True)
class CandidateSettings(Method, Seeded, ErrorRate):
    chunk_size: int | None = setting(
        None,
        "Most genes a chunk. By default it fits the work and the device. It changes no call.",
        low=1,
    )
