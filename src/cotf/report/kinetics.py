"""The report of `cotf logictrn`."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cotf.kinetics.logics import formula
from cotf.kinetics.summaries import settled
from cotf.report.page import (
    BLUE,
    GREY,
    INK,
    RED,
    Block,
    Lead,
    Listing,
    Numbers,
    Plot,
    Section,
    count,
)
from cotf.tables import Table
from cotf.tables import kinetics as declared

TITLE = "Regulatory logics"
_CURVES, _DRAWN_LOGICS = 9, 12
_RATES = ["decay", "strength", "max_rate", "delay"]

Tables = Mapping[Table, pd.DataFrame]


def sections(tables: Tables, method: str, fdr: float) -> list[Section]:
    logics = _with_formulas(settled(tables[declared.LOGICS], method))
    called = logics[logics["logic"] != "none"].sort_values(["confidence", "r2"], ascending=False)
    found = [Section("Findings", _findings(logics, called, method))]
    if len(called):
        found += [
            Section("The logic network", _network(called)),
            Section("Curves and kinetics", _kinetics(called, tables[declared.CURVES])),
            Section("Simulated knock-outs", _knock_outs(tables[declared.KNOCK_OUTS])),
        ]
    if declared.STAGE_LOGICS in tables:
        found.append(Section("Stages", _stages(settled(tables[declared.STAGE_LOGICS], method))))
    if declared.LOGIC_ENRICHMENT in tables:
        tests = _with_formulas(tables[declared.LOGIC_ENRICHMENT])
        shown = tests[["gene_set", "formula", "n_targets", "n_both", "expected", "p", "q"]]
        found.append(Section("Gene sets", _tests(shown, "overlaps of a logic and a set", fdr)))
    if declared.KNOCK_DOWN_ANOVA in tables:
        tests = tables[declared.KNOCK_DOWN_ANOVA]
        found.append(Section("Knock-down check", _tests(tests, "comparisons of two logics", fdr)))
    return found


def _with_formulas(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(formula=list(map(formula, rows["logic"], rows["tf_a"], rows["tf_b"])))


def _findings(logics: pd.DataFrame, called: pd.DataFrame, method: str) -> list[Block]:
    verdicts = logics["verdict"].value_counts()
    clear, ambiguous, unexplained = (
        verdicts.get(v, 0) for v in ("clear", "ambiguous", "unexplained")
    )
    numbers = {
        "genes": len(logics),
        "with a clear logic": clear,
        "with several possible logics": ambiguous,
        "explained by no TF": unexplained,
        "not fitted": len(logics) - clear - ambiguous - unexplained,
    }
    lead = f"The data single out one logic for {clear:,} of {count(len(logics), 'gene')}."
    meaning = (
        "A confidence is the probability of the logic, if the gene follows the kinetic equation "
        "of one of its TFs' logics or of none. A logic is clear from 0.8. "
    )
    if method == "paper":
        lead = (
            f"The paper's method gives a logic to {len(called):,} of {count(len(logics), 'gene')}."
        )
        meaning = "Its confidences rank a gene's logics; they are not probabilities. "
    if not logics["r2"].count():
        return [
            Lead("No gene could be fitted, so no logic is named."),
            Numbers(numbers),
            "A gene and one of its TFs must both change with time, beyond what a shuffled order "
            "gives. The last section says what was left out, and why. Check the times.",
        ]
    shown = called[["gene", "formula", "confidence", "r2", "alternatives"]]
    return [
        Lead(lead),
        Numbers(numbers),
        meaning + "A fit to a time course is an association: a TF whose level moves like the true "
        "regulator's can take its place. More time points, or a perturbation, tell logics apart.",
        *[Listing(shown, "The surest logics. logics.tsv has every gene.", 15)][: len(shown)],
    ]


def _network(called: pd.DataFrame) -> list[Block]:
    by_logic = called.groupby(["formula", "logic", "tf_a", "tf_b"], as_index=False)["confidence"]
    logics = by_logic.agg(genes="size", expected_right="sum")
    top = logics.sort_values("genes", ascending=False, kind="stable").head(_DRAWN_LOGICS)
    caption = "The commonest logics, their TFs and their numbers of genes. Orange lines repress."
    return [
        Plot(partial(_draw_network, top), caption, (7.5, 1.2 + 0.24 * len(top))),
        "To see the whole network, import logic_network.tsv into Cytoscape "
        "(File > Import > Network from File).",
    ]


def _draw_network(logics: pd.DataFrame, figure: Figure) -> None:
    wiring, bars = figure.subplots(1, 2, width_ratios=(1, 1.3), sharey=True)
    tfs = sorted({*logics["tf_a"], *logics["tf_b"]} - {""})
    heights = dict(zip(tfs, np.linspace(0, len(logics) - 1, len(tfs)), strict=True))
    for row, logic in enumerate(logics.itertuples()):
        for tf, represses in ((logic.tf_a, False), (logic.tf_b, logic.logic == "not")):
            if tf:
                wiring.plot([0, 1], [heights[tf], row], color=RED if represses else GREY, lw=1)
    for tf, height in heights.items():
        wiring.plot(0, height, "o", color=INK)
        wiring.annotate(
            tf, (0, height), (-8, 0), textcoords="offset points", ha="right", va="center"
        )
    wiring.set_axis_off()
    rows = range(len(logics))
    bars.barh(rows, logics["genes"], color=GREY, label="called")
    bars.barh(rows, logics["expected_right"], color=BLUE, label="weighted by confidence")
    bars.set_yticks(rows, logics["formula"])
    bars.tick_params(labelleft=True)
    bars.set(xlabel="genes", ylim=(len(logics) - 0.4, -0.6))
    bars.locator_params(axis="x", integer=True)
    figure.legend(loc="outside upper right", ncols=2)


def _kinetics(called: pd.DataFrame, curves: pd.DataFrame) -> list[Block]:
    top = called.head(_CURVES)
    rates = called[_RATES].astype(float)
    summary = {"parameter": _RATES, "genes where fixed": rates.count(), "median": rates.median()}
    caption = "The surest genes: their values and the fitted curve. curves.tsv has all."
    return [
        Plot(partial(_draw_curves, top, curves), caption, (7.5, 1.8 * -(-len(top) // 3))),
        Listing(pd.DataFrame(summary), "Parameters, in the unit of the time points."),
        Listing(
            called[["gene", "formula", *_RATES]], "By gene. A dash is undetermined.", folded=True
        ),
    ]


def _draw_curves(genes: pd.DataFrame, curves: pd.DataFrame, figure: Figure) -> None:
    for at, gene in enumerate(genes.itertuples(), 1):
        axes = figure.add_subplot(-(-len(genes) // 3), 3, at)
        draw_curve(axes, curves[curves["gene"] == gene.gene])
        axes.set_title(f"{gene.gene}: {gene.formula}", fontsize=8, loc="left")
    figure.supxlabel("time", fontsize=9)


def draw_curve(axes: Axes, curve: pd.DataFrame) -> Axes:
    """One gene's rows of `curves.tsv`: its values, and the fitted curve."""
    axes.plot(curve["time"], curve["observed"], ".", color=GREY, markersize=4)
    axes.plot(curve["time"], curve["fitted"], color=BLUE)
    return axes


