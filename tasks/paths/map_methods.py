"""Ranking methods that prefer the nodes near the line between the ends, on some map."""

from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import BeforeValidator, NonNegativeFloat, PositiveInt, ValidationInfo, model_validator

from tasks.embedding.embedder import EmbedderOption, Hyperbolic, UserPoints
from tasks.embedding.vectors import DeepWalkTraining, Node2VecTraining, Training
from tasks.geometry.hyperbolic import height_over
from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sides import AnyMap, ends, sides, with_sides
from tasks.graph.graph import Graph
from tasks.paths.method import Cost, MapSource, Method, Observation, map_seed
from tasks.support.errors import InputError
from tasks.support.input_file import InputFile
from tasks.support.options import Dimensions, key_error
from tasks.support.randomness import stream


class Geodesic(Method):
    """Distance to the hyperbolic geodesic, by Eq. 1 of Kitsak et al. (2023)."""

    kind = "geodesic"

    maps: PositiveInt = 1
    """How many independent maps the distance is averaged over."""
    noise: NonNegativeFloat = 0
    """Uniform noise on the coordinates, as a share of the circle and of the disk's radius."""
    embedder: EmbedderOption | None = None
    map: InputFile | None = None
    """A map that another tool made from the observed graph."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.map is not None and (self.embedder is not None or self.maps > 1):
            raise key_error("map", "a file is one ready map: leave out 'embedder' and 'maps'.")
        return self

    def map_sources(self, usual: MapSource | None) -> list[MapSource]:
        return [self.map or self.embedder or usual or Hyperbolic()] * self.maps

    @property
    def fits(self) -> bool:
        return self.noise > 0

    def fit(self, seen: Observation) -> list[AnyMap] | None:
        if not self.noise:
            return None
        seeds = (map_seed(seen.seed, number) for number in range(self.maps))
        return [add_noise(each, self.noise, next(seeds)) for each in seen.maps]

    def score(self, seen: Observation, fitted: Any, source: int, target: int, seed: int) -> Any:
        maps = fitted or seen.maps
        return sum(self.nearness(each, source, target) for each in maps) / len(maps)

    def nearness(self, network_map: AnyMap, source: int, target: int) -> np.ndarray:
        return near_geodesic(network_map, source, target)

    def cost(self, links: float, missing: float) -> Cost:
        return Cost(pair=self.maps * links * 3e-8)


class ExactGeodesic(Geodesic):
    """The exact distance to the hyperbolic geodesic segment, which Eq. 1 approximates."""

    kind = "geodesic-exact"
    follows_direction: ClassVar[bool] = False

    def nearness(self, network_map: Any, source: int, target: int) -> np.ndarray:
        return near_segment(network_map, source, target)


class TrueGeodesic(Method):
    """A control for generated graphs: distance to the geodesic in the true coordinates."""

    kind = "true-geodesic"

    def map_sources(self, usual: MapSource | None) -> list[MapSource]:
        return ["true"]

    def score(self, seen: Observation, fitted: None, source: int, target: int, seed: int) -> Any:
        return near_geodesic(seen.maps[0], source, target)


def _own_points(given: Any, info: ValidationInfo) -> UserPoints:
    if (own := UserPoints.from_written(given, info)) is None:
        raise InputError(f"write a function as module:function, not {given!r}.")
    return own


class Euclidean(Method):
    """Distance to the straight segment in a Euclidean embedding of the user's own."""

    kind = "euclidean"

    embedder: Annotated[UserPoints, BeforeValidator(_own_points)]
    """`function(graph)` that returns a row of coordinates per node, as `module:function`."""

    follows_direction: ClassVar[bool] = False
    worth_keeping: ClassVar[bool] = True

    def fit(self, seen: Observation) -> np.ndarray:
        graph, embedder = seen.graph, self.embedder
        wanted = (
            f"a row of coordinates for each of the {graph.node_count:,} nodes (NaN if unplaced)"
        )
        found = embedder.call(seen.seed, graph, missing=seen.missing)
        points = embedder.numbers(found, wanted)
        if points.ndim != 2 or len(points) != graph.node_count:
            raise InputError(f"{embedder.name} returned shape {points.shape}. Return {wanted}.")
        embedder.check_points(points)
        return points

    def score(self, seen: Observation, fitted: Any, source: int, target: int, seed: int) -> Any:
        return near_line(fitted, source, target)


class Mds(Method):
    """Distance to the straight segment in a flat map of the distances along the links."""

    kind = "mds"

    dimensions: Dimensions = 8
    scaling: Literal["landmark", "stress", "classical"] = "landmark"
    """How the map is made: a method of `geodesica mds`."""

    follows_direction: ClassVar[bool] = False
    worth_keeping: ClassVar[bool] = True

    def fit(self, seen: Observation) -> np.ndarray:
        """Each node's point; NaN outside the largest component."""
        from tasks.travel_time.methods import fit_layout
        from tasks.travel_time.metric import path_metric

        graph = seen.graph
        points = np.full((graph.node_count, self.dimensions), np.nan)
        if graph.link_count:
            metric = path_metric(Graph(graph.labels, graph.indptr, graph.indices, graph.weights))
            layout = fit_layout(metric, self.scaling, self.dimensions, seed=seen.seed)
            points[metric.nodes] = layout.points
        return points

    def score(self, seen: Observation, fitted: Any, source: int, target: int, seed: int) -> Any:
        return near_line(fitted, source, target)

    def cost(self, links: float, missing: float) -> Cost:
        return Cost(links * 5e-6, links * self.dimensions * 1e-9, links * 2000)


