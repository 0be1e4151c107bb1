"""The paper's hyperbolic stretch of AS paths, and the default score, which needs no baseline.

A path's score is that of its worst hop: `max(link + carry, 0) + detour / 2`, where, for an AS
with k links and c customers,

- `detour` is its distance to the geodesic between the path's ends;
- `link` is 0 if the topology has the link to the next AS, and else
  `-ln p + 3 ln k - 3 ln(1 + n) - ln(1 + 1000 s) / 2 - 3`: p is the link's probability on the map,
  n the number of neighbours that its ends share, and s the sum of 1 / degree over those;
- `carry` is 0 if it carries the route to or from a customer, `10 + 2.5 ln k - 2 ln(1 + c)` plus
  4 for each provider if it is known not to (a valley), and else `5 - 2.7 ln(1 + c)`.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sides import AnyMap, on_labels
from tasks.routing import score_kernel as columns
from tasks.routing.as_paths import AsPaths, as_numbers
from tasks.routing.score_kernel import DETOUR_WEIGHT, score_hops
from tasks.routing.topology import CUSTOMER, PROVIDER, UNKNOWN, Topology
from tasks.support.arrays import freeze_fields, read_only
from tasks.support.errors import InputError, option

_PROVIDER_RATIO = 30
_COLDEST = 0.05


@dataclass(frozen=True)
class Scores:
    """`stretch` and `score` run beside the paths, and the rest beside their hops."""

    nodes: np.ndarray
    detour_weight: np.ndarray
    stretch: np.ndarray
    score: np.ndarray
    detour: np.ndarray
    link: np.ndarray
    carry: np.ndarray
    relation: np.ndarray

    def of_hops(self) -> np.ndarray:
        return np.maximum(self.link + self.carry, 0) + self.detour_weight * self.detour


@dataclass(frozen=True, eq=False)
class Scorer:
    """A topology and its map, laid out for the kernel. Make one with `scorer_for`."""

    topology: Topology
    map: HyperbolicMap
    numbers: pd.Index
    positions: np.ndarray
    ases: np.ndarray
    relations: np.ndarray

    def __post_init__(self) -> None:
        freeze_fields(self)

    def nodes(self, numbers: np.ndarray) -> np.ndarray:
        """Each AS's position on the map, or -1."""
        return self.positions[self.numbers.get_indexer(numbers)]

    def score(self, paths: AsPaths) -> Scores:
        graph, nodes = self.topology.graph, read_only(self.nodes(paths.numbers))
        found = score_hops(
            read_only(paths.offsets), nodes, self.ases, graph.indptr, graph.indices,
            self.relations, float(self.map.radius), max(float(self.map.temperature), _COLDEST),
        )  # fmt: skip
        return Scores(nodes, np.broadcast_to(DETOUR_WEIGHT, len(nodes)), *found)


def scorer_for(topology: Topology, network_map: AnyMap) -> Scorer:
    graph = topology.graph
    placed = on_labels(network_map, graph.labels)
    if not isinstance(placed, HyperbolicMap) or not np.isfinite(placed.radius + placed.temperature):
        raise InputError("Routes need an undirected map with its radius and temperature.")
    numbers = checked_as_numbers(graph.labels)
    usable = np.flatnonzero(numbers >= 0)
    positions = np.append(np.where(placed.placed[usable], usable, -1), -1).astype(np.int32)
    relations, degrees, customers = _standing(topology, placed)
    size, served = np.log(np.maximum(degrees, 1)), np.log1p(customers)
    ases = np.zeros((graph.node_count, columns.COLUMNS))
    ases[:, columns.EXP_R], ases[:, columns.EXP_MINUS_R] = np.exp(placed.r), np.exp(-placed.r)
    ases[:, columns.SIN_HALF] = np.sin(placed.theta / 2)
    ases[:, columns.COS_HALF] = np.cos(placed.theta / 2)
    ases[:, columns.LINK_BASE] = 3 * size - 3
    ases[:, columns.CARRY_UNSEEN] = 5 - 2.7 * served
    ases[:, columns.CARRY_VALLEY] = 10 + 2.5 * size - 2 * served
    return Scorer(topology, placed, pd.Index(numbers[usable]), positions, ases, relations)


def checked_as_numbers(labels: pd.Index) -> np.ndarray:
    numbers = as_numbers(labels)
    if (numbers < 0).mean() > 0.5:
        raise InputError(
            f"The graph's nodes must be AS numbers, but one is {labels[np.argmin(numbers)]!r}. "
            f"Choose other columns with {option('columns')}, or rename the nodes with "
            f"{option('aliases')}."
        )
    twice = pd.Index(numbers).duplicated() & (numbers >= 0)
    if twice.any():
        raise InputError(f"The graph spells AS {numbers[twice][0]} in two ways. Use one.")
    return numbers


def _standing(topology: Topology, network_map: HyperbolicMap) -> tuple[np.ndarray, ...]:
    """Each link's relation, and each AS's numbers of links and customers, estimated if need be."""
    graph, relations = topology.graph, topology.relations()
    if not graph.link_count:
        rim = np.nanquantile(network_map.r, 0.9)
        degrees = np.exp(np.nan_to_num(rim - network_map.r) / 2)
        return relations, degrees, np.maximum(degrees - 3, 0)
    degrees = graph.degrees
    owners = np.repeat(np.arange(graph.node_count), degrees)
    served = relations == CUSTOMER
    if (relations == UNKNOWN).all():
        own, other = degrees[owners], degrees[graph.indices]
        served = other < own
        relations = np.select(
            [own >= _PROVIDER_RATIO * other, other >= _PROVIDER_RATIO * own],
            [CUSTOMER, PROVIDER],
            UNKNOWN,
        ).astype(np.int8)
    return relations, degrees, np.bincount(owners[served], minlength=graph.node_count)
