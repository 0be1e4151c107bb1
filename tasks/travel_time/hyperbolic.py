"""Least stress in hyperbolic space, with the curvature fitted along with the points.

At curvature `-bend²`, a point lifts to the hyperboloid, where two points x and y lie
`arccosh(x0 y0 - x1 y1 - ... ) / bend` apart. So the stress and its slopes are matrix products.

Two points at the distances a and b from the origin, with the angle g between them, lie d apart,
where `cosh(kd) = cosh(ka) cosh(kb) - sinh(ka) sinh(kb) cos g` and k is the bend.
"""

import numpy as np
from scipy.optimize import Bounds, minimize

from tasks.travel_time.layout import Layout
from tasks.travel_time.metric import PathMetric, tree_walk

# Bounds on the longest distance in radii of curvature. The lower is flat to about 1e-6. A tree
# would run past any upper bound; past this one, doubles no longer tell near points apart.
FLATTEST, MOST_CURVED = 0.01, 24.0

_TRIAL_STEPS, _FINAL_STEPS, _PLACING_STEPS = 40, 300, 30
_PLACED_TOGETHER = 2000
_BLOCK = 1 << 14


def hyperbolic_layout(
    metric: PathMetric, flat: np.ndarray, rows: np.ndarray, landmarks: np.ndarray
) -> Layout:
    """Fit the landmarks and the curvature, then place any other nodes among them.

    The fit descends briefly from several starts, and then to the end from the best: the `flat`
    map at three curvatures, and a shortest-path tree fanned out.
    """
    longest = rows.max()
    fan = _fanned_tree(metric, flat, centre=int(rows.sum(axis=0).argmin())) / longest
    flat, among = flat / longest, rows[:, landmarks] / longest
    starts = [(flat, FLATTEST), (flat, 3.0), (flat, 12.0), (fan, 12.0), (fan, MOST_CURVED)]
    trials = [_fit(points[landmarks], bend, among, _TRIAL_STEPS) for points, bend in starts]
    _, core, bend = min(trials, key=lambda trial: trial[0])
    _, core, bend = _fit(core, bend, among, _FINAL_STEPS)
    points = np.empty_like(flat)
    points[landmarks] = core
    others = np.delete(np.arange(metric.size), landmarks)
    for first in range(0, len(others), _PLACED_TOGETHER):
        part = others[first : first + _PLACED_TOGETHER]
        wanted = rows[:, part] / longest
        start = _better_start(core, bend, flat[part], wanted, among)
        points[part] = _place(start, core, bend, wanted)
    return Layout(points * longest, -(float(bend / longest) ** 2))


def _fanned_tree(metric: PathMetric, flat: np.ndarray, centre: int) -> np.ndarray:
    """Each branch in its own wedge. Descent cannot untangle branches that a flat map crosses."""
    angle = 2 * np.pi * tree_walk(metric.graph, centre) / metric.size
    points = 0.1 * flat
    circle = np.column_stack([np.cos(angle), np.sin(angle)])[:, : flat.shape[1]]
    points[:, :2] = circle * metric.rows(np.array([centre])).T
    return points


def _fit(
    start: np.ndarray, bend: float, wanted: np.ndarray, steps: int
) -> tuple[float, np.ndarray, float]:
    # Scaled so that the stress bends about as sharply along every variable.
    scale = np.append(np.full(start.size, 2 * np.sqrt(len(start))), 0.03 * len(start))
    low, high = np.full(len(scale), -np.inf), np.full(len(scale), np.inf)
    low[-1], high[-1] = np.log([FLATTEST, MOST_CURVED]) * scale[-1]

    def unpack(scaled: np.ndarray) -> tuple[np.ndarray, float]:
        values = scaled / scale
        return values[:-1].reshape(start.shape), float(np.exp(values[-1]))

    def objective(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        stress, by_point, by_bend = stress_and_slopes(*unpack(scaled), wanted)
        return stress.sum(), np.append(by_point, by_bend) / scale

    found = minimize(
        objective,
        np.append(start, np.log(bend)) * scale,
        jac=True,
        method="L-BFGS-B",
        bounds=Bounds(low, high),
        options={"maxiter": steps, "ftol": 1e-8, "gtol": 1e-9},
    )
    return found.fun, *unpack(found.x)


def _better_start(
    core: np.ndarray, bend: float, flat: np.ndarray, wanted: np.ndarray, among: np.ndarray
) -> np.ndarray:
    """For each node: its flat place, or the ray of a nearest landmark, whichever fits better."""
    # Distances less their mean show where a node branches off, however far out it hangs.
    shape = among - among.mean(axis=0)
    nearest = ((shape**2).sum(axis=0)[:, None] - 2 * shape.T @ wanted).argmin(axis=0)
    length = np.maximum(np.linalg.norm(core[nearest], axis=1), 1e-12)
    further = np.maximum(length + wanted.mean(axis=0) - among.mean(axis=0)[nearest], 0)
    ray = core[nearest] * (further / length)[:, None] + 1e-3 * flat
    mapped = Layout(np.vstack([core, flat, ray]), -(bend**2)).rows(np.arange(len(core)))
    by_flat, by_ray = (
        ((half - wanted) ** 2).sum(axis=0) for half in np.hsplit(mapped[:, len(core) :], 2)
    )
    return np.where((by_flat < by_ray)[:, None], flat, ray)


def _place(start: np.ndarray, core: np.ndarray, bend: float, wanted: np.ndarray) -> np.ndarray:
    """Descent with a step length for each node, since each has a problem of its own."""
    points, rate = start.copy(), np.full((len(start), 1), 0.5 / len(core))
    stress, slope, _ = stress_and_slopes(points, bend, wanted, core)
    for _ in range(_PLACING_STEPS):
        trial = points - rate * slope
        new_stress, new_slope, _ = stress_and_slopes(trial, bend, wanted, core)
        better = (new_stress <= stress)[:, None]
        turn = ((slope - new_slope) * slope).sum(axis=1, keepdims=True)
        secant = (slope**2).sum(axis=1, keepdims=True) / np.maximum(turn, 1e-30)
        rate *= np.where(better, np.clip(secant, 0.5, 8), np.clip(secant, 0.1, 0.5))
        points, slope = np.where(better, trial, points), np.where(better, new_slope, slope)
        stress = np.minimum(stress, new_stress)
    return points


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
