"""The geodesic, from rim to rim, with the least sum of squared distances to some points."""

from dataclasses import dataclass

import numpy as np

from tasks.geometry.hyperbolic import Point
from tasks.support.jit import kernel

FEWEST_POINTS = 3
_RIM_POINTS, _RIM_RADIUS = 24, 18.0
_REFINED = 12
_BLOCK = 1 << 15


@dataclass(frozen=True)
class Geodesic:
    """It meets the rim at the angles `middle - spread` and `middle + spread`; spread <= pi / 2."""

    middle: float
    spread: float
    rms: float = float("nan")
    """The root mean square distance of the points that it was fitted to."""

    @property
    def ends(self) -> tuple[float, float]:
        return (self.middle - self.spread) % (2 * np.pi), (self.middle + self.spread) % (2 * np.pi)

    def distance(self, points: Point) -> np.ndarray:
        return np.arcsinh(np.abs(self._sinh_offset(points)))

    def position(self, points: Point) -> np.ndarray:
        """How far along it each point's foot lies, anticlockwise from where it nears the centre."""
        along = np.sinh(points[0]) * np.sin(np.subtract(points[1], self.middle))
        return np.arcsinh(along / np.hypot(1, self._sinh_offset(points)))

    def point_at(self, position: np.ndarray) -> Point:
        outward = np.cosh(position) / np.tan(self.spread) + 1j * np.sinh(position)
        return np.arcsinh(np.abs(outward)), self.middle + np.angle(outward)

    def _sinh_offset(self, points: Point) -> np.ndarray:
        r, turn = np.asarray(points[0]), np.subtract(points[1], self.middle)
        between = np.sin((self.spread + turn) / 2) * np.sin((self.spread - turn) / 2)
        return (2 * np.cosh(r) * between - np.exp(-r) * np.cos(turn)) / np.sin(self.spread)


def fit_geodesic(r: np.ndarray, theta: np.ndarray, anchors: int = 300) -> Geodesic:
    """The global least-squares fit.

    Each point digs a narrow well in the sum of squares, which a grid of angles would step over.
    So the geodesic through every pair of points is tried, along with those to evenly spaced
    places on the rim, and the best are refined. Of more than `anchors` points, that many pair up.
    """
    r, theta = np.array(r, float), np.array(theta, float)
    chosen = np.argsort(theta)[np.linspace(0, len(r) - 1, min(anchors, len(r))).astype(int)]
    rim = np.linspace(0, 2 * np.pi, _RIM_POINTS, endpoint=False)
    middles, spreads = _through_pairs(
        np.append(r[chosen], np.full(_RIM_POINTS, _RIM_RADIUS)), np.append(theta[chosen], rim)
    )
    normals = np.column_stack([-np.cos(spreads), np.cos(middles), np.sin(middles)])
    normals /= np.sin(spreads)[:, None]
    lifted = np.stack([np.cosh(r), np.sinh(r) * np.cos(theta), np.sinh(r) * np.sin(theta)])
    squares = np.empty(len(normals))
    step = max(_BLOCK // len(r), 1)
    for start in range(0, len(normals), step):
        offsets = np.arcsinh((normals[start : start + step] @ lifted).astype(np.float32))
        squares[start : start + step] = np.einsum("ij,ij->i", offsets, offsets)
    best = np.argpartition(squares, _REFINED)[:_REFINED]
    least, middle, spread = min(_refine(middles[at], spreads[at], r, theta) for at in best)
    if spread > np.pi / 2:
        middle, spread = middle + np.pi, np.pi - spread
    return Geodesic(middle % (2 * np.pi), spread, float(np.sqrt(least / len(r))))


def _through_pairs(r: np.ndarray, theta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In the Klein disk a geodesic is a chord, at distance cos(spread) from the centre."""
    klein = np.tanh(r) * np.exp(1j * theta)
    first, second = (klein[ends] for ends in np.triu_indices(len(r), 1))
    middles = np.angle(second - first) + np.pi / 2
    offsets = (first * np.exp(-1j * middles)).real
    return middles, np.arccos(np.clip(offsets, -1 + 1e-15, 1 - 1e-15))


@kernel
def _refine(
    middle: float, spread: float, r: np.ndarray, theta: np.ndarray
) -> tuple[float, float, float]:
    """Levenberg-Marquardt over the two end angles, along which the wells run."""
    cosh, sinh, fade = np.cosh(r), np.sinh(r), np.exp(-r)
    least, damping = np.inf, 1e-3
    trial_middle, trial_spread = middle, spread
    slope_a = slope_b = aa = ab = bb = 0.0
    for _ in range(100):
        total = new_a = new_b = new_aa = new_ab = new_bb = 0.0
        sine, cosine = np.sin(trial_spread), np.cos(trial_spread)
        for point in range(len(r)):
            turn = theta[point] - trial_middle
            between = np.sin((trial_spread + turn) / 2) * np.sin((trial_spread - turn) / 2)
            offset = (2 * cosh[point] * between - fade[point] * np.cos(turn)) / sine
            by_middle = sinh[point] * np.sin(turn) / sine
            by_spread = cosh[point] - offset * cosine / sine
            distance, flatten = np.arcsinh(offset), 0.5 / np.sqrt(1 + offset * offset)
            a, b = (by_middle - by_spread) * flatten, (by_middle + by_spread) * flatten
            total += distance * distance
            new_a, new_b = new_a + distance * a, new_b + distance * b
            new_aa, new_ab, new_bb = new_aa + a * a, new_ab + a * b, new_bb + b * b
        if total < least and 0 < trial_spread < np.pi:
            gain, least, middle, spread = least - total, total, trial_middle, trial_spread
            slope_a, slope_b, aa, ab, bb = new_a, new_b, new_aa, new_ab, new_bb
            damping /= 5
            if gain <= 1e-9 * total:
                break
        else:
            damping = max(5 * damping, 0.5)
            if damping > 1e6:
                break
        stiff_a, stiff_b = aa * (1 + damping), bb * (1 + damping)
        step_a = (ab * slope_b - stiff_b * slope_a) / (stiff_a * stiff_b - ab * ab)
        step_b = (ab * slope_a - stiff_a * slope_b) / (stiff_a * stiff_b - ab * ab)
        trial_middle, trial_spread = middle + (step_a + step_b) / 2, spread + (step_b - step_a) / 2
    return least, middle, spread
