import json
import subprocess
import sys
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from benchmarks.finished import Finished
from cotf import journal
from cotf.io.folder import step
from cotf.report.page import STYLE
from cotf.report.regions.overview import draw_overview, overview_size
from cotf.settings import Settings
from tests.report.region_run import GROUPS, RegionRun
from tests.report.test_cooperation import prose


@pytest.fixture
def report(reported):
    return lambda *arguments, **named: prose(reported(RegionRun(*arguments, **named)))


def test_many_calls_lead_the_page(report):
    text = report(4)
    assert (
        "Across regions, 4 TF pairs cooperate at a false discovery rate of 10%. The best supported "
        "is $x$ + </script> in <b>A cell. The strongest drivers are $x$ in <b>A cell, </script> in "
        "T, naive, <b>A in cell type $1$."
    ) in text
    assert (
        "$x$ + </script> in <b>A cell: synergy (q = 0.002). In 6 peaks, the two sites do more than "
        "their single effects predict, when arranged as CTG N8 WGATAA, and the linked genes' RNA "
        "follows. Top targets: MARCH1, __proto__, <!--, NKX2-2."
    ) in text
    assert (
        "$x$ + <b>A in T, naive: antagonism (q = 0.002). In 6 peaks, the two sites do less than "
        "their single effects predict, when they lie close together. Top"
    ) in text
    assert "follows for 1 of 4 called pairs" in text
    assert "groups, too few cells: 1 (test across regions)" in text
    assert "1,234 peaks in 3 cell types" in text and "7 motifs from JASPAR 2022" in text


def test_one_call_and_one_driver_read_as_one(report):
    text = report(1, n_drivers=1)
    assert "1 TF pair cooperates at a false discovery rate of 10%: $x$ + </script> in" in text
    assert "The strongest driver is $x$ in <b>A cell." in text
    assert "follows for 1 of 1 called pair " in text
    assert "“Less” marks" not in text


def test_no_call_is_said_plainly(report, reported):
    text = report(0, n_drivers=0)
    assert "no pair is called among the 10 tested" in text
    assert "No single TF is called as a driver." in text
    assert "follows for" not in text and "By cell type" not in text
    assert not (reported(RegionRun(0, n_drivers=0)) / "figures").exists()


@pytest.mark.parametrize(
    ("run", "told"),
    [
        ({"n_calls": 0, "n_drivers": 1}, "no driver is called, and no pair is called."),
        ({"n_calls": 2}, "the one driver is </script>, and the one pair is $x$ + <b>A."),
        (
            {"n_calls": 5, "n_drivers": 5},
            "the drivers are </script>, NKX2-2, and the pairs are $x$ + <b>A, </script> + <b>A.",
        ),
    ],
)
def test_the_chosen_cell_type_comes_first(report, run, told):
    text = report(**run, groups=("B", "T cell", "NK"), facts=(("cell_type", "t cell"),))
    assert f"Findings\nIn T cell, {told}" in text
    assert text.partition("pairs (top targets)")[2].split()[0] == "T"


def test_a_test_that_could_not_run_says_why(report):
    text = report(testable="nothing")
    assert "The test across regions could not run. There are too few. Give more." in text
    assert "Methods" not in text
    text = report(testable="drivers")
    assert "No pair could be tested across regions. There are too few. Give more." in text
    assert "The strongest drivers are" in text and "score tests" not in text


def test_genes_and_donors_are_named_as_such(report):
    facts = ("regions_are", "genes"), ("donors", 4), ("cell_type_column", "hours")
    text = report(1, groups=("0", "12", "3"), facts=facts)
    assert "in group 0: synergy (q = 0.002). In 6 genes" in text
    assert "hold across 4 donors" in text and "jackknife" in text
    assert "accessibility" not in text


@pytest.mark.parametrize("testable", ["pairs", "nothing"])
def test_the_cells_lead_only_if_the_regions_could_not_be_tested(cotf, tmp_path, testable):
    steps = RegionRun(1, testable=testable).write(Finished(20).write(tmp_path))
    assert cotf("report", steps, "--outdir", steps) == 0
    text = prose(steps)
    regions = text.index("1 TF pair cooperates" if testable == "pairs" else "could not run")
    assert (regions < text.index("cooperation is called for")) == (testable == "pairs")
    assert text.count("Benjamini Y") == 1
    assert ("were inferred across regions" in text) == (testable == "pairs")


