import json
from itertools import count

import numpy as np
import pandas as pd
import pytest

from cotf.io.prepared import read_cells, read_samples
from cotf.io.results import read_result, write_table
from cotf.tables.binding import LINKS, MOTIFS
from cotf.tables.expression import GENES

TFS = [f"Tf{n}" for n in range(10)]
TARGETS = ["Up", "Flat", "Rare"]
T_CELLS = ("--cell-type", "T")
FILES = ("genes.tsv", "samples.safetensors", "cells.safetensors")


def write_scanned(folder, tfs, targets):
    motifs = pd.DataFrame({"motif": tfs, "name": tfs, "tf": tfs, "family": "", "dimer": False})
    write_table(MOTIFS, motifs, folder)
    write_table(LINKS, pd.DataFrame({"peak": "chr1:0-9", "gene": targets, "score": 1.0}), folder)


@pytest.fixture(scope="module")
def cells():
    rng = np.random.default_rng(0)
    names = [*TFS, *TARGETS, *(f"Other{n}" for n in range(60))]
    rates = pd.DataFrame(rng.lognormal(0, 0.3, (400, 1)).repeat(len(names), 1), columns=names)
    rates.loc[:299, "Up"] *= 4
    rates[["Tf9", "Rare"]] *= 0.02
    table = pd.DataFrame(rng.poisson(rates), [f"c{n}" for n in range(400)], names)
    return table.assign(cell_type=["T"] * 300 + ["B"] * 100, donor=["x", "y"] * 200)


@pytest.fixture
def prepare(cotf, tmp_path):
    write_scanned(tmp_path, [tf.upper() for tf in TFS], [*TARGETS, "Absent"])
    runs = count()

    def run(expression, *options, status=0):
        if isinstance(expression, pd.DataFrame):
            expression.to_csv(tmp_path / "cells.csv")
            expression = tmp_path / "cells.csv"
        outdir = tmp_path / f"run{next(runs)}"
        files = ("--expression", expression, "--scanned", tmp_path, "--outdir", outdir)
        assert cotf("prepare", *files, *options) == status
        return outdir

    return run


def kept(folder, role):
    genes = read_result(GENES, folder)
    return genes["gene"][genes[role]].tolist()


def test_the_nets_get_metacells_and_the_test_gets_cells(prepare, cells):
    folder = prepare(cells, *T_CELLS, "--batch-column", "donor", "--metacells", 50)
    assert (kept(folder, "tf"), kept(folder, "target")) == (TFS[:9], ["Flat", "Up"])
    assert kept(folder, "specific") == ["Up"]
    samples, single = read_samples(folder), read_cells(folder)
    assert samples.genes == single.genes == sorted([*TFS[:9], "Flat", "Up"])
    assert (samples.values.shape, samples.values.dtype) == ((50, 11), np.float32)
    np.testing.assert_array_equal(single.counts.sum(axis=0), cells[single.genes][:300].sum())
    assert np.bincount(single.batch).tolist() == [150, 150]
    assert json.loads((folder / "prepare.json").read_text())["facts"]["targets_matched"] == "3 of 4"


def test_a_condition_narrows_the_cells_and_the_batches_are_named(prepare, cells):
    table = cells.assign(stage=[1, 1, 2, 2] * 100, donor=["x", "y", "y", "z", "z"] * 80)
    stage = ("--condition-column", "Stage", "--condition", 2)
    folder = prepare(table, *T_CELLS, *stage, "--batch-column", "donor")
    single, facts = read_cells(folder), json.loads((folder / "prepare.json").read_text())["facts"]
    donors = np.array(facts["batch_names"])[single.batch]
    found = pd.DataFrame(single.counts, columns=single.genes).groupby(donors).sum()
    expected = table.query("cell_type == 'T' and stage == 2").groupby("donor")[single.genes].sum()
    assert found.to_dict() == expected.to_dict()


def test_the_paper_models_only_specific_targets(prepare, cells):
    folder = prepare(cells, *T_CELLS, "--method", "paper")
    assert (kept(folder, "tf"), kept(folder, "target")) == (TFS[:9], ["Up"])
    assert not (folder / "cells.safetensors").exists()
    assert kept(prepare(cells, "--method", "paper"), "target") == ["Flat", "Up"]


def test_labels_that_mean_nothing_make_no_gene_specific(prepare, cells):
    rng, others = np.random.default_rng(1), cells.filter(like="Other").columns
    table = cells.assign(**{gene: rng.negative_binomial(1, 0.05, 400) for gene in others})
    table["cell_type"] = rng.permutation(table["cell_type"])
    assert not kept(prepare(table, *T_CELLS), "specific")
    assert (
        len(kept(prepare(table, *T_CELLS, "--method", "paper", "--no-specific-only"), "specific"))
        > 9
    )


