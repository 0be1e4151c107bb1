"""Heat maps of path-finding accuracy over a grid of two options."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from scipy.ndimage import gaussian_filter

from tasks.figures.accuracy import axis_name
from tasks.figures.arrangement import BASELINES, MEASURES
from tasks.figures.scales import log_ticks
from tasks.figures.style import add_legend, panel_grid, styled

_SMOOTHING = 0.8
_LABEL_BOX = {"boxstyle": "round,pad=0.15", "facecolor": "white", "alpha": 0.85, "linewidth": 0}


@styled()
def heat_maps(
    table: pd.DataFrame, x: str, y: str, measure: str, landmarks: pd.DataFrame | None = None
) -> Figure:
    """A panel per method. The first shows where the baselines draw level with it, and landmarks.

    `landmarks` has the columns `network`, x and y.
    """
    means = table.pivot_table(measure, ["method", y], x, dropna=False)
    grids = {method: means.loc[method] for method in table["method"].unique()}
    figure, axes = panel_grid(len(grids), panel=(3.7, 3.4))
    values = means.stack().dropna()
    counts = measure == "removals" and (values > 0).any()
    norm = LogNorm(values[values > 0].min(), values.max()) if counts else Normalize()
    norm.autoscale_None(values)
    for axis, (method, grid) in zip(axes, grids.items(), strict=True):
        colours = "viridis_r" if counts else "viridis"
        mesh = axis.pcolormesh(grid.columns, grid.index, grid, norm=norm, cmap=colours)
        axis.set(title=method, xlabel=axis_name(x), ylabel=axis_name(y))
    bar = figure.colorbar(mesh, ax=axes, label=MEASURES[measure], shrink=0.7)
    if counts:
        log_ticks(bar.long_axis)

    leader, *others = grids
    entries = []
    for rival, dashes in zip(BASELINES, ["--", ":"], strict=True):
        if rival in others:
            lead = np.log(grids[rival] / grids[leader]) if counts else grids[leader] - grids[rival]
            entries.append(_level_line(axes[0], lead, dashes, leader, rival))
    if entries:
        add_legend(figure, handles=entries)
    if landmarks is not None:
        _mark(axes[0], landmarks[["network", x, y]])
    return figure


def _level_line(axis: Axes, lead: pd.DataFrame, dashes: Any, leader: str, rival: str) -> Line2D:
    smooth = gaussian_filter(np.nan_to_num(lead, posinf=0, neginf=0), _SMOOTHING, mode="nearest")
    if smooth.min() >= 0 or smooth.max() <= 0:
        ahead, behind = (leader, rival) if smooth.min() >= 0 else (rival, leader)
        return Line2D([], [], linestyle="none", label=f"{ahead} leads {behind} throughout")
    axis.contour(lead.columns, lead.index, smooth, [0], colors="black", linestyles=dashes)
    return Line2D([], [], color="black", linestyle=dashes, label=f"{rival} is level with {leader}")


def _mark(axis: Axes, landmarks: pd.DataFrame) -> None:
    """A network beyond the grid is drawn at its edge; its label has the true values."""
    for name, x, y in landmarks.dropna().itertuples(index=False):
        spot = float(np.clip(x, *axis.get_xlim())), float(np.clip(y, *axis.get_ylim()))
        leftwards = spot[0] > np.mean(axis.get_xlim())
        axis.plot(*spot, "o", color="white", markeredgecolor="black", clip_on=False, scalex=False)
        axis.annotate(
            f"{name} ({x:.2f}, {y:.2f})",
            spot,
            (-7 if leftwards else 7, 0),
            textcoords="offset points",
            ha="right" if leftwards else "left",
            va="center",
            fontsize="small",
            bbox=_LABEL_BOX,
        )
