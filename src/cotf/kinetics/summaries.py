"""What the genes' logics amount to together: networks, enrichment and the knock-down check."""

from collections.abc import Collection, Iterator, Mapping
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import f_oneway

from cotf.kinetics.logics import formula
from cotf.statistics import enrichment, q_values
from cotf.tables.kinetics import KNOCK_DOWN_ANOVA, LOGIC_ENRICHMENT, LOGIC_NETWORK, STAGE_NETWORKS

_LOGIC = ["logic", "tf_a", "tf_b"]
_LEAST_TARGETS = 2


def settled(logics: pd.DataFrame, method: str) -> pd.DataFrame:
    """The rows with `none` for each logic that is not clear. The paper's method doubts none."""
    if method == "paper":
        return logics
    return logics.assign(logic=logics["logic"].where(logics["verdict"] == "clear", "none"))


def logic_network(logics: pd.DataFrame, tfs: Collection[str]) -> pd.DataFrame:
    """Edges from TFs to the logics that they form, and from those to genes."""
    edges = pd.DataFrame(list(_edges(logics, tfs)), columns=LOGIC_NETWORK.names)
    return edges.sort_values("confidence").drop_duplicates(["source", "target"], keep="last")


def stage_networks(stages: pd.DataFrame, tfs: Collection[str]) -> pd.DataFrame:
    networks = [
        logic_network(rows, tfs).assign(stage=name) for name, rows in stages.groupby("stage")
    ]
    filled = [network for network in networks if len(network)]
    return pd.concat(filled) if filled else pd.DataFrame(columns=STAGE_NETWORKS.names)


def enriched_logics(logics: pd.DataFrame, sets: Mapping[str, Collection[str]]) -> pd.DataFrame:
    """Each logic's targets against each set, among the genes that could have had a logic."""
    targets = {logic: set(rows["gene"]) for logic, rows in _called(logics).groupby(_LOGIC)}
    fitted = set(logics["gene"][logics["r2"].notna()])
    rows = [(name, *logic, *rest) for logic, name, *rest in enrichment(targets, sets, fitted)]
    return pd.DataFrame(rows, columns=LOGIC_ENRICHMENT.names)


def knock_down_anova(logics: pd.DataFrame, changes: pd.DataFrame) -> pd.DataFrame:
    """The paper's check: do the targets of two logics of the same TFs answer a knock-down alike?

    The knocked-down TF's single logic is compared with each logic that it forms with a partner.
    """
    rows = []
    for tf, measured in _called(logics).merge(changes, on="gene").groupby("tf"):
        groups = {
            logic: targets["change"].to_numpy()
            for logic, targets in measured.groupby(_LOGIC)
            if tf in logic[1:] and len(targets) >= _LEAST_TARGETS
        }
        for first, second in combinations(groups, 2):
            if len({*first[1:], *second[1:]} - {""}) == 2:
                tested = _anova(groups[first], groups[second])
                rows.append((tf, formula(*first), formula(*second), *tested))
    table = pd.DataFrame(rows, columns=KNOCK_DOWN_ANOVA.names[:-1])
    return table.assign(q=q_values(table["p"]))


def _anova(first: np.ndarray, second: np.ndarray) -> tuple:
    f, p = f_oneway(first, second) if np.ptp(first) or np.ptp(second) else (np.nan, np.nan)
    return len(first), len(second), first.mean(), second.mean(), f, p


def _called(logics: pd.DataFrame) -> pd.DataFrame:
    return logics[logics["logic"] != "none"]


def _edges(logics: pd.DataFrame, tfs: Collection[str]) -> Iterator[tuple]:
    for gene, kind, tf_a, tf_b, confidence in _called(logics)[
        ["gene", *_LOGIC, "confidence"]
    ].values:
        node, target = formula(kind, tf_a, tf_b), "tf" if gene in tfs else "gene"
        yield node, "activates", gene, "tf" if kind == "single" else kind, target, confidence
        if kind != "single":
            yield tf_a, "activates", node, "tf", kind, confidence
            yield tf_b, "represses" if kind == "not" else "activates", node, "tf", kind, confidence
