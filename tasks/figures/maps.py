"""A picture of a whole map."""

from collections.abc import Hashable, Iterable
from textwrap import shorten
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from tasks.figures.disk import (
    GROUP_COLOURS,
    communities,
    draw_disk,
    draw_geodesics,
    draw_links,
    label_nodes,
    mark_nodes,
)
from tasks.figures.style import BACKGROUND, PALETTE, add_legend, new_figure, styled
from tasks.geometry.map_files import MapLike, graph_of_map, load_map
from tasks.geometry.maps import HyperbolicMap, require_disk
from tasks.geometry.sides import ends, map_for_graph, placed_anywhere, sides
from tasks.graph.graph import find_labels, positions_of
from tasks.io.read import GraphLike
from tasks.map_analysis.node_data import read_groups, rows_for, text_in
from tasks.support.errors import InputError

SIDE_TITLES = {"": "", "_out": "Outgoing side", "_in": "Incoming side"}
MOST_NAMES = 60


@styled()
def draw_map(
    network_map: MapLike,
    graph: GraphLike = None,
    *,
    highlight: Iterable[Hashable] = (),
    path: Iterable[Hashable] = (),
    groups: Any = None,
    hubs: int = 10,
) -> Figure:
    """The disk, with the graph's most telling links and the hops of `path` as geodesics.

    The `hubs` innermost nodes are named, and so are those of `highlight` and `path`. `groups`
    colours the nodes: a Series or dict by label, a file or DataFrame of `node` and `group`, or a
    JSON file `{group: [node, ...]}`. By default the groups are the graph's communities.
    A directed map gets a disk a side, and one for its links.
    """
    if not isinstance(hubs, int | np.integer) or hubs < 0:
        raise InputError(f"hubs is {hubs!r}. Give how many nodes to name: 0 or more.")
    network_map = load_map(network_map)
    require_disk(network_map, "Drawing")
    if graph is not None:
        graph = graph_of_map(graph, network_map)
    labels, each_side = network_map.labels, sides(network_map)
    marked, hops = positions_of(highlight, labels), positions_of(path, labels)
    links_apart = len(each_side) == 2 and (graph is not None or len(hops) > 1)
    figure, axes = new_figure(1, len(each_side) + links_apart, panel=(6.2, 6.8))
    placed, asked = placed_anywhere(network_map), np.union1d(marked, hops)
    if len(absent := labels[asked[~placed[asked]]]):
        figure.suptitle(shorten(f"Unplaced, so not drawn: {', '.join(map(str, absent))}", 90))
    colours: str | np.ndarray = "#3D6A94"
    if groups is not None:
        known = rows_for(labels, read_groups(groups).to_frame("group"))
        colours, legend = group_colours(text_in(known, "group", placed, fewest=1))
        add_legend(figure, handles=legend)
    elif graph is not None:
        found = communities(graph).set_axis(graph.labels).to_frame("group")
        # What is marked must stand out.
        colours, legend = group_colours(
            rows_for(labels, found)["group"].where(placed), len(asked) > 0
        )
        add_legend(figure, handles=legend, title="Communities", fontsize="small")
    for panel, (suffix, side) in zip(axes, each_side.items(), strict=False):
        draw_disk(panel, side, colours=colours)
        panel.set_title(SIDE_TITLES[suffix])
        mark_nodes(panel, side, np.concatenate([marked, hops]))
        named = pd.unique(np.concatenate([hops, marked, np.argsort(side.r)[:hubs]]))
        label_nodes(panel, side, named[:MOST_NAMES])
    tails, heads = ends(network_map)
    if links_apart:
        _draw_both_sides(axes[-1], tails, heads)
    if graph is not None:
        own = colours if isinstance(colours, str) else colours[find_labels(graph.labels, labels)]
        draw_links(axes[-1], map_for_graph(network_map, graph), graph, own)
    hops = hops[(tails.placed & heads.placed)[hops]]
    draw_geodesics(axes[-1], tails.point(hops[:-1]), heads.point(hops[1:]), PALETTE[1])
    return figure


def group_colours(groups: pd.Series, pale: bool = False) -> tuple[np.ndarray, list[Line2D]]:
    """A colour for each node, and legend entries. The smallest groups and no group are grey."""
    names = groups.value_counts().index[: len(GROUP_COLOURS)]
    colours = to_rgba_array([*GROUP_COLOURS, BACKGROUND])[:, :3]
    colours = 0.6 + 0.4 * colours if pale else colours
    entries = list(zip(names, colours, strict=False))
    if groups.nunique() > len(names):
        entries.append(("others", colours[-1]))
    legend = [
        Line2D([], [], linestyle="", marker="o", color=colour, label=f" {name}"[:40])
        for name, colour in entries
    ]
    return colours[names.get_indexer(groups)], legend


def _draw_both_sides(axes: Axes, tails: HyperbolicMap, heads: HyperbolicMap) -> None:
    r, theta = np.append(tails.r, heads.r), np.append(tails.theta, heads.theta)
    both = HyperbolicMap(tails.labels.append(heads.labels), r, theta)
    draw_disk(axes, both, colours=np.repeat(["black", "#9AA3AD"], len(tails.r)))
    axes.set_title("Links, from outgoing (black) to incoming (grey) points")
