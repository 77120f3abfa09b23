"""Gene sets that the examined targets are rich in, with the modelled genes as background."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import pandas as pd

from cotf import journal
from cotf.data import PAIR
from cotf.statistics import enrichment, q_values
from cotf.tables.validation import TARGET_SETS
from cotf.validation.matching import strata_of, stratified_excess

_LEAST_TARGETS = 3  # for a pair to be a group of its own
_IN_STRATUM = 8
_MOST_ROWS = 5_000_000  # they take about 2 GB
# Matching is slow, and can only raise p. Past the best rows, it is spent on those with a chance.
_WORTH_MATCHING, _ALWAYS_MATCHED, _HOPELESS_Q = 0.2, 2000, 0.5


def enrich_targets(
    examined: pd.DataFrame, sets: Mapping[str, set[str]], genes: pd.DataFrame
) -> pd.DataFrame:
    """The columns of `TARGET_SETS`.

    Well-expressed genes get more calls and fill some sets, so an enrichment must also hold
    among genes of like expression.
    """
    modelled = genes[genes["target"]]
    universe, names = set(modelled["gene"]), modelled["gene"]
    groups = {"all": set(examined["gene"])} | _pair_groups(examined, sets)
    columns = [name for name in TARGET_SETS.names if name != "test"]
    table = pd.DataFrame(enrichment(groups, sets, universe), columns=columns)
    strata = strata_of(modelled["mean_count"].to_numpy(), _IN_STRATUM)
    hopeful = (table["q"] < _HOPELESS_Q) | (table["p"].rank(method="min") <= _ALWAYS_MATCHED)
    for row in table[hopeful & (table["p"] < _WORTH_MATCHING)].itertuples():
        group, member = (
            names.isin(some).to_numpy() for some in (groups[row.targets], sets[row.gene_set])
        )
        table.at[row.Index, "p"] = max(row.p, stratified_excess(group, member, strata).p)
    n_tests = len(groups) * sum(not universe.isdisjoint(members) for members in sets.values())
    return table.assign(q=np.minimum(q_values(table["p"]) * n_tests / max(len(table), 1), 1))


def region_background(tested: pd.DataFrame) -> pd.DataFrame:
    """The linked genes of `TESTED_REGIONS`, as `enrich_targets` takes them.

    A gene with many peaks is a target of many pairs, so genes are matched by their number of
    peaks, and among equals by their level.
    """
    genes = tested[tested["gene"] != ""].groupby("gene")["level"]
    order = genes.size() + genes.mean().rank(pct=True)
    return order.rename("mean_count").reset_index().assign(target=True)


def _pair_groups(examined: pd.DataFrame, sets: Mapping[str, set[str]]) -> dict[str, set[str]]:
    """Each pair's targets. If the table might outgrow memory, the pairs with the fewest go."""
    groups = {
        " + ".join(pair): set(own)
        for pair, own in examined.groupby(PAIR)["gene"]
        if len(own) >= _LEAST_TARGETS
    }
    n_sets = Counter(gene for members in sets.values() for gene in members)
    largest = sorted(groups, key=lambda pair: -len(groups[pair]))
    n_rows = [min(sum(n_sets[gene] for gene in groups[pair]), len(sets)) for pair in largest]
    n_kept = np.cumsum(n_rows).searchsorted(_MOST_ROWS, "right")
    why = f"not tested for gene sets, to keep {TARGET_SETS.file} within {_MOST_ROWS:,} rows"
    journal.drop("pairs with the fewest targets", why, largest[n_kept:])
    return {pair: groups[pair] for pair in largest[:n_kept]}
