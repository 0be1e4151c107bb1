"""Hop count, with ties going to the node of higher degree."""

import numpy as np

from tasks.graph.two_way import TwoWay, index_links
from tasks.paths.method import Evidence, Method, Ranker
from tasks.protocol.stages import stage


class NetworkDegree(Method):
    def plan(self, evidence: Evidence) -> Ranker:
        return Ranker(
            stage(index_links, graph=evidence.graph), score, seconds=evidence.links * 3e-8
        )


def score(graph: TwoWay, source: int, target: int, seed: int) -> np.ndarray:
    degrees = graph.degrees()
    return degrees / (degrees.max() + 1) - graph.hops_via(source, target)


CHOICE = NetworkDegree
