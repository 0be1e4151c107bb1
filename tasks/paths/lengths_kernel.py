"""Shortest-path nodes in thinned copies of a graph whose links have lengths, one trial at a time.

A ball grows round each end, and the two take turns. An arc is read when a ball reaches its
*middle*, and each node's arcs are sorted by length, so a hub costs only its few short links.
Once the radii add up to more than the best path, the middle of every arc on a shortest path lies
in a ball. Each such path then has a node that both sides have reached, and is traced from there.
"""

from typing import TypeAlias

import numpy as np

from tasks.graph.search import pop, push
from tasks.paths.coins import LANES, ONE, Coins, for_word, kept
from tasks.support.jit import kernel

# `indptr`, `indices`, the arcs' lengths, which rise within a row, and the nodes closed to paths.
Side: TypeAlias = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]

# Lengths this close are equal, so that 0.1 + 0.2 ties with 0.3.
_TIE = 1 + 1e-12
_NODE_BITS = np.uint64(32)
_NODE = (ONE << _NODE_BITS) - ONE


def workspace(n: int) -> tuple[np.ndarray, ...]:
    """Buffers for graphs of n nodes. A search leaves them ready for the next, on one thread."""
    return np.full((2, n), np.inf), np.zeros((10, n), np.uint32)


@kernel
def count_on_paths(
    buffers: tuple, sides: tuple[Side, Side], coins: Coins, trials: int, source: int, target: int
) -> tuple[np.ndarray, np.ndarray]:
    """The nodes inside a path of the least length, and in how many trials each is."""
    distances, lists = buffers
    reached, counts, found, marks, stack = lists[0:2], lists[2], lists[3], lists[4], lists[5]
    room = len(sides[0][1]) + len(counts) + 3
    keys, items = np.empty((2, room)), np.empty((2, room), np.uint64)
    steps = np.empty((4 * room, 2), np.uint32)  # the arcs on shortest paths, two rows each
    sizes, visited = np.empty(2, np.int64), np.empty(2, np.int64)
    ends, found_count = (source, target), 0

    for trial in range(trials):
        tossed, lane = for_word(coins, trial // LANES), ONE << np.uint64(trial % LANES)
        best = _grow_balls(
            sides, tossed, lane, ends, distances, reached, visited, keys, items, sizes
        )
        traced, any_zero = 0, False
        for side in range(2 if best < np.inf else 0):
            marked = 0
            for node in reached[0, : visited[0]]:
                if distances[0, node] + distances[1, node] <= best * _TIE:
                    marks[node] |= 1 << side
                    stack[marked] = node
                    marked += 1
            traced, zero = _trace(
                sides[1 - side], tossed, lane, side, distances[side], marks, stack, marked,
                steps, traced,
            )  # fmt: skip
            any_zero |= zero
        if any_zero:
            _unmark_dead_ends(steps[:traced], source, target, marks, stack, lists[6:])
        for side in range(2):
            for node in reached[side, : visited[side]]:
                distances[side, node] = np.inf
                if marks[node] and node != source and node != target:
                    if not counts[node]:
                        found[found_count] = node
                        found_count += 1
                    counts[node] += 1
                marks[node] = 0

    nodes, times = np.empty(found_count, np.int64), np.empty(found_count, np.int64)
    for index in range(found_count):
        nodes[index], times[index] = found[index], counts[found[index]]
        counts[found[index]] = 0
    return nodes, times


@kernel
def _grow_balls(
    sides: tuple[Side, Side],
    coins: Coins,
    lane: np.uint64,
    ends: tuple[int, int],
    distances: np.ndarray,
    reached: np.ndarray,
    visited: np.ndarray,
    keys: np.ndarray,
    items: np.ndarray,
    sizes: np.ndarray,
) -> float:
    """The least length. A heap's item is a node and, above it, 1 + the arc that is due, or 0."""
    for side in range(2):
        distances[side, ends[side]] = 0.0
        reached[side, 0], visited[side] = ends[side], 1
        sizes[side] = push(keys[side], items[side], 0, 0.0, ends[side])
    best = np.inf
    while sizes[0] and sizes[1] and keys[0, 1] + keys[1, 1] <= best * _TIE:
        side = 0 if visited[0] <= visited[1] else 1
        indptr, indices, lengths, closed = sides[side]
        own, other = distances[side], distances[1 - side]
        heap_keys, heap_items, size, count = keys[side], items[side], sizes[side], visited[side]
        # A side keeps its turn for a few new nodes, as changing sides is not free.
        last, opposite = count + 2 + count // 4, keys[1 - side, 1]
        while size and count < last and heap_keys[1] + opposite <= best * _TIE:
            key, node, due = heap_keys[1], heap_items[1] & _NODE, heap_items[1] >> _NODE_BITS
            size = pop(heap_keys, heap_items, size)
            start, arc, stop = own[node], due, np.uint64(indptr[node + ONE])
            if due:
                head, further = indices[due - ONE], start + lengths[due - ONE]
                if further < own[head]:
                    if own[head] == np.inf:
                        reached[side, count] = head
                        count += 1
                    own[head], best = further, min(best, further + other[head])
                    size = push(heap_keys, heap_items, size, further, head)
            elif key > start:
                continue
            else:
                arc = np.uint64(indptr[node])
            while arc < stop:
                head, length = indices[arc], lengths[arc]
                arc += ONE
                if (
                    kept(lane, coins, node, head, side == 1)
                    and start + length < own[head]
                    and (not closed[head] or head == ends[1 - side])
                ):
                    middle = start + length / 2
                    size = push(heap_keys, heap_items, size, middle, arc << _NODE_BITS | node)
                    break
        sizes[side], visited[side] = size, count
    return best


@kernel
def _trace(
    against: Side,
    coins: Coins,
    lane: np.uint64,
    side: int,
    distances: np.ndarray,
    marks: np.ndarray,
    stack: np.ndarray,
    size: int,
    steps: np.ndarray,
    traced: int,
) -> tuple[int, bool]:
    """Mark every node on a shortest way from this side's end to a node on the stack.

    Return the rows of `steps` in use, and whether a step has length 0.
    """
    indptr, indices, lengths, _ = against
    any_zero = False
    while size:
        size -= 1
        node = stack[size]
        limit = distances[node] * _TIE
        for arc in range(indptr[node], indptr[node + ONE]):
            tail = indices[arc]
            if lengths[arc] > limit:
                break
            if distances[tail] + lengths[arc] <= limit and kept(lane, coins, node, tail, side == 0):
                steps[traced, 0], steps[traced + 1, 0] = node, tail
                traced += 2
                any_zero |= distances[tail] * _TIE >= distances[node]
                if not marks[tail] >> side & 1:
                    marks[tail] |= 1 << side
                    stack[size] = tail
                    size += 1
    return traced, any_zero


@kernel
def _unmark_dead_ends(
    steps: np.ndarray,
    source: int,
    target: int,
    marks: np.ndarray,
    preorder: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """A detour of length 0 that must return through a node it has passed is no path.

    What stays is the block (Hopcroft and Tarjan) of the steps and a link from source to target.
    """
    # Each node's rows form a linked list, numbered from 1. A row's partner is the step's other end.
    first, order, low, parent = scratch[0], scratch[1], scratch[2], scratch[3]
    for row in range(len(steps)):
        node = steps[row, 0]
        steps[row, 1], first[node], marks[node] = first[node], row + 1, 0
    order[source], order[target], low[target], parent[target] = 1, 2, 1, source
    at, count = np.int64(target), 0
    while at != source:
        if not first[at]:
            low[parent[at]] = min(low[parent[at]], low[at])
            at = np.int64(parent[at])
            continue
        step = np.int64(first[at]) - 1
        first[at], other = steps[step, 1], steps[step ^ 1, 0]
        if order[other]:
            low[at] = min(low[at], order[other])
        else:
            order[other] = low[other] = count + 3
            preorder[count], parent[other] = other, at
            at, count = np.int64(other), count + 1
    marks[target] = 1
    for node in preorder[:count]:
        marks[node] = marks[parent[node]] and low[node] < order[parent[node]]
    for row in range(len(steps)):
        first[steps[row, 0]] = order[steps[row, 0]] = 0
