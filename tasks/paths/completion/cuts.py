"""The fewest nodes whose removal separates two others, by augmenting paths from both ends.

By Menger's theorem they are as many as the paths that share no inner node. Each node has an
entry, `2 * node`, and an exit, `2 * node + 1`, and only one path may pass from one to the other.
"""

import numpy as np

from tasks.paths.trials import Trials
from tasks.support.jit import kernel

_FREE = -1


def smallest_cut(network: Trials, source: int, target: int) -> np.ndarray:
    """The nodes of one smallest cut, next to one end. A link between the ends is ignored."""
    sides = tuple(
        tuple(each.view(np.int32) for each in side[:2])
        for side in (network.forward, network.backward or network.forward)
    )
    return _smallest_cut(sides, (int(source), int(target)))


@kernel
def _smallest_cut(sides: tuple, ends: tuple[int, int]) -> np.ndarray:
    count = len(sides[0][0]) - 1
    # For a node on a path, its neighbour towards each end.
    towards = np.full((2, count), _FREE, np.int32)
    parents, queues = np.full((2, 2 * count), _FREE, np.int32), np.empty((2, 2 * count), np.int32)
    sizes = np.zeros(2, np.int64)
    while True:
        side, meeting = _search(sides, ends, towards, parents, queues, sizes)
        if meeting == _FREE:
            reached = queues[side, 1 : sizes[side]]
            return reached[parents[side][reached ^ 1] == _FREE] // 2
        for side in range(2):
            _reroute(side, meeting, parents[side], towards)
            for state in queues[side, : sizes[side]]:
                parents[side, state] = _FREE


@kernel
def _search(
    sides: tuple,
    ends: tuple[int, int],
    towards: np.ndarray,
    parents: np.ndarray,
    queues: np.ndarray,
    sizes: np.ndarray,
) -> tuple[int, int]:
    """The side that moved last, and where it met the other; `_FREE` if it could go no further."""
    done = np.zeros(2, np.int64)
    for side in range(2):
        start = 2 * ends[side] + 1 - side
        parents[side, start], queues[side, 0], sizes[side] = start, start, 1
    while True:
        side = 0 if sizes[0] - done[0] <= sizes[1] - done[1] else 1
        if done[side] == sizes[side]:
            return side, _FREE
        state = queues[side, done[side]]
        done[side] += 1
        node, (indptr, indices) = state // 2, sides[side]
        leaving, used = state % 2 != side, towards[side, node] != _FREE
        # After the node's own arcs comes the step through it, or back along the path that uses it.
        last = indptr[node + 1]
        for arc in range(indptr[node] if leaving else last, last + 1):
            if arc < last:
                head = indices[arc]
                if head == ends[side] or (node == ends[side] and head == ends[1 - side]):
                    continue
                step = 2 * head + side
            elif leaving and (not used or node == ends[side]):
                continue
            else:
                step = 2 * towards[side, node] + 1 - side if used and not leaving else state ^ 1
            if parents[side, step] == _FREE:
                parents[side, step], queues[side, sizes[side]] = state, step
                sizes[side] += 1
                if parents[1 - side, step] != _FREE:
                    return side, step


@kernel
def _reroute(side: int, state: int, parents: np.ndarray, towards: np.ndarray) -> None:
    """Send a path along one side's half of the way that was found."""
    while parents[state] != state:
        node, before = state // 2, parents[state] // 2
        if state % 2 == side and before == node:
            towards[:, node] = _FREE
        elif state % 2 == side:
            towards[side, node], towards[1 - side, before] = before, node
        state = parents[state]
