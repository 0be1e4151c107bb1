"""The random walk with restart."""

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from tasks.graph.graph import Graph

_LEFT_OVER = 1e-8


def walk_with_restart(graph: Graph, genes: np.ndarray, restart: float) -> np.ndarray:
    """The share of its time that a walker spends at each node.

    At each step it jumps to one of `genes` with chance `restart`, and otherwise follows a link,
    in proportion to its weight. The system is solved by conjugate gradients, in symmetric form.
    """
    adjacency = graph.to_scipy()
    strength = adjacency.sum(axis=1)
    root = np.sqrt(np.where(strength > 0, strength, 1))
    start = np.zeros(graph.node_count)
    start[genes] = restart / len(genes)
    system = LinearOperator(
        adjacency.shape, lambda x: x - (1 - restart) * (adjacency @ (x / root)) / root, dtype=float
    )
    return np.maximum(cg(system, start / root, rtol=_LEFT_OVER)[0] * root, 0)
