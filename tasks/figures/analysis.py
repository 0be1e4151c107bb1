"""Figures of a map's analysis, and of a series of maps, drawn from their tables."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch

from tasks.figures.disk import draw_disk, label_nodes, mark_nodes, plane, points_in
from tasks.figures.maps import SIDE_TITLES, group_colours
from tasks.figures.names import label_points
from tasks.figures.style import (
    BACKGROUND,
    PALETTE,
    add_legend,
    legend_entries,
    log_scale,
    new_figure,
    panel_grid,
    styled,
)
from tasks.geometry.maps import HyperbolicMap

DISTANCE_NAMES = {
    "theta": "angular distance",
    "theta_out": "angular distance, outgoing",
    "theta_in": "angular distance, incoming",
    "hyperbolic": "hyperbolic distance",
}
_NAMED_HUBS = 14
_MOST_COLUMNS = 3
_MOST_TICKS, _ARROWS = 7, 3


def sides_in(nodes: pd.DataFrame) -> dict[str, HyperbolicMap]:
    """The points of a table with a map's coordinate columns, by suffix."""
    return {
        suffix: points_in(nodes, suffix)
        for suffix in SIDE_TITLES
        if f"r{suffix}" in nodes and nodes[f"r{suffix}"].notna().any()
    }


@styled()
def sectors_figure(nodes: pd.DataFrame, sectors: pd.DataFrame) -> Figure:
    """Each side's disk with its sectors and core, coloured by group if there are groups."""
    each_side = sides_in(nodes)
    figure, axes = new_figure(1, len(each_side), panel=(5.4, 5.9))
    colours: str | np.ndarray = PALETTE[0]
    if "group" in nodes and nodes.group.notna().any():
        colours, legend = group_colours(
            nodes.group.where(nodes.filter(like="theta").notna().any(axis=1))
        )
        add_legend(figure, handles=legend)
    for panel, (suffix, side) in zip(axes, each_side.items(), strict=True):
        draw_disk(panel, side, colours=colours)
        panel.set_title(SIDE_TITLES[suffix])
        cut = sectors[(sectors.angle == f"theta{suffix}") & (sectors.distance == "angular")].iloc[0]
        borders = cut.start + np.linspace(0, 2 * np.pi, int(cut.sector_count), endpoint=False)
        for x, y in plane((np.nanmax(side.r) * 1.02, borders)):
            panel.plot([0, x], [0, y], color=BACKGROUND, linewidth=0.6, zorder=1)
        ring = {"edgecolors": "black", "s": 70, "linewidths": 0.4}
        mark_nodes(panel, side, np.flatnonzero(nodes.core), "none", **ring)
        label_nodes(panel, side, np.argsort(side.r)[:_NAMED_HUBS])
    return figure


@styled()
def cuts_figure(cuts: pd.DataFrame) -> Figure:
    """The index of every cut, with a panel for each kind of distance."""
    figure, axes = new_figure(1, 2, panel=(3.8, 2.8))
    for panel, (distance, table) in zip(axes, cuts.groupby("distance"), strict=True):
        for angle, curve in table.groupby("angle", sort=False):
            panel.plot(np.degrees(curve.start), curve.sector_index, label=angle)
        panel.set(xlabel="Start of sector 1, degrees", ylabel=f"Index by {distance} distance")
    axes[0].legend()
    return figure


@styled()
def relations_figure(
    correlations: pd.DataFrame, nodes: pd.DataFrame, pairs: pd.DataFrame | None
) -> Figure:
    """A scatter for each row of `correlations`."""
    figure, axes = panel_grid(len(correlations), _MOST_COLUMNS, panel=(3.3, 2.9))
    for panel, row in zip(axes, correlations.itertuples(), strict=True):
        if pairs is not None and row.coordinate in DISTANCE_NAMES:
            _scatter(panel, pairs.position, pairs[row.coordinate])
            panel.set(
                xlabel="Distance between positions",
                ylabel=DISTANCE_NAMES[row.coordinate].capitalize(),
            )
        else:
            values = nodes.get(f"{row.attribute}_given", nodes[row.attribute])
            _scatter(panel, values, nodes[row.coordinate])
            panel.set(xlabel=row.attribute, ylabel=row.coordinate)
        panel.set_title(f"Pearson {row.pearson:.2f}, Spearman {row.spearman:.2f}")
    return figure


def _scatter(axes: Axes, x: pd.Series, y: pd.Series) -> None:
    both = pd.DataFrame({"x": x, "y": y}).dropna().sort_values("x")
    size = 3 if len(both) > 1000 else 9
    axes.scatter(both.x, both.y, size, PALETTE[0], alpha=0.4, linewidths=0, rasterized=True)
    medians = both.groupby(np.arange(len(both)) * 10 // max(len(both), 1)).median()
    axes.plot(medians.x, medians.y, "o-", color=PALETTE[1], markersize=3)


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
                if len(trail) > 1:
                    years.append((trail[0], dates[0], colour))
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
