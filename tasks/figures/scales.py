"""Where a summary's values lie along an axis or a colour bar, and how that is marked."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps, dates
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, Normalize, SymLogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from tasks.figures.plot import Layout, is_date, is_ordered
from tasks.figures.style import log_scale, log_ticks, plain_number
from tasks.figures.tables import for_print

MOST_NAMES, _MOST_TICKS = 100, 8


def wrapped(text: str, width: int = 32) -> str:
    return textwrap.fill(text, width, max_lines=5, placeholder="…") or text


def letters_along(axes: Any) -> int:
    """About how many letters fit along a panel, once its labels have taken their room."""
    inches = axes.figure.get_figwidth() / axes.get_subplotspec().get_geometry()[1]
    return int(1.2 * inches * 72 / axes.title.get_fontsize())


def names_along(layout: Layout, key: str) -> list[str]:
    """The labels along an axis, unless it is one of numbers or dates."""
    if is_ordered(layout.rows[key]):
        return []
    return [wrapped(layout.label(value), 30) for value in layout.rows[key].unique()]


def places(layout: Layout, key: str, rows: pd.DataFrame) -> np.ndarray:
    """Where the rows lie along an axis: at their values, or at the numbers of their names."""
    column = layout.rows[key]
    if is_date(column):
        return dates.date2num(pd.to_datetime(rows[key]).dt.tz_localize(None))
    if is_ordered(column):
        return rows[key].to_numpy(float, na_value=np.nan)
    return pd.Index(column.unique()).get_indexer(rows[key]).astype(float)


def mark_axis(axes: Axes, which: str, layout: Layout, key: str, scale: str) -> None:
    """Make "x" or "y" the axis of a key. `scale` is what the plot's `log` calls it."""
    axis, column = getattr(axes, f"{which}axis"), layout.rows[key]
    if names := names_along(layout, key):
        _mark_names(axes, which, names)
    elif is_date(column):
        axis.set_major_locator(ticks := dates.AutoDateLocator(minticks=3, maxticks=7))
        axis.set_major_formatter(dates.ConciseDateFormatter(ticks))
    else:
        values = np.unique(column.dropna().to_numpy(float))
        _mark_numbers(axes, which, values, log=layout.is_log(scale, key))
    if not (names and key in ("graph", "method", "measure")):
        axis.set_label_text(wrapped(layout.label(key), 36))


def _mark_names(axes: Axes, which: str, names: list[str]) -> None:
    every = -(-len(names) // MOST_NAMES)
    slanted = which == "x" and sum(len(name) + 2 for name in names) > letters_along(axes)
    slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
    getattr(axes, f"{which}axis").set_ticks(range(0, len(names), every), names[::every], **slant)
    if which == "x":
        axes.set_xlim(-0.5, len(names) - 0.5)
    else:
        axes.set_ylim(len(names) - 0.5, -0.5)


def _mark_numbers(axes: Axes, which: str, values: np.ndarray, *, log: bool) -> None:
    """The values themselves are the ticks, if they are few and their labels have room."""
    axis = getattr(axes, f"{which}axis")
    if log:
        make_logarithmic(axes, which, values)
    elif not np.any(values % 1):
        axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    if len(values) > _MOST_TICKS:
        return
    labels = list(map(plain_number, for_print(pd.Series(values))))
    room = letters_along(axes) / (max(map(len, labels)) + 1) if which == "x" else 14
    spots = axis.get_transform().transform(values)
    if np.diff(spots).min(initial=np.inf) * room >= np.ptp(spots):
        axis.set_ticks(values, labels)
        axis.set_minor_locator(NullLocator())


def make_logarithmic(axes: Axes, which: str, values: np.ndarray) -> None:
    """Linear near 0 if some values are not positive, since a plain logarithm would drop them."""
    values = values[np.isfinite(values)]
    if len(values) and values.min() > 0:
        log_scale(axes, which)
    elif np.any(values):
        least = 10 ** np.floor(np.log10(np.abs(values[values != 0]).min()))
        getattr(axes, f"set_{which}scale")("symlog", linthresh=least, linscale=0.5)
        axis = getattr(axes, f"{which}axis")
        axis.set_major_formatter(plain_number)
        axis.set_minor_locator(NullLocator())


def widen(axes: Axes, which: Any, values: np.ndarray) -> None:
    """Make the axis "x" or "y" include these values."""
    if len(values := values[np.isfinite(values)]):
        ends = np.tile([[values.min()], [values.max()]], 2)
        axes.update_datalim(ends, updatex=which == "x", updatey=which == "y")
        axes.autoscale(axis=which)


def colour_scale(values: np.ndarray, *, log: bool, shades: int = 256) -> ScalarMappable:
    values = values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if len(values) else (0, 1)
    if low == high:
        norm = Normalize(low - (abs(low) or 1) / 2, high + (abs(low) or 1) / 2)
    elif log and low <= 0:
        norm = SymLogNorm(np.abs(values[values != 0]).min(), 0.5, low, high)
    else:
        norm = LogNorm(low, high) if log else Normalize(low, high)
    return ScalarMappable(norm, colormaps["viridis"].resampled(shades))


def add_colour_bar(figure: Figure, scale: ScalarMappable, axes: Axes, label: str) -> None:
    bar = figure.colorbar(scale, ax=axes, label=wrapped(label), use_gridspec=False)
    if isinstance(scale.norm, LogNorm):
        log_ticks(bar.long_axis)
    elif isinstance(scale.norm, SymLogNorm):
        bar.long_axis.set_major_formatter(plain_number)
