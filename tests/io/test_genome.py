import gzip
import os
import re
import struct

import numpy as np
import pandas as pd
import pysam
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cotf import journal
from cotf.errors import InputError
from cotf.io.genome import read_bases, read_sequences

FASTA = ">1 first\nACGTacgt\nNNNNAC\n>MT\nGGGG\n"


def peaks(*spans):
    frame = pd.DataFrame(spans, columns=["chrom", "start", "end"])
    return frame.assign(peak=[f"{chrom}:{start}-{end}" for chrom, start, end in spans])


@pytest.fixture
def fasta(tmp_path):
    (tmp_path / "genome.fa").write_text(FASTA)
    return tmp_path / "genome.fa"


@pytest.mark.parametrize(
    "form", ["plain", "crlf", "blanks", "gzip", "bgzip", "plain.fai", "bgzip.fai"]
)
def test_every_form_gives_the_same_dna_and_nothing_is_written(fasta, form):
    path = fasta.with_name("genome.fa.gz") if "gzip" in form else fasta
    if form == "crlf":
        path.write_bytes(FASTA.replace("\n", "\r\n").encode())
    elif form == "blanks":
        path.write_text(FASTA.replace("\n", " \n"))
    elif form == "gzip":
        path.write_bytes(gzip.compress(FASTA.encode()))
    elif "bgzip" in form:
        pysam.tabix_compress(str(fasta), str(path))
    if form.endswith(".fai"):
        pysam.faidx(str(path))
    before = set(path.parent.iterdir())
    wanted = peaks(("chr1", 2, 10), ("chrM", 1, 9), ("chr1", 8, 12), ("chr1", 2**33, 2**34))
    with journal.keeping() as kept:
        found = read_sequences(path, wanted)
    assert found[["sequence", "end"]].to_numpy().tolist() == [["GTACGTNN", 10], ["GGG", 4]]
    assert [entry["count"] for entry in kept.dropped] == [1, 1, 1]
    assert set(path.parent.iterdir()) == before


def test_an_index_older_than_its_file_is_not_trusted(fasta):
    pysam.faidx(str(fasta))
    os.utime(f"{fasta}.fai", (0, 0))
    fasta.write_text(">1\nTTTTCCCC\n")
    assert list(read_sequences(fasta, peaks(("1", 2, 6)))["sequence"]) == ["TTCC"]


@pytest.mark.parametrize(
    ("spans", "message"),
    [
        ([("2L", 0, 5)], "chromosomes 1, MT, and the links have 2L"),
        ([("1", 0, 5), *[("1", at, 99) for at in (50, 60, 70)]], "3 of the 4 .* past the"),
        ([("1", 8, 12)], "all N"),
    ],
)
def test_another_assembly_is_refused(fasta, spans, message):
    with pytest.raises(InputError, match=message):
        read_sequences(fasta, peaks(*spans))


@pytest.mark.parametrize(
    "content", [b"peak,gene\n", gzip.compress((">1\n" + "ACGGT\n" * 10**6).encode())[:-500]]
)
def test_a_file_that_is_no_whole_fasta_is_refused(fasta, content, capfd):
    fasta.write_bytes(content)
    with pytest.raises(InputError, match="FASTA"):
        read_sequences(fasta, peaks(("1", 0, 5)))
    assert not capfd.readouterr().err


def test_a_cut_file_beside_its_whole_index_is_refused(fasta):
    fasta.write_text(">1\n" + "ACGT\n" * 100)
    pysam.faidx(str(fasta))
    fasta.write_text(">1\n" + "ACGT\n" * 50)
    os.utime(f"{fasta}.fai")
    with pytest.raises(InputError, match="Give a whole FASTA"):
        read_sequences(fasta, peaks(("1", 0, 9), ("1", 190, 210)))


def test_real_peaks_equal_their_own_fasta(real_data):
    with pysam.FastxFile(str(real_data / "pbmc/linked_peaks.fa.gz")) as records:
        # That file reads the names as 1-based, so it has one more base at the start.
        expected = {record.name: record.sequence[1:].upper() for record in records}
    spans = [(it[0], int(it[1]), int(it[2])) for it in (name.split("-") for name in expected)]
    found = read_sequences(real_data / "pbmc/genome.chr20_chrX.fa.gz", peaks(*spans))
    assert list(found["sequence"]) == list(expected.values())


def write_two_bit(path, genome):
    """After UCSC's description of the format, version 0."""
    index, body = b"", b""
    offset = 16 + sum(5 + len(name) for name in genome)
    for name, bases in genome.items():
        index += bytes([len(name)]) + name.encode() + struct.pack("<I", offset + len(body))
        numbers = [len(bases)]
        for blocks in (list(re.finditer(it, bases)) for it in ("N+", "[a-z]+")):
            numbers += [len(blocks), *(it.start() for it in blocks), *(len(it[0]) for it in blocks)]
        digits = bases.upper().translate(str.maketrans("TCAGN", "01230")) + "000"
        body += struct.pack(f"<{len(numbers) + 1}I", *numbers, 0)
        body += bytes(int(digits[at : at + 4], 4) for at in range(0, len(bases), 4))
    path.write_bytes(struct.pack("<4I", 0x1A412743, 0, len(genome), 0) + index + body)
    return path


