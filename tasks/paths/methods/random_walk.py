"""How often random walks from the two ends visit a node."""

from typing import Any

import numpy as np
from pydantic import PositiveInt

from tasks.embedding.walks import random_walks
from tasks.graph.two_way import index_links
from tasks.paths.method import Cost, Evidence, Method
from tasks.support.randomness import stream


class RandomWalk(Method):
    walks: PositiveInt = 1000
    """Walks from each end. Those from the target run against the links, if directed."""
    steps: PositiveInt = 20
    """Steps in each walk."""

    def score(self, evidence: Evidence, fitted: None, source: int, target: int, seed: int) -> Any:
        graph, rng = index_links(evidence.graph), stream(seed, "walks")
        visits = np.zeros(graph.forward.node_count)
        for links, end in ((graph.forward, source), (graph.backward, target)):
            visited = random_walks(links, np.full(self.walks, end), self.steps + 1, rng)
            visits += np.bincount(visited[visited >= 0], minlength=len(visits))
        return np.where(visits > 0, visits, np.nan)

    def cost(self, links: float, missing: float) -> Cost:
        return Cost(pair=self.walks * self.steps * 4e-8)


CHOICE = RandomWalk
