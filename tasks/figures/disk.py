"""Drawing on the hyperbolic disk, in native coordinates: a point lies `r` from the centre.

Call `draw_disk` first, then add to the same axes. Nodes are given by position.
"""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Circle
from numpy.typing import ArrayLike

from tasks.embedding.likelihood.communities import find_communities
from tasks.figures.names import label_points
from tasks.figures.style import BACKGROUND, PALETTE
from tasks.geometry.hyperbolic import Point, distance
from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sides import AnyMap, ends
from tasks.graph.graph import Graph
from tasks.support.randomness import stream

MOST_NODES = 100_000
# In a narrower panel the dots shrink.
_FULL_SIZE_INCHES = 4.5
MOST_LINKS = 1500
GROUP_COLOURS = [
    "#0072b2", "#e66100", "#009e73", "#cc4c9b", "#e6b000", "#56b4e9",
    "#5d3a9b", "#8c510a", "#8fbf26", "#b2182b", "#00585e", "#f4a0b5",
]  # fmt: skip


def plane(point: Point) -> np.ndarray:
    """Where points are drawn: x and y along a new last axis."""
    r, theta = np.asarray(point[0]), np.asarray(point[1])
    return np.stack([r * np.cos(theta), r * np.sin(theta)], axis=-1)


def points_in(table: pd.DataFrame, suffix: str = "") -> HyperbolicMap:
    """From the columns `node`, `r` and `theta`, the last two ending in `suffix`."""
    r, theta = (table[name + suffix].to_numpy(float) for name in ("r", "theta"))
    return HyperbolicMap(pd.Index(table["node"]), r, theta)


def geodesic_arcs(a: Point, b: Point, steps: int = 65) -> np.ndarray:
    """Evenly spaced points of each geodesic from a to b, as (geodesics, steps, 2) in the plane."""
    length = np.maximum(np.atleast_1d(distance(a, b)), 1e-9)[:, None]
    along = np.linspace(0, 1, steps)

    def pull(end: Point, share: np.ndarray) -> np.ndarray:
        on_hyperboloid = np.atleast_1d(np.sinh(end[0]) * np.exp(1j * np.asarray(end[1])))
        return on_hyperboloid[:, None] * (np.sinh(share * length) / np.sinh(length))

    points = pull(a, 1 - along) + pull(b, along)
    return plane((np.arcsinh(np.abs(points)), np.angle(points)))


def draw_disk(axes: Axes, network_map: HyperbolicMap, *, colours: Any = "#7C8794") -> None:
    """The rim and the nodes, larger the more popular.

    `colours` is one colour, or an array with one for each node. Past `MOST_NODES`, the
    innermost nodes are drawn.
    """
    placed = np.flatnonzero(network_map.placed)
    rim = max(float(network_map.r[placed].max(initial=0)), 1.0) * 1.02
    axes.add_patch(Circle((0, 0), rim, facecolor="white", edgecolor=BACKGROUND, zorder=0))
    axes.set(xlim=(-1.06 * rim, 1.06 * rim), ylim=(-1.06 * rim, 1.06 * rim), aspect="equal")
    axes.set_axis_off()
    nodes = placed[np.argsort(network_map.r[placed])][:MOST_NODES][::-1]
    if len(nodes) == 0:
        return
    r = network_map.r[nodes]
    smallest = float(np.clip(250 / len(nodes) ** 0.55, 0.4, 14))
    popularity = (r.max() - r) / max(np.ptp(r), 1)
    room = min(axes.bbox.width / axes.figure.dpi / _FULL_SIZE_INCHES, 1)
    x, y = plane(network_map.point(nodes)).T
    axes.scatter(
        x,
        y,
        s=(smallest + 40 * popularity**3) * room**2,
        c=colours if isinstance(colours, str) else np.asarray(colours)[nodes],
        linewidths=0,
        zorder=2,
        rasterized=len(nodes) > 2000,
    )


