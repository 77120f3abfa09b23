import liftover
import numpy as np
import pandas as pd
import pytest

from cotf.errors import InputError
from cotf.io.chains import read_chains
from cotf.validation.liftover import lift_peaks

# 100-200 and 210-300 go to chrA; 400-500 to the minus strand of chrB; 480-600 to chrC as well.
CHAINS = """\
# a comment
chain 9 chr1 1000 + 100 300 chrA 5000 + 1100 1295 1
100\t10\t5
90

chain 8 chr1 1000 + 400 500 chrB 2000 - 50 150 2
100

chain 7 chr1 1000 + 480 600 chrC 900 + 0 120 3
120
"""


def lift(tmp_path, spans, min_match=0.95, chains=CHAINS):
    (path := tmp_path / "a.chain").write_text(chains)
    peaks = pd.DataFrame(spans, columns=["chrom", "start", "end"]).reset_index(names="peak")
    return lift_peaks(peaks, read_chains(path, peaks), min_match)


@pytest.mark.parametrize(
    ("start", "end", "min_match", "expected"),
    [
        (100, 200, 1, ("chrA", 1100, 1200, "+")),
        (100, 300, 0.95, ("chrA", 1100, 1295, "+")),
        (90, 205, 0.5, ("chrA", 1100, 1200, "+")),
        (410, 420, 1, ("chrB", 1930, 1940, "-")),
        (400, 490, 0.95, ("chrB", 1860, 1950, "-")),
        (100, 300, 0.96, "partially deleted"),
        (200, 210, 0, "deleted"),
        (300, 400, 0, "deleted"),
        (250, 450, 0.5, "split"),
        (485, 495, 0.95, "duplicated"),
    ],
)
def test_a_peak_lifts_or_has_a_reason(tmp_path, start, end, min_match, expected):
    row = lift(tmp_path, [("1", start, end)], min_match).iloc[0]
    if isinstance(expected, str):
        assert (row.status, pd.isna(row.start)) == (expected, True)
    else:
        assert (row.status, row.chrom, row.start, row.end, row.strand) == ("lifted", *expected)


def test_a_chromosome_without_chains_is_not_called_deleted(tmp_path):
    assert list(lift(tmp_path, [("chr1", 0, 5), ("chr2", 0, 5)]).status) == ["deleted", "no chain"]


@pytest.mark.parametrize(
    ("span", "chains", "message"),
    [
        (("scaffold_1", 100, 200), CHAINS, "has the chromosomes chr1, and the links have scaf"),
        (("chr1", 990, 1100), CHAINS, "starts from another assembly"),
        (("chr1", 100, 200), CHAINS.replace("90\n", ""), "line 2: the blocks"),
        (("chr1", 100, 200), "chr1\t5\t9\n", "line 1: is no line of a chain"),
        (("chr1", 100, 200), "", "holds no chain"),
    ],
)
def test_a_wrong_chain_is_refused(tmp_path, span, chains, message):
    with pytest.raises(InputError, match=message):
        lift(tmp_path, [span], chains=chains)


def test_it_agrees_with_the_liftover_package_base_by_base(real_data):
    path = real_data / "formats/chain/hg19ToHg38.over.chain.gz"
    random, theirs = np.random.default_rng(0), liftover.ChainFile(str(path))
    # Peaks at the edges of blocks, where the hard cases are.
    probes = pd.DataFrame({"chrom": ["chr1", "chr9", "chrX"], "end": 1})
    edges = [(chain.chrom, at) for chain in read_chains(path, probes) for at in chain.starts]
    peaks = pd.DataFrame(edges, columns=["chrom", "start"]).sample(1500, random_state=random)
    peaks["start"] += random.integers(-80, 40, len(peaks))
    peaks = peaks.assign(end=peaks.start + 60).reset_index(names="peak")
    lifted = lift_peaks(peaks, read_chains(path, peaks), 0.95)
    assert set(lifted.status) >= {"lifted", "deleted", "partially deleted", "split"}
    assert set(lifted.strand.dropna()) == {"+", "-"}
    for peak, ours in zip(peaks.itertuples(), lifted.itertuples(), strict=True):
        bases = [found for at in range(peak.start, peak.end) for found in theirs[peak.chrom][at]]
        assert (ours.status == "deleted") == (not bases)
        if ours.status == "lifted":
            inside = [
                at
                for chrom, at, strand in bases
                if (chrom, strand) == (ours.chrom, ours.strand) and ours.start <= at < ours.end
            ]
            assert (len(inside), min(inside), max(inside) + 1) == (
                round(60 * ours.match),
                ours.start,
                ours.end,
            )
        elif ours.status == "partially deleted":
            assert len(bases) == round(60 * ours.match) < 57
