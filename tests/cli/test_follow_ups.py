"""The commands that follow up a finished run, given its folder or another run's."""

import shutil

import pytest

from cotf.io.results import read_result, write_table
from cotf.tables.cooperation import INTERACTIONS, PAIRS

TABLES = {
    "triples": "triples.tsv",
    "perturb": "perturbations.tsv",
    "grammar": "grammar.tsv",
    "verdict": "verdicts.tsv",
}


def line(command, run, calls):
    steps = "--scanned", run / "scan", "--prepared", run / "prepared", "--calls", calls
    return command, *{"perturb": (run, "--calls", calls), "verdict": (calls,)}.get(command, steps)


@pytest.mark.parametrize(("command", "table"), TABLES.items())
def test_a_finished_runs_table_is_kept(cotf, demo, tmp_path, capsys, command, table):
    shutil.copy(demo / "run.json", tmp_path)
    (tmp_path / table).write_text("as in the report")
    assert cotf(*line(command, demo, demo), "--outdir", tmp_path) == 2
    assert f"{table}: would be replaced" in capsys.readouterr().err
    assert (tmp_path / table).read_text() == "as in the report"


def test_a_table_that_the_run_lacks_is_added_and_then_replaced(cotf, demo, tmp_path):
    shutil.copy(demo / "run.json", tmp_path)
    for fdr, any_cooperates in (0.1, True), (0, False):
        assert cotf("verdict", demo, "--fdr", fdr, "--outdir", tmp_path) == 0
        assert ("cooperates" in (tmp_path / "verdicts.tsv").read_text()) == any_cooperates


@pytest.mark.parametrize(
    ("command", "column"), [("perturb", "gene"), ("perturb", "tf_b"), ("grammar", "tf_a")]
)
def test_the_calls_of_another_run_are_refused(cotf, demo, tmp_path, capsys, command, column):
    for table in INTERACTIONS, PAIRS:
        write_table(table, read_result(table, demo).assign(**{column: "OTHER"}), tmp_path)
    assert cotf(*line(command, demo, tmp_path), "--outdir", tmp_path) == 2
    assert "has calls on OTHER" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["network", "export", "gates"])
def test_no_step_replaces_a_part_of_a_real_run(cotf, demo, tmp_path, capsys, command):
    run = shutil.copytree(demo, tmp_path / "run")
    before = {path: path.stat().st_mtime_ns for path in run.rglob("*")}
    scanned = ["--scanned", run / "scan"] * (command == "export")
    folders = "--prepared", run / "prepared", "--calls", run, "--outdir", run
    assert cotf(command, *scanned, *folders) == 2
    assert "the results of `cotf run` would then be out of date" in capsys.readouterr().err
    assert {path: path.stat().st_mtime_ns for path in run.rglob("*")} == before
