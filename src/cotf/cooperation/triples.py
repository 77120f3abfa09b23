"""Test whether three TFs do more to a gene than their pairs do.

In a gate of three TFs, each pair cooperates too. So only triangles of cooperating pairs are
tested, and only on what those pairs' terms leave, which the choice of them cannot bias.
"""

from collections.abc import Callable, Iterable
from copy import deepcopy
from functools import partial
from itertools import combinations, starmap

import numpy as np
import pandas as pd
from scipy import linalg
from scipy.optimize import least_squares
from scipy.special import expit, ndtr

from cotf.cooperation.counts import FLOOR, CountModel
from cotf.cooperation.covariates import Covariates, smooth
from cotf.cooperation.least_squares import LeastSquares
from cotf.cooperation.nulls import as_sum, beside_floor
from cotf.cooperation.scores import visit_genes
from cotf.cooperation.selection import Product, Single, add_products
from cotf.data import PAIR, ROW, Cells
from cotf.settings.triples import TripleSettings
from cotf.statistics import q_values, standard

TRIPLE = [*PAIR, "tf_c"]
SIGNS = ["sign_a", "sign_b", "sign_c"]
PAIR_COLUMNS = (*ROW, "effect", "effect_error", "effect_a", "effect_b", "p")  # of interactions.tsv

PAIR_P = (0.005, 0.05, 0.15)  # a triple's three pairs are below these, from the best
OWN_EFFECT_ERRORS = 2.0  # and each TF's own effect is this many of a pair's errors from 0
SHAPE_SPREAD = 2.0  # of the weak prior on a gate's parameters
SLICE_LEVELS = (-1.0, 1.0)  # standardised logs
LEAST_NULL_SHARE = 0.2
BEATEN = -np.inf  # the z of a triple whose pairs are better explained by a rival
_PAIRWISE, _SLICES = "pairwise", "slices"

Gate = Callable[[np.ndarray], np.ndarray]  # from log levels (3, cells) to a term of the log rate


