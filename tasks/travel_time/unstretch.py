"""Moving points as little as possible, so that no link is longer than its weight."""

import numpy as np

from tasks.support.jit import kernel

_STEPS = 2000


def unstretched(
    points: np.ndarray, tails: np.ndarray, heads: np.ndarray, lengths: np.ndarray
) -> np.ndarray:
    """Nearly the projection onto that convex set. A little stretch may remain."""
    links = np.bincount(np.append(tails, heads), minlength=len(points))
    moved = _project(points, tails, heads, lengths, 1 / (links[tails] + links[heads]))
    _pull_in(moved, tails, heads, lengths)
    return moved


@kernel
def _project(
    points: np.ndarray, tails: np.ndarray, heads: np.ndarray, lengths: np.ndarray, rates: np.ndarray
) -> np.ndarray:
    """Accelerated ascent on the dual, whose variables are the tensions in the links."""
    dim = points.shape[1]
    tension, ahead = np.zeros((len(tails), dim)), np.zeros((len(tails), dim))
    moved, span = points.copy(), np.empty(dim)
    for step in range(_STEPS):
        following, momentum = points.copy(), step / (step + 3)
        for link in range(len(tails)):
            tail, head, squared = tails[link], heads[link], 0.0
            for axis in range(dim):
                span[axis] = ahead[link, axis] + rates[link] * (
                    moved[head, axis] - moved[tail, axis]
                )
                squared += span[axis] ** 2
            if squared == 0:
                share = 0.0
            else:
                share = max(1 - rates[link] * lengths[link] / np.sqrt(squared), 0.0)
            for axis in range(dim):
                new = share * span[axis]
                pull = new + momentum * (new - tension[link, axis])
                tension[link, axis], ahead[link, axis] = new, pull
                following[head, axis] -= pull
                following[tail, axis] += pull
        moved = following
    return moved


@kernel
def _pull_in(points: np.ndarray, tails: np.ndarray, heads: np.ndarray, lengths: np.ndarray) -> None:
    """Shorten the links that are still stretched, one by one."""
    for _ in range(_STEPS):
        worst = 1.0
        for link in range(len(tails)):
            tail, head, squared = tails[link], heads[link], 0.0
            for axis in range(points.shape[1]):
                squared += (points[head, axis] - points[tail, axis]) ** 2
            if squared > lengths[link] ** 2:
                stretch = np.sqrt(squared) / lengths[link]
                worst = max(worst, stretch)
                # Pulling too far leaves slack, so that the last stretches die out quickly.
                share = min(0.95 * (1 - 1 / stretch), 0.5)
                for axis in range(points.shape[1]):
                    pull = share * (points[head, axis] - points[tail, axis])
                    points[tail, axis] += pull
                    points[head, axis] -= pull
        if worst < 1.0001:
            break
