"""Distance to the straight segment in a flat map of the hop distances."""

from typing import ClassVar, Literal

import numpy as np

from tasks.graph.graph import Graph
from tasks.paths.method import Evidence, Method, Ranker
from tasks.paths.nearness import near_line
from tasks.protocol.stages import stage
from tasks.travel_time.methods import Dimensions, fit_layout
from tasks.travel_time.metric import path_metric


class Mds(Method):
    dimensions: Dimensions = 8
    scaling: Literal["landmark", "stress", "classical"] = "landmark"
    """How the map is made: a method of `geodesica mds`."""

    follows_direction: ClassVar[bool] = False

    def plan(self, evidence: Evidence) -> Ranker:
        points = stage(
            hop_points,
            graph=evidence.graph,
            scaling=self.scaling,
            dimensions=self.dimensions,
            seed=evidence.seed,
        ).costing(seconds=evidence.links * 5e-6, memory=evidence.links * 2000)
        return Ranker(points.hold(), near_line, seconds=evidence.links * self.dimensions * 1e-9)


def hop_points(graph: Graph, scaling: str, dimensions: int, seed: int) -> np.ndarray:
    """Each node's point; NaN outside the largest component."""
    points = np.full((graph.node_count, dimensions), np.nan)
    if graph.link_count:
        metric = path_metric(Graph(graph.labels, graph.indptr, graph.indices))
        points[metric.nodes] = fit_layout(metric, scaling, dimensions, seed=seed).points
    return points


CHOICE = Mds
