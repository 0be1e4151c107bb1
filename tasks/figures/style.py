"""One look for every figure, at any size."""

import io
import math
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Real
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.rcsetup import cycler
from matplotlib.text import Text
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from tasks.support.errors import InputError, option
from tasks.support.files import check_figure_name, replacing

PALETTE = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#7F7F7F", "#332288"]
BACKGROUND = "#C4C9CF"
# Behind text that lies over a drawing. An outline would turn the text into shapes.
VEIL = {"boxstyle": "round,pad=0.1", "facecolor": "white", "alpha": 0.7, "linewidth": 0}
FIGURE_KINDS = ("png", "pdf", "svg")
FONT_SIZE = 9.0
_PER_INCH = {"mm": 25.4, "cm": 2.54, "in": 1, "pt": 72}
# In a fixed width, a panel needs at least this many times the font's size.
_PANEL_EMS = 18
_PRINT_DPI = 300
# In inches. Shrunk to a phone's width, the text of a wider figure is too small to read.
_PHONE_WIDTH, _FITS_A_PHONE = 4.2, 5.5
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_NO_DATES = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}
_UNLABELLED = re.compile(r"|_nolegend_|_(child|container)\d+")
_NOT_IN_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")
# Matplotlib's own font has no Chinese, Japanese or Korean.
_EAST_ASIAN = {"Noto Sans CJK JP", "WenQuanYi Micro Hei", "Arial Unicode MS", "Microsoft YaHei"}

_STYLE: Any = {
    "font.family": ["sans-serif", *sorted(_EAST_ASIAN.intersection(get_font_names()))],
    "text.parse_math": False,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": "medium",
    "legend.frameon": False,
    # Text stays text, for a publisher to edit, and equal figures are equal files.
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "geodesica",
}
_paper: ContextVar[tuple[float | None, float]] = ContextVar("paper", default=(None, FONT_SIZE))


class _Figure(Figure):
    """A figure whose text is never read as TeX, wherever it is added or drawn."""

    def draw(self, renderer: Any) -> None:
        for text in self.findobj(Text):
            text.set_parse_math(False)
            # Matplotlib measures what it wraps as TeX, whatever it was told.
            text.set_wrap(text.get_wrap() and "$" not in text.get_text())
        # Ticks are made while the figure is drawn.
        with matplotlib.rc_context({"text.parse_math": False}):
            super().draw(renderer)

    def _repr_png_(self) -> bytes:
        """A notebook shows it without pyplot, which alone would teach it to show a `Figure`."""
        return figure_bytes(self, "png", dpi=100)


@contextmanager
def on_paper(width: str | None, font_size: float | None) -> Iterator[None]:
    """Inside the block, new figures have this width, such as "85mm", and text of this size."""
    if font_size is not None and not (isinstance(font_size, Real) and 4 <= font_size <= 24):
        raise InputError(f"{option('font_size')} is {font_size!r}. Give 4 to 24 points.")
    token = _paper.set((None if width is None else _inches(width), font_size or FONT_SIZE))
    try:
        yield
    finally:
        _paper.reset(token)


@contextmanager
def styled() -> Iterator[None]:
    """The house style, as a decorator (`@styled()`) or a context for code that draws."""
    width, font_size = _paper.get()
    sizes = {"font.size": font_size, "savefig.dpi": _PRINT_DPI if width else 160}
    with matplotlib.rc_context(_STYLE | sizes), warnings.catch_warnings():
        # The figure shows a box there, which says as much as a warning for each letter.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def blank_figure(width: float, height: float) -> Figure:
    """Of this size in inches, or of this shape if the paper's width is fixed."""
    fixed, font_size = _paper.get()
    scale = fixed / width if fixed else font_size / FONT_SIZE
    # Text does not shrink with the figure, so a narrow one keeps more of its height.
    taller = max(scale, math.sqrt(scale * font_size / FONT_SIZE))
    return _Figure(figsize=(width * scale, height * taller), layout="constrained")


