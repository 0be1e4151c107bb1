"""Noticing that a network has two kinds of node, with links only between the kinds."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csgraph

from tasks.graph.graph import Graph

# Any tree has two sides. By chance, this many independent cycles are all even once in a million.
FEWEST_CYCLES = 20
_PROBED_LINKS = 64


def two_sides(graph: Graph) -> np.ndarray | None:
    """Each node's side, 0 or 1, if the graph is undirected and two-mode.

    It is so if every link joins the two values of its attribute `side`, or else if it has many
    cycles and all are even. Then, in each component, side 1 is the one with fewer nodes.
    """
    if graph.directed or graph.link_count == 0:
        return None
    sources, targets = graph.links()
    if "side" in graph.attributes:
        side, kinds = pd.factorize(graph.attributes["side"], sort=True)
        if len(kinds) == 2 and side.min() == 0 and (side[sources] != side[targets]).all():
            return side.astype(np.int64)
    step = 1 + len(sources) // _PROBED_LINKS
    for source, target in zip(sources[::step], targets[::step], strict=True):
        if len(np.intersect1d(graph.neighbours(source), graph.neighbours(target), True)):
            return None
    component = graph.components()
    if graph.link_count - graph.node_count + component.max() + 1 < FEWEST_CYCLES:
        return None
    roots = np.unique(component, return_index=True)[1]
    side, _ = parity_from(graph.to_scipy(weighted=False), roots)
    if (side[sources] == side[targets]).any():
        return None
    return side ^ (2 * np.bincount(component, side) > np.bincount(component))[component]


def parity_from(links: sparse.csr_array, roots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whether each node is an odd number of hops from its nearest root, and that root or -1."""
    hops, _, root = csgraph.dijkstra(links, indices=roots, min_only=True, return_predecessors=True)
    return np.where(root >= 0, hops, 0).astype(np.int64) % 2, np.maximum(root, -1)
