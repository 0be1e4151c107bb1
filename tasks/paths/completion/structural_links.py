"""Guesses at unseen links that need no map."""

from typing import TypeAlias

import numpy as np

from tasks.graph.graph import Graph
from tasks.graph.two_way import TwoWay

Links: TypeAlias = tuple[np.ndarray, np.ndarray]


def by_degree(expected: np.ndarray, count: int, rng: np.random.Generator) -> Links:
    """Each end on its own, in proportion to its expected unseen links."""
    return _choose(expected[0], count, rng), rng.permutation(_choose(expected[-1], count, rng))


def closing_triangles(graph: TwoWay, count: int, rng: np.random.Generator) -> Links:
    """Links u → v beside observed walks u → c → v. A walk counts less the busier c is."""
    outward, inward = graph.forward.degrees, graph.backward.degrees
    walks = outward * (inward - (not graph.forward.directed))
    middle = _choose(walks / np.maximum(graph.degrees(), 1), count, rng)
    return _step(graph.backward, middle, rng), _step(graph.forward, middle, rng)


def closing_squares(graph: TwoWay, count: int, rng: np.random.Generator) -> Links:
    """Links u → v where u → a ← b → v: u shares a partner with b, so it may share another."""
    tails, heads = graph.forward.links()
    outward, inward = graph.forward.degrees[tails], graph.backward.degrees[heads]
    weights = (outward - 1) * (inward - 1) / (outward * inward)
    middle = _choose(weights, count, rng)
    return _step(graph.backward, heads[middle], rng), _step(graph.forward, tails[middle], rng)


def returning(graph: TwoWay, missing: float, rng: np.random.Generator) -> Links:
    """The reverses of a directed graph's links, as often as its reciprocity suggests."""
    mutual = graph.forward.to_scipy().multiply(graph.backward.to_scipy()).nnz
    seen = mutual / graph.forward.link_count
    unseen = min(seen / (1 - missing), 1.0) - seen
    tails, heads = graph.forward.links()
    drawn = rng.random(len(tails)) * (1 - seen) < unseen
    return heads[drawn], tails[drawn]


def _choose(weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Ascending positions, drawn in proportion to the weights; none if all are 0."""
    total = np.cumsum(weights)
    marks = np.sort(rng.random(count if total[-1] > 0 else 0)) * total[-1]
    return np.searchsorted(total, marks, side="right")


def _step(graph: Graph, nodes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return graph.indices[rng.integers(graph.indptr[nodes], graph.indptr[nodes + 1])]
