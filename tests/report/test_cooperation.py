import html
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.finished import Finished, filled
from cotf import journal
from cotf.io.folder import step
from cotf.io.results import read_result, write_table
from cotf.report.figures import qq_points
from cotf.report.histogram import Histogram
from cotf.report.power import detectable_effect, times_more_cells
from cotf.settings import Settings
from cotf.settings.linking import LinkSettings
from cotf.statistics import q_values
from cotf.tables.cooperation import PAIRS
from cotf.tables.network import HIERARCHY, KEY_PAIRS, NETWORK
from cotf.tables.validation import CHIP


def prose(folder):
    page = (folder / "report.html").read_text().partition("<script")[0]
    assert "<b>A" not in page
    assert not re.search(r"\bnan\b", page)
    return html.unescape(re.sub(r"<[^>]+>", "", page))


@pytest.fixture
def report(reported):
    return lambda *arguments, **named: prose(reported(Finished(*arguments, **named)))


def test_calls_lead_the_page(report, reported):
    text = report(200)
    edges = read_result(NETWORK, reported(Finished(200)))
    assert len(edges) == 200
    assert f"called for 10 TF pairs on {edges.gene.nunique()} genes" in text
    assert f"{(edges.kind == 'synergy').sum()} synergy" in text
    assert "no sign of false calls" in text
    assert "An arrow points to the target" in text


def test_decoy_calls_are_weighed_against_the_error_rate(report):
    assert "within the false discovery rate" in report(50, decoy_calls=5)
    assert "treat the calls with caution" in report(50, decoy_calls=6)


def test_a_pair_that_passes_across_its_genes_gets_a_number_of_cells(cotf, tmp_path):
    steps = Finished(0).write(tmp_path)
    pairs = read_result(PAIRS, steps)
    pairs.loc[0, "q"] = 0.01
    write_table(PAIRS, pairs, steps)
    assert cotf("report", steps, "--outdir", steps) == 0
    (told,) = re.findall(r"target.*?overestimated\.\s*(.*?) times the cells", prose(steps), re.S)
    assert told.startswith(f"{pairs.tf_a[0]} with {pairs.tf_b[0]} on ")
    assert prose(steps).count("times the cells") == 1


def test_noise_gets_no_shortlist_and_empty_tables(report, reported):
    text = report(0)
    assert "No candidate stands out from chance" in text
    assert "times the cells" not in text
    for table in (NETWORK, KEY_PAIRS, HIERARCHY):
        assert (reported(Finished(0)) / table.file).read_text() == "\t".join(table.names) + "\n"


@pytest.mark.parametrize("n_calls", [0, 20])
def test_paper_method_claims_no_error_rate(report, n_calls):
    text = report(n_calls, method="paper")
    assert "gives no error rate" in text
    assert "Decoys" not in text


def test_run_without_candidates_says_so(report):
    assert "Nothing could be tested" in report(0, n_rows=0)


def test_report_needs_the_calls(cotf, tmp_path, capsys):
    assert cotf("report", tmp_path, "--outdir", tmp_path) == 2
    assert "cotf call" in capsys.readouterr().err


def test_steps_with_different_error_rates_are_refused(cotf, reported, tmp_path, capsys):
    steps = reported(Finished(0))
    assert cotf("verdict", steps, "--fdr", 0.05, "--outdir", tmp_path) == 0
    assert cotf("report", steps, tmp_path, "--outdir", tmp_path) == 2
    assert "--fdr 0.05 and 0.1" in capsys.readouterr().err


def test_figures_are_saved_with_names_as_they_are_spelled(reported):
    figures = reported(Finished(200)) / "figures"
    words = {
        path.stem: set(ElementTree.parse(path).getroot().itertext()) for path in figures.iterdir()
    }
    assert words.keys() == {"surface", "network", "hierarchy", "degrees", "qq", "fit", "partners"}
    assert {"$x$", "</script>", "=1+1"} <= words["hierarchy"] & words["partners"]


def test_figures_of_the_user_are_not_replaced(cotf, reported, tmp_path):
    own = tmp_path / "figures" / "umap.pdf"
    own.parent.mkdir()
    own.write_text("mine")
    assert cotf("report", reported(Finished(0)), "--outdir", tmp_path) == 2
    assert own.read_text() == "mine"


def test_methods_give_the_settings_and_cite_only_what_was_used(report, demo):
    by_test, by_paper = prose(demo), report(20, method="paper")
    assert "40 motifs from motifs.jaspar, by the scores and thresholds of MOODS [3]" in by_test
    assert "at p < 5e-05" in by_test
    assert "5 neural networks" in by_test
    assert "false discovery rate of 0.1 [1] with weighted" in by_test
    assert "Genovese" in by_test and "Castro-Mondragon" not in by_test
    assert "Castro-Mondragon" in by_paper and "Genovese" not in by_paper
    assert "negative-binomial" not in by_paper


def test_detectable_effect_is_found_four_times_in_five():
    random = np.random.default_rng(0)
    z = random.normal(size=(1000, 500))
    z[:, 0] += detectable_effect(0.25, n_tests=500, fdr=0.1) / 0.25
    found = [q_values(p)[0] < 0.1 for p in 2 * stats.norm.sf(np.abs(z))]
    assert np.mean(found) == pytest.approx(0.8, abs=0.04)


def test_half_the_detectable_effect_takes_four_times_the_cells():
    p = 2 * stats.norm.sf(detectable_effect(1, 500, 0.1) / 2)
    assert times_more_cells([p], 500, 0.1) == pytest.approx([4])


def test_qq_plot_of_a_million_even_p_values_is_a_short_diagonal():
    expected, observed = qq_points(Histogram(np.split(np.arange(1, 10**6) / 10**6, 3)))
    assert len(expected) <= 300
    assert observed[0] == pytest.approx(6)
    assert observed == pytest.approx(expected, abs=0.001)


@pytest.mark.parametrize(
    ("facts", "told"),
    [({}, "starts nearest, within 100,000 bp"), ({"paired_cells": 9}, "500,000 bp by the corr")],
)
def test_methods_say_how_peaks_were_linked(cotf, reported, tmp_path, facts, told):
    with step("link", tmp_path, LinkSettings()):
        journal.note(**facts)
    assert cotf("report", reported(Finished(0)), tmp_path, "--outdir", tmp_path) == 0
    assert told in prose(tmp_path)


@pytest.mark.parametrize(("q", "told"), [(0.5, "none is"), (0.01, "1 is")])
def test_chip_confirms_the_sites_only_if_a_pair_is_enriched(cotf, reported, tmp_path, q, told):
    with step("chip", tmp_path, Settings()) as folder:
        write_table(CHIP, filled(CHIP, pd.DataFrame({"tf_a": ["A"], "tf_b": "B", "q": q})), folder)
    assert cotf("report", reported(Finished(0)), tmp_path, "--outdir", tmp_path) == 0
    assert f"Of 1 pair with data on both TFs, {told} co-enriched" in prose(tmp_path)
    assert ("That confirms the sites" in prose(tmp_path)) == (q < 0.1)
