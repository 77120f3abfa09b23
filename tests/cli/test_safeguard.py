import json

import anndata
import numpy as np
import pandas as pd
import pytest

from benchmarks.safeguard import exact_size, subproblems
from cotf.io.results import read_result
from cotf.tables import safeguard as declared
from tests.safeguard.twins import planted_scores

QUICK = {"--subsamples": 20, "--search-steps": 3, "--proof-budget": 0.05}
PLANTED = {f"SAFE{lineage}" for lineage in range(4)}


@pytest.fixture
def scores():
    return planted_scores(4, 10, 200)


@pytest.fixture
def run(cotf, tmp_path):
    """Run on a table, or on a file, and return the output folder."""

    def safeguard(option, table, *options, name="out", status=0):
        if isinstance(table, pd.DataFrame):
            table.to_csv(tmp_path / f"{name}.csv")
            table = tmp_path / f"{name}.csv"
        outdir = tmp_path / name
        quick = [part for pair in QUICK.items() if pair[0] not in options for part in pair]
        assert cotf("safeguard", option, table, "--outdir", outdir, *quick, *options) == status
        return outdir

    return safeguard


def always_chosen(outdir):
    ranking = read_result(declared.SAFEGUARD, outdir)
    return set(ranking["tf"][ranking["frequency"] == 1])


def test_the_tables_agree_with_each_other_and_with_planted_truth(run, scores):
    outdir = run("--specificity", scores, "--prove-all")
    assert always_chosen(outdir) == PLANTED
    ranking, covers = (read_result(it, outdir) for it in (declared.SAFEGUARD, declared.COVERS))
    assert set(ranking["tf"][ranking["safeguard"]]) == PLANTED
    assert ranking["degree"].sum() == 40 * 30
    assert list(covers["subsample"]) == list(range(1, 21))
    assert covers["proven"].all()
    assert (covers["size"] == 4).all()
    assert (covers["left_out"].str.count(r"\|") == 3).all()
    groups = read_result(declared.CELL_TYPE_GROUPS, outdir)
    assert (groups["signature"] == "SAFE" + groups["cell_type"].str[1]).all()
    assert (outdir / "figures" / "frequencies.svg").exists()
    assert "Too few" not in (outdir / "report.html").read_text()
    assert json.loads((outdir / "run.json").read_text())["facts"]["safeguard"]["cell_types"] == 40


def test_shuffled_scores_and_their_ranks_give_the_same_files(run, scores):
    noise = scores.iloc[4:]
    shuffled = noise.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=0)
    folders = [
        run("--specificity", noise),
        run("--specificity", shuffled, "--threads", 1, name="shuffled"),
        run("--ranks", shuffled.rank(ascending=False), name="ranks"),
    ]
    for file in ("safeguard.tsv", "covers.tsv", "cell_type_groups.tsv"):
        assert len({(folder / file).read_text() for folder in folders}) == 1


def test_a_random_network_has_safeguards_only_by_the_paper(run, scores, tmp_path, capsys):
    (panel := tmp_path / "panel.txt").write_text("TF9\nTF10")
    outdir = run("--specificity", scores.iloc[4:], "--panel", panel)
    ranking = read_result(declared.SAFEGUARD, outdir)
    assert ranking["frequency"].max() > 0.3
    assert not ranking["safeguard"].any()
    assert read_result(declared.CELL_TYPE_GROUPS, outdir).empty
    for text in (outdir / "report.html").read_text(), capsys.readouterr().err:
        assert "No TF is a safeguard" in text
    by_paper = run("--specificity", scores.iloc[4:], "--method", "paper", name="paper")
    assert read_result(declared.SAFEGUARD, by_paper)["safeguard"].sum() >= 10


def test_no_single_cell_leads_a_type_of_real_marrow(run, real_data):
    outdir = run("--expression", real_data / "blood" / "marrow_cells_vangalen.h5ad")
    links = read_result(declared.CELL_TYPE_LINKS, outdir).query("cell_type == 'B'")
    assert links["tf"].iloc[0] == "PAX5"
    assert not {"NEUROD2", "SIX3"} & set(links["tf"])
    safeguards = read_result(declared.SAFEGUARD, outdir).query("safeguard")
    assert 1 <= len(safeguards) <= 15
    assert safeguards["frequency"].min() > 0.1


def test_uncovered_and_too_few_cell_types_are_reported(run, capsys):
    scores = planted_scores(4, 3, 200).assign(**{"<b>blank": np.nan, "flat": 0.5})
    outdir = run("--specificity", scores.rename({"SAFE0": "=A|$<i>$"}))
    page, warnings = (outdir / "report.html").read_text(), capsys.readouterr().err
    for text in (page, warnings):
        assert "Too few cell types (12)" in text
        assert "No TF covers 2 cell types" in text
    assert "<b>blank" not in page
    record = json.loads((outdir / "run.json").read_text())
    assert record["facts"]["safeguard"]["too_few_cell_types"]
    assert record["dropped"][0]["examples"] == ["<b>blank", "flat"]


