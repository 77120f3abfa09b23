"""The tables of `cotf perturb`: one experiment in full, and pairs ranked as experiments."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
import pandas as pd

from cotf.cooperation.perturbation import Chunks, Predictor, mean_and_spread
from cotf.cooperation.treatments import KNOCK_OUT, OVER_EXPRESS, Treatments
from cotf.data import PAIR, ROW
from cotf.settings.nets import NetSettings
from cotf.tables.perturbation import EXPERIMENTS, PERTURBATIONS

COLUMNS = (*ROW, "q", "called")  # of `INTERACTIONS`
MOST_PAIRED = 10  # of more TFs, only the singles and the whole set are predicted
MOST_RANKED = 200

# Actions on a pair's two TFs. The double knock-out is first, and so wins a tie.
_DOUBLES = list(product([KNOCK_OUT, OVER_EXPRESS], repeat=2))
_DESIGNS = [*_DOUBLES, (KNOCK_OUT, 0), (OVER_EXPRESS, 0), (0, KNOCK_OUT), (0, OVER_EXPRESS)]
_SINGLES = [[_DESIGNS.index((a, 0)), _DESIGNS.index((0, b))] for a, b in _DOUBLES]


@dataclass(frozen=True)
class Evidence:
    """What is needed of the calls."""

    pairs: pd.DataFrame  # the rows of `PAIRS` to rank
    targets: pd.DataFrame  # their called rows of `INTERACTIONS`
    named: pd.DataFrame  # the rows in which both TFs are to be perturbed
    sites: pd.DataFrame  # genes by TFs: the TF is in a candidate of the gene


def gather_evidence(
    interactions: Iterable[pd.DataFrame],
    pairs: pd.DataFrame,
    genes: Sequence[str],
    tfs: Sequence[str],
    named: Collection[str],
) -> Evidence:
    """One pass over the blocks. The pairs with most calls are ranked."""
    called = pairs[pairs["n_called"] > 0].sort_values("n_called", ascending=False, kind="stable")
    pairs = called.head(MOST_RANKED).sort_index()
    gene_index, tf_index = pd.Index(genes), pd.Index(tfs)
    is_ranked, is_named = np.zeros((len(tfs), len(tfs)), bool), tf_index.isin(named)
    is_ranked[tuple(tf_index.get_indexer(pairs[tf]) for tf in PAIR)] = True
    sites, of_ranked, of_named = np.zeros((len(genes), len(tfs)), bool), [], []
    for rows in interactions:
        gene = gene_index.get_indexer(rows["gene"])
        a, b = (tf_index.get_indexer(rows[tf]) for tf in PAIR)
        sites[gene, a] = sites[gene, b] = True
        of_ranked.append(rows[is_ranked[a, b] & rows["called"]])
        of_named.append(rows[is_named[a] & is_named[b]])
    targets = pd.concat(of_ranked)
    return Evidence(pairs, targets, pd.concat(of_named), pd.DataFrame(sites, genes, tfs))


def predict_experiment(
    chunks: Chunks,
    treatments: Treatments,
    named: Mapping[str, int],
    evidence: Evidence,
    settings: NetSettings,
) -> pd.DataFrame:
    """The columns of `PERTURBATIONS`, for the `named` actions singly, in twos and all together."""
    if not named:
        return pd.DataFrame(columns=PERTURBATIONS.names)
    tfs = sorted(named)
    sizes = sorted({1, 2 if len(tfs) <= MOST_PAIRED else 1, len(tfs)})
    parts = [part for size in sizes for part in combinations(tfs, size)]
    holds = np.array([np.isin(tfs, part) for part in parts])
    actions = np.array([treatments.actions({tf: named[tf] for tf in part}) for part in parts])
    predictor = Predictor.of(chunks, treatments, actions, evidence.sites, settings)
    described = pd.DataFrame(map(treatments.describe, actions)).assign(n_tfs=holds.sum(axis=1))
    described[PAIR] = [list(part) if len(part) == 2 else ["", ""] for part in parts]
    tables = []
    for models in chunks():
        genes = np.array(models.genes, dtype=object)
        gene, part = np.indices((len(genes), len(parts))).reshape(2, -1)
        change = predictor.changes(models, gene, part)
        singles = change.reshape(len(genes), len(parts), -1)[:, : len(tfs)]
        summed = np.einsum("pt,gtf->gpf", holds, singles).reshape(change.shape)
        unbound = ~evidence.sites.loc[genes, tfs].to_numpy() @ holds.T
        table = described.iloc[part].assign(gene=genes[gene], sites=~unbound.ravel())
        table["change"], table["spread"] = mean_and_spread(change)
        table["sum_of_singles"] = mean_and_spread(summed)[0]
        table["interaction"], table["interaction_spread"] = mean_and_spread(change - summed)
        tables.append(table[~((genes[:, None] == tfs) @ holds.T).ravel()])
    table = pd.concat(tables).merge(evidence.named, "left", ROW)
    return table.assign(called=table["called"].eq(True))


def rank_experiments(
    chunks: Chunks, treatments: Treatments, evidence: Evidence, settings: NetSettings
) -> pd.DataFrame:
    """The columns of `EXPERIMENTS`."""
    pairs = evidence.pairs.reset_index(drop=True)
    if pairs.empty:
        return pd.DataFrame(columns=EXPERIMENTS.names)
    actions = np.array(
        [
            [treatments.actions({a: on_a, b: on_b}) for on_a, on_b in _DESIGNS]
            for a, b in pairs[PAIR].to_numpy()
        ]
    )
    predictor = Predictor.of(chunks, treatments, np.concatenate(actions), evidence.sites, settings)
    targets = evidence.targets[ROW].merge(pairs[PAIR].assign(pair=pairs.index))
    told = []
    for pair, scores in _score_targets(chunks, predictor, targets).groupby("pair"):
        design = scores.sum().argmax()
        best = scores[design].droplevel("pair").sort_values(ascending=False, kind="stable")
        found = {"score": best.sum(), "targets": ",".join(best.index)}
        told.append(found | treatments.describe(actions[pair, design]))
    table = pairs.join(pd.DataFrame(told)).sort_values("score", ascending=False, kind="stable")
    return table.assign(rank=np.arange(len(table)) + 1)


def _score_targets(chunks: Chunks, predictor: Predictor, targets: pd.DataFrame) -> pd.DataFrame:
    """By pair and gene, each double's departure from the sum of its singles beyond its spread."""
    tables = []
    for models in chunks():
        rows = pd.DataFrame({"gene": models.genes}).reset_index(names="place").merge(targets)
        experiment = rows["pair"].to_numpy()[:, None] * len(_DESIGNS) + np.arange(len(_DESIGNS))
        gene = rows["place"].to_numpy().repeat(len(_DESIGNS))
        changes = predictor.changes(models, gene, experiment.ravel())
        changes = changes.reshape(*experiment.shape, models.folds)
        departures = changes[:, : len(_DOUBLES)] - changes[:, _SINGLES].sum(axis=2)
        mean, spread = mean_and_spread(departures)
        index = pd.MultiIndex.from_frame(rows[["pair", "gene"]])
        tables.append(pd.DataFrame((np.abs(mean) - spread).clip(min=0), index))
    return pd.concat(tables).sort_index()
