import numpy as np
import pandas as pd
import pyBigWig
import pytest

from cotf.errors import InputError
from cotf.io.chains import read_chains
from cotf.io.chip import read_chip, read_density
from cotf.io.peaks import read_all_peaks
from cotf.validation.liftover import lift_peaks

GENES = pd.DataFrame({"gene": ["Sox10", "Olig2"], "gene_id": ""})
LINKED = pd.DataFrame({"chrom": "1", "start": 50_000 * np.arange(1, 41)}).eval("end = start + 500")


@pytest.fixture
def read(tmp_path):
    beds = {
        "even": LINKED[::2].assign(chrom="chr1"),
        "touching": LINKED.eval("start = end").eval("end = start + 9").assign(chrom="chr1"),
        "first": pd.DataFrame({"chrom": ["chr1", "chr2"], "start": 50_499, "end": 50_600}),
        "elsewhere": pd.DataFrame({"chrom": ["chr2"], "start": 5, "end": 9}),
        "accessions": LINKED.assign(chrom="NC_099999.1"),
        "shifted": LINKED.assign(start=LINKED.start + 20_000, end=LINKED.end + 20_000),
        "everywhere": pd.DataFrame({"chrom": "1", "start": np.arange(0, 3 * 10**6, 1300)}).eval(
            "end = start + 99"
        ),
    }
    (tmp_path / "peaks").mkdir()
    for name, bed in beds.items():
        bed.to_csv(tmp_path / "peaks" / name, sep="\t", header=False, index=False)

    def read(*rows):
        (sheet := tmp_path / "sheet.csv").write_text("\n".join(["Factor,File,bigWig", *rows]))
        return read_chip(sheet, LINKED, GENES)

    return read


def test_files_of_one_factor_are_pooled_and_one_base_is_an_overlap(read):
    chip = read(
        "SOX10,peaks/even", "sox10,peaks/touching", "OLIG2,peaks/first", "Pol2,peaks/elsewhere"
    )
    assert chip.bound.sum().to_dict() == {"Olig2": 1, "POL2": 0, "Sox10": 20}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["SOX10,peaks/even", "OLIG2,peaks/accessions"], "accessions: has the chromosomes NC_"),
        (["SOX10,peaks/shifted"], "another assembly.*--chain"),
        (["SOX10,peaks/everywhere"], "another assembly"),
        (["SOX10,even"], "line 2, column file: there is no file"),
        (["SOX10,peaks/even,peaks/even"], "is no bigWig"),
        (["ab1234,peaks/even"], "names no gene"),
    ],
)
def test_a_bad_sheet_is_refused(read, rows, message):
    with pytest.raises(InputError, match=message):
        read(*rows)


def test_real_peaks_are_refused_until_they_are_lifted(real_data, tmp_path):
    folder = real_data / "pbmc"
    index = pd.read_table(folder / "chip_gm12878_hg19/index.tsv.gz").query(
        "factor in ['SPI1', 'BATF']"
    )
    index.assign(file=f"{folder}/chip_gm12878_hg19/" + index.file).to_csv(
        sheet := tmp_path / "sheet.csv"
    )
    peaks = read_all_peaks(folder / "links_unsorted10k.csv.gz").drop_duplicates("peak")
    genes = pd.DataFrame({"gene": index.factor, "gene_id": ""})
    with pytest.raises(InputError, match="another assembly"):
        read_chip(sheet, peaks, genes)
    lifted = lift_peaks(
        peaks, read_chains(folder / "hg38ToHg19.chr20_chrX.over.chain.gz", peaks), 0.95
    )
    assert (
        read_chip(sheet, lifted.astype({"start": int, "end": int}), genes).bound.mean().min() > 0.1
    )


def test_density_is_the_mean_signal_around_real_peaks(real_data):
    (bigwig,), (bed,) = (real_data.glob(f"formats/signal/*Stat1*{end}") for end in ("bigWig", "gz"))
    peaks = read_all_peaks(bed).query("chrom == 'chr22' and end < 30_000_000")
    density = read_density(bigwig, peaks.assign(chrom="22"), 2000, 40)
    assert density.shape == (11, 40)
    assert density[:, 19:21].mean() > 3 * density[:, :5].mean()
    centre = int(peaks.start.iloc[0] + peaks.end.iloc[0]) // 2
    with pyBigWig.open(str(bigwig)) as signal:
        (total,) = signal.stats("chr22", centre, centre + 100, type="sum", exact=True)
    assert density[0, 20] == pytest.approx(total / 100)
    with pytest.raises(InputError, match="has the chromosomes"):
        read_density(bigwig, peaks.assign(chrom="2L"), 2000, 40)
