import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cotf import journal
from cotf.errors import InputError
from cotf.exports.graph import cooperation_graph
from cotf.io.key_tfs import match_key_tfs
from cotf.network.edges import join_edges, region_edges
from cotf.network.hierarchy import place_tfs
from cotf.network.pairs import top_pairs

GENES = pd.DataFrame({"gene": [*"ABCDE", "x", "y"]}).assign(
    tf=lambda genes: genes.gene.str.isupper(), target=lambda genes: genes.gene != "A"
)
PAIRS = pd.DataFrame(
    [("A", "B", 2, 0.1, 1e-9), ("A", "C", 0, 0.9, 1e-3), ("B", "C", 1, 0.2, 0.01)],
    columns=["tf_a", "tf_b", "n_called", "shapley", "p"],
)


def calls_of(*triples):
    return pd.DataFrame([*map(list, triples)], columns=["tf_a", "tf_b", "gene"])


def test_cascade_has_three_levels():
    placed = place_tfs(calls_of("ABC", "ABx", "CDE", "ACE", "BDE", "BEC", "BCD"), GENES)
    assert placed.set_index("tf").level.to_dict() == {
        "A": "top",  # out 2, in 0
        "B": "top",
        "C": "middle",  # out 2, in 3
        "D": "bottom",  # out 1, in 2: a height of -1/3 is below the paper's -0.33
        "E": "bottom",
    }
    assert placed.tf[~placed.modelled].tolist() == ["A"]


@given(st.lists(st.tuples(st.permutations("ABCDE"), st.sampled_from(["x", "y", None]))))
def test_degrees_are_those_of_plain_sets(draws):
    triples = [(a, b, gene or tf) for (a, b, tf, *_), gene in draws]
    edges = {(tf, gene) for a, b, gene in triples for tf in (a, b)}
    between = {(tf, gene) for tf, gene in edges if gene.isupper()}
    placed = place_tfs(calls_of(*triples), GENES)
    assert sorted(placed.tf) == sorted({tf for edge in between for tf in edge})
    for row in placed.itertuples():
        into, out = (sum(edge[end] == row.tf for edge in between) for end in (1, 0))
        assert (row.in_degree, row.out_degree) == (into, out)
        assert row.height == (out - into) / (out + into)
        assert row.n_targets == sum(tf == row.tf for tf, _ in edges)


def test_each_called_tf_gets_its_best_called_pair():
    top = top_pairs(PAIRS, calls_of("ABy", "ABx", "BCx"), None)
    assert sorted(top.tf + ":" + top.tf_a + top.tf_b + ":" + top.targets) == [
        "A:AB:x,y",
        "B:AB:x,y",
        "C:BC:x",
    ]


def test_without_p_the_top_pair_is_the_top_score():
    top = top_pairs(PAIRS.assign(p=np.nan), calls_of("ABx", "BCx"), ["B"])
    assert (top.tf_a + top.tf_b).tolist() == ["BC"]


def test_without_calls_only_named_tfs_get_a_row():
    uncalled = PAIRS.assign(n_called=0)
    assert top_pairs(uncalled, calls_of(), None).empty
    with journal.keeping() as kept:
        top = top_pairs(uncalled, calls_of(), ["C", "E"])
    assert (top.tf + ":" + top.tf_a + top.tf_b).tolist() == ["C:AC"]
    assert kept.dropped[0]["examples"] == "E"


def test_key_tfs_take_the_spelling_of_the_expression_file():
    genes = pd.DataFrame({"gene": ["NKX2-2", "SOX10"], "gene_id": ["", "ENSG00000100146"]})
    assert match_key_tfs(["nkx2.2", "ENSG00000100146.3"], genes) == ["NKX2-2", "SOX10"]
    with pytest.raises(InputError, match=r"no gene SOX1O \(perhaps SOX10\)"):
        match_key_tfs(["SOX10", "SOX1O"], genes)


REGION_PAIRS = pd.DataFrame(
    [("A", "B", "A,E", "B", 1e-4, True), ("C", "CAG", "C", "", 1e-12, True)],
    columns=["tf_a", "tf_b", "family_a", "family_b", "p", "called"],
).assign(group="T", effect=0.5, q=0.01, kind="synergy")
TARGETS = pd.DataFrame(
    [
        *(("A", "B", "x", "p1", 1.0), ("A", "B", "x", "p2", 2.0), ("A", "B", "y", "p3", -1.0)),
        *(("A", "B", "", "p4", 1.0), ("C", "CAG", "D", "p1", 1.0)),
    ],
    columns=["tf_a", "tf_b", "gene", "peak", "score"],
)


def test_a_region_call_points_to_the_genes_that_respond_and_joins_a_call_across_cells():
    cells = calls_of("ABx", "BCx").assign(n_peaks=1, shapley=0.1, effect=-1.0, q=0.05, kind="k")
    edges = join_edges(cells, region_edges(REGION_PAIRS, TARGETS))
    found = edges.fillna({"score": 0})[["tf_a", "tf_b", "gene", "test", "effect", "score"]]
    assert found.to_numpy().tolist() == [
        ["A", "B", "x", "both", -1, 2],
        ["B", "C", "x", "cells", -1, 0],
        ["C", "CAG", "D", "regions", 0.5, 1],
    ]


def test_a_half_site_is_no_tf_and_any_member_of_a_family_is_a_key_tf():
    edges = region_edges(REGION_PAIRS, TARGETS)
    assert sorted(place_tfs(edges, GENES).tf) == ["C", "D"]
    assert list(cooperation_graph(edges, GENES).predecessors("C+CAG")) == ["C"]
    assert sorted(top_pairs(PAIRS[:0], edges, None, REGION_PAIRS).tf) == ["A", "B", "C"]
    top = top_pairs(PAIRS, edges, ["E"], REGION_PAIRS)
    assert top[["tf", "tf_a", "tf_b", "targets"]].to_numpy().tolist() == [["E", "A", "B", "x"]]
