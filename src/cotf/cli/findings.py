"""The last lines of a run: what was found, or that nothing was."""

import json
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from cotf.cli.left_out import NOT_ASKED
from cotf.io.key_tfs import unused_key_tfs
from cotf.io.region_calls import RegionCalls
from cotf.io.results import read_result
from cotf.tables.cooperation import PAIRS
from cotf.tables.network import KEY_PAIRS
from cotf.tables.validation import VERDICTS

# These keep the whole on one screen.
_WIDTH, _GROUPS, _DRIVERS, _PAIRS, _CELL_PAIRS = 100, 20, 5, 10, 5


def print_findings(folder: Path) -> None:
    record = json.loads((folder / "run.json").read_bytes())
    facts, settings = record["facts"], record["settings"]
    lines: list[str] = []
    if "region_tests" in facts:
        lines += _across_regions(RegionCalls(folder), facts["region_tests"], settings["fdr"])
    if "call" in facts:
        lines += _across_cells(folder, settings)
    elif (why := facts["verdict"].get("cell_test_left_out", NOT_ASKED)) != NOT_ASKED:
        lines.append(f"The test across cells was left out. {why}")
    if len(facts["verdict"]["tests"]) > 1:
        shown = sum(n for name, n in facts["verdict"]["pairs"].items() if name != "unproven")
        rate = f"{settings['fdr']:g}"
        lines.append(f"Pairs at q < {rate} over both tests together (verdicts.tsv): {shown:,}.")
    if settings.get("key_tfs"):
        lines += _key_tfs(folder, record)
    print()
    for line in lines:
        print(textwrap.fill(line, _WIDTH, subsequent_indent="    ", break_on_hyphens=False))
    print(f"The report is {folder / 'report.html'}")


def _across_regions(found: RegionCalls, facts: dict[str, Any], fdr: float) -> Iterator[str]:
    if found.drivers.empty:
        yield f"The test across regions was left out. {facts['not_tested']}"
        return
    yield f"Across {facts['regions']:,} {facts['regions_are']} in {len(facts['groups'])} groups:"
    leading = found.drivers[found.drivers["called"] & (found.drivers["effect"] > 0)]
    groups = leading.groupby("group", sort=False)["tf"].unique()
    yield "Top drivers (drivers.tsv):" if len(groups) else f"No driver is called at q < {fdr:g}."
    width = max(map(len, groups.index[:_GROUPS]), default=0)
    for group, tfs in groups.head(_GROUPS).items():
        yield f"  {group:<{width}}  {', '.join(tfs[:_DRIVERS])}"
    if len(groups) > _GROUPS:
        yield f"  and {len(groups) - _GROUPS:,} more groups"
    if found.pairs.empty:
        yield f"No pair was tested. {facts['not_tested']}"
        return
    yield _tally(len(found.called), len(found.pairs), f"called at q < {fdr:g} (region_pairs.tsv)")
    for pair in found.called.head(_PAIRS).itertuples():
        how = f"{pair.kind}, effect {pair.effect:+.2g}, q = {pair.q:.2g}"
        yield f"  {pair.tf_a} + {pair.tf_b} in {pair.group}: {how}"


def _across_cells(folder: Path, settings: dict[str, Any]) -> Iterator[str]:
    pairs, paper = read_result(PAIRS, folder), settings["method"] == "paper"
    called = pairs[pairs["n_called"] > 0 if paper else pairs["q"] < settings["fdr"]]
    what = "given a top score" if paper else f"called at q < {settings['fdr']:g}"
    yield f"Across cells: {_tally(len(called), len(pairs), f'{what} (pairs.tsv)', 'no')}"
    signs = read_result(VERDICTS, folder, ["tf_a", "tf_b", "sign"])
    for pair in called.head(_CELL_PAIRS).merge(signs).itertuples():
        genes = f"{pair.n_called:,} of {pair.n_genes:,} genes"
        how = filter(
            None, (pair.sign if pair.n_called else "", "" if paper else f"q = {pair.q:.2g}")
        )
        yield f"  {pair.tf_a} + {pair.tf_b} on {', '.join([genes, *how])}"


def _tally(called: int, tested: int, what: str, no: str = "No") -> str:
    if not called:
        return f"{no} pair is {what}; {tested:,} were tested."
    return f"{called:,} of {tested:,} pairs {'is' if called == 1 else 'are'} {what}:"


def _key_tfs(folder: Path, record: dict[str, Any]) -> Iterator[str]:
    yield "The best pair of each key TF (key_pairs.tsv):"
    for row in read_result(KEY_PAIRS, folder).itertuples():
        q = "" if pd.isna(row.q) else f", q = {row.q:.2g}"
        yield f"  {row.tf}: {row.tf_a} + {row.tf_b} across {row.test}{q}"
    yield from (f"  {answer}" for answer in unused_key_tfs(record))