def new_figure(
    rows: int = 1, columns: int = 1, *, panel: tuple[float, float] = (4.4, 3.3), **shared: Any
) -> tuple[Figure, Any]:
    """A figure and a flat array of its lettered axes; `panel` is one panel's size in inches.

    Equal panels move to further rows if the paper is too narrow for them.
    """
    count = rows * columns
    if "height_ratios" not in shared and _room_for(columns) < columns:
        rows, columns = _evenly(count, _room_for(columns))
    figure = blank_figure(panel[0] * columns, panel[1] * rows)
    panels = figure.subplots(rows, columns, squeeze=False, **shared).ravel()
    return figure, _first(panels, count)


def panel_grid(count: int, most_columns: int = 3, **layout: Any) -> tuple[Figure, Any]:
    """As `new_figure`, with exactly `count` panels in rows that are filled evenly."""
    figure, panels = new_figure(*_evenly(count, _room_for(most_columns)), **layout)
    return figure, _first(panels, count)


def letter_panels(panels: Sequence[Axes]) -> None:
    """Letter the panels in this order, unless there is only one."""
    for number, axes in enumerate(panels):
        letter = ascii_lowercase[number % 26] * (number // 26 + 1) if len(panels) > 1 else ""
        axes.set_title(letter, loc="left", weight="bold", size="large", ha="center")
        axes.title.set_wrap(True)


def legend_entries(*panels: Axes) -> tuple[list[Artist], list[str]]:
    """What has a label, once each. Matplotlib would drop a user's that opens with an underscore."""
    parts: Iterator[Any] = (
        x
        for axes in panels
        for x in (*axes.lines, *axes.collections, *axes.patches, *axes.containers)
    )
    named = {str(x.get_label()): x for x in parts if not _UNLABELLED.fullmatch(str(x.get_label()))}
    return list(named.values()), list(named)


def add_legend(figure: Figure, *entries: Any, side: str = "lower", **style: Any) -> None:
    """A legend below or above the panels, in as many columns as the figure has room for."""
    if not entries and "handles" not in style:
        entries = legend_entries(*figure.axes)
    legend = figure.legend(*entries, **style)
    count, widest = len(legend.texts), legend.get_window_extent().width
    legend.remove()
    rows, columns = _evenly(count, max(int(0.92 * figure.bbox.width / widest), 1))
    style |= {"loc": f"outside {side} center", "ncols": columns, "columnspacing": 1}
    height = figure.legend(*entries, **style).get_window_extent().height / figure.dpi
    # A long legend takes no room from the panels.
    figure.set_figheight(figure.get_figheight() + height * max(rows - 2, 0) / rows)


def log_scale(axes: Axes, which: str) -> None:
    """Make the axis "x", "y" or both, "xy", logarithmic."""
    for name in which:
        axes.set(**{f"{name}scale": "log"})
        log_ticks(getattr(axes, f"{name}axis"))


def log_ticks(axis: Axis) -> None:
    """Ticks whose labels are plain text, since matplotlib's own are TeX."""
    axis.set_major_locator(_EnoughTicks())
    axis.set_major_formatter(plain_number)
    axis.set_minor_formatter(NullFormatter())


def plain_number(value: float, _position: float = 0) -> str:
    if value <= 0 or 1e-3 <= value < 1e6:
        return f"{value:,g}"
    power = math.floor(math.log10(value) + 1e-9)
    lead = f"{value / 10**power:g}"
    return ("" if lead == "1" else f"{lead}·") + "10" + str(power).translate(_RAISED)


class _EnoughTicks(LogLocator):
    """Powers of ten, with round numbers between them if too few are in view."""

    def tick_values(self, vmin: float, vmax: float) -> Any:
        low, high = sorted((vmin, vmax))
        # Labels side by side need more room than those above each other.
        enough = 2 if isinstance(self.axis, XAxis) else 3
        for multiples in ([1], [1, 3], [1, 2, 5]):
            self.set_params(subs=multiples)
            ticks = np.asarray(super().tick_values(low, high))
            if np.sum((low <= ticks) & (ticks <= high)) >= enough:
                return ticks
        ticks = np.asarray(MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(low, high))
        return ticks[ticks > 0]


@styled()
def figure_bytes(figure: Figure, kind: str, **options: Any) -> bytes:
    """The figure as `png`, `pdf` or `svg`."""
    content = io.BytesIO()
    figure.savefig(content, format=kind, metadata=_NO_DATES.get(kind), **options)
    return _NOT_IN_XML.sub(b" ", content.getvalue()) if kind == "svg" else content.getvalue()


@styled()
def figure_files(figure: Figure) -> dict[str, bytes]:
    """The figure in each of `FIGURE_KINDS`. Its layout, which costs most, is worked out once."""
    first, *others = FIGURE_KINDS
    files, engine = {first: figure_bytes(figure, first)}, figure.get_layout_engine()
    figure.set_layout_engine(None)
    files |= {kind: figure_bytes(figure, kind) for kind in others}
    figure.set_layout_engine(engine)
    return files


@styled()
def for_a_phone(figure: Figure) -> bytes | None:
    """A PNG of a wide figure with its panels in one column. This rearranges the figure for good.

    None if it is narrow already, or its panels are no plain grid.
    """
    panels = [axes for axes in figure.axes if axes.get_subplotspec()]
    places: list[Any] = [axes.get_subplotspec() for axes in panels]
    plain = len({place.get_gridspec() for place in places}) == 1
    if figure.get_figwidth() <= _FITS_A_PHONE or not (plain and figure.get_constrained_layout()):
        return None
    # Axes that share a place, such as twins, go on doing so.
    cells = list(dict.fromkeys(places))
    rows, columns = places[0].get_geometry()[:2]
    width, height = figure.get_size_inches()
    stretch = max(_PHONE_WIDTH * columns / width, 0.75)
    heights = [height / rows * len(cell.rowspan) * min(stretch, 1.2) for cell in cells]
    column = figure.add_gridspec(len(cells), height_ratios=heights)
    figure.set_size_inches(_PHONE_WIDTH, sum(heights))
    for axes, place in zip(panels, places, strict=True):
        axes.set_subplotspec(column[cells.index(place)])
        if axes.axison and len(axes.get_shared_y_axes().get_siblings(axes)) > 1:
            axes.tick_params(labelleft=True)
    for legend in list(figure.legends):
        legend.remove()
        names = [text.get_text() for text in legend.texts]
        add_legend(figure, legend.legend_handles, names, title=legend.get_title().get_text())
    return figure_bytes(figure, "png")


def save_figure(figure: Figure, path: str | Path) -> None:
    """Replace `path` with the figure, in the format that its ending names."""
    check_figure_name(Path(path))
    with replacing(path) as scratch:
        scratch.write_bytes(figure_bytes(figure, Path(path).suffix[1:].lower()))


def _inches(width: str) -> float:
    found = re.fullmatch(r"(\d*\.?\d+) *(mm|cm|in|pt)", str(width).strip().lower())
    if not found or not 2 <= (inches := float(found[1]) / _PER_INCH[found[2]]) <= 20:
        raise InputError(
            f"{option('width')} is {width!r}. Give 2 to 20 inches with a unit, such as 85mm, "
            "18cm, 3.5in or 246pt."
        )
    return inches


def _room_for(columns: int) -> int:
    fixed, font_size = _paper.get()
    return min(max(int(72 * fixed / (_PANEL_EMS * font_size)), 1), columns) if fixed else columns


def _evenly(count: int, most_columns: int) -> tuple[int, int]:
    rows = max(math.ceil(count / most_columns), 1)
    return rows, max(math.ceil(count / rows), 1)


def _first(panels: Any, count: int) -> Any:
    for spare in panels[count:]:
        spare.remove()
    letter_panels(panels[:count])
    return panels[:count]
