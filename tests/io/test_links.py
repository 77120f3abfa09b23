import pandas as pd
import pytest

from cotf import journal
from cotf.errors import InputError
from cotf.io.annotation import read_transcripts
from cotf.io.links import read_links

ARC = "{}\t{}\t<{}><{}>\t0.5\t.\t.\t7\t100\t{}\n"
PEAK, START = "chrUn_a_1\t100\t600", "chrUn_a_1\t9000\t9001"


@pytest.fixture
def read(tmp_path):
    def from_text(text, within=None, **options):
        (tmp_path / "links.txt").write_text(text)
        (tmp_path / "peaks.bed").write_text(within or "")
        return read_links(tmp_path / "links.txt", within and tmp_path / "peaks.bed", **options)

    return from_text


@pytest.mark.parametrize(
    "text",
    [
        "peak,gene\nchrUn_a_1:100-600,MBP\n",
        "My links\n\nGene;Peak\nMBP;chrUn_a_1-100-600\n",
        "chrUn_a_1_100_600\tMBP\n",
        "MBP,chrUn_a_1:1e+02-600,0.3\n",
        "seqnames,start,end,score,gene,peak\nchrUn_a_1,350,9000,-0.1,MBP,chrUn_a_1-100-600\n",
        "target\tregion\timportance\trho\nMBP\tchrUn_a_1:100-600\t0.1\t0.2\n",
        "idxATAC,idxRNA,Correlation,peakName,geneName\n4,7,0.6,chrUn_a_1_100_600,MBP\n",
        f"#chrom\tstart\tend\tpeak\tgene\tscore\n{PEAK}\tpeak_1\tMBP\t.\n",
        "Region\tGene\trho_R2G\tTF\nchrUn_a_1:100-600\tMBP\t0.2\tSOX10\n",
        "peak,gene\nchrUn_a_1:100-600:+,MBP\n",
        "seqnames1,start1,end1,seqnames2,start2,end2,anchor2.gene_name\n"
        "chrUn_a_1,100,600,chrUn_a_1,9000,9000,MBP\n",
        f"track name=links\n{PEAK}\tMBP\n",
        f"{PEAK}\tpeak_1\t0\t.\tMBP\n",
        ARC.format(PEAK, START, "Other_distal", "MBP", "peak-gene"),
        ARC.format(PEAK, START, "Other_distal", "MBP", "peak-gene\t"),
        ARC.format(START, PEAK, "MBP", "Other_distal", "gene-peak")
        + ARC.format(START, PEAK, "A_distal", "B_distal", "peak-peak"),
        "peak,gene\nchrUn_a_1:100-600,MBP\nUn_a_1_100_600,MBP\nchr1:5-9,\n",
    ],
)
def test_every_layout_gives_the_same_link(read, text):
    links = read(text)[["chrom", "start", "end", "gene"]]
    assert links.to_numpy().tolist() == [["chrUn_a_1", 100, 600, "MBP"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("idxATAC,idxRNA,Correlation\n4,7,0.6\n", "ArchR's row numbers"),
        ("Peak1,Peak2,coaccess\nchr1_1_5,chr1_7_9,NA\n", "as Cicero does"),
        ("seqnames,start,end,width,gene,zscore,pvalue\n1,1,9,9,A,2,0.1\n", "span the link"),
        ("peak,gene\nchr1:1-5,A\nchr1,B\n", "line 3: 'chr1' is not a peak"),
        ("chr1\tNA\t5\tA\nchr1\t1\t5\tA\n", "line 1, column start"),
        ("peak,gene\nchr1:9-5,A\n", "line 2: 9 to 5 is not a peak"),
        ("chr1\t-4\t5\tA\n", "line 1: -4 to 5 is not a peak"),
        ("peak,gene\nchr1:1-5000000,A\n", "over 1,000,000 bases"),
        ("gene,score\nA,1\n", "no peaks"),
        ("chr1\t1\t5\tA\tB\n", "which column holds the genes"),
        ("chr1\t1\t5\n", "which column holds the genes"),
        ("", "holds no peaks"),
    ],
)
def test_what_is_not_a_link_table_is_refused_with_the_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    "within", ["2l\t4999999999\t5000000001\n2l\t0\t10\n", "peak\n2L:5000000000-5000000001\n"]
)
def test_peaks_keep_the_links_that_they_overlap(read, within):
    links = "peak,gene\nChr2L:10-20,A\nChr2L:5000000000-5000000500,B\nChrX:0-10,C\n"
    assert list(read(links, within)["gene"]) == ["B"]


def test_peaks_on_other_chromosomes_show_both_sets_of_names(read):
    with pytest.raises(InputError, match=r"NC_003070.9, and the links have chr1"):
        read("peak,gene\nchr1:10-20,A\n", "NC_003070.9\t0\t50\n")


