import datetime

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import mmwrite

from cotf import journal
from cotf.errors import InputError, UnknownScale
from cotf.io import tally
from cotf.io.expression import read_cell_labels, read_expression
from cotf.io.spool import spooling
from cotf.settings.expression import Selection

GENES = [f"G{n:02}" for n in range(40)]
CELLS = [f"AAC{n:02}-1" for n in range(60)]
IDS = [f"ENSG{n:011}" for n in range(40)]
_rng = np.random.default_rng(0)
COUNTS = pd.DataFrame(_rng.poisson(2 * _rng.lognormal(0, 0.5, (60, 1)), (60, 40)), CELLS, GENES)
LABELS = pd.DataFrame({"cell_type": ["T cell", "T cell", "B cell"] * 20, "run": [1, 2] * 30}, CELLS)
LOGS = np.log1p(1e4 * COUNTS.div(COUNTS.sum(axis=1), axis=0)).to_numpy()
SCALED = LOGS - LOGS.mean(axis=0)
BLURRED = COUNTS.values * np.random.default_rng(1).uniform(0.7, 1, COUNTS.shape)
RATIOS = _rng.normal(0, 0.5, (60, 40)).round(2)


@pytest.fixture
def h5ad(tmp_path):
    def write(values=COUNTS.values, obs=LABELS, var=None, raw=None, **layers):
        var = pd.DataFrame(index=GENES[: values.shape[1]]) if var is None else var
        data = anndata.AnnData(values, obs.copy(), var.copy(), layers=layers)
        if raw is not None:
            data.raw = anndata.AnnData(raw, var=pd.DataFrame(index=GENES))
        data.write_h5ad(path := tmp_path / "cells.h5ad")
        return path

    return write


def read(path, labels=None, **settings):
    return read_expression(path, Selection(**settings), GENES[:5], labels)


def frame(expression):
    return pd.DataFrame(expression.counts.sparse().toarray(), expression.cells, expression.genes)


def assert_counts(expression, expected=COUNTS):
    pd.testing.assert_frame_equal(frame(expression).sort_index(), expected, check_dtype=False)


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_matrix, sparse.csc_matrix])
@pytest.mark.parametrize("values", [COUNTS.values, LOGS], ids=["counts", "logs"])
def test_one_type_is_read_in_blocks_and_the_rest_summed(h5ad, monkeypatch, store, values):
    monkeypatch.setattr(tally, "_VALUES_IN_BLOCK", 7 * len(GENES))
    monkeypatch.setattr("cotf.io.stored._VALUES_IN_BAND", 500)
    monkeypatch.setattr("cotf.io.stored._VALUES_IN_TILE", 400)
    found = read(h5ad(store(values)), cell_type=" t CELL", batch_column="Run")
    chosen = LABELS["cell_type"] == "T cell"
    assert_counts(found, COUNTS[chosen])
    np.testing.assert_array_equal(found.other_counts, COUNTS[~chosen].sum())
    assert found.other_depth == COUNTS[~chosen].sum().sum()
    np.testing.assert_array_equal(found.batch, pd.factorize(LABELS["run"][found.cells])[0])


