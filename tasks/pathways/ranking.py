"""Scoring every gene by how likely it is to belong with some given ones."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, PositiveInt

from tasks.geometry.maps import HyperbolicMap
from tasks.pathways.geodesic import Geodesic
from tasks.pathways.interactome import Interactome
from tasks.pathways.walk import walk_with_restart
from tasks.support.options import Options

Method = Literal[
    "combined", "random-walk", "geodesic", "degree", "walk-and-map", "combined-without-map"
]
RESTART = 0.4

# The powers of 1 / degree, of similarity and of map nearness by which the walk is multiplied.
# They and the width were chosen on the odd-numbered KEGG pathways in the Menche interactome.
_POWERS = {
    "combined": (0.3, 0.3, 0.3),
    "combined-without-map": (0.3, 0.3, 0.0),
    "walk-and-map": (0.0, 0.0, 0.6),
    "random-walk": (0.0, 0.0, 0.0),
}
_WIDTH_RADIANS = 0.02


class Ranking(Options):
    top: PositiveInt = 100
    """How many candidates."""
    restart: Annotated[float, Field(ge=0.01, lt=1)] = RESTART
    """The walk's chance to restart at a step."""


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

    def scores(self, method: str, maps: slice = slice(None)) -> np.ndarray:
        """Higher is better. NaN for the given genes, and for those that the method cannot reach."""
        degrees = self.network.graph.degrees
        if method == "geodesic":
            scores = -self.distances[maps].mean(axis=0)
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
                scores *= (1 + self.nearness[maps].mean(axis=0)) ** by_map
        scores[self.genes] = np.nan
        return scores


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
