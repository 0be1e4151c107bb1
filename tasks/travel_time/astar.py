"""A* search, guided by lower bounds that are read from a table of the nodes."""

from dataclasses import dataclass

import numpy as np

from tasks.graph.search import arc_lengths, pop, push
from tasks.support.arrays import freeze_fields, read_only
from tasks.support.jit import kernel
from tasks.travel_time.metric import PathMetric


@dataclass(frozen=True, eq=False)
class Heuristic:
    """A row for each node. No open link may be shorter than the bound between its ends."""

    table: np.ndarray
    euclidean: bool
    """The bound is the distance between two rows; otherwise their largest difference."""

    def __post_init__(self) -> None:
        freeze_fields(self)


def search(metric: PathMetric, heuristic: Heuristic, source: int, target: int) -> tuple[float, int]:
    """The length of a shortest route, one-way streets obeyed, and the nodes settled to find it."""
    goals, last_legs = np.array([target]), np.zeros(1)
    if metric.closed[target]:
        # Bounds hold between open nodes only, so aim at the centroid's entrances.
        backward = metric.backward or metric.graph
        arcs = np.arange(backward.indptr[target], backward.indptr[target + 1])
        arcs = arcs[~metric.closed[backward.indices[arcs]]]
        goals, last_legs = backward.indices[arcs], np.array(arc_lengths(backward)[arcs])
    graph = metric.graph
    return _search(
        graph.indptr,
        graph.indices,
        arc_lengths(graph),
        metric.closed,
        heuristic.table,
        heuristic.euclidean,
        read_only(heuristic.table[goals]),
        last_legs,
        int(source),
        int(target),
    )


@kernel
def _search(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    closed: np.ndarray,
    table: np.ndarray,
    euclidean: bool,
    goals: np.ndarray,
    last_legs: np.ndarray,
    source: int,
    target: int,
) -> tuple[float, int]:
    best, settled = np.full(len(closed), np.inf), np.zeros(len(closed), np.bool_)
    keys, items = np.empty(len(indices) + 2), np.empty(len(indices) + 2, np.int64)
    best[source] = 0.0
    size, count = push(keys, items, 0, 0.0, source), 0
    while size:
        node = items[1]
        size = pop(keys, items, size)
        if settled[node]:
            continue
        settled[node] = True
        count += 1
        if node == target:
            break
        for arc in range(indptr[node], indptr[node + 1]):
            head, further = indices[arc], best[node] + weights[arc]
            if further < best[head] and not settled[head] and (head == target or not closed[head]):
                best[head] = further
                ahead = 0.0 if head == target else _bound(table, head, goals, last_legs, euclidean)
                size = push(keys, items, size, further + ahead, head)
    return best[target], count


@kernel(inline="always")
def _bound(
    table: np.ndarray, node: int, goals: np.ndarray, last_legs: np.ndarray, euclidean: bool
) -> float:
    least = np.inf
    for goal in range(len(goals)):
        squares = largest = 0.0
        for column in range(table.shape[1]):
            difference = table[node, column] - goals[goal, column]
            squares += difference * difference
            largest = max(largest, difference)
        least = min(least, last_legs[goal] + (np.sqrt(squares) if euclidean else largest))
    return least