def draw_links(axes: Axes, network_map: AnyMap, graph: Graph, colours: Any = "#8A97A6") -> None:
    """The telling links as geodesics, in the colour of their outer ends, as for `draw_disk`.

    The graph has the map's nodes, in order.
    """
    drawn, (tails, heads) = telling_links(network_map, graph), ends(network_map)
    sources, targets = (nodes[drawn] for nodes in graph.links())
    if not isinstance(colours, str):
        colours = colours[np.where(tails.r[sources] > heads.r[targets], sources, targets)]
    faint = float(np.clip(10 / max(len(drawn), 1) ** 0.5, 0.2, 0.7))
    a, b = tails.point(sources), heads.point(targets)
    draw_geodesics(axes, a, b, colours, linewidth=0.35, alpha=faint, zorder=1, rasterized=True)


def draw_geodesics(axes: Axes, a: Point, b: Point, colour: Any = "black", **line: Any) -> None:
    """The geodesic between two points `(r, theta)`, or between two arrays of them."""
    style = {"linewidth": 1.4, "zorder": 3, **line}
    axes.add_collection(
        LineCollection(list(geodesic_arcs(a, b)), colors=colour, **style), autolim=False
    )


def mark_nodes(
    axes: Axes, network_map: HyperbolicMap, nodes: ArrayLike, colour: Any = PALETTE[1], **dot: Any
) -> None:
    """Highlight nodes. Further keywords go to `scatter`, such as `label`, `s` and `marker`."""
    style = {"s": 26, "edgecolors": "white", "linewidths": 0.5, "zorder": 4, **dot}
    axes.scatter(*plane(network_map.point(_placed(network_map, nodes))).T, color=colour, **style)


def label_nodes(axes: Axes, network_map: HyperbolicMap, nodes: ArrayLike) -> None:
    """Name nodes, moving each name clear of those before it."""
    named = _placed(network_map, nodes)
    label_points(axes, plane(network_map.point(named)), network_map.labels[named])


def _placed(network_map: HyperbolicMap, nodes: ArrayLike) -> np.ndarray:
    positions = np.atleast_1d(np.asarray(nodes, np.intp))
    return positions[network_map.placed[positions]]


def communities(graph: Graph) -> pd.Series:
    """Each node's Louvain community, named for its best linked node. A lone node has none."""
    plain = graph.undirected()
    links = np.array(plain.indptr, np.int64), np.array(plain.indices, np.int32)
    ones, random = np.ones(len(plain.indices), np.float32), stream(0, "communities")
    found, _ = find_communities(*links, ones, plain.node_count, 1.0, random)
    hubs = pd.Series(plain.degrees).groupby(found).transform("idxmax")
    names = pd.Series([f"around {label}" for label in plain.labels[hubs]], dtype="str")
    return names.where(plain.degrees > 0)


def telling_links(network_map: AnyMap, graph: Graph, most: int = MOST_LINKS) -> np.ndarray:
    """Up to `most` positions in `graph.links()`, the most telling first.

    A sample of all links is a starburst of spokes to the hubs. So each point keeps its shortest
    link inwards, from the centre out, which makes a tree. Other links follow if all have room.
    """
    (sources, targets), (tails, heads) = graph.links(), ends(network_map)
    drawn = np.flatnonzero(tails.placed[sources] & heads.placed[targets])
    sources, targets = sources[drawn], targets[drawn]
    from_outside = tails.r[sources] > heads.r[targets]
    outer = np.where(from_outside, sources, targets + graph.directed * graph.node_count)
    radius = np.maximum(tails.r[sources], heads.r[targets])
    # A hub is near everything, so the inner end's popularity is left out of the length.
    length = network_map.distance(sources, targets) - np.minimum(tails.r[sources], heads.r[targets])
    by_length = np.argsort(length, kind="stable")
    in_tree = np.zeros(len(drawn), bool)
    in_tree[by_length[np.unique(outer[by_length], return_index=True)[1]]] = True
    order = np.lexsort((radius, ~in_tree))
    return drawn[order if len(drawn) <= most else order[: min(most, in_tree.sum())]]
