"""The validations through `cotf run`, on half of the cells of a simulation."""

import json
import subprocess
import sys
from types import SimpleNamespace

import anndata
import numpy as np
import pandas as pd
import pytest

from cotf.data import ROW
from cotf.simulation.files import INPUT_FILES
from tests.validation.evidence import SHIFT, write_evidence

STUDY = (
    "--n-cells 2000 --n-tfs 30 --n-targets 10 --n-other-genes 100 --peaks-per-gene 4 "
    "--tfs-per-peak 4 --own-pairs 1 --shared-pairs 1 --shared-targets 4"
)
QUICK = ("--max-epochs", 12, "--folds", 2, "--threads", 1)
PROMISED = {
    "gates": "gene tf_a tf_b gate score p",
    "eqtl_hits": "variant peak gene egene same_gene",
    "lifted_peaks": "peak chrom start end status",
    "chip": "tf_a tf_b p q",
}


def words(options):
    return [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]


def read(folder, name):
    return pd.read_table(folder / f"{name}.tsv")


def facts(folder, step):
    return json.loads((folder / "run.json").read_text())["facts"][step]


@pytest.fixture(scope="module")
def study(cotf, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    assert cotf("simulate", "--outdir", folder, *STUDY.split()) == 0
    inputs = {option: folder / name for option, name in INPUT_FILES.items()}
    cells = anndata.read_h5ad(inputs["expression"])
    binding = {option: inputs[option] for option in ("links", "genome", "motifs")}
    assert cotf("scan", *words(binding), "--threads", 1, "--outdir", folder / "scan") == 0
    evidence = write_evidence(folder / "scan", inputs["genome"], folder / "evidence")

    # One gene is made a gate of the TFs of two sites in its first peak.
    link = read(folder / "scan", "links").head(1)
    sites = (
        link[["peak"]].merge(read(folder / "scan", "sites")).merge(read(folder / "scan", "motifs"))
    )
    gated, counts = (link.gene[0], *sorted(sites.tf.unique()[[0, -1]])), cells.to_df()
    rates = counts[list(gated[1:])].div(counts.sum(axis=1), axis=0)
    a, b = (rates > rates.median()).to_numpy().T
    counts[gated[0]] = np.random.default_rng(0).poisson(np.where(a & ~b, 60, 8))
    cells.X = counts.to_numpy()
    cells[:1000].write_h5ad(inputs["expression"])

    # The other half is a deeper table in lower case, which lacks a TF of a planted pair.
    missing = read(folder, "truth").drop_duplicates(["tf_a", "tf_b"], keep=False).tf_a.iloc[0]
    other = 3 * cells[1000:].to_df().drop(columns=missing).rename(columns=str.lower)
    other.to_csv(folder / "other.csv")
    return SimpleNamespace(
        folder=folder, inputs=inputs, evidence=evidence, missing=missing, gated=gated, other=other
    )


@pytest.fixture(scope="module")
def results(cotf, study):
    given = study.inputs | study.evidence | {"other_expression": study.folder / "other.csv"}
    outdir = study.folder / "results"
    assert (
        cotf(
            "run",
            *words(given),
            *QUICK,
            "--ablation",
            "--key-tfs",
            study.missing,
            "--outdir",
            outdir,
        )
        == 0
    )
    return outdir


def after_the_run(results, outdir):
    return words({"prepared": results / "prepared", "calls": results, "outdir": outdir})


def test_the_promised_tables_and_a_section_for_each_step(results):
    for name, columns in PROMISED.items():
        assert set(columns.split()) <= set(read(results, name).columns)
    page = (results / "report.html").read_text()
    titles = (
        "eQTLs",
        "Liftover",
        "ChIP-seq",
        "Another data set",
        "Ablation",
        "Logic gates",
        "TFs and targets",
    )
    for text in (*titles, "Gene sets", "Known pairs", "no independent evidence"):
        assert text in page
    assert "top candidate" not in page.partition("Inputs and settings")[0]


def test_eqtls_are_mapped_on_the_links_assembly_and_peaks_are_lifted(results):
    peaks, hits = read(results / "scan", "peaks"), read(results, "eqtl_hits")
    assert sorted(hits.peak) == sorted(peaks.peak)
    assert hits.same_gene.all()
    assert set(hits.gene[hits.examined]) == set(read(results, "network").gene)
    assert set(read(results, "eqtl_tests").group) == {"peaks of called pairs", "peaks of key pairs"}
    both = peaks.merge(read(results, "lifted_peaks"), on="peak")
    assert set(both.start_y - both.start_x) == set(both.end_y - both.end_x) == {SHIFT}


def test_chip_finds_the_bound_pairs_and_their_reads(results):
    pairs, density = read(results, "chip"), read(results, "chip_density")
    assert len(pairs) == len(read(results, "pairs"))
    assert (pairs.n_bound == pairs.n_peaks).all()
    assert (pairs.p[pairs.n_peaks >= 4] < 0.05).all()
    strongest = density[density.row == 1].groupby("offset").density.mean()
    assert strongest[50] > 2 * strongest[950]


def test_a_planted_gate_is_recovered(results, study):
    gates = read(results, "gates").set_index(ROW)
    assert gates.called.sum() == len(read(results, "network"))
    assert gates.gate[study.gated] == "A AND NOT B"
    assert gates.q[study.gated] < 0.1


def test_nets_and_calls_carry_over_and_a_missing_tf_is_counted(results, study):
    models, rows = read(results, "other_models"), read(results, "replication")
    whole = models.n_missing == 0
    assert 0 < whole.sum() < len(models)
    assert np.median((models.r2 - read(results, "models").r2)[whole]) > -0.1
    lacking = (rows.tf_a == study.missing) | (rows.tf_b == study.missing)
    assert list(rows.p.isna()) == list(lacking)
    assert rows.replicated[~lacking].mean() > 0.7
    assert facts(results, "replicate")["missing_tfs"] == 1
    assert facts(results, "replicate")["shapley_correlation"] > 0.2


def test_nothing_replicates_in_cells_whose_targets_come_from_other_cells(
    cotf, results, study, tmp_path
):
    targets = study.other.columns.str.startswith("gene")
    study.other.iloc[:, targets] = study.other.iloc[::-1, targets].to_numpy()
    study.other.to_csv(path := tmp_path / "other.csv")
    given = [*results.glob("models/*"), "--other-expression", path, *QUICK]
    assert cotf("replicate", *given, *after_the_run(results, tmp_path)) == 0
    assert not read(tmp_path, "replication").replicated.any()
    assert read(tmp_path, "other_models").r2.max() < 0.05


def test_real_tfs_beat_random_ones(results):
    genes, rows = read(results, "ablation").set_index("gene"), read(results, "interactions")
    assert genes.n_tfs.to_dict() == {
        gene: len({*own.tf_a, *own.tf_b}) for gene, own in rows.groupby("gene")
    }
    assert facts(results, "ablate")["p"] < 0.05


def test_the_papers_ablation_feeds_other_genes_to_the_saved_nets(cotf, results, study, tmp_path):
    given = [*results.glob("models/*"), "--scanned", results / "scan", "--method", "paper"]
    given += after_the_run(results, tmp_path)
    assert cotf("ablate", *given, "--expression", study.inputs["expression"]) == 0
    genes = read(tmp_path, "ablation")
    assert list(genes.r2) == pytest.approx(list(read(results, "models").r2))
    assert (genes.r2_random < genes.r2).all()
    assert (genes.n_other_genes == genes.n_tfs).all()
    assert cotf("ablate", *given, "--expression", study.folder / "other.csv") == 2


@pytest.mark.parametrize("option", ["--fdr=0", "--method=paper"])
def test_with_no_call_the_top_candidates_are_examined(cotf, study, tmp_path, option):
    given = [*words(study.inputs | study.evidence), *QUICK[2:], "--max-epochs=1", "--most-cv=0"]
    given += ["--other-expression", study.inputs["expression"], "--outdir", tmp_path]
    assert cotf("run", *given, option, *["--fdr=1"] * ("paper" in option)) == 0
    assert "Nothing is called, so this examines the" in (tmp_path / "report.html").read_text()
    assert set(read(tmp_path, "eqtl_tests").group) == {"peaks of top candidate pairs"}
    assert read(tmp_path, "chip").examined.any()
    assert len(read(tmp_path, "replication")) == facts(tmp_path, "chip")["examined_rows"]


def test_a_wrong_assembly_stops_the_run_before_the_nets(cotf, study, tmp_path, capsys):
    assert (
        cotf("run", *words(study.inputs), "--chip", study.evidence["chip"], "--outdir", tmp_path)
        == 2
    )
    told = capsys.readouterr().err
    assert "another assembly" in told
    assert "Modelling" not in told


def test_without_candidates_every_table_is_empty(cotf, results, study, tmp_path):
    for name in ("interactions", "pairs"):
        read(results, name).head(0).to_csv(tmp_path / f"{name}.tsv", sep="\t", index=False)
    given = words({"prepared": results / "prepared", "calls": tmp_path, "outdir": tmp_path})
    models, files = list(results.glob("models/*")), words(study.evidence)
    assert cotf("gates", *given) == 0
    assert cotf("replicate", *models, *given, "--other-expression", study.inputs["expression"]) == 0
    given += ["--scanned", results / "scan"]
    assert cotf("summarise", *given, *files[3:]) == 0
    assert cotf("eqtl", *given, files[0]) == 0
    assert cotf("chip", *given, files[2], "--lifted", results) == 0
    assert cotf("ablate", *models, *given, "--expression", study.inputs["expression"]) == 0
    for name in ("gates", "replication", "tfs", "target_sets", "chip", "ablation"):
        assert read(tmp_path, name).empty


def test_what_always_runs_imports_no_slow_library(results, tmp_path):
    code = (
        "import sys; from cotf.cli.app import build\n"
        "build()(['gates', *sys.argv[2:]], standalone_mode=False)\n"
        "build()(['summarise', *sys.argv[1:]], standalone_mode=False)\n"
        "print(*{'scanpy', 'umap', 'torch', 'sklearn', 'scipy.stats'} & set(sys.modules))"
    )
    given = [f"--scanned={results / 'scan'}", *after_the_run(results, tmp_path)]
    assert not subprocess.check_output([sys.executable, "-c", code, *given]).strip()
