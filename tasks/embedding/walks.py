"""Random walks, plain or with Node2Vec's memory of the previous node."""

import numpy as np

from tasks.graph.graph import Graph
from tasks.support.arrays import read_only
from tasks.support.jit import kernel

_TRIES = 24


def random_walks(
    graph: Graph,
    starts: np.ndarray,
    length: int,
    rng: np.random.Generator,
    *,
    p: float = 1.0,
    q: float = 1.0,
) -> np.ndarray:
    """A row of `length` nodes from each start, padded with -1 after a dead end.

    A step back to the previous node has weight `1 / p`, a step to one of that node's neighbours
    weight 1, and any other `1 / q`. Link weights play no part.
    """
    walks = np.full((length, len(starts)), -1, np.int32)
    walks[0] = starts
    rows = read_only(graph.indptr, np.int64), read_only(graph.indices, np.int32)
    _walk(*rows, walks, 1 / p, 1 / q, rng)
    return walks.T


@kernel
def _walk(
    indptr: np.ndarray,
    indices: np.ndarray,
    walks: np.ndarray,
    back: float,
    away: float,
    rng: np.random.Generator,
) -> None:
    # All walks step together, so that their waits for memory overlap.
    for step in range(1, len(walks)):
        for walk in range(walks.shape[1]):
            here = walks[step - 1, walk]
            degree = indptr[here + 1] - indptr[here] if here >= 0 else 0
            if degree == 0:
                continue
            if step == 1 or back == away == 1:
                walks[step, walk] = indices[indptr[here] + int(rng.random() * degree)]
            else:
                previous = walks[step - 2, walk]
                walks[step, walk] = _biased_step(indptr, indices, previous, here, back, away, rng)


@kernel
def _biased_step(
    indptr: np.ndarray,
    indices: np.ndarray,
    previous: int,
    here: int,
    back: float,
    away: float,
    rng: np.random.Generator,
) -> int:
    """Draw by rejection, and, should that keep failing, by weighing every neighbour."""
    choices = indices[indptr[here] : indptr[here + 1]]
    near = indices[indptr[previous] : indptr[previous + 1]]
    for _ in range(_TRIES):
        chosen = choices[int(rng.random() * len(choices))]
        if rng.random() * max(back, away, 1.0) < _weight(chosen, previous, near, back, away):
            return chosen
    total = 0.0
    for choice in choices:
        weight = _weight(choice, previous, near, back, away)
        total += weight
        if rng.random() * total < weight:
            chosen = choice
    return chosen


@kernel
def _weight(node: int, previous: int, near: np.ndarray, back: float, away: float) -> float:
    if node == previous:
        return back
    place = np.searchsorted(near, node)
    return 1.0 if place < len(near) and near[place] == node else away
