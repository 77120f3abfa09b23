import copy
import gc
import inspect
import shutil
import subprocess
import sys

import anndata
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import cotf as api
from cotf.api.arguments import as_files
from cotf.io.expression import read_expression
from cotf.settings.expression import Selection
from cotf.simulation.courses import Design, simulate_tables
from cotf.tables import regions


@pytest.fixture(scope="module")
def results(demo):
    return api.load(demo)


@pytest.fixture
def cells(demo):
    return anndata.read_h5ad(demo / "inputs" / "expression.h5ad")


@pytest.fixture
def files(demo):
    named = {"genome": "genome.fa", "motifs": "motifs.jaspar", "gtf": "genes.gtf"}
    return {option: str(demo / "inputs" / file) for option, file in named.items()}


def texts(axes):
    axes.figure.canvas.draw()
    return {text.get_text() for text in axes.findobj(plt.Text)}


def test_importing_cotf_imports_no_library():
    program = (
        "import sys; before = set(sys.modules); import cotf; print(*set(sys.modules) - before)"
    )
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert {name.split(".")[0] for name in ran.stdout.split()} - sys.stdlib_module_names == {"cotf"}


def test_run_gives_the_tables_of_the_command_and_changes_nothing(results, demo, cells, files):
    cells.layers["counts"] = cells.X.copy()
    cells.X = np.log1p(cells.X).toarray()
    cells.obs["batch"] = cells.obs["batch"].astype(str)
    cells.obs["notes"] = np.resize(np.array([1, "two", None], object), len(cells))
    cells.uns["model"] = print
    links = pd.read_table(demo / "inputs" / "links.tsv").sample(frac=1, random_state=0)
    before = cells.copy()
    files["atac"] = anndata.read_h5ad(demo / "inputs" / "atac.h5ad")
    found = api.tl.run(cells, links=links, **files, batch_column="batch", threads=1, seed=None)
    assert found.tables.keys() == results.tables.keys()
    for name, table in results.tables.items():
        pd.testing.assert_frame_equal(found.tables[name], table, obj=name)
    pd.testing.assert_frame_equal(cells.obs, before.obs)
    assert repr(cells) == repr(before)
    assert np.array_equal(cells.X, before.X)
    assert (cells.layers["counts"] != before.layers["counts"]).nnz == 0
    report = found.report
    assert report.exists()
    del found
    gc.collect()
    assert not report.parent.exists()


@pytest.mark.parametrize("form", ["view", "backed", "raw", "no X", "nullable", "named index"])
def test_an_anndata_reads_as_its_file_does(demo, cells, form):
    path, choice = demo / "inputs" / "expression.h5ad", Selection(batch_column="batch")
    if form == "view":
        cells = cells[::-1]
    elif form == "backed":
        cells = anndata.read_h5ad(path, backed="r")
    elif form == "raw":
        cells.raw = cells
        cells = cells[:, :5].copy()
    elif form == "no X":
        cells.layers["counts"], cells.X = cells.X, None
    elif form == "nullable":
        cells.obs = cells.obs.astype("string").assign(**{"a/b": 1, "n": pd.NA, "flag": True})
        cells.obs["whole"] = pd.array(range(len(cells)), "Int64")
        cells.obs_names = cells.obs_names.astype("string")
    else:
        cells.obs = cells.obs.rename_axis("batch")
    with as_files({"expression": cells}) as given:
        found, wanted = (read_expression(it, choice) for it in (given["expression"], path))
    assert (found.cells, found.genes) == (wanted.cells, wanted.genes)
    assert (found.counts.sparse() != wanted.counts.sparse()).nnz == 0
    assert (found.batch == wanted.batch).all()
    assert cells.is_view == (form == "view")


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"celltype": "B"}, TypeError, "celltype"),
        ({"links": "nowhere.tsv"}, api.InputError, "nowhere.tsv: does not exist"),
        ({"links": 3}, api.InputError, "Give a path"),
        ({"fdr": 2}, api.InputError, "at most 1"),
        ({"key_tfs": ["TF01", "NOSUCH"]}, api.InputError, "NOSUCH"),
        ({"cell_type_column": "batch", "cell_type": 7}, api.InputError, "type '7'"),
    ],
)
def test_bad_arguments_are_named(demo, cells, files, options, error, message):
    with pytest.raises(error, match=message):
        api.tl.run(cells, **{"links": demo / "inputs" / "links.tsv"} | files | options)


def test_signatures_show_the_declared_settings():
    assert inspect.signature(api.tl.run).parameters["fdr"].default == 0.1
    assert "subsamples" in inspect.signature(api.tl.safeguard).parameters
    assert "scanned" not in inspect.signature(api.tl.export).parameters


def test_load_names_what_is_missing(results, demo, tmp_path):
    assert copy.deepcopy(results).network.equals(results.network)
    with pytest.raises(AttributeError, match=r"no table 'chip'.*interactions"):
        _ = results.chip
    with pytest.raises(api.InputError, match="finished run"):
        api.load(demo / "inputs")
    mine = shutil.copytree(demo, tmp_path / "results")
    (mine / "safeguard.tsv").write_text("mine")
    assert api.load(mine).tables.keys() == results.tables.keys()


def test_get_gives_what_export_writes(results, cells, demo, tmp_path):
    api.tl.export(results, tmp_path, expression=cells, pair_activity=True)
    for file in "network.graphml", "sites.bed", "cotf_mqc.json":
        assert (tmp_path / file).read_bytes() == (demo / file).read_bytes()
    written = pd.read_table(demo / "sites.bed", header=None)
    assert api.get.sites(results).to_numpy().tolist() == written.to_numpy().tolist()
    assert len(api.get.sites(results, called=False)) > len(written)
    call = results.network.iloc[0]
    assert api.get.graph(results)[f"{call.tf_a}+{call.tf_b}"][call.gene]["q"] == call.q
    activity = anndata.read_h5ad(tmp_path / "pair_activity.h5ad")
    assert api.get.pair_activity(results, cells).to_df().equals(activity.to_df())


