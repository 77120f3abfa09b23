"""Each pair's verdict, with the test that carries it and the evidence on it side by side."""

from functools import partial

from cotf.data import PAIR
from cotf.io.key_tfs import unused_key_tfs
from cotf.report import figures
from cotf.report.explorer import MOST_PAIRS
from cotf.report.page import Block, Listing, Plot, Points, Section, Widget, count
from cotf.report.results import Results
from cotf.report.steps import Steps
from cotf.tables.network import KEY_PAIRS

_WITHOUT_SCRIPTS = [
    *(*PAIR, "verdict", "carried_by", "q", "n_targets", "sign", "sign_consistency"),
    *("cobinding_q", "spacing_q", "eqtl_q", "chip_q", "gate"),
]
_OF_REGIONS = [*PAIR, "verdict", "q", "sign", "n_targets", "support", "rna_q", "eqtl_q", "chip_q"]
_CAPTION = "From verdicts.tsv. A dash: not tested."
_CARRIERS = {"regions": "regions alone", "cells": "cells alone", "both": "both tests"}


def section(steps: Steps, cells: Results | None) -> Section:
    blocks = _explored(cells) if cells else _of_regions(steps)
    if steps.record["settings"].get("key_tfs"):
        blocks += _key_pairs(steps)
    return Section("Verdicts", blocks)


def _of_regions(steps: Steps) -> list[Block]:
    """The section on those pairs has the search, so a plain table serves here."""
    if "verdict" not in steps.folders:
        return []
    shown = steps.all_verdicts.query("verdict != 'unproven'")[_OF_REGIONS]
    return [_tally(steps), Listing(shown, _CAPTION)] if len(shown) else []


def _explored(results: Results) -> list[Block]:
    told = "Choose a pair to see its targets, data and sites. Type two TFs to look up any pair."
    if len(results.verdicts) > MOST_PAIRS:
        told += f" The best {MOST_PAIRS:,} are listed, and verdicts.tsv has all."
    if results.both_tests:
        told += " Unproven pairs that only the regions tested are listed with those, above."
    rows = results.all_verdicts if results.both_tests else results.verdicts
    top = Listing(rows[_WITHOUT_SCRIPTS], _CAPTION)
    blocks: list[Block] = [f"{_tally(results, results.both_tests)} {told}", Widget("pairs", top)]
    if len(results.calls):
        gene, *pair = results.calls.iloc[0][["gene", *PAIR]]
        draw = partial(figures.draw_surface, surface=results.responses.surface(gene, *pair))
        caption = f"The response of {gene} to {' and '.join(pair)}, as a figure."
        blocks.append(Plot.on_axes(draw, caption, (3.6, 3.4), folded=True))
    return blocks


def _key_pairs(steps: Steps) -> list[Block]:
    told = []
    for row in steps.validation("network", KEY_PAIRS).itertuples():
        how = f"called on {row.n_called:,} of {row.n_genes:,} genes"
        if row.test == "regions":
            how = "called" if row.q < steps.fdr else "not called"
            how += f" across regions (q = {row.q:.2g})"
        told.append(f"{row.tf}: {row.tf_a} with {row.tf_b}, {how}.")
    told += [f"{answer}." for answer in unused_key_tfs(steps.record)]
    return ["The best pair of each key TF:", Points(told)] if told else ["No key TF is in a pair."]


def _tally(steps: Steps, both_tests: bool = False) -> str:
    verdicts, carriers = steps.all_verdicts.verdict, steps.all_verdicts.carried_by.value_counts()
    shown = f"{(verdicts != 'unproven').sum():,} of {count(len(verdicts), 'candidate pair')}"
    if steps.by_paper:
        return f"The verdict is a top score for {shown}. That is a rank, with no error rate."
    told = [f"No pair has a q below {steps.fdr:g}, and other evidence cannot make up for that."]
    if (verdicts != "unproven").any():
        told = [
            f"Cooperation is shown for {shown}: those whose q is below {steps.fdr:g}. Such a pair "
            "is corroborated if evidence from other data supports it too; that holds for "
            f"{(verdicts == 'corroborated').sum():,}."
        ]
    if both_tests:
        told.append(
            "This q holds over both tests, which get half of the rate each, so a pair that is "
            "barely called by one may be unproven here."
        )
        by = [f"{carriers[it]:,} by {name}" for it, name in _CARRIERS.items() if it in carriers]
        told += [f"Carried: {', '.join(by)}."] if by else []
    return " ".join(told)
