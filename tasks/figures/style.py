"""One look for every figure, and one colour for each method."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from tasks.support.files import check_figure_name, replacing

PALETTE = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#7F7F7F", "#332288"]
BACKGROUND = "#C4C9CF"

_METHOD_COLOURS = {
    "completion": "#009E73",
    "geodesic": "#0072B2",
    "geodesic-exact": "#56B4E9",
    "network": "#D55E00",
    "network-degree": "#E69F00",
    "degree": "#7F7F7F",
    "random-walk": "#CC79A7",
    "commute": "#882255",
    "node2vec": "#332288",
    "deepwalk": "#999933",
    "mds": "#8C510A",
    "true-geodesic": "#000000",
    "combined": "#009E73",
}
_OTHER_COLOURS = ["#AA4499", "#117733", "#661100", "#6699CC", "#EE6677", "#B8A000"]

_STYLE: Any = {
    # Users' labels are text, never TeX.
    "text.parse_math": False,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "font.size": 9,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "savefig.dpi": 160,
}


def styled() -> Any:
    """The house style, as a decorator (`@styled()`) or a context for code that draws."""
    return matplotlib.rc_context(_STYLE)


def new_figure(
    rows: int = 1, columns: int = 1, *, panel: tuple[float, float] = (4.4, 3.3), **shared: Any
) -> tuple[Figure, Any]:
    """A figure and a flat array of its axes; `panel` is one panel's size in inches."""
    figure = Figure(figsize=(panel[0] * columns, panel[1] * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **shared).ravel()


def panel_grid(count: int, most_columns: int = 3, **layout: Any) -> tuple[Figure, Any]:
    """As `new_figure`, with exactly `count` panels in rows that are filled evenly."""
    rows = max(math.ceil(count / most_columns), 1)
    figure, panels = new_figure(rows, max(math.ceil(count / rows), 1), **layout)
    for spare in panels[count:]:
        spare.remove()
    return figure, panels[:count]


def method_colour(method: str, among: Iterable[str] = ()) -> str:
    """A shipped method has one colour in every figure. Others take theirs in the order `among`."""
    others = [each for each in dict.fromkeys([*among, method]) if each not in _METHOD_COLOURS]
    return _METHOD_COLOURS.get(method) or _OTHER_COLOURS[others.index(method) % len(_OTHER_COLOURS)]


@styled()
def save_figure(figure: Figure, path: str | Path) -> None:
    """Replace `path` with the figure, in the format that its ending names."""
    check_figure_name(Path(path))
    with replacing(path) as scratch:
        figure.savefig(scratch)
