"""Figures of a map's analysis, drawn from its tables."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tasks.figures.disk import draw_disk, label_nodes, mark_nodes, plane
from tasks.figures.maps import SIDE_TITLES, group_colours
from tasks.figures.style import BACKGROUND, PALETTE, add_legend, new_figure, panel_grid, styled
from tasks.geometry.maps import HyperbolicMap

DISTANCE_NAMES = {
    "theta": "angular distance",
    "theta_out": "angular distance, outgoing",
    "theta_in": "angular distance, incoming",
    "hyperbolic": "hyperbolic distance",
}
_NAMED_HUBS = 14
_MOST_COLUMNS = 3


def sides_in(nodes: pd.DataFrame) -> dict[str, HyperbolicMap]:
    """The points of a table with a map's coordinate columns, by suffix."""
    return {
        suffix: HyperbolicMap(
            pd.Index(nodes.node),
            nodes[f"r{suffix}"].to_numpy(float),
            nodes[f"theta{suffix}"].to_numpy(float),
            np.nan,
            np.nan,
        )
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
