from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.linking import simulate
from cotf.errors import InputError
from cotf.io.multiome import pair_cells
from cotf.linking import correlation
from cotf.linking.distance import link_by_distance, pairs_to_test
from cotf.settings.linking import LinkSettings


@pytest.fixture(scope="module")
def confounded():
    paired, pairs = simulate(1500, 150)
    return paired, pairs, correlation.score_pairs(paired, pairs, 0)


def test_planted_links_are_found_and_the_rest_are_calibrated(confounded):
    scored = confounded[2]
    null = scored["p"][~scored["planted"]]
    assert np.mean(scored["p"][scored["planted"]] < 0.05) > 0.7
    assert np.mean(null < 0.05) == pytest.approx(0.05, abs=0.012)
    assert np.mean(null < 0.001) < 0.004


def test_links_hold_the_false_discovery_rate_among_cell_types():
    scored = correlation.score_pairs(*simulate(3000, 200, marker_share=0.3), 0)
    links = scored[scored["q"] <= 0.1]
    assert links["planted"].sum() >= 35
    assert np.mean(~links["planted"]) < 0.2


def test_sparse_noise_gives_links_only_by_the_papers_cut_offs():
    paired, pairs = simulate(1500, 150, thinning=0.2)
    order = np.random.default_rng(0).permutation(1500)
    noise = replace(paired, rna=paired.rna[order], depth=paired.depth[order])
    assert correlation.link_by_correlation(noise, pairs, LinkSettings()).empty
    assert len(correlation.link_by_correlation(noise, pairs, LinkSettings(method="paper"))) > 100


def test_neither_blocks_nor_other_pairs_change_a_score(confounded, monkeypatch):
    paired, pairs, scored = confounded
    monkeypatch.setattr(correlation, "_GENES_IN_BLOCK", 7)
    some = correlation.score_pairs(paired, pairs[::-5], 0).merge(scored, on=["peak", "gene"])
    np.testing.assert_allclose(some["z_x"], some["z_y"], atol=1e-3)


def test_correlations_equal_those_of_residuals(confounded):
    paired = replace(confounded[0], batch=np.arange(1500) % 2)
    rna, atac, batch = np.log(paired.depth), np.log(paired.atac_depth), paired.batch
    terms = [rna, atac, rna**2, atac**2, rna * atac, batch, 1 - batch]
    design = np.column_stack([*terms, batch * paired.atac_depth, paired.atac_depth])
    levels = np.log1p(paired.rna[:, :4].toarray() * np.median(paired.depth) / paired.depth[:, None])
    values = np.c_[paired.atac[:, :5].toarray(), levels]
    expected = np.corrcoef((values - design @ np.linalg.lstsq(design, values)[0]).T)[:5, 5:]
    found = correlation._Correlations(paired)(np.arange(5), np.arange(4))
    np.testing.assert_allclose(found, expected, atol=1e-4)


@given(*[st.sets(st.integers(0, 20_000), min_size=1, max_size=8)] * 2)
def test_distances_equal_a_naive_search(firsts, positions):
    # Odd centres, and positions that are multiples of four, leave no ties.
    firsts, positions = (
        [2 * it + 1 for it in firsts],
        [4 * it for it in positions | {min(firsts) // 2}],
    )
    peaks = pd.DataFrame({"peak": firsts, "chrom": "1", "start": firsts}).eval("end = start + 201")
    starts = pd.DataFrame({"chrom": "1", "strand": "+", "position": positions, "gene": positions})
    gaps = {(a, b): max(a - b - 1, b - a - 201, 0) for a in firsts for b in positions}
    near = {pair: gap for pair, gap in gaps.items() if gap <= 5000}
    nearest = {(a, min(positions, key=lambda b: abs(a + 100 - b))) for a in firsts}
    linked = {pair: gap for pair, gap in near.items() if gap <= 1000 or pair in nearest}
    for method, expected in ((pairs_to_test, near), (link_by_distance, linked)):
        found = method(peaks, starts, 5000).set_index(["peak", "gene"])["distance"]
        assert found.to_dict() == expected


def test_counts_of_other_cells_are_refused(tmp_path):
    with pytest.raises(InputError, match="shares 0 cells"):
        pair_cells([f"a{n}" for n in range(50)], [f"b{n}" for n in range(50)], tmp_path)
