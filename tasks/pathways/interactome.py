"""A protein network, with what every gene list needs of it: similar pairs and maps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sides import on_labels
from tasks.graph.graph import Graph
from tasks.graph.shared_partners import similar_pairs
from tasks.graph.transform import Similarity
from tasks.pathways.geodesic import FEWEST_POINTS, Geodesic, fit_geodesic
from tasks.support.errors import InputError


@dataclass(frozen=True, eq=False)
class Interactome:
    """Every part has the nodes of `graph`, in its order."""

    graph: Graph
    similar: Graph | None
    """The pairs that share significantly many partners, if a method needs them."""
    maps: tuple[HyperbolicMap, ...]
    mapped_degrees: np.ndarray
    """The degrees in the network that the maps show: the interactions, or their similarity."""

    def geodesics(self, genes: np.ndarray) -> list[Geodesic]:
        """The genes' geodesic on each map; none, if too few of the genes are on the maps."""
        placed = [genes[each.placed[genes]] for each in self.maps]
        if min(map(len, placed)) < FEWEST_POINTS:
            return []
        return [
            fit_geodesic(each.r[own], each.theta[own])
            for each, own in zip(self.maps, placed, strict=True)
        ]


def network_to_map(graph: Graph, similarity: Similarity | None) -> Graph:
    """The bare interactions, or their similarity network."""
    if graph.directed:
        raise InputError("Pathways are sought in an undirected network. Leave out 'directed'.")
    if graph.weights is not None and not (np.isfinite(graph.weights) & (graph.weights >= 0)).all():
        raise InputError(
            "A weight is the confidence in an interaction, and must be finite and 0 or more. "
            "Pick another column, or leave out 'weight'."
        )
    bare = replace(graph, weights=None)
    return bare if similarity is None else similarity.apply(bare)


def similar_links(graph: Graph) -> Graph:
    """As the transform with its defaults, but with every node kept."""
    usual = Similarity()
    pairs = similar_pairs(replace(graph, weights=None), usual.alpha, usual.correction)
    return Graph.from_links(graph.labels, pairs["source"], pairs["target"])


def interactome_of(
    graph: Graph, similar: Graph | None, mapped: Graph, maps: Sequence[HyperbolicMap]
) -> Interactome:
    degrees = np.zeros(graph.node_count, np.int64)
    degrees[graph.labels.get_indexer(mapped.labels)] = mapped.degrees
    ordered = tuple(cast(HyperbolicMap, on_labels(each, graph.labels)) for each in maps)
    return Interactome(graph, similar, ordered, degrees)
