"""Losses that are not uniform: links that go missing by the degrees of their ends, or by length."""

import numpy as np

from tasks.geometry.sides import AnyMap
from tasks.graph.damage import thin_links
from tasks.graph.graph import Graph


def remove_by_degree(graph: Graph, missing: float, seed: int, largest_first: bool) -> Graph:
    tails, heads = graph.links()
    product = graph.degrees[tails] * graph.reversed().degrees[heads]
    return thin_links(graph, missing, seed, product if largest_first else -product)


def remove_by_length(
    graph: Graph, full_map: AnyMap, missing: float, seed: int, largest_first: bool
) -> Graph:
    """Links off the map count as being of middling length."""
    lengths = full_map.distance(*graph.links())
    lengths = np.where(np.isnan(lengths), np.nanmedian(lengths), lengths)
    return thin_links(graph, missing, seed, lengths if largest_first else -lengths)
