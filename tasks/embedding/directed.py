"""Maps of directed networks: an out-copy and an in-copy of each node, in one disk."""

from typing import cast

from tasks.embedding.likelihood.mapping import best_map, posterior_maps
from tasks.embedding.likelihood.problem import HiddenDegrees, Settings
from tasks.errors import InputError
from tasks.geometry.maps import DirectedMap
from tasks.geometry.sides import AnyMap
from tasks.graph.graph import Graph
from tasks.graph.reading.read import GraphLike, read_graph


def embed_directed(
    graph: GraphLike,
    *,
    missing: float = 0.0,
    temperature: float | None = None,
    exponent: float | None = None,
    exponent_in: float | None = None,
    radius: float | None = None,
    hidden_degrees: HiddenDegrees | None = None,
    hidden_degrees_in: HiddenDegrees | None = None,
    start: AnyMap | None = None,
    seed: int = 0,
) -> DirectedMap:
    """The most likely map of a directed graph, with the options of `embed`.

    `exponent` and `hidden_degrees` describe outgoing links. `exponent` holds for incoming ones as
    well, unless they have a setting of their own. How far a node's two angles agree is inferred.

    Nodes outside the largest weak component are unplaced. A node with no outgoing link has its
    out-copy on the rim, at the angle of its in-copy; and likewise with no incoming link.
    """
    graph = read_graph(graph, directed=True)
    if exponent_in is None and hidden_degrees_in is None:
        exponent_in = exponent
    settings = Settings(
        missing,
        temperature,
        radius,
        (exponent, exponent_in),
        (hidden_degrees, hidden_degrees_in),
        start,
    )
    return cast(DirectedMap, best_map(_directed(graph), settings, seed))


def sample_directed_maps(
    graph: GraphLike,
    *,
    chains: int = 4,
    samples: int = 4,
    missing: float = 0.0,
    temperature: float | None = None,
    start: AnyMap | None = None,
    seed: int = 0,
) -> list[DirectedMap]:
    """Draws from the posterior, as `sample_maps` gives them for an undirected graph."""
    graph = read_graph(graph, directed=True)
    settings = Settings(missing, temperature, start=start)
    maps = posterior_maps(_directed(graph), settings, seed, chains, samples)
    return cast(list[DirectedMap], maps)


def _directed(graph: Graph) -> Graph:
    if not graph.directed:
        raise InputError("The graph is not directed. Read it with directed=True, or use embed.")
    return graph
