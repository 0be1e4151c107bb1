"""A picture of a whole map."""

from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from tasks.figures.disk import draw_disk, draw_links, draw_path, label_nodes, mark_nodes
from tasks.figures.style import BACKGROUND, new_figure, styled
from tasks.geometry.sides import AnyMap, map_for_graph, sides
from tasks.graph.graph import Graph, positions_of

SIDE_TITLES = {"": "", "_out": "outgoing side", "_in": "incoming side"}
MOST_NAMES = 60
_GROUP_COLOURS = colormaps["tab20"]([0, 2, 4, 6, 8, 10, 12, 16, 18, 1, 3, 5, 7, 9, 11, 17])[:, :3]


@styled()
def draw_map(
    network_map: AnyMap,
    graph: Graph | None = None,
    *,
    highlight: Iterable[Hashable] = (),
    path: Iterable[Hashable] = (),
    groups: pd.Series | None = None,
    hubs: int = 10,
) -> Figure:
    """The disk, with the graph's links as geodesics; a directed map gets a disk for each side.

    The `hubs` innermost nodes are named, and so are those of `highlight` and of `path`, whose
    hops are drawn. `groups`, indexed by label, colours the nodes.
    """
    labels = network_map.labels
    marked, hops = positions_of(highlight, labels), positions_of(path, labels)
    each_side = sides(network_map)
    figure, axes = new_figure(1, len(each_side), panel=(6.2, 6.2))
    colours: str | np.ndarray = "#3D6A94"
    if groups is not None:
        colours, legend = group_colours(groups.reindex(labels))
        figure.legend(handles=legend, loc="outside lower center", ncols=3 * len(each_side))
    for panel, (suffix, side) in zip(axes, each_side.items(), strict=True):
        draw_disk(panel, side, colours=colours)
        panel.set_title(SIDE_TITLES[suffix])
        if graph is not None:
            draw_links(panel, sides(map_for_graph(network_map, graph))[suffix], graph)
        draw_path(panel, side, hops)
        mark_nodes(panel, side, np.concatenate([marked, hops]))
        named = pd.unique(np.concatenate([hops, marked, np.argsort(side.r)[: max(hubs, 0)]]))
        label_nodes(panel, side, named[:MOST_NAMES])
    return figure


def group_colours(groups: pd.Series) -> tuple[np.ndarray, list[Line2D]]:
    """A colour for each node, and legend entries. The smallest groups and no group are grey."""
    names = groups.value_counts().index[: len(_GROUP_COLOURS)]
    colours = np.vstack([_GROUP_COLOURS, to_rgb(BACKGROUND)])
    legend = [
        Line2D([], [], linestyle="", marker="o", color=colour, label=f" {name}"[:40])
        for name, colour in zip(names, colours, strict=False)
    ]
    return colours[names.get_indexer(groups)], legend
