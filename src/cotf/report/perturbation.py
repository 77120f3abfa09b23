"""The report's section on knock-outs and over-expression."""

from functools import partial

import pandas as pd
from matplotlib.axes import Axes

from cotf.errors import examples
from cotf.report.page import BLUE, GREY, INK, Block, Listing, Plot, Section, count
from cotf.report.results import Results
from cotf.tables.perturbation import EXPERIMENTS, PERTURBATIONS

_CHANGES = ("change", "spread", "sum_of_singles", "interaction")


def section(results: Results) -> Section:
    changes, ranked = (results.validation("perturb", it) for it in (PERTURBATIONS, EXPERIMENTS))
    taken = "perturb" in results.folders
    blocks = (_named(changes) if len(changes) else []) + (_ranked(ranked) if taken else [])
    if (len(changes) or len(ranked)) and results.record["facts"]["prepare"].get("pooled"):
        blocks.append(
            "The cells were shallow enough to be pooled. Noise in the TFs' counts then shrinks "
            "every predicted change, so read their signs and order, not their sizes."
        )
    return Section("Knock-outs and over-expression", blocks)


def _named(changes: pd.DataFrame) -> list[Block]:
    rows = changes[changes.n_tfs == changes.n_tfs.max()]
    rows = rows.loc[rows.change.abs().sort_values(ascending=False, kind="stable").index]
    first = rows.iloc[0]
    told = (
        f"The nets predict each target's change in log level if you {_experiment(first)}. A "
        "target that is a TF passes its change on once; all other TFs stay as they were."
    )
    if first.outside:
        told += (
            f" Of the perturbed samples, {1 - first.support:.0%} lie outside the range of the "
            "data, so the sizes are extrapolated."
        )
    if first.look_alikes:
        alike = examples(first.look_alikes.split(","))
        told += f" The nets may have credited an effect to the wrong TF: {alike} can stand in."
    shown = ["gene", "change", "spread", "sites"]
    shown += ["sum_of_singles", "interaction"] * int(first.n_tfs > 1)
    shown += ["q", "called"] * int(first.n_tfs == 2)
    rounded = rows.round(dict.fromkeys(_CHANGES, 3))
    listing = Listing(_spelled(rounded[shown]), f"The largest changes ({PERTURBATIONS.file}).", 10)
    if first.n_tfs == 1:
        return [told, listing]
    caption = (
        "Each target's change against the sum of the single changes, with the spread across its "
        "nets. Only a call shows that a departure from the line is more than independence gives."
    )
    return [told, Plot.on_axes(partial(draw_perturbation, rows=rows), caption, (4.6, 3.8)), listing]


def _ranked(ranked: pd.DataFrame) -> list[Block]:
    if not (n_called := (ranked.n_called > 0).sum()):
        return ["No pair is called, so no experiment is proposed."]
    ranked = ranked[(ranked.n_called > 0) & (ranked.score > 0)]
    if ranked.empty:
        return ["For no called pair do the nets predict more than the sum of its single changes."]
    told = (
        f"For {len(ranked):,} of {count(n_called, 'called pair')}, this is the experiment in which "
        "the double perturbation should depart most from the two single ones, over its targets."
    )
    shown = ranked[["rank"]].assign(
        experiment=[_experiment(row) for row in ranked.itertuples()],
        score=ranked.score,
        q=ranked.q,
        targets=[examples(genes.split(","), 3) for genes in ranked.targets],
        outside_the_data=ranked.outside,
    )
    return [told, Listing(_spelled(shown), f"Experiments worth doing ({EXPERIMENTS.file}).", 10)]


def _experiment(row: pd.Series) -> str:
    verbs = {"knock out": row.knocked_out, "over-express": row.over_expressed}
    return " and ".join(f"{verb} {tfs.replace(',', ' + ')}" for verb, tfs in verbs.items() if tfs)


def _spelled(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename(columns=lambda name: name.replace("_", " "))


def draw_perturbation(axes: Axes, rows: pd.DataFrame) -> Axes:
    """The rows of one joint perturbation in `perturbations.tsv`, against the sum of the singles."""
    axes.axline((0, 0), slope=1, color=INK, lw=0.7)
    for called, some in rows.groupby("called"):
        colour, label = (BLUE, "called to cooperate") if called else (GREY, "other targets")
        style: dict = {"fmt": "o", "ms": 3.5, "lw": 0.8, "rasterized": len(some) > 1000}
        axes.errorbar(
            some.sum_of_singles, some.change, some.spread, color=colour, label=label, **style
        )
    axes.set(xlabel="sum of the single changes", ylabel="change from all together")
    if rows.called.any():
        axes.legend(reverse=True)
    return axes
