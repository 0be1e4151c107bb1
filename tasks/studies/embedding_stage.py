"""Embedding a graph as a stage of a campaign."""

from tasks.embedding.hyperbolic import embed
from tasks.graph.graph import Graph
from tasks.protocol.stages import Stage, stage


def embedding_stage(graph: Stage | Graph, links: float, **options: object) -> Stage:
    """`embed` with these options, costed for a graph of about `links` links."""
    embedded = stage(embed, graph=graph, **options)
    return embedded.hold().costing(seconds=0.1 + links * 2e-5, memory=links * 900)
