"""Hop count: the length of the shortest observed walk from source to target through a node."""

import numpy as np

from tasks.graph.two_way import TwoWay, index_links
from tasks.paths.method import Evidence, Method, Ranker
from tasks.protocol.stages import stage


class Network(Method):
    def plan(self, evidence: Evidence) -> Ranker:
        return Ranker(
            stage(index_links, graph=evidence.graph), score, seconds=evidence.links * 3e-8
        )


def score(graph: TwoWay, source: int, target: int, seed: int) -> np.ndarray:
    return -graph.hops_via(source, target)


CHOICE = Network
