"""Maps of undirected networks in the hyperbolic disk."""

import logging
from typing import cast

from tasks.embedding.likelihood.mapping import best_map, posterior_maps
from tasks.embedding.likelihood.problem import HiddenDegrees, Settings
from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sides import AnyMap
from tasks.graph.graph import Graph
from tasks.graph.reading.read import GraphLike, read_graph

log = logging.getLogger(__name__)


def embed(
    graph: GraphLike,
    *,
    missing: float = 0.0,
    temperature: float | None = None,
    exponent: float | None = None,
    radius: float | None = None,
    hidden_degrees: HiddenDegrees | None = None,
    start: AnyMap | None = None,
    seed: int = 0,
) -> HyperbolicMap:
    """The most likely map of a graph from which a share `missing` of the links is absent.

    The map has the graph's nodes in the graph's order. Those outside the largest component are
    unplaced, with NaN for coordinates. Weights play no part. What is left as `None` is inferred:

    - `temperature`, from 0 to 1: how softly the link probability falls with distance.
    - `exponent`: hidden degrees follow this power law, in the order of the degrees.
    - `radius`: the size of the disk. It shifts every `r`, and keeps the link probabilities.
    - `hidden_degrees`: by label, each node's expected degree in the complete network.

    With `start`, the search begins from that map's angles, matched by label, so that the maps of
    a changing network stay comparable.
    """
    graph = read_graph(graph)
    settings = Settings(missing, temperature, radius, (exponent,), (hidden_degrees,), start)
    return cast(HyperbolicMap, best_map(_undirected(graph), settings, seed))


def sample_maps(
    graph: GraphLike,
    *,
    chains: int = 4,
    samples: int = 4,
    missing: float = 0.0,
    temperature: float | None = None,
    start: AnyMap | None = None,
    seed: int = 0,
) -> list[HyperbolicMap]:
    """`samples` draws from the posterior for each of `chains` independent fits, chain by chain.

    The draws of one chain share their rotation and their large-scale order. Those of different
    chains do not: compare them by distances, or align them first.
    """
    graph = read_graph(graph)
    settings = Settings(missing, temperature, start=start)
    maps = posterior_maps(_undirected(graph), settings, seed, chains, samples)
    return cast(list[HyperbolicMap], maps)


def _undirected(graph: Graph) -> Graph:
    if graph.directed:
        log.warning("The direction of links is ignored; embed_directed keeps it.")
    return graph.undirected()
