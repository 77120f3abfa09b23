from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks import triples as benchmark
from cotf.cooperation.triples import (
    PAIR_COLUMNS,
    SIGNS,
    TRIPLE,
    _adaptive_q,
    find_triangles,
    score_triples,
)
from cotf.settings.triples import TripleSettings
from tests.cooperation.cells import stateless_cells


def pair(a, b, effect=0.1, slopes=(0.2, 0.2), p=1e-5, gene="g"):
    return pd.DataFrame([(gene, a, b, effect, 0.01, *slopes, p)], columns=PAIR_COLUMNS)


def test_a_triangle_is_found_across_blocks_with_its_signs():
    repressed = {"effect": -0.1, "slopes": (0.2, -0.2)}
    blocks = [pair("A", "B"), pair("A", "C", **repressed), pair("B", "C", p=0.1, **repressed)]
    assert find_triangles(blocks).to_numpy().tolist() == [["g", "A", "B", "C", 1, 1, -1, 1, 0.1]]


@pytest.mark.parametrize(
    "third", [{"p": 0.5}, {"effect": -0.1}, {"slopes": (0.2, 0.001)}, {"gene": "other"}]
)
def test_two_pairs_need_a_third_that_points_to_the_same_gate(third):
    assert find_triangles([pair("A", "B"), pair("A", "C"), pair("B", "C", **third)]).empty


@pytest.fixture(scope="module")
def rows():
    study = benchmark.hill_study([*benchmark.GATES, *benchmark.IMITATIONS], 3, seed=0, hill=4)
    return benchmark.tested_triples(study, threads=1)


def test_gates_are_called_and_imitations_are_not(rows):
    calls = rows[rows.called]
    assert calls.planted.sum() >= 0.7 * 3 * len(benchmark.GATES)
    assert (~calls.planted).mean() <= 0.15


def test_a_call_needs_evidence_of_its_own():
    q = _adaptive_q(np.array([1e-6] * 40 + [0.48]))
    assert q[:40].max() < 0.1 < q[40]


@pytest.mark.parametrize(
    ("law", "sign", "words"),
    [("and", 1, ["AND", "AND"]), ("and not", -1, ["AND", "AND", "NOT"]), ("or", 1, ["OR", "OR"])],
)
def test_the_sign_and_the_logic_are_those_planted(rows, law, sign, words):
    own = rows[rows.planted & rows.gene.str.fullmatch(rf"{law} \d+")]
    assert set(np.sign(own.effect)) == {sign}
    for logic in own.logic:
        assert sorted(word for word in logic.split() if word.isalpha()) == words


def test_three_sharp_pairs_are_null_in_deep_counts():
    """Smooth terms cannot follow a threshold, and what they leave must not pass for a triple."""
    rng = np.random.default_rng(0)
    logs = rng.normal(size=(2000, 3))
    a, b, c = (logs > 0.3).T
    rates = np.repeat(2.0 ** np.sum([a & b, a & c, b & c], axis=0)[:, None], 8, axis=1)
    cells = stateless_cells(rng.poisson(200 * np.hstack([np.exp(0.7 * logs), rates])))
    trios = [(gene, *cells.tfs[:3], 1, 1, 1, 1) for gene in cells.genes[3:]]
    trios = pd.DataFrame(trios, columns=["gene", *TRIPLE, *SIGNS, "joint"])
    cells = replace(cells, tfs=cells.tfs[:3], own_state=cells.own_state[:, :3])
    assert score_triples(cells, trios, TripleSettings(threads=1)).z.mean() < 1
