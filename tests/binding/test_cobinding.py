from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit, logit

from benchmarks.cobinding import (
    calls,
    cobinding_of,
    jaspar_motifs,
    plant_partners,
    random_like,
    real_peaks,
    scan_dna,
)
from benchmarks.grammar import examine
from cotf.binding.propensity import fit_propensity
from cotf.binding.tails import hypergeometric_tail, skewed_tail
from cotf.io.motifs import read_motifs
from cotf.simulation.dna import random_peak

SITE = st.tuples(st.sampled_from(["A", "A.2", "B", "C", "A::D", "B::C"]), st.integers(0, 40))


def by_pair(scan, method="cotf"):
    return cobinding_of(scan, method).set_index(["tf_a", "tf_b"])


@given(st.lists(st.lists(SITE, max_size=6), min_size=1, max_size=8))
def test_shared_peaks_equal_a_naive_count(scan_of, peaks):
    scan = scan_of({f"p{number}": sites for number, sites in enumerate(peaks)})
    default, paper = by_pair(scan), by_pair(scan, "paper")
    assert list(default.index) == list(combinations(sorted(set(scan.motifs["tf"])), 2))
    assert default["p"].between(0, 1).all()
    for a, b in default.index:
        clear = [
            [abs(x - y) >= 10 for m, x in sites if a in m for n, y in sites if b in n]
            for sites in peaks
        ]
        assert paper.at[(a, b), "n_peaks"] == sum(map(bool, clear))
        assert default.at[(a, b), "n_peaks"] == sum(map(any, clear))
        assert default.at[(a, b), "n_apart"] == sum(any(it) and all(it) for it in clear)


def test_the_paper_method_is_fishers_test_on_peaks(scan_of):
    held = ["AB"] * 6 + ["A"] * 3 + ["B"] * 2 + [""] * 19
    scan = scan_of({f"p{at}": [(tf, 0) for tf in tfs] for at, tfs in enumerate(held)})
    row = by_pair(scan, "paper").iloc[0]
    assert row["p"] == pytest.approx(stats.fisher_exact([[6, 3], [2, 19]], "greater").pvalue)
    assert row["expected"] == pytest.approx(9 * 8 / 30)


@given(total=st.integers(1, 5000), seed=st.integers(0, 1000))
def test_the_hypergeometric_tail_equals_scipys(total, seed):
    rng = np.random.default_rng(seed)
    first, second = rng.integers(0, total + 1, (2, 20))
    shared = rng.hypergeometric(first, total - first, second)
    shared[::2] = np.minimum(shared + rng.integers(0, 60, 20), np.minimum(first, second))[::2]
    expected = stats.hypergeom.sf(shared - 1, total, first, second)
    np.testing.assert_allclose(hypergeometric_tail(shared, total, first, second), expected, 1e-7)


@pytest.mark.parametrize(("trials", "chance"), [(2000, 0.0005), (500, 0.02), (2000, 0.2)])
def test_the_skewed_tail_is_near_the_binomials_and_errs_on_the_safe_side(trials, chance):
    count = stats.binom(trials, chance)
    seen = count.isf([1e-2, 1e-4, 1e-7])
    skew = count.var() * (1 - 2 * chance)
    ratio = skewed_tail(seen - count.mean(), count.var(), skew) / count.sf(seen - 1)
    assert ((ratio > 0.95) & (ratio < 1.5)).all()


def test_the_fit_converges_for_a_tf_confined_to_few_peaks():
    rng = np.random.default_rng(0)
    tail = rng.exponential(size=3000)
    design = np.column_stack([np.ones(3000), tail, tail**2 / 4]).astype(np.float32)
    bound = rng.random((3000, 2)) < expit(np.column_stack([3 * tail - 9, 0 * tail]))
    fitted = fit_propensity(design, bound)
    gradient = design.T @ (bound - expit(design @ fitted)) - fitted
    gradient[0] += logit(bound.mean(axis=0))
    assert np.abs(gradient).max() < 0.2


def test_only_a_shared_family_excludes_a_pair(scan_of):
    families = {"A": "Ets", "B": "ETS;Fox", "C": "Fox"}
    scan = scan_of({"p": [(tf, 0) for tf in "ABCDE"]}, families=families)
    assert set(by_pair(scan).index) == set(combinations("ABCDE", 2)) - {("A", "B"), ("B", "C")}


def test_a_weak_look_alike_does_not_inherit_a_partner_and_a_twin_does(scan_of):
    paired = [("A", 0), ("Twin", 1), ("B", 50)]
    held = [[*paired, ("Weak", 2)]] * 30 + [paired] * 50 + [[]] * 900
    assert calls(scan_of(dict(enumerate(held))), "cotf") == {("A", "B"), ("B", "Twin")}


def test_one_row_leads_each_pair_of_families(scan_of):
    twins, others = [("A", 0), ("Twin", 1), ("B", 50)], [("C", 0), ("A", 50)]
    table = by_pair(scan_of(dict(enumerate([twins] * 80 + [others] * 40 + [[]] * 900))))
    assert set(table.index[table["leads"]]) == {("A", "C"), ("B", "Twin")}
    assert table["same_sites_as"].loc[lambda it: it != ""].to_dict() == {("A", "B"): "B + Twin"}


def test_sites_in_copies_of_a_repeat_are_counted_but_are_no_evidence(scan_of):
    held = [[("A", 100), ("B", 150)]] * 40 + [[("C", 100), ("D", 150)]] * 40 + [[]] * 400
    scan, rng = scan_of(dict(enumerate(held))), np.random.default_rng(0)
    repeat = np.array(list(random_peak(rng, 300)[:300]))
    for peak in range(40):
        copy = np.where(rng.random(300) < 0.15, rng.choice(list("ACGT"), 300), repeat)
        scan.peaks.loc[peak, "sequence"] = "".join(copy) + scan.peaks["sequence"][peak][300:]
    assert calls(scan, "cotf") == {("C", "D")}
    assert by_pair(scan).at[("A", "B"), "n_peaks"] == 40


def test_the_sites_of_real_alus_give_neither_co_binding_nor_a_spacing(real_data):
    scan = scan_dna(real_peaks(real_data)["linked"], *jaspar_motifs())
    in_alu = [(tf, "ZNF135") for tf in ("MEF2A", "MEF2B", "MEF2C")]
    assert set(in_alu) <= calls(scan, "paper")
    assert not set(in_alu) & calls(scan, "cotf")
    assert examine(scan, in_alu)["q"].min() > 0.1


def test_planted_partners_are_found_among_traps_that_fool_the_papers_test():
    runs = [plant_partners(500, 0.08, seed) for seed in (100, 101, 102)]
    for method, holds in [("cotf", True), ("paper", False)]:
        called = [calls(run.scan, method) for run in runs]
        true = sum(len(it & run.pairs) for it, run in zip(called, runs, strict=True))
        assert true >= 0.8 * sum(len(run.pairs) for run in runs)
        assert (true >= 0.85 * sum(map(len, called))) == holds


@pytest.mark.parametrize("pooled", [False, True])
def test_random_dna_like_real_peaks_gives_next_to_no_call(real_data, pooled):
    sequences = random_like(real_peaks(real_data)["linked"], pooled, np.random.default_rng(7))
    scan = scan_dna(sequences, *read_motifs())
    assert len(calls(scan, "cotf")) <= 5 < len(calls(scan, "paper"))
