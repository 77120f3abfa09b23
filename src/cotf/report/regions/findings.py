"""What the test across regions found, in plain words."""

from functools import partial
from typing import Any

import pandas as pd

from cotf.errors import examples
from cotf.report.page import Block, Lead, Listing, Numbers, Plot, Points, Section, Widget, count
from cotf.report.regions.overview import draw_overview, overview_size
from cotf.report.regions.results import Regions

_NAMED_PAIRS, _NAMED_GENES, _NAMED_DRIVERS, _NAMED_GROUPS = 5, 5, 4, 3
_PAIR_COLUMNS = ["tf_a", "tf_b", "group", "kind", "effect", "q", "n_regions", "evidence", "spacing"]


def findings(regions: Regions) -> list[Block]:
    if regions.drivers.empty:
        return [Lead(why_not_tested(regions))]
    noun = regions.group_noun
    numbers = {
        f"{regions.unit}s": regions.facts["regions"],
        f"{noun}s": len(regions.groups),
        "driver families": regions.drivers["tf"][regions.drivers["called"]].nunique(),
        "pairs tested": len(regions.pairs),
        "pairs called": len(regions.calls),
    }
    blocks: list[Block] = [Lead(" ".join(_headlines(regions))), Numbers(numbers)]
    if numbers["driver families"] or len(regions.calls):
        blocks.append(_overview(regions))
    if len(regions.calls):
        best = regions.calls.head(_NAMED_PAIRS).itertuples()
        blocks.append(Points([_described(pair, regions) for pair in best]))
    return [
        *blocks,
        f"A driver is a TF whose sites go with the {regions.measure} of {regions.unit}s in one "
        f"{noun} against the others. A pair cooperates when {regions.unit}s with sites of both "
        "TFs respond otherwise than the two single effects predict. Sites identify a family of "
        "TFs, and the name is that of its likeliest member. Both are associations in observational "
        "data: they say which experiment to do, and do not replace it.",
    ]


def why_not_tested(regions: Regions) -> str:
    return f"The test across regions could not run. {regions.facts['not_tested']}"


def by_group(regions: Regions) -> Section:
    title = f"By {regions.group_noun}"
    if regions.calls.empty and not regions.drivers["called"].any():
        return Section(title, [])
    rows = []
    for group in regions.groups:
        calls = regions.calls[regions.calls["group"] == group]
        pairs = (_with_genes(pair) for pair in calls.itertuples())
        rows.append((group, examples(_drivers_of(group, regions)), "; ".join(pairs)))
    frame = pd.DataFrame(rows, columns=[regions.group_noun, "drivers", "pairs (top targets)"])
    plain = Listing(frame, "From drivers.tsv, region_pairs.tsv and targets.tsv.", len(frame))
    return Section(title, [Widget("groups", plain)])


def pair_section(regions: Regions) -> Section:
    title = "Pairs across regions"
    if regions.pairs.empty:
        return Section(title, [])
    told = (
        "Choose a pair to see its response, evidence and targets. A TF also finds the pairs of its "
        "family, and a gene finds the called pairs that have it as a target."
    )
    plain = Listing(regions.pairs[_PAIR_COLUMNS], "From region_pairs.tsv.")
    return Section(title, [told, Widget("region-pairs", plain)])


def checks(regions: Regions) -> list[Block]:
    """What speaks for or against the calls, beyond their q."""
    if regions.drivers.empty:
        return []
    donors, checked = regions.facts["donors"], regions.calls["rna_q"].dropna()
    told = [
        f"Across regions, the replicates are the {regions.unit}s.",
        f"A call must also hold across {donors} donors, batches or sets of them."
        if donors > 1
        else "There are no donors or batches to compare, so a call may be peculiar to this sample.",
    ]
    if len(checked):
        told.append(
            f"The linked genes' RNA, which is independent evidence, follows for "
            f"{(checked < regions.fdr).sum():,} of {count(len(checked), 'called pair')} that could "
            "be checked."
        )
    elif len(regions.calls) and not regions.of_genes:
        told.append(
            "No called pair could be checked against RNA. That takes expression in the same "
            "groups, and links to some hundreds of genes."
        )
    return [" ".join(told)]


