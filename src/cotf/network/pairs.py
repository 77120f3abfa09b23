"""From pairs to their two TFs, and each key TF's top pair."""

from collections.abc import Collection

import pandas as pd

from cotf import journal
from cotf.data import PAIR
from cotf.tables.regions import REGION_PAIRS


def by_member(pairs: pd.DataFrame) -> pd.DataFrame:
    """Each row twice, once with each of the pair's TFs as `tf`."""
    return pd.concat([pairs.assign(tf=pairs[member]) for member in PAIR], ignore_index=True)


def pair_names(pairs: pd.DataFrame) -> pd.Series:
    return pairs["tf_a"] + "+" + pairs["tf_b"]


def best_first(pairs: pd.DataFrame) -> pd.DataFrame:
    """Called pairs first; then by p, and by Shapley score, which is all that the paper has."""
    return pairs.assign(called=pairs.n_called > 0).sort_values(
        ["called", "p", "shapley", *PAIR], ascending=[False, True, False, True, True]
    )


def families(pairs: pd.DataFrame) -> list[pd.Series]:
    """For each side of some region pairs, the lists of its TFs. A bare half-site has none."""
    return [
        pairs[f"family_{side}"].map(lambda family: family.split(",") if family else [])
        for side in "ab"
    ]


def top_pairs(
    pairs: pd.DataFrame,
    calls: pd.DataFrame,
    key_tfs: Collection[str] | None,
    region_pairs: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """The best pair of each key TF, with its targets. Given None, of each TF in a call.

    Calls come before candidates. Among either, the pairs of the test across regions come first.
    """
    regions = REGION_PAIRS.empty() if region_pairs is None else region_pairs
    counts = regions[PAIR].merge(calls.groupby(PAIR, as_index=False).size(), how="left")["size"]
    counts = counts.fillna(0).astype(int).to_numpy() * regions["called"]
    regions = regions.assign(n_genes=counts, n_called=counts, test="regions")
    members = pd.concat(regions.assign(tf=tfs).explode("tf") for tfs in families(regions))
    members = members.dropna(subset="tf").sort_values(["p", *PAIR])
    cells = best_first(by_member(pairs)).assign(test="cells")
    ranked = pd.concat([rows for rows in (members, cells) if len(rows)] or [cells])
    ranked = ranked.reindex(columns=cells.columns)
    ranked = ranked.sort_values("called", ascending=False, kind="stable")
    named = ranked["called"] & ranked[PAIR].eq(ranked["tf"], axis=0).any(axis=1)
    wanted = set(ranked["tf"][named] if key_tfs is None else key_tfs)
    top = ranked[ranked.tf.isin(wanted)].drop_duplicates("tf")
    journal.drop("key TFs", "in no candidate pair", wanted - set(top.tf))
    targets = (
        calls.sort_values("gene").groupby(PAIR, as_index=False).agg(targets=("gene", ",".join))
    )
    return top.merge(targets, on=PAIR, how="left")
