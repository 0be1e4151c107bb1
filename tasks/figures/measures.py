"""The figure of a study that draws none of its own: each measure against what was varied."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tasks.figures.arrangement import shown
from tasks.figures.methods import dodge
from tasks.figures.scales import log_scale
from tasks.figures.style import PALETTE, add_legend, panel_grid, styled

MOST_MEASURES, MOST_LINES = 12, 16
_MARKERS, _DASHES = "osD^vP<X", ("-", "--")


@styled()
def means_figure(summary: pd.DataFrame, along: str, apart: list[str]) -> Figure:
    """A panel for each measure, and a line for each combination of the columns `apart`."""
    # Numbered over all panels, so that a line keeps its colour in one that lacks the others.
    numbers = summary.groupby(apart, sort=False, dropna=False).ngroup() if apart else 0
    summary = summary.assign(_line=numbers)
    count, bars = min(summary["_line"].nunique(), MOST_LINES), {}
    measures = list(summary.groupby("measure", sort=False))[:MOST_MEASURES]
    figure, panels = panel_grid(len(measures), panel=(3.9, 3.1))
    numeric = summary[along].dtype.kind in "iuf" and summary[along].notna().all()
    names = list(dict.fromkeys(map(shown, summary[along])))
    for axes, (measure, rows) in zip(panels, measures, strict=True):
        for number, line in rows[rows["_line"] < count].groupby("_line"):
            if numeric:
                line = line.sort_values(along)
                x = line[along].to_numpy(float)
            else:
                aside = 0.6 * (number + 0.5) / count - 0.3
                x = np.array([names.index(shown(value)) + aside for value in line[along]])
            label = ", ".join(_named(column, line[column].iloc[0]) for column in apart)
            _draw(axes, x, line, number, label, joined=numeric)
            bars[number] = axes.containers[-1]
        axes.set(xlabel=along, ylabel=str(measure))
        axes.grid(axis="y", linewidth=0.4, alpha=0.5)
        if numeric:
            if rows[along].min() > 0 and rows[along].median() < rows[along].max() / 8:
                log_scale(axes, "x")
            dodge(axes)
        else:
            axes.set_xticks(
                range(len(names)), names, rotation=20, ha="right", rotation_mode="anchor"
            )
            axes.set_xlim(-0.5, len(names) - 0.5)
    if apart:
        # Given as lists, since a legend drops a label that begins with an underscore.
        labels = [f" {each.get_label()}" for each in bars.values()]
        add_legend(figure, list(bars.values()), labels)
    return figure


@styled()
def spread_figure(table: pd.DataFrame, measures: list[str]) -> Figure:
    """A histogram of each measure, for an experiment in which nothing was varied."""
    figure, panels = panel_grid(len(measures[:MOST_MEASURES]), panel=(3.9, 2.8))
    for axes, measure in zip(panels, measures, strict=False):
        values = table[measure].astype(float)
        values = values[np.isfinite(values)]
        whole = len(values) and not (values % 1).any() and values.max() - values.min() < 60
        axes.hist(values, np.arange(values.min() - 0.5, values.max() + 1) if whole else 30)
        axes.set(xlabel=measure, ylabel="Rows")
    return figure


def _named(column: str, value: object) -> str:
    return value if isinstance(value, str) else f"{column} {shown(value)}"


def _draw(
    axes: Axes, x: np.ndarray, line: pd.DataFrame, number: int, label: str, *, joined: bool
) -> None:
    mean, low, high = line[["mean", "low", "high"]].to_numpy(float).T
    style = {
        "color": PALETTE[number % len(PALETTE)],
        "linestyle": _DASHES[number // len(PALETTE)] if joined else "none",
        "marker": _MARKERS[(number + number // len(PALETTE)) % len(_MARKERS)],
    }
    margins = np.nan_to_num(np.abs([mean - low, high - mean]), posinf=0)
    size = 4 if len(x) <= 25 else 0
    axes.errorbar(x, mean, margins, label=label, markersize=size, elinewidth=0.8, **style)  # type: ignore[arg-type]
