"""Least stress in hyperbolic space, with the curvature fitted along with the points."""

import numpy as np
from scipy.optimize import Bounds, minimize

from tasks.travel_time.hyperbolic_stress import stress_and_slopes
from tasks.travel_time.layout import Layout
from tasks.travel_time.metric import PathMetric
from tasks.travel_time.walk import tree_walk

# Bounds on the longest distance in radii of curvature. The lower is flat to about 1e-6. A tree
# would run past any upper bound; past this one, doubles no longer tell near points apart.
FLATTEST, MOST_CURVED = 0.01, 24.0

_TRIAL_STEPS, _FINAL_STEPS, _PLACING_STEPS = 40, 300, 30
_PLACED_TOGETHER = 2000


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
