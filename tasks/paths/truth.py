"""Drawing pairs, and finding their true path nodes in the full graph."""

from typing import Any

import numpy as np

from tasks.geometry.hyperbolic import angle_between
from tasks.graph.graph import Graph
from tasks.paths.trials import Trials
from tasks.support.errors import InputError
from tasks.support.randomness import stream

MOST_DRAWS = 2000


def connected_core(graph: Graph) -> np.ndarray:
    """The largest set of nodes that can all reach each other."""
    return graph.largest_component(strong=graph.directed)


def true_angles(graph: Graph) -> np.ndarray:
    if "theta" not in graph.attributes:
        raise InputError(
            "'angle' needs true angles, which only an undirected generated graph has. "
            "Leave it out, or use {generator: hyperbolic, nodes: 5000}."
        )
    return np.asarray(graph.attributes["theta"], float)


def draw_pair(
    item: int,
    trials: Trials,
    candidates: np.ndarray,
    threshold: float,
    seed: int,
    angle: float | None = None,
    angles: np.ndarray | None = None,
) -> dict[str, Any]:
    """A row per true path node of a random pair of candidates, redrawn until it has one.

    With `angle`, the target is the candidate nearest to that far round the circle from the source.
    """
    if len(candidates) < 2:
        raise InputError(
            "No two nodes can reach each other, so there is no pair to draw. Lower 'missing', "
            "or set 'pairs_from: full' to draw pairs before links are removed."
        )
    rng = stream(seed, "pair", item)
    for redrawn in range(MOST_DRAWS):
        source, target = rng.choice(candidates, 2, replace=False)
        if angle is not None and angles is not None:
            others = candidates[candidates != source]
            aim = angles[source] + rng.choice([-angle, angle])
            target = others[np.argmin(angle_between(angles[others], aim))]
        nodes, counts = trials.count_on_paths(source, target)
        nodes = np.sort(nodes[counts / trials.count > threshold])
        if len(nodes):
            return {"source": source, "target": target, "redrawn": redrawn, "node": nodes}
    raise InputError(
        f"None of {MOST_DRAWS:,} random pairs has a node of relevance above {threshold:g}. "
        "Lower 'threshold' or 'removal': in a sparse graph, few paths survive a trial."
    )


def given_pair(item: int, trials: Trials, ends: np.ndarray, threshold: float) -> dict[str, Any]:
    """As `draw_pair`, for a row of `ends`. A pair with no true path node has the one node -1."""
    source, target = ends[item]
    nodes = np.flatnonzero(trials.relevance(source, target) > threshold)
    return {"source": source, "target": target, "redrawn": 0, "node": nodes if len(nodes) else [-1]}
