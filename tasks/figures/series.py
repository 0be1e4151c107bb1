"""Figures of maps over time, drawn from their tables."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch

from tasks.figures.analysis import DISTANCE_NAMES, sides_in
from tasks.figures.disk import draw_disk, plane
from tasks.figures.maps import SIDE_TITLES
from tasks.figures.names import label_points
from tasks.figures.style import (
    BACKGROUND,
    PALETTE,
    add_legend,
    legend_entries,
    log_scale,
    new_figure,
    styled,
)

_MOST_TICKS, _ARROWS = 7, 3


@styled()
def trajectories_figure(trajectories: pd.DataFrame) -> Figure:
    """The `followed` nodes on each side: their trails on the last map, and their ranks."""
    times = pd.Index(trajectories.time.unique())
    last = trajectories[trajectories.time == times[-1]]
    each_side = sides_in(last)
    figure, axes = new_figure(2, len(each_side), panel=(5, 3.9), height_ratios=[1.7, 1])
    followed = trajectories[trajectories.followed].groupby("node", sort=False)
    for disk, ranks, (suffix, side) in zip(
        axes, axes[len(each_side) :], each_side.items(), strict=False
    ):
        draw_disk(disk, side, colours=BACKGROUND)
        disk.set_title(SIDE_TITLES[suffix])
        tips, years = {}, []
        for (node, rows), colour in zip(followed, cycle(PALETTE), strict=False):
            # Disks differ in radius, so each is scaled to the last.
            r = rows[f"r{suffix}"] * last.disk_radius.iloc[0] / rows.disk_radius
            trail = plane((r, rows[f"theta{suffix}"]))[r.notna()]
            if len(trail):
                _draw_trail(disk, trail, colour)
                dates = rows.time[r.notna()].tolist()
                tips[f"{node} {dates[-1]}"] = trail[-1]
                years += [(trail[0], dates[0], colour)] * (len(trail) > 1)
            rank = rows[f"rank{suffix}"].astype(float)
            ranks.plot(times.get_indexer(rows.time), rank, color=colour, label=str(node))
        label_points(disk, np.array(list(tips.values())), tips)
        for spot, date, colour in years:
            label_points(disk, spot[None], [date], color=colour, fontsize="x-small")
        ranks.set_ylabel("Rank by popularity")
        log_scale(ranks, "y")
        ranks.invert_yaxis()
        _mark_times(ranks, times)
    add_legend(figure)
    return figure


@styled()
def course_figure(
    core: pd.DataFrame, steps: pd.DataFrame, noise: pd.DataFrame, correlations: pd.DataFrame | None
) -> Figure:
    """The share of nodes in the core, the stability of angles, and any correlations."""
    times = pd.Index(core.time)
    figure, axes = new_figure(1, 2 if correlations is None else 3, panel=(3.9, 3.6))

    def line(panel: Axes, table: pd.DataFrame, column: str, label: str = "") -> None:
        panel.plot(times.get_indexer(table.time), table[column], ".-", label=label)

    line(axes[0], core, "core_share")
    axes[0].set(ylim=(0, None), ylabel="Share of nodes in the core")
    line(axes[1], steps, "correlation", "with the time before")
    line(axes[1], noise, "correlation", "with a second run")
    axes[1].set(ylim=(0, 1.02), ylabel="Angle correlation")
    if correlations is not None:
        for (attribute, name), rows in correlations.groupby(
            ["attribute", "coordinate"], sort=False
        ):
            line(axes[2], rows, "pearson", f"{attribute}: {DISTANCE_NAMES.get(name, name)}")
        axes[2].axhline(0, color="black", linewidth=0.5)
        axes[2].set(ylim=(-1, 1), ylabel="Pearson correlation")
    for panel in axes:
        _mark_times(panel, times)
    for panel in axes[1:]:
        panel.legend(
            *legend_entries(panel), loc="upper center", bbox_to_anchor=(0.5, -0.1), fontsize="small"
        )
    return figure


def _draw_trail(axes: Axes, trail: np.ndarray, colour: str) -> None:
    """From a ring to a dot, with an arrowhead on each of the longest steps."""
    axes.plot(*trail.T, ".-", color=colour, linewidth=0.7, markersize=2, alpha=0.7)
    axes.plot(*trail[0], "o", color=colour, markerfacecolor="white", markersize=4, zorder=4)
    axes.plot(*trail[-1], "o", color=colour, markeredgecolor="white", zorder=4)
    head: dict[str, Any] = {
        "arrowstyle": "-|>",
        "color": colour,
        "mutation_scale": 9,
        "shrinkA": 0,
        "shrinkB": 0,
    }
    for step in np.argsort(-np.hypot(*np.diff(trail, axis=0).T))[:_ARROWS]:
        start, middle = trail[step], 0.4 * trail[step] + 0.6 * trail[step + 1]
        axes.add_patch(FancyArrowPatch(start, middle, linewidth=0, zorder=3, **head))


def _mark_times(axes: Axes, times: pd.Index) -> None:
    step = -(-len(times) // _MOST_TICKS)
    axes.set_xticks(range(0, len(times), step), times[::step])
