"""The exact distance to the hyperbolic geodesic segment, which Eq. 1 approximates."""

from typing import ClassVar

import numpy as np

from tasks.geometry.maps import DirectedMap
from tasks.geometry.sides import AnyMap
from tasks.paths.method import Evidence, Ranker, direction_error
from tasks.paths.methods.geodesic import Geodesic
from tasks.paths.nearness import near_segment


class ExactGeodesic(Geodesic):
    follows_direction: ClassVar[bool] = False

    def plan(self, evidence: Evidence) -> Ranker:
        return Ranker(self.map_stages(evidence), score, seconds=self.maps * evidence.links * 5e-8)


def score(maps: list[AnyMap], source: int, target: int, seed: int) -> np.ndarray:
    scores = []
    for each in maps:
        if isinstance(each, DirectedMap):
            raise direction_error("geodesic-exact")
        scores.append(near_segment(each, source, target))
    return np.mean(scores, axis=0)


CHOICE = ExactGeodesic
