import pytest

from benchmarks.noise import Shuffle


@pytest.mark.parametrize("study", ["targets", "barcodes", "pseudotime", "labels", "ranks"])
def test_shuffled_real_data_name_nothing(real_data, tmp_path, study):
    named = getattr(Shuffle(real_data, tmp_path, seed=0, n_genes=8), study)()
    assert set(named.values()) == {0}
