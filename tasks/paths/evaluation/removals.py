"""How many nodes, taken in ranked order, separate a source from a target."""

import numpy as np

from tasks.graph.heap import pop, push
from tasks.graph.two_way import TwoWay
from tasks.support.arrays import read_only
from tasks.support.jit import kernel

_APART, _LINKED = -1, -2


def removals_to_disconnect(
    graph: TwoWay, scores: np.ndarray, source: int, target: int, rng: np.random.Generator
) -> float:
    """Nodes go by falling score, NaN last, ties in random order. NaN for a linked pair.

    The last node to go is the bottleneck of the path that survives longest, so one search for
    that path replaces a test after each removal.
    """
    costs = np.where(np.isnan(scores), np.inf, -scores)
    ties = rng.random(len(costs))
    rows = tuple(
        (read_only(side.indptr, np.int64), read_only(side.indices, np.int32))
        for side in (graph.forward, graph.backward)
    )
    last = _bottleneck(rows, costs, np.sort(costs), ties, int(source), int(target))
    if last < 0:
        return 0.0 if last == _APART else np.nan
    gone = (costs < costs[last]) | ((costs == costs[last]) & (ties <= ties[last]))
    gone[[source, target]] = False
    return float(gone.sum())


@kernel
def _bottleneck(
    rows: tuple, costs: np.ndarray, ordered: np.ndarray, ties: np.ndarray, source: int, target: int
) -> int:
    """Both ends take turns to claim the adjacent node that goes last, until their claims touch."""
    count = len(costs)
    keys, items = np.empty((2, count + 2)), np.empty((2, count + 2), np.int64)
    queued, claimed = np.zeros((2, count), np.bool_), np.zeros((2, count), np.bool_)
    sizes = np.zeros(2, np.int64)
    for side, end in enumerate((source, target)):
        sizes[side] = push(keys[side], items[side], 0, -np.inf, end)
        queued[side, end] = True
    bottleneck, worst, side = _LINKED, -np.inf, 0
    while sizes[side]:
        heap_keys, heap_items = keys[side], items[side]
        key, node = heap_keys[1], heap_items[1]
        size = pop(heap_keys, heap_items, sizes[side])
        if key > worst:
            bottleneck, worst = node, key
        if claimed[1 - side, node]:
            return bottleneck
        claimed[side, node] = True
        indptr, indices = rows[side]
        for head in indices[indptr[node] : indptr[node + 1]]:
            if not queued[side, head]:
                queued[side, head] = True
                is_end = (head == source) | (head == target)
                turn = np.inf if is_end else np.searchsorted(ordered, costs[head]) + ties[head]
                size = push(heap_keys, heap_items, size, -turn, head)
        sizes[side], side = size, 1 - side
    return _APART