def test_a_2bit_file_gives_the_dna_of_its_fasta(fasta):
    path = write_two_bit(fasta.with_name("genome"), {"1": "ACGTacgtNNNNAC", "MT": "GGGG"})
    wanted = peaks(("chr1", 2, 10), ("chrM", 1, 9), ("chr1", 0, 1), ("chr1", 2**33, 2**34))
    found = read_sequences(path, wanted)
    assert list(found["sequence"]) == ["GTACGTNN", "GGG", "A"]
    pd.testing.assert_frame_equal(found, read_sequences(fasta, wanted))


@pytest.mark.parametrize("kept", [10, 30, 60, 3000])
def test_a_cut_2bit_file_is_refused(tmp_path, kept):
    path = write_two_bit(tmp_path / "genome.2bit", {"1": "ACGT" * 10, "2": "ACGT" * 50_000})
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(InputError, match="whole FASTA or 2bit"):
        read_sequences(path, peaks(("2", 190_000, 190_100)))


@pytest.mark.parametrize("indexed", [False, True])
@pytest.mark.parametrize(
    "record",
    [
        ">chr1:100-106\nAACCGT",
        ">1_100_106 an enhancer\naaccgt",
        ">chr1-100-106\nTAACCGT",
        ">chr1:101-106\nAACCGT",
        ">NC_000001.11:100-106\nAACCGT",
        ">peak_1_2::chr1:100-106(+)\nAACCGT",
        ">chr1:100-106(-)\nACGGTT",
        ">chr1:101-106(-)\nACGGTT",
        ">chr1:1e+02-106()\nAACCGT",
    ],
)
def test_a_record_that_is_named_after_its_place_serves_as_the_genome(fasta, record, indexed):
    fasta.write_text(f"{record}\n>chr9:0-2\nAC\n")
    if indexed:
        pysam.faidx(str(fasta))
    found = read_sequences(fasta, peaks(("chr1", 100, 106), ("chr1", 103, 200)))
    assert found[["start", "end", "sequence"]].to_numpy().tolist() == [
        [100, 106, "AACCGT"],
        [103, 106, "CGT"],
    ]
    places = pd.DataFrame({"chrom": ["chr1", "chr1", "chr2"], "start": [104, 106, 104]}, [7, 3, 5])
    assert read_bases(fasta, places).to_dict() == {7: "G", 3: "", 5: ""}


SPANS = st.lists(st.tuples(st.integers(0, 60), st.integers(1, 20)), min_size=1, max_size=8)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(records=SPANS, start=st.integers(0, 60), width=st.integers(1, 40))
def test_a_peak_gets_the_bases_that_any_record_has(tmp_path_factory, records, start, width):
    genome = "".join(np.random.default_rng(0).choice(list("ACGT"), 100))
    path = tmp_path_factory.mktemp("regions") / "regions.fa"
    path.write_text("".join(f">1:{at}-{at + n}\n{genome[at : at + n]}\n" for at, n in records))
    known = {at for first, n in records for at in range(first, first + n)}
    wanted = peaks(("1", start, start + width))
    if not (inside := sorted(known & {*range(start, start + width)})):
        with pytest.raises(InputError, match="in none of the file's regions"):
            read_sequences(path, wanted)
        return
    [found] = read_sequences(path, wanted).itertuples()
    span = range(inside[0], inside[-1] + 1)
    assert (found.peak, found.start, found.end) == (wanted["peak"][0], span.start, span.stop)
    assert found.sequence == "".join(genome[at] if at in known else "N" for at in span)


def test_a_record_of_another_length_than_its_name_is_refused(fasta):
    fasta.write_text(">chr1:100-106\nAACC\n")
    with pytest.raises(InputError, match="record chr1:100-106: has 4 bases, but its name spans 6"):
        read_sequences(fasta, peaks(("chr1", 100, 106)))


def test_a_chromosome_whose_name_looks_like_a_place_is_a_chromosome(fasta):
    fasta.write_text(">NC_000001.11\nACGTACGTAC\n>NC_000002.12\nTTTT\n")
    assert list(read_sequences(fasta, peaks(("NC_000001.11", 1, 4)))["sequence"]) == ["CGT"]


def test_several_peaks_past_the_end_are_another_assembly_however_many_fit(fasta):
    spans = [("1", start, end) for start in range(8) for end in range(start + 1, 14)]
    with pytest.raises(InputError, match=r"past the chromosome's end\. Give the assembly"):
        read_sequences(fasta, peaks(*spans, *[("1", at, 99) for at in (50, 60, 70)]))


def test_real_regions_give_the_dna_of_the_real_genome(real_data):
    for name in ("pbmc/linked_peaks.fa.gz", "regions/promoters/promoters.fa.gz"):
        with pysam.FastxFile(str(real_data / name)) as records:
            places = [re.split("[:-]", it.name) for it in records if it.name.startswith("chr20")]
        wanted = peaks(*((chrom, int(start), int(end)) for chrom, start, end in places))
        own = read_sequences(real_data / name, wanted)["sequence"]
        whole = read_sequences(real_data / "pbmc/genome.chr20_chrX.fa.gz", wanted)["sequence"]
        whole = whole[~whole.str.contains("N")]
        assert len(own) == len(wanted) and len(whole) > 300
        # The sources differ in the few bases that GRCh38 corrected.
        assert (own[whole.index] == whole).mean() > 0.97
