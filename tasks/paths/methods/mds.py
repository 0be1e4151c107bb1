"""Distance to the straight segment in a flat map of the distances along the links."""

from typing import Any, ClassVar, Literal

import numpy as np

from tasks.graph.graph import Graph
from tasks.paths.method import Cost, Evidence, Method
from tasks.paths.nearness import near_line
from tasks.travel_time.methods import Dimensions, fit_layout
from tasks.travel_time.metric import path_metric


class Mds(Method):
    dimensions: Dimensions = 8
    scaling: Literal["landmark", "stress", "classical"] = "landmark"
    """How the map is made: a method of `geodesica mds`."""

    follows_direction: ClassVar[bool] = False
    worth_keeping: ClassVar[bool] = True

    def fit(self, evidence: Evidence) -> np.ndarray:
        """Each node's point; NaN outside the largest component."""
        graph = evidence.graph
        points = np.full((graph.node_count, self.dimensions), np.nan)
        if graph.link_count:
            metric = path_metric(Graph(graph.labels, graph.indptr, graph.indices, graph.weights))
            layout = fit_layout(metric, self.scaling, self.dimensions, seed=evidence.seed)
            points[metric.nodes] = layout.points
        return points

    def score(self, evidence: Evidence, fitted: Any, source: int, target: int, seed: int) -> Any:
        return near_line(fitted, source, target)

    def cost(self, links: float, missing: float) -> Cost:
        return Cost(links * 5e-6, links * self.dimensions * 1e-9, links * 2000)


CHOICE = Mds
