"""Distance to the straight segment in a Euclidean embedding of the user's own."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from tasks.graph.graph import Graph
from tasks.paths.method import Evidence, Method, Ranker
from tasks.paths.nearness import near_line
from tasks.paths.user_method import Embedder, as_numbers, call_seeded, check_points, reference
from tasks.protocol.stages import stage
from tasks.support.errors import InputError


class Euclidean(Method):
    embedder: Embedder
    """`function(graph)` that returns a row of coordinates per node, as `module:function`."""

    follows_direction: ClassVar[bool] = False

    def plan(self, evidence: Evidence) -> Ranker:
        points = stage(
            run_own_embedder, function=self.embedder, graph=evidence.graph, seed=evidence.seed
        )
        return Ranker(points.hold(), near_line, seconds=evidence.links * 1e-7)


def run_own_embedder(function: Callable[..., Any], graph: Graph, seed: int) -> np.ndarray:
    wanted = f"a row of coordinates for each of the {graph.node_count:,} nodes (NaN if unplaced)"
    points = as_numbers(call_seeded(function, seed, graph), function, wanted)
    if points.ndim != 2 or len(points) != graph.node_count:
        raise InputError(f"{reference(function)} returned shape {points.shape}. Return {wanted}.")
    check_points(points, function)
    return points


CHOICE = Euclidean
