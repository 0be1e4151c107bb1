"""Distance to the straight segment in a Euclidean embedding of the user's own."""

from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import BeforeValidator, ValidationInfo

from tasks.embedding.embedder import UserPoints
from tasks.paths.method import Evidence, Method
from tasks.paths.nearness import near_line
from tasks.support.errors import InputError


def _own_points(given: Any, info: ValidationInfo) -> UserPoints:
    if (own := UserPoints.from_written(given, info)) is None:
        raise InputError(f"write a function as module:function, not {given!r}.")
    return own


class Euclidean(Method):
    embedder: Annotated[UserPoints, BeforeValidator(_own_points)]
    """`function(graph)` that returns a row of coordinates per node, as `module:function`."""

    follows_direction: ClassVar[bool] = False
    worth_keeping: ClassVar[bool] = True

    def fit(self, evidence: Evidence) -> np.ndarray:
        graph, embedder = evidence.graph, self.embedder
        wanted = (
            f"a row of coordinates for each of the {graph.node_count:,} nodes (NaN if unplaced)"
        )
        found = embedder.call(evidence.seed, graph, missing=evidence.missing)
        points = embedder.numbers(found, wanted)
        if points.ndim != 2 or len(points) != graph.node_count:
            raise InputError(f"{embedder.name} returned shape {points.shape}. Return {wanted}.")
        embedder.check_points(points)
        return points

    def score(self, evidence: Evidence, fitted: Any, source: int, target: int, seed: int) -> Any:
        return near_line(fitted, source, target)


CHOICE = Euclidean
