"""The embedder that suits a graph: directed, or not."""

from tasks.embedding.hyperbolic import embed
from tasks.geometry.sides import AnyMap
from tasks.graph.graph import Graph


def embed_graph(graph: Graph, *, missing: float = 0.0, seed: int = 0) -> AnyMap:
    if graph.directed:
        from tasks.embedding.directed import embed_directed

        return embed_directed(graph, missing=missing, seed=seed)
    return embed(graph, missing=missing, seed=seed)
