"""A called pair's regions, with their sites, genes and response."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from cotf.regions.linear import centred
from cotf.regions.search import Search
from cotf.regions.sequence import Regions
from cotf.regions.study import Study
from cotf.regions.terms import LEAST_WEIGHT, NEAR, arrangement, of_leaders
from cotf.regions.words import has_word, surroundings, word_starts
from cotf.tables import Table
from cotf.tables.regions import PAIR_RESPONSES, TARGETS

_SITE = ["start", "end", "reverse"]


def find_targets(
    pairs: pd.DataFrame, study: Study, search: Search
) -> tuple[pd.Series, dict[Table, pd.DataFrame]]:
    """Every pair's number of regions; and the called pairs' targets and mean responses, if any."""
    levels = centred(study.response.levels)
    levels -= levels.mean(axis=0)
    regions_of, n_motifs = (study.regions.members > 0).T.tocsr(), len(search.null.singles)
    a, b = (search.sites[["motif", "peak"]].iloc[search.couples[it]].to_numpy().T for it in "ab")
    couples = search.couples.assign(pair=a[0] * n_motifs + b[0], peak=a[1])
    places, shape = (couples["pair"], couples["peak"]), (n_motifs**2, regions_of.shape[0])
    held = sparse.csr_array((np.ones(len(couples), bool), places), shape) @ regions_of
    number = pairs[["a", "b"]].min(axis=1) * n_motifs + pairs[["a", "b"]].max(axis=1)
    counts = pairs["n_words"].fillna(pd.Series(np.diff(held.indptr)[number], pairs.index))
    targets, responses = [], []
    for pair in pairs[pairs["called"]].itertuples():
        own = couples[couples["pair"] == number[pair.Index]]
        found = _target_sites(pair, study.regions, search.sites, own)
        both = regions_of[found["peak"].to_numpy()].sum(axis=0) > 0
        counts[pair.Index], names = both.sum(), {"tf_a": pair.tf_a, "tf_b": pair.tf_b}
        sign = np.sign(pair.effect) * pair.direction
        response = sign * levels[:, study.response.groups.index(pair.group)]
        targets.append(study.placed(found, response).assign(**names, group=pair.group))
        present = search.null.present[:, [pair.a, pair.b]] * [1, pair.b >= 0]
        present = present[:, ::-1] if pair.swapped else present
        means = _mean_responses(both, present, levels)
        means["expected"] = means["both"] - _excess(pair, both, study.regions, search)
        responses.append(means.assign(**names, group=study.response.groups))
    tables = {TARGETS: targets, PAIR_RESPONSES: responses} if targets else {}
    return counts.astype(int), {it: pd.concat(tables[it], ignore_index=True) for it in tables}


def _target_sites(
    term: Any, regions: Regions, sites: pd.DataFrame, couples: pd.DataFrame
) -> pd.DataFrame:
    """The peaks that are arranged as the term asks, with the weight and sites of the best couple.

    `couples` are those of the term's two motifs.
    """
    if term.contrast == "half-site":
        # As in the test, a weak site counts for more beside a partner.
        a = sites[(sites["motif"] == term.a) & (sites["weight"] >= LEAST_WEIGHT**2)]
        a = a[a["leading"]]
        a = a[has_word(surroundings(regions, a), term.choice)]
        start, length = word_starts(a, term.choice), len(term.choice.bases)
        b, weight = a.assign(start=start, end=start + length), np.sqrt(a["weight"])
    else:
        if term.contrast.endswith("near"):
            couples = couples[couples["gap"] <= 2 * NEAR]
        elif term.contrast == "spacing":
            couples = couples[
                (arrangement(sites, couples) == term.choice) & of_leaders(sites, couples)
            ]
        a, b, weight = sites.iloc[couples["a"]], sites.iloc[couples["b"]], couples["weight"]
    rows = pd.DataFrame({"peak": a["peak"].to_numpy(), "weight": weight.to_numpy()})
    for side, own in zip("ba" if term.swapped else "ab", (a, b), strict=True):
        rows[[f"{name}_{side}" for name in _SITE]] = own[_SITE].reset_index(drop=True)
    return rows.sort_values("weight", ascending=False, kind="stable").drop_duplicates("peak")


def _excess(pair: Any, both: np.ndarray, regions: Regions, search: Search) -> np.ndarray:
    """What the pair adds to its regions in each group: its best term, and any joint one."""
    about = search.terms.about
    joint = (about["a"] == pair.a) & (about["b"] == pair.b) & (about["contrast"] == "joint")
    terms = [pair.Index, *about.index[joint & (pair.contrast in ("near", "spacing"))]]
    values = (both / max(1, both.sum())) @ regions.members @ search.terms.values[:, terms]
    return values @ search.scores.profile[terms]


def _mean_responses(both: np.ndarray, present: np.ndarray, levels: np.ndarray) -> pd.DataFrame:
    """By group. `both` marks the pair's regions, and `present` (regions, 2) weighs each's site."""
    a, b = (present >= LEAST_WEIGHT).T
    kinds = {"neither": ~a & ~b, "only_a": a & ~b, "only_b": b & ~a}
    if np.array_equal(a, b):  # one family: its other regions have the single effect
        kinds |= {"only_a": a, "only_b": a}
    kinds = {name: rows & ~both for name, rows in kinds.items()} | {"both": both}
    means = pd.DataFrame({name: pd.DataFrame(levels[rows]).mean() for name, rows in kinds.items()})
    return means.assign(both_error=pd.DataFrame(levels[both]).sem())
