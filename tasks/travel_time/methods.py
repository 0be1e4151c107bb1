"""The four ways to lay a metric out. Each starts from classical scaling.

`stress` then lowers `sum (map distance - d)²` by majorisation: each step moves a node by the mean,
over the others, of the pulls that would make each distance right. Momentum speeds this up.
"""

import numpy as np

from tasks.support.arrays import read_only
from tasks.support.errors import InputError
from tasks.support.jit import VECTORISE, kernel
from tasks.support.randomness import stream
from tasks.travel_time.classical import classical_points, landmark_points
from tasks.travel_time.layout import Layout
from tasks.travel_time.metric import PathMetric

MOST_CLASSICAL_NODES = 20_000
MOST_DISTANCES = MOST_CLASSICAL_NODES**2
ALL_PAIRS_UP_TO = {"classical": np.inf, "landmark": 0, "stress": 5000, "hyperbolic": 400}
_USUAL_LANDMARKS = 200
_MOST_STEPS = 500
_TOLERANCE = 1e-6
_STRIP = 1024


def fit_layout(
    metric: PathMetric,
    method: str = "stress",
    dim: int = 2,
    landmarks: int | None = None,
    seed: int = 0,
) -> Layout:
    """Lay the metric out. Without `landmarks`, small networks are fitted over all their pairs."""
    count = _source_count(metric.size, method, dim, landmarks)
    rng = stream(seed, "landmarks")
    sources = metric.spread_nodes(count, rng)
    rows = metric.matrix() if count == metric.size else metric.rows(sources)
    spent = rows if method in ("classical", "landmark") else rows.copy()
    if count == metric.size:
        points = classical_points(spent, dim)
    else:
        points = landmark_points(spent, sources, dim)
    del spent
    if method in ("classical", "landmark"):
        return Layout(points)
    points = _unfolded(points, rows, sources, rng)
    if count > 4 * (few := max(_USUAL_LANDMARKS, 4 * dim)) and count == metric.size:
        # Most of the way costs a fraction on a few of the rows.
        some = metric.spread_nodes(few, rng)
        points = majorise(points, rows[some], some)
    points = majorise(points, rows, sources)
    if method == "stress":
        return Layout(points)
    # Only now, since scipy.optimize is slow to import.
    from tasks.travel_time.hyperbolic import hyperbolic_layout

    return hyperbolic_layout(metric, points, rows, sources)


def _unfolded(
    points: np.ndarray, rows: np.ndarray, sources: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Shaken by a little of the misfit, since majorisation never parts points that coincide."""
    some = slice(None, None, max(len(sources) // 8, 1))
    misfit = np.abs(Layout(points).rows(sources[some]) - rows[some]).mean()
    if misfit <= 1e-14 * rows[some].max():
        return points
    return points + 0.01 * misfit * rng.standard_normal(points.shape)


def _source_count(size: int, method: str, dim: int, landmarks: int | None) -> int:
    if method == "classical":
        if landmarks is not None:
            raise InputError("The method 'classical' has no landmarks. Use the method 'landmark'.")
        if size > MOST_CLASSICAL_NODES:
            raise InputError(
                f"The method 'classical' holds every distance and takes {MOST_CLASSICAL_NODES:,} "
                f"nodes at most, not {size:,}. Use the method 'landmark' or 'stress'."
            )
    if landmarks is None:
        usual = max(_USUAL_LANDMARKS // (1 if size <= 100_000 else 2), 4 * dim)
        landmarks = size if size <= ALL_PAIRS_UP_TO[method] else usual
    elif landmarks <= dim:
        raise InputError(f"{dim} dimensions need more than {dim} landmarks, not {landmarks}.")
    count = min(landmarks, size)
    if count * size > MOST_DISTANCES:
        raise InputError(
            f"{count:,} landmarks for {size:,} nodes would hold more than {MOST_DISTANCES:,} "
            f"distances. Ask for {MOST_DISTANCES // size:,} landmarks or fewer."
        )
    return count


def majorise(start: np.ndarray, rows: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """Lower the sum of squared distance errors, until a step gains less than a millionth of it.

    `rows[i]` holds the distances from node `landmarks[i]`. If those are not all the nodes, every
    node answers to the landmarks alone. So do the landmarks: fitted to all the others, they
    would huddle together in a small world, where all distances are alike.
    """
    rows, landmarks = read_only(rows), read_only(landmarks, np.int64)
    negligible = 1e-24 * np.vdot(rows, rows)
    current = trial = np.array(start.T, order="C")
    run = 0
    for _ in range(_MOST_STEPS):
        pull = np.zeros_like(trial)
        stress = _pulls(trial, rows, landmarks, pull)
        step = pull / len(landmarks)
        moved = trial + step - current
        current = current + moved
        if np.vdot(pull, step) <= _TOLERANCE * stress or stress <= negligible:
            break
        run = run + 1 if np.vdot(step, moved) > 0 else 0
        trial = current + run / (run + 3) * moved
    return np.ascontiguousarray((current - current.mean(axis=1, keepdims=True)).T)


@kernel(fastmath=VECTORISE)
def _pulls(
    axes: np.ndarray, rows: np.ndarray, landmarks: np.ndarray, on_nodes: np.ndarray
) -> float:
    """Add up the landmarks' pulls on each node, and return the stress."""
    count, size = rows.shape
    scratch = np.empty(_STRIP)
    stress = 0.0
    for strip in range(0, size, _STRIP):
        stop = min(strip + _STRIP, size)
        for index in range(count):
            landmark = landmarks[index]
            start = max(strip, landmark + 1) if count == size else strip
            if start >= stop:
                continue
            wanted, work = rows[index, start:stop], scratch[: stop - start]
            work[:] = 0.0
            for axis in range(len(axes)):
                along, origin = axes[axis, start:stop], axes[axis, landmark]
                for node in range(len(work)):
                    work[node] += (along[node] - origin) ** 2
            for node in range(len(work)):
                length = np.sqrt(work[node])
                error = wanted[node] - length
                stress += error * error
                work[node] = error / length if length > 0 else 0.0
            for axis in range(len(axes)):
                along, origin = axes[axis, start:stop], axes[axis, landmark]
                pulled, total = on_nodes[axis, start:stop], 0.0
                for node in range(len(work)):
                    pull = work[node] * (along[node] - origin)
                    pulled[node] += pull
                    total += pull
                if count == size:
                    on_nodes[axis, landmark] -= total
    return stress
