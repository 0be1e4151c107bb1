"""What Node2Vec and DeepWalk share: nearness to two nodes in an embedding of random walks."""

from dataclasses import replace
from typing import Any, ClassVar, Literal

import numpy as np

from tasks.embedding.skip_gram import Training
from tasks.paths.method import Cost, Evidence, Method
from tasks.paths.nearness import near_line


class WalkMethod(Method, Training):
    readout: Literal["segment", "unit-segment", "cosine"] = "segment"
    """Distance to the segment, the same among vectors of length 1, or the two cosines' sum."""

    follows_direction: ClassVar[bool] = False
    worth_keeping: ClassVar[bool] = True

    def fit(self, evidence: Evidence) -> Any:
        # Weights are lengths here, and a walk would take them for strengths.
        graph = replace(evidence.graph, weights=None)
        nodes = graph.largest_component()
        points = np.full((graph.node_count, self.dimensions), np.nan)
        points[nodes] = self.embed(graph.subgraph(nodes), evidence.seed)
        if self.readout != "segment":
            points /= np.linalg.norm(points, axis=1, keepdims=True)
        return points

    def score(self, evidence: Evidence, fitted: Any, source: int, target: int, seed: int) -> Any:
        if self.readout == "cosine":
            return fitted @ (fitted[source] + fitted[target])
        return near_line(fitted, source, target)

    def cost(self, links: float, missing: float) -> Cost:
        nodes = links / 1.5
        visits = nodes * self.walks_among(nodes) * self.length * self.epochs
        each = self.window * (self.dimensions + 64) * (2e-9 if self.hierarchical else 7e-10)
        return Cost(visits * each, links * self.dimensions * 1e-9, nodes * self.dimensions * 30)
