"""The sections of the report that rest on the test across cells."""

from collections.abc import Callable
from functools import partial

from cotf.report import figures, grammar, perturbation, triples, verdicts
from cotf.report.page import Plot, Section, Widget
from cotf.report.results import Results

# The further questions, by the step that answers each.
QUESTIONS: dict[str, Callable[[Results], Section]] = {
    "triples": triples.section,
    "perturb": perturbation.section,
    "grammar": grammar.section,
}


def sections(results: Results) -> list[Section]:
    return [part(results) for part in (verdicts.section, _network, _hierarchy, *QUESTIONS.values())]


def _network(results: Results) -> Section:
    if results.calls.empty:
        return Section("Network", [])
    draw = partial(figures.draw_network, calls=results.calls)
    return Section(
        "Network",
        [
            "Each line is a call, from a pair to its target. Choose a pair or a line to see its "
            "evidence, and a gene to centre the network on it.",
            Widget("network"),
            Plot.on_axes(draw, "The best pairs and their targets.", (9, 3.8), folded=True),
        ],
    )


def _hierarchy(results: Results) -> Section:
    tfs = results.hierarchy
    if tfs.empty:
        told = ["No pair is called on a gene that is itself a TF, so there is no hierarchy."]
        return Section("Hierarchy", told if len(results.calls) else [])
    levels = partial(figures.draw_hierarchy, tfs=tfs, calls=results.calls)
    degrees = partial(figures.draw_degrees, tfs=tfs)
    return Section(
        "Hierarchy",
        [
            "Some targets are TFs themselves. A TF at the top regulates more TFs than regulate it, "
            "and one at the bottom fewer. A TF that was not modelled as a target can only be at "
            "the top. An arrow points to the target.",
            Widget("hierarchy"),
            Plot.on_axes(levels, "The most connected TFs of each level.", (9, 3), folded=True),
            Plot.on_axes(degrees, "Out-degree against in-degree.", (4.6, 3.2), folded=True),
        ],
    )
