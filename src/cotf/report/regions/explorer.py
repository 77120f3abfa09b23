"""The data that the widgets of the test across regions read (`web/regions.js`)."""

from typing import Any

import pandas as pd

from cotf.data import PAIR
from cotf.report.evidence import gather_evidence
from cotf.report.packing import packed_table
from cotf.report.regions.results import Regions

MOST_TARGETS = 30_000  # about 2 MB
SCRIPTS = ("regions", "region-pair", "region-pairs", "groups")

_DRIVER_COLUMNS = ("tf", "group", "effect", "q", "n_regions", "rna_correlation")
_PAIR_COLUMNS = (
    *(*PAIR, "family_a", "family_b", "group", "n_regions", "effect", "effect_error", "p", "q"),
    *("kind", "evidence", "spacing", "called", "rna_effect", "rna_q", "n_rows", "n_genes"),
    "remarks",
)
_RESPONSES = ("pair", "group", "neither", "only_a", "only_b", "both", "expected", "both_error")


def page_data(regions: Regions) -> dict[str, Any]:
    drivers, targets = regions.drivers, regions.targets
    pairs = regions.pairs.assign(n_genes=regions.calls["genes"].map(len))
    pairs = pairs.merge(targets.groupby(PAIR).size().reset_index(name="n_rows"), how="left")
    families = pd.Index([*drivers["family"], *pairs["family_a"], *pairs["family_b"]]).unique()
    for side in ("family_a", "family_b"):
        pairs[side] = families.get_indexer(pairs[side])
    evidence = gather_evidence(regions, targets)
    pairs["remarks"] = [evidence.get(it) for it in zip(pairs["tf_a"], pairs["tf_b"], strict=True)]
    named = drivers.drop_duplicates("tf")
    numbered = pairs[PAIR].reset_index(names="pair")
    # The pairs take turns, so that one with many targets leaves room for the others.
    targets = targets.assign(turn=targets.groupby(PAIR).cumcount()).merge(numbered)
    targets = targets.sort_values(["turn", "pair"]).head(MOST_TARGETS)
    targets["gap"] = targets[["start_a", "start_b"]].max(axis=1)
    targets["gap"] -= targets[["end_a", "end_b"]].min(axis=1)
    return {
        "fdr": regions.fdr,
        "unit": regions.unit,
        "measure": regions.measure,
        "noun": regions.group_noun,
        "groups": [(group, regions.spoken(group)) for group in regions.groups],
        "families": families.tolist(),
        "named": list(
            zip(named["tf"], families.get_indexer(named["family"]).tolist(), strict=True)
        ),
        "tfs": packed_table(regions.tfs, ("tf", "gene_id", "named_as")),
        "drivers": packed_table(drivers[drivers["called"]], _DRIVER_COLUMNS),
        "pairs": packed_table(pairs, _PAIR_COLUMNS),
        "responses": packed_table(regions.responses.merge(numbered), _RESPONSES),
        "targets": packed_table(targets, ("pair", "peak", "gene", "score", "gap")),
    }
