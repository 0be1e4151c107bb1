"""Small networks, and the slow and obvious way to their distances."""

import numpy as np
from scipy.spatial.distance import pdist

from tasks.graph.graph import Graph


def path(weights):
    steps = np.arange(len(weights))
    return Graph.from_links(len(steps) + 1, steps, steps + 1, weights=weights)


def cycle(weights):
    steps = np.arange(len(weights))
    return Graph.from_links(len(steps), steps, np.roll(steps, 1), weights=weights)


def star(weights):
    leaves = np.arange(1, len(weights) + 1)
    return Graph.from_links(len(leaves) + 1, 0 * leaves, leaves, weights=weights)


def complete(points):
    return Graph.from_links(len(points), *np.triu_indices(len(points), 1), weights=pdist(points))


def town(seed, nodes=60, *, directed=True, weighted=True, centroids=6):
    """Near neighbours joined, with one-way streets, free links, and centroids as shortcuts."""
    rng = np.random.default_rng(seed)
    places = rng.random((nodes, 2)) * 1000
    apart = np.linalg.norm(places[:, None] - places, axis=2)
    tails, heads = np.repeat(np.arange(nodes), 4), np.argsort(apart)[:, 1:5].ravel()
    zones, far = np.repeat(np.arange(centroids), 2), rng.integers(nodes, size=2 * centroids)
    back = rng.random(len(tails)) < 0.6
    tails, heads = np.r_[tails, heads[back], zones, far], np.r_[heads, tails[back], far, zones]
    weights = apart[tails, heads] * rng.uniform(0.5, 2, len(tails))
    weights[(rng.random(len(tails)) < 0.02) | (heads < centroids // 2) | (tails < centroids)] = 0
    return Graph.from_links(
        nodes,
        tails,
        heads,
        weights=weights if weighted else None,
        directed=directed,
        attributes={"centroid": np.arange(nodes) < centroids, "x": places[:, 0], "y": places[:, 1]},
    )


def floyd_warshall(graph):
    """Distances that never pass through a centroid."""
    distances = np.full((graph.node_count,) * 2, np.inf)
    tails = np.repeat(np.arange(graph.node_count), graph.degrees)
    distances[tails, graph.indices] = 1 if graph.weights is None else graph.weights
    np.fill_diagonal(distances, 0)
    closed = graph.attributes.get("centroid", np.zeros(graph.node_count, bool))
    for via in np.flatnonzero(~closed):
        distances = np.minimum(distances, distances[:, [via]] + distances[via])
    return distances


def gram(distances):
    centring = np.eye(len(distances)) - 1 / len(distances)
    return -0.5 * centring @ distances**2 @ centring
