from dataclasses import replace

import pytest

from benchmarks import scales
from benchmarks.traps import simulated
from cotf.errors import UnknownScale
from cotf.io.expression import read_expression
from cotf.io.testable import require_testable, shared_noise
from cotf.settings.expression import PrepareSettings


@pytest.fixture(scope="module")
def study():
    return simulated(replace(scales.DEEP, n_cells=1000, n_other_genes=150), 0)


@pytest.mark.parametrize("form", ["counts", "ambient RNA subtracted", "TPM", "log2 ratios"])
def test_measured_values_of_a_declared_scale_are_tested(study, form):
    assert scales.as_read(study, form).counts.shape == study.counts.shape


@pytest.mark.parametrize(
    "form", ["mean of 5 neighbours", "sum of 15 neighbours", "imputed from 30 components"]
)
def test_rows_that_share_their_noise_are_not_tested_whatever_is_declared(study, form):
    with pytest.raises(UnknownScale, match="smoothed or imputed"):
        scales.as_read(study, form)


def test_levels_serve_the_nets_but_the_test_needs_their_scale_declared(study, tmp_path):
    counts = study.counts[:100]
    (0 * counts + scales.tpm(counts.to_numpy())).to_csv(path := tmp_path / "tpm.csv")
    found = read_expression(path, PrepareSettings(), study.tfs)
    require_testable(found, PrepareSettings(method="paper"))
    with pytest.raises(UnknownScale, match=r"none can be recovered.* --expression-scale"):
        require_testable(found, PrepareSettings())


@pytest.mark.parametrize(
    "name", ["blood/blood_bulk_7studies.h5ad", "pbmc/expression_multiome_metacells.csv.gz"]
)
def test_real_deep_samples_are_not_taken_for_smoothed_ones(real_data, name):
    found = read_expression(real_data / name, PrepareSettings(batch_column="none"), ["SPI1"])
    assert found.scale.exact
    assert shared_noise(found, 1000) < 0.25


def test_a_few_genes_are_tested_only_with_their_cells_depths(study, tmp_path):
    counts = study.counts[:200]
    counts.iloc[:, :10].assign(umis=counts.sum(axis=1)).to_csv(path := tmp_path / "panel.csv")
    given = PrepareSettings(depth_column="umis")
    require_testable(read_expression(path, given, study.tfs), given)
    counts.iloc[:, :10].to_csv(path)
    with pytest.raises(UnknownScale, match=r"has 10 genes.* --depth-column"):
        require_testable(read_expression(path, PrepareSettings(), study.tfs), PrepareSettings())
