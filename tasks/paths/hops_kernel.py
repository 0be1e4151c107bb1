"""Shortest-path nodes in 64 thinned copies of a graph at once: one bit of a word per trial.

The search runs from both ends. Each trial grows whichever of its sides is cheap, and waits while
both cost more than a shared limit, so trials that reach a hub at different depths cross it
together. A side looks for the other before it grows, which saves the last and widest level.
"""

from typing import TypeAlias

import numpy as np

from tasks.paths.coins import ALL, LANES, NONE, ONE, Coins, for_word, kept
from tasks.support.jit import kernel

# `indptr` and `indices` of the arcs that lead on from the source, or back from the target.
Side: TypeAlias = tuple[np.ndarray, np.ndarray]

# Nodes with more arcs than this are charged to their own trials, the rest to all alike.
_HUB = 12
_FIRST_LIMIT, _LIMIT_GROWTH = 32, 3


def workspace(n: int) -> tuple[np.ndarray, ...]:
    """Buffers for graphs of n nodes. A search leaves them ready for the next, on one thread."""
    # The lists have a spare slot, for appends that are written first and counted afterwards.
    return np.zeros((6, n), np.uint64), np.empty((6, n + 1), np.uint32)


@kernel
def count_on_paths(
    buffers: tuple, sides: tuple[Side, Side], coins: Coins, trials: int, source: int, target: int
) -> tuple[np.ndarray, np.ndarray]:
    """The nodes inside a path of the fewest hops, and in how many trials each is."""
    words, lists = buffers
    seen, front, on_path, counts = words[0:2], words[2:4], words[4], words[5]
    frontier, touched, found, near = lists[0:2], lists[2:4], lists[4], lists[5]
    waiting, visited = np.empty(2, np.int64), np.empty(2, np.int64)
    cost = np.empty((2, LANES), np.int64)
    log = np.empty((2048, 2), np.uint64)  # node, trials in which it was expanded
    steps = np.empty((LANES, 2), np.uint64)  # side, first row in the log
    found_count = 0

    for word in range((trials + LANES - 1) // LANES):
        active = ALL >> np.uint64(max(0, (word + 1) * LANES - trials))
        tossed = for_word(coins, word)
        for side in range(2):
            end = target if side else source
            seen[side, end] = front[side, end] = active
            frontier[side, 0] = touched[side, 0] = end
            waiting[side] = visited[side] = 1
            cost[side] = sides[side][0][end + 1] - sides[side][0][end]

        limit, logged, step_count = _FIRST_LIMIT, 0, 0
        while active:
            stuck = True
            for side in range(2):
                grow = active & _within(cost[side], limit)
                if not grow:
                    continue
                stuck = False
                log = _with_room(log, logged + waiting[side] + 1)
                steps = _with_room(steps, step_count + 1)
                steps[step_count, 0], steps[step_count, 1] = side, logged
                step_count += 1
                taken, waiting[side] = _take(
                    frontier[side], waiting[side], front[side], active, grow, log[logged:]
                )
                level = log[logged : logged + taken]
                logged += taken
                met = _meet(sides[side], tossed, side == 1, level, seen[1 - side], on_path, near)
                reached, waiting[side], visited[side] = _expand(
                    sides[side], tossed, side == 1, level, grow & ~met, seen[side], front[side],
                    frontier[side], waiting[side], touched[side], visited[side], cost[side],
                )  # fmt: skip
                active &= ~grow | reached
            if stuck:
                limit *= _LIMIT_GROWTH

        for step in range(step_count - 1, -1, -1):
            side, first = int(np.int64(steps[step, 0])), int(np.int64(steps[step, 1]))
            _walk_back(sides[side], tossed, side == 1, log[first:logged], on_path)
            logged = first

        on_path[source] = on_path[target] = NONE
        for side in range(2):
            for index in range(visited[side]):
                node = touched[side, index]
                seen[side, node] = front[side, node] = NONE
                if on_path[node]:
                    if not counts[node]:
                        found[found_count] = node
                        found_count += 1
                    counts[node] += np.uint64(_popcount(on_path[node]))
                    on_path[node] = NONE

    nodes, times = np.empty(found_count, np.int64), np.empty(found_count, np.int64)
    for index in range(found_count):
        nodes[index], times[index] = found[index], counts[found[index]]
        counts[found[index]] = NONE
    return nodes, times


@kernel
def _take(
    frontier: np.ndarray,
    waiting: int,
    front: np.ndarray,
    active: np.uint64,
    grow: np.uint64,
    level: np.ndarray,
) -> tuple[int, int]:
    """Move the growing trials from the frontier into `level`; return the two new lengths."""
    taken = left = 0
    for index in range(waiting):
        node = frontier[index]
        leaving, staying = front[node] & grow, front[node] & active & ~grow
        level[taken, 0], level[taken, 1] = node, leaving
        taken += leaving != NONE
        front[node], frontier[left] = staying, node
        left += staying != NONE
    return taken, left


@kernel
def _meet(
    side: Side,
    coins: Coins,
    backward: bool,
    level: np.ndarray,
    opposite: np.ndarray,
    on_path: np.ndarray,
    near: np.ndarray,
) -> np.uint64:
    """Mark both ends of each arc from the level to the other side; return those trials."""
    indptr, indices = side
    met = NONE
    for row in range(len(level)):
        node, bits = level[row, 0], level[row, 1]
        count, crossed = NONE, NONE
        # Listing the few that qualify, without a branch, is quicker than testing each in turn.
        for arc in range(indptr[node], indptr[node + ONE]):
            near[count] = head = indices[arc]
            count += np.uint64(bits & opposite[head] != NONE)
        for index in range(count):
            head = near[index]
            crossing = kept(bits & opposite[head], coins, node, head, backward)
            on_path[head] |= crossing
            crossed |= crossing
        on_path[node] |= crossed
        met |= crossed
    return met


@kernel
def _expand(
    side: Side,
    coins: Coins,
    backward: bool,
    level: np.ndarray,
    grow: np.uint64,
    seen: np.ndarray,
    front: np.ndarray,
    frontier: np.ndarray,
    waiting: int,
    touched: np.ndarray,
    visited: int,
    cost: np.ndarray,
) -> tuple[np.uint64, int, int]:
    """Add the next level to the frontier and price it. Return the trials that have one."""
    indptr, indices = side
    reached, shared = NONE, 0
    for lane in range(LANES):
        cost[lane] *= np.int64(~grow >> np.uint64(lane) & ONE)
    for row in range(len(level)):
        level[row, 1] &= grow
        node, bits = level[row, 0], level[row, 1]
        if not bits:
            continue
        for arc in range(indptr[node], indptr[node + ONE]):
            head = indices[arc]
            new = kept(bits & ~seen[head], coins, node, head, backward)
            frontier[np.uint64(waiting)] = touched[np.uint64(visited)] = head
            waiting += (new != NONE) & (front[head] == NONE)
            visited += (new != NONE) & (seen[head] == NONE)
            seen[head] |= new
            front[head] |= new
            reached |= new
            degree = np.int64(indptr[head + ONE] - indptr[head])
            if degree <= _HUB:
                shared += degree * _popcount(new)
            elif new:
                for lane in range(LANES):
                    cost[lane] += degree * np.int64(new >> np.uint64(lane) & ONE)
    shared //= max(_popcount(reached), 1)
    for lane in range(LANES):
        cost[lane] += shared * np.int64(grow >> np.uint64(lane) & ONE)
    return reached, waiting, visited


@kernel
def _walk_back(
    side: Side, coins: Coins, backward: bool, level: np.ndarray, on_path: np.ndarray
) -> None:
    """Mark the nodes of a level that lead to a marked node, all of which lie further on."""
    indptr, indices = side
    for row in range(len(level)):
        node, bits, onward = level[row, 0], level[row, 1], NONE
        if bits:
            for arc in range(indptr[node], indptr[node + ONE]):
                head = indices[arc]
                if bits & on_path[head]:
                    onward |= kept(bits & on_path[head], coins, node, head, backward)
        level[row, 1] = onward
    for row in range(len(level)):
        on_path[level[row, 0]] |= level[row, 1]


@kernel
def _within(cost: np.ndarray, limit: int) -> np.uint64:
    bits = NONE
    for lane in range(LANES):
        bits |= np.uint64(cost[lane] <= limit) << np.uint64(lane)
    return bits


@kernel
def _popcount(bits: np.uint64) -> int:
    # The compiler turns this sequence into one instruction.
    bits -= bits >> ONE & np.uint64(0x5555555555555555)
    pairs = np.uint64(0x3333333333333333)
    bits = (bits & pairs) + (bits >> np.uint64(2) & pairs)
    bits = bits + (bits >> np.uint64(4)) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return int(np.int64(bits * np.uint64(0x0101010101010101) >> np.uint64(56)))


@kernel
def _with_room(table: np.ndarray, rows: int) -> np.ndarray:
    if rows <= len(table):
        return table
    larger = np.empty((2 * rows, table.shape[1]), np.uint64)
    for row in range(len(table)):
        for column in range(table.shape[1]):
            larger[row, column] = table[row, column]
    return larger
