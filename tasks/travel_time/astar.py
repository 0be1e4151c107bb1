"""A* search, and the lower bounds that guide it, which are read from a table of the nodes.

Each heuristic is made admissible: it never exceeds the length of a link, and so that of no route.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from tasks.graph.search import arc_lengths, pop, push
from tasks.support.arrays import freeze_fields, read_only
from tasks.support.errors import InputError
from tasks.support.jit import kernel
from tasks.support.randomness import stream
from tasks.travel_time.layout import Layout
from tasks.travel_time.metric import PathMetric
from tasks.travel_time.reading import ground_positions

HeuristicName = Literal["dijkstra", "straight-line", "embedding-scaled", "embedding", "landmarks"]

_ZOOMS = (0.6, 0.8, 1.0)
_STEPS = 2000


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


def no_heuristic(metric: PathMetric) -> Heuristic:
    """With this, A* is Dijkstra's search."""
    return Heuristic(np.empty((metric.size, 0)), euclidean=True)


def straight_line(metric: PathMetric) -> Heuristic:
    """Distance on the ground, at the speed of the fastest link."""
    ground = ground_positions(metric.graph)
    if ground is None:
        raise InputError(
            "The heuristic 'straight-line' needs the attributes x and y on every node. "
            "Give the network its coordinates, or leave this heuristic out."
        )
    return shrunk_to_fit(metric, Layout(ground))


def shrunk_to_fit(metric: PathMetric, layout: Layout) -> Heuristic:
    """The points, scaled as a whole until the most stretched link is as long as its weight."""
    place, tails, heads, lengths = _constraints(metric)
    merged = _mean_by(place, layout.points - layout.points.mean(axis=0))
    stretch = (np.linalg.norm(merged[tails] - merged[heads], axis=1) / lengths).max(initial=0.0)
    return Heuristic(merged[place] / (stretch or np.inf), euclidean=True)


def moved_to_fit(metric: PathMetric, layout: Layout) -> Heuristic:
    """The nearest points that stretch no link, so that little or no shrinking is left to do.

    A few zooms of the map are tried, and the one that ends most spread out is kept.
    """
    place, tails, heads, lengths = _constraints(metric)
    merged = _mean_by(place, layout.points)
    trials = (
        shrunk_to_fit(metric, Layout(unstretched(zoom * merged, tails, heads, lengths)[place]))
        for zoom in _ZOOMS
    )
    return max(trials, key=lambda trial: np.linalg.norm(trial.table, axis=1).mean())


def landmark_bounds(metric: PathMetric, count: int, seed: int) -> Heuristic:
    """Bounds from `count` landmarks, each the furthest from those before.

    By the triangle inequality, a landmark L bounds the way from u to t by `d(u, L) - d(t, L)` and
    by `d(L, t) - d(L, u)`.
    """
    start = stream(seed, "landmarks").choice(np.flatnonzero(~metric.closed), 1)
    nearest, columns = metric.rows(start)[0], []
    for index in range(count):
        landmark = np.array([np.where(metric.closed, -1, nearest).argmax()])
        to, back = metric.inward(landmark)[0], metric.outward(landmark)[0]
        columns += [to, -back]
        nearest = np.minimum(nearest, to + back) if index else to + back
    return Heuristic(np.column_stack(columns), euclidean=False)


def _constraints(metric: PathMetric) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each node's place, and the open links between places. A link of weight 0 joins two."""
    graph = metric.graph.undirected()
    tails, heads = np.repeat(np.arange(metric.size), graph.degrees), graph.indices
    lengths = arc_lengths(graph)
    usable = (tails < heads) & ~metric.closed[tails] & ~metric.closed[heads]
    free = usable & (lengths == 0)
    joined = sparse.coo_array((free[free], (tails[free], heads[free])), shape=(metric.size,) * 2)
    place = csgraph.connected_components(joined, directed=False)[1]
    usable &= ~free
    return place, place[tails[usable]], place[heads[usable]], lengths[usable]


def _mean_by(place: np.ndarray, points: np.ndarray) -> np.ndarray:
    sums = np.column_stack([np.bincount(place, axis) for axis in points.T])
    return sums / np.bincount(place)[:, None]


def unstretched(
    points: np.ndarray, tails: np.ndarray, heads: np.ndarray, lengths: np.ndarray
) -> np.ndarray:
    """Nearly the projection onto that convex set. A little stretch may remain."""
    links = np.bincount(np.append(tails, heads), minlength=len(points))
    moved = _project(points, tails, heads, lengths, 1 / (links[tails] + links[heads]))
    _pull_in(moved, tails, heads, lengths)
    return moved


@kernel
def _project(
    points: np.ndarray, tails: np.ndarray, heads: np.ndarray, lengths: np.ndarray, rates: np.ndarray
) -> np.ndarray:
    """Accelerated ascent on the dual, whose variables are the tensions in the links."""
    dim = points.shape[1]
    tension, ahead = np.zeros((len(tails), dim)), np.zeros((len(tails), dim))
    moved, span = points.copy(), np.empty(dim)
    for step in range(_STEPS):
        following, momentum = points.copy(), step / (step + 3)
        for link in range(len(tails)):
            tail, head, squared = tails[link], heads[link], 0.0
            for axis in range(dim):
                span[axis] = ahead[link, axis] + rates[link] * (
                    moved[head, axis] - moved[tail, axis]
                )
                squared += span[axis] ** 2
            if squared == 0:
                share = 0.0
            else:
                share = max(1 - rates[link] * lengths[link] / np.sqrt(squared), 0.0)
            for axis in range(dim):
                new = share * span[axis]
                pull = new + momentum * (new - tension[link, axis])
                tension[link, axis], ahead[link, axis] = new, pull
                following[head, axis] -= pull
                following[tail, axis] += pull
        moved = following
    return moved


@kernel
def _pull_in(points: np.ndarray, tails: np.ndarray, heads: np.ndarray, lengths: np.ndarray) -> None:
    """Shorten the links that are still stretched, one by one."""
    for _ in range(_STEPS):
        worst = 1.0
        for link in range(len(tails)):
            tail, head, squared = tails[link], heads[link], 0.0
            for axis in range(points.shape[1]):
                squared += (points[head, axis] - points[tail, axis]) ** 2
            if squared > lengths[link] ** 2:
                stretch = np.sqrt(squared) / lengths[link]
                worst = max(worst, stretch)
                # Pulling too far leaves slack, so that the last stretches die out quickly.
                share = min(0.95 * (1 - 1 / stretch), 0.5)
                for axis in range(points.shape[1]):
                    pull = share * (points[head, axis] - points[tail, axis])
                    points[tail, axis] += pull
                    points[head, axis] -= pull
        if worst < 1.0001:
            break
