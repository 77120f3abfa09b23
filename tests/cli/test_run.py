"""`cotf run` and `cotf demo`, from end to end."""

import gzip
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest

from cotf.cli.candidates import candidates
from cotf.cli.run import RESULTS, TABLES
from cotf.data import ROW
from cotf.simulation.files import INPUT_FILES, MULTIOME_FILES

QUICK_NETS = ("--max-epochs", 2, "--folds", 2, "--shapley-samples", 32)
PROMISED = {
    "cobinding.tsv": "tf_a tf_b n_peaks expected p q",
    "interactions.tsv": "gene tf_a tf_b n_peaks shapley shapley_cv effect p q kind",
    "pairs.tsv": "tf_a tf_b n_genes p q",
    "models.tsv": "gene r2 nrmse",
    "hierarchy.tsv": "tf in_degree out_degree height level",
}


def read(path):
    return pd.read_csv(path, sep="\t")


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def options(inputs, **changed):
    files = {option: inputs / file for option, file in INPUT_FILES.items()}
    given = files | {"batch_column": "batch", "threads": 1} | changed
    return [part for key, value in given.items() for part in ("--" + key.replace("_", "-"), value)]


def assert_as_promised(folder):
    for file, columns in PROMISED.items():
        assert set(columns.split()) <= set(read(folder / file).columns)
    interactions = read(folder / "interactions.tsv")
    assert (interactions.tf_a < interactions.tf_b).all()
    assert not interactions.duplicated(ROW).any()
    assert set(interactions.gene) <= set(read(folder / "models.tsv").gene)
    assert read(folder / "pairs.tsv").n_genes.sum() == len(interactions)
    assert len(read(folder / "network.tsv").query("test != 'regions'")) == interactions.called.sum()
    assert (folder / "report.html").stat().st_size < 10**7


@pytest.fixture
def earlier(demo, tmp_path):
    return shutil.copytree(demo, tmp_path / "results")


def test_demo_finds_what_was_planted(demo):
    truth, calls = read(demo / "inputs" / "truth.tsv"), read(demo / "network.tsv")
    calls = calls.query("test != 'regions'")
    found = calls.merge(truth, on=ROW)
    assert (np.sign(found.effect) == found["sign"]).sum() >= 0.8 * len(truth)
    assert len(found) >= 0.85 * len(calls)
    assert len(read(demo / "hierarchy.tsv"))


def test_folder_holds_the_results_and_nothing_else(demo):
    held = {entry.name for entry in demo.iterdir()}
    assert held - {*RESULTS} == {"inputs", ".cotf-run.json"}
    assert held >= {table.file for table in TABLES} | {"scan", "prepared", "models", "figures"}
    assert_as_promised(demo)
    record = json.loads((demo / "run.json").read_text())
    assert {key: given["file"] for key, given in record["inputs"].items()} == MULTIOME_FILES
    assert record["settings"]["batch_column"] == "batch"


def test_chunks_threads_and_row_order_change_no_table(cotf, demo, earlier):
    random, inputs = np.random.default_rng(1), earlier / "inputs"
    cells = anndata.read_h5ad(inputs / "expression.h5ad")
    cells = cells[random.permutation(cells.n_obs), random.permutation(cells.n_vars)].copy()
    cells.write_h5ad(inputs / "expression.h5ad")
    links = read(inputs / "links.tsv").sample(frac=1, random_state=1)
    links.to_csv(inputs / "links.tsv", sep="\t", index=False)
    given = options(inputs, atac=inputs / "atac.h5ad", chunk_size=7, threads=2)
    assert cotf("run", *given, "--outdir", earlier) == 0
    assert len(list((earlier / "models").iterdir())) == 5
    for table in TABLES:
        assert (earlier / table.file).read_bytes() == (demo / table.file).read_bytes(), table.file


@pytest.mark.parametrize(
    ("option", "value", "named"),
    [
        ("key_tfs", "TF01,NOSUCH", "NOSUCH"),
        ("pairs", "inputs/links.tsv", "links.tsv"),
        ("chunk_size", 0, "--chunk-size"),
        ("links", "inputs/genome.fa", "genome.fa"),
        ("expression", "inputs/genes.gtf", "genes.gtf"),
        ("genome", "far/" * 30 + "hg38.fa", "far/" * 30 + "hg38.fa: does not exist"),
        ("pairs", "pairs.tsv", "is an input"),
        ("links", "scan/links.tsv", "is an input"),
    ],
)
def test_bad_input_leaves_earlier_results_whole(
    cotf, earlier, capsys, monkeypatch, option, value, named
):
    monkeypatch.chdir(earlier)
    before = contents(earlier)
    assert cotf("run", *options(earlier / "inputs", **{option: value}), "--outdir", ".") == 2
    *progress, message = capsys.readouterr().err.splitlines()
    assert message.startswith("cotf: ")
    assert named in message
    assert not any("chunks" in line for line in progress)
    assert contents(earlier) == before


