"""A control for generated graphs: distance to the geodesic in the true coordinates."""

import numpy as np

from tasks.geometry.sides import AnyMap
from tasks.paths.method import Evidence, Method, Ranker
from tasks.paths.nearness import near_geodesic


class TrueGeodesic(Method):
    def plan(self, evidence: Evidence) -> Ranker:
        return Ranker(evidence.true_map, score, seconds=evidence.links * 3e-8)


def score(truth: AnyMap, source: int, target: int, seed: int) -> np.ndarray:
    return near_geodesic(truth, source, target)


CHOICE = TrueGeodesic
