"""Hyperbolic distances at curvature -1, and the link model on the sphere of directions.

Every function broadcasts over numpy arrays. A point of the plane is a pair `(r, theta)`, in native
polar coordinates.

Away from the centre, a map's law is a model on the sphere. A node's *reach* is
`exp(R / 4 - r / 2)`. A pair's *scale* is the product of its reaches, its *chord* is
`sin(angle between / 2)`, and its *stretch* is chord over scale. It is linked with probability
`1 / (1 + stretch ** beta)`, where `beta = (dim - 1) / temperature`.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

Point = tuple[ArrayLike, ArrayLike]
# A step at temperature 0 has no slope to follow, so it is softened to this.
COLDEST = 0.02
NEAREST_TO_CENTRE = 2.0
# The spread of an angle about which nothing is known.
UNKNOWN_SPREAD = 2 * np.pi / 3
# No real network links all its closest pairs, and a model that insists on it is brittle.
LEAST_UNSEEN = 0.05
_LOG_SCALES = np.linspace(-24, 12, 145)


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
    """The distance to a segment from those to its ends. Three points always share a plane.

    By Heron's formula in the hyperbolic plane, with s half the perimeter, `sinh(height)` is
    `2 sqrt(sinh(s) sinh(s - to_a) sinh(s - to_b) sinh(s - length)) / sinh(length)`.
    """
    # The foot of the perpendicular lies on the segment when the angles at A and B are acute.
    near, far = np.minimum(to_a, to_b), np.maximum(to_a, to_b)
    beside = np.cosh(far) < np.cosh(near) * np.cosh(length)
    half = (to_a + to_b + length) / 2
    heron = np.sinh(half) * np.sinh(half - to_a) * np.sinh(half - to_b) * np.sinh(half - length)
    with np.errstate(divide="ignore", invalid="ignore"):
        height = np.arcsinh(2 * np.sqrt(np.maximum(heron, 0)) / np.sinh(length))
    return np.where(beside, height, near)


def link_chance(log_stretch: np.ndarray, beta: float) -> np.ndarray:
    return expit(-beta * log_stretch)


def mean_chance(
    log_scale: np.ndarray, beta: float, dim: int = 2, *, by_arc: bool = False
) -> np.ndarray:
    """The link probability of a pair whose directions are uniformly random.

    With `by_arc`, half the angle stands in for the chord, as in Mercator's models.
    """
    return np.exp(np.interp(log_scale * (dim - 1), _LOG_SCALES, _log_means(beta, dim, by_arc)))


@lru_cache(maxsize=256)
def _log_means(beta: float, dim: int, by_arc: bool) -> np.ndarray:
    turns = np.geomspace(1e-13 if dim == 2 else 1e-13 ** (1 / (dim - 1)) / np.pi, 0.5, 500)
    half_angle = np.pi * np.sqrt(turns[1:] * turns[:-1])
    share = 2 * np.diff(turns)
    if dim > 2:
        share *= np.sin(2 * half_angle) ** (dim - 2)
        share /= share.sum()
    log_chord = np.log(half_angle if by_arc else np.sin(half_angle))
    return np.log(link_chance(log_chord - _LOG_SCALES[:, None] / (dim - 1), beta) @ share)


def natural_radius(log_reach: np.ndarray, temperature: float, dim: int = 2) -> float:
    """The radius that puts the smallest nodes on the rim, or more if the hubs need it.

    Adding 2a to the radius and a to every r leaves the model as it is. A map follows the model
    only while no node is near the centre and no difference in r comes near the radius.
    """
    least, most = np.nanmin(log_reach), np.nanmax(log_reach)
    spanned = 2 * (most - least) + 6 * max(temperature, 0.5)
    hubs = 4 * most + 2 * NEAREST_TO_CENTRE + np.log(dim - 1)
    return float(max(-4 * least, hubs, spanned))


def unit_vectors(direction: np.ndarray) -> np.ndarray:
    """A row for each direction, from angles or from such rows."""
    if direction.ndim == 2:
        return direction
    return np.column_stack([np.cos(direction), np.sin(direction)])


def as_directions(vectors: np.ndarray) -> np.ndarray:
    """Rows of any length as a map holds them: angles in the plane, else unit vectors."""
    if vectors.shape[1] == 2:
        return np.arctan2(vectors[:, 1], vectors[:, 0], dtype=np.float64) % (2 * np.pi)
    vectors = vectors.astype(np.float64)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def random_directions(count: int, dim: int, random: np.random.Generator) -> np.ndarray:
    if dim == 2:
        return random.uniform(0, 2 * np.pi, count)
    return as_directions(random.standard_normal((count, dim)))
