"""How often random walks from the two ends visit a node."""

import numpy as np
from pydantic import PositiveInt

from tasks.embedding.walks import random_walks
from tasks.graph.two_way import TwoWay, index_links
from tasks.paths.method import Evidence, Method, Ranker
from tasks.protocol.stages import stage
from tasks.support.randomness import stream


class RandomWalk(Method):
    walks: PositiveInt = 1000
    """Walks from each end. Those from the target run against the links, if directed."""
    steps: PositiveInt = 20
    """Steps in each walk."""

    def plan(self, evidence: Evidence) -> Ranker:
        options = {"walks": self.walks, "steps": self.steps}
        seconds = self.walks * self.steps * 4e-8
        return Ranker(stage(index_links, graph=evidence.graph), score, options, seconds)


def score(graph: TwoWay, source: int, target: int, seed: int, walks: int, steps: int) -> np.ndarray:
    rng = stream(seed, "walks")
    visits = np.zeros(graph.forward.node_count)
    for links, end in ((graph.forward, source), (graph.backward, target)):
        visited = random_walks(links, np.full(walks, end), steps + 1, rng)
        visits += np.bincount(visited[visited >= 0], minlength=len(visits))
    return np.where(visits > 0, visits, np.nan)


CHOICE = RandomWalk