def _knock_outs(knock_outs: pd.DataFrame) -> list[Block]:
    ratios = knock_outs.groupby("knocked_out")["mean_ratio"]
    summary = ratios.agg(
        targets="size",
        halved=lambda ratio: (ratio <= 0.5).sum(),
        doubled=lambda ratio: (ratio >= 2).sum(),
    )
    return [
        "Each gene's fitted equation was run again without a TF. These are direct effects: the "
        "other TFs keep their measured levels.",
        Listing(summary.reset_index().sort_values("targets", ascending=False), "By TF."),
    ]


def _stages(stages: pd.DataFrame) -> list[Block]:
    called = _with_formulas(stages[stages["logic"] != "none"])
    if called.empty:
        return ["No gene has a clear logic in any stage."]
    genes = pd.crosstab(called["formula"], called["stage"])
    genes = genes.loc[genes.sum(axis=1).sort_values(ascending=False, kind="stable").index]
    caption = "Genes of each logic in each stage. stage_networks.tsv has the networks."
    return [Listing(genes.reset_index(allow_duplicates=True), caption, _DRAWN_LOGICS)]


def _tests(tests: pd.DataFrame, what: str, fdr: float) -> list[Block]:
    passed = int((tests["q"] <= fdr).sum())
    return [
        f"Of {len(tests):,} {what}, {passed:,} pass a false discovery rate of {fdr:g}.",
        Listing(tests.sort_values("p", kind="stable"), "The smallest p-values.", 15),
    ]
