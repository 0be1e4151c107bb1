"""Slow and obvious versions of the path science."""

import numpy as np

from tasks.graph.graph import Graph


def random_graph(nodes, links, seed, *, directed=False, skew=1.0):
    """A `skew` above 1 makes hubs of the first nodes."""
    ends = (nodes * np.random.default_rng(seed).random((2, links)) ** skew).astype(int)
    return Graph.from_links(nodes, *ends, directed=directed)


def trial_graph(graph, alive, trial):
    """One thinned copy, in igraph."""
    kept = (alive[trial // 64] >> np.uint64(trial % 64)) & np.uint64(1)
    return graph.keep_links(kept.astype(bool)).to_igraph()


def inside_shortest_paths(network, source, target):
    """A mask of the nodes strictly inside a shortest path, by two igraph searches."""
    out = np.array(network.distances(source, mode="out")[0])
    back = np.array(network.distances(target, mode="in")[0])
    inside = np.isfinite(out[target]) & (out + back == out[target])
    inside[[source, target]] = False
    return inside
