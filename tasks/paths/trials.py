"""Trials: many randomly thinned copies of one graph, which exist only while they are searched."""

import threading
from dataclasses import dataclass
from functools import cached_property
from types import ModuleType

import numpy as np

from tasks.graph.graph import Graph, centroids
from tasks.paths import hops_kernel, lengths_kernel
from tasks.paths.coins import NONE, Coins, coins_of
from tasks.support.arrays import read_only
from tasks.support.randomness import derive_seed

# Each thread keeps its searches' buffers, as fresh memory costs more than a search.
_thread = threading.local()

# True path nodes have a relevance above this.
THRESHOLD = 0.05


@dataclass(frozen=True, eq=False)
class Trials:
    """`count` subgraphs of one graph. `draw_trials` makes them, once for any number of pairs."""

    count: int
    removal: float
    seed: int
    forward: tuple[np.ndarray, ...]
    """The arcs, as one of the two kernels reads them."""
    backward: tuple[np.ndarray, ...] | None
    """The arcs turned around; an undirected graph needs none."""

    @cached_property
    def node_count(self) -> int:
        return len(self.forward[0]) - 1

    @cached_property
    def has_lengths(self) -> bool:
        return len(self.forward) > 2

    def count_on_paths(self, source: int, target: int) -> tuple[np.ndarray, np.ndarray]:
        """The positions of the nodes inside a shortest path, and in how many trials each is."""
        if self.removal:
            return self._search(source, target, self._coins, self.count)
        nodes = self.on_shortest_paths(source, target)
        return nodes, np.full(len(nodes), self.count)

    def relevance(self, source: int, target: int) -> np.ndarray:
        """Every node's path relevance for one pair of positions."""
        nodes, counts = self.count_on_paths(source, target)
        shares = np.zeros(self.node_count)
        shares[nodes] = counts / self.count
        return shares

    def on_shortest_paths(self, source: int, target: int) -> np.ndarray:
        """The nodes inside a shortest path when no link is removed."""
        return self._search(source, target, (NONE, NONE, False), 1)[0]

    def links(self, source: int, target: int) -> bool:
        """Whether a link leads straight from one to the other."""
        indptr, indices = self.forward[:2]
        return bool(np.any(indices[indptr[source] : indptr[source + 1]] == target))

    def arcs_among(self, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Tails and heads, as places in `nodes`, and lengths, for paths from the first node."""
        indptr, indices = (each.view(np.int32) for each in self.forward[:2])
        degrees = indptr[nodes + 1] - indptr[nodes]
        if self.has_lengths:
            degrees[1:][self.forward[3][nodes[1:]]] = 0
        tails = np.repeat(np.arange(len(nodes)), degrees)
        arcs = np.arange(len(tails)) + (indptr[nodes] - degrees.cumsum() + degrees)[tails]
        place = np.full(self.node_count, -1, np.int32)
        place[nodes] = np.arange(len(nodes))
        inside = place[indices[arcs]] >= 0
        tails, arcs = tails[inside], arcs[inside]
        lengths = self.forward[2][arcs] if self.has_lengths else np.ones(len(arcs))
        return tails, place[indices[arcs]], lengths

    def joins(self, source: int, target: int) -> bool:
        inside = self.on_shortest_paths(source, target)
        return len(inside) > 0 or self.links(source, target)

    @cached_property
    def _coins(self) -> Coins:
        return coins_of(self.seed, self.removal, self.backward is not None)

    def _search(
        self, source: int, target: int, coins: Coins, trials: int
    ) -> tuple[np.ndarray, np.ndarray]:
        count = self.node_count
        if not (0 <= source < count and 0 <= target < count):
            raise IndexError("a pair's end is not a node position")
        kernel: ModuleType = lengths_kernel if self.has_lengths else hops_kernel
        size, buffers = vars(_thread).get(kernel.__name__, (None, None))
        if size != count:
            _, buffers = vars(_thread)[kernel.__name__] = count, kernel.workspace(count)
        sides = self.forward, self.backward or self.forward
        searched = 0 if source == target else trials
        return kernel.count_on_paths(buffers, sides, coins, searched, int(source), int(target))


def draw_trials(graph: Graph, *, trials: int = 1024, removal: float = 0.5, seed: int = 0) -> Trials:
    """Copies of the graph that each lose every link with probability `removal`.

    Weights are lengths. A trial depends only on the seed and its number.
    """
    backward = _side(graph.reversed()) if graph.directed else None
    return Trials(trials, removal, derive_seed(seed, "trials"), _side(graph), backward)


def closed_nodes(graph: Graph) -> np.ndarray:
    """A road network's zone centroids, which a path by length may not pass through."""
    return centroids(graph) & (graph.weights is not None)


def _side(graph: Graph) -> tuple[np.ndarray, ...]:
    # Unsigned positions spare the kernels a test for negative indices at every look-up.
    indptr = read_only(graph.indptr, np.uint32)
    indices = read_only(graph.indices, np.int32).view(np.uint32)
    if graph.weights is None:
        return indptr, indices
    order = np.lexsort((graph.weights, np.repeat(np.arange(graph.node_count), graph.degrees)))
    closed = read_only(closed_nodes(graph))
    return indptr, read_only(indices[order]), read_only(graph.weights[order], float), closed


def connected_core(graph: Graph) -> np.ndarray:
    """The largest set of nodes that can all reach each other."""
    return graph.largest_component(strong=graph.directed)


def path_nodes(
    trials: Trials, source: int, target: int, threshold: float = THRESHOLD, shortest: bool = False
) -> np.ndarray:
    """Those of a relevance above the threshold and, with `shortest`, those on a shortest path."""
    nodes, counts = trials.count_on_paths(source, target)
    sure = trials.on_shortest_paths(source, target) if shortest else nodes[:0]
    return np.union1d(nodes[counts / trials.count > threshold], sure)
