"""Drawing pairs, and finding their true path nodes in the full graph."""

from typing import Any

import numpy as np

from tasks.geometry.hyperbolic import angle_between
from tasks.graph.graph import Graph
from tasks.paths.trials import Trials
from tasks.support.errors import InputError
from tasks.support.randomness import stream

THRESHOLD, MOST_DRAWS = 0.05, 2000


def connected_core(graph: Graph) -> np.ndarray:
    """The largest set of nodes that can all reach each other."""
    return graph.largest_component(strong=graph.directed)


def linked_nodes(graph: Graph) -> np.ndarray:
    """The nodes that a list of the graph's links would name."""
    return np.flatnonzero(graph.degrees + graph.reversed().degrees)


def path_nodes(
    trials: Trials, source: int, target: int, threshold: float = THRESHOLD, shortest: bool = False
) -> np.ndarray:
    """Those of a relevance above the threshold and, with `shortest`, those on a shortest path."""
    nodes, counts = trials.count_on_paths(source, target)
    sure = trials.on_shortest_paths(source, target) if shortest else nodes[:0]
    return np.union1d(nodes[counts / trials.count > threshold], sure)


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
    shortest: bool = False,
    redraw: bool = True,
) -> dict[str, Any]:
    """A row per true path node of a random pair of candidates, redrawn until it has one.

    Without `redraw`, a pair that has none gets the one node -1.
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
        nodes = path_nodes(trials, source, target, threshold, shortest)
        if len(nodes) or not redraw:
            return _rows(source, target, nodes, redrawn)
    raise InputError(
        f"None of {MOST_DRAWS:,} random pairs has a node of relevance above {threshold:g}. "
        "Lower 'threshold' or 'removal': in a sparse graph, few paths survive a trial."
    )


def given_pair(
    item: int, trials: Trials, ends: np.ndarray, threshold: float, shortest: bool = False
) -> dict[str, Any]:
    """As `draw_pair` without `redraw`, for a row of `ends`."""
    source, target = ends[item]
    return _rows(source, target, path_nodes(trials, source, target, threshold, shortest), 0)


def _rows(source: int, target: int, nodes: np.ndarray, redrawn: int) -> dict[str, Any]:
    listed = nodes if len(nodes) else [-1]
    return {"source": source, "target": target, "redrawn": redrawn, "node": listed}
