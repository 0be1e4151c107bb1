"""The exact distance to the hyperbolic geodesic segment, which Eq. 1 approximates."""

from typing import Any, ClassVar

import numpy as np

from tasks.paths.methods.geodesic import Geodesic
from tasks.paths.nearness import near_segment


class ExactGeodesic(Geodesic):
    follows_direction: ClassVar[bool] = False

    def nearness(self, network_map: Any, source: int, target: int) -> np.ndarray:
        return near_segment(network_map, source, target)


CHOICE = ExactGeodesic
