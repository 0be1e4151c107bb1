"""What a link's weight means for paths: a length, a strength, or nothing."""

from dataclasses import replace

import numpy as np

from tasks.graph.graph import Graph, centroids
from tasks.graph.search import distances_from
from tasks.io.read import GraphLike, read_graph
from tasks.support.errors import InputError, option
from tasks.support.options import Options


class Weights(Options):
    """How paths read a graph's weights. By default they are lengths."""

    strengths: bool = False
    """The weights are strengths: a link's length is 1 / weight, and one of weight 0 is no link."""
    hops: bool = False
    """Paths count hops, whatever the links' weights."""

    def read(self, source: GraphLike) -> Graph:
        return with_lengths(read_graph(source), self.strengths, self.hops)


def with_lengths(graph: Graph, strengths: bool = False, hops: bool = False) -> Graph:
    """The graph with lengths for weights, or with none if every link counts the same."""
    if strengths and hops:
        raise InputError(f"Give only one of {option('strengths')} and {option('hops')}.")
    if strengths:
        if graph.weights is None:
            raise InputError(
                f"{option('strengths')} needs weights. Name their column with "
                f"{option('weight', 'NAME')} when the graph is read."
            )
        graph = graph.keep_links(np.asarray(graph.link_weights()) > 0)
        return replace(graph, weights=1 / np.asarray(graph.weights))
    return replace(graph, weights=None) if hops else graph


def closed_nodes(graph: Graph) -> np.ndarray:
    """A road network's zone centroids, which a path by length may not pass through."""
    return centroids(graph) & (graph.weights is not None)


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
