"""A graph that can be searched along its links from a source, and against them from a target."""

from dataclasses import dataclass, replace

import numpy as np

from tasks.graph.graph import Graph


@dataclass(frozen=True, eq=False)
class TwoWay:
    forward: Graph
    backward: Graph

    def degrees(self) -> np.ndarray:
        """Each node's degree; if directed, the geometric mean of its in- and out-degree."""
        return np.sqrt(self.forward.degrees * self.backward.degrees)


def index_links(graph: Graph) -> TwoWay:
    """Cheap after the first call, since a graph remembers its reverse."""
    forward = replace(graph, weights=None, attributes={})
    if not graph.directed:
        return TwoWay(forward, forward)
    return TwoWay(forward, replace(graph.reversed(), weights=None, attributes={}))
