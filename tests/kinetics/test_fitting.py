"""Both methods on planted truth."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from benchmarks.kinetics import KEY, analyse, calls
from cotf import journal
from cotf.errors import InputError
from cotf.io.courses import from_signals
from cotf.kinetics.occupancy import smooth
from cotf.kinetics.planning import plan
from cotf.kinetics.taylor import composites, signatures
from cotf.settings.kinetics import KineticsSettings
from cotf.simulation.courses import Design, simulate_courses, simulate_six_nodes, simulate_tables
from cotf.statistics import generator
from cotf.tables.kinetics import CONFIDENCES, CURVES, KNOCK_OUTS, LOGICS, STAGE_LOGICS

SMALL = Design(n_genes=24, n_tfs=3)


@pytest.fixture(scope="module")
def called():
    return calls(simulate_courses(Design(n_genes=250, unexplained=0.2, seed=1)), "cotf")


def facts(courses, **options):
    with journal.keeping() as kept:
        plan(courses, KineticsSettings(**options))
    return kept.facts


def test_the_true_logic_comes_first_for_nine_genes_in_ten(called):
    assert called.query("logic_true != 'none'")["right"].mean() >= 0.9


def test_genes_that_no_listed_tf_drives_are_unexplained(called):
    assert (called.query("logic_true == 'none'")["verdict"] == "unexplained").mean() >= 0.9
    assert called.query("logic == 'none'")["decay"].isna().all()


@pytest.mark.parametrize("name", ["decay", "strength", "max_rate", "delay"])
def test_intervals_hold_the_true_parameters(called, name):
    right = called.query("right and logic != 'none'")
    assert right[f"{name}_true"].between(right[f"{name}_low"], right[f"{name}_high"]).mean() > 0.85
    assert right[name].corr(right[f"{name}_true"]) > 0.7
    assert (right[name].isna() == right["undetermined"].str.contains(rf"{name}\b")).all()


def test_confidence_is_calibrated_where_calls_are_hard():
    found = calls(simulate_courses(Design(n_genes=500, noise=0.25, seed=2)), "cotf")
    for low, high in ((0, 0.6), (0.6, 0.95), (0.95, 1)):
        band = found[found["confidence"].between(low, high)]
        assert len(band) > 50
        assert band["right"].mean() == pytest.approx(band["confidence"].mean(), abs=0.1)


def test_a_maximal_rate_that_is_never_approached_is_undetermined():
    found = calls(simulate_courses(replace(SMALL, saturation=(0.01, 0.02))), "cotf")
    assert found["max_rate"].isna().mean() > 0.85
    assert found["decay"].notna().mean() > 0.85


@pytest.mark.parametrize(
    "change",
    [
        {"noise_kind": "additive"},
        {"tf_noise": 0.1},
        {"start": "running"},
        {"times": (0, 0.5, 1, 2, 3, 4, 6, 8, 10, 12, 15, 18, 21, 24, 28, 32, 36, 40, 44, 48) * 2},
    ],
    ids=["additive", "noisy TFs", "running", "uneven replicates"],
)
def test_other_experiments(change):
    design = replace(SMALL, n_genes=40, **change)
    planted = simulate_courses(replace(design, times=tuple(sorted(design.times))))
    assert calls(planted, "cotf")["right"].mean() >= 0.85


def test_twin_tfs_share_the_confidence():
    expression, binding, truth = simulate_tables(SMALL)
    tfs = expression.iloc[:3]
    twin = binding[binding["tf"] == "TF00"].assign(tf="TWIN")
    tfs = pd.concat([tfs, tfs.iloc[:1].rename({"TF00": "TWIN"})])
    courses = from_signals(expression.iloc[3:], tfs, pd.concat([binding, twin]), 4)
    logics = analyse(courses)[LOGICS][(truth[["tf_a", "tf_b"]] == "TF00").any(axis=1)]
    assert (logics["verdict"] == "ambiguous").all()
    assert logics["confidence"].max() < 0.55
    assert (logics["closest"] + logics["alternatives"]).str.contains("TWIN").all()


def test_a_gene_does_not_explain_itself():
    expression = simulate_tables(Design(n_genes=1, n_tfs=8, tf_noise=0.05))[0].iloc[:8]
    binding = pd.DataFrame({"tf": expression.index, "gene": expression.index, "signal": 1.0})
    logics = analyse(from_signals(expression, expression, binding, 1))[LOGICS]
    assert (logics["verdict"] == "unbound").all()


@pytest.mark.parametrize(("scale", "log"), [("log2", np.log2), ("ln", np.log), ("log10", np.log10)])
def test_logs_are_recognised_and_undone(scale, log):
    linear = simulate_courses(SMALL).courses
    logged = replace(linear, values=log(linear.values), profiles=log(linear.profiles))
    assert facts(logged)["scale"] == scale
    pd.testing.assert_frame_equal(analyse(logged)[LOGICS], analyse(linear)[LOGICS], rtol=1e-3)


def test_units_change_no_call():
    """Small linear values could pass for logs."""
    courses = simulate_courses(SMALL).courses
    small = replace(courses, values=courses.values / 100, profiles=courses.profiles / 50)
    minutes = replace(small, times=60 * courses.times, profile_times=60 * courses.times)
    found, expected = analyse(minutes)[LOGICS], analyse(courses)[LOGICS]
    assert found[KEY].equals(expected[KEY])
    np.testing.assert_allclose(60 * found["decay"], expected["decay"], rtol=1e-3)


def test_smoothing_removes_noise_and_spares_a_clean_course():
    times = np.arange(48.0)
    clean = np.exp(np.sin(times / np.arange(3, 9)[:, None]))
    noisy = clean * generator(0).lognormal(0, 0.1, clean.shape)
    assert np.std(smooth(times, noisy) / clean) < 0.06
    np.testing.assert_allclose(smooth(times, clean), clean, rtol=0.005)


def test_held_out_times_are_predicted():
    noisy, clean = (simulate_courses(replace(SMALL, noise=noise)).courses for noise in (0.1, 0))
    hidden = np.arange(48) % 3 == 1
    curves = analyse(replace(noisy, values=np.where(hidden, np.nan, noisy.values)))[CURVES]
    fitted = curves["fitted"].to_numpy().reshape(-1, 48)
    assert np.median(np.abs(fitted / clean.values - 1)[:, hidden]) < 0.04


def test_knock_outs_follow_the_logic():
    found = analyse(simulate_courses(SMALL).courses, knock_out="tf00, TF01")
    losses = found[KNOCK_OUTS].merge(found[LOGICS]).query("decay > 0.15")
    repressor = losses.eval("logic == 'not' and knocked_out == tf_b")
    alone = ~losses["knocked_out"].str.contains(",")
    spare = alone & (losses["logic"] == "or")
    both = losses.query("knocked_out == 'TF00,TF01' and logic == 'or' and tf_b == 'TF01'")
    assert (losses[repressor]["mean_ratio"] > 1).all()
    assert losses[spare]["final_ratio"].between(0.01, 0.99).all()
    assert losses[alone & ~repressor & ~spare]["final_ratio"].max() < 0.05
    assert both["final_ratio"].max() < 0.05
    assert min(repressor.sum(), spare.sum()) > 0


def test_stages_find_a_change_of_logic():
    planted = simulate_courses(replace(SMALL, times=tuple(range(96)), noise=0.03))
    expression, binding, _ = simulate_tables(replace(SMALL, times=tuple(range(96)), noise=0.03))
    genes = expression.iloc[3:].copy()
    genes.iloc[:, 48:] = generator(0).normal(100, 3, (24, 48))
    courses = from_signals(genes, expression.iloc[:3], binding, 3)
    stages = analyse(courses, stages="early=0:47,late=48:95")[STAGE_LOGICS]
    early = stages.query("stage == 'early'").reset_index()
    assert (early[KEY] == planted.truth[KEY]).all(axis=1).mean() >= 0.85
    assert (stages.query("stage == 'late'")["logic"] == "none").mean() >= 0.85


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"stages": "a=0:2"}, "holds 3 of the time points"),
        ({"stages": "soon"}, "--stages has 'soon'"),
        ({"knock_out": "SOX2"}, "--knock-out has SOX2"),
        ({"max_delay": 100.0}, "length of the course"),
        ({"course_scale": "log2"}, "Choose from linear"),
    ],
)
def test_settings_that_do_not_fit_the_data_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        facts(simulate_courses(SMALL).courses, **options)


@given(seed=st.integers(0, 10**6), method=st.sampled_from(["cotf", "paper"]))
def test_any_course_gets_confidences_that_sum_to_one(seed, method):
    random = generator(seed)
    times = np.cumsum(random.lognormal(0, 1.5, random.integers(5, 20)))
    shape = (3, len(times))
    awkward = [
        random.poisson(0.3, shape) * 40.0,
        random.lognormal(5, 4, shape),
        random.normal(0, 100, shape),
        np.full(shape, 50.0),
        np.where(random.random(shape) < 0.3, np.nan, 100 + times),
        100 * np.exp(-times * random.random((3, 1))),
    ]
    genes, tfs = (
        pd.DataFrame(awkward[random.integers(6)], list(names), times) for names in ("xyz", "ABC")
    )
    binding = pd.DataFrame({"tf": list("ABCAB"), "gene": list("xxxyy"), "signal": random.random(5)})
    found = analyse(from_signals(genes, tfs, binding, 3), method=method, min_confidence=0.0)
    assert found[LOGICS]["confidence"].between(0, 1 + 1e-9).all()
    assert found[LOGICS]["verdict"].iloc[-1] == "unbound"
    np.testing.assert_allclose(found[CONFIDENCES].groupby("gene")["confidence"].sum().tolist(), 1)


@pytest.mark.parametrize(("method", "least"), [("cotf", 0.975), ("paper", 0.9)])
def test_the_six_node_network(method, least):
    scored = []
    for planted in map(simulate_six_nodes, range(20)):
        listed = analyse(planted.courses, method=method, min_confidence=0.0)[CONFIDENCES]
        scored.append(listed.merge(planted.truth[KEY], how="left", indicator=True))
    logics = pd.concat(scored).query("logic != 'none'")
    assert len(logics) == 20 * 6 * 66
    assert roc_auc_score(logics["_merge"] == "both", logics["confidence"]) >= least


def test_signatures_are_the_taylor_series_of_the_logics():
    assert signatures(6).shape == (66, 72)
    a, b = occupancy = np.array([0.7, 0.4])
    first, i, second, j = composites(2).T

    def rate(drive):
        return 30 * (1 - np.exp(-drive / 30))

    exact = [
        rate(a),
        rate(b),
        rate(a * b),
        (rate(a) + rate(b)) / 2,
        rate(a - a * b),
        rate(b - a * b),
    ]
    series = signatures(2) @ (occupancy[first] ** i * occupancy[second] ** j)
    np.testing.assert_allclose(series, exact, rtol=1e-4)


def test_the_papers_method_solves_its_own_difference_equation():
    expression, binding, _ = simulate_tables(replace(SMALL, n_genes=1))
    courses = from_signals(expression.iloc[3:], expression.iloc[:3], binding, 3)
    affinity = courses.edges["affinity"].to_numpy()[:, None]
    a, _, c = 1 - np.exp(-affinity * courses.profiles / courses.profiles.max())
    values = [50.0]
    for drive in (a * (1 - c))[:-1]:
        values.append(0.7 * values[-1] + 600 * (1 - np.exp(-drive / 30)))
    found = analyse(replace(courses, values=np.array([values])), method="paper")[LOGICS].iloc[0]
    assert found[KEY[1:]].tolist() == ["not", "TF00", "TF02"]
    assert found[["decay", "strength", "r2"]].tolist() == pytest.approx([0.3, 20, 1], rel=0.02)


def test_the_call_is_the_likeliest_logic_even_if_that_is_a_doubtful_none():
    found = analyse(simulate_courses(Design(n_genes=24, noise=0.6, unexplained=0.2)).courses)
    logics, highest = found[LOGICS], found[CONFIDENCES].groupby("gene")["confidence"].max()
    assert logics["confidence"].tolist() == highest.tolist()
    assert set(logics.query("logic == 'none' and confidence < 0.5")["verdict"]) == {"ambiguous"}


def test_no_logic_is_named_whose_curve_misses_the_course():
    """Sparse counts have many zeros, which a curve can fit while it misses all other values."""
    random, times = generator(0), np.arange(48.0)
    rates = np.exp(2 * np.sin(times / 9 + random.uniform(0, 6, (66, 1))))
    names = [*"ABCDEF", *(f"g{at:02}" for at in range(60))]
    counts = pd.DataFrame(100.0 * random.poisson(0.08 * rates), names, times)
    binding = pd.DataFrame([(tf, gene, 1) for tf in names[:6] for gene in names[6:]])
    binding.columns = ["tf", "gene", "signal"]
    logics = analyse(from_signals(counts[6:], counts[:6], binding, 6))[LOGICS]
    assert (logics["r2"] < 0).sum() >= 5
    assert set(logics["logic"][logics["r2"] < 0.05]) == {"none"}
