"""The compiled part of answering one pair."""

import numpy as np

from tasks.paths.relevance_kernel import LANES, Side, count_with, new_workspace
from tasks.support.jit import VECTORISE, kernel

SIN_HALF, COS_HALF, EXP_R, EXP_MINUS_R = range(4)


@kernel
def sum_votes(
    forward: Side, backward: Side, votes: np.ndarray, source: int, target: int
) -> np.ndarray:
    """For each node, the sum over networks of `votes[trials that have it on a shortest path]`.

    A side has a row of `indptr` for each network, into the same arcs and one word of trials.
    """
    count = forward[0].shape[1] - 1
    total, workspace = np.zeros(count), new_workspace(count)
    sources, targets = np.full(1, source), np.full(1, target)
    for network in range(len(forward[0])):
        sides = (
            (forward[0][network], forward[1], forward[2]),
            (backward[0][network], backward[1], backward[2]),
        )
        _, nodes, trials = count_with(workspace, sides, LANES, sources, targets)
        for row in range(len(nodes)):
            total[nodes[row]] += votes[trials[row]]
    return total


@kernel(fastmath=VECTORISE)
def detour_product(outgoing: np.ndarray, incoming: np.ndarray, start: int, end: int) -> np.ndarray:
    """The product over maps of `2 cosh d(A,C) cosh d(C,B) / cosh d(A,B)`, for every point C.

    Its logarithm is close to the summed detour through C, at one logarithm for all maps.
    Points are `[map, column, node]`.
    """
    product = np.ones(outgoing.shape[2])
    for number in range(len(outgoing)):
        tails, heads = outgoing[number], incoming[number]
        a, b = _point(tails, start), _point(heads, end)
        scale = 2 / _cosh_distance(a, b)
        for node in range(len(product)):
            first = _cosh_distance(a, _point(heads, node))
            product[node] *= scale * first * _cosh_distance(_point(tails, node), b)
    return product


@kernel(inline="always")
def _point(points: np.ndarray, node: int) -> tuple[float, float, float, float]:
    return (
        np.float64(points[SIN_HALF, node]),
        np.float64(points[COS_HALF, node]),
        np.float64(points[EXP_R, node]),
        np.float64(points[EXP_MINUS_R, node]),
    )


@kernel(inline="always")
def _cosh_distance(a: tuple[float, ...], b: tuple[float, ...]) -> float:
    sine = a[SIN_HALF] * b[COS_HALF] - a[COS_HALF] * b[SIN_HALF]
    radial = a[EXP_R] * b[EXP_MINUS_R] + a[EXP_MINUS_R] * b[EXP_R]
    return (radial + (a[EXP_R] - a[EXP_MINUS_R]) * (b[EXP_R] - b[EXP_MINUS_R]) * sine * sine) / 2