@pytest.mark.parametrize(
    ("parts", "layer"),
    [
        ({"values": LOGS, "counts": COUNTS.values}, "counts"),
        ({"values": LOGS, "spliced": COUNTS.values // 2}, "X"),
        ({"values": SCALED, "raw": sparse.csr_matrix(LOGS)}, "raw"),
        ({"values": COUNTS.values, "counts": LOGS}, "X"),
        ({"values": BLURRED, "rna": COUNTS.values}, "rna"),
        ({"values": LOGS, "unspliced_counts": COUNTS.values // 3}, "X"),
        ({"values": LOGS, "counts_thinned": COUNTS.values // 3}, "X"),
        ({"values": BLURRED, "ambiguous": COUNTS.values // 4, "spliced": COUNTS.values}, "spliced"),
        ({"values": SCALED, "mature": COUNTS.values // 2, "nascent": COUNTS.values}, "nascent"),
        ({"values": SCALED[:, :9], "counts": COUNTS.values[:, :9], "raw": LOGS}, "raw"),
    ],
)
def test_the_values_choose_the_layer(h5ad, parts, layer):
    with journal.keeping() as kept:
        assert_counts(read(h5ad(**parts)))
    assert kept.facts["layer"] == layer
    assert {*kept.facts["layers_passed_over"], layer} == {"X", *parts} - {"values"}


def test_a_lone_part_of_the_counts_does_not_stand_in_for_an_unknown_scale(h5ad):
    path = h5ad(BLURRED, unspliced=COUNTS.values // 4)
    with pytest.raises(UnknownScale, match=r"--expression-scale.* --layer may name unspliced"):
        read(path)
    assert_counts(read(path, layer="unspliced"), (COUNTS // 4)[(COUNTS // 4).any(axis=1)])


def test_a_layer_with_more_genes_that_is_passed_over_says_so(h5ad):
    with journal.keeping() as kept:
        read(h5ad(COUNTS.values[:, :9], raw=BLURRED))
    assert kept.facts["layers_passed_over"] == ["raw (which has 40 genes)"]


def test_a_declared_scale_is_not_applied_to_a_layer_of_counts(h5ad):
    assert_counts(read(h5ad(LOGS, counts=COUNTS.values), expression_scale="log"))


@pytest.mark.parametrize("asked", [["b cell", "NK"], ("NK", "B cell", "NK")])
def test_two_cell_types_mean_both(h5ad, asked):
    path = h5ad(obs=LABELS.assign(cell_type=["T cell", "NK", "B cell"] * 20))
    found = read(path, cell_type=asked)
    assert_counts(found, COUNTS.drop(CELLS[::3]))
    np.testing.assert_array_equal(found.other_counts, COUNTS[::3].sum())
    with pytest.raises(InputError, match="no cell of type 'DC'"):
        read(path, cell_type=["NK", "DC"])


def batches(expression):
    return (
        pd.Series(expression.batch_names)[expression.batch].set_axis(expression.cells).sort_index()
    )


@pytest.mark.parametrize("column", ["donor", "Donor ID", "orig.ident", "sample", "batch"])
def test_a_column_with_a_usual_name_is_the_batch(h5ad, tmp_path, column):
    obs = LABELS.rename(columns={"run": column})
    COUNTS.join(obs).to_csv(table := tmp_path / "cells.csv")
    for path in (h5ad(obs=obs), table):
        assert_counts(found := read(path))
        assert batches(found).tolist() == ["1", "2"] * 30
        assert read(path, batch_column="None").batch_names == ["all"]


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        (
            {"donor": list("ab") * 30, "batch": list("xxyy") * 15},
            ["a / x", "b / x", "a / y", "b / y"],
        ),
        ({"donor": list("abcd") * 15, "study": list("xy") * 30}, list("abcd")),
        ({"sample": CELLS, "study": list("xy") * 30}, list("xyxy")),
        ({"sample": LABELS["cell_type"]}, ["all"] * 4),
        ({"donor": ["a"] * 4 + ["b"] * 4 + [None] * 52}, ["all"] * 4),
    ],
    ids=["crossed", "nested", "names of rows", "the types again", "mostly unknown"],
)
def test_usual_columns_count_only_where_they_split_the_cells(h5ad, columns, expected):
    assert batches(read(h5ad(obs=LABELS.assign(**columns)))).tolist() == expected * 15


def test_na_is_no_label_and_letter_case_makes_no_second_one(h5ad, tmp_path):
    donors = pd.Series(["Anna", "anna", "anna", "Ben", "NA", "None"] * 10, CELLS, name="donor")
    donors.to_csv(labels := tmp_path / "labels.csv")
    found = read(h5ad(obs=LABELS[[]]), labels)
    assert not found.cell_types.any()
    assert batches(found).value_counts().to_dict() == {"anna": 30, "Ben": 10, "None": 10}


def test_a_first_gene_called_tf_is_a_gene(tmp_path):
    COUNTS.rename(columns={"G00": "TF"}).to_csv(path := tmp_path / "cells.csv", index=False)
    assert frame(read(path))["TF"].sum() == COUNTS["G00"].sum()


@pytest.mark.parametrize("values", [COUNTS.values, LOGS], ids=["counts", "logs"])
def test_a_cell_that_is_in_the_file_twice_counts_once(h5ad, values):
    obs = pd.concat([LABELS[:25].rename(index="{}-copy".format), LABELS])
    found = read(h5ad(np.vstack([values[:25], values]), obs))
    assert_counts(found)
    np.testing.assert_array_equal(
        [found.totals, found.detected], [COUNTS.sum(), (COUNTS > 0).sum()]
    )


def test_shallow_cells_that_agree_by_chance_are_no_copies(h5ad):
    assert len(read(h5ad(1 + COUNTS.values[:, :2])).cells) == 60


@pytest.mark.parametrize("chunks", [(1, 40), (5, 9), (11, 9), (60, 1)])
def test_a_dense_matrix_is_read_whatever_its_chunks(h5ad, monkeypatch, chunks):
    monkeypatch.setattr(tally, "_VALUES_IN_BLOCK", 7 * len(GENES))
    with h5py.File(path := h5ad(), "r+") as file:
        del file["X"]
        file.create_dataset("X", data=LOGS, chunks=chunks, compression="gzip")
    assert_counts(read(path))


def test_judging_a_layer_stored_by_gene_reads_only_its_first_genes(h5ad, monkeypatch):
    monkeypatch.setattr("cotf.io.stored._VALUES_IN_BAND", 500)
    monkeypatch.setattr("cotf.io.stored.spool", None)
    assert_counts(read(h5ad(sparse.csc_matrix(SCALED), counts=COUNTS.values)))


def test_fractions_in_the_last_block_alone_are_noticed(h5ad, monkeypatch):
    monkeypatch.setattr(tally, "_VALUES_IN_BLOCK", 7 * len(GENES))
    values = COUNTS.to_numpy(float)
    values[-1] /= 2
    assert_counts(read(h5ad(values)))


def test_one_run_reads_the_counts_once_unless_they_change(h5ad, tmp_path, monkeypatch):
    passes, count = [], tally.Reader.tally
    monkeypatch.setattr(tally.Reader, "tally", lambda *given: passes.append(1) or count(*given))
    with spooling(tmp_path):
        read(path := h5ad())
        assert_counts(read(path, batch_column="run"))
        assert len(passes) == 1
        assert_counts(read(path, cell_type="B cell"), COUNTS[2::3])
        assert_counts(read(h5ad(2 * COUNTS.values)), 2 * COUNTS)
    assert list(tmp_path.iterdir()) == [path]


def test_too_many_cells_are_refused_but_a_type_of_them_is_read(h5ad, monkeypatch):
    monkeypatch.setattr("cotf.io.expression._MOST_CELLS", 59)
    with pytest.raises(InputError, match="60 cells are chosen, and the limit is 59"):
        read(h5ad())
    assert len(read(h5ad(), cell_type="B cell").cells) == 20


@pytest.mark.parametrize("name", ["cells.csv", "cells.tsv.gz"])
def test_a_table_too_large_to_load_is_refused_from_its_beginning(tmp_path, monkeypatch, name):
    table = pd.DataFrame(np.random.default_rng(0).uniform(10, 99, (300, 500)).round(5))
    table.to_csv(path := tmp_path / name, sep="," if "csv" in name else "\t")
    monkeypatch.setattr("cotf.io.rows._BYTES_SAMPLED", 400_000)
    monkeypatch.setattr("cotf.io.layers._MEMORY", 1_700_000)
    assert len(read(path).genes) == 500
    monkeypatch.setattr("cotf.io.layers._MEMORY", 1_200_000)
    with pytest.raises(InputError, match=r"loaded whole.* Save it as h5ad"):
        read(path)


def test_an_mtx_too_large_to_load_is_refused_from_its_header(tmp_path):
    mmwrite(path := tmp_path / "matrix.mtx", sparse.coo_array(np.eye(2, 3)))
    path.write_text(path.read_text().replace("2 3 2", "2 3 1000000000000"))
    (tmp_path / "genes.tsv").write_text("a\nb\n")
    (tmp_path / "barcodes.tsv").write_text("x\ny\nz\n")
    with pytest.raises(InputError, match="about 20,000 GB"):
        read(path)


def test_symbols_stand_in_for_ids_and_peaks_are_left_out(h5ad):
    kinds = ["Gene Expression"] * 39 + ["Peaks"]
    var = pd.DataFrame({"feature_name": GENES, "feature_types": kinds}, IDS)
    found = read(h5ad(var=var))
    assert_counts(found, COUNTS.iloc[:, :39])
    assert found.gene_ids == IDS[:39]


@pytest.mark.parametrize("name", ["cells.csv", "genes.csv.gz", "genes.xlsx"])
def test_tables_are_read_either_way_round(tmp_path, name):
    table = COUNTS.T if name.startswith("genes") else COUNTS
    (table.to_excel if name.endswith("xlsx") else table.to_csv)(tmp_path / name)
    assert_counts(read(tmp_path / name))


def test_columns_that_describe_the_rows_are_not_expression(tmp_path):
    COUNTS.join(LABELS).to_csv(path := tmp_path / "cells.csv")
    found = read(path, cell_type="B cell", batch_column="run")
    assert_counts(found, COUNTS[LABELS["cell_type"] == "B cell"])
    COUNTS.T.assign(gene_name=GENES, Length=900).set_axis(IDS).to_csv(path)
    assert_counts(read(path))


def test_repeated_genes_are_summed_and_dates_are_named(tmp_path):
    names = ["G00", "G00", "NKX2-1", datetime.date(2020, 3, 1), *GENES[4:]]
    COUNTS.T.set_axis(names).to_excel(path := tmp_path / "genes.xlsx")
    with journal.keeping() as kept:
        found = frame(read(path)).sort_index()
    assert found["G00"].tolist() == (COUNTS["G00"] + COUNTS["G01"]).tolist()
    assert found["NKX2-1"].tolist() == COUNTS["G02"].tolist()
    assert [entry["examples"] for entry in kept.dropped] == ["2020-03-01"]


def test_labels_join_by_name_and_unlabelled_cells_are_left_out(tmp_path):
    COUNTS.to_csv(path := tmp_path / "cells.csv")
    given = LABELS.iloc[:5:-1].rename(index=lambda cell: cell.replace("-", "."))
    given.to_csv(labels := tmp_path / "labels.tsv", sep="\t", index_label=False)
    with journal.keeping() as kept:
        found = read(path, labels, cell_type="B cell")
    assert sorted(found.cells) == CELLS[8::3]
    assert [(entry["why"], entry["count"]) for entry in kept.dropped] == [("no cell type", 6)]
    LABELS["cell_type"].to_csv(labels, header=False)
    assert sorted(read(path, labels, cell_type="B cell").cells) == CELLS[2::3]


@pytest.mark.parametrize("index_label", [None, False], ids=["pandas", "R"])
def test_one_column_of_labels_keeps_its_heading(h5ad, tmp_path, index_label):
    LABELS["run"].rename("condition").to_csv(labels := tmp_path / "a.csv", index_label=index_label)
    assert sorted(read(h5ad(), labels, condition="2").cells) == CELLS[1::2]
    assert sorted(read(h5ad(obs=LABELS[[]]), labels, cell_type="2").cells) == CELLS[1::2]
    if index_label is None:
        assert sorted(read(h5ad(), labels, condition="2", cell_type="B cell").cells) == CELLS[5::6]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cell,cell_type\nother,T cell\n", "names none of"),
        (f"cell,cell_type\n{CELLS[0]},T\n{CELLS[0]},B\n", "line 3: labels the cell"),
        (f"{CELLS[0]},T,1\n{CELLS[1]},B,2\n", "has no header"),
    ],
)
def test_bad_labels_are_refused(h5ad, tmp_path, text, message):
    (labels := tmp_path / "labels.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read(h5ad(), labels)


def test_labels_are_read_without_the_counts(h5ad):
    found = read_cell_labels(h5ad(SCALED), {}, Selection(batch_column="Run"))
    assert found["--batch-column"].to_dict() == LABELS["run"].astype(str).to_dict()


def test_log_ratios_keep_their_proportions(h5ad):
    found = frame(read(h5ad(RATIOS), expression_scale="log2-ratio")).sort_index()
    np.testing.assert_allclose(found / 100, 2**RATIOS, rtol=0.04)


@pytest.mark.parametrize("pattern", ["FBgn{:07}", "AT1G{:05}", "YAL{:03}W", "ENSDARG{:011}.2"])
def test_the_annotation_pairs_ids_and_symbols_of_any_species(tmp_path, pattern):
    ids, path = [pattern.format(n) for n in range(40)], tmp_path / "cells.csv"
    symbols = dict(zip(ids, GENES, strict=True))
    for genes, others in ((ids, GENES), (GENES, ids)):
        COUNTS.set_axis(genes, axis=1).to_csv(path)
        found = read_expression(path, Selection(), GENES, symbols=symbols)
        assert (found.genes, found.gene_ids) == (genes, others)


def test_a_symbol_of_two_ids_goes_to_the_better_expressed(h5ad):
    path = h5ad(COUNTS.values[:, :2] * [1, 9], var=pd.DataFrame(index=IDS[:2]))
    found = read_expression(path, Selection(), symbols=dict.fromkeys(IDS[:2], "MBP"))
    assert found.gene_ids == ["", "MBP"]


def test_without_known_genes_the_labels_show_which_way_round_a_table_is(tmp_path):
    path, labels = tmp_path / "cells.csv", tmp_path / "labels.csv"
    LABELS.to_csv(labels)
    for table, given in ((COUNTS, labels), (COUNTS.T, labels), (COUNTS.join(LABELS), None)):
        table.to_csv(path)
        found = read_cell_labels(path, {"type": "cell_type"}, Selection(), given)
        assert found["type"].to_dict() == LABELS["cell_type"].to_dict()


def test_genes_with_names_like_peaks_stay_genes(h5ad):
    names = [f"TF_{n:02}_1" for n in range(40)]
    assert read(h5ad(var=pd.DataFrame(index=names))).genes == names


def test_cell_names_need_not_come_first(tmp_path):
    table = COUNTS.rename_axis("cell").reset_index().set_axis(LABELS["cell_type"])
    table.to_csv(path := tmp_path / "cells.csv")
    assert sorted(read(path, cell_type="B cell").cells) == CELLS[2::3]


def test_a_first_column_of_labels_is_not_taken_for_cell_names(tmp_path):
    LABELS.join(COUNTS).to_csv(path := tmp_path / "cells.csv", index=False)
    found = read(path, cell_type="B cell", batch_column="run")
    assert_counts(found, COUNTS.set_axis(map(str, range(1, 61)))[2::3].sort_index())


def test_cells_without_counts_are_dropped(h5ad):
    values = LOGS.copy()
    values[0], values[1] = 0, np.nan
    assert_counts(read(h5ad(values)), COUNTS[2:])


def test_total_counts_is_the_depth_only_if_it_fits_a_cut_matrix(h5ad):
    totals = COUNTS.sum(axis=1)
    for column, expected in [(5 * totals + 1, 5 * totals + 1), (1e4, totals), (totals / 2, totals)]:
        found = read(h5ad(obs=LABELS.assign(total_counts=column)))
        np.testing.assert_array_equal(found.depth, expected[found.cells])
    assert set(read(h5ad(), depth_column="run").depth) == {1, 2}


@pytest.mark.parametrize(
    ("values", "settings", "message"),
    [
        (SCALED, {}, "is negative, so the values are scaled"),
        (RATIOS, {}, "ratios in base 2.* --expression-scale log2-ratio"),
        (
            np.where(np.eye(60, 40, 39), -2, LOGS),
            {},
            "cell AAC00-1, gene G39: -2 is negative. Write",
        ),
        (np.where(np.eye(60, 40, -3), np.nan, LOGS), {}, "cell AAC03-1, gene G00: .* missing"),
        (0 * LOGS, {}, "only zeros"),
        (LOGS, {"cell_type": "NK"}, "Choose from B cell, T cell"),
        (LOGS, {"condition_column": "run", "condition": "3"}, "condition '3'. Choose from 1, 2"),
        (LOGS, {"batch_column": "donor"}, "--batch-column. Choose from cell_type, run"),
        (LOGS, {"depth_column": "cell_type"}, "cell AAC00-1, column cell_type"),
        (LOGS, {"layer": "counts"}, "Choose from X"),
    ],
)
def test_bad_input_is_refused_with_its_place_or_the_choices(h5ad, values, settings, message):
    with pytest.raises(InputError, match=message):
        read(h5ad(values), **settings)


def test_the_files_of_seuratdisk_and_cellxgene_are_read(h5ad):
    with h5py.File(path := h5ad(SCALED, raw=sparse.csr_matrix(LOGS)), "r+") as file:
        for name in ("/", "raw", "raw/var", "raw/var/_index"):
            file[name].attrs.clear()
    assert_counts(read(path))
    names = [f"{gene}_{gene_id}" for gene, gene_id in zip(GENES, IDS, strict=True)]
    assert_counts(read(h5ad(var=pd.DataFrame({"feature_name": names}, IDS))))


def test_an_h5ad_that_cannot_be_read_as_it_is_gets_its_own_cure(h5ad):
    with h5py.File(path := h5ad(), "r+") as file:
        file["obs"].attrs["encoding-version"] = "9.0.0"
    with pytest.raises(InputError, match="/obs: cannot be read by this version of anndata"):
        read(path)
    anndata.AnnData(COUNTS.T).write_h5ad(path)
    with pytest.raises(InputError, match="genes as its observations"):
        read(path)


@pytest.mark.parametrize(
    ("folder", "names", "turned"),
    [
        ("outs/count/filtered_feature_bc_matrix", "matrix.mtx features.tsv barcodes.tsv", True),
        (
            "per_sample_outs/a/count/sample_filtered_feature_bc_matrix",
            "matrix.mtx genes.tsv barcodes.tsv",
            True,
        ),
        (".", "cells_x_genes.mtx cells_x_genes.genes.txt cells_x_genes.barcodes.txt", False),
        (".", "quants_mat.mtx quants_mat_cols.txt quants_mat_rows.txt", False),
    ],
    ids=["aggr", "multi", "kallisto", "alevin"],
)
def test_the_folders_of_the_usual_counting_tools_are_read(tmp_path, folder, names, turned):
    (tmp_path / folder).mkdir(parents=True, exist_ok=True)
    matrix, genes, cells = (tmp_path / folder / name for name in names.split())
    mmwrite(matrix, sparse.coo_array(COUNTS.T if turned else COUNTS))
    genes.write_text("\n".join(GENES))
    cells.write_text("\n".join(CELLS))
    assert_counts(read(tmp_path))


def test_a_cut_file_and_an_empty_folder_are_refused(h5ad):
    path = h5ad()
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(InputError, match="no whole h5ad"):
        read(path)
    with pytest.raises(InputError, match="Give a folder with one each"):
        read(path.parent)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "name",
    [
        "10x_v3_filtered_feature_bc_matrix.h5",
        "10x_v2_filtered_gene_bc_matrices.h5",
        "10x_v3_mtx",
        "10x_v2_mtx/matrix.mtx",
    ],
)
def test_10x_files_agree_with_scanpy(real_data, name):
    import scanpy

    path = real_data / "formats" / "expression" / name
    if path.suffix == ".h5":
        twin = scanpy.read_10x_h5(path)
    else:
        twin = scanpy.read_10x_mtx(path if path.is_dir() else path.parent, make_unique=False)
    expected = twin.to_df().T.groupby(level=0).sum().T.sort_index().rename_axis(None)
    assert_counts(read(path), expected[expected.any(axis=1)].rename_axis(None, axis=1))


def test_an_old_h5ad_gives_the_counts_behind_its_raw_logs(real_data):
    path = real_data / "formats" / "expression" / "pbmc68k_reduced.h5ad"
    with journal.keeping() as kept:
        found = read(path, cell_type_column="bulk_labels", cell_type="CD19+ B")
    assert [kept.facts[key] for key in ("layer", "values", "transform")] == [
        "raw",
        "normalised",
        "log",
    ]
    assert (len(found.cells), found.counts.sparse().data.min()) == (95, 1)
