"""Time courses, binding, occupancy, cells along pseudotime, and gene sets."""

from io import StringIO

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from cotf.errors import InputError
from cotf.io.courses import from_signals, read_courses
from cotf.io.gene_sets import read_gene_sets
from cotf.io.pseudotime import read_pseudotime
from cotf.io.results import write_table
from cotf.io.signals import read_signals
from cotf.io.times import parse_times
from cotf.kinetics.genes import genes_of
from cotf.kinetics.planning import plan
from cotf.settings.kinetics import CourseSettings, KineticsSettings
from cotf.statistics import generator
from cotf.tables.binding import LINKS, MOTIFS, SITES

EXPRESSION = (
    "gene,0,1,2,4,8\nSox2,10,20,40,30,10\nKlf4,80,60,40,20,10\nNanog,5,6,7,9,8\nLone,1,2,3,4,5\n"
)
BINDING = "tf,gene,signal\nSOX2,nanog,1\nSOX2,nanog,2\nKLF4,nanog,1\nKLF4,Sox2,5\nKLF4,Lone,0\n"


@pytest.fixture
def read(tmp_path):
    def read(expression=EXPRESSION, binding=BINDING, occupancy=None, **options):
        paths = []
        for name, text in {"e.csv": expression, "b.csv": binding, "o.csv": occupancy}.items():
            (tmp_path / name).write_text(text or "")
            paths.append(tmp_path / name if text else None)
        return read_courses(*paths, CourseSettings(**options))

    return read


@pytest.mark.parametrize(
    ("headings", "times"),
    [
        ("0|1.5|-2|1e-1|2,5", [0, 1.5, -2, 0.1, 2.5]),
        ("t0|T_1.5|CT_18|ZT-02|X4|time 7", [0, 1.5, 18, 2, 4, 7]),
        ("2h|2h_rep1|rep2_4h|WT1_6 hr|t8_r3|12_2", [2, 2, 4, 6, 8, 12]),
        ("0|30min|2h|day 1", [0, 30, 120, 1440]),
        ("s1_d2|s2_d3", [2, 3]),
        ("0|0.1|1.5|1.5.1", [0, 0, 1.5, 1.5]),
        ("0|0.1|0.2|1|2", [0, 0.1, 0.2, 1, 2]),
        ("GSM1234|sample1|liver", [np.nan] * 3),
    ],
)
def test_times_are_read_from_headings(headings, times):
    np.testing.assert_array_equal(parse_times(headings.split("|")), times)


def test_occupancy_is_that_of_the_authors_program(read):
    courses = read()
    assert courses.genes == ["Lone", "Nanog", "Sox2"]
    nanog = list(genes_of(plan(courses, KineticsSettings(method="paper"))))[1]
    levels = np.array([[80, 60, 40, 20, 10], [10, 20, 40, 30, 10]]) / 80
    expected = 1 - np.exp(-np.array([[1], [3]]) / np.std([3, 1, 5], ddof=1) * levels)
    assert nanog.tfs == ["Klf4", "Sox2"]
    np.testing.assert_allclose(nanog.occupancy[:, np.isin(nanog.grid, nanog.times)], expected)


def test_order_and_orientation_change_nothing(read, tmp_path):
    expected = read()
    table = pd.read_csv(tmp_path / "e.csv", index_col=0).iloc[::-1, ::-1]
    for text in (table.to_csv(), table.T.to_csv(index_label="time"), "locus" + EXPRESSION[4:]):
        found = read(text)
        np.testing.assert_array_equal(found.values, expected.values)
        assert found.edges.equals(expected.edges)


def test_only_the_strongest_regulators_are_kept(read):
    assert read(max_regulators=1).edges["tf"].tolist() == ["Sox2", "Klf4"]


def test_occupancy_is_given_for_each_gene_or_for_all(read):
    each = read(binding=None, occupancy="gene,tf,0,2,4,6,8\nNANOG,Myc,0,0.2,0.4,0.9,1\n")
    assert each.edges[["gene", "tf"]].to_numpy().tolist() == [["Nanog", "Myc"]]
    assert each.profiles.tolist() == [[0, 0.2, 0.4, 0.9, 1]]
    shared = read(binding=None, occupancy="tf,0,2,4,6,8\nMyc,0,0.2,0.4,0.9,1\n")
    assert shared.edges["gene"].tolist() == shared.genes


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"expression": EXPRESSION.partition("\n")[2]}, "line 1: holds no times"),
        ({"binding": None}, "either --binding or --occupancy"),
        ({"expression": EXPRESSION.replace(",8\nSox2", ",liver\nSox2")}, "no time .* liver"),
        ({"expression": EXPRESSION.replace(",4,8", ",2h_r1,2h_r2")}, "5 samples at 3 times"),
        ({"expression": EXPRESSION.replace("80", "-inf")}, "line 3: has an infinite"),
        ({"binding": BINDING.replace(",5", ",-5")}, "line 5: the signal is -5"),
        ({"binding": "tf,gene,signal\nMyc,Nanog,1\n"}, "has the TFs Myc"),
        ({"binding": "tf,gene,signal\nSox2,Nanog,0\n"}, "binds no gene"),
        (
            {"binding": None, "occupancy": "tf,0,2,4,6,8\nMyc,0,0,2,0,0\n"},
            "line 2: is no occupancy",
        ),
        ({"binding": None, "occupancy": "tf,0,1,2,3,4\nMyc,0,0,1,0,0\n"}, "over the whole course"),
    ],
)
def test_bad_input_is_named(read, files, message):
    with pytest.raises(InputError, match=message):
        read(**files)


