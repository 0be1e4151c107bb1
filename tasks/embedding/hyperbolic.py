"""Maps of undirected networks in the hyperbolic disk."""

import numpy as np

from tasks.embedding.chain import Chain, likelihood_of
from tasks.embedding.model import Network, to_radians
from tasks.embedding.popularity import fit_reach, hidden_degrees, tail_exponent
from tasks.embedding.start import nested_angles
from tasks.embedding.temperature import fit_temperature
from tasks.geometry.maps import HyperbolicMap
from tasks.graph.graph import Graph
from tasks.randomness import stream


def embed(
    graph: Graph, *, missing: float = 0.0, temperature: float | None = None, seed: int = 0
) -> HyperbolicMap:
    """The map of the graph's largest component; other nodes are unplaced."""
    return _maps(graph, missing, temperature, seed, 0)[0]


def sample_maps(
    graph: Graph,
    *,
    chains: int = 4,
    samples: int = 4,
    missing: float = 0.0,
    temperature: float | None = None,
    seed: int = 0,
) -> list[HyperbolicMap]:
    """`samples` draws from the posterior of each of `chains` independent fits."""
    return [
        each
        for chain in range(chains)
        for each in _maps(graph, missing, temperature, seed * 1000 + chain, samples)
    ]


def _maps(
    graph: Graph, missing: float, temperature: float | None, seed: int, samples: int
) -> list[HyperbolicMap]:
    graph = graph.undirected()
    nowhere = np.full(graph.node_count, np.nan)
    if graph.link_count == 0:
        return [HyperbolicMap(graph.labels, nowhere, nowhere, 0.0, 0.5, missing)] * max(samples, 1)
    random, nodes = stream(seed, "embedding"), graph.largest_component()
    network = Network.of(graph.to_scipy()).subset(nodes)
    hidden, unseen = hidden_degrees(network.degrees), max(missing, 0.1)
    current = temperature or 0.6
    reach = fit_reach(hidden, network.side, 1 / current, 1 - unseen)
    size = network.degrees.astype(np.float32) ** -0.25
    angles = nested_angles(
        network.indptr,
        network.indices,
        size[network.rows] * size[network.indices],
        reach,
        np.full(len(nodes), 1 / len(nodes)),
        random,
        48,
        1.0,
        100,
        8,
        6,
    )
    order = np.argsort(angles)
    network, nodes, hidden = network.subset(order), nodes[order], hidden[order]
    chain = Chain(angles[order], random)
    for _ in range(10):
        reach = fit_reach(hidden, network.side, 1 / current, 1 - unseen)
        likelihood = likelihood_of(network, reach, 1 / current, unseen)
        for _ in range(4):
            chain.sweep(likelihood)
        current = temperature or fit_temperature(network, reach, chain.angles)
    log_reach = np.log(fit_reach(hidden, network.side, 1 / current, 1 - missing), dtype=float)
    radius = max(-4 * log_reach.min(), 4 * log_reach.max() + 2)
    maps = []
    for _ in range(max(samples, 1)):
        for heat in np.ones(4) if samples else np.geomspace(1, 0.2, 10):
            chain.sweep(likelihood, heat)
        r, theta = nowhere.copy(), nowhere.copy()
        r[nodes], theta[nodes] = radius / 2 - 2 * log_reach, to_radians(chain.angles)
        maps.append(
            HyperbolicMap(graph.labels, r, theta, radius, current, missing, tail_exponent(hidden))
        )
    return maps
