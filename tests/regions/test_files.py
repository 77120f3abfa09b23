"""`cotf region-tests` on files as users have them."""

import json

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from scipy import sparse

from tests.regions.studies import GROUPS, TFS, WORDS, Study, word_counts

N_CELLS = 480


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, study = tmp_path_factory.mktemp("regions"), Study.of(10, 3000)
    study.insert(200, WORDS[0], range(150), WORDS[4])
    study.level[study.holds(0) & study.holds(4), 0] += 2
    levels, peaks = study.levels(), study.peaks
    records = (
        f">{name}\n{dna}\n" for name, dna in zip(peaks["peak"], peaks["sequence"], strict=True)
    )
    (folder / "peaks.fa").write_text("".join(records))
    with (folder / "motifs.jaspar").open("w") as stream:
        for tf, word in zip([*TFS, "TWIN"], [*WORDS, WORDS[0]], strict=True):
            stream.write(f">{tf} {tf}\n")
            np.savetxt(stream, word_counts(word), "%d")
    types = np.arange(N_CELLS) % 4
    counts = study.rng.poisson(0.1 * 2 ** levels.T[types] * study.rng.uniform(0.5, 2, (N_CELLS, 1)))
    obs = pd.DataFrame({"cell_type": np.array(GROUPS)[types]}, [f"c{it}" for it in range(N_CELLS)])
    atac = AnnData(
        sparse.csr_matrix(counts, dtype="f4"), obs, pd.DataFrame(index=peaks["peak"].tolist())
    )
    return folder, atac


@pytest.fixture
def run(cotf, files, tmp_path):
    def run(*options, status=0, **inputs):
        outdir = tmp_path / f"out{len(list(tmp_path.iterdir()))}"
        for name, data in inputs.items():
            path = outdir.with_name(f"{outdir.name}{name}").with_suffix(
                ".h5ad" if isinstance(data, AnnData) else ".csv"
            )
            data.write_h5ad(path) if isinstance(data, AnnData) else data.to_csv(path)
            options += f"--{name}", path
        known = "--genome", files[0] / "peaks.fa", "--motifs", files[0] / "motifs.jaspar"
        assert cotf("region-tests", *known, "--outdir", outdir, *options) == status
        return outdir

    return run


def best(folder):
    return tuple(
        pd.read_table(folder / "region_pairs.tsv")
        .query("called")
        .iloc[0][["tf_a", "tf_b", "group"]]
    )


def record(folder):
    return json.loads((folder / "region_tests.json").read_text())


def test_cells_in_any_order_and_their_sums_give_the_same_pairs(run, files):
    atac, rng = files[1], np.random.default_rng(0)
    sums = atac.to_df().groupby(atac.obs["cell_type"].astype(str)).sum()
    shuffled = atac[rng.permutation(atac.n_obs), rng.permutation(atac.n_vars)].copy()
    first, *others = (
        run("--threads", n, atac=it) for it, n in ((atac, 1), (shuffled, 2), (sums.T, 1), (sums, 1))
    )
    assert best(first) == ("TF00", "TF04", "B")
    for other in others:
        tables = (pd.read_table(it / "region_pairs.tsv") for it in (first, other))
        pd.testing.assert_frame_equal(*tables, rtol=1e-3)


def test_cells_without_labels_are_clustered(run, files):
    bare = files[1].copy()
    types = bare.obs.pop("cell_type")
    folder = run(atac=bare)
    clusters = pd.read_table(folder / "clusters.tsv", index_col="cell")["group"]
    assert (pd.crosstab(clusters, types).max(axis=1).sum()) > 0.98 * N_CELLS
    tf_a, tf_b, group = best(folder)
    assert (tf_a, tf_b, types[clusters == group].mode()[0]) == ("TF00", "TF04", "B")


def test_unpaired_files_of_one_sample_may_differ_in_size(run, files):
    atac = files[1].copy()
    atac.obs["orig.ident"] = "SeuratProject"
    rna = pd.DataFrame(5.0, GROUPS, [*TFS, *(f"G{it}" for it in range(30))])
    assert best(run(atac=atac, expression=rna)) == ("TF00", "TF04", "B")


def test_empty_droplets_form_no_cluster(run, files):
    cells = files[1].X.toarray()
    soup = np.random.default_rng(0).poisson(
        10 * cells.sum(axis=0) / cells.sum(), (1000, cells.shape[1])
    )
    folder = run(atac=AnnData(np.vstack([cells, soup]), var=files[1].var))
    clusters = pd.read_table(folder / "clusters.tsv").dropna()
    assert sorted(clusters["cell"]) == list(range(N_CELLS))


def test_shuffled_labels_give_no_driver(run, files):
    atac = files[1].copy()
    atac.obs["cell_type"] = np.random.default_rng(0).permutation(atac.obs["cell_type"])
    folder = run(atac=atac)
    assert pd.read_table(folder / "drivers.tsv").empty
    assert "no more than random sets" in record(folder)["facts"]["not_tested"]


def test_paired_rna_lends_its_labels_and_names_the_tf_of_a_family(run, files):
    bare = files[1].copy()
    obs = pd.DataFrame({"cell_type": bare.obs.pop("cell_type")})
    rna = pd.DataFrame(5.0, obs.index, ["Tf00", "Twin", *(f"G{it}" for it in range(30))])
    rna["Twin"] = np.where(obs["cell_type"] == "B", 5, 0)
    folder = run(
        atac=bare, expression=AnnData(rna.to_numpy(), obs, pd.DataFrame(index=rna.columns))
    )
    assert best(folder) == ("TF04", "Twin", "B")
    assert pd.read_table(folder / "region_pairs.tsv")["family_b"][0] == "Twin,Tf00"


