"""The figures of `cotf run`. Each function draws on the axes that it is given, and returns them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.lines import Line2D
from matplotlib.text import Text

from cotf.data import PAIR
from cotf.network.pairs import by_member
from cotf.report.histogram import Histogram
from cotf.report.page import BLUE, GREEN, GREY, INK, ORANGE, RED
from cotf.report.surfaces import Surface

KIND_COLOURS = {"synergy": BLUE, "redundancy": GREEN, "antagonism": RED}
LEVEL_COLOURS = {"top": ORANGE, "middle": "#f7e8a4", "bottom": "white"}

_SHADES = LinearSegmentedColormap.from_list("shades", ["#f3f7fa", BLUE]).with_extremes(bad="white")
_QQ_POINTS = 300
# As much as a figure holds legibly.
_DRAWN_PAIRS, _DRAWN_GENES, _DRAWN_A_LEVEL, _DRAWN_PARTNERS = 10, 50, 10, 8


def draw_network(axes: Axes, calls: pd.DataFrame) -> Axes:
    """The first pairs of `calls` (gene, tf_a, tf_b, kind) above, and their targets below."""
    edges = calls[PAIR].drop_duplicates().head(_DRAWN_PAIRS).merge(calls)
    # The pairs take turns, so that one with many targets leaves room for the others.
    turns = edges.groupby(PAIR).cumcount().sort_values(kind="stable")
    edges = edges[edges.gene.isin(edges.gene[turns.index].unique()[:_DRAWN_GENES])]
    pairs = edges.tf_a + "\n" + edges.tf_b
    above = _spread(pd.Index(pairs.unique()))
    # A target goes under the middle of its pairs, which keeps crossings few.
    below = _spread(pairs.map(above).groupby(edges.gene).mean().sort_values(kind="stable").index)
    lines = [[(above[p], 1), (below[g], 0)] for p, g in zip(pairs, edges.gene, strict=True)]
    colours = [KIND_COLOURS.get(kind, GREY) for kind in edges.kind]
    axes.add_collection(LineCollection(lines, colors=colours, linewidths=1.1))
    for pair, x in above.items():
        _node(axes, pair, x, 1, "#e8f1f8")
    axes.plot(below, np.zeros(len(below)), "o", color=INK, markersize=4)
    for gene, x in below.items():
        _label(axes, gene, x, -0.05, rotation=90, va="top", style="italic")
    if kinds := [kind for kind in KIND_COLOURS if kind in set(edges.kind)]:
        keys = [Line2D([], [], color=KIND_COLOURS[kind]) for kind in kinds]
        axes.legend(keys, kinds, loc="upper center", ncols=len(kinds), frameon=False)
    return _bare(axes, -0.05, 1.3)


def draw_hierarchy(axes: Axes, tfs: pd.DataFrame, calls: pd.DataFrame) -> Axes:
    """The most connected TFs of each level of `hierarchy.tsv`, with an arrow to each target."""
    drawn, nodes = busiest_first(tfs).groupby("level").head(_DRAWN_A_LEVEL), {}
    for row, (level, colour) in enumerate(LEVEL_COLOURS.items()):
        axes.text(-0.01, -row, level, ha="right", va="center", color=GREY)
        for tf, x in _spread(pd.Index(drawn.tf[drawn.level == level])).items():
            nodes[tf] = _node(axes, tf, x, -row, colour)
    edges = by_member(calls[calls.gene.isin(drawn.tf)])[["tf", "gene"]].drop_duplicates()
    for tf, gene in edges[edges.tf.isin(drawn.tf)].itertuples(index=False):
        start, end = nodes[tf].get_position(), nodes[gene].get_position()
        # Within a row, an arrow bows over the TFs in between, by the same height at any length.
        bow = min(0.3, 0.06 / abs(start[0] - end[0])) if start[1] == end[1] else 0.04
        arrow: dict = {"arrowstyle": "-|>", "color": GREY, "connectionstyle": f"arc3,rad={bow}"}
        arrow |= {"patchA": nodes[tf].get_bbox_patch(), "patchB": nodes[gene].get_bbox_patch()}
        # After the boxes, which have no outline to stop at until they are drawn.
        axes.annotate("", end, start, arrowprops=arrow, zorder=4).set_in_layout(False)
    return _bare(axes, -2.4, 0.4)


def draw_degrees(axes: Axes, tfs: pd.DataFrame) -> Axes:
    """Out-degree against in-degree, for `hierarchy.tsv`. TFs that coincide make a larger dot."""
    for level, colour in LEVEL_COLOURS.items():
        dots = tfs[tfs.level == level].value_counts(["in_degree", "out_degree"]).reset_index()
        sizes = 30 * np.sqrt(dots["count"])
        axes.scatter(dots.in_degree, dots.out_degree, sizes, colour, edgecolors=INK, lw=0.6)
    keys = [Line2D([], [], ls="", marker="o", mfc=fill, mec=INK) for fill in LEVEL_COLOURS.values()]
    axes.legend(keys, list(LEVEL_COLOURS), loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    axes.set(xlabel="TFs that regulate it (in-degree)", ylabel="TFs it regulates (out-degree)")
    axes.locator_params(integer=True)
    return axes


def draw_surface(axes: Axes, surface: Surface) -> Axes:
    """A gene's rate in groups of cells, by the levels of two TFs."""
    labels = np.char.add(np.char.mod("%.2f", surface.rates), np.char.mod("\nn=%d", surface.cells))
    _heat_map(axes, surface.rates, labels)
    axes.set_yticks(range(len(surface.groups_a)), surface.groups_a)
    axes.set_xticks(range(len(surface.groups_b)), surface.groups_b)
    axes.set_ylabel(surface.tf_a, parse_math=False)
    axes.set_xlabel(surface.tf_b, parse_math=False)
    axes.set_title(surface.gene, style="italic", size=10, parse_math=False)
    return axes


