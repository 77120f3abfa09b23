"""Whole runs under real Nextflow, each compared with the `cotf` command."""

import json
import os
import shutil

import anndata
import numpy as np
import pandas as pd
import pysam
import pytest

from cotf.io.folder import step
from cotf.settings import Settings
from cotf.simulation.courses import Design, simulate_tables
from cotf.simulation.files import INPUT_FILES, MULTIOME_FILES
from tests.pipeline.driver import ROOT, Nextflow, files_in, tables_in

# As on a cloud: a task sees only copies of its declared inputs, in a folder of its own.
NOTHING_SHARED = "process { stageInMode = 'copy'; scratch = true }"
KILLED_ONCE = """\
#!/bin/bash
'{script}' "$@" || exit
if mkdir '{mark}' 2>/dev/null; then kill -9 $$; fi
"""


def options(inputs):
    return [word for name, file in MULTIOME_FILES.items() for word in (f"--{name}", inputs / file)]


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    """The strict parser, with one task killed after it has written its results."""
    folder = tmp_path_factory.mktemp("strict")
    (shim := folder / "cotf-test").write_text(
        KILLED_ONCE.format(script=ROOT / "bin/cotf-test", mark=folder / "killed")
    )
    shim.chmod(0o755)
    path = f"{folder}{os.pathsep}{os.environ['PATH']}"
    return Nextflow(folder, NOTHING_SHARED, NXF_SYNTAX_PARSER="v2", PATH=path)


@pytest.fixture(scope="module")
def first(strict):
    return strict.run("-profile", "test", "--outdir", "first")


@pytest.fixture(scope="module")
def inputs(strict, first):
    return strict.folder / "first" / "inputs"


