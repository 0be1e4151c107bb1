"""Pairs on the disk, each with its geodesic and the nodes that probably carry its paths."""

from dataclasses import replace
from textwrap import shorten
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from tasks.figures.disk import draw_disk, draw_geodesics, label_nodes, mark_nodes
from tasks.figures.style import BACKGROUND, PALETTE, add_legend, panel_grid, styled
from tasks.geometry.maps import DirectedMap
from tasks.geometry.sides import AnyMap, ends
from tasks.graph.graph import find_labels, positions_of

MOST_PAIRS, _MOST_NAMES = 6, 15
_LINKS: dict[str, dict[str, Any]] = {
    "observed": {"colour": PALETTE[1], "label": "observed link"},
    "guessed": {"colour": "#B0179B", "linestyle": "--", "label": "guessed link"},
}


@styled()
def path_nodes_figure(
    network_map: AnyMap, pairs: list[tuple[pd.DataFrame, pd.DataFrame]]
) -> Figure:
    """A disk for each pair's table of ranked nodes and table of its routes' links."""
    figure, axes = panel_grid(len(pairs), panel=(6.2, 6.0))
    colours = ScalarMappable(Normalize(0, 1), "viridis_r")
    for panel, (rows, links) in zip(axes, pairs, strict=True):
        _draw_pair(panel, network_map, rows, links, colours)
    figure.colorbar(colours, ax=axes, shrink=0.5, label="Probability of being a path node")
    add_legend(figure, *axes[0].get_legend_handles_labels())
    if isinstance(network_map, DirectedMap):
        figure.suptitle("Nodes are at their outgoing places, and the target at its incoming one")
    return figure


def _draw_pair(
    axes: Axes,
    network_map: AnyMap,
    rows: pd.DataFrame,
    links: pd.DataFrame,
    colours: ScalarMappable,
) -> None:
    names = [rows["source"].iloc[0], rows["target"].iloc[0]]
    pair, nodes = (positions_of(each, network_map.labels) for each in (names, rows["node"]))
    tails, heads = ends(network_map)
    r, theta = tails.r.copy(), tails.theta.copy()
    r[pair[1]], theta[pair[1]] = heads.point(pair[1])
    disk = replace(tails, r=r, direction=theta)
    draw_disk(axes, disk, colours=BACKGROUND)
    if disk.placed[pair].all():
        a, b = disk.point(pair[0]), disk.point(pair[1])
        draw_geodesics(axes, a, b, "black", linestyle=":", zorder=3.5, label="geodesic")
    for kind, style in _LINKS.items():
        own = links[links["link"] == kind].drop_duplicates(["from_node", "to_node"])
        a, b = (disk.point(find_labels(own[end], disk.labels)) for end in ("from_node", "to_node"))
        draw_geodesics(axes, a, b, linewidth=1, **style)
    placed = disk.placed[nodes]
    chance = np.nan_to_num(rows["probability"].to_numpy()[placed][::-1])
    mark_nodes(axes, disk, nodes[placed][::-1], colours.to_rgba(chance), s=22 + 50 * chance)
    mark_nodes(axes, disk, pair, "black", marker="s", s=50, label="the pair")
    label_nodes(axes, disk, np.append(pair, nodes[:_MOST_NAMES]))
    unplaced = np.sum(~placed) + np.sum(~disk.placed[pair])
    title = " to ".join(shorten(str(name), 40) for name in names)
    axes.set_title(f"{title} ({unplaced} off the map, not drawn)" if unplaced else title)
