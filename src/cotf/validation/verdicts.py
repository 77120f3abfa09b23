"""One verdict for each pair of TFs, with all the evidence on it side by side.

Only the pair's q decides whether it cooperates. Other evidence can then add to that, but never
stand in for it. Where both tests ran, each gets half of the false discovery rate: the false share
of their joined calls is at most the sum of the two tests' false shares.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from cotf.data import PAIR
from cotf.tables import Table
from cotf.tables.binding import COBINDING, GRAMMAR
from cotf.tables.cooperation import PAIRS
from cotf.tables.network import NETWORK
from cotf.tables.regions import REGION_PAIRS
from cotf.tables.validation import CHIP, EQTL_PAIRS, FROM_REGIONS, GATES, REPLICATION

# Tests on other data than the expression, by their names in `support`. Gates are not among them.
_TESTS = {
    "co-binding": ("cobinding_q", "cobind", COBINDING),
    "spacing": ("spacing_q", "grammar", GRAMMAR),
    "eQTL": ("eqtl_q", "eqtl", EQTL_PAIRS),
    "ChIP": ("chip_q", "chip", CHIP),
}
_MOSTLY = 0.5


def judge_pairs(read: Callable[[str, Table], pd.DataFrame], fdr: float) -> pd.DataFrame:
    """The columns of `VERDICTS`. `read` gives a step's table, without rows if it did not run."""
    regions, calls = read("region_tests", REGION_PAIRS), read("network", NETWORK)
    pairs = _join_tests(read("call", PAIRS), regions, fdr)
    tests = {q: read(step, table) for q, step, table in _TESTS.values()}
    parts = [
        *(tested[[*PAIR, "q"]].rename(columns={"q": q}) for q, tested in tests.items()),
        _targets(calls),
        _signs(calls[calls["test"] != "regions"].dropna(subset="effect"), regions),
        tests["spacing_q"].loc[lambda rows: rows["q"] < fdr, [*PAIR, "spacing", "orientation"]],
        _replicated(read("replicate", REPLICATION)),
        _gates(read("gates", GATES), fdr),
    ]
    for part in parts:
        pairs = pairs.merge(part, on=PAIR, how="left")
    pairs["n_targets"] = pairs["n_targets"].fillna(pairs["n_called"]).fillna(0).astype(int)
    support, cooperates = _support(pairs, fdr), pairs["q"] < fdr
    verdicts = {
        "corroborated": cooperates & (support != ""),
        "cooperates": cooperates,
        "top score": pairs["q"].isna() & (pairs["n_targets"] > 0),
    }
    verdict = np.select(list(verdicts.values()), list(verdicts), "unproven")
    carried_by = pairs["carried_by"].mask(verdicts["top score"], "cells")
    return pairs.assign(verdict=verdict.astype(object), support=support, carried_by=carried_by)


def _join_tests(cells: pd.DataFrame, regions: pd.DataFrame, fdr: float) -> pd.DataFrame:
    """A row for each pair of named TFs, with its p and q over both tests."""
    n_tests = 2 if len(cells) and len(regions) else 1
    regions = regions.rename(columns={"effect": "region_effect", "spacing": "region_spacing"})
    regions = regions[[*PAIR, "p", "q", *FROM_REGIONS]]
    pairs = cells.merge(regions, on=PAIR, how="outer", suffixes=("_cells", "_regions"))
    p, q = pairs[["p_regions", "p_cells"]], n_tests * pairs[["q_regions", "q_cells"]]
    by_regions, by_cells = (q < fdr).to_numpy().T
    carriers = np.array(["", "regions", "cells", "both"], object)
    return pairs.rename(columns={"q_regions": "regions_q", "q_cells": "cells_q"}).assign(
        p=(p.min(axis=1) * p.count(axis=1)).clip(upper=1),
        q=q.min(axis=1).clip(upper=1),
        n_genes=pairs["n_genes"].fillna(0).astype(int),
        carried_by=carriers[by_regions + 2 * by_cells],
    )


def _support(pairs: pd.DataFrame, fdr: float) -> pd.Series:
    passed = {"RNA": pairs["rna_q"] < fdr}
    passed |= {name: pairs[q] < fdr for name, (q, *_) in _TESTS.items()}
    # The paper's method gives no q, and there co-binding is what chose the candidates.
    passed["co-binding"] &= pairs["q"].notna()
    passed["replication"] = pairs["replicated"] > _MOSTLY
    names = pd.Series("", pairs.index, object)
    for name, where in passed.items():
        names[where] += f",{name}"
    return names.str.removeprefix(",")


def _targets(calls: pd.DataFrame) -> pd.DataFrame:
    """Genes that were tested one by one come first."""
    keys = {"by_regions": True, "q": True, "shapley": False, "score": False, "gene": True}
    calls = calls.assign(by_regions=calls["test"] == "regions")
    surest = calls.sort_values([*keys], ascending=[*keys.values()]).groupby(PAIR, as_index=False)
    return surest.agg(targets=("gene", ",".join), n_targets=("gene", "size"))


def _signs(calls: pd.DataFrame, regions: pd.DataFrame) -> pd.DataFrame:
    """A region call has one effect, and so no consistency."""
    by_pair = calls.assign(sign=np.sign(calls["effect"])).groupby(PAIR, as_index=False)
    signs = by_pair["sign"].mean()
    signs["sign_consistency"] = (1 + signs["sign"].abs()) / 2
    signs = signs.merge(_commonest(calls, "kind"), on=PAIR)
    called = regions.loc[regions["called"], [*PAIR, "effect", "kind"]]
    signs = pd.concat([signs, called.rename(columns={"effect": "sign"})]).drop_duplicates(PAIR)
    names = {1: "positive", -1: "negative", 0: "mixed"}
    return signs.assign(sign=np.sign(signs["sign"]).map(names))


def _replicated(rows: pd.DataFrame) -> pd.DataFrame:
    scored = rows.dropna(subset="other_shapley").astype({"replicated": float})
    return scored.groupby(PAIR, as_index=False)["replicated"].mean()


def _gates(gates: pd.DataFrame, fdr: float) -> pd.DataFrame:
    passed = _commonest(gates[(gates["q"] < fdr) & (gates["gate"] != "none")], "gate")
    return pd.concat([passed, gates[PAIR].assign(gate="none")]).drop_duplicates(PAIR)


def _commonest(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    """Each pair's commonest value of a column; of several, the one that sorts first."""
    counts = rows.groupby([*PAIR, column], as_index=False).size()
    ranked = counts.sort_values("size", ascending=False, kind="stable")
    return ranked.drop_duplicates(PAIR)[[*PAIR, column]]
