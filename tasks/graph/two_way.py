"""A graph that can be searched along its links from a source, and against them from a target."""

from dataclasses import dataclass, replace

import numpy as np

from tasks.graph.graph import Graph
from tasks.graph.search import distances_from


@dataclass(frozen=True, eq=False)
class TwoWay:
    forward: Graph
    backward: Graph

    def hops_via(self, source: int, target: int) -> np.ndarray:
        """The length of the shortest walk through each node; NaN if there is none."""
        hops = hops_from(self.forward, source) + hops_from(self.backward, target)
        return np.where(np.isfinite(hops), hops, np.nan)

    def degrees(self) -> np.ndarray:
        """Each node's degree; if directed, the geometric mean of its in- and out-degree."""
        return np.sqrt(self.forward.degrees * self.backward.degrees)


def index_links(graph: Graph) -> TwoWay:
    """Cheap after the first call, since a graph remembers its reverse."""
    forward = replace(graph, weights=None, attributes={})
    if not graph.directed:
        return TwoWay(forward, forward)
    return TwoWay(forward, replace(graph.reversed(), weights=None, attributes={}))


def hops_from(graph: Graph, source: int) -> np.ndarray:
    """Hop counts in a graph without weights; infinite where there is no path."""
    return distances_from(graph, np.zeros(graph.node_count, bool), np.array([source]))[0]
