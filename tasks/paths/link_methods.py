"""Ranking methods that follow the observed links, and need no map."""

from typing import Any, ClassVar

import numpy as np
from pydantic import PositiveInt

from tasks.embedding.walks import random_walks
from tasks.graph.graph import Graph
from tasks.graph.search import distances_from, index_links
from tasks.paths.method import Cost, Method, Observation
from tasks.paths.resistance import Circuit, circuit_of
from tasks.paths.trials import closed_nodes
from tasks.support.randomness import stream


class Degree(Method):
    """Observed degree alone: the same ranking for every pair."""

    kind = "degree"

    def fit(self, seen: Observation) -> np.ndarray:
        degrees = index_links(seen.graph).degrees()
        return np.where(degrees > 0, degrees, np.nan)

    def score(self, seen: Observation, fitted: Any, source: int, target: int, seed: int) -> Any:
        return fitted

    def cost(self, links: float, missing: float) -> Cost:
        return Cost()


class Network(Method):
    """The hops, or length, of the shortest observed walk from source to target through a node."""

    kind = "network"

    def score(self, seen: Observation, fitted: None, source: int, target: int, seed: int) -> Any:
        return -length_via(seen.graph, source, target)[0]


class NetworkDegree(Method):
    """Hops or length, with ties going to the node of higher degree."""

    kind = "network-degree"

    def score(self, seen: Observation, fitted: None, source: int, target: int, seed: int) -> Any:
        degrees = index_links(seen.graph).degrees()
        via, unit = length_via(seen.graph, source, target)
        return unit * degrees / (degrees.max() + 1) - via


class RandomWalk(Method):
    """How often random walks from the two ends visit a node."""

    kind = "random-walk"

    walks: PositiveInt = 1000
    """Walks from each end. Those from the target run against the links, if directed."""
    steps: PositiveInt = 20
    """Steps in each walk."""

    def score(self, seen: Observation, fitted: None, source: int, target: int, seed: int) -> Any:
        graph, rng = index_links(seen.graph), stream(seed, "walks")
        visits = np.zeros(graph.forward.node_count)
        for links, end in ((graph.forward, source), (graph.backward, target)):
            visited = random_walks(links, np.full(self.walks, end), self.steps + 1, rng)
            visits += np.bincount(visited[visited >= 0], minlength=len(visits))
        return np.where(visits > 0, visits, np.nan)

    def cost(self, links: float, missing: float) -> Cost:
        return Cost(pair=self.walks * self.steps * 4e-8)


class Commute(Method):
    """The mean time of a random walk's round trips between a node and each of the two ends."""

    kind = "commute"

    probes: PositiveInt = 256
    """Random solves for the pseudoinverse's diagonal, whose error is under sqrt(2 / probes)."""

    follows_direction: ClassVar[bool] = False

    def fit(self, seen: Observation) -> Circuit:
        return circuit_of(seen.graph, probes=self.probes, seed=seen.seed)

    def score(self, seen: Observation, fitted: Circuit, source: int, target: int, seed: int) -> Any:
        return -fitted.commute_via(source, target)

    def cost(self, links: float, missing: float) -> Cost:
        return Cost(self.probes * links * 3e-7, links * 3e-7)


def length_via(graph: Graph, source: int, target: int) -> tuple[np.ndarray, float]:
    """The length of the shortest walk through each node, or NaN; and the unit it is rounded to."""
    closed = closed_nodes(graph)
    via = distances_from(graph, closed, np.array([source]))[0]
    via += distances_from(graph.reversed(), closed, np.array([target]))[0]
    via[np.isinf(via) | closed] = np.nan
    if graph.weights is None:
        return via, 1.0
    # Sums in another order differ in their last digits, which must not break a tie.
    unit = 2.0 ** (np.frexp(np.fmax.reduce(via, initial=0))[1] - 36)
    return np.round(via / unit) * unit, unit
