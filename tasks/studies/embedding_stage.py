"""Embedding a graph as a stage of a campaign."""

from typing import Any

from tasks.embedding.embedder import Embedder, Hyperbolic
from tasks.embedding.hyperbolic import AS_IN_PAPERS
from tasks.geometry.sides import AnyMap
from tasks.graph.damage import hide_coordinates
from tasks.graph.graph import Graph
from tasks.protocol.stages import Stage, stage


def embedding_stage(
    graph: Stage,
    links: float,
    *,
    seed: int,
    missing: float = 0.0,
    embedder: Embedder | None = None,
    as_in_papers: bool = True,
    **more: Any,
) -> Stage:
    """The graph's map, costed for about `links` links. `more` is as in `Embedder.embed`."""
    more |= AS_IN_PAPERS if as_in_papers else {}
    chosen = embedder or Hyperbolic()
    embedded = stage(_embed, graph=graph, embedder=chosen, missing=missing, seed=seed, **more)
    dim = getattr(chosen, "dim", None) or 2
    effort = 12 if dim == "auto" else 1 if dim == 2 else 3
    costed = embedded.costing(seconds=effort * (0.02 + links * 1.2e-5), memory=links * 200, cores=8)
    return costed.keep(links * 12)


def _embed(graph: Graph, embedder: Embedder, **options: Any) -> AnyMap:
    return embedder.embed(hide_coordinates(graph), **options)
