"""Shortest-path nodes in 64 thinned copies of a graph at once: one bit of a word per trial.

The search runs from both ends. Each trial grows whichever of its sides is cheap, and waits while
both cost more than a shared limit, so trials that reach a hub at different depths cross it
together. A side looks for the other before it grows, which saves the last and widest level.

A side is `(indptr, indices, alive)`, where `alive[word, arc]` tells which trials keep the arc.
"""

from typing import TypeAlias

import numpy as np

from tasks.support.jit import kernel

Side: TypeAlias = tuple[np.ndarray, np.ndarray, np.ndarray]

LANES = 64
NONE, ONE, ALL = np.uint64(0), np.uint64(1), ~np.uint64(0)
# Nodes with more arcs than this are charged to their own trials, the rest to all alike.
_HUB = 12
_FIRST_LIMIT, _LIMIT_GROWTH = 32, 3


@kernel
def count_on_paths(
    sides: tuple[Side, Side], trials: int, sources: np.ndarray, targets: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Columns `pair, node, count`: in how many trials a node is inside a shortest path."""
    return count_with(new_workspace(len(sides[0][0]) - 1), sides, trials, sources, targets)


@kernel
def new_workspace(n: int) -> tuple:
    """Buffers for graphs of n nodes. A search leaves them ready for the next, on one thread."""
    seen, front = np.zeros((2, n), np.uint64), np.zeros((2, n), np.uint64)
    on_path, counts = np.zeros(n, np.uint64), np.zeros(n, np.int64)
    # One spare slot each, for appends that are written first and counted afterwards.
    frontier, touched = np.empty((2, n + 1), np.uint32), np.empty((2, n + 1), np.uint32)
    found = np.empty(n, np.int64)
    waiting, visited = np.empty(2, np.int64), np.empty(2, np.int64)
    cost = np.empty((2, LANES), np.int64)
    log = np.empty((2 * n, 2), np.uint64)  # node, trials in which it was expanded
    steps = np.empty((LANES, 2), np.uint64)  # side, first row in the log
    return (
        seen,
        front,
        on_path,
        counts,
        frontier,
        touched,
        found,
        waiting,
        visited,
        cost,
        log,
        steps,
    )


@kernel
def count_with(
    workspace: tuple,
    sides: tuple[Side, Side],
    trials: int,
    sources: np.ndarray,
    targets: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`count_on_paths`, for callers that search many graphs and keep one workspace."""
    seen, front, on_path, counts, frontier, touched = workspace[:6]
    found, waiting, visited, cost, log, steps = workspace[6:]
    rows = np.empty((LANES, 3), np.uint64)
    row_count = 0

    for pair in range(len(sources)):
        source, target = sources[pair], targets[pair]
        found_count = 0
        for word in range(0 if source == target else (trials + LANES - 1) // LANES):
            active = ALL >> np.uint64(max(0, (word + 1) * LANES - trials))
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
                    met = _meet(sides[side], word, level, seen[1 - side], on_path)
                    reached, waiting[side], visited[side] = _expand(
                        sides[side], word, level, grow & ~met, seen[side], front[side],
                        frontier[side], waiting[side], touched[side], visited[side], cost[side],
                    )  # fmt: skip
                    active &= ~grow | reached
                if stuck:
                    limit *= _LIMIT_GROWTH

            for step in range(step_count - 1, -1, -1):
                first = int(np.int64(steps[step, 1]))
                _walk_back(sides[np.int64(steps[step, 0])], word, log[first:logged], on_path)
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
                        counts[node] += _popcount(on_path[node])
                        on_path[node] = NONE

        rows = _with_room(rows, row_count + found_count)
        for index in range(found_count):
            at = found[index]
            rows[row_count, 0], rows[row_count, 1], rows[row_count, 2] = pair, at, counts[at]
            row_count += 1
            counts[at] = 0
    return rows[:row_count, 0], rows[:row_count, 1], rows[:row_count, 2]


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
    taken = kept = 0
    for index in range(waiting):
        node = frontier[index]
        leaving, staying = front[node] & grow, front[node] & active & ~grow
        level[taken, 0], level[taken, 1] = node, leaving
        taken += leaving != NONE
        front[node], frontier[kept] = staying, node
        kept += staying != NONE
    return taken, kept


@kernel
def _meet(
    side: Side, word: int, level: np.ndarray, opposite: np.ndarray, on_path: np.ndarray
) -> np.uint64:
    """Mark both ends of each arc from the level to the other side; return those trials."""
    indptr, indices, alive = side[0], side[1], side[2][word]
    met = NONE
    for row in range(len(level)):
        node, bits = level[row, 0], level[row, 1]
        for arc in range(indptr[node], indptr[node + ONE]):
            crossing = bits & alive[arc] & opposite[indices[arc]]
            if crossing:
                on_path[node] |= crossing
                on_path[indices[arc]] |= crossing
                met |= crossing
    return met


@kernel
def _expand(
    side: Side,
    word: int,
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
    indptr, indices, alive = side[0], side[1], side[2][word]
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
            new = bits & alive[arc] & ~seen[head]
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
def _walk_back(side: Side, word: int, level: np.ndarray, on_path: np.ndarray) -> None:
    """Mark the nodes of a level that lead to a marked node, all of which lie further on."""
    indptr, indices, alive = side[0], side[1], side[2][word]
    for row in range(len(level)):
        node, onward = level[row, 0], NONE
        if level[row, 1]:
            for arc in range(indptr[node], indptr[node + ONE]):
                onward |= alive[arc] & on_path[indices[arc]]
        level[row, 1] &= onward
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
