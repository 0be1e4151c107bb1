"""Pairs on the disk, each with its geodesic and the nodes that probably carry its paths."""

from dataclasses import replace
from textwrap import shorten

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from tasks.figures.disk import draw_disk, draw_geodesics, label_nodes, mark_nodes
from tasks.figures.style import BACKGROUND, PALETTE, panel_grid, styled
from tasks.geometry.maps import DirectedMap
from tasks.geometry.sides import AnyMap, ends
from tasks.graph.graph import positions_of

MOST_PAIRS, _MOST_NAMES = 6, 15


@styled()
def path_nodes_figure(network_map: AnyMap, nodes: pd.DataFrame) -> Figure:
    """A disk for each of the first few pairs in a table of ranked nodes."""
    shown = nodes[nodes.groupby(["source", "target"], sort=False).ngroup() < MOST_PAIRS]
    pairs = [rows for _, rows in shown.groupby(["source", "target"], sort=False)]
    figure, axes = panel_grid(len(pairs), panel=(6.2, 6.0))
    colours = ScalarMappable(Normalize(0, 1), "viridis_r")
    for panel, rows in zip(axes, pairs, strict=True):
        _draw_pair(panel, network_map, rows, colours)
    figure.colorbar(colours, ax=axes, shrink=0.5, label="Probability of being a path node")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    if isinstance(network_map, DirectedMap):
        figure.suptitle("Nodes are at their outgoing places, and the target at its incoming one")
    return figure


def _draw_pair(
    axes: Axes, network_map: AnyMap, rows: pd.DataFrame, colours: ScalarMappable
) -> None:
    names = [rows["source"].iloc[0], rows["target"].iloc[0]]
    pair, nodes = (positions_of(each, network_map.labels) for each in (names, rows["node"]))
    tails, heads = ends(network_map)
    r, theta = tails.r.copy(), tails.theta.copy()
    r[pair[1]], theta[pair[1]] = heads.point(pair[1])
    disk = replace(tails, r=r, direction=theta)
    draw_disk(axes, disk, colours=BACKGROUND)
    if disk.placed[pair].all():
        draw_geodesics(axes, disk.point(pair[0]), disk.point(pair[1]), "black", label="geodesic")
    placed = disk.placed[nodes]
    chance = np.nan_to_num(rows["probability"].to_numpy()[placed][::-1])
    mark_nodes(axes, disk, nodes[placed][::-1], colours.to_rgba(chance), s=22 + 50 * chance)
    mark_nodes(axes, disk, pair, PALETTE[1], marker="s", s=50, label="the pair")
    label_nodes(axes, disk, np.append(pair, nodes[:_MOST_NAMES]))
    unplaced = np.sum(~placed) + np.sum(~disk.placed[pair])
    title = " to ".join(shorten(str(name), 40) for name in names)
    axes.set_title(f"{title} ({unplaced} off the map, not drawn)" if unplaced else title)
