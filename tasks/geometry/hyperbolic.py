"""Hyperbolic distances at curvature -1, in native polar coordinates.

Every function broadcasts over numpy arrays. A point of the plane is a pair `(r, theta)`.
"""

import numpy as np
from numpy.typing import ArrayLike

Point = tuple[ArrayLike, ArrayLike]


def distance(a: Point, b: Point) -> np.ndarray:
    return distance_by_chord(a[0], b[0], np.sin(np.subtract(a[1], b[1]) / 2) ** 2)


def distance_by_chord(r_a: ArrayLike, r_b: ArrayLike, squared_chord: ArrayLike) -> np.ndarray:
    """`sinh²(d/2) = sinh²((r1 - r2)/2) + sinh r1 sinh r2 sin²(Δθ/2)`, which never cancels."""
    radial = np.sinh(np.subtract(r_a, r_b) / 2)
    return 2 * np.arcsinh(np.sqrt(radial**2 + np.sinh(r_a) * np.sinh(r_b) * squared_chord))


def angle_between(theta_a: ArrayLike, theta_b: ArrayLike) -> np.ndarray:
    """The smaller angle between two directions, from 0 to pi."""
    turn = np.abs(np.subtract(theta_a, theta_b)) % (2 * np.pi)
    return np.minimum(turn, 2 * np.pi - turn)


def height_over(to_a: np.ndarray, to_b: np.ndarray, length: np.ndarray) -> np.ndarray:
    """The distance to a segment from those to its ends. Three points always share a plane."""
    # The foot of the perpendicular lies on the segment when the angles at A and B are acute.
    near, far = np.minimum(to_a, to_b), np.maximum(to_a, to_b)
    beside = np.cosh(far) < np.cosh(near) * np.cosh(length)
    half = (to_a + to_b + length) / 2
    heron = np.sinh(half) * np.sinh(half - to_a) * np.sinh(half - to_b) * np.sinh(half - length)
    with np.errstate(divide="ignore", invalid="ignore"):
        height = np.arcsinh(2 * np.sqrt(np.maximum(heron, 0)) / np.sinh(length))
    return np.where(beside, height, near)
