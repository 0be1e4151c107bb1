"""Ranking methods that follow the observed links, and need no map.

`network`, `commute` and `random-walk` are d_nb, d_comm and d_rw of Kitsak et al. (2023).
"""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from pydantic import PositiveInt

from tasks.embedding.walks import random_walks
from tasks.graph.graph import Graph
from tasks.graph.search import distances_from, index_links
from tasks.paths.method import Cost, Method, Observation
from tasks.paths.trials import closed_nodes
from tasks.support.arrays import read_only
from tasks.support.jit import VECTORISE, kernel
from tasks.support.randomness import stream
from tasks.support.threads import thread_map

_TOLERANCE = 1e-6
_PROBE_TOLERANCE = 1e-4
_PROBES_AT_ONCE = 16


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

    def fit(self, seen: Observation) -> "Circuit":
        return circuit_of(seen.graph, probes=self.probes, seed=seen.seed)

    def score(self, seen: Observation, fitted: Any, source: int, target: int, seed: int) -> Any:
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


@dataclass(frozen=True, eq=False)
class Circuit:
    """Commute times from sparse solves with the Laplacian L, in memory linear in the links.

    With G the pseudoinverse of L, a commute between a and c takes `2 m (G_aa + G_cc - 2 G_ac)`
    steps, m being the links of their component. One solve gives the columns of a pair's ends. The
    diagonal is the variance of `z = G b`, where b is the net flow of random unit link currents.
    """

    indptr: np.ndarray
    indices: np.ndarray
    component: np.ndarray
    diagonal: np.ndarray

    def commute_via(self, source: int, target: int) -> np.ndarray:
        """Each node's commute time to the source plus that to the target; NaN if cut off."""
        inside = self.component == self.component[source]
        if not inside[target]:
            return np.full(len(inside), np.nan)
        ends = np.bincount([source, target], minlength=len(inside)).astype(float)
        columns = self.solve(ends, _TOLERANCE)
        resistance = self.diagonal[[source, target]].sum() + 2 * (self.diagonal - columns)
        return np.where(inside, np.diff(self.indptr)[inside].sum() * resistance, np.nan)

    def solve(self, currents: np.ndarray, tolerance: float) -> np.ndarray:
        """`G @ currents`, to a relative residual of `tolerance`."""
        rows = read_only(self.indptr), read_only(self.indices)
        return self._centred(_conjugate_gradients(*rows, self._centred(currents), tolerance))

    def _centred(self, values: np.ndarray) -> np.ndarray:
        means = np.bincount(self.component, values) / np.bincount(self.component)
        return values - means[self.component]


def circuit_of(graph: Graph, probes: int, seed: int) -> Circuit:
    """Estimate the diagonal, with a relative standard error below `sqrt(2 / probes)`.

    Of `G_cc = (1 - 2 / n) / degree + variance of the mean z of c's neighbours`, only the second
    term is sampled, so the error is well below that bound.
    """
    count, component = graph.node_count, graph.components()
    rows = graph.indptr.astype(np.uint64), graph.indices.astype(np.uint32)
    circuit = Circuit(*rows, component, np.zeros(count))
    tails, heads = graph.links()
    adjacency, degrees = graph.to_scipy(weighted=False), np.maximum(graph.degrees, 1)

    def squares(first: int) -> np.ndarray:
        total = np.zeros(count)
        for probe in range(first, min(first + _PROBES_AT_ONCE, probes)):
            flow = stream(seed, "probe", probe).choice([-1.0, 1.0], len(tails))
            net = np.bincount(tails, flow, count) - np.bincount(heads, flow, count)
            total += (adjacency @ circuit.solve(net, _PROBE_TOLERANCE) / degrees) ** 2
        return total

    sampled = sum(thread_map(squares, range(0, probes, _PROBES_AT_ONCE))) / probes
    known = np.maximum(1 - 2 / np.bincount(component)[component], 0) / degrees
    return replace(circuit, diagonal=known + sampled)


@kernel(fastmath=VECTORISE)
def _conjugate_gradients(
    indptr: np.ndarray, indices: np.ndarray, residual: np.ndarray, tolerance: float
) -> np.ndarray:
    """A solution of `L x = residual`, preconditioned by the degrees. It uses up `residual`."""
    count = len(residual)
    solution, direction, product = np.zeros(count), np.zeros(count), np.zeros(count)
    inverse, size = np.zeros(count), 0.0
    for node in range(count):
        inverse[node] = 1 / max(float(indptr[node + 1] - indptr[node]), 1.0)
        size += residual[node] ** 2 * inverse[node]
    goal, carried = size * tolerance**2, 0.0
    while size > goal:
        for node in range(count):
            direction[node] = residual[node] * inverse[node] + carried * direction[node]
        curvature = 0.0
        for node in range(count):
            total = 0.0
            for arc in range(indptr[node], indptr[node + 1]):
                total += direction[node] - direction[indices[arc]]
            product[node] = total
            curvature += total * direction[node]
        step, previous, size = size / curvature, size, 0.0
        for node in range(count):
            solution[node] += step * direction[node]
            residual[node] -= step * product[node]
            size += residual[node] ** 2 * inverse[node]
        carried = size / previous
    return solution
