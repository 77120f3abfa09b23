import gzip
import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import false_discovery_control

from benchmarks import validation_eqtls as speed
from cotf.errors import InputError
from cotf.io import eqtls
from cotf.io.eqtls import read_eqtls
from cotf.io.genome_line import places_within
from cotf.io.scanned import Scan
from cotf.validation.eqtl import map_hits, name_egenes
from cotf.validation.peaks import LinkedPeaks

PEAKS = pd.DataFrame(
    [("p1", "chr1", 100, 200), ("p2", "chr1", 150, 160), ("p3", "scaffold_12", 2**33, 2**33 + 9)],
    columns=["peak", "chrom", "start", "end"],
)
ID = "ENSG00000000001"


@pytest.fixture(params=["whole", "streamed"])
def read(request, tmp_path, monkeypatch):
    if request.param == "streamed":
        monkeypatch.setattr(eqtls, "_SMALL_FILE", 0)
        monkeypatch.setattr(eqtls, "_BLOCK", 300)

    def read(text, peaks=PEAKS, genome=None):
        (path := tmp_path / "eqtls.gz").write_bytes(gzip.compress(text.encode()))
        return read_eqtls(path, peaks, 0.05, genome)

    return read


def mapped(found, ids=("", ""), symbols=None):
    """Gene G has p1 and p2, and H has p2. A's site is 110-120 and B's 115-125, in p1."""
    links = pd.DataFrame({"peak": ["p1", "p2", "p2"], "gene": ["G", "G", "H"]})
    sites = pd.DataFrame({"peak": "p1", "motif": list("ABC"), "start": [110, 115, 180]})
    motifs = pd.DataFrame({"motif": list("ABC"), "tf": list("ABC")})
    genes = pd.DataFrame({"gene": list("ABCGH"), "gene_id": ["", "", "", *ids]})
    genes = genes.assign(tf=genes.index < 3, target=genes.index >= 3)
    peaks = LinkedPeaks(Scan(PEAKS, links, motifs, sites.assign(end=sites.start + 10)), genes)
    called = pd.DataFrame({"gene": ["G"], "tf_a": "A", "tf_b": "B"})
    return map_hits(found, name_egenes(found, peaks, genes, symbols or {}), peaks, called)


@pytest.mark.parametrize(
    "spelled", ["chr1_{}_C_T_b38", "1:{}:C:T", "CHR1:{}", "1-{}-CA-C", "1:{}_C/T"]
)
def test_a_peaks_first_and_last_base_are_in_it(read, spelled):
    variants = [spelled.format(position) for position in (100, 101, 200, 201)]
    found = read("variant\tgene\n" + "".join(f"{variant}\tG\n" for variant in variants))
    assert found.hits.variant.tolist() == variants[1:3]


def test_a_plain_table_with_a_title_long_names_and_far_positions(read):
    found = read(f"# eQTLs\nMy study\nGene,Chr,Pos\nG,scaffold_12,{2**33 + 9}\nG,2,101\nG,1,99\n")
    assert found.hits.variant.tolist() == [f"scaffold_12:{2**33 + 9}"]
    assert len(read(f"snp\tgene\nscaffold_12_{2**33 + 1}_A_G\tG\n").hits) == 1


@pytest.mark.parametrize(
    ("header", "rows", "significant"),
    [
        ("pval_nominal\tqval", ["1e-9\t0.051", "0.01\t0.05", "1e-9\tNA"], [1]),
        ("pval_nominal\tpval_nominal_threshold", ["0.2\t0.3", "0.01\t0.3"], [0, 1]),
        ("pvalue\tp_beta", ["5e-4\t0.3", "1e-9\t0.001", "1e-9\tNA", "0.9\t0.001"], [1]),
        ("pval_nominal\tpval_perm", ["1e-4\t0.04", "1e-4\t0.5"], []),
        ("pvalue\tcs_id", ["0.2\tL1"], [0]),
        ("pvalue", ["0.04", "0.001", "0.9", "NA"], [1]),
        ("pvalue", ["0.04", "0.9"], []),
    ],
)
def test_each_layout_says_which_rows_are_significant(read, header, rows, significant):
    lines = [f"1_{101 + number}_A_G\tG\t{row}\n" for number, row in enumerate(rows)]
    found = read(f"variant_id\tgene_id\t{header}\n" + "".join(lines))
    assert (found.hits.place - 100).tolist() == significant


def test_parquet_is_read_like_text_unless_it_is_cut(read, tmp_path):
    rows = pd.DataFrame({"chromosome": 1, "position": [101, 102, 999], "gene_id": "G"})
    rows = rows.assign(pvalue=np.float32([0.001, 0.9, 0.001]))
    rows.to_parquet(path := tmp_path / "pairs.parquet")
    assert read_eqtls(path, PEAKS, 0.05).hits.equals(read(rows.to_csv(index=False)).hits)
    path.write_bytes(path.read_bytes()[:-50])
    with pytest.raises(InputError, match="Give a whole file"):
        read_eqtls(path, PEAKS, 0.05)


