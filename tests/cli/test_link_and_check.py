import inspect
import json
import re
import warnings
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

from benchmarks import linking
from cotf.cli import inspection
from cotf.cli.check import check
from cotf.cli.run import run
from cotf.io.results import read_result
from cotf.simulation.dna import word_counts
from cotf.tables.comparison import GROUPS
from cotf.tables.expression import GENES
from cotf.tables.linking import PEAK_LINKS

CELLS = [f"cell{n}-1" for n in range(900)]
TFS = {"GENE00001": "ACGTAC", "GENE00003": "TTGACA", "GENE00005": "GGATCC"}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A multiome run, its genome and its genes. The first 20 peaks are more open in type A."""
    folder = tmp_path_factory.mktemp("multiome")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(linking, "SPACING", 1000)
        paired, pairs = linking.simulate(len(CELLS), 30, gc_bias=0)
    random = np.random.default_rng(0)
    atac = paired.atac.toarray()
    atac[:450, :20] *= 3
    ids = [f"ENSG{n:011}" for n in range(30)]
    labels = pd.DataFrame({"cell_type": ["A"] * 450 + ["B"] * 450}, CELLS)
    labels.to_csv(folder / "labels.csv")
    rna = anndata.AnnData(paired.rna, labels, pd.DataFrame({"gene_ids": ids}, paired.genes))
    about = pd.DataFrame({"gene_ids": list(paired.peaks["peak"])}, list(paired.peaks["peak"]))
    atac = anndata.AnnData(sparse.csr_array(atac), labels[[]], about)
    with (folder / "genome.fa").open("w") as stream:
        for chrom in paired.peaks["chrom"].unique():
            stream.write(f">{chrom}\n{''.join(random.choice(list('ACGT'), 60_000))}\n")
    starts = pairs.drop_duplicates("gene").sort_values("gene").assign(id=ids)
    (folder / "genes.gtf").write_text(
        "".join(
            f"{it.chrom[3:]}\t.\tgene\t{it.position + 1}\t{it.position + 99}\t.\t+\t.\t"
            f'gene_id "{it.id}.4"; gene_name "{it.gene}";\n'
            for it in starts.itertuples()
        )
    )
    (folder / "motifs.txt").write_text(
        "".join(
            f">{tf}\n" + "".join(" ".join(map(str, row)) + "\n" for row in word_counts(word))
            for tf, word in TFS.items()
        )
    )
    paired.peaks[["chrom", "start", "end"]].to_csv(
        folder / "peaks.bed", sep="\t", header=False, index=False
    )
    write_formats(rna, atac, folder)
    return folder, set(pairs.query("planted")[["peak", "gene"]].itertuples(index=False))


def write_formats(rna, atac, folder):
    rna.write_h5ad(folder / "rna.h5ad")
    atac[::-1, ::-1].copy().write_h5ad(folder / "atac.h5ad")
    rna.to_df().set_axis(rna.var["gene_ids"], axis=1).to_csv(folder / "ids.csv")
    var = pd.concat([rna.var.assign(kind="Gene Expression"), atac.var.assign(kind="Peaks")])
    counts = sparse.hstack([rna.X, atac.X], format="csr").astype(np.int32)
    (outs := folder / "sample/outs").mkdir(parents=True)
    (outs / "raw_feature_bc_matrix.h5").write_text("never read")
    with h5py.File(outs / "filtered_feature_bc_matrix.h5", "w") as file:
        texts = {"barcodes": CELLS, "features/name": var.index, "features/id": var["gene_ids"]}
        for name, text in (texts | {"features/feature_type": var["kind"]}).items():
            file[f"matrix/{name}"] = np.array(text, "S")
        for part in ("data", "indices", "indptr"):
            file[f"matrix/{part}"] = getattr(counts, part)
    (market := folder / "mtx").mkdir()
    io.mmwrite(market / "matrix.mtx", counts.T)
    (market / "barcodes.tsv").write_text("\n".join(CELLS))
    features = var.assign(name=var.index, chrom="chr1", start=0, end=1)
    features = features[["gene_ids", "name", "kind", "chrom", "start", "end"]]
    features.to_csv(market / "features.tsv.gz", sep="\t", header=False, index=False)
    (market := folder / "atac").mkdir()
    io.mmwrite(market / "matrix.mtx", atac.X.T)
    (market / "barcodes.tsv").write_text("\n".join(CELLS))
    (market / "peaks.bed").write_bytes((folder / "peaks.bed").read_bytes())
    with h5py.File(folder / "both.h5mu", "w") as file, warnings.catch_warnings(action="ignore"):
        anndata.io.write_elem(file, "obs", rna.obs[::-1].add_prefix("rna:"))
        anndata.io.write_elem(file, "mod", {"rna": rna, "atac": atac, "adt": rna[:, :3].copy()})


@pytest.fixture
def link(cotf, study, tmp_path, monkeypatch):
    monkeypatch.chdir(study[0])

    def made(*options):
        assert cotf("link", "--gtf", "genes.gtf", "--outdir", tmp_path, *options) == 0
        return read_result(PEAK_LINKS, tmp_path)

    return made


def test_every_form_of_paired_counts_gives_the_same_links(link, study):
    forms = [["sample"], ["mtx"], ["both.h5mu"], ["rna.h5ad", "--atac", "atac.h5ad"]]
    forms += [["rna.h5ad", "--atac", "atac"]]
    first, *others = (link("--genome", "genome.fa", "--expression", *form) for form in forms)
    for links in others:
        pd.testing.assert_frame_equal(links, first)
    found = set(first[["peak", "gene"]].itertuples(index=False))
    assert len(found & study[1]) >= 6
    assert len(found - study[1]) <= 2


def test_only_peaks_more_open_in_the_cell_type_are_linked(link):
    options = "--genome", "genome.fa", "--expression", "both.h5mu", "--cell-type", "a"
    options += "--method", "paper"
    specific = {f"chr1:{n * 1000}" for n in range(20)}
    assert set(link(*options)["peak"].str.partition("-")[0]) <= specific
    assert set(link(*options, "--no-specific-peaks")["peak"].str.partition("-")[0]) - specific


def test_no_link_is_a_result_and_not_an_error(link, capsys):
    assert link("--genome", "genome.fa", "--expression", "mtx", "--link-fdr", 0).empty
    assert "there is no link" in capsys.readouterr().err


def test_peaks_alone_go_to_the_nearest_gene(link):
    links = link("--peaks", "peaks.bed", "--link-distance", 3000)
    starts = links["peak"][links["gene"] == "GENE00001"].str.extract(r":(\d+)")[0].astype(int)
    assert sorted(starts) == list(range(7000, 14_000, 1000))
    assert links["score"].isna().all()


def test_an_annotation_without_symbols_shows_which_way_round_a_table_is(cotf, link, tmp_path):
    gtf, table = tmp_path / "plain.gtf", tmp_path / "cells.csv"
    gtf.write_text(re.sub(r'gene_id ".*?"; gene_name', "gene_id", Path("genes.gtf").read_text()))
    anndata.read_h5ad("rna.h5ad").to_df().T.to_csv(table)  # more cells than genes
    expected = link("--expression", "rna.h5ad", "--peaks", "peaks.bed")
    given = "--expression", table, "--gtf", gtf, "--outdir", tmp_path
    assert cotf("link", *given, "--peaks", "peaks.bed") == 0
    pd.testing.assert_frame_equal(read_result(PEAK_LINKS, tmp_path), expected)
    assert cotf("groups", *given, "--labels", "labels.csv") == 0
    assert list(read_result(GROUPS, tmp_path)["n_cells"]) == [450, 450]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--gtf genes.gtf --expression rna.h5ad", "no peaks to link"),
        ("--expression mtx", "give --gtf"),
        ("--gtf genes.gtf --expression mtx", "Give --expression and --genome"),
        ("--gtf genes.gtf --expression rna.h5ad --atac rna.h5ad", "holds no peaks"),
        ("--gtf genes.gtf --expression atac.h5ad", "peaks go to --atac"),
    ],
)
def test_what_is_missing_for_links_is_named(cotf, link, tmp_path, capsys, options, message):
    assert cotf("link", "--outdir", tmp_path, *options.split()) == 2
    assert message in capsys.readouterr().err


RUN = ["--genome", "genome.fa", "--gtf", "genes.gtf", "--motifs", "motifs.txt"]


def test_check_refuses_a_multiome_with_too_few_peaks_as_run_does(cotf, link, tmp_path, capsys):
    anndata.read_h5ad("atac.h5ad")[:, -24:].copy().write_h5ad(few := tmp_path / "few.h5ad")
    given = "--expression", "rna.h5ad", "--atac", few, *RUN, "--outdir", tmp_path / "out"
    for command in ("check", "run"):
        assert cotf(command, *given) == 2
        assert "24 open peaks to use, and the background needs 50" in capsys.readouterr().err


def test_a_multiome_folder_is_enough_and_a_named_tf_needs_no_motif(cotf, link, tmp_path):
    (pairs := tmp_path / "named.csv").write_text("tf_a,tf_b\nGENE00001,gene00029\n")
    options = "--pairs", pairs, "--threads", 1, "--link-p", 0.001, "--outdir", tmp_path
    assert cotf("run", "--expression", "sample", *RUN, *options) == 0
    found = pd.read_csv(tmp_path / "interactions.tsv", sep="\t")
    named = found.query("tf_a == 'GENE00001' and tf_b == 'GENE00029'").dropna(subset="p")
    linked = set(read_result(PEAK_LINKS, tmp_path)["gene"])
    assert set(named["gene"]) == linked - {"GENE00001", "GENE00029"}
    record = json.loads((tmp_path / "run.json").read_text())
    assert record["facts"]["link"]["linked_by"] == "correlation"


@pytest.mark.parametrize("method", ["cotf", "paper"])
def test_check_foretells_what_the_steps_keep_and_drop(cotf, link, tmp_path, capsys, method):
    text = "peak,gene\nchr1:0-500,GENE00000\n1:900-999,gene00002\nchrZ:1-9,GENE00004\n2:1-9,NONE\n"
    (links := tmp_path / "given.csv").write_text(text)
    cells = "--expression", "ids.csv", "--labels", "labels.csv", "--method", method
    cells += "--metacells", 40
    assert cotf("check", *cells, *RUN, "--links", links) == 0
    said = " ".join(capsys.readouterr().out.split())
    assert cotf("scan", *RUN, "--links", links, "--outdir", tmp_path) == 0
    assert cotf("prepare", *cells, *RUN[2:4], "--scanned", tmp_path, "--outdir", tmp_path) == 0
    kept = read_result(GENES, tmp_path).query("target")
    assert list(kept["gene"]) == ["ENSG00000000000", "ENSG00000000002"]
    assert "3 TFs and 2 targets are kept, in 40 samples" in said
    assert "GENE00000 as ENSG00000000000" in said
    records = [json.loads((tmp_path / f"{it}.json").read_text()) for it in ("scan", "prepare")]
    losses = [loss for record in records for loss in record["dropped"]]
    assert len(losses) == said.count("Left out") >= 2
    assert all("{what} ({why}): {examples}".format(**loss) in said for loss in losses)


def test_check_says_how_links_will_be_made_and_can_skip_a_slow_genome(
    cotf, link, capsys, monkeypatch
):
    monkeypatch.setattr(inspection, "is_quick_to_read", lambda path: False)
    assert cotf("check", "--expression", "sample", *RUN) == 0
    said = capsys.readouterr().out
    assert "1,800 pairs will be tested for correlation" in said
    assert "900 of the chosen cells have ATAC counts" in " ".join(said.split())
    assert "samtools faidx" in said


def test_check_takes_the_arguments_of_run():
    assert list(inspect.signature(check).parameters) == list(inspect.signature(run).parameters)
