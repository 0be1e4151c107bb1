"""The shortest-path metric of a network, with the rules for roads as they come."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csgraph

from tasks.graph.graph import Graph, centroids
from tasks.graph.search import all_distances, distances_from
from tasks.support.arrays import freeze_fields
from tasks.support.errors import InputError, option, plural
from tasks.support.jit import kernel
from tasks.support.randomness import stream


@dataclass(frozen=True, eq=False)
class PathMetric:
    """Distances among nodes that can all reach each other.

    With one-way streets, a distance is the mean of the way there and the way back.
    """

    graph: Graph
    backward: Graph | None
    """The graph turned around, if it is directed."""
    closed: np.ndarray
    """Zone centroids: a route may start or end at one, but never pass through."""
    nodes: np.ndarray
    """Each node's position in the whole network."""
    left_out: pd.Index
    """The labels of the other nodes."""
    lengths: str
    """What the distances add up: the name of the weights, or `hops`."""

    def __post_init__(self) -> None:
        freeze_fields(self)

    @property
    def size(self) -> int:
        return len(self.nodes)

    def summary(self) -> str:
        """Which distances these are, in words."""
        mean = ", as the mean of there and back" if self.graph.directed else ""
        lines = [f"Distances among {self.size:,} nodes, in {self.lengths}{mean}."]
        if count := len(self.left_out):
            some = ", ".join(map(str, self.left_out[:5])) + (", ..." if count > 5 else "")
            back = " or none back" if self.graph.directed else ""
            lines.append(
                f"Left out {count:,} {plural('node', count)} with no route to the largest "
                f"component{back}: {some}"
            )
        if self.closed.any():
            lines.append(f"No route passes through the {self.closed.sum():,} zone centroids.")
        return "\n".join(lines)

    def outward(self, sources: np.ndarray) -> np.ndarray:
        return distances_from(self.graph, self.closed, sources)

    def inward(self, targets: np.ndarray) -> np.ndarray:
        return distances_from(self.backward or self.graph, self.closed, targets)

    def rows(self, sources: np.ndarray) -> np.ndarray:
        """The distances from each source to every node."""
        rows = self.outward(sources)
        if self.backward is not None:
            rows += self.inward(sources)
            rows /= 2
        return rows

    def matrix(self) -> np.ndarray:
        matrix = all_distances(self.graph, self.closed)
        if self.backward is not None:
            # In strips, because adding the whole transpose would copy the matrix.
            for start in range(0, self.size, 256):
                strip = slice(start, start + 256)
                mean = (matrix[strip, start:] + matrix[start:, strip].T) / 2
                matrix[strip, start:], matrix[start:, strip] = mean, mean.T
        return matrix

    def spread_nodes(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """A sample in which every node is equally likely, and no region is passed over.

        It takes evenly spaced nodes from a walk around a breadth-first tree.
        """
        if count >= self.size:
            return np.arange(self.size)
        walk = np.argsort(tree_walk(self.graph, int(rng.integers(self.size))))
        edges = np.arange(count + 1) * self.size // count
        return np.sort(walk[rng.integers(edges[:-1], edges[1:])])


def path_metric(graph: Graph, lengths: str = "weight") -> PathMetric:
    """The metric of the largest component; strongly connected, if the graph is directed.

    Centroids (the node attribute `centroid`) join no components, and are kept if they have a
    way into that component and a way out of it.
    """
    _check_weights(graph)
    closed = centroids(graph)
    if closed.all():
        raise InputError("The network has no node that a route may pass through.")
    through = np.flatnonzero(~closed)
    streets = graph.subgraph(through) if closed.any() else graph
    keep = np.zeros(graph.node_count, bool)
    keep[through[streets.largest_component(strong=graph.directed)]] = True
    if closed.any():
        adjacency = graph.to_scipy(weighted=False)
        keep |= closed & (adjacency @ keep > 0) & (adjacency.T @ keep > 0)
    nodes = np.flatnonzero(keep)
    if len(nodes) < 2:
        way_out = (
            " Read it without 'directed' to make every link two-way." if graph.directed else ""
        )
        raise InputError(f"No two nodes can reach each other, so there is nothing to map.{way_out}")
    kept = graph if keep.all() else _with_side_roads(graph, closed, keep).subgraph(nodes)
    if kept.weights is not None:
        _check_unit(kept.weights.max())
    return PathMetric(
        graph=kept,
        backward=kept.reversed() if kept.directed else None,
        closed=closed[nodes],
        nodes=nodes,
        left_out=graph.labels[~keep],
        lengths="hops" if graph.weights is None else lengths,
    )


def _with_side_roads(graph: Graph, closed: np.ndarray, keep: np.ndarray) -> Graph:
    """A link for each route that a kept centroid has over nodes that are not kept."""
    dropped, links = ~keep & ~closed, [(*graph.links(), graph.link_weights())]
    ways = {1: graph, -1: graph.reversed()} if graph.directed else {1: graph}
    for step, side in ways.items():
        adjacency = side.to_scipy(weighted=False)
        exits = np.flatnonzero(keep & (adjacency.T @ dropped > 0))
        for centroid in np.flatnonzero(keep & closed & (adjacency @ dropped > 0))[:, None]:
            lengths = distances_from(side, keep | closed, centroid)[0, exits]
            reached = np.isfinite(lengths)
            tails, heads = np.broadcast_arrays(centroid, exits[reached])[::step]
            links.append((tails, heads, lengths[reached]))
    if len(links) == 1:
        return graph
    sources, targets, lengths = zip(*links, strict=True)
    own = np.ones(graph.link_count) if graph.weights is None else lengths[0]
    weights = np.concatenate([own, *lengths[1:]])
    return graph.with_links(np.concatenate(sources), np.concatenate(targets), weights)


def _check_unit(largest: float) -> None:
    if largest == 0:
        raise InputError(
            "Every link has weight 0, so there is nothing to map. Pick another weight."
        )
    # Strain holds fourth powers of distances, which must neither overflow nor vanish.
    if not 1e-60 <= largest <= 1e60:
        raise InputError(
            f"The largest weight is {largest:g}, but must be from 1e-60 to 1e60. Change the unit "
            f"or, if it marks closed roads, leave those out with {option('where')}."
        )


def _check_weights(graph: Graph) -> None:
    weights = graph.link_weights()
    if weights is None or (usable := np.isfinite(weights) & (weights >= 0)).all():
        return
    link = int(np.argmin(usable))
    source, target = (graph.labels[ends[link]] for ends in graph.links())
    raise InputError(
        f"The link from {source!r} to {target!r} has weight {weights[link]:g}. "
        "A length or a travel time must be finite, and 0 or more."
    )


@dataclass(frozen=True)
class Asymmetry:
    one_way_links: float
    """The share of linked pairs that are linked in one direction only."""
    mean: float
    """`sum |there - back| / sum (there + back) / 2` over sampled pairs."""


def asymmetry(metric: PathMetric, rng: np.random.Generator, sources: int = 32) -> Asymmetry:
    """How much direction matters."""
    if metric.backward is None:
        return Asymmetry(0.0, 0.0)
    pairs = metric.graph.undirected().link_count
    sample = metric.spread_nodes(sources, rng)
    there, back = metric.outward(sample), metric.inward(sample)
    return Asymmetry(
        (2 * pairs - metric.graph.link_count) / pairs,
        float(2 * np.abs(there - back).sum() / (there.sum() + back.sum())),
    )


def tree_walk(graph: Graph, root: int) -> np.ndarray:
    """Each node's turn in a walk around the breadth-first tree from `root`, which reaches all."""
    return _turns(*csgraph.breadth_first_order(graph.to_scipy(weighted=False), root))


# scipy's depth-first order takes time in the square of a hub's degree.
@kernel
def _turns(order: np.ndarray, parents: np.ndarray) -> np.ndarray:
    sizes = np.ones(len(order), np.int64)
    for node in order[:0:-1]:
        sizes[parents[node]] += sizes[node]
    turns, free = np.zeros(len(order), np.int64), np.ones(len(order), np.int64)
    for node in order[1:]:
        turns[node] = free[parents[node]]
        free[parents[node]] += sizes[node]
        free[node] = turns[node] + 1
    return turns


def network_row(metric: PathMetric) -> dict[str, object]:
    """What the distances are, and which nodes have them."""
    one_way = asymmetry(metric, stream(0, "asymmetry"))
    return {
        "lengths": [metric.lengths],
        "nodes": metric.size,
        "left_out": len(metric.left_out),
        "centroids": int(metric.closed.sum()),
        "one_way_links": one_way.one_way_links,
        "asymmetry": one_way.mean,
    }
