import json

import numpy as np
import pandas as pd
import pytest

from cotf.data import Samples
from cotf.io.chunks import read_chunk
from cotf.io.prepared import write_samples
from cotf.simulation.dna import reverse_complement, simulate_dna, write_dna
from cotf.tables.binding import SITES

PLANTED = {
    ("GENE1", 0): ["SOX10", "NKX2.2", "OLIG2"],
    ("GENE1", 1): ["SOX10", "NKX2.2"],
    ("GENE2", 2): ["OLIG2", "SILENT"],
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    rows = [(*place, tf) for place, tfs in PLANTED.items() for tf in tfs]
    write_dna(simulate_dna(pd.DataFrame(rows, columns=["gene", "peak", "tf"]), 1), tmp_path)
    genes = pd.DataFrame({"gene": ["Gene1", "Gene2", "Nkx2-2", "Olig2", "Sox10"], "gene_id": ""})
    genes["target"] = genes["gene"].str.startswith("Gene")
    genes.assign(tf=~genes["target"]).to_csv(tmp_path / "genes.tsv", sep="\t", index=False)
    write_samples(Samples(np.eye(2, 5, dtype=np.float32), ["a", "b"], list(genes.gene)), tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


SCAN = ["scan", "--links", "links.tsv", "--genome", "genome.fa", "--motifs", "motifs.jaspar"]
SCAN += ["--motif-p", 1e-9]  # exact words only
LATER = ["--scanned", "out", "--prepared", ".", "--outdir", "out"]


def table(name):
    return pd.read_csv(f"out/{name}.tsv", sep="\t")


def test_sites_lie_where_their_words_are_and_promoters_are_labelled(cotf, folder):
    assert cotf(*SCAN, "--gtf", "genes.gtf", "--outdir", "out") == 0
    genome = "".join((folder / "genome.fa").read_text().splitlines()[1:])
    words = simulate_dna(table("motifs").assign(gene="", peak=0), 1).words
    sites = table("sites").merge(table("motifs"))
    assert len(sites) >= 7
    for site in sites.itertuples():
        word = genome[site.start : site.end]
        assert words[site.tf] == (word if site.strand == "+" else reverse_complement(word))
    assert table("sites").equals(table("sites").sort_values(list(SITES.order)))
    peaks = table("peaks")
    assert list(peaks["region"]) == ["promoter", "enhancer", "promoter"]
    first = genome[peaks["start"][0] : peaks["end"][0]]
    assert peaks["cpg"][0] == pytest.approx(first.count("CG") / len(first), 1e-5)


def test_the_steps_chain_and_spell_names_as_the_expression_file_does(cotf, folder):
    (folder / "pairs.csv").write_text("TF_A,TF_B\nsox10,OLIG2\nSOX10,SILENT\n")
    assert cotf(*SCAN, "--outdir", "out") == 0
    assert cotf("cobind", *LATER) == 0
    assert set(table("cobinding")["tf_b"]) == {"Olig2", "SILENT", "Sox10"}
    named = ["--pairs", "pairs.csv", "--chunk-size", 1]
    assert cotf("candidates", *LATER, "--cobinding", "out", *named) == 0
    first, second = (read_chunk(folder / "out/chunks" / name) for name in ("0001", "0002"))
    assert first.candidates.to_numpy().tolist() == [
        ["Gene1", "Nkx2-2", "Olig2", 1, "sites"],
        ["Gene1", "Nkx2-2", "Sox10", 2, "sites"],
        ["Gene1", "Olig2", "Sox10", 1, "sites"],
    ]
    assert second.candidates.to_numpy().tolist() == [["Gene2", "Olig2", "Sox10", 0, "named"]]
    (dropped,) = json.loads((folder / "out/candidates.json").read_text())["dropped"]
    assert dropped["examples"] == "SILENT + Sox10"


@pytest.mark.parametrize(
    ("row", "message"),
    [("Sox10,Sox99", "no gene or motif is called Sox99"), ("Sox10,SOX10", "pairs Sox10 with")],
)
def test_a_bad_named_pair_is_refused(cotf, folder, capsys, row, message):
    (folder / "pairs.csv").write_text(f"tf_a,tf_b\n{row}\n")
    assert cotf(*SCAN, "--outdir", "out") == cotf("cobind", *LATER) == 0
    assert cotf("candidates", *LATER, "--cobinding", "out", "--pairs", "pairs.csv") == 2
    assert f"pairs.csv, line 2: {message}" in capsys.readouterr().err


def test_a_scan_with_no_site_gives_empty_results(cotf, folder):
    (folder / "genome.fa").write_text(">1\n" + "acgt" * 2500)
    assert cotf(*SCAN, "--outdir", "out") == cotf("cobind", *LATER) == 0
    assert cotf("candidates", *LATER, "--cobinding", "out") == 0
    assert table("cobinding").empty
    assert read_chunk(folder / "out/chunks/0001").candidates.empty


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("links.MOST_PEAKS", "links.tsv: links 3 peaks"),
        ("links.MOST_BASES", "links.tsv: links 3 peaks"),
        ("motifs.MOST_MOTIFS", "motifs.jaspar: makes 4 motifs"),
        ("motifs.MOST_TFS", "motifs.jaspar: makes 4 TFs"),
        ("scanned.MOST_SITES", "Lower --motif-p"),
    ],
)
def test_a_limit_is_met_before_the_genome_is_read(
    cotf, folder, capsys, monkeypatch, limit, message
):
    monkeypatch.setattr(f"cotf.io.{limit}", 2)
    (folder / "genome.fa").write_text("not FASTA")
    assert cotf(*SCAN[:-2], "--motif-p", 1e-3, "--outdir", "out") == 2
    assert message in capsys.readouterr().err