@pytest.mark.parametrize(
    ("accession", "chrom"),
    [
        ("NC_000001.11", "chr1"),
        ("NC_000023.10", "X"),
        ("NC_000085.7", "19"),
        ("NC_000087.8", "chrY"),
    ],
)
def test_refseq_names_the_chromosomes_of_human_and_mouse(read, accession, chrom):
    assert len(read(f"peak,gene\n{chrom}:10-20,A\n2:10-20,B\n", f"{accession}\t0\t50\n")) == 1


def test_positions_as_r_prints_them_and_the_score_of_abc(read):
    links = read("peak,TargetGene,ABC.Score\nchr1:1.2e+03-1.61e+03,A,0.02\n")
    assert links[["chrom", "start", "end", "score"]].to_numpy().tolist() == [
        ["chr1", 1200, 1610, 0.02]
    ]


@pytest.mark.parametrize(
    ("cell", "genes"),
    [
        ("ADE5,7", ["ADE5,7"]),
        ("CYCD3;1;PIP2;1", ["CYCD3;1", "PIP2;1"]),
        ("A, B ;1700001C19Rik;;ARG5,6", ["A", "B", "1700001C19Rik", "ARG5,6"]),
        ("2099,12;7", ["2099", "12", "7"]),
        ("MBP;2099", ["MBP", "2099"]),
    ],
)
def test_a_list_of_genes_is_split_but_a_name_stays_whole(read, cell, genes):
    assert sorted(read(f"peak\tgene\nchr1:1-5\t{cell}\n")["gene"]) == sorted(genes)


def test_weak_links_can_be_dropped_and_dates_are_named(read):
    text = "peak,gene,score\n1:1-5,A,-0.5\n1:1-5,B,0.1\n1:1-5,1-Mar,0.9\n"
    with journal.keeping() as kept:
        assert list(read(text, min_score=0.2)["gene"]) == ["A", "1-Mar"]
    assert [entry["examples"] for entry in kept.dropped] == ["1-Mar", "1:1-5 B"]


def test_real_files(real_data):
    folder = real_data / "formats/links"
    assert len(read_links(folder / "signac_linkpeaks.hg38.csv.gz")) == 7304
    arc = read_links(folder / "10x_feature_linkage.mm10.bedpe.gz")
    rows = pd.read_csv(folder / "10x_feature_linkage.mm10.bedpe.gz", sep="\t", header=None)
    rows[["left", "right"]] = rows[6].str.extract("<(.*)><(.*)>")
    expected = {
        *rows[rows[12] == "peak-gene"][[0, 1, 2, "right"]].itertuples(index=False),
        *rows[rows[12] == "gene-peak"][[3, 4, 5, "left"]].itertuples(index=False),
    }
    assert set(arc[["chrom", "start", "end", "gene"]].itertuples(index=False)) == expected
    rows = pd.read_csv(folder / "10x_peak_annotation.mm10.tsv.gz", sep="\t").dropna()
    expected = {(row.peak, gene) for row in rows.itertuples() for gene in row.gene.split(";")}
    annotated = read_links(folder / "10x_peak_annotation.mm10.tsv.gz")
    assert set(annotated[["peak", "gene"]].itertuples(index=False)) == expected


def test_cicero_links_a_promoters_partners_to_its_gene(read, tmp_path):
    (gtf := tmp_path / "genes.gtf").write_text('1\t.\tgene\t1\t5000\t.\t-\t.\tgene_id "MBP";\n')
    rows = ["5100_5400,chr1_100_200,0.4", "700_800,chr1_5100_5400,0.2", "100_200,chr1_700_800,0.9"]
    rows += ["5100_5400,chr1_9000_9100,NA", "5100_5400,chr1_8000_8100,-0.3"]
    links = read("Peak1,Peak2,coaccess\n" + "".join(f"chr1_{row}\n" for row in rows), gtf=gtf)
    assert dict(links[["start", "score"]].to_numpy()) == {5100: 1, 100: 0.4, 700: 0.2}
    assert set(links["gene"]) == {"MBP"}


def test_published_cicero_links_equal_a_naive_join(real_data):
    path = real_data / "formats/links/cicero_corces2020_brain.hg38.tsv.gz"
    gtf = real_data / "pbmc/genes.ensembl107.gtf.gz"
    rows = pd.read_csv(path, sep="\t").query("hg38_Chromosome_Peak1 in ['chr20', 'chrX']")
    genes, expected = read_transcripts(gtf, ["chr20", "chrX"]), set()
    first = (genes["start"] - 1000).where(genes["strand"] == "+", genes["end"]).to_numpy()
    for row in rows.query("Coaccessibility > 0").to_numpy():
        sides = tuple(row[1:4]), tuple(row[6:9])
        for chrom, start, end in sides:
            inside = genes[(first < end) & (start < first + 1000)]
            expected |= {
                (*it, gene) for gene in inside["gene"][inside.chrom == chrom] for it in sides
            }
    links = read_links(path, gtf=gtf)[["chrom", "start", "end", "gene"]]
    assert set(links.itertuples(index=False)) == expected != set()
