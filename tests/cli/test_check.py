import json

import anndata
import numpy as np
import pytest

from cotf.simulation.files import INPUT_FILES


@pytest.fixture(scope="module")
def study(cotf, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    size = "--n-cells 200 --n-tfs 12 --n-targets 24 --n-other-genes 30 --peaks-per-gene 3"
    size += " --tfs-per-peak 5 --unlinked-peaks 1000"
    assert cotf("simulate", "--outdir", folder, *size.split()) == 0
    return folder


@pytest.fixture
def check(cotf, study, tmp_path, capsys):
    def run(change, *options, status=0):
        cells = anndata.read_h5ad(study / INPUT_FILES["expression"]).to_df().astype(float)
        anndata.AnnData(change(cells)).write_h5ad(tmp_path / "cells.h5ad")
        files = {option: study / file for option, file in INPUT_FILES.items()}
        files |= {"expression": tmp_path / "cells.h5ad", "outdir": tmp_path / "checked"}
        given = [word for option, file in files.items() for word in (f"--{option}", file)]
        capsys.readouterr()
        assert cotf("check", *given, *options) == status
        return " ".join("".join(capsys.readouterr()).split())

    return run


def blurred(cells):
    return cells * np.random.default_rng(0).uniform(0.5, 1, cells.shape)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda cells: np.log1p(np.log1p(cells)), "do not show their scale"),
        (blurred, "none can be recovered"),
        (lambda cells: (cells - cells.mean()) / cells.std(), "scaled, corrected or ratios"),
    ],
)
def test_an_unknown_scale_leaves_out_the_test_across_cells_and_no_more(
    check, study, tmp_path, change, reason
):
    said = check(change, "--knock-out", "TF01", "--atac", study / "atac.h5ad")
    assert "atac.h5ad has 1,072 peaks" in said and "peaks will be tested across" in said
    assert "test across cells will be left out" in said
    assert "12 of 12 TFs are in the expression file" in said
    assert "(they need the test across cells): --knock-out" in said
    facts = json.loads((tmp_path / "checked" / "check.json").read_text())["facts"]
    assert reason in facts["cell_test_left_out"] and "Give raw counts" in said


def test_what_neither_test_can_run_is_refused_with_both_reasons(check):
    said = check(blurred, status=2)
    assert (
        "Across regions: Too few regions" in said and "Across cells: cells.h5ad: holds no" in said
    )


def test_a_declared_scale_is_tested(check):
    said = check(blurred, "--expression-scale", "counts")
    assert "fractional counts, which are rounded" in said and "cells will be left out" not in said


def test_a_key_tf_that_cannot_be_used_gets_its_reason(check):
    said = check(lambda cells: cells.assign(TF01=0), "--key-tfs", "tf01,TF02,OTHER01")
    assert "1 TFs of --key-tfs (weakly expressed; see --min-cells): TF01" in said
    assert "1 TFs of --key-tfs (no motif; see --extra-motifs and --pairs): OTHER01" in said
