"""One offline HTML page, made of sections of text, numbers, tables and figures.

    write_page(folder, "Safeguard TFs", [
        Section("Findings", ["A paragraph.", Listing(frame, "A table."), Plot(draw, "A figure.")]),
    ])

Every string is shown as it is: none is read as markup or as mathematics.
"""

import io
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Self

import matplotlib
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.rcsetup import cycler
from matplotlib.ticker import NullFormatter

from cotf import __version__

PAGE, FIGURES = "report.html", "figures"
_SVG_DPI = 72

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, RED, GREEN, ORANGE, PURPLE = "#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7"
INK, SOFT, GREY = "#1d2733", "#5b6875", "#9aa5b1"

STYLE: dict = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "font.size": 9,
    "font.sans-serif": ["Helvetica", "Arial", "DejaVu Sans"],
    "text.color": INK,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=[BLUE, RED, GREEN, ORANGE, PURPLE]),
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "savefig.dpi": 200,
}


@dataclass(frozen=True)
class Lead:
    """A paragraph that stands out: the finding that a reader should leave with."""

    text: str


@dataclass(frozen=True)
class Numbers:
    """A row of headline numbers: ``Numbers({"genes modelled": 445})``."""

    values: Mapping[str, object]


@dataclass(frozen=True)
class Listing:
    """The first `most` rows of a table. One without rows is left out of the page."""

    frame: pd.DataFrame
    caption: str = ""
    most: int = 25
    folded: bool = False  # shown only after a click on the caption


@dataclass(frozen=True)
class Plot:
    """A figure. `draw` is given an empty matplotlib figure of `size` inches to draw on.

    It is also saved as `figures/<name>.svg`. Without a name, `draw_curves` gives `curves`.
    """

    draw: Callable[[Figure], object]
    caption: str
    size: tuple[float, float] = (7.5, 3.2)
    name: str = ""
    folded: bool = False

    @classmethod
    def on_axes(
        cls,
        draw: Callable[[Axes], object],
        caption: str,
        size: tuple[float, float],
        name: str = "",
        folded: bool = False,
    ) -> Self:
        """A figure of one panel."""
        name = name or _drawn_by(draw)
        return cls(lambda figure: draw(figure.subplots()), caption, size, name, folded)

    @cached_property
    def svg(self) -> str:
        """The same bytes at every run. The caption salts the ids, so that figures share none."""
        stream = io.StringIO()
        with matplotlib.rc_context(STYLE | {"svg.hashsalt": self.caption}):
            figure = Figure(self.size, _SVG_DPI, layout=(layout := ConstrainedLayoutEngine()))
            FigureCanvasSVG(figure)
            self.draw(figure)
            _spell_out_logarithms(figure)
            layout.execute(figure)
            figure.set_layout_engine(None)  # with one, saving draws everything twice
            unstamped = dict.fromkeys(("Creator", "Date", "Format", "Type"))
            figure.savefig(stream, format="svg", metadata=unstamped)
        return "<svg" + stream.getvalue().partition("<svg")[2]


@dataclass(frozen=True)
class Points:
    """A list. A numbered one suits references."""

    items: Sequence[str]
    numbered: bool = False


@dataclass(frozen=True)
class Widget:
    """A part that the reader can explore: `web/<name>.js` draws it from the page's data."""

    name: str
    plain: Listing | None = None  # what stands in its place where scripts do not run


@dataclass(frozen=True)
class Links:
    """A list of links to other pages: each label with its relative path."""

    targets: Mapping[str, str]


Block = str | Lead | Numbers | Listing | Plot | Points | Widget | Links


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]  # a string is a paragraph


def write_page(
    folder: Path,
    title: str,
    sections: Sequence[Section],
    subtitle: str = "",
    data: Mapping[str, object] | None = None,
    scripts: Sequence[str] = (),
) -> None:
    """Write `report.html` and `figures/`.

    `scripts` names the files of `web/` that draw the widgets from `data`, which JSON must hold.
    """
    environment = Environment(
        loader=PackageLoader("cotf.report", "web"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(shown=shown, kind=lambda block: type(block).__name__)
    environment.tests["numeric"] = pd.api.types.is_any_real_numeric_dtype
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    page = environment.get_template("page.html").render(
        title=title,
        subtitle=subtitle,
        sections=sections,
        data=data,
        scripts=tuple(scripts),
        files=_save_figures(folder, sections),
        version=__version__,
    )
    (folder / PAGE).write_text(page, encoding="utf-8")


def shown(value: object) -> str:
    """A value as a reader wants it: 12,345 and 0.0123 and yes, and a dash for a missing one."""
    if isinstance(value, Mapping):
        return ", ".join(f"{key}: {shown(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(shown, value))
    if pd.isna(value) or value == "":
        return "–"
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    if pd.api.types.is_number(value):
        whole = pd.api.types.is_integer(value) or abs(value) >= 100  # type: ignore[arg-type]
        return f"{value:,.0f}" if whole else f"{value:.3g}"
    return str(value)


def count(number: int, noun: str) -> str:
    """``count(1, "gene")`` is "1 gene", and ``count(1200, "gene")`` is "1,200 genes"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _save_figures(folder: Path, sections: Sequence[Section]) -> dict[Plot, str]:
    files, taken = {}, Counter[str]()
    for plot in (block for part in sections for block in part.blocks if isinstance(block, Plot)):
        name = plot.name or _drawn_by(plot.draw)
        taken[name] += 1
        files[plot] = f"{FIGURES}/{name}{f'_{taken[name]}' if taken[name] > 1 else ''}.svg"
        (folder / FIGURES).mkdir(exist_ok=True)
        (folder / files[plot]).write_text(plot.svg, encoding="utf-8")
    return files


def _drawn_by(draw: Callable) -> str:
    function = draw.func if isinstance(draw, partial) else draw
    return function.__name__.strip("_<>").removeprefix("draw_")


def _spell_out_logarithms(figure: Figure) -> None:
    # matplotlib labels a log axis in mathtext, which is off.
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            if axis.get_scale() in ("log", "symlog"):
                axis.set_major_formatter("{x:g}")
                axis.set_minor_formatter(NullFormatter())