@pytest.fixture(scope="module")
def expected(cotf, inputs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("expected")
    assert cotf("run", *options(inputs), "--chunk-size", 4, "--threads", 1, "--outdir", folder) == 0
    return folder


def test_the_test_profile_publishes_what_cotf_run_writes(strict, first, expected):
    results = strict.folder / "first"
    assert files_in(results) == files_in(expected)
    assert tables_in(results) == tables_in(expected)
    assert len(pd.read_table(results / "network.tsv")) > 0
    assert pd.read_table(results / "drivers.tsv")["called"].any()
    record, wanted = (json.loads((it / "run.json").read_text()) for it in (results, expected))
    # `cotf run` also records the settings of the validations that were not asked for.
    assert record.pop("settings").items() <= wanted.pop("settings").items()
    assert record == wanted


def test_a_killed_task_is_retried_with_more_memory_and_no_gene_is_lost(strict, first, inputs):
    (killed,) = (task for task in first.tasks if task["status"] == "FAILED")
    (_, retried) = (task for task in first.tasks if task["name"] == killed["name"])
    assert killed["exit"] == "137"
    assert int(retried["memory"]) > int(killed["memory"])
    results = strict.folder / "first"
    linked = set(pd.read_table(inputs / "links.tsv")["gene"])
    assert sorted(pd.read_table(results / "models.tsv")["gene"]) == sorted(linked)
    rows = pd.read_table(results / "interactions.tsv")
    assert not rows.duplicated(["gene", "tf_a", "tf_b"]).any()


def test_resume_reruns_nothing(strict, first):
    again = strict.run("-profile", "test", "--outdir", "first", "-resume")
    assert again.processes() == []
    assert again.processes("CACHED") == first.processes()


def test_resume_reruns_only_what_a_setting_touches(strict, first):
    tf = pd.read_table(strict.folder / "first" / "network.tsv")["tf_a"][0]
    changed = strict.run("-profile", "test", "--key_tfs", tf, "--outdir", "key", "-resume")
    assert {"NETWORK", "REPORT"} <= set(changed.processes())
    assert {"REGION_TESTS", "SCAN", "PREPARE", "TRAIN_CHUNKS", "TEST", "CALL"}.isdisjoint(
        changed.processes()
    )
    assert pd.read_table(strict.folder / "key" / "key_pairs.tsv")["tf"].tolist() == [tf]


def test_another_chunk_size_gives_the_same_tables_and_leaves_no_old_chunk(strict, first, expected):
    results = shutil.copytree(strict.folder / "first", strict.folder / "whole")
    (results / "notes.txt").write_text("mine")
    with step("triples", results, Settings()) as folder:
        (folder / "triples.tsv").touch()
    whole = strict.run("-profile", "test", "--chunk_size", 8, "--outdir", results, "-resume")
    assert whole.processes().count("TRAIN_CHUNKS") == 1
    assert tables_in(results) == tables_in(expected)
    assert [path.name for path in (results / "models").iterdir()] == ["0001"]
    assert (results / "notes.txt").read_text() == "mine"
    assert not (results / "triples.json").exists()


def test_a_sample_sheet_keeps_text_as_text_on_the_oldest_nextflow(cotf, inputs, tmp_path):
    awkward = 'it\'s "B" $HOME; `id`'
    cells = anndata.read_h5ad(inputs / "expression.h5ad")
    cells.obs["cell_type"] = pd.Categorical(np.resize(["007", awkward, "7"], len(cells)))
    (data := tmp_path / "Ann's data (new)").mkdir()
    cells.write_h5ad(data / "my cells.h5ad")
    pysam.faidx(str(shutil.copy(inputs / "genome.fa", data)))
    for option in ("links", "motifs"):
        (data / option).mkdir()
        shutil.copy(inputs / INPUT_FILES[option], data / option / "same name.txt")
    sheet = pd.DataFrame(
        {"Sample": ["01", "Ann's B"], "Cell type": [None, awkward], "Method": [None, "paper"]}
    ).assign(expression="my cells.h5ad", links="links/same name.txt")
    (data / "sheet.csv").write_text("\ufeffMy samples\r\n" + sheet.to_csv(sep=";", index=False))
    shared = ["--genome", data / "genome.fa", "--motifs", data / "motifs" / "same name.txt"]

    nextflow = Nextflow(tmp_path, NOTHING_SHARED, NXF_VER="24.10.0")
    finished = nextflow.run(
        "--input", data / "sheet.csv", *shared, "--cell_type", "007", "--max_epochs", 2
    )

    assert finished.processes().count("TRAIN_CHUNKS") == 2
    assert finished.processes().count("TEST") == 1
    assert "genome/genome.fa.fai" in "".join(
        script.read_text() for script in tmp_path.glob("work/*/*/.command.run")
    )
    own = ["--expression", data / "my cells.h5ad", "--links", data / "links" / "same name.txt"]
    for sample, cell_type, method in ("01", "007", "cotf"), ("Ann's B", awkward, "paper"):
        settings = ["--cell-type", cell_type, "--method", method, "--max-epochs", 2, "--threads", 1]
        assert cotf("run", *own, *shared, *settings, "--outdir", tmp_path / method) == 0
        assert tables_in(tmp_path / "results" / sample) == tables_in(tmp_path / method)


@pytest.mark.parametrize("analysis", ["regions", "run"])
def test_without_the_test_across_cells(cotf, inputs, tmp_path, analysis):
    cells = anndata.read_h5ad(inputs / "expression.h5ad")
    cells.X = np.log1p(np.log1p(cells.X.toarray()))  # no counts can be recovered
    cells.write_h5ad(tmp_path / "logged.h5ad")
    (tmp_path / "known.csv").write_text("tf_a,tf_b\nTF01,TF02\n")
    given = [*options(inputs), "--threads", 1]
    given[given.index("--expression") + 1] = tmp_path / "logged.h5ad"
    results, expected, known = (tmp_path / it for it in ("results", "expected", "known.csv"))
    assert cotf(analysis, *given, "--known-pairs", known, "--outdir", expected) == 0

    nextflow = Nextflow(tmp_path, NOTHING_SHARED, NXF_SYNTAX_PARSER="v2")
    finished = nextflow.run("--analysis", analysis, *given, "--known_pairs", known)

    assert "SCAN" not in finished.processes()
    assert files_in(results) == files_in(expected)
    assert tables_in(results) == tables_in(expected)
    record, wanted = (json.loads((it / "run.json").read_text()) for it in (results, expected))
    assert record["facts"] == wanted["facts"]


def test_bad_input_is_not_retried(inputs, tmp_path):
    given = options(inputs)
    given[given.index("--genome") + 1] = inputs / "links.tsv"
    finished = Nextflow(tmp_path)("run", ROOT, *given)
    assert finished.status != 0
    assert [task["exit"] for task in finished.tasks] == ["2"]
    assert "Give the genome as FASTA" in finished.output
    assert not (tmp_path / "results").exists()


def test_safeguard_replaces_its_earlier_results(cotf, tmp_path):
    scores = pd.DataFrame(np.random.default_rng(1).random((80, 40)))
    scores.add_prefix("type").add_prefix("TF", axis=0).to_csv(table := tmp_path / "scores.csv")
    given = ["--specificity", table, "--subsamples", 5, "--threads", 1]
    results, expected = tmp_path / "results", tmp_path / "expected"
    assert cotf("safeguard", *given, "--consensus", "--outdir", results) == 0
    assert cotf("safeguard", *given, "--outdir", expected) == 0

    strict = Nextflow(tmp_path, NOTHING_SHARED, NXF_SYNTAX_PARSER="v2")
    strict.run("--analysis", "safeguard", *given, "--consensus", "false")

    assert files_in(results) == files_in(expected)
    assert tables_in(results) == tables_in(expected)


def test_logictrn_in_more_shards_than_genes(cotf, tmp_path):
    expression, binding, _ = simulate_tables(Design(n_genes=2, n_tfs=3))
    expression.to_csv(tmp_path / "courses.csv")
    binding.to_csv(tmp_path / "binding.csv", index=False)
    given = ["--expression", tmp_path / "courses.csv", "--binding", tmp_path / "binding.csv"]
    assert cotf("logictrn", *given, "--threads", 1, "--outdir", tmp_path / "expected") == 0

    nextflow = Nextflow(tmp_path, NOTHING_SHARED)
    finished = nextflow.run("--analysis", "logictrn", *given, "--shards", 3)

    assert finished.processes().count("LOGICTRN_FIT") == 3
    assert files_in(tmp_path / "results") == files_in(tmp_path / "expected")
    assert tables_in(tmp_path / "results") == tables_in(tmp_path / "expected")