def test_a_scan_gives_the_sites_in_linked_peaks(tmp_path):
    sites = pd.DataFrame({"peak": list("pppqr"), "motif": list("mmnmm")})
    write_table(SITES, sites.assign(chrom="1", start=0, end=5, strand="+", score=1.0), tmp_path)
    motifs = pd.DataFrame({"motif": list("mn"), "tf": "A"})
    write_table(MOTIFS, motifs.assign(name="A", family="", dimer=False), tmp_path)
    write_table(
        LINKS, pd.DataFrame({"peak": list("pqq"), "gene": list("xxy"), "score": 1}), tmp_path
    )
    assert read_signals(tmp_path).to_numpy().tolist() == [["x", "A", 3], ["y", "A", 1]]


def test_a_scans_regulators_have_rare_sites_and_move():
    genes = pd.DataFrame([[1, 2, 3, 4, 5]] * 20, [f"g{at:02}" for at in range(20)])
    tfs = pd.DataFrame([[1, 4, 9, 4, 1]] * 2 + [[9, 9, 9, 9, 9.1]], ["EVERYWHERE", "RARE", "FLAT"])
    sites = [(gene, "EVERYWHERE", 30) for gene in genes.index] + [
        ("g00", "RARE", 1),
        ("g00", "FLAT", 2),
    ]
    sites = pd.DataFrame(sites, columns=["gene", "tf", "signal"])
    for are_sites, first in {True: "RARE", False: "EVERYWHERE"}.items():
        assert from_signals(genes, tfs, sites, 1, are_sites).edges["tf"][0] == first


def test_counts_are_pooled_along_pseudotime_and_freed_of_depth(tmp_path):
    random = generator(0)
    time = random.permutation(np.linspace(0, 1, 600))
    rates = np.ones((600, 1000))
    rates[:, 0] = 10 + 20 * time
    counts = csr_array(random.poisson(rates * (0.2 + time[:, None])).astype(np.float32))
    time[:3] = np.nan, np.inf, np.nan
    cells = pd.DataFrame({"dpt": time}, [f"c{at}" for at in range(600)])
    genes = pd.DataFrame(index=[f"g{at:03d}" for at in range(1000)])
    anndata.AnnData(counts, cells, genes).write_h5ad(tmp_path / "cells.h5ad")
    pooled = read_pseudotime(tmp_path / "cells.h5ad", "dpt", 6, ())
    np.testing.assert_allclose(pooled.columns, (np.arange(6) + 0.5) / 6, atol=0.01)
    np.testing.assert_allclose(pooled.iloc[0], 1000 * (10 + 20 * pooled.columns), rtol=0.15)
    with pytest.raises(InputError, match="no column 'age' for --pseudotime-column"):
        read_pseudotime(tmp_path / "cells.h5ad", "age", 6, ())


def test_gene_sets_take_the_known_spelling(tmp_path):
    path = tmp_path / "sets.gmt"
    path.write_text("one\t\tSOX2\tMYC\t\r\n\ntwo\tabout\tKlf4,1.0\nthree\tna\tMYC\n")
    assert read_gene_sets(path, ["Sox2", "Klf4"]) == {"one": {"Sox2"}, "two": {"Klf4"}}
    with pytest.raises(InputError, match="names none of the genes"):
        read_gene_sets(path, ["Olig2"])
    path.write_text("SOX2\nKLF4\n")
    with pytest.raises(InputError, match="line 1: is no gene set"):
        read_gene_sets(path, ["Sox2"])


def test_a_tf_that_is_never_expressed_is_no_candidate(read):
    courses = read(EXPRESSION + "Myc,0,0,0,0,0\n", BINDING + "MYC,nanog,9\n")
    assert set(courses.edges["tf"]) == {"Klf4", "Sox2"}
    occupancy = "tf,0,1,2,4,8\nMyc,0,0,0,0,0\nSox2,0,0.1,0.2,0.3,0.1\n"
    assert set(read(binding=None, occupancy=occupancy).edges["tf"]) == {"Sox2"}


@pytest.mark.parametrize("ddof", [0, 1])
def test_z_scores_are_refused(read, ddof):
    levels = pd.read_csv(StringIO(EXPRESSION), index_col=0).T
    with pytest.raises(InputError, match="z-scores"):
        read(((levels - levels.mean()) / levels.std(ddof=ddof)).T.round(2).to_csv())
