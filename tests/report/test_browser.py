"""The report as a reader uses it, in headless Chromium."""

import shutil

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from benchmarks.finished import TFS, Finished
from cotf.io.results import read_result
from cotf.tables.cooperation import INTERACTIONS, PAIRS
from cotf.tables.network import NETWORK
from cotf.tables.regions import TARGETS
from cotf.tables.validation import VERDICTS
from tests.report.region_run import GENES, GROUPS, RegionRun

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
LISTED = "#pairs > div:first-child tbody tr"


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def visit(browser):
    """Open a folder's report. Any console message, error or request fails the test."""
    page, faults = browser.new_page(), []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("request", lambda sent: sent.url.endswith("/report.html") or faults.append(sent.url))

    def go(folder):
        page.goto((folder / "report.html").as_uri())
        return page

    yield go
    page.close()
    assert faults == []


def search(page, text):
    page.fill("#search", text)
    return page.inner_text("#card")


def column(page, rows, number=1):
    return page.locator(f"{rows} td:nth-child({number})").all_inner_texts()


def test_reader_finds_a_planted_pair_and_its_targets(visit, demo):
    calls, page = read_result(INTERACTIONS, demo).query("called"), visit(demo)
    a, b = calls.value_counts(["tf_a", "tf_b"]).idxmax()
    own = calls.query("tf_a == @a and tf_b == @b").sort_values("q")
    search(page, b.lower())
    assert all(b in pair for pair in column(page, LISTED))
    page.locator(LISTED, has_text=f"{a} + {b}").click()
    assert f"Called on {len(own)} of" in page.inner_text("#card")
    genes = column(page, "#card tbody tr")
    assert set(genes) <= set(own.gene)
    page.locator("#card tbody tr").nth(1).click()
    assert f"How {genes[1]} responds" in page.inner_text("#target")
    assert page.get_by_label("Response surface").locator("rect").count() == 16
    assert page.locator(".track .tf-a").count() and page.locator(".track .tf-b").count()
    assert f"How {genes[1]} responds" in search(page, genes[1])
    for text in (f"{a} {genes[1]}", f"{b} with {a} on {genes[1]}"):
        assert f"How {genes[1]} responds" in search(page, text)
    assert search(page, f"{a} {b} OTHER001").startswith("No pair found")


def test_table_sorts_and_turns_its_pages(visit, demo):
    page, sizes = visit(demo), sorted(read_result(PAIRS, demo).n_genes, reverse=True)
    page.get_by_role("button", name="Genes", exact=True).click()
    first = column(page, LISTED, 5)
    page.locator("#pairs").get_by_role("button", name="Next").first.click()
    assert list(map(int, first + column(page, LISTED, 5))) == sizes[: 2 * len(first)]
    page.get_by_role("button", name="Genes").first.click()
    assert int(column(page, LISTED, 5)[0]) == sizes[-1]


def test_network_and_hierarchy_follow_the_readers_choice(visit, demo):
    calls, page = read_result(NETWORK, demo), visit(demo)
    tf = pd.read_csv(demo / "hierarchy.tsv", sep="\t").iloc[0]
    calls = calls[calls.test != "regions"]
    around = calls[(calls[["gene", "tf_a", "tf_b"]] == tf.tf).any(axis=1)]
    page.select_option("#network select", tf.tf)
    assert page.locator("#network .edge").count() == len(around)
    pair = " + ".join(around.iloc[-1][["tf_a", "tf_b"]])
    page.locator("#network").get_by_text(pair, exact=True).click()
    assert page.inner_text("#card h3").startswith(pair)
    page.locator("#hierarchy").get_by_role("button", name=tf.tf).click()
    assert page.locator("#hierarchy path").count() == tf.in_degree + tf.out_degree


def test_crowded_hierarchy_shows_the_neighbours_of_any_tf(visit, reported):
    tfs = tuple(f"T{number:02}" for number in range(60))
    folder = reported(Finished(50, n_rows=200, tfs=tfs, targets=tfs[:10]))
    calls, page = read_result(NETWORK, folder), visit(folder)
    assert page.locator(".chip.top:visible").count() == 20
    tf = page.locator(".chip.top:not(:visible)").first.text_content()
    page.select_option("#hierarchy select", tf)
    targets = calls.gene[(calls.tf_a == tf) | (calls.tf_b == tf)]
    assert set(page.locator(".chip:visible").all_inner_texts()) == {tf, *targets}


def test_names_stay_text(visit, reported):
    page = visit(reported(Finished(10**6)))
    assert {tf for pair in column(page, LISTED) for tf in pair.split(" + ")} == set(TFS)
    assert search(page, "=1+1 </script>").startswith("</script> + =1+1")
    assert search(page, "nkx2.2, $x$").startswith("$x$ + NKX2-2")
    assert search(page, "NKX2-2::ENSG00000000001").startswith("$x$ + NKX2-2")
    for gene in "MARCH1", "__proto__", "<!--":
        assert f"How {gene} responds" in search(page, gene)
    assert set(page.locator(".chip").all_inner_texts()) == set(TFS)


