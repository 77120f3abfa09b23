import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cotf.binding.families import core, family_leaders, frequencies, similarity
from cotf.io import jaspar
from cotf.simulation.dna import word_counts


@given(st.integers(0, 1000))
def test_similarity_is_the_best_cosine_over_shifts_and_strands(seed):
    rng = np.random.default_rng(seed)
    a, b = (rng.dirichlet([0.3] * 4, rng.integers(4, 12)).T * 100 for _ in "ab")
    x, y = frequencies(a) - 0.25, frequencies(b) - 0.25
    products = [sum(map(np.correlate, it, y, ["full"] * 4)).max() for it in (x, x[::-1, ::-1])]
    expected = max(products) / np.linalg.norm(x) / np.linalg.norm(y)
    assert similarity([a], [b])[0, 0] == pytest.approx(expected, abs=1e-5)


def test_textbook_families_follow_their_first_motif():
    counts = {motif.name: motif.counts for motif in jaspar.core()}
    motifs = [counts[name] for name in ("GATA2", "CEBPA", "GATA1", "RUNX3", "CEBPB", "Runx1")]
    assert family_leaders(similarity(motifs, motifs)).tolist() == [0, 1, 0, 3, 1, 3]


def test_the_core_leaves_out_flat_flanks():
    flat = np.full((4, 2), 25.0)
    assert core(np.hstack([flat, word_counts("GAT"), flat, word_counts("A"), flat])) == (2, 8)