def test_neither_order_nor_normalising_changes_a_byte(prepare, cells):
    options = (*T_CELLS, "--batch-column", "donor", "--metacells", 40)
    counts, labels = cells.iloc[:, :-2], cells.iloc[:, -2:]
    logs = np.log1p(1e4 * counts.div(counts.sum(axis=1), axis=0)).join(labels)
    shuffled = logs.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=0)
    first, second = prepare(cells, *options), prepare(shuffled.reset_index(drop=True), *options)
    for name in FILES:
        assert (first / name).read_bytes() == (second / name).read_bytes()


def test_streaming_in_small_blocks_gives_what_one_block_does(prepare, cells, monkeypatch):
    options = ("--batch-column", "donor", "--metacells", 40, "--max-cells", 350)
    whole = prepare(cells, *options)
    monkeypatch.setattr("cotf.io.counts._VALUES_IN_BLOCK", 700)
    monkeypatch.setattr("cotf.io.counts._VALUES_HELD", 0)
    monkeypatch.setattr("cotf.expression.metacells._VALUES_IN_BAND", 500)
    streamed = prepare(cells, *options)
    np.testing.assert_array_equal(read_samples(streamed).values, read_samples(whole).values)
    for part in ("counts", "depth", "state"):
        found, expected = (getattr(read_cells(folder), part) for folder in (streamed, whole))
        np.testing.assert_allclose(found, expected, atol=1e-4)


def test_more_samples_than_the_nets_can_hold_are_refused(prepare, cells, capsys, monkeypatch):
    monkeypatch.setattr("cotf.expression.preparation._MOST_SAMPLE_VALUES", 13 * 100)
    prepare(cells, "--metacells", "off", status=2)
    assert "Give --metacells a number up to 100" in capsys.readouterr().err
    prepare(cells, "--metacells", 100)


def test_row_numbers_do_not_name_the_samples(prepare, cells):
    tables = (cells, cells.sample(frac=1, random_state=0))
    first, second = (prepare(it.reset_index(drop=True), "--metacells", "off") for it in tables)
    for name in FILES:
        assert (first / name).read_bytes() == (second / name).read_bytes()


def test_beyond_the_limit_the_deepest_cells_are_tested(prepare, cells):
    table = cells.assign(reads=np.arange(1000, 1400))
    folder = prepare(table, "--max-cells", 100, "--depth-column", "reads", "--metacells", "off")
    single = read_cells(folder)
    np.testing.assert_array_equal(single.counts.sum(axis=0), cells[single.genes][300:].sum())
    assert sorted(read_samples(folder).names) == sorted(cells.index)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda cells: cells[:20], (), "only 20 cells"),
        (lambda cells: cells.drop(columns=TFS), (), "none of the 10 TFs"),
        (lambda cells: cells.drop(columns=TARGETS), (), "none of the 4 targets"),
        (lambda cells: cells.assign(Up=0, Flat=0), (), "0 targets are expressed"),
        (lambda cells: cells.assign(Up=0), (*T_CELLS, "--specific-only"), "no target is specific"),
        (lambda cells: cells, ("--metacells", 401), "cannot form 401"),
        (lambda cells: cells, ("--metacells", "many"), "Give auto, off or a number"),
    ],
)
def test_what_cannot_be_modelled_is_refused(prepare, cells, capsys, change, options, message):
    folder = prepare(change(cells), *options, status=2)
    assert message in capsys.readouterr().err
    assert not list(folder.glob("*"))


@pytest.mark.parametrize(
    ("file", "options", "least"),
    [
        ("pbmc/expression_sorted_cells.h5ad", ("--cell-type", "T cell"), 40),
        ("pbmc/expression_sorted_cells.h5ad", ("--cell-type", "CD14+", "--method", "paper"), 1),
        ("blood/marrow_cells_vangalen.h5ad", ("--batch-column", "donor", "--method", "paper"), 40),
        ("blood/blood_bulk_7studies.h5ad", ("--batch-column", "study"), 100),
    ],
)
def test_real_data_leave_enough_targets(prepare, tmp_path, real_data, file, options, least):
    motifs = pd.read_table(real_data / "pbmc" / "JASPAR2022_CORE_vertebrates.metadata.tsv.gz")
    links = pd.read_csv(real_data / "pbmc" / "links_unsorted10k.csv.gz")
    write_scanned(tmp_path, motifs["name"].str.split("::").explode().unique(), links["gene"])
    folder = prepare(real_data / file, *options)
    assert len(kept(folder, "target")) >= least
    assert np.isfinite(read_samples(folder).values).all()
