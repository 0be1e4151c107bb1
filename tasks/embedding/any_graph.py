"""The embedder that suits a graph: directed, or not."""

from typing import Any

from tasks.embedding.directed import embed_directed, sample_directed_maps
from tasks.embedding.hyperbolic import embed, sample_maps
from tasks.geometry.sides import AnyMap
from tasks.graph.graph import Graph


def embed_graph(graph: Graph, **options: Any) -> AnyMap:
    """`embed_directed` for a directed graph and `embed` for any other, with their options."""
    return embed_directed(graph, **options) if graph.directed else embed(graph, **options)


def sample_graph_maps(graph: Graph, **options: Any) -> list[AnyMap]:
    """`sample_directed_maps` for a directed graph and `sample_maps` for any other."""
    return list((sample_directed_maps if graph.directed else sample_maps)(graph, **options))
