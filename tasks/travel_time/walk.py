"""An order of the nodes that keeps each region together."""

import numpy as np
from scipy.sparse import csgraph

from tasks.graph.graph import Graph
from tasks.support.jit import kernel


def tree_walk(graph: Graph, root: int) -> np.ndarray:
    """Each node's turn in a walk around the breadth-first tree from `root`, which reaches all."""
    return _turns(*csgraph.breadth_first_order(graph.to_scipy(weighted=False), root))


# scipy's depth-first order takes time in the square of a hub's degree.
@kernel
def _turns(order: np.ndarray, parents: np.ndarray) -> np.ndarray:
    sizes = np.ones(len(order), np.int64)
    for node in order[:0:-1]:
        sizes[parents[node]] += sizes[node]
    turns, free = np.zeros(len(order), np.int64), np.ones(len(order), np.int64)
    for node in order[1:]:
        turns[node] = free[parents[node]]
        free[parents[node]] += sizes[node]
        free[node] = turns[node] + 1
    return turns