def find_triangles(pair_blocks: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """The genes and triples whose three pairs all point to one gate.

    `sign_a` to `sign_c` are those of the TFs' own effects. `joint` is 1 if each TF does more
    where the others raise the gene (an AND), and -1 if less (an OR). `pair_p` is the largest.
    """
    pairs = pd.concat(map(_suggestive, pair_blocks))
    ac = pairs.rename(columns={"tf_b": "tf_c", "sign_b": "sign_c", "p": "p_ac"})
    bc = ac.rename(columns={"tf_a": "tf_b", "sign_a": "sign_b", "p_ac": "p_bc"})
    found = pairs.merge(ac).merge(bc)
    p = np.sort(found[["p", "p_ac", "p_bc"]].to_numpy(), axis=1)
    found = found[["gene", *TRIPLE, *SIGNS, "joint"]].assign(pair_p=p[:, -1])
    return found[(p < PAIR_P).all(axis=1)]


def call_triples(cells: Cells, triangles: pd.DataFrame, settings: TripleSettings) -> pd.DataFrame:
    """The triangles with `logic`, `effect`, `p`, `q` and `called`."""
    rows = score_triples(cells, triangles, settings)
    # A pair that got in by chance must not make a triple. Its part stays below Storey's 0.5.
    rows["p"] = np.maximum(ndtr(-rows["z"]), 0.5 * rows["pair_p"] / PAIR_P[-1])
    standing = rows["z"] > BEATEN
    rows["q"] = 1.0
    rows.loc[standing, "q"] = _adaptive_q(rows["p"][standing].to_numpy())
    rows["logic"] = [_logic(row) for _, row in rows.iterrows()]
    return rows.assign(called=rows["q"] < settings.fdr)


def score_triples(cells: Cells, triangles: pd.DataFrame, settings: TripleSettings) -> pd.DataFrame:
    """Add `effect`, and `z`: how far each lies towards its gate from the nearest model of pairs."""
    tfs = pd.Index(cells.tfs)
    triples = np.column_stack([tfs.get_indexer(triangles[tf]) for tf in TRIPLE])
    signs, joint = triangles[SIGNS].to_numpy(), triangles["joint"].to_numpy()
    positions = triangles.groupby("gene").indices
    genes, numbers = list(positions), np.empty((len(triangles), 2))

    def score(number: int, model: CountModel, shared: Covariates, own: int | None) -> None:
        add_products(model, shared, own)
        for row in positions[genes[number]]:
            numbers[row] = _score(model, shared, triples[row], signs[row], joint[row])

    visit_genes(cells, genes, settings, score)
    return triangles.assign(effect=numbers[:, 0], z=numbers[:, 1])


def _suggestive(pairs: pd.DataFrame) -> pd.DataFrame:
    weaker = pairs[["effect_a", "effect_b"]].abs().min(axis=1)
    acting = weaker > OWN_EFFECT_ERRORS * pairs["effect_error"]
    pairs = pairs[acting & (pairs["p"] < PAIR_P[-1])]
    a, b, both = (np.sign(pairs[name]) for name in ("effect_a", "effect_b", "effect"))
    return pairs[[*ROW, "p"]].assign(sign_a=a, sign_b=b, joint=a * b * both)


def _score(
    gene: CountModel, covariates: Covariates, triple: np.ndarray, signs: np.ndarray, joint: float
) -> tuple[float, float]:
    """The effect and z of one triple of a fitted gene."""
    logs, model = covariates.logs[triple], deepcopy(gene)
    model.add({_PAIRWISE: _pairwise_terms(logs)}, tolerance=0.05)
    products = [pair for pair in starmap(Product, combinations(triple, 2)) if pair in gene.blocks]
    own = [_PAIRWISE, *products, *(name for name in map(Single, triple) if name in gene.blocks)]

    gate = _likeliest_gate(model.holding(own), model.terms(_PAIRWISE), logs, signs, joint)
    slices = [_slices(gate, logs, n_fixed) for n_fixed in (1, 2)]
    model.add({_SLICES: np.hstack(slices)}, tolerance=0.05)
    from_product = beside_floor(model, model.holding([FLOOR]), gate(logs))
    held, factor = as_sum(model, [*own, _SLICES], added=[*own, _SLICES])
    term = covariates.levels[triple].prod(axis=0) * factor.mean() / factor
    (effect,), (error,) = held.each(term[None])
    if _has_better_rival(gene.holding(products), covariates, triple, gate):
        return effect, BEATEN
    return effect, min(from_product, signs.prod() * effect / error)


def _has_better_rival(
    held: LeastSquares, covariates: Covariates, triple: np.ndarray, gate: Gate
) -> bool:
    """Whether the gate fits better with cell state, or a tied TF, in place of one of the three."""
    logs = covariates.logs[triple]
    in_state = standard(logs.T - covariates.without_background(logs.T), least_spread=1e-4).T
    inputs = [logs]
    for place, tf in enumerate(triple):
        twins = [twin for twin in covariates.partners(tf) if twin not in triple]
        alike = covariates.logs[twins] * np.sign(covariates.correlation[tf, twins])[:, None]
        for stand_in in in_state[place], *alike:
            inputs.append(np.vstack([*logs[:place], stand_in, *logs[place + 1 :]]))
    fits = [held.beside(_slices(gate, each, 2).T).chi2(gate(each)[None]) for each in inputs]
    return max(fits) > fits[0]


def _pairwise_terms(logs: np.ndarray) -> np.ndarray:
    """Columns that span any smooth effect of one or two of the TFs."""
    curves = [smooth(level, 0.0) for level in logs]
    surfaces = [linalg.khatri_rao(a.T, b.T).T for a, b in combinations(curves, 2)]
    terms = np.hstack(curves + surfaces)
    return terms - terms.mean(axis=0)


def _likeliest_gate(
    held: LeastSquares, pairwise: np.ndarray, logs: np.ndarray, signs: np.ndarray, joint: float
) -> Gate:
    """The gate, 1 + M × three sigmoids, that best explains the pairwise terms.

    Its shape is the most telling term to test: the plain product of three levels can be 0 in the
    log rate of an AND. It is fitted to nothing but terms that the test holds, so it cannot
    bias the test (Milliken and Graybill 1970).
    """
    basis = linalg.orth(held.novel(pairwise.T).T.astype(float), rcond=1e-3).T
    seen, weighted = basis @ held.response, basis * held.root_weight
    # The log fold change, three slopes and three midpoints. An OR is an AND of absences.
    usual = np.array([1.5 * joint, *(2 * joint * signs), 0, 0, 0])

    def gate(shape: np.ndarray, logs: np.ndarray) -> np.ndarray:
        on = expit(shape[1:4, None] * (logs - shape[4:, None]))
        return np.log1p(np.expm1(shape[0].clip(-10, 10)) * on.prod(axis=0))

    def misfit(shape: np.ndarray) -> np.ndarray:
        return np.append(weighted @ gate(shape, logs) - seen, (shape - usual) / SHAPE_SPREAD)

    return partial(gate, least_squares(misfit, usual, ftol=1e-4).x)


def _slices(gate: Gate, logs: np.ndarray, n_fixed: int) -> np.ndarray:
    """Columns of the gate with some of its TFs fixed.

    TFs and pairs can switch more sharply than smooth terms do, and a sharp gate would fit what
    those leave.
    """
    fixed = [np.isin(range(3), some)[:, None] for some in combinations(range(3), n_fixed)]
    slices = [gate(np.where(rows, level, logs)) for rows in fixed for level in SLICE_LEVELS]
    return standard(np.transpose(slices), least_spread=1e-3)


def _adaptive_q(p: np.ndarray) -> np.ndarray:
    """Q-values that allow for the share of nulls (Storey, Taylor and Siegmund 2004).

    None is below its p, or a row without evidence would be called for the company it keeps.
    """
    null_share = (np.sum(p > 0.5) + 1) / (0.5 * max(len(p), 1))
    return np.maximum(q_values(p) * np.clip(null_share, LEAST_NULL_SHARE, 1), p)


def _logic(row: pd.Series) -> str:
    inputs = zip(row[TRIPLE], row[SIGNS], strict=True)
    joiner = " AND " if row["joint"] > 0 else " OR "
    return joiner.join(tf if sign > 0 else f"NOT {tf}" for tf, sign in inputs)
