"""Distance to the straight segment in a Euclidean embedding of the user's own."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from tasks.errors import InputError
from tasks.graph.graph import Graph
from tasks.paths.method import Evidence, Method, Ranker
from tasks.paths.nearness import near_line
from tasks.paths.user_method import UserFunction, reference
from tasks.protocol.stages import stage


class Euclidean(Method):
    embedder: UserFunction
    """`function(graph, seed)` that returns a row of coordinates per node, as `module:function`."""

    follows_direction: ClassVar[bool] = False

    def plan(self, evidence: Evidence) -> Ranker:
        points = stage(embed_with, function=self.embedder, graph=evidence.graph, seed=evidence.seed)
        return Ranker(points.hold(), near_line, seconds=evidence.links * 1e-7)


def embed_with(function: Callable[..., Any], graph: Graph, seed: int) -> np.ndarray:
    points = np.asarray(function(graph, seed % 2**32), float)
    if points.ndim != 2 or len(points) != graph.node_count:
        raise InputError(
            f"{reference(function)} returned shape {points.shape}. Return a row of coordinates "
            f"for each of the {graph.node_count:,} nodes (NaN if unplaced)."
        )
    return points


CHOICE = Euclidean