def draw_partners(axes: Axes, pairs: pd.DataFrame, tfs: Sequence[str]) -> Axes:
    """For each of some TFs, its partners with the highest Shapley scores in `pairs.tsv`.

    Scores are scaled from 0 to 1 over all of `pairs`.
    """
    scaled = (pairs.shapley - pairs.shapley.min()) / (np.ptp(pairs.shapley) or 1)
    scores = np.full((len(tfs), _DRAWN_PARTNERS), np.nan)
    labels = np.full(scores.shape, "", object)
    for row, tf in enumerate(tfs):
        own = ((pairs.tf_a == tf) | (pairs.tf_b == tf)) & (pairs.shapley > 0)
        best = scaled[own].nlargest(_DRAWN_PARTNERS)
        for column, (a, b) in enumerate(pairs.loc[best.index, PAIR].to_numpy()):
            scores[row, column] = best.iloc[column]
            labels[row, column] = f"{b if a == tf else a}\n{best.iloc[column]:.2f}"
    _heat_map(axes, scores, labels, top=1)
    axes.set_yticks(range(len(tfs)), tfs, parse_math=False)
    axes.set(xticks=[], xlabel="partners, from the highest score down")
    axes.invert_yaxis()
    return axes


def draw_percentiles(axes: Axes, pairs: pd.DataFrame, key_tfs: Sequence[str]) -> Axes:
    """The percentiles of the Shapley scores in `pairs.tsv`: pairs with a key TF, and the rest."""
    percentile = 100 * pairs.shapley.rank(pct=True)
    key = pairs.tf_a.isin(key_tfs) | pairs.tf_b.isin(key_tfs)
    groups = {"with a key TF": percentile[key], "other pairs": percentile[~key]}
    _boxes(axes, {f"{name} ({len(group):,})": group for name, group in groups.items()})
    axes.set(xlabel="percentile of the pair's Shapley score", xlim=(-2, 102))
    return axes


def draw_families(axes: Axes, tfs: pd.DataFrame, column: str, most: int = 12) -> Axes:
    """A count of `tfs.tsv`, such as `n_targets`, over all TFs and in the largest families."""
    sizes = tfs.family[tfs.family != ""].value_counts().sort_index().nlargest(most)
    families = {f"{name} ({n})": tfs[column][tfs.family == name] for name, n in sizes.items()}
    _boxes(axes, {f"all TFs ({len(tfs)})": tfs[column]} | families)
    axes.set_xlabel(column.removeprefix("n_"))
    return axes


