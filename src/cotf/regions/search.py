"""Fit the null to the selected motifs, and score every pair's terms against it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from cotf.regions.linear import Regression, unit
from cotf.regions.naming import Library
from cotf.regions.null import Null, fit_null, weigh_sites
from cotf.regions.scores import Scores, score_terms
from cotf.regions.selection import SAME_PROFILE, Selected
from cotf.regions.sequence import best_of_overlapping
from cotf.regions.study import NotTestable, Study
from cotf.regions.terms import LEAST_WEIGHT, Terms, find_couples, pair_terms
from cotf.regions.words import word_terms


@dataclass(frozen=True)
class Search:
    """Motifs are numbered by their place in `Selected.paired`."""

    sites: pd.DataFrame  # with their `weight`, and whether they are of the `leading` motif
    couples: pd.DataFrame  # of two strong sites that do not overlap
    null: Null
    terms: Terms
    scores: Scores


def search_pairs(study: Study, library: Library, selected: Selected, threads: int) -> Search:
    regions, levels = study.regions, study.response.levels
    motifs, n_paired = [*selected.paired, *selected.refining], len(selected.paired)
    matrices = [library.matrices[it] for it in motifs]
    sites = regions.sites(matrices, threads)
    sites["weight"] = weigh_sites(regions, sites, len(motifs), levels)
    null = fit_null(regions, sites, len(motifs), levels)
    singles = null.components.whiten(null.singles)
    sites = _by_family(sites, np.array([*range(n_paired), *selected.refining.values()]), singles)
    residuals = regions.members.T @ Regression(null.columns, null.gram).residuals(
        null.outcomes[:, 0]
    )
    groups = null.components.contrasts(np.eye(levels.shape[1]))
    couples = find_couples(sites)
    terms = pair_terms(regions, sites, couples, n_paired, residuals @ groups.T)
    couples = _listed(sites, couples)
    if not (n_pairs := len(terms.about.drop_duplicates(["a", "b"]))):
        raise NotTestable("No two motifs share enough regions to test a pair. Give more regions.")
    active = matrices[: selected.n_active], singles[: selected.n_active]
    terms += word_terms(regions, sites, *active, residuals, groups, n_pairs)
    changes = (it - levels for it in study.response.without_each_donor())
    values = sparse.csc_array(regions.members @ terms.values) if study.of_genes else terms.values
    return Search(sites, couples, null, terms, score_terms(null, values, terms.about, changes))


def _listed(sites: pd.DataFrame, couples: pd.DataFrame) -> pd.DataFrame:
    strong = sites["weight"].to_numpy() >= LEAST_WEIGHT
    return couples[strong[couples["a"]] & strong[couples["b"]] & (couples["gap"] >= 0)]


def _by_family(sites: pd.DataFrame, leader: np.ndarray, singles: np.ndarray) -> pd.DataFrame:
    """Add a look-alike's further sites to those of its family, for as much as they do."""
    cosine = (unit(singles) * unit(singles[leader])).sum(axis=1)
    size = np.linalg.norm(singles, axis=1) + 1e-300
    worth = np.minimum(cosine * size / size[leader], 1) * (cosine >= SAME_PROFILE)
    sites = sites[worth[sites["motif"]] > 0]
    motif = sites["motif"].to_numpy()
    weight, leading = sites["weight"] * worth[motif], leader[motif] == motif
    sites = sites.assign(
        motif=leader[motif], weight=weight, leading=leading, merit=weight + leading
    )
    return best_of_overlapping(sites, "merit").drop(columns="merit")
