"""Distances to a geodesic of the disk, between bare points `(r, theta)`."""

import numpy as np

from tasks.geometry.hyperbolic import distance, height_over


def geodesic_distance(a, b, c):
    """Eq. 1 of Kitsak et al. (2023): `(d(A,C) + d(B,C) - d(A,B)) / 2 + ln 2`.

    It approximates the distance from C to the geodesic A-B, and gives ln 2 on the geodesic.
    """
    return (distance(a, c) + distance(b, c) - distance(a, b)) / 2 + np.log(2)


def segment_distance(a, b, c):
    """The exact distance from C to the nearest point of the geodesic segment A-B."""
    return height_over(distance(a, c), distance(b, c), distance(a, b))
