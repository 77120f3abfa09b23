import json

import numpy as np
import pandas as pd
import pytest

from cotf.kinetics import fitting
from cotf.simulation.courses import Design, simulate_six_nodes, simulate_tables
from cotf.statistics import generator
from cotf.tables.kinetics import TABLES

KEY = ["gene", "logic", "tf_a", "tf_b"]
DESIGN = Design(n_genes=30, n_tfs=2)


def table(folder, name="logics.tsv"):
    return pd.read_csv(folder / name, sep="\t").fillna({"tf_a": "", "tf_b": ""})


@pytest.fixture(scope="module")
def truth():
    return simulate_tables(DESIGN)[2]


@pytest.fixture(scope="module")
def files(tmp_path_factory, truth):
    folder = tmp_path_factory.mktemp("logictrn")
    expression, binding, _ = simulate_tables(DESIGN)
    expression.rename(columns="{:g}h".format).to_csv(folder / "expression.csv")
    binding.to_csv(folder / "binding.tsv", sep="\t", index=False)
    repressed = truth.query("logic == 'not' and tf_b == 'TF00'")["gene"]
    (folder / "sets.gmt").write_text("\t".join(["<repressed>", "", *repressed]))
    change = generator(0).normal(0, 0.1, 30) + 2 * truth["gene"].isin(repressed)
    truth[["gene"]].assign(tf="TF00", log2FC=change).to_csv(folder / "knock_down.csv", index=False)
    return folder


def planning(files):
    inputs = "--expression", files / "expression.csv", "--binding", files / "binding.tsv"
    return *inputs, "--stages", "early=0:30,late=17:47"


def extras(files):
    return "--gene-sets", files / "sets.gmt", "--knock-down", files / "knock_down.csv"


@pytest.fixture(scope="module")
def whole(cotf, files):
    assert cotf("logictrn", *planning(files), *extras(files), "--outdir", files / "whole") == 0
    return files / "whole"


def test_every_output_tells_the_planted_story(whole, truth):
    assert (table(whole)[KEY] == truth[KEY]).all(axis=1).mean() >= 0.9
    assert all(len(table(whole, declared.file)) for declared in TABLES)
    enriched, compared = (
        table(whole, f"{n}.tsv") for n in ("logic_enrichment", "knock_down_anova")
    )
    assert enriched.loc[0, KEY[1:]].tolist() == ["not", "TF01", "TF00"]
    assert "TF01 NOT TF00" in compared.loc[0, ["logic_1", "logic_2"]].tolist()
    assert max(enriched["q"][0], compared["q"][0]) < 0.01
    assert "&lt;repressed&gt;" in (whole / "report.html").read_text()
    record = json.loads((whole / "run.json").read_text())
    assert record["inputs"].keys() == {"expression", "binding", "gene_sets", "knock_down"}


