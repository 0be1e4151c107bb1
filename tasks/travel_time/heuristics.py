"""A* heuristics, each made admissible: it never exceeds the length of a link, so of no route."""

from typing import Literal

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from tasks.graph.search import arc_lengths
from tasks.support.errors import InputError
from tasks.support.randomness import stream
from tasks.travel_time.astar import Heuristic
from tasks.travel_time.geography import ground_positions
from tasks.travel_time.layout import Layout
from tasks.travel_time.metric import PathMetric
from tasks.travel_time.unstretch import unstretched

HeuristicName = Literal["dijkstra", "straight-line", "embedding-scaled", "embedding", "landmarks"]

_ZOOMS = (0.6, 0.8, 1.0)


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
    """The triangle inequality over `count` landmarks, each the furthest from those before."""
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
