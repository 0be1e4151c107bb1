"""Pairs on the disk with their geodesics and path nodes: several at once, or one in close-up."""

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
from tasks.figures.methods import METHOD_COLOURS
from tasks.figures.style import (
    BACKGROUND,
    PALETTE,
    add_legend,
    blank_figure,
    letter_panels,
    panel_grid,
    styled,
)
from tasks.geometry.maps import DirectedMap, HyperbolicMap
from tasks.geometry.sides import AnyMap, ends
from tasks.graph.graph import find_labels, positions_of

MOST_PAIRS, _MOST_NAMES = 6, 15
_LINKS: dict[str, dict[str, Any]] = {
    "observed": {"colour": PALETTE[1], "label": "observed link"},
    "guessed": {"colour": "#B0179B", "linestyle": "--", "label": "guessed link"},
}
_ROLES = {
    "other": ("Other nodes", "#9AA3AD"),
    "near": ("Nearly shortest path", PALETTE[4]),
    "shortest": ("Shortest path", PALETTE[1]),
}
_MOST_LABELS = 10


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


@styled()
def close_up_figure(nodes: pd.DataFrame) -> Figure:
    """`nodes` has the columns `node, role, r, theta, distance, relevance`."""
    figure = blank_figure(10, 5.8)
    axes = figure.subplot_mosaic("ab;ac", width_ratios=[1.45, 1])
    nodes = nodes.reset_index(drop=True)
    _disk(axes["a"], nodes)
    distances = nodes.loc[nodes["role"] != "end", "distance"]
    bins = np.linspace(distances.min() - 0.5, distances.max(), 25).tolist()
    for role, (label, colour) in _ROLES.items():
        rows = nodes[nodes["role"] == role].dropna(subset="distance")
        shares = np.full(len(rows), 1 / max(len(rows), 1))
        axes["b"].hist(rows["distance"], bins, weights=shares, color=colour, alpha=0.7, label=label)
        many = role == "other"
        axes["c"].scatter(
            rows["distance"], rows["relevance"], 6 if many else 20, colour, lw=0, rasterized=many
        )
    axes["c"].sharex(axes["b"])
    axes["b"].set(xlabel="Distance to the geodesic", ylabel="Share of the group")
    axes["c"].set(xlabel="Distance to the geodesic", ylabel="Path relevance")
    axes["c"].legend(*axes["b"].get_legend_handles_labels(), loc="upper right")
    letter_panels([axes[letter] for letter in "abc"])
    return figure


def _disk(axis: Axes, nodes: pd.DataFrame) -> None:
    r, theta = nodes["r"].to_numpy(), nodes["theta"].to_numpy()
    network_map = HyperbolicMap(pd.Index(nodes["node"]), r, theta, np.nan, np.nan)
    placed = nodes[network_map.placed]
    ends = placed.index[placed["role"] == "end"].to_numpy()
    draw_disk(axis, network_map, colours="#B4BCC6")
    a, b = map(network_map.point, ends)
    draw_geodesics(axis, a, b, METHOD_COLOURS["geodesic"])
    for role in ("near", "shortest"):
        rows = placed[placed["role"] == role]
        mark_nodes(axis, network_map, rows.index, _ROLES[role][1], s=20 + 160 * rows["relevance"])
    mark_nodes(axis, network_map, ends, "black", marker="s", s=40)
    leading = placed[placed["role"].isin(["near", "shortest"])].nlargest(_MOST_LABELS, "relevance")
    label_nodes(axis, network_map, [*ends, *leading.index])
