import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import jensenshannon

from cotf import journal
from cotf.errors import InputError
from cotf.io.profiles import CellCounts, Profiles
from cotf.safeguard.network import link_table, link_top_tfs
from cotf.safeguard.specificity import jensen_shannon, score_specificity
from cotf.settings.safeguard import SpecificitySettings

NAN = np.nan
SCORES = pd.DataFrame(
    {
        "plain": [4, 3, 2, 1],
        "tied_inside": [1, 5, 5, 2],
        "tied_across": [3, 2, 2, 1],
        "all_tied": [1, 1, 1, 1],
        "gaps": [NAN, NAN, NAN, -1],
        "empty": [NAN] * 4,
    },
    list("ABCD"),
)


def linked(scores, **settings):
    network = link_top_tfs(scores, SpecificitySettings(**settings))
    return link_table(network, scores).groupby("cell_type")["tf"].sum().to_dict()


def test_ties_across_the_cut_off_are_dropped_and_empty_cells_never_link():
    with journal.keeping() as kept:
        found = linked(SCORES, top_tfs=2)
    assert found == {"plain": "AB", "tied_inside": "BC", "tied_across": "A", "gaps": "D"}
    assert kept.facts["cell_types_tied_at_cut_off"] == 2
    assert kept.dropped[0]["examples"] == "all_tied, empty"


def test_ties_across_the_cut_off_can_be_kept():
    found = linked(SCORES, top_tfs=2, ties="keep")
    assert (found["tied_across"], found["all_tied"], found["gaps"]) == ("ABC", "ABCD", "D")


@given(st.integers(0, 10**6), st.integers(1, 8))
def test_links_agree_with_ranks(seed, top):
    scores = pd.DataFrame(np.random.default_rng(seed).integers(30, size=(20, 12)).astype(float))
    for ties, method in (("drop", "max"), ("keep", "min")):
        network = link_top_tfs(scores, SpecificitySettings(top_tfs=top, ties=ties))
        expected = scores.rank(method=method, ascending=False) <= top
        assert np.array_equal(network.links, expected[network.cell_types])
        assert not expected[network.uncovered].any(axis=None)


def test_two_cell_types_are_refused():
    with pytest.raises(InputError, match="at least 3"):
        linked(SCORES[["plain", "gaps", "empty"]], top_tfs=2)


def test_fewer_tfs_than_the_cut_off_are_refused_if_all_link_everywhere():
    with pytest.raises(InputError, match="smaller --top-tfs"):
        linked(SCORES.dropna(axis="columns"))


@given(st.integers(0, 10**6))
def test_specificity_agrees_with_scipy(seed):
    levels = np.random.default_rng(seed).poisson(1, (4, 6)) + np.eye(4, 6)
    expected = [[1 - jensenshannon(tf, alone, base=2) for alone in np.eye(6)] for tf in levels]
    assert jensen_shannon(pd.DataFrame(levels)).to_numpy() == pytest.approx(np.array(expected))


def test_only_a_well_expressed_tf_ranks():
    levels = pd.DataFrame(
        [[90, 10, 5], [0.5, 0, 0], [80, 0, 0], [80, 0, 0], [100, 101, 99], [0, 0, 0]],
        ["real", "faint", "one_count", "one_cell", "housekeeping", "silent"],
    )
    counts, detected = levels * 100, (levels > 0) * 0.5
    counts.loc["one_count", 0], detected.loc["one_cell", 0] = 1, 0.01
    assert jensen_shannon(levels).loc["faint", 0] == 1
    scores = score_specificity(Profiles(levels, counts, detected, {}), SpecificitySettings())
    assert list(scores.stack().index) == [("real", 0)]


def test_a_tf_ranks_only_where_more_cells_have_it_than_chance_gives():
    high = pd.DataFrame([[6, 1, 0], [1, 0, 0], [4, 40, 40]], ["real", "one_cell", "by_chance"])
    levels = pd.DataFrame([[90, 1, 1]] * 3, high.index)
    cells = CellCounts(high, np.array([7, 100, 100]))
    scores = score_specificity(Profiles(levels, None, None, {}, cells), SpecificitySettings())
    assert list(scores.stack().index) == [("real", 0)]