@pytest.mark.parametrize("option", ["key_tfs", "batch_column", "cell_type", "layer"])
def test_misspelled_name_is_refused_before_the_scan(cotf, demo, tmp_path, capsys, option):
    assert cotf("run", *options(demo / "inputs", **{option: "typo"}), "--outdir", tmp_path) == 2
    [message] = capsys.readouterr().err.splitlines()
    assert "expression" in message


def test_gpu_path_gives_the_same_tables(cotf, demo, tmp_path, monkeypatch):
    """Only the order of the work is a GPU's: the nets still run on the device at hand."""
    monkeypatch.setattr("cotf.cli.scatter.on_gpu", lambda _: True)
    assert cotf("run", *options(demo / "inputs"), "--outdir", tmp_path) == 0
    assert (tmp_path / "interactions.tsv").read_bytes() == (demo / "interactions.tsv").read_bytes()


def test_users_file_with_the_name_of_a_result_is_kept(cotf, demo, tmp_path, capsys):
    (tmp_path / "pairs.tsv").write_text("mine")
    assert cotf("run", *options(demo / "inputs"), "--outdir", tmp_path) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert contents(tmp_path) == {tmp_path / "pairs.tsv": b"mine"}


def test_bad_input_in_a_worker_is_one_message(cotf, demo, earlier, capfd, monkeypatch):
    def lose_a_chunk(scanned, prepared, cobinding, outdir, *rest):
        candidates(scanned, prepared, cobinding, outdir, *rest)
        (outdir / "chunks" / "0001" / "chunk.json").unlink()

    monkeypatch.setattr("cotf.cli.chain.candidates", lose_a_chunk)
    before = contents(earlier)
    assert (
        cotf("run", *options(demo / "inputs", chunk_size=15, threads=2), "--outdir", earlier) == 2
    )
    printed = capfd.readouterr().err
    assert printed.count("is not a chunk") == 1
    assert "Traceback" not in printed
    assert contents(earlier) == before


@pytest.fixture(scope="module")
def real_inputs(real_data, tmp_path_factory):
    """The real links of 25 genes, and a quarter of JASPAR's motifs."""
    pbmc, folder = real_data / "pbmc", tmp_path_factory.mktemp("real")
    links = pd.read_csv(pbmc / "links_unsorted10k.csv.gz")
    links[links.gene.isin(links.gene.value_counts().index[:25])].to_csv(
        folder / "links.csv", index=False
    )
    with gzip.open(pbmc / "JASPAR2022_CORE_vertebrates.jaspar.gz", "rt") as jaspar:
        motifs = jaspar.read().split(">")[1::4]
    (folder / "motifs.jaspar").write_text("".join(">" + motif for motif in motifs))
    return [
        *("--links", folder / "links.csv", "--motifs", folder / "motifs.jaspar"),
        *("--genome", pbmc / "genome.chr20_chrX.fa.gz", "--threads", 1, *QUICK_NETS),
    ]


@pytest.mark.parametrize("method", ["cotf", "paper"])
@pytest.mark.parametrize(
    ("expression", "more"),
    [
        ("pbmc/expression_sorted_cells.h5ad", ()),
        ("blood/marrow_cells_vangalen.h5ad", ("--batch-column", "donor")),
        ("blood/blood_bulk_7studies.h5ad", ("--batch-column", "study", "--metacells", "off")),
    ],
    ids=["pbmc", "marrow", "bulk"],
)
def test_real_data(cotf, real_data, real_inputs, tmp_path, expression, more, method):
    given = "--expression", real_data / expression, *more, "--method", method
    assert cotf("run", *given, *real_inputs, "--outdir", tmp_path) == 0
    assert_as_promised(tmp_path)
    interactions = read(tmp_path / "interactions.tsv")
    assert len(interactions)
    assert interactions.shapley.ge(0).all()
    tested = interactions[["effect", "p", "q"]].notna()
    assert tested.all(axis=None) if method == "cotf" else not tested.any(axis=None)


def test_help_imports_no_numerical_library():
    program = "from cotf.cli.app import main; main('run')"
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", "-c", program, "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.split("|")[-1].strip() for line in ran.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "pandas", "pyarrow", "scipy", "torch", "matplotlib", "MOODS"}


def test_steps_in_the_manual_give_the_tables_of_run(cotf, demo, tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs/reference/commands.md").read_text("utf-8")
    script = manual.split("```bash\n")[1].split("```")[0]
    monkeypatch.chdir(shutil.copytree(demo / "inputs", tmp_path / "steps"))
    script = script.replace("cotf region-tests", "cotf region-tests --threads 1")  # as the demo
    # The demo has one chunk, so the loop runs once.
    script = script.replace("$chunk", "out/chunks/*").replace("$scored", "scored/*")
    for line in re.findall(r"^ *cotf (.*)", script.replace("*", "0001"), re.MULTILINE):
        assert cotf(*line.split()) == 0, line
    for table in TABLES:
        assert Path("out", table.file).read_bytes() == (demo / table.file).read_bytes(), table.file
