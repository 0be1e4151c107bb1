"""Scoring every gene by how likely it is to belong with some given ones."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sides import on_labels
from tasks.graph.graph import Graph
from tasks.graph.shared_partners import similar_pairs
from tasks.graph.transform import Similarity
from tasks.pathways.geodesic import FEWEST_POINTS, Geodesic, fit_geodesic
from tasks.support.errors import InputError
from tasks.support.randomness import derive_seed
from tasks.support.ranking import precision_at

# The powers of 1 / degree, of similarity and of map nearness by which the walk is multiplied.
# They and the width were chosen on the odd-numbered KEGG pathways in the Menche interactome.
_POWERS = {
    "combined": (0.3, 0.3, 0.3),
    "combined-without-map": (0.3, 0.3, 0.0),
    "walk-and-map": (0.0, 0.0, 0.6),
    "random-walk": (0.0, 0.0, 0.0),
}
_WIDTH_RADIANS = 0.02
_LEFT_OVER = 1e-8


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


def map_seeds(seed: int, count: int) -> list[int]:
    return [derive_seed(seed, "map", number) for number in range(count)]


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


def uses_similarity(methods: Iterable[str]) -> bool:
    return any(_POWERS[method][1] for method in methods if method in _POWERS)


@dataclass(frozen=True, eq=False)
class Clues:
    """What the network says about one set of genes. Each clue is worked out when first used."""

    network: Interactome
    genes: np.ndarray
    restart: float

    @cached_property
    def walk(self) -> np.ndarray:
        return walk_with_restart(self.network.graph, self.genes, self.restart)

    @cached_property
    def similarity(self) -> np.ndarray:
        """The walk on the similarity network, as a multiple of an even spread."""
        similar = self.network.similar
        assert similar is not None
        return walk_with_restart(similar, self.genes, self.restart) * similar.node_count

    @cached_property
    def nearness(self) -> np.ndarray:
        """A row for each map."""
        return np.array([angular_nearness(each, self.genes) for each in self.network.maps])

    @cached_property
    def geodesics(self) -> list[Geodesic]:
        return self.network.geodesics(self.genes)

    @cached_property
    def distances(self) -> np.ndarray:
        """To the genes' geodesic, a row for each map; NaN where there is none."""
        rows = np.full((len(self.network.maps), self.network.graph.node_count), np.nan)
        for row, each, line in zip(rows, self.network.maps, self.geodesics, strict=False):
            row[:] = line.distance(each.point())
        return rows

    def scores(self, method: str) -> np.ndarray:
        """Higher is better. NaN for the given genes, and for those that the method cannot reach."""
        degrees = self.network.graph.degrees
        if method == "geodesic":
            scores = -self.distances.mean(axis=0)
        elif method == "degree":
            scores = degrees.astype(float)
        else:
            by_degree, by_similarity, by_map = _POWERS[method]
            scores = (
                np.where(self.walk > 0, self.walk, np.nan) / np.maximum(degrees, 1) ** by_degree
            )
            if by_similarity:
                scores *= (1 + self.similarity) ** by_similarity
            if by_map:
                scores *= (1 + self.nearness.mean(axis=0)) ** by_map
        scores[self.genes] = np.nan
        return scores

    def found(self, method: str, sought: np.ndarray, top: int) -> float:
        """How many of the `sought` genes are among the `top`, on average over the order of ties."""
        scores = self.scores(method)
        return top * precision_at(top, scores[sought], np.delete(scores, sought))


def angular_nearness(network_map: HyperbolicMap, genes: np.ndarray) -> np.ndarray:
    """Each gene shares one vote among the nodes in its direction; as a multiple of an even share.

    Unlike one geodesic, which has two ends, this follows a pathway into any number of sectors.
    """
    placed, voters = network_map.placed, genes[network_map.placed[genes]]
    halves = (network_map.theta / 2).astype(np.float32)
    sine, cosine = np.sin(halves[placed]), np.cos(halves[placed])
    votes, nearness = np.zeros(len(sine)), np.zeros(len(placed))
    for half in halves[voters]:
        chord = (sine * np.cos(half) - cosine * np.sin(half)) * (2 / _WIDTH_RADIANS)
        share = 1 / (1 + chord * chord)
        votes += share / share.sum()
    nearness[placed] = votes * len(votes) / max(len(voters), 1)
    return nearness


def walk_with_restart(graph: Graph, genes: np.ndarray, restart: float) -> np.ndarray:
    """The share of its time that a walker spends at each node.

    At each step it jumps to one of `genes` with chance `restart`, and otherwise follows a link,
    in proportion to its weight. The system is solved by conjugate gradients, in symmetric form.
    """
    adjacency = graph.to_scipy()
    strength = adjacency.sum(axis=1)
    root = np.sqrt(np.where(strength > 0, strength, 1))
    start = np.zeros(graph.node_count)
    start[genes] = restart / len(genes)
    system = LinearOperator(
        adjacency.shape, lambda x: x - (1 - restart) * (adjacency @ (x / root)) / root, dtype=float
    )
    return np.maximum(cg(system, start / root, rtol=_LEFT_OVER)[0] * root, 0)
