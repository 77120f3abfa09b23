"""`cotf compare` on two conditions with awkward names, cut short once on the way."""

import json
import shutil

import anndata
import pytest

from cotf.cli import chain
from cotf.data import ROW
from cotf.io.results import read_result
from cotf.report.comparison import short_labels
from cotf.settings import flag
from cotf.settings.simulation import SimulationSettings
from cotf.simulation.expression import simulate_expression
from cotf.simulation.files import INPUT_FILES, write_simulation
from cotf.tables.comparison import DIFFERENCES

NAMES = {"condition1": "-/- <ko>", "condition2": 'wild, "type"'}
STUDY = SimulationSettings(
    n_cells=3000,
    n_tfs=24,
    tf_counts=200,
    target_counts=200,
    n_targets=6,
    n_other_genes=60,
    peaks_per_gene=3,
    tfs_per_peak=3,
    fold=8,
    log_scale=1,
    noise=0.1,
    own_pairs=0,
    shared_pairs=1,
    changed_pairs=1,
    shared_targets=2,
    n_batches=6,
    n_conditions=2,
)


@pytest.fixture(scope="module")
def study():
    return simulate_expression(STUDY)


@pytest.fixture(scope="module")
def options(study, tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    write_simulation(study, 0, folder)
    obs = anndata.read_h5ad(folder / INPUT_FILES["expression"]).obs
    obs["condition"].map(NAMES).rename("genotype").to_csv(folder / "labels.csv", index_label="cell")
    files = INPUT_FILES | {"labels": "labels.csv"}
    given = [part for name, file in files.items() for part in (flag(name), folder / file)]
    return [*given, "--condition-column", "genotype", "--threads", 1, "--metacells", 100]


@pytest.fixture(scope="module")
def attempts():
    return []


@pytest.fixture(scope="module")
def results(cotf, options, attempts, tmp_path_factory):
    outdir, cells_in = tmp_path_factory.mktemp("compared"), chain.cells_in

    def failing_once(work, **arguments):
        attempts.append(arguments["preparing"].condition)
        if len(attempts) == 2:
            raise MemoryError
        cells_in(work, **arguments)

    line = "compare", *options, "--donor-column", "batch", "--outdir", outdir
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chain, "cells_in", failing_once)
        with pytest.raises(MemoryError):
            cotf(*line)
        assert not list(outdir.glob("[!.]*"))
        assert cotf(*line) == 0
    return outdir


def tables_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.tsv")}


def test_the_changed_pairs_are_called(results, study):
    calls = read_result(DIFFERENCES, results).query("called")
    assert sorted(calls[ROW].to_numpy().tolist()) == study.changes[ROW].to_numpy().tolist()
    assert set(zip(calls["group_1"], calls["group_2"], strict=True)) == {tuple(NAMES.values())}
    assert (calls["effect_1"] > 2 * calls["effect_2"].abs()).all()


def test_a_finished_group_is_not_run_again(results, attempts):
    first, second = NAMES.values()
    assert attempts == [first, second, second]


def test_a_group_has_what_cotf_run_gives_it(cotf, options, results, tmp_path):
    chosen = "--condition", NAMES["condition2"], "--batch-column", "batch", "--tests", "cells"
    assert cotf("run", *options, *chosen, "--outdir", tmp_path) == 0
    group = results / "groups" / "wild_type"
    assert tables_in(group) == tables_in(tmp_path)
    assert {it.name for it in group.iterdir()} == {it.name for it in tmp_path.glob("[!.]*")}


def test_the_report_links_to_the_groups_and_keeps_their_names_text(results):
    page = (results / "report.html").read_text()
    for folder in "ko", "wild_type":
        assert f'href="groups/{folder}/report.html"' in page
        assert (results / "groups" / folder / "report.html").exists()
    assert "&lt;ko&gt;" in page
    assert "<ko>" not in page


def test_the_steps_one_by_one_give_the_same(cotf, options, results, tmp_path):
    given = dict(zip(options[::2], options[1::2], strict=True))
    names = "--expression", "--labels", "--condition-column"
    line = [part for name in names for part in (name, given[name])]
    assert cotf("groups", *line, "--donor-column", "batch", "--outdir", tmp_path / "grouped") == 0
    folders = sorted((results / "groups").iterdir(), reverse=True)
    rest = "--grouped", tmp_path / "grouped", "--outdir", tmp_path / "results"
    assert cotf("contrast", *folders, *rest) == 0
    assert tables_in(tmp_path / "results") == tables_in(results)
    assert cotf("contrast", folders[0], *rest) == 2


def test_a_file_of_the_user_in_a_group_is_safe(cotf, options, results, tmp_path, capsys):
    outdir = shutil.copytree(results, tmp_path / "results")
    (notes := outdir / "groups" / "ko" / "notes.txt").write_text("mine")
    assert cotf("compare", *options, "--donor-column", "batch", "--outdir", outdir) == 2
    assert "notes.txt: would be replaced" in capsys.readouterr().err
    assert notes.read_text() == "mine"


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ([], "Give --donor-column"),
        (["--donor-column", "batch", "--method", "paper"], "no effects"),
        (["--donor-column", "batch", "--metacells", 2000], "in the group '-/- <ko>'"),
    ],
)
def test_bad_input_is_refused_before_any_work(cotf, options, tmp_path, capsys, more, cause):
    given = options[:-2] if "--metacells" in more else options
    assert cotf("compare", *given, *more, "--outdir", tmp_path) == 2
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_the_report_says_what_each_group_dropped(cotf, options, results, tmp_path):
    labelled = [f"{a}={b}" for a, b in zip(options[::2], options[1::2], strict=True)]
    labelled = [it for it in labelled if it.startswith(("--expression", "--labels", "--condition"))]
    assert cotf("groups", *labelled, "--donor-column", "batch", "--outdir", tmp_path / "in") == 0
    groups = shutil.copytree(results / "groups", tmp_path / "groups")
    record = json.loads((groups / "ko" / "run.json").read_text())
    record["dropped"] = [{"what": "TFs", "why": "faint", "count": 700, "examples": "SOX99"}]
    (groups / "ko" / "run.json").write_text(json.dumps(record))
    given = *groups.iterdir(), "--grouped", tmp_path / "in", "--threads", 1
    assert cotf("contrast", *given, "--outdir", tmp_path / "out") == 0
    page = (tmp_path / "out" / "report.html").read_text()
    assert "SOX99" in page and "Nothing was dropped" not in page


def test_long_names_that_start_alike_are_told_apart():
    names = (f"CD4-positive, alpha-beta {kind} T cell" for kind in ("memory", "cytotoxic"))
    first, second = short_labels(*names)
    assert "memory" in first and "cytotoxic" in second
    assert short_labels("B cell", "T cell") == ["B cell", "T cell"]
