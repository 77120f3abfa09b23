"""Drivers: each motif family's effect in each group, given the other active families."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import ndtr

from cotf.regions.linear import Regression, centred
from cotf.regions.naming import Library, one_name_each
from cotf.regions.response import Pooled, holds_across_donors
from cotf.regions.selection import Selected
from cotf.statistics import q_values

# No matrix is exact, so part of an active TF's effect leaks to motifs that resemble it: on real
# DNA, about this share of it times their similarity cubed. That much is added to the error.
_LEAK = 0.1
_VALUES_AT_ONCE = 10_000_000


def find_drivers(
    grades: sparse.csc_array,
    covariates: np.ndarray,
    response: Pooled,
    selected: Selected,
    library: Library,
) -> pd.DataFrame:
    """A row for each family and group, the paired families first. `number` is the motif's."""
    motifs = np.array(selected.leaders)
    fit = Regression(np.hstack([grades[:, selected.active].toarray(), covariates]))
    column = pd.Index(selected.active).get_indexer(motifs)
    levels = centred(response.levels)
    residuals = fit.residuals(levels)
    changes = [centred(it) - levels for it in response.without_each_donor()]
    squares = residuals**2 * len(levels) / (len(levels) - fit.columns.shape[1])
    parts, step = [], max(1, _VALUES_AT_ONCE // len(levels))
    for first in range(0, len(motifs), step):
        some = slice(first, first + step)
        weights = _estimators(fit, grades[:, motifs[some]].toarray(), column[some])
        effect, shifts = weights.T @ levels, [weights.T @ change for change in changes]
        weights **= 2
        model = np.outer(weights.sum(axis=0), squares.mean(axis=0))
        error = np.sqrt(np.maximum(model, weights.T @ squares)) + 1e-300
        parts.append([effect, error, holds_across_donors(effect, shifts)])
    effect, error, holds = np.concatenate(parts, axis=1)
    # An active motif gets a leak only from the stronger ones.
    is_source = (column[:, None] < 0) | (np.arange(len(selected.active)) < column[:, None])
    likeness = library.alike[motifs][:, selected.active] * is_source
    others = np.abs(effect[pd.Index(motifs).get_indexer(selected.active)])
    error = np.hypot(error, _LEAK * (likeness[:, :, None] ** 3 * others).max(axis=1, initial=0))
    p = np.where(holds, 2 * ndtr(-np.abs(effect) / error), 1)
    # Each family's best motif was chosen on these data, so every motif counts as a test.
    q = np.minimum(q_values(p) * len(library.motifs) / len(motifs), 1)
    activities = [pd.Series(row, response.groups) for row in effect]
    families = list(map(library.family, motifs, activities))
    names = one_name_each(families)
    about = {
        "number": motifs,
        "tf": names,
        "family": [",".join(family) for family in families],
        "motif": [library.motifs[it].id for it in motifs],
        "n_regions": np.diff(grades.indptr)[motifs],
        "rna_correlation": list(map(library.correlation, names, activities)),
    }
    rows = pd.DataFrame(about).merge(pd.Series(response.groups, name="group"), how="cross")
    return rows.assign(effect=effect.ravel(), effect_error=error.ravel(), p=p.ravel(), q=q.ravel())


def list_tfs(drivers: pd.DataFrame, library: Library, ids: dict[str, str]) -> pd.DataFrame:
    """The columns of `REGION_TFS`. `ids` gives the gene of each id."""
    named = drivers.drop_duplicates("number")
    members = named.assign(member=named["family"].str.split(",")).explode("member")
    members = pd.concat([members.query("member == tf"), members]).drop_duplicates("member")
    tfs = pd.Series(sorted({tf for tfs in library.tfs for tf in tfs}))
    about = {
        "gene_id": tfs.map({gene: it for it, gene in ids.items()}),
        "named_as": tfs.map(members.set_index("member")["tf"]),
        "rna": tfs.map(np.exp2(library.rna.max(axis=1).astype(float)) - 1),
    }
    return pd.DataFrame({"tf": tfs, **about}).fillna({"gene_id": "", "named_as": ""})


def _estimators(fit: Regression, grades: np.ndarray, column: np.ndarray) -> np.ndarray:
    """(regions, motifs): weights on the regions whose sum with a response is each's coefficient.

    `column` is each motif's place in the fit, or -1 if it is added to the fit by itself.
    """
    weights, inside = fit.residuals(grades.astype(float)), column >= 0
    weights /= np.maximum((weights**2).sum(axis=0), 1e-9)
    weights[:, inside] = fit.columns @ fit.solve(np.eye(fit.columns.shape[1])[:, column[inside]])
    return weights
