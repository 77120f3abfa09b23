"""The fast arithmetic beside plain and slow ways to the same numbers."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

from cotf.regions.linear import Components
from cotf.regions.null import Null
from cotf.regions.products import Products
from cotf.regions.response import holds_across_donors
from cotf.regions.sequence import best_of, best_of_overlapping
from cotf.regions.terms import find_couples
from tests.regions.studies import N_TFS, TFS, Study, analyse

seeds = st.integers(0, 10_000)


@given(seeds)
def test_scores_are_those_of_one_penalised_regression_on_all_components(seed):
    rng, (n, k), spread = np.random.default_rng(seed), (80, 3), 0.3
    columns, outcomes = rng.normal(size=(n, 7)), rng.normal(size=(n, 3, k))
    present, singles = (
        rng.uniform(0.3, 1, (n, 2)) * (rng.random((n, 2)) < 0.5),
        rng.normal(size=(2, k)),
    )
    terms = rng.normal(size=(n, 4)) * (rng.random((n, 4)) < 0.5)
    same = Components(np.eye(k), np.ones(k))
    null = Null(columns, columns.T @ columns, 4, 2.0, same, outcomes, singles, present)
    state = Products(null, sparse.csc_array(terms)).residualised(spread).given([1, 2])

    scaled = [present[:, [motif]] * (present @ singles) for motif in range(2)]
    shared = np.column_stack([it.ravel() for it in (outcomes[:, 1], outcomes[:, 2], *scaled)])
    design = np.hstack([np.kron(np.c_[columns, terms[:, 1:3]], np.eye(k)), shared])
    penalty = np.r_[
        np.repeat([0] * 4 + [1 / (2 * spread) ** 2] * 3 + [0, 0], k), 0, 0, [spread**-2] * 2
    ]
    left = np.eye(n * k) - design @ np.linalg.solve(design.T @ design + np.diag(penalty), design.T)
    contrast = np.linalg.qr(rng.normal(size=(k, 1)))[0][:, 0]
    term, through = np.kron(terms[:, 0], contrast), state.scores[0, 1:] @ contrast
    score = state.mixture @ state.scores[0] @ contrast
    assert score == pytest.approx(term @ left @ outcomes[:, 0].ravel(), abs=1e-4)
    variance = state.variances[0] - through @ state.covariance @ through
    assert variance == pytest.approx(term @ left @ term, abs=1e-4)


def random_sites(rng, n=60):
    start = np.sort(rng.integers(0, 600, n))
    sites = pd.DataFrame({"start": start, "end": start + 8, "peak": start // 200})
    return sites.assign(motif=rng.integers(3, size=n), weight=rng.random(n))


@given(seeds)
def test_couples_are_all_two_sites_of_one_peak(seed):
    sites = random_sites(np.random.default_rng(seed))
    expected = {
        (frozenset([a.Index, b.Index]), b.start - a.end)
        for a, b in combinations(sites.itertuples(), 2)
        if a.peak == b.peak and a.weight * b.weight >= 0.05
    }
    found = find_couples(sites)
    assert {(frozenset([it.a, it.b]), it.gap) for it in found.itertuples()} == expected
    assert (sites["motif"].to_numpy()[found["a"]] <= sites["motif"].to_numpy()[found["b"]]).all()


@given(seeds)
def test_each_run_of_overlapping_sites_leaves_its_best(seed):
    sites = random_sites(np.random.default_rng(seed))
    run = (sites.groupby("motif")["start"].diff() >= 8).groupby(sites["motif"]).cumsum()
    expected = sites.groupby(["motif", run])["weight"].max()
    assert sorted(best_of_overlapping(sites, "weight")["weight"]) == sorted(expected)


@given(seeds, st.sampled_from([4, 400]))
def test_the_best_value_of_each_place(seed, size):
    rng = np.random.default_rng(seed)
    rows, columns, values = rng.integers(4, size=30), rng.integers(size, size=30), rng.random(30)
    expected = np.zeros((4, size))
    for row, column, value in zip(rows, columns, values, strict=True):
        expected[row, column] = max(expected[row, column], value)
    assert (best_of(rows, columns, values, (4, size)).toarray() == expected).all()


@given(seeds, st.integers(3, 8))
def test_the_jackknife_of_a_mean_is_the_t_test(seed, n_donors):
    donors = np.random.default_rng(seed).normal(1, 1, (n_donors, 20))
    without = [np.delete(donors, it, axis=0).mean(axis=0) for it in range(n_donors)]
    expected = stats.ttest_1samp(donors, 0).pvalue / 2 < 0.05
    assert (holds_across_donors(donors.mean(axis=0), without) == expected).all()


def test_drivers_agree_with_a_regression_on_the_true_sites():
    study = Study.of(8)
    levels = study.levels()
    sites = np.column_stack([study.holds(tf) for tf in range(N_TFS)]).astype(float)
    fit = sm.OLS(levels[:, 0] - levels.mean(axis=1), sm.add_constant(sites)).fit(cov_type="HC1")
    drivers = analyse(study, study.pooled(levels))["drivers"]
    drivers = drivers.query("group == 'B'").set_index("tf").loc[TFS]
    assert drivers["effect"].to_numpy() == pytest.approx(fit.params[1:], abs=0.06)
    # The error also allows for what leaks from similar motifs, so it may be somewhat larger.
    assert (drivers["effect_error"] / fit.bse[1:]).between(0.95, 1.5).all()
