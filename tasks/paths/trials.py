"""Trials: many randomly thinned copies of one graph, stored as one bit per link and trial."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from tasks.graph.graph import Graph
from tasks.paths.relevance_kernel import ALL, LANES, Side, count_on_paths
from tasks.support.arrays import read_only
from tasks.support.randomness import stream

_COIN_BITS = 32


@dataclass(frozen=True, eq=False)
class Trials:
    """`count` subgraphs of one graph. `draw_trials` makes them, once for any number of pairs."""

    count: int
    forward: Side
    backward: Side | None
    """The arcs turned around; an undirected graph needs none."""

    @staticmethod
    def of(graph: Graph, alive: np.ndarray, count: int) -> "Trials":
        """Trial t keeps link i of `graph.links()` if bit `t % 64` of `alive[t // 64, i]` is set."""
        tails, heads = graph.links()
        # Links are sorted by tail, so a stable sort by head gives the rows of the reversed graph.
        by_head = np.argsort(heads, kind="stable")
        if graph.directed:
            starts = np.searchsorted(heads[by_head], np.arange(graph.node_count + 1))
            backward = _side(starts, tails[by_head], alive.take(by_head, axis=1))
            return Trials(count, _side(graph.indptr, heads, alive), backward)
        upward = np.repeat(np.arange(graph.node_count), graph.degrees) < graph.indices
        link = np.empty(len(upward), np.int64)
        link[upward], link[~upward] = np.arange(len(tails)), by_head
        return Trials(count, _side(graph.indptr, graph.indices, alive.take(link, axis=1)), None)

    def count_on_paths(
        self, sources: ArrayLike, targets: ArrayLike
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Columns `pair, node, count`: how many trials have the node inside a shortest path.

        Nodes are positions. Only counts above 0 are listed, and no pair's own ends.
        """
        ends = read_only(np.array([sources, targets]), np.int64)
        if ends.size and not 0 <= ends.min() <= ends.max() < len(self.forward[0]) - 1:
            raise IndexError("a pair's end is not a node position")
        sides = (_side(*self.forward), _side(*(self.backward or self.forward)))
        pair, node, count = count_on_paths(sides, self.count, ends[0], ends[1])
        return pair.astype(np.int64), node.astype(np.int64), count.astype(np.int64)

    def relevance(self, source: int, target: int) -> np.ndarray:
        """Every node's path relevance for one pair of positions."""
        _, nodes, counts = self.count_on_paths([source], [target])
        shares = np.zeros(len(self.forward[0]) - 1)
        shares[nodes] = counts / self.count
        return shares


def draw_trials(
    graph: Graph, *, trials: int = 1024, removal: float = 0.5, seed: int = 0, first_word: int = 0
) -> Trials:
    """Copies of the graph that each lose every link with probability `removal`.

    They take `trials / 4` bytes a link. A trial depends only on the seed and its number,
    which starts at `64 * first_word`.
    """
    words = range(first_word, first_word + -(-trials // LANES))
    alive = [coin_flips(graph.link_count, 1 - removal, stream(seed, "trials", w)) for w in words]
    return Trials.of(graph, np.array(alive), trials)


def coin_flips(count: int, chance: float, rng: np.random.Generator) -> np.ndarray:
    """Words whose bits are each set with probability `chance`, rounded to 32 binary digits."""
    digits = round(chance * 2**_COIN_BITS)
    words = np.full(count, ALL if digits == 2**_COIN_BITS else 0, np.uint64)
    # From the last digit up: OR with a fair coin takes p to (1 + p) / 2, and AND to p / 2.
    for digit in reversed(f"{digits % 2**_COIN_BITS:0{_COIN_BITS}b}".rstrip("0")):
        fair = rng.bit_generator.random_raw(count)
        words = words | fair if digit == "1" else words & fair
    return words


def _side(indptr: np.ndarray, indices: np.ndarray, alive: np.ndarray) -> Side:
    # Unsigned positions spare the kernel a test for negative indices at every look-up.
    return read_only(indptr, np.uint64), read_only(indices, np.uint32), read_only(alive, np.uint64)
