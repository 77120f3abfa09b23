import shutil
from types import SimpleNamespace

import pytest

from benchmarks.perturbation import compare
from cotf.cli.demo import _small_study
from cotf.data import PAIR
from cotf.io.results import read_result, write_table
from cotf.report.page import write_page
from cotf.report.perturbation import section
from cotf.simulation.expression import simulate_expression
from cotf.tables.cooperation import INTERACTIONS, PAIRS
from cotf.tables.network import NETWORK
from cotf.tables.perturbation import EXPERIMENTS, PERTURBATIONS


def test_the_demos_predictions_follow_the_true_interventions(demo):
    figures = compare(simulate_expression(_small_study(0)), demo)
    assert min(figures[name] for name in ("knock-outs", "over-expression", "doubles")) > 0.8


def test_a_double_knock_out_carries_the_runs_calls(demo, cotf, tmp_path):
    calls = read_result(NETWORK, demo).query("test != 'regions'")
    a, b = calls.value_counts(PAIR).idxmax()
    assert cotf("perturb", demo, "--knock-out", f" {b.lower()}, {a},", "--outdir", tmp_path) == 0
    changes, ranked = (read_result(table, tmp_path) for table in (PERTURBATIONS, EXPERIMENTS))
    assert list(changes["knocked_out"].unique()) == [f"{a},{b}", a, b]
    expected = calls.query("tf_a == @a and tf_b == @b")[["gene", "q"]].to_numpy().tolist()
    assert changes.query("called")[["gene", "q"]].to_numpy().tolist() == expected
    assert ranked["n_called"].sum() == len(calls)

    results = SimpleNamespace(validation=lambda _, table: read_result(table, tmp_path))
    results.folders = {"perturb": tmp_path}
    results.record = {"facts": {"prepare": {"pooled": False}}}
    write_page(tmp_path, "", [section(results)])
    assert f"knock out {a} + {b}" in (tmp_path / "report.html").read_text()


def test_without_a_call_no_experiment_is_proposed(demo, cotf, tmp_path):
    write_table(PAIRS, read_result(PAIRS, demo).assign(n_called=0), tmp_path)
    write_table(INTERACTIONS, read_result(INTERACTIONS, demo).assign(called=False), tmp_path)
    assert cotf("perturb", demo, "--calls", tmp_path, "--outdir", tmp_path / "out") == 0
    assert read_result(EXPERIMENTS, tmp_path / "out").empty


def test_the_folders_may_be_given_apart(demo, cotf, tmp_path):
    apart = *(demo / "models").iterdir(), "--prepared", demo / "prepared", "--calls", demo
    for name, folders in {"whole": [demo], "apart": apart}.items():
        assert cotf("perturb", *folders, "--outdir", tmp_path / name) == 0
    whole, joined = (read_result(EXPERIMENTS, tmp_path / name) for name in ("whole", "apart"))
    assert whole.equals(joined)
    assert read_result(PERTURBATIONS, tmp_path / "whole").empty


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--knock-out", "TF1"], "TF1 is not a gene of the data"),
        (["--over-express", "GENE10"], "--over-express: GENE10 is not a TF"),
        (["--knock-out", "TF10", "--over-express", "tf10"], "TF10 is in both"),
    ],
)
def test_names_that_cannot_be_perturbed_are_refused(demo, cotf, tmp_path, capsys, options, message):
    assert cotf("perturb", demo, *options, "--outdir", tmp_path) == 2
    assert message in capsys.readouterr().err


def test_folders_that_are_not_one_run_are_refused(demo, cotf, tmp_path, capsys):
    chunk = shutil.copytree(min((demo / "models").iterdir()), tmp_path / "chunk")
    for folders, message in ([demo, chunk], "doubled"), ([chunk], "or --prepared"):
        assert cotf("perturb", *folders, "--outdir", tmp_path) == 2
        assert message in capsys.readouterr().err