def test_labelled_cells_need_no_option_and_single_counts_do_not_rank(run, tmp_path):
    random, lineage_tfs = np.random.default_rng(0), ["Sox10", "Gata1", "Pax5"]
    types = np.repeat(np.arange(12), 40)
    rates = np.c_[2 * (types[:, None] // 4 == np.arange(3)), np.full((480, 2), 20), np.zeros(480)]
    counts = random.poisson(rates).astype(np.float32)
    counts[::40, -1] = 1
    cells = anndata.AnnData(
        counts,
        pd.DataFrame({"cell_type": types.astype(str)}, [f"cell{at}" for at in range(480)]),
        pd.DataFrame(index=[*lineage_tfs, "Actb", "Yy1", "Myod1"]),
    )
    cells.write_h5ad(tmp_path / "cells.h5ad")
    outdir = run("--expression", tmp_path / "cells.h5ad")
    assert always_chosen(outdir) == set(lineage_tfs)
    degrees = read_result(declared.SAFEGUARD, outdir).set_index("tf")["degree"].to_dict()
    assert degrees == dict.fromkeys(lineage_tfs, 4) | {"Yy1": 0, "Myod1": 0}


def test_every_follow_up_on_an_expression_table_and_none_left_stale(run, scores, tmp_path):
    levels = (scores * 100).round(3)
    levels.loc["MARKER"] = 100 - levels.loc["SAFE0"]
    lists = {
        "tfs": "\n".join(scores.index),
        "panel": "safe0\nsafe1\nHDAC1",
        "interactions": "SAFE2,HDAC1\nTF9,TF10",
        "markers": "lineage,gene\nother,MARKER",
        "lineages": "\n".join(f"{name},{name[:2]}" for name in scores.columns),
        "other-species": "tf,safeguard\nSafe0,True\nSafe1,False\nTf9,False",
    }
    for option, text in lists.items():
        (tmp_path / option).write_text(text)
    options = [part for option in lists for part in (f"--{option}", tmp_path / option)]
    outdir = run("--expression", levels, *options, "--consensus", "--null-draws", 200)
    found = {table: read_result(table, outdir) for table in declared.TABLES}
    assert set(found[declared.CONSENSUS].query("stable")["tf"]) == PLANTED
    assert list(found[declared.PANEL_ENRICHMENT]["observed"]) == [2, 3, 1]
    assert found[declared.MARKER_CORRELATIONS]["correlation"][0] == -1
    assert found[declared.LINEAGE_FOLD_CHANGES].loc[0, ["tf", "fold_change"]].tolist() == [
        "SAFE0",
        4,
    ]
    assert found[declared.SPECIES_OVERLAP]["tfs"][0] == "SAFE0"
    assert all(table.file in (outdir / "report.html").read_text() for table in declared.TABLES[3:])
    assert not (run("--specificity", scores) / declared.CONSENSUS.file).exists()


@pytest.mark.parametrize(
    ("option", "message"),
    [("--ranks", "exactly one of"), ("--interactions", "needs --panel"), ("--tfs", "--expression")],
)
def test_options_that_do_not_fit_are_refused(run, scores, tmp_path, capsys, option, message):
    run("--specificity", scores, option, tmp_path / "out.csv", status=2)
    assert message in capsys.readouterr().err


def published(real_data, species):
    return (real_data / "safeguard" / f"{species}_published.txt").read_text().split()


def test_reproduces_the_papers_human_tfs(run, real_data):
    ranks = real_data / "safeguard" / "human_tf_ranks.xlsx"
    outdir = run("--ranks", ranks, "--subsamples", 300, "--search-steps", 30)
    ranking = read_result(declared.SAFEGUARD, outdir).set_index("tf")
    degrees = {"MYT1L": 35, "NEUROD1": 4, "SNAI2": 51, "RUNX1": 51, "TP63": 28, "IKZF1": 39}
    degrees |= {"STAT1": 53, "LHX3": 1}
    assert ranking["degree"][list(degrees)].to_dict() == degrees
    assert ranking.index[0] == "MYT1L"
    assert set(published(real_data, "human")[:7]) <= set(ranking.index[:10])
    problems, sizes = subproblems(outdir, 10)
    assert exact_size(problems[sizes.argmin()]) == sizes.min()


def test_reproduces_the_papers_mouse_tfs(run, real_data):
    scores = real_data / "safeguard" / "mouse_regulon_specificity.xlsx"
    outdir = run("--specificity", scores, "--subsamples", 1000, "--search-steps", 2)
    ranking = read_result(declared.SAFEGUARD, outdir).set_index("tf")
    degrees = {"Rel": 206, "Egr1": 178, "Hnf4a": 230, "Sox10": 97, "Runx3": 241}
    assert ranking["degree"][list(degrees)].to_dict() == degrees
    assert ranking["safeguard"][published(real_data, "mouse")].sum() >= 25


def test_real_blood_cells_link_their_known_tfs(run, real_data):
    outdir = run("--expression", real_data / "pbmc" / "expression_sorted_cells.h5ad")
    links = set(
        read_result(declared.CELL_TYPE_LINKS, outdir)[["cell_type", "tf"]].agg(tuple, axis=1)
    )
    known = {("B cell", "PAX5"), ("T cell", "TCF7"), ("NK cell", "TBX21"), ("CD14+", "CEBPB")}
    assert known <= links


def test_logs_are_undone_only_if_declared(run, scores, tmp_path, capsys):
    (tmp_path / "tfs.txt").write_text("\n".join(scores.index))
    logs, tfs = np.log1p(100 * scores), ("--tfs", tmp_path / "tfs.txt")
    run("--expression", logs, *tfs, status=2)
    assert "--expression-scale" in capsys.readouterr().err
    run("--expression", logs, *tfs, "--expression-scale", "log")
    assert "logarithms" not in capsys.readouterr().err