def test_shards_give_the_same_tables(cotf, files, whole, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(fitting, "_GENES_A_JOB", 4)
    assert cotf("logictrn-plan", *planning(files), "--outdir", tmp_path / "plan") == 0
    planned, fits = ("--planned", tmp_path / "plan"), [tmp_path / name for name in "321"]
    for fit in fits:
        share = "--shard", fit.name, "--shards", 3, "--threads", 1 + (fit.name == "2")
        assert cotf("logictrn-fit", *planned, *share, "--outdir", fit) == 0
    assert (
        cotf("logictrn-gather", *planned, *fits, *extras(files), "--outdir", tmp_path / "out") == 0
    )
    for name in [declared.file for declared in TABLES] + ["run.json", "report.html"]:
        assert (tmp_path / "out" / name).read_bytes() == (whole / name).read_bytes()

    assert cotf("logictrn-gather", *planned, *fits[1:], "--outdir", tmp_path / "out") == 2
    assert "Give every shard once" in capsys.readouterr().err
    assert cotf("logictrn-plan", *planning(files), "--seed", 1, "--outdir", tmp_path / "plan") == 0
    assert cotf("logictrn-gather", *planned, *fits, "--outdir", tmp_path / "out") == 2
    assert "was not fitted from" in capsys.readouterr().err


def test_the_papers_method_scores_every_logic(cotf, files, tmp_path):
    assert cotf("logictrn", *planning(files)[:4], "--method", "paper", "--outdir", tmp_path) == 0
    assert len(table(tmp_path, "confidences.tsv").query("logic != 'none'")) == 30 * 6


@pytest.fixture
def on_cells(cotf, files, tmp_path):
    """Run on cells that read the courses as counts. G00000 has one count, and G00001 is flat."""

    def logics(shuffled):
        random = generator(0)
        levels = pd.read_csv(files / "expression.csv", index_col=0).T
        time = random.integers(0, 48, 1000)
        cells = pd.DataFrame(random.poisson(levels.iloc[time] / 20), columns=levels.columns)
        cells = cells.assign(G00000=1 * (cells.index == 0), G00001=random.poisson(5, 1000))
        time = ((random.permutation(time) if shuffled else time) + 0.1 * random.random(1000)) / 48
        cells.assign(pseudotime=time).to_csv(tmp_path / "cells.csv")
        inputs = "--expression", tmp_path / "cells.csv", "--binding", files / "binding.tsv"
        options = "--pseudotime-column", "pseudotime", "--outdir", tmp_path
        assert cotf("logictrn", *inputs, *options) == 0
        return table(tmp_path)

    return logics


def test_cells_along_a_pseudotime(on_cells, truth):
    logics = on_cells(shuffled=False)
    assert list(logics["verdict"][:2]) == ["uninformative"] * 2
    assert (logics[KEY] == truth[KEY])[2:].all(axis=1).mean() >= 0.8


def test_cells_in_a_shuffled_order_name_nothing(on_cells, tmp_path):
    assert set(on_cells(shuffled=True)["logic"]) == {"none"}
    assert "no logic is named" in (tmp_path / "report.html").read_text()


def test_samples_in_a_shuffled_order_name_nothing(cotf, files, tmp_path):
    levels = pd.read_csv(files / "expression.csv", index_col=0)
    levels.set_axis(generator(0).permutation(levels.columns), axis=1).to_csv(tmp_path / "e.csv")
    inputs = "--expression", tmp_path / "e.csv", *planning(files)[2:], *extras(files)
    assert cotf("logictrn", *inputs, "--outdir", tmp_path) == 0
    assert (
        set(table(tmp_path)["logic"])
        == set(table(tmp_path, "stage_logics.tsv")["logic"])
        == {"none"}
    )


def test_the_authors_workbooks(cotf, real_data, tmp_path):
    folder = real_data / "logictrn"
    inputs = "--expression", folder / "gene_expression.xlsx"
    assert (
        cotf("logictrn", *inputs, "--binding", folder / "occupancy_data.xlsx", "--outdir", tmp_path)
        == 0
    )
    logics = table(tmp_path)
    assert len(logics) == 461
    assert "Arntl" in set(logics["tf_a"])
    assert (
        json.loads((tmp_path / "run.json").read_text())["facts"]["logictrn-plan"]["scale"] == "log2"
    )
    # Learnt priors must not make a poor fit a sure one.
    clear = logics.query("verdict == 'clear'")
    assert np.min(clear["r2"]) > 0.3
    edges = table(tmp_path, "logic_network.tsv").query("target_type in ('gene', 'tf')")
    assert (
        set(edges["target"]) == set(table(tmp_path, "knock_outs.tsv")["gene"]) == set(clear["gene"])
    )


def test_occupancy_given_directly(cotf, tmp_path):
    planted = simulate_six_nodes(0, noise=0.01)
    courses = planted.courses
    for name, label, values in (("e", "gene", courses.values), ("o", "tf", courses.profiles)):
        rows = pd.DataFrame(values, pd.Index(courses.genes, name=label), courses.times)
        rows.to_csv(tmp_path / f"{name}.csv")
    inputs = "--expression", tmp_path / "e.csv", "--occupancy", tmp_path / "o.csv"
    assert cotf("logictrn", *inputs, "--outdir", tmp_path) == 0
    assert (table(tmp_path)[KEY] == planted.truth[KEY]).all(axis=1).sum() >= 4
    np.testing.assert_allclose(table(tmp_path)["decay"], planted.truth["decay"], rtol=0.1)


@pytest.mark.parametrize("option", ["--gene-sets", "--knock-down"])
def test_a_bad_list_is_refused_before_any_fit(cotf, files, tmp_path, capsys, option):
    (tmp_path / "bad.txt").write_text("x\n")
    assert (
        cotf("logictrn", *planning(files), option, tmp_path / "bad.txt", "--outdir", tmp_path) == 2
    )
    assert len(capsys.readouterr().err.splitlines()) == 1
