"""Stress majorisation with momentum, over all pairs or over the rows of some landmarks."""

import numpy as np

from tasks.support.arrays import read_only
from tasks.support.jit import VECTORISE, kernel

_MOST_STEPS = 500
_TOLERANCE = 1e-6
_STRIP = 1024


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