def test_regions_alone_need_no_library_of_the_cells(tmp_path):
    script = (
        "import sys, pathlib; from cotf.cli.report import report; here = pathlib.Path.cwd(); "
        "report([here], here); print({'torch', 'scanpy', 'anndata', 'numba'} & {*sys.modules})"
    )
    RegionRun(1).write(tmp_path)
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path) == b"set()\n"
    record = json.loads((tmp_path / "run.json").read_text())
    assert record["facts"]["region_tests"]["regions"] == 1234


def test_overview_is_saved_with_names_as_they_are_spelled(reported):
    figure = ElementTree.parse(reported(RegionRun(4)) / "figures" / "overview.svg")
    words = set(figure.getroot().itertext())
    assert {*GROUPS, "$x$", "$x$ + <b>A (less)", "$x$ + </script>,  $x$ + NKX2-2"} <= words


def made_up_tables(n_groups, name="CD4-positive, alpha-beta memory T cell {}{}"):
    random = np.random.default_rng(0)
    groups = [name.format(chr(65 + number % 26), number) for number in range(n_groups)]
    drivers = pd.DataFrame({"group": groups}).merge(
        pd.Series([f"ZNF{number}" for number in range(80)], name="tf"), how="cross"
    )
    drivers["effect"] = random.laplace(0, 0.1, len(drivers))
    drivers = drivers.assign(called=drivers.effect.abs() > 0.2, rank=(-drivers.effect).rank())
    pairs = drivers.sample(24, random_state=0).rename(columns={"tf": "tf_a"})
    return drivers, pairs.assign(tf_b="NKX2-2", called=True)


@pytest.mark.parametrize("n_groups", [2, 3, 16, 60])
def test_overview_has_every_label_inside_it_and_none_over_another(n_groups):
    tables = made_up_tables(n_groups)
    with matplotlib.rc_context(STYLE):
        figure = Figure(overview_size(*tables), layout="constrained")
        axes = draw_overview(figure.subplots(), *tables)
        FigureCanvasAgg(figure).draw()
    (key,) = axes.child_axes
    rows = axes.get_yticklabels()
    texts = [*rows, *axes.get_xticklabels(), *axes.texts, *key.texts, *key.get_xticklabels()]
    boxes = [text.get_window_extent().padded(-1) for text in texts]
    assert all(figure.bbox.count_contains(box.corners()) == 4 for box in boxes)
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
    assert len({row.get_text() for row in rows}) == n_groups


def test_overview_puts_numbered_groups_in_order_and_each_effect_in_its_square():
    drivers, pairs = made_up_tables(12, "day {1}")
    axes = draw_overview(Figure().subplots(), drivers, pairs)
    rows, tfs = (
        [it.get_text() for it in side.get_ticklabels()] for side in (axes.yaxis, axes.xaxis)
    )
    assert rows == [f"day {number}" for number in range(12)]
    drawn = pd.DataFrame(axes.collections[0].get_array(), rows, tfs).stack().dropna()
    called = drivers[drivers.called & drivers.tf.isin(tfs)]
    assert drawn.to_dict() == called.set_index(["group", "tf"]).effect.to_dict()
    beside = {rows[int(text.xy[1])]: text.get_text() for text in axes.texts[1:]}
    for best in pairs.sort_values("rank").drop_duplicates("group").itertuples():
        assert beside[best.group].startswith(f"{best.tf_a} + {best.tf_b}")


def test_page_says_why_the_cells_were_left_out_and_judges_the_calls(cotf, tmp_path, report):
    assert "one gene at a time, was not run." in report(0)
    steps = RegionRun(2).write(tmp_path)
    with step("check", steps, Settings()):
        journal.note(cell_test_left_out="There are no counts. Give some.")
    assert (
        cotf("network", "--regions", steps, "--key-tfs", "COUSIN,=1+1,NOPE", "--outdir", steps) == 0
    )
    assert cotf("verdict", steps, "--outdir", steps) == 0
    assert cotf("report", steps, "--outdir", steps) == 0
    text = prose(steps)
    assert "The test across cells was left out. There are no counts. Give some." in text
    assert "Cooperation is shown for 2 of 10 candidate pairs" in text
    assert "that holds for 1." in text
    assert "COUSIN: $x$ with </script>, called across regions (q = 0.002)." in text
    assert "=1+1: $x$ with =1+1, not called across regions (q = 0.9)." in text
    assert "NOPE: no motif has this name." in text


def test_verdicts_count_the_pairs_that_each_test_carries(demo):
    verdicts, text = pd.read_table(demo / "verdicts.tsv"), prose(demo)
    carried = verdicts.carried_by.value_counts()
    assert f"Carried: {carried.regions} by regions alone, {carried.cells} by cells alone" in text