def test_nominal_p_is_corrected_over_all_rows_of_all_chromosomes(read):
    p = np.random.default_rng(0).random(200) ** 6
    rows = pd.DataFrame({"chromosome": [1, 2] * 100, "position": 101 + np.arange(200) // 2})
    found = read(rows.assign(gene_id="G", pvalue=p).to_csv(sep="\t", index=False))
    expected = rows.position[(false_discovery_control(p) <= 0.05) & (rows.chromosome == 1)]
    assert (found.hits.place + 1).tolist() == expected.tolist()


def test_hits_have_their_peaks_genes_and_sites(read):
    rows = [(110, "g"), (111, "G"), (111, "G"), (120, "H"), (121, "X"), (155, "H"), (181, "G")]
    hits = mapped(read("variant\tgene\n" + "".join(f"1:{at}\t{gene}\n" for at, gene in rows)))
    columns = "position peak gene egene same_gene site_tfs examined in_pair_site".split()  # noqa: SIM905
    assert sorted(hits[columns].fillna({"site_tfs": ""}).itertuples(index=False, name=None)) == [
        (110, "p1", "G", "G", True, "", True, False),
        (111, "p1", "G", "G", True, "A", True, True),
        (120, "p1", "G", "H", False, "A,B", True, True),
        (121, "p1", "G", "X", False, "B", True, True),
        (155, "p1", "G", "H", False, "", True, False),
        (155, "p2", "G", "H", False, "", False, False),
        (155, "p2", "H", "H", True, "", False, False),
        (181, "p1", "G", "G", True, "C", True, False),
    ]


def test_an_id_is_matched_by_the_expression_file_the_gtf_or_its_own_symbol(read):
    by_id = read(f"variant_id\tgene_id\n1:101\t{ID}.7\n")
    named = read(f"variant_id\tgene_id\tgene_name\n1:101\t{ID}.7\tG\n")
    for hits in mapped(by_id, ids=(ID, "")), mapped(by_id, symbols={f"{ID}.2": "G"}), mapped(named):
        assert hits[["egene", "same_gene"]].to_numpy().tolist() == [["G", True]]
    assert mapped(by_id).same_gene.isna().all()


def test_an_id_is_not_called_another_gene_while_the_peaks_gene_has_no_id(read):
    by_id = read(f"variant_id\tgene_id\n1:155\t{ID}\n")
    hits = mapped(by_id, ids=("ENSG00000000002", ""))
    assert hits.same_gene.isna().tolist() == (hits.gene == "H").tolist()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("variant\tgene\nNC_003070.9:150\tG\n", "has the chromosomes NC_003070.9, and the links"),
        ("variant\tgene\n1:5000\tG\n", "no variant in a linked peak.*assembly"),
        ("variant\tgene\n1:150\tG\nrs123\tG\n", "'rs123' of G has no position"),
        ("chrom\tpos\tgene\n1\t0\tG\n", "has no position"),
        ("gene\tp\nG\t0.1\n", "has no variants"),
        ("variant\tbeta\n1:150\t2\n", "no column is called 'gene'"),
        ("variant\tgene\tp\n1:150\tG\tlow\n", "low"),
        ("variant\tgene\tp\n1:150\tG\t7.3\n", "is no p-value"),
    ],
)
def test_bad_input_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_alleles_tell_the_assembly(read, tmp_path):
    bases = np.random.default_rng(0).choice(list("ACGT"), 400)
    (genome := tmp_path / "genome.fa").write_text(">1\n" + "".join(bases) + "\n")

    def variants(positions, shift):
        ids = (f"chr1_{at + shift}_{bases[at - 1]}_{bases[at]}_b38\tG\n" for at in positions)
        return "variant_id\tgene_id\n" + "".join(ids)

    assert len(read(variants(range(90, 150), 0), genome=genome).hits) == 49
    assert mapped(read(variants(range(300, 350), 0), genome=genome)).empty
    with pytest.raises(InputError, match="is on another assembly"):
        read(variants(range(90, 150), 17), genome=genome)


@pytest.mark.parametrize("small", [0, 2**20])
def test_real_files_of_each_layout(small, monkeypatch, real_data):
    monkeypatch.setattr(eqtls, "_SMALL_FILE", small)
    whole = pd.DataFrame({"chrom": [*map(str, range(1, 23)), "X"], "start": 0, "end": 10**9})
    expected = {"pbmc/gtex*": 477, "formats/eqtl/gtex*": 1051, "formats/eqtl/*credible*": None}
    for pattern, rows in expected.items():
        (path,) = real_data.glob(pattern)
        rows = rows or len(pd.read_table(path).drop_duplicates(["variant", "gene_id"]))
        assert len(read_eqtls(path, whole, 0.05).hits) == rows
    (path,) = real_data.glob("formats/eqtl/*Adipose*")
    nominal = pd.read_table(path).pvalue
    assert len(read_eqtls(path, whole, 0.05).hits) == sum(false_discovery_control(nominal) <= 0.05)


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(1, 9))), st.lists(st.integers(0, 40)))
def test_places_within_finds_what_a_double_loop_does(spans, places):
    start, length = np.array(spans, int).reshape(-1, 2).T
    found = zip(*places_within(start, start + length, np.array(places, int)), strict=True)
    assert sorted(found) == [
        (i, j) for i, (s, n) in enumerate(spans) for j, at in enumerate(places) if s <= at < s + n
    ]


@pytest.mark.skipif(not shutil.which("bedtools"), reason="needs bedtools")
def test_it_agrees_with_bedtools(tmp_path):
    speed.write_eqtls(tmp_path, 60_000)
    ours = speed.by_cotf(tmp_path)
    assert len(ours) > 100
    assert ours == speed.by_bedtools(tmp_path)