def _headlines(regions: Regions) -> list[str]:
    calls, rate = regions.calls, f"a false discovery rate of {regions.fdr * 100:g}%"
    told = []
    for group in regions.asked_for:
        own = [_named(pair) for pair in calls[calls["group"] == group].itertuples()]
        drivers = _drivers_of(group, regions)
        found = f"{_called(drivers, 'driver')}, and {_called(own, 'pair')}"
        told.append(f"In {regions.spoken(group)}, {found}.")
    if regions.pairs.empty:
        told.append(f"No pair could be tested across regions. {regions.facts['not_tested']}")
    elif calls.empty:
        told.append(
            f"Across regions, no pair is called among the {len(regions.pairs):,} tested, at "
            f"{rate}. Either none cooperates, or these data are too thin to show it."
        )
    else:
        best = next(calls.nsmallest(1, "p").itertuples())
        some, which = ("s", ":") if len(calls) == 1 else ("", ". The best supported is")
        told.append(
            f"Across regions, {count(len(calls), 'TF pair')} cooperate{some} at {rate}{which} "
            f"{_named(best)} in {regions.spoken(best.group)}."
        )
    if not regions.drivers["called"].any():
        told.append("No single TF is called as a driver.")
    elif len(regions.raising) and not regions.asked_for:
        first = regions.raising.drop_duplicates("group").drop_duplicates("tf").head(_NAMED_GROUPS)
        names = ", ".join(first["tf"] + " in " + first["group"].map(regions.spoken))
        told.append(f"The strongest driver{' is' if len(first) == 1 else 's are'} {names}.")
    return told


def _called(names: list[str], noun: str) -> str:
    if len(names) < 2:
        return f"the one {noun} is {names[0]}" if names else f"no {noun} is called"
    return f"the {noun}s are {examples(names, _NAMED_DRIVERS)}"


def _overview(regions: Regions) -> Plot:
    tables = {"drivers": regions.drivers, "pairs": regions.pairs}
    noun = regions.group_noun
    caption = (
        f"The leading drivers and the pairs of each {noun}. Orange: {regions.unit}s with the TF's "
        f"sites have higher {regions.measure} there than in the average {noun}; blue: lower."
    )
    if len(regions.calls):
        caption += " A pair stands where it acts most."
    if (regions.calls["effect"] < 0).any():
        caption += " “Less” marks two sites that do less than their single effects predict."
    return Plot.on_axes(partial(draw_overview, **tables), caption, overview_size(**tables))


def _described(pair: Any, regions: Regions) -> str:
    how = "more" if pair.effect > 0 else "less"
    told = (
        f"{_named(pair)} in {regions.spoken(pair.group)}: {pair.kind} (q = {pair.q:.2g}). "
        f"In {count(pair.n_regions, regions.unit)}, the two sites do {how} than their "
        "single effects predict"
    )
    if pair.spacing:
        told += f", when arranged as {pair.spacing}"
    elif pair.evidence == "near":
        told += ", when they lie close together"
    if pair.rna_q < regions.fdr:
        told += ", and the linked genes' RNA follows"
    return told + (f". Top targets: {examples(pair.genes, _NAMED_GENES)}." if pair.genes else ".")


def _drivers_of(group: str, regions: Regions) -> list[str]:
    return regions.raising["tf"][regions.raising["group"] == group].tolist()


def _named(pair: Any) -> str:
    return f"{pair.tf_a} + {pair.tf_b}"


def _with_genes(pair: Any) -> str:
    return _named(pair) + (f" ({examples(pair.genes, _NAMED_GENES)})" if pair.genes else "")