def test_a_chosen_type_comes_first_and_an_unknown_one_is_refused(run, files, capsys):
    folder = run("--cell-type", "mono", atac=files[1])
    drivers = pd.read_table(folder / "drivers.tsv")
    assert drivers["group"][0] == "Mono"
    assert set(drivers["group"]) == set(GROUPS)
    run("--cell-type", "NK", atac=files[1], status=2)
    assert "Choose from B, Ery, Mono, T" in capsys.readouterr().err


def test_a_type_of_one_donor_or_of_a_few_cells_is_left_out_with_the_reason(run, files):
    atac = files[1].copy()
    types = atac.obs["cell_type"].astype(str)
    atac.obs["donor"] = np.where(types == "T", "d0", [f"d{it // 4 % 3}" for it in range(N_CELLS)])
    atac.obs["cell_type"] = types.mask(np.arange(N_CELLS) < 3, "rare")
    kept = record(run(atac=atac))
    assert (kept["facts"]["groups"], kept["facts"]["donors"]) == (["B", "Ery", "Mono"], 3)
    assert {it["examples"]: it["why"] for it in kept["dropped"] if it["what"] == "groups"} == {
        "rare": "too few cells",
        "T": "seen in one donor only",
    }


def test_a_missing_value_is_refused_with_its_place(run, files, capsys):
    table = files[1][:4].to_df().T
    table.iloc[7, 2] = np.nan
    run(atac=table, status=2)
    assert f"c2, {table.index[7]}: the value is missing" in capsys.readouterr().err


def test_textbook_drivers_and_pairs_in_the_blood_peaks(cotf, real_data, tmp_path):
    names = {
        "atac": "accessibility.tsv.gz",
        "expression": "rna_counts.csv.gz",
        "genome": "peaks.fa.gz",
    }
    given = [
        it
        for option, name in names.items()
        for it in (f"--{option}", real_data / "regions/blood_atac" / name)
    ]
    assert cotf("region-tests", *given, "--outdir", tmp_path) == 0
    drivers = pd.read_table(tmp_path / "drivers.tsv").query("called and effect > 0")
    leading = drivers.groupby("group")["tf"].first()
    assert leading[["Ery", "CLP", "pDC"]].tolist() == ["GATA1", "EBF1", "TCF4"]
    assert leading["GMP-A"].startswith("CEBP")
    pairs = pd.read_table(tmp_path / "region_pairs.tsv").query("called and effect > 0")
    group = pairs.set_index([pairs["tf_a"].str[:4], "tf_b"])["group"]
    assert (group["GATA", "TAL1"], group["RUNX", "TCF4"]) == ("Ery", "pDC")
    assert ("IRF8", "SPI1") in group


def test_the_glucocorticoid_receptor_drives_the_response_to_dexamethasone(
    cotf, real_data, tmp_path
):
    a549 = real_data / "regions/a549"
    given = "--atac", a549 / "atac.h5ad", "--genome", a549 / "peaks.fa.gz"
    assert cotf("region-tests", *given, "--cell-type-column", "hours", "--outdir", tmp_path) == 0
    first = pd.read_table(tmp_path / "drivers.tsv").iloc[0]
    assert (first["group"], first["called"]) == (3, True)
    assert "NR3C1" in first["family"].split(",")


def paired_rna(obs, types):
    """`Twin` is expressed in B alone. Genes go by versioned ids, which the annotation names."""
    values = np.full((len(obs), 32), 5.0)
    values[:, 1] = np.where(types == "B", 5, 0)
    return AnnData(values, obs, pd.DataFrame(index=[f"ENSG{it:011}.2" for it in range(32)]))


def test_each_files_own_cluster_numbers_are_not_matched_and_ids_are(run, files, tmp_path):
    atac = files[1].copy()
    types = atac.obs.pop("cell_type").astype("category")
    atac.obs["leiden"] = types.cat.codes.astype(str)
    rna = paired_rna(pd.DataFrame({"leiden": (3 - types.cat.codes).astype(str)}), types)
    line = 'chr1\tx\tgene\t{0}00\t{0}90\t.\t+\t.\tgene_id "ENSG{1:011}.7"; gene_name "{2}";\n'
    (gtf := tmp_path / "genes.gtf").write_text(
        line.format(1, 0, "TF00") + line.format(11, 1, "TWIN")
    )
    drivers = pd.read_table(run("--gtf", gtf, atac=atac, expression=rna) / "drivers.tsv")
    assert drivers.query("tf == 'ENSG00000000001.2'")["rna_correlation"].min() > 0.9


def test_twenty_donors_in_ten_conditions_are_all_replicated_and_an_empty_group_is_dropped(
    run, files
):
    atac = files[1].copy()
    donor = np.arange(N_CELLS) % 20
    atac.obs = pd.DataFrame(
        {"condition": donor % 10, "donor": [f"d{it:02}" for it in donor]}, atac.obs_names
    )
    atac.X = sparse.diags(1.0 * (donor % 10 != 9)) @ atac.X
    facts = record(run(atac=atac))["facts"]
    assert (facts["groups"], facts["donors"]) == (list("012345678"), 10)
