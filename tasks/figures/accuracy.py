"""Figures of path-finding accuracy: a line for each method, with its confidence intervals."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter

from tasks.figures.arrangement import MEASURES, Arrangement, shown
from tasks.figures.methods import dodge, line_styles
from tasks.figures.scales import log_scale
from tasks.figures.style import add_legend, new_figure, panel_grid, styled
from tasks.support.statistics import summarise

MOST_PANELS = 24
_AXIS_NAMES = {
    "missing": "Links missing",
    "spurious": "False links added",
    "graph.exponent": "Degree exponent",
    "graph.temperature": "Temperature",
    "method.noise": "Noise on the coordinates",
    "method.dimensions": "Dimensions",
}


def axis_name(key: str) -> str:
    return _AXIS_NAMES.get(key, key)


@styled()
def accuracy_figure(table: pd.DataFrame, layout: Arrangement, measures: Sequence[str]) -> Figure:
    """A panel for each measure and each combination of the other swept options."""
    styles = line_styles(table["method"])
    cases = table.groupby(layout.panels, sort=False, dropna=False) if layout.panels else None
    panels = [(name, rows, each) for name, rows in cases or [((), table)] for each in measures]
    panels = panels[:MOST_PANELS]
    single = table[layout.along].nunique(dropna=False) == 1
    figure, axes = panel_grid(
        len(panels),
        panel=(3.7, max(2.2, 0.8 + 0.2 * len(styles)) if single else 3.3),
        sharey=single or len(measures) == 1,
    )
    for axis, (name, rows, measure) in zip(axes, panels, strict=True):
        means = summarise(rows, measure, ["method", layout.along])
        if single:
            _dots(axis, means, measure, styles)
        else:
            _lines(axis, means, layout.along, measure, styles)
        titles = zip(layout.panels, map(shown, name), strict=True)
        axis.set_title(
            ", ".join(text if key == "graph" else f"{key}: {text}" for key, text in titles)
        )
    if not single:
        _legend(figure)
    return figure


@styled()
def variants_figure(table: pd.DataFrame, options: Sequence[str]) -> Figure:
    """Precision against each option that a method was run with several values of."""
    figure, axes = new_figure(1, len(options), panel=(4.0, 3.5), sharey=True)
    plain = summarise(table[table[list(options)].isna().all(axis=1)], "precision", ["method"])
    for axis, option in zip(axes, options, strict=True):
        rows = table[table[option].notna()]
        own_value = rf" {option.removeprefix('method.')}=\S+"
        rows = rows.assign(method=rows["method"].str.replace(own_value, "", regex=True))
        means = summarise(rows, "precision", ["method", option])
        styles = line_styles([*means["method"], *plain["method"]])
        _lines(axis, means, option, "precision", styles)
        for method, mean, low, high, _ in plain.itertuples(index=False):
            colour = styles[method]["color"]
            axis.axhline(mean, color=colour, linestyle="--", linewidth=1, label=method)
            axis.axhspan(low, high, color=colour, alpha=0.12, linewidth=0)
    _legend(figure)
    return figure


def _lines(
    axis: Axes, means: pd.DataFrame, along: str, measure: str, styles: dict[str, dict[str, Any]]
) -> None:
    numeric = along != "seed" and means[along].dtype.kind in "if" and means[along].notna().all()
    names = list(dict.fromkeys(map(shown, means[along])))
    for number, (method, rows) in enumerate(means.groupby("method", sort=False)):
        style = styles[method]
        if numeric:
            rows = rows.sort_values(along)
            x = rows[along].to_numpy()
        else:
            aside = 0.6 * (number + 0.5) / len(styles) - 0.3
            x = np.array([names.index(shown(value)) + aside for value in rows[along]])
            style = style | {"linestyle": "none"}
        axis.errorbar(
            x, rows["mean"], _margins(rows, measure), label=method, elinewidth=0.8, **style
        )
    axis.set(xlabel=axis_name(along), ylabel=MEASURES[measure])
    axis.grid(axis="y", linewidth=0.4, alpha=0.5)
    if measure == "removals" and (means["mean"] > 0).any():
        log_scale(axis, "y")
    else:
        # Not set_ylim, which would stop a shared axis from growing for the next panel.
        axis.update_datalim([(axis.dataLim.x0, 0)])
        axis.lines[0].sticky_edges.y.append(0)
    if numeric:
        _number_axis(axis, along, np.unique(means[along]))
        dodge(axis)
    else:
        axis.set_xticks(range(len(names)), names, rotation=20, ha="right", rotation_mode="anchor")
        axis.set_xlim(-0.5, len(names) - 0.5)


def _number_axis(axis: Axes, along: str, values: np.ndarray) -> None:
    positive = values[values > 0]
    if along in ("missing", "spurious"):
        axis.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    elif len(positive) and positive[-1] > 20 * positive[0]:
        if values[0] > 0:
            log_scale(axis, "x")
        else:
            axis.set_xscale("symlog", linthresh=positive[0], linscale=0.4)
            axis.set_xlim(-0.3 * positive[0], 1.4 * positive[-1])
        axis.xaxis.set_major_formatter("{x:g}")
        axis.xaxis.set_minor_locator(NullLocator())
    if len(values) <= 7:
        axis.set_xticks(values)


def _dots(axis: Axes, means: pd.DataFrame, measure: str, styles: dict[str, dict[str, Any]]) -> None:
    for place, method in enumerate(styles):
        row = means[means["method"] == method]
        colour = styles[method]["color"]
        axis.errorbar(
            row["mean"], [-place] * len(row), xerr=_margins(row, measure), fmt="o", color=colour
        )
    axis.set_yticks(-np.arange(len(styles)), list(styles))
    axis.set(xlabel=MEASURES[measure], ylim=(0.4 - len(styles), 0.6))
    axis.grid(axis="x", linewidth=0.4, alpha=0.5)
    if measure == "removals" and (means["mean"] > 0).any():
        log_scale(axis, "x")
    else:
        axis.set_xlim(0, min(1.1 * np.nanmax([*means["mean"], *means["high"], 0.1]), 1))


def _margins(means: pd.DataFrame, measure: str) -> np.ndarray:
    """The bars' lengths below and above, cut off where the measure's range ends."""
    ends = means[["low", "high"]].clip(0, None if measure == "removals" else 1)
    return np.nan_to_num(np.abs(ends.to_numpy().T - means["mean"].to_numpy()))


def _legend(figure: Figure) -> None:
    entries = {
        label: handle
        for axis in figure.axes
        for handle, label in zip(*axis.get_legend_handles_labels(), strict=True)
    }
    add_legend(figure, list(entries.values()), list(entries))
