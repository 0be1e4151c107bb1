"""The exact distance to the hyperbolic geodesic segment, which Eq. 1 approximates."""

from typing import ClassVar

import numpy as np

from tasks.geometry.maps import HyperbolicMap
from tasks.paths.method import Evidence, Ranker
from tasks.paths.methods.geodesic import Geodesic
from tasks.paths.nearness import near_segment


class ExactGeodesic(Geodesic):
    follows_direction: ClassVar[bool] = False

    def plan(self, evidence: Evidence) -> Ranker:
        return Ranker(self.map_stages(evidence), score, seconds=self.maps * evidence.links * 5e-8)


def score(maps: list[HyperbolicMap], source: int, target: int, seed: int) -> np.ndarray:
    return np.mean([near_segment(each, source, target) for each in maps], axis=0)


CHOICE = ExactGeodesic
