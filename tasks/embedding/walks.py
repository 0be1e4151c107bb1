"""Random walks, plain or with Node2Vec's memory of the previous node."""

import numpy as np

from tasks.graph.graph import Graph
from tasks.support.arrays import read_only
from tasks.support.jit import kernel

_TRIES = 24
_UNWEIGHTED = read_only([], float)


def running_weights(graph: Graph) -> np.ndarray:
    """Beside `graph.indices`, the sum of each link's weight and those before it in its row."""
    if graph.weights is None:
        return _UNWEIGHTED
    return read_only(_running(read_only(graph.indptr, np.int64), read_only(graph.weights, float)))


def random_walks(
    graph: Graph,
    starts: np.ndarray,
    length: int,
    rng: np.random.Generator,
    *,
    p: float = 1.0,
    q: float = 1.0,
    running: np.ndarray = _UNWEIGHTED,
) -> np.ndarray:
    """A row of `length` nodes from each start, padded with -1 after a dead end.

    A step back to the previous node has weight `1 / p`, a step to a node that the previous one
    links to weight 1, and any other `1 / q`. With `running`, from `running_weights`, these are
    multiplied by the links' weights, which must be positive.
    """
    walks = np.full((length, len(starts)), -1, np.int32)
    walks[0] = starts
    rows = read_only(graph.indptr, np.int64), read_only(graph.indices, np.int32)
    _walk(*rows, running, walks, 1 / p, 1 / q, rng)
    return walks.T


@kernel
def _running(indptr: np.ndarray, weights: np.ndarray) -> np.ndarray:
    # Row by row, since one sum over the graph would round away the lightest rows.
    sums = weights.copy()
    for node in range(len(indptr) - 1):
        for link in range(indptr[node] + 1, indptr[node + 1]):
            sums[link] += sums[link - 1]
    return sums


@kernel
def _walk(
    indptr: np.ndarray,
    indices: np.ndarray,
    running: np.ndarray,
    walks: np.ndarray,
    back: float,
    away: float,
    rng: np.random.Generator,
) -> None:
    # All walks step together, so that their waits for memory overlap.
    for step in range(1, len(walks)):
        for walk in range(walks.shape[1]):
            here = walks[step - 1, walk]
            if here < 0 or indptr[here] == indptr[here + 1]:
                continue
            first, end = indptr[here], indptr[here + 1]
            if step == 1 or back == away == 1:
                walks[step, walk] = indices[_link(running, first, end, rng.random())]
            else:
                previous = walks[step - 2, walk]
                near = indices[indptr[previous] : indptr[previous + 1]]
                walks[step, walk] = _biased_step(
                    indices, running, first, end, previous, near, back, away, rng
                )


@kernel(inline="always")
def _link(running: np.ndarray, first: int, end: int, uniform: float) -> int:
    """One of the links from `first` to before `end`, in proportion to its weight."""
    if len(running) == 0:
        return first + int(uniform * (end - first))
    return _first_reaching(running, first, end, uniform * running[end - 1])


@kernel
def _biased_step(
    indices: np.ndarray,
    running: np.ndarray,
    first: int,
    end: int,
    previous: int,
    near: np.ndarray,
    back: float,
    away: float,
    rng: np.random.Generator,
) -> int:
    """Draw by rejection, and, should that keep failing, by weighing every neighbour."""
    for _ in range(_TRIES):
        chosen = indices[_link(running, first, end, rng.random())]
        if rng.random() * max(back, away, 1.0) < _bias(chosen, previous, near, back, away):
            return chosen
    total = 0.0
    for link in range(first, end):
        weight = _bias(indices[link], previous, near, back, away)
        if len(running):
            weight *= running[link] - (running[link - 1] if link > first else 0.0)
        total += weight
        if rng.random() * total < weight:
            chosen = indices[link]
    return chosen


@kernel
def _bias(node: int, previous: int, near: np.ndarray, back: float, away: float) -> float:
    if node == previous:
        return back
    return 1.0 if near[_first_reaching(near, np.int64(0), len(near), node)] == node else away


@kernel
def _first_reaching(rising: np.ndarray, first: int, end: int, value: float) -> int:
    """The first place before `end` that holds `value` or more, or else the last."""
    last = end - 1
    while first < last:
        middle = (first + last) // 2
        first, last = (middle + 1, last) if rising[middle] < value else (first, middle)
    return first
