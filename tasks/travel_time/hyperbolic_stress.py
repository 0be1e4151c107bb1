"""The stress of points in hyperbolic space and its slopes, by matrix products."""

import numpy as np

_BLOCK = 1 << 14


def stress_and_slopes(
    points: np.ndarray, bend: float, wanted: np.ndarray, anchors: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray, float]:
    """Each point's squared errors at curvature `-bend²`, and their sum's slopes.

    `wanted[a, p]` is the distance from anchor a to point p. Without `anchors`, the points are
    their own, and the last slope, along `ln bend`, has a meaning.
    """
    lifted, direction, r = _lift(points, bend)
    mirrored = (lifted if anchors is None else _lift(anchors, bend)[0]).copy()
    mirrored[:, 1:] *= -1
    stress, by_lifted, stretch = np.empty(len(points)), np.empty_like(lifted), 0.0
    width = max(_BLOCK // len(mirrored), 16)
    for start in range(0, len(points), width):
        part = slice(start, start + width)
        cosh = np.maximum(mirrored @ lifted[part].T, 1.0)
        sinh = np.sqrt(cosh * cosh - 1.0)
        distance = np.log(cosh + sinh) / bend
        error = distance - wanted[:, part]
        if anchors is None:
            np.fill_diagonal(error[part], 0.0)
            stretch += float(np.vdot(error, distance))
        stress[part] = np.einsum("ap,ap->p", error, error)
        error /= np.maximum(sinh, 1e-7, out=sinh)
        by_lifted[part] = error.T @ mirrored
    along = (by_lifted[:, 1:] * direction).sum(axis=1, keepdims=True)
    radial = by_lifted[:, :1] * np.sinh(r) + along * np.cosh(r)
    across = (by_lifted[:, 1:] - along * direction) * np.sinh(r) / r
    ends = 2 if anchors is None else 1
    by_bend = 2 * (ends * float(np.vdot(radial, r)) / bend - stretch)
    return stress, 2 * ends * (radial * direction + across), by_bend


def _lift(points: np.ndarray, bend: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The points on the hyperboloid, their directions, and their radii at curvature -1."""
    length = np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-12)
    direction = points / length
    # A wild trial step of the line search must not overflow.
    r = np.minimum(length * bend, 100.0)
    return np.hstack([np.cosh(r), np.sinh(r) * direction]), direction, r
