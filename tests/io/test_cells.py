import anndata
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cotf.io.cells import empty_droplets
from cotf.io.expression import read_expression
from cotf.settings.expression import Selection


def depths(seed, *populations):
    rng = np.random.default_rng(seed)
    return np.concatenate(
        [1 + rng.poisson(rng.lognormal(np.log(m), sd, n)) for n, m, sd in populations]
    )


def empty(depth, batches=None, has_type=False):
    batches = np.zeros(len(depth)) if batches is None else batches
    return empty_droplets(depth.astype(float), batches, np.full(len(depth), has_type))


@given(seed=st.integers(0, 99), ambient=st.integers(5, 120), number=st.integers(200, 30_000))
def test_ambient_droplets_and_stray_barcodes_go_and_the_cells_stay(seed, ambient, number):
    found = empty(depths(seed, (2000, 4000, 0.5), (number, ambient, 0.3), (50_000, 1, 0.3)))
    assert not found[:2000].any()
    assert found[2000 : 2000 + number].mean() > 0.98 and found[2000 + number :].all()


@given(seed=st.integers(0, 99), median=st.integers(10, 5000), spread=st.floats(0.2, 0.9))
def test_one_population_loses_no_cell_however_shallow(seed, median, spread):
    assert not empty(depths(seed, (5000, median, spread))).any()


def test_small_cells_of_a_known_type_and_a_shallow_batch_stay():
    depth = depths(0, (1000, 8000, 0.3), (300, 200, 0.15))
    assert empty(depth).sum() == 300
    assert not empty(depth, has_type=True).any()
    assert not empty(depth, np.arange(1300) < 1000).any()


@pytest.mark.parametrize("ambient", [0, 60])
def test_real_cells_are_told_from_their_own_soup(real_data, tmp_path, ambient):
    cells = anndata.read_h5ad(real_data / "pbmc/expression_sorted_cells.h5ad")[::4, :8000].to_df()
    soup = np.random.default_rng(0).poisson(
        cells.sum() / cells.sum().sum() * ambient / 2, (1000, 8000)
    )
    table = pd.concat([cells, pd.DataFrame(soup, columns=cells.columns).rename(index=str)])
    anndata.AnnData(table.astype("float32")).write_h5ad(path := tmp_path / "raw.h5ad")
    assert sorted(read_expression(path, Selection()).cells) == sorted(cells.index)
