"""The sections of the report that rest on the test across cells."""

from collections.abc import Callable
from functools import partial

from cotf.report import figures, grammar, perturbation, triples
from cotf.report.page import Plot, Section, Widget
from cotf.report.results import Results

# The further questions, by the step that answers each.
QUESTIONS: dict[str, Callable[[Results], Section]] = {
    "triples": triples.section,
    "perturb": perturbation.section,
    "grammar": grammar.section,
}


def network(results: Results) -> Section:
    if results.calls.empty:
        return Section("Network", [])
    draw = partial(figures.draw_network, calls=results.calls)
    return Section(
        "Network",
        [
            "Each line is a call across cells, from a pair to its target. Choose a pair or a line "
            "to see its evidence, and a gene to centre the network on it.",
            Widget("network"),
            Plot.on_axes(draw, "The best pairs and their targets.", (9, 3.8), folded=True),
        ],
    )
