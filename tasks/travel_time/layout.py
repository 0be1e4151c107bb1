"""Points in a flat or a hyperbolic space of any dimension."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from tasks.geometry.hyperbolic import distance_by_chord
from tasks.support.arrays import freeze_fields


@dataclass(frozen=True, eq=False)
class Layout:
    """One row of `points` for each node, in the unit of the weights.

    At a negative `curvature`, a point's length is its distance from the origin and its
    direction the way there.
    """

    points: np.ndarray
    curvature: float = 0.0

    def __post_init__(self) -> None:
        freeze_fields(self)

    def rows(self, sources: np.ndarray) -> np.ndarray:
        """The map distances from each source to every node."""
        if self.curvature == 0:
            return cdist(self.points[sources], self.points)
        unit = np.sqrt(-self.curvature)
        length = np.linalg.norm(self.points, axis=1)
        direction = self.points / np.where(length > 0, length, 1)[:, None]
        r = length * unit
        squared_chord = cdist(direction[sources], direction, "sqeuclidean") / 4
        return distance_by_chord(r[sources, None], r, squared_chord) / unit


def principal_points(values: np.ndarray, vectors: np.ndarray, dim: int) -> np.ndarray:
    """Coordinates from a Gram matrix's eigenpairs, the largest first.

    Axes without a positive eigenvalue are 0. Each axis points to its furthest node.
    """
    order = np.argsort(-values)[:dim]
    values, vectors = values[order], vectors[:, order]
    # The square root would blow rounding error up into a visible coordinate.
    lengths = np.sqrt(np.where(values > 1e-13 * values[0], values, 0))
    signs = np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(len(order))])
    return np.pad(vectors * lengths * signs + 0.0, ((0, 0), (0, dim - len(order))))
