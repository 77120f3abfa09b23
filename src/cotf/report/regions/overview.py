"""The figure of each group's drivers and pairs, from `drivers.tsv` and `region_pairs.tsv`."""

import re

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.transforms import ScaledTranslation

from cotf.data import PAIR
from cotf.report.page import BLUE, RED, SOFT

# As much as the width of a page holds legibly.
_MOST_TFS, _PAIRS_A_GROUP, _PAIR_LETTERS, _GROUP_LETTERS, _TF_LETTERS = 26, 3, 44, 36, 14
_DRIVERS_A_GROUP = 6
_SHADES = LinearSegmentedColormap.from_list("effects", [BLUE, "white", RED])
_NOT_CALLED = "#f0f2f4"
_LETTER = 0.068  # inches, on average


def draw_overview(axes: Axes, drivers: pd.DataFrame, pairs: pd.DataFrame) -> Axes:
    """A row for each group: its drivers' effects as a heat map, and beside it its called pairs."""
    effects, calls = _effects(drivers, pairs), pairs[pairs["called"]]
    values = np.ma.masked_invalid(effects.to_numpy())
    # A single outstanding driver should not wash out the colours of the rest.
    limit = np.quantile(np.abs(values.compressed()), 0.98) if values.count() else 1
    shades = _SHADES.with_extremes(bad=_NOT_CALLED)
    mesh = axes.pcolormesh(values, cmap=shades, vmin=-limit, vmax=limit, ec="white", lw=0.6)
    axes.invert_yaxis()
    axes.xaxis.tick_top()
    axes.set_xticks(np.arange(effects.shape[1]) + 0.5, _short(effects.columns, _TF_LETTERS))
    axes.set_yticks(np.arange(len(effects)) + 0.5, _short(effects.index, _GROUP_LETTERS))
    axes.tick_params(length=0)
    axes.tick_params("x", labelrotation=90)
    axes.spines[:].set_visible(False)

    beside = {"xycoords": ("axes fraction", "data"), "textcoords": "offset points"}
    heading = "Cooperating pairs" if len(calls) else "No pair is called"
    axes.annotate(heading, (1, 0), (10, 4), va="bottom", color=SOFT, **beside)  # type: ignore[arg-type]
    for group, text in _pair_labels(calls).items():
        row = effects.index.get_indexer([group])[0] + 0.5
        axes.annotate(text, (1, row), (10, 0), va="center", weight="bold", **beside)  # type: ignore[arg-type]

    corner = axes.figure.dpi_scale_trans + ScaledTranslation(0, 0, axes.transAxes)  # type: ignore[arg-type]
    key = axes.inset_axes((0, -0.22, 1.3, 0.09), transform=corner)  # in inches
    bar = axes.figure.colorbar(mesh, key, orientation="horizontal", ticks=[-limit, 0, limit])
    bar.ax.set_xticklabels([f"≤ −{limit:.2g}", "0", f"≥ {limit:.2g}"], size=8)
    bar.outline.set_visible(False)
    told = "Effect of a site (log2); grey is not significant"
    key.annotate(told, (1, 0.5), (8, 0), "axes fraction", "offset points", va="center", size=8)
    return axes


def overview_size(drivers: pd.DataFrame, pairs: pd.DataFrame) -> tuple[float, float]:
    """The inches at which the squares come out square and all labels fit."""
    effects, labels = _effects(drivers, pairs), _pair_labels(pairs[pairs["called"]])
    left = _LETTER * max(map(len, _short(effects.index, _GROUP_LETTERS)))
    top = 1.2 * _LETTER * max(map(len, _short(effects.columns, _TF_LETTERS)))
    right = 1.2 * _LETTER * max([18, *map(len, labels.values())])
    width = left + max(0.24 * effects.shape[1] + right, 4.3) + 0.4
    return round(width, 1), round(top + _height(len(effects)) + 0.6, 1)


def _height(n_groups: int) -> float:
    """Many rows are set closer, down to the height of their labels."""
    return n_groups * float(np.clip(6 / n_groups, 0.15, 0.24))


def _effects(drivers: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """Groups by the TFs to show, with NaN where a driver is not called."""
    called = drivers[drivers["called"]]
    raising = called[called["effect"] > 0].sort_values("rank")
    # The groups take turns, so that each has its best driver before any has a second.
    turn = raising.groupby("group").cumcount().sort_values(kind="stable")
    paired = pd.Series(pairs.loc[pairs["called"], PAIR].to_numpy().ravel())
    paired = paired[paired.isin(drivers["tf"])].drop_duplicates().head(_MOST_TFS // 2)
    leading = raising["tf"][turn.index[turn < _DRIVERS_A_GROUP]]
    tfs = list(dict.fromkeys([*paired, *leading] or drivers["tf"]))[:_MOST_TFS]
    effects = drivers.pivot(index="group", columns="tf", values="effect")[tfs]
    effects = effects.loc[_in_order(effects)]
    peaks = pd.DataFrame({"row": effects.to_numpy().argmax(axis=0), "size": -effects.max()})
    effects = effects[peaks.sort_values(["row", "size"]).index]
    return called.pivot(index="group", columns="tf", values="effect").reindex_like(effects)


def _in_order(effects: pd.DataFrame) -> list[str]:
    """Numbered groups, such as hours, by number.

    Others go round the plane of their first two principal components, from its widest gap, which
    puts like groups together.
    """
    groups = effects.index.tolist()
    if len({re.sub(r"\d+(\.\d+)?", "0", group) for group in groups}) == 1:
        return sorted(groups, key=lambda it: list(map(float, re.findall(r"\d+(?:\.\d+)?", it))))
    if min(effects.shape) < 3:
        return groups
    scores, sizes, _ = np.linalg.svd(effects - effects.mean(), full_matrices=False)
    plane = scores[:, :2] * np.copysign(sizes[:2], scores[0, :2])
    angles = np.arctan2(*plane.T)
    order = np.argsort(angles, kind="stable")
    gaps = np.diff(angles[order], prepend=angles.max() - 2 * np.pi)
    return [groups[at] for at in np.roll(order, -gaps.argmax())]


def _pair_labels(calls: pd.DataFrame) -> dict[str, str]:
    """Each group's best pairs in one line. Those that do less than their parts say so."""
    labels = {}
    for group, own in calls.sort_values("rank").groupby("group"):
        a, b = (_short(own[side], _TF_LETTERS) for side in PAIR)
        less = np.where(own["effect"] > 0, "", " (less)")
        names = list(map("{} + {}{}".format, a, b, less))[:_PAIRS_A_GROUP]
        while len(names) > 1 and len(",  ".join(names)) > _PAIR_LETTERS:
            names.pop()
        more = f"  and {len(own) - len(names)} more" if len(own) > len(names) else ""
        labels[str(group)] = ",  ".join(names) + more
    return labels


def _short(names: pd.Index | pd.Series, letters: int) -> list[str]:
    """Cut in the middle, since long names of cell types often differ only at the end."""
    half = letters // 2
    return [name if len(name) <= letters else f"{name[:half]}…{name[1 - half :]}" for name in names]
