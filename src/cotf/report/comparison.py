"""The report of `cotf compare`."""

from functools import partial
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cotf.data import PAIR, ROW
from cotf.report.page import (
    BLUE,
    GREY,
    INK,
    PAGE,
    RED,
    Block,
    Lead,
    Links,
    Listing,
    Plot,
    Points,
    Section,
    count,
)
from cotf.tables.comparison import DIFFERENCES, GROUP_FOLDERS

TITLE = "Where TF pairs act differently"
_GROUPS = ["group_1", "group_2"]
_SHOWN = [*ROW, *_GROUPS, "effect_1", "effect_2", "difference", "difference_error", "q", "unit"]
_PANELS, _PANELS_A_ROW = 8, 4
_MOST_POINTS = 3000
_LONGEST_LABEL = 10

_READING = (
    "A pair's effect is its term in the target's log rate: positive when the two TFs together give "
    "more than the product of what each gives alone.",
    "Two groups are compared at the TF levels that both have, allowing for the depth of their "
    "counts. So these effects differ somewhat from those in a group's own report.",
    "A difference must stand out against the variation between donors, and the pair must "
    "cooperate in one of the two groups.",
    "A call in one group's report and none in another's is not a difference; and no call here does "
    "not show that the groups are alike.",
    "A pair is compared only between groups that express both TFs and the gene.",
)


def sections(
    groups: pd.DataFrame, differences: pd.DataFrame, effects: pd.DataFrame, fdr: float
) -> list[Section]:
    """From the three tables of a comparison; `differences` in the order of its file."""
    return [
        Section("Differences", _findings(differences, effects, fdr)),
        Section("Groups", _groups(groups)),
        Section("How to read this", [Points(_READING)]),
    ]


def _findings(differences: pd.DataFrame, effects: pd.DataFrame, fdr: float) -> list[Block]:
    if differences.empty:
        return [
            Lead("No difference is called."),
            "Of the genes and pairs that two groups share, none cooperates clearly enough in "
            "either to be compared. Each group's report says what it could have found.",
        ]
    calls, rate = differences[differences["called"]], f"at a false discovery rate of {fdr * 100:g}%"
    lead = f"No difference between the groups is called {rate}."
    if len(calls):
        pairs = count(len(calls.drop_duplicates(PAIR)), "pair")
        genes = count(calls["gene"].nunique(), "gene")
        lead = f"{count(len(calls), 'difference')} {rate}: {pairs} on {genes}."
    blocks: list[Block] = [Lead(lead)]
    if (differences["unit"] == "cell").any():
        blocks.append(
            "Rows whose unit is cell treat all cells as one donor's, and say nothing about other "
            "donors. If there are several, give --donor-column."
        )
    if len(calls):
        blocks.append(Listing(calls[_SHOWN], f"The calls, from {DIFFERENCES.file}."))
        best = calls.drop_duplicates([*PAIR, *_GROUPS]).head(_PANELS)
        blocks.append(
            Plot(
                partial(draw_donors, calls=best, effects=effects),
                "The first pairs, each on its clearest gene. A point is a donor, with its standard "
                "error; a line joins a donor's two groups, and a bar is the group's effect.",
                (7.5, 2.2 * -(-len(best) // _PANELS_A_ROW)),
            )
        )
    caption = "Each compared row. On the diagonal, a pair acts alike in the two groups."
    draw = partial(draw_effects, rows=differences.head(_MOST_POINTS))
    return [*blocks, Plot.on_axes(draw, caption, (4.2, 3.8))]


def _groups(groups: pd.DataFrame) -> list[Block]:
    sizes = groups.groupby("group", sort=False).agg(
        cells=("n_cells", "sum"), donors=("donor", "nunique"), folder=("folder", "first")
    )
    sizes["folder"] = f"{GROUP_FOLDERS}/" + sizes["folder"]
    return [
        Listing(sizes.reset_index(), "Each group has the results of an ordinary run.", len(sizes)),
        Links(
            {
                f"The report of {group}": f"{folder}/{PAGE}"
                for group, folder in sizes["folder"].items()
            }
        ),
    ]


def draw_donors(figure: Figure, calls: pd.DataFrame, effects: pd.DataFrame) -> None:
    """A panel for each of the calls."""
    panels = figure.subplots(-(-len(calls) // _PANELS_A_ROW), _PANELS_A_ROW, squeeze=False)
    for number, axes in enumerate(panels.flat):
        if number >= len(calls):
            axes.set_axis_off()
            continue
        _draw_call(axes, calls.iloc[number], effects.merge(calls.iloc[[number]][ROW + _GROUPS]))
    figure.supylabel("effect", size="medium")


def _draw_call(axes: Axes, call: pd.Series, donors: pd.DataFrame) -> None:
    side = (donors["group"] == call["group_2"]).astype(int)
    order = donors["donor"].rank(method="dense")
    donors = donors.assign(x=side + 0.5 * (order - order.mean()) / order.max())
    axes.axhline(0, color=GREY, linewidth=0.6)
    for _, own in donors.groupby("donor"):
        axes.plot(own["x"], own["effect"], color=GREY, linewidth=0.5)
    for number, colour in enumerate((BLUE, RED)):
        x, effect, error = donors.loc[side == number, ["x", "effect", "effect_error"]].to_numpy().T
        axes.errorbar(x, effect, error, fmt="o", color=colour, markersize=3, linewidth=0.7)
        axes.hlines(call[f"effect_{number + 1}"], number - 0.35, number + 0.35, color=INK)
    # A donor with a handful of cells would set the scale.
    precise = donors[
        donors["effect_error"] <= 3 * donors.groupby("group")["effect_error"].transform("min")
    ]
    ends = [
        0,
        *(precise["effect"] - precise["effect_error"]),
        *(precise["effect"] + precise["effect_error"]),
    ]
    axes.set(
        xlim=(-0.5, 1.5), ylim=(min(ends) - 0.1 * np.ptp(ends), max(ends) + 0.1 * np.ptp(ends))
    )
    axes.set_xticks([0, 1], short_labels(*call[_GROUPS]))
    axes.set_title(f"{call['tf_a']} and {call['tf_b']}\non {call['gene']}", size="medium")


def short_labels(*labels: str) -> list[str]:
    """Three short lines each. Labels that would read alike lose the words that they start with."""
    lines = partial(fill, width=_LONGEST_LABEL, max_lines=3, placeholder="…")
    if len(set(map(lines, labels))) == len(labels):
        return list(map(lines, labels))
    words = [label.split() for label in labels]
    alike = [len(set(place)) == 1 for place in zip(*words, strict=False)]
    shared = [*alike[:-1], False].index(False)
    return [lines("…" + " ".join(own[shared:])) for own in words]


def draw_effects(axes: Axes, rows: pd.DataFrame) -> None:
    """The second group's effect against the first's."""
    axes.axline((0, 0), slope=1, color=GREY, linewidth=0.6)
    for called, own in rows.groupby("called"):
        label, colour = ("called", RED) if called else ("not called", GREY)
        axes.plot(own["effect_1"], own["effect_2"], "o", color=colour, markersize=3, label=label)
    names = [rows[side].iloc[0] if rows[side].nunique() == 1 else side for side in _GROUPS]
    axes.set(xlabel=f"effect in {names[0]}", ylabel=f"effect in {names[1]}")
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