def test_page_says_why_a_pair_was_not_tested(visit, reported):
    page = visit(reported(Finished(0)))
    reasons = {
        "weak": "WEAK is too weakly expressed",
        "ABSENT": "not in the expression file",
        "ACTB": "has no motif",
        "SITELESS": "SITELESS has no site",
        "APART": "holds non-overlapping sites of the two",
        "TYPO": "Check the spelling",
        "$x$": "not tested against itself",
    }
    for other, reason in reasons.items():
        told = search(page, f"$x$ {other}")
        assert told.startswith("Not tested") and reason in told
    assert "ACTB has no linked peak" in search(page, "actb")
    assert "not called" in search(page, "$x$ =1+1")
    assert "co-binding test" in search(visit(reported(Finished(20, "paper"))), "$x$ APART")


@pytest.mark.parametrize("run", [Finished(0), Finished(20, "paper"), Finished(n_rows=0)])
def test_any_run_fits_a_phone_and_shows_no_placeholder(visit, reported, run):
    page = visit(reported(run))
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    text = page.inner_text("main")
    assert page.inner_text("#card")
    assert not any(word in text for word in ("undefined", "null", "NaN", "[object"))


def test_verdicts_name_their_test_with_or_without_scripts(browser, visit, demo):
    best, page = read_result(VERDICTS, demo).iloc[0], visit(demo)
    titles = page.locator("#pairs table").first.locator("th").all_inner_texts()
    row = dict(zip(titles, page.locator(LISTED).first.locator("td").all_inner_texts(), strict=True))
    assert (row["Pair"], row["Verdict"]) == (f"{best.tf_a} + {best.tf_b}", best.verdict)
    assert (row["Carried by"], row["Co-binding"], row["ChIP"]) == (best.carried_by, "no", "–")
    plain = browser.new_page(java_script_enabled=False)
    plain.goto(page.url)
    told = "\t".join(best[["tf_a", "tf_b", "verdict", "carried_by"]])
    assert told in plain.inner_text("#pairs")
    plain.close()


def search_regions(page, text):
    page.fill("#region-search", text)
    return page.inner_text("#region-card")


def test_reader_goes_from_a_cell_type_to_a_planted_pair_and_its_genes(visit, demo):
    pair, page = read_result(TARGETS, demo).query("gene != '' and score > 0").iloc[0], visit(demo)
    label = f"{pair.tf_a} + {pair.tf_b}"
    targets = read_result(TARGETS, demo).query("tf_a == @pair.tf_a and tf_b == @pair.tf_b")
    page.locator("#groups").get_by_role("button", name=pair.group).click()
    assert {pair.tf_a, pair.tf_b} <= set(column(page, "#group tbody tr"))
    assert f"Top targets: {pair.gene}" in page.inner_text("#group")
    search_regions(page, "nothing")
    page.locator("#group").get_by_role("button", name=label).click()
    assert page.inner_text("#region-card h3") == f"{label} synergy"
    assert column(page, "#region-card tbody tr", 2) == targets.peak.head(10).tolist()


def test_pairs_across_regions_are_found_by_family_gene_and_group(visit, reported):
    page, rows = visit(reported(RegionRun(2))), "#region-pairs > div:first-of-type tbody tr"
    assert page.locator("#groups .chip").all_inner_texts() == list(GROUPS)
    assert "COUSIN" in page.inner_text("#group")
    for text in ("cousin </script>", "ENSG00 with </script>", "<b>A cell"):
        told = search_regions(page, text)
        assert told.startswith("$x$ + </script>") and column(page, rows) == ["$x$ + </script>"]
    assert "do more than" in told and "RNA follows" in told and "4 target genes" in told
    bars = page.get_by_label("Response with neither").locator("text").all_text_contents()
    assert [it for it in bars if it[0].isdigit()] == ["0.00", "0.20", "0.30", "0.90", "0.50"]
    for gene in GENES[:3]:
        search_regions(page, gene)
        assert column(page, "#region-card tbody tr") == [gene]
    told = search_regions(page, "T, naive")
    assert "do less than" in told and "is not shown to follow" in told
    reasons = {
        "=1+1 NKX2.2": "Tested and not called",
        "IDLE": "IDLE is in no tested pair",
        "UNMOVED": "not a target of a called pair",
        "$1$": "No called pair acts most in $1$",
        "COUSIN $x$": "No pair on this page has all of these",
    }
    for text, reason in reasons.items():
        assert reason in search_regions(page, text)


@pytest.mark.parametrize(
    "run", [RegionRun(4), RegionRun(0, n_drivers=0), RegionRun(testable="drivers")]
)
def test_any_run_across_regions_fits_a_phone_and_shows_no_placeholder(visit, reported, run):
    page = visit(reported(run))
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert not any(word in page.inner_text("main") for word in ("undefined", "null", "NaN"))
