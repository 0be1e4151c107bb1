"""Observed degree alone: the same ranking for every pair."""

import numpy as np

from tasks.graph.graph import Graph
from tasks.graph.two_way import index_links
from tasks.paths.method import Evidence, Method, Ranker
from tasks.protocol.stages import stage


class Degree(Method):
    def plan(self, evidence: Evidence) -> Ranker:
        return Ranker(stage(observed_degrees, graph=evidence.graph), score)


def observed_degrees(graph: Graph) -> np.ndarray:
    degrees = index_links(graph).degrees()
    return np.where(degrees > 0, degrees, np.nan)


def score(degrees: np.ndarray, source: int, target: int, seed: int) -> np.ndarray:
    return degrees


CHOICE = Degree
