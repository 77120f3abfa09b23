"""The figures of the reports. Each is drawn on `ax`, or on a new figure, and returns its axes."""

from collections.abc import Collection, Sequence

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

from cotf.api.results import Results
from cotf.data import PAIR
from cotf.errors import InputError, examples
from cotf.io.prepared import read_cells, read_samples
from cotf.report import figures
from cotf.report.histogram import Histogram
from cotf.report.kinetics import draw_curve
from cotf.report.safeguard import draw_frequencies
from cotf.report.surfaces import Responses

__all__ = ["curve", "fit", "hierarchy", "network", "partners", "qq", "safeguards", "surface"]


def network(results: Results, *, ax: Axes | None = None) -> Axes:
    """The top called pairs, and their targets."""
    calls = results.verdicts[PAIR].merge(results.network.sort_values("q", kind="stable"))
    return figures.draw_network(ax or _new_axes(9, 3.8), calls)


def hierarchy(results: Results, *, ax: Axes | None = None) -> Axes:
    """Which TFs regulate which."""
    return figures.draw_hierarchy(ax or _new_axes(9, 3), results.hierarchy, results.network)


def surface(results: Results, gene: str, tf_a: str, tf_b: str, *, ax: Axes | None = None) -> Axes:
    """A gene's rate in groups of cells, by the levels of two TFs."""
    read = (
        read_samples if results.of_cells().record["settings"]["method"] == "paper" else read_cells
    )
    data = read(results.folder / "prepared")
    _require([gene, tf_a, tf_b], data.genes)
    response = Responses.of(data).surface(gene, tf_a, tf_b)
    return figures.draw_surface(ax or _new_axes(3.6, 3.2), response)


def partners(results: Results, tfs: str | Sequence[str], *, ax: Axes | None = None) -> Axes:
    """Each TF's partners with the highest Shapley scores."""
    tfs = [tfs] if isinstance(tfs, str) else list(tfs)
    _require(tfs, results.of_cells().genes.query("tf")["gene"])
    return figures.draw_partners(ax or _new_axes(7.5, 0.6 + 0.5 * len(tfs)), results.pairs, tfs)


def qq(results: Results, *, ax: Axes | None = None) -> Axes:
    """The p-values of the candidates and of the decoys, against those that chance would give."""
    candidates, decoys = (
        Histogram(rows["p"] for rows in results.of_cells().blocks(name, ["p"]))
        for name in ("interactions", "decoys")
    )
    return figures.draw_qq(ax or _new_axes(5, 3.4), candidates, decoys)


def fit(results: Results, *, ax: Axes | None = None) -> Axes:
    """A histogram of the genes' held-out R²."""
    return figures.draw_fit(ax or _new_axes(5, 2), results.of_cells().models["r2"])


def safeguards(results: Results, most: int = 30, *, ax: Axes | None = None) -> Axes:
    """For `safeguard`: how often each of the top TFs is in a cover."""
    top = results.safeguard.query("safeguard").head(most)
    return draw_frequencies(ax or _new_axes(7.5, 2.8), top, len(results.covers))


def curve(results: Results, gene: str, *, ax: Axes | None = None) -> Axes:
    """For `logictrn`: a gene's values over time, and the curve of its best logic."""
    _require([gene], results.curves["gene"])
    axes = draw_curve(ax or _new_axes(4, 2.6), results.curves[results.curves["gene"] == gene])
    axes.set_title(gene, style="italic", parse_math=False)
    axes.set_xlabel("time")
    return axes


def _new_axes(width: float, height: float) -> Axes:
    return plt.subplots(figsize=(width, height), layout="constrained")[1]


def _require(names: Sequence[str], known: Collection[str]) -> None:
    if unknown := set(names) - set(known):
        choices = examples(sorted(set(known)))
        raise InputError(f"The run left out {examples(sorted(unknown))}. Choose from {choices}.")
