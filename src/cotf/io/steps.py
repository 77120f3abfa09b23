"""The steps that can be run by themselves: whose results each reads, and what it writes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Step:
    """A step's record lists all that it wrote, so `writes` need not be complete.

    It serves to refuse a clash before the work, and to read older records, which have no list.
    """

    reads: str  # steps
    writes: str  # patterns of paths
    on_request: Mapping[str, str] = field(default_factory=dict)  # more paths, by their option

    def patterns(self, options: Mapping[str, Any]) -> list[str]:
        asked = [paths for option, paths in self.on_request.items() if options.get(option)]
        return " ".join([self.writes, *asked]).split()


_SLICE = "samples.safetensors", "cells.safetensors"
_CHUNK = "chunk.json", "candidates.tsv", "decoy_pairs.tsv", *_SLICE
_CALLS = "call region_tests"
_FITS = "logics", "confidences", "curves", "knock_outs", "stage_logics"

# Each step of these three tables comes after those that it reads.
UP_TO_THE_CALLS = {
    "link": Step("", "peak_links.tsv"),
    "region_tests": Step(
        "",
        "drivers.tsv region_pairs.tsv pair_responses.tsv targets.tsv tested_regions.tsv "
        "region_tfs.tsv clusters.tsv",
    ),
    "scan": Step(
        "link", "peaks.tsv links.tsv motifs.tsv sites.tsv sites.safetensors scanned_peaks.fa"
    ),
    "prepare": Step("scan", " ".join(["genes.tsv", *_SLICE])),
    "cobind": Step("prepare", "cobinding.tsv"),
    "candidates": Step(
        "cobind",
        " ".join(
            [f"tf_slice/{name}" for name in _SLICE]
            + [f"chunks/[0-9][0-9][0-9][0-9]*/{name}" for name in _CHUNK]
        ),
    ),
    "train": Step("candidates", "models.safetensors models.tsv"),
    "shapley": Step("train", "shapley.tsv"),
    "test": Step("candidates", "scores.safetensors"),
    "call": Step("shapley test", "interactions.tsv pairs.tsv decoys.tsv models.tsv"),
}
FOLLOW_UPS = {
    "triples": Step("call", "triples.tsv"),
    "perturb": Step("call", "experiments.tsv perturbations.tsv"),
    "grammar": Step("call", "grammar.tsv spacings.tsv"),
    "gates": Step("call", "gates.tsv"),
    "summarise": Step(
        _CALLS,
        "tfs.tsv tf_tests.tsv",
        {"gene_sets": "target_sets.tsv", "known_pairs": "known_candidates.tsv known_tests.tsv"},
    ),
    "eqtl": Step(_CALLS, "eqtl_hits.tsv eqtl_tests.tsv eqtl_pairs.tsv"),
    "liftover": Step("scan region_tests", "lifted_peaks.tsv"),
    "chip": Step(f"{_CALLS} liftover", "chip.tsv chip_tests.tsv chip_density.tsv"),
    "replicate": Step("call", "other_models.tsv replication.tsv"),
    "ablate": Step("call", "ablation.tsv"),
    "umap": Step("prepare", "umap.tsv"),
    "network": Step(_CALLS, "network.tsv key_pairs.tsv hierarchy.tsv"),
    "verdict": Step("network grammar gates eqtl chip replicate", "verdicts.tsv"),
    "export": Step(
        _CALLS, "network.graphml sites.bed cotf_mqc.json", {"pair_activity": "pair_activity.h5ad"}
    ),
}
STEPS = {
    **UP_TO_THE_CALLS,
    **FOLLOW_UPS,
    "report": Step(" ".join(FOLLOW_UPS), ""),
    "groups": Step("", "groups.tsv"),
    "logictrn-plan": Step("", "study.safetensors"),
    "logictrn-fit": Step("logictrn-plan", " ".join(f"{name}.parquet" for name in _FITS)),
}


def patterns(step: str, options: Mapping[str, Any]) -> list[str]:
    """What a step is known to write, given its settings and inputs."""
    return STEPS[step].patterns(options) if step in STEPS else []


def built_on(step: str) -> set[str]:
    """The steps that read this one's results, directly or through others."""
    reached = {step}
    for name, later in STEPS.items():
        if reached.intersection(later.reads.split()):
            reached.add(name)
    return reached - {step}