def draw_counts(axes: Axes, counts: pd.Series, expected: pd.Series | None = None) -> Axes:
    """A bar for each label of `counts`, with a mark at the number expected by chance."""
    places = np.arange(len(counts))
    axes.barh(places, counts, 0.65, color=BLUE)
    if expected is not None:
        axes.plot(expected, places, "|", color=ORANGE, ms=14, mew=2.5, label="expected")
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    axes.set_yticks(places, counts.index, parse_math=False)
    axes.set(xlabel=counts.name, ylim=(len(counts) - 0.5, -0.5))
    axes.locator_params(axis="x", integer=True)
    return axes


def draw_fit(axes: Axes, r2: pd.Series) -> Axes:
    """A histogram of the genes' held-out R². Below 0 counts as 0."""
    axes.hist(r2.dropna().clip(0, 1), bins=20, range=(0, 1), color=BLUE, edgecolor="white")
    axes.set(xlabel="held-out R²", ylabel="genes")
    axes.locator_params(axis="y", integer=True)
    return axes


def draw_qq(axes: Axes, candidates: Histogram, decoys: Histogram) -> Axes:
    """The p-values of the candidates and of the decoys, against those that chance would give."""
    axes.axline((0, 0), slope=1, color=INK, lw=0.7)
    for label, p, colour in (("decoys", decoys, ORANGE), ("candidates", candidates, BLUE)):
        axes.plot(*qq_points(p), "o", markersize=3, color=colour, label=label)
    axes.set(xlabel="−log10 p expected by chance", ylabel="−log10 p observed")
    axes.legend(loc="upper left", reverse=True, frameon=False)
    return axes


def qq_points(p: Histogram) -> tuple[np.ndarray, np.ndarray]:
    """Expected and observed -log10 p: each of the smallest, and ever fewer of the rest."""
    ranks = np.unique(np.geomspace(1, len(p), _QQ_POINTS).round()) if p else np.zeros(0)
    return -np.log10(ranks / (len(p) + 1)), -np.log10(p.ranked(ranks))


def busiest_first(tfs: pd.DataFrame) -> pd.DataFrame:
    """The rows of `hierarchy.tsv`, from the most connected TF down."""
    return tfs.loc[(-tfs.in_degree - tfs.out_degree).sort_values(kind="stable").index]


def _heat_map(axes: Axes, values: np.ndarray, labels: np.ndarray, top: float = 0) -> None:
    """Shades from 0 to `top`, or to the highest value. The first row is at the bottom."""
    top = top or np.nanmax(values, initial=0) or 1
    rows, columns = (np.arange(size + 1) - 0.5 for size in values.shape)
    axes.pcolormesh(columns, rows, values, cmap=_SHADES, vmin=0, vmax=top, edgecolors="white")
    for row, column in np.argwhere(~np.isnan(values)):
        colour = "white" if values[row, column] > 0.65 * top else INK
        _label(axes, labels[row, column], column, row, color=colour).set_in_layout(False)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)


def _boxes(axes: Axes, groups: dict[str, pd.Series]) -> None:
    """For each group its range as a line, its middle half as a bar and its median as a dot."""
    quantiles = [group.astype(float).quantile([0, 0.25, 0.5, 0.75, 1]) for group in groups.values()]
    (least, lower, median, upper, most), places = np.transpose(quantiles), range(len(groups))
    axes.hlines(places, least, most, GREY, lw=1)
    axes.hlines(places, lower, upper, BLUE, lw=8)
    axes.plot(median, places, "o", color="white", mec=INK, ms=4.5)
    axes.set_yticks(places, list(groups), parse_math=False)
    axes.set_ylim(len(groups) - 0.5, -0.5)


def _bare(axes: Axes, bottom: float, top: float) -> Axes:
    axes.set(xlim=(0, 1), ylim=(bottom, top))
    axes.set_axis_off()
    return axes


def _spread(names: pd.Index) -> pd.Series:
    """Evenly spaced positions between 0 and 1."""
    return pd.Series((np.arange(len(names)) + 0.5) / max(len(names), 1), names)


def _node(axes: Axes, name: object, x: float, y: float, colour: str) -> Text:
    box = {"boxstyle": "round,pad=0.4", "facecolor": colour, "edgecolor": GREY}
    return _label(axes, name, x, y, bbox=box, zorder=3)


def _label(axes: Axes, name: object, x: float, y: float, **style: Any) -> Text:
    plain: dict = {"ha": "center", "va": "center", "size": 8, "parse_math": False}
    return axes.text(x, y, str(name), **plain | style)
