"""How many nodes, taken in ranked order, separate a source from a target."""

import numpy as np

from tasks.graph.search import TwoWay, pop, push
from tasks.support.arrays import read_only
from tasks.support.jit import kernel

_WAITING, _ENTERED = 1, 2


def removals_to_disconnect(
    graph: TwoWay, scores: np.ndarray, source: int, target: int, rng: np.random.Generator
) -> float:
    """Nodes go by falling score, NaN last, ties in random order. NaN for a linked pair.

    The last node to go is the bottleneck of the path that survives longest. One search finds its
    score, and a second its place among the nodes of that score, so nothing is sorted.
    """
    if source == target or target in graph.forward.neighbours(source):
        return np.nan
    rows = tuple(
        (read_only(side.indptr, np.int64), read_only(side.indices, np.int32))
        for side in (graph.forward, graph.backward)
    )
    heights = np.where(np.isnan(scores), -np.inf, scores)
    level = _bottleneck(rows, heights, int(source), int(target))
    if np.isnan(level):
        return 0.0
    earlier, tied = heights > level, heights == level
    earlier[[source, target]] = tied[[source, target]] = False
    lots = -rng.random(np.count_nonzero(tied))
    last = lots[0]
    if len(lots) > 1:
        heights = np.where(earlier, np.inf, -np.inf)
        heights[tied] = lots
        last = _bottleneck(rows, heights, int(source), int(target))
    return float(np.count_nonzero(earlier) + np.count_nonzero(lots >= last))


@kernel
def _bottleneck(rows: tuple, heights: np.ndarray, source: int, target: int) -> float:
    """The least height that some path's inner nodes stay within; NaN if there is no path.

    Both ends flood the nodes up to a level, which rises only when one flood can go no further.
    """
    count = len(heights)
    keys, items = np.empty((2, count + 2)), np.empty((2, count + 2), np.int32)
    states, queues = np.zeros((2, count), np.uint8), np.empty((2, count), np.int32)
    waiting, done, entered = np.zeros(2, np.int64), np.zeros(2, np.int64), np.ones(2, np.int64)
    for side, end in enumerate((source, target)):
        states[side, end], queues[side, 0] = _ENTERED, end
    level = -np.inf
    while True:
        side = 0 if entered[0] - done[0] <= entered[1] - done[1] else 1
        if done[side] == entered[side]:
            if not waiting[side]:
                return np.nan
            level, node = max(level, keys[side, 1]), items[side, 1]
            waiting[side] = pop(keys[side], items[side], waiting[side])
        else:
            node = queues[side, done[side]]
            done[side] += 1
        if states[1 - side, node] == _ENTERED:
            return level
        states[side, node] = _ENTERED
        indptr, indices = rows[side]
        for head in indices[indptr[node] : indptr[node + 1]]:
            if states[1 - side, head] == _ENTERED:
                return level
            if states[side, head]:
                continue
            if heights[head] <= level:
                states[side, head], queues[side, entered[side]] = _ENTERED, head
                entered[side] += 1
            else:
                states[side, head] = _WAITING
                waiting[side] = push(keys[side], items[side], waiting[side], heights[head], head)