class WalkMethod(Method, Training):
    readout: Literal["segment", "unit-segment", "cosine"] = "segment"
    """Distance to the segment, the same among vectors of length 1, or the two cosines' sum."""

    follows_direction: ClassVar[bool] = False
    worth_keeping: ClassVar[bool] = True

    def fit(self, seen: Observation) -> Any:
        # Weights are lengths here, and a walk would take them for strengths.
        graph = replace(seen.graph, weights=None)
        nodes = graph.largest_component()
        points = np.full((graph.node_count, self.dimensions), np.nan)
        points[nodes] = self.embed(graph.subgraph(nodes), seen.seed)
        if self.readout != "segment":
            points /= np.linalg.norm(points, axis=1, keepdims=True)
        return points

    def score(self, seen: Observation, fitted: Any, source: int, target: int, seed: int) -> Any:
        if self.readout == "cosine":
            return fitted @ (fitted[source] + fitted[target])
        return near_line(fitted, source, target)

    def cost(self, links: float, missing: float) -> Cost:
        nodes = links / 1.5
        visits = nodes * self.walks_among(nodes) * self.length * self.epochs
        each = self.window * (self.dimensions + 64) * (2e-9 if self.hierarchical else 7e-10)
        return Cost(visits * each, links * self.dimensions * 1e-9, nodes * self.dimensions * 30)


class Node2Vec(Node2VecTraining, WalkMethod):
    """Distance to the segment in a Node2Vec embedding (Grover and Leskovec 2016)."""

    kind = "node2vec"


class DeepWalk(DeepWalkTraining, WalkMethod):
    """Distance to the segment in a DeepWalk embedding (Perozzi, Al-Rfou and Skiena 2014)."""

    kind = "deepwalk"


def near_geodesic(network_map: AnyMap, source: int, target: int) -> np.ndarray:
    """Minus each node C's distance to the geodesic from A to B, by Eq. 1 of Kitsak et al. (2023).

    That is `(d(A, C) + d(C, B) - d(A, B)) / 2 + ln 2`. On a directed map each leg runs from an
    out- to an in-copy.
    """
    nodes, distance = _beside(network_map, source, target), network_map.distance
    detour = distance(source, nodes) + distance(nodes, target)
    scores = np.full(len(network_map.labels), np.nan)
    scores[nodes] = (distance(source, target) - detour) / 2 - np.log(2)
    return scores


def near_segment(network_map: HyperbolicMap, source: int, target: int) -> np.ndarray:
    """Minus the exact distance from every node to the geodesic segment."""
    nodes, distance = _beside(network_map, source, target), network_map.distance
    scores = np.full(len(network_map.labels), np.nan)
    if network_map.placed[source] and network_map.placed[target]:
        lengths = distance(source, nodes), distance(target, nodes), distance(source, target)
        scores[nodes] = -height_over(*lengths)
    return scores


def _beside(network_map: AnyMap, source: int, target: int) -> np.ndarray:
    """The placed nodes that share a component with both ends."""
    outgoing, incoming = ends(network_map)
    usable = outgoing.placed & incoming.placed
    if (component := network_map.component) is not None:
        usable &= (component == component[source]) & (component[source] == component[target])
    return np.flatnonzero(usable)


def near_line(points: np.ndarray, source: int, target: int) -> np.ndarray:
    """Minus the Euclidean distance from every row of `points` to the segment between two."""
    start, direction = points[source], points[target] - points[source]
    along = points @ direction - start @ direction
    from_start = np.einsum("ij,ij->i", points, points) - 2 * (points @ start) + start @ start
    length = direction @ direction
    foot = np.clip(along / length, 0, 1) if length else 0.0
    return -np.sqrt(np.maximum(from_start - foot * (2 * along - foot * length), 0))


def add_noise(network_map: AnyMap, noise: float, seed: int) -> AnyMap:
    """Add `noise` times 2 pi X to each angle and `noise` times R Y to each radius.

    X and Y are uniform on [0, 1], as in Fig. 6 of Kitsak et al. (2023).
    """
    rng = stream(seed, "noise")

    def shaken(side: HyperbolicMap) -> HyperbolicMap:
        x, y = noise * rng.random((2, len(side.r)))
        rim = side.radius if np.isfinite(side.radius) else np.nanmax(side.r)
        return replace(
            side, r=side.r + rim * y, direction=(side.theta + 2 * np.pi * x) % (2 * np.pi)
        )

    return with_sides(map(shaken, sides(network_map).values()))