def test_plots_draw_on_the_axes_that_they_are_given(results):
    call = results.network.merge(results.pairs.head(1), on=["tf_a", "tf_b"]).iloc[0]
    shown = {
        (api.pl.network,): call.gene,
        (api.pl.hierarchy,): results.hierarchy.tf[0],
        (api.pl.surface, call.gene, call.tf_a, call.tf_b): call.tf_b,
        (api.pl.partners, call.tf_a): call.tf_a,
        (api.pl.qq,): "decoys",
        (api.pl.fit,): "held-out R²",
    }
    for (plot, *more), text in shown.items():
        axes = Figure().subplots()
        assert plot(results, *more, ax=axes) is axes
        assert text in texts(axes)
    with pytest.raises(api.InputError, match="left out NOSUCH"):
        api.pl.surface(results, "NOSUCH", call.tf_a, call.tf_b)


def test_safeguard_takes_labelled_cells_and_a_list_of_tfs(tmp_path):
    types, lineage_tfs = np.repeat(np.arange(30), 20), ["Sox10", "Gata1", "Pax5"]
    # Each type also has a TF of its own, so that chance has others to choose from.
    own = [f"Own{number}" for number in range(30)]
    shared, alone = types[:, None] % 3 == np.arange(3), types[:, None] == np.arange(30)
    rates = np.c_[40 * shared, 4 * alone, np.full((600, 2), 20)]
    counts = pd.DataFrame(np.random.default_rng(0).poisson(rates)).rename(index=str)
    cells = anndata.AnnData(counts.set_axis([*lineage_tfs, *own, "Actb", "Yy1"], axis=1))
    cells.obs["cell_type"] = types
    tfs = [*lineage_tfs, *own, "Yy1"]
    found = api.tl.safeguard(cells, tfs=tfs, subsamples=10, threads=1, outdir=tmp_path)
    assert set(found.safeguard.query("frequency == 1").tf) == set(lineage_tfs)
    assert api.load(tmp_path).covers.equals(found.covers)
    assert set(lineage_tfs) <= texts(api.pl.safeguards(found, ax=Figure().subplots()))


def test_logictrn_takes_data_frames():
    expression, binding, truth = simulate_tables(Design(n_genes=6, n_tfs=3, noise=0.02))
    found = api.tl.logictrn(expression, binding=binding, threads=1)
    right = found.logics.merge(truth, on=["gene", "logic", "tf_a", "tf_b"])
    assert len(right) >= 5
    gene = right.query("logic != 'none'").gene.iloc[0]
    assert api.get.graph(found).in_degree(gene) == 1
    assert gene in texts(api.pl.curve(found, gene, ax=Figure().subplots()))


def test_a_large_table_is_read_when_asked_for_and_never_from_another_run(
    results, demo, tmp_path, monkeypatch
):
    monkeypatch.setattr("cotf.api.results._SMALL_BYTES", 20_000)
    lazy = api.load(shutil.copytree(demo, tmp_path / "copy"))
    assert "interactions: 0 MB, not yet read" in repr(lazy)
    assert pd.concat(lazy.blocks("interactions", ["p"])).equals(results.interactions[["p"]])
    assert lazy.interactions.equals(results.interactions)
    (lazy.folder / "decoys.tsv").write_text("gene\ttf_a\ttf_b\teffect\tp\tq\tcalled\n")
    with pytest.raises(api.InputError, match="has changed since"):
        lazy.decoys.head()
    shutil.rmtree(lazy.folder)
    assert lazy.network.equals(results.network)
    assert lazy.interactions.equals(results.interactions)


def test_further_questions_are_asked_of_finished_results(results):
    assert api.tl.verdict(results).verdicts.equals(results.verdicts)
    assert set(api.tl.verdict(results, fdr=0).verdicts.verdict) == {"unproven"}
    assert api.tl.grammar(results).grammar.equals(results.grammar)
    assert set(api.tl.triples(results, threads=1).triples.gene) <= set(results.models.gene)
    best = results.verdicts.query("carried_by == 'cells' and n_targets > 0").iloc[0]
    changes = api.tl.perturb(results, knock_out=[best.tf_a, best.tf_b], threads=1).perturbations
    assert set(best.targets.split(",")) <= set(changes.gene)


def test_results_without_the_newer_tables_and_columns_open_and_get_their_verdicts(demo, tmp_path):
    folder = shutil.copytree(demo, tmp_path / "earlier")
    for table in regions.TABLES:
        (folder / table.file).unlink(missing_ok=True)
    network = pd.read_table(folder / "network.tsv").query("test != 'regions'")
    network.loc[:, :"kind"].to_csv(folder / "network.tsv", sep="\t", index=False)
    for name, last in ("cobinding", "q"), ("key_pairs", "targets"), ("verdicts", "targets"):
        rows = pd.read_table(folder / f"{name}.tsv", dtype=str)
        rows.loc[:, :last].to_csv(folder / f"{name}.tsv", sep="\t", index=False)
    results = api.load(folder)
    assert results.network.gene.tolist() == network.gene.tolist()
    verdicts = api.tl.verdict(results).verdicts
    assert sorted(verdicts.q) == sorted(results.pairs.q)
    assert verdicts.n_targets.sum() == len(network)
