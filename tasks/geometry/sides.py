"""Treating undirected and directed maps alike: one side, or two."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from tasks.geometry.maps import DirectedMap, HyperbolicMap
from tasks.graph.graph import Graph, find_labels
from tasks.support.errors import InputError

AnyMap: TypeAlias = HyperbolicMap | DirectedMap


def sides(network_map: AnyMap) -> dict[str, HyperbolicMap]:
    """Each side under the suffix of its columns: "", or "_out" and "_in"."""
    if isinstance(network_map, DirectedMap):
        return {"_out": network_map.outgoing, "_in": network_map.incoming}
    return {"": network_map}


def ends(network_map: AnyMap) -> tuple[HyperbolicMap, HyperbolicMap]:
    """The side that links leave, and the side that they reach."""
    both = list(sides(network_map).values())
    return both[0], both[-1]


def with_sides(given: Iterable[HyperbolicMap]) -> AnyMap:
    """The map that has these sides."""
    first, *second = given
    return DirectedMap(first, *second) if second else first


def with_model(network_map: AnyMap, radius: float, temperature: float) -> AnyMap:
    """The same points, linked by another law."""
    return with_sides(
        replace(side, radius=radius, temperature=temperature)
        for side in sides(network_map).values()
    )


def on_labels(network_map: AnyMap, labels: pd.Index) -> AnyMap:
    """The map with exactly these nodes, in this order. Those that it lacks are unplaced."""
    if network_map.labels.equals(labels):
        return network_map
    found = find_labels(labels, network_map.labels)

    def pick(values: np.ndarray) -> np.ndarray:
        return np.append(values, np.nan)[found]

    return with_sides(
        replace(
            side,
            labels=labels,
            r=pick(side.r),
            theta=pick(side.theta),
            uncertainty=None if side.uncertainty is None else pick(side.uncertainty),
        )
        for side in sides(network_map).values()
    )


def coordinates(network_map: AnyMap) -> dict[str, np.ndarray]:
    """`r` and `theta`, or `r_out`, `theta_out`, `r_in` and `theta_in`."""
    return {
        name + suffix: getattr(side, name)
        for suffix, side in sides(network_map).items()
        for name in ("r", "theta")
    }


def map_for_graph(network_map: AnyMap, graph: Graph) -> AnyMap:
    """The map in the graph's node order, once it is clear that the two belong together."""
    if graph.directed and not isinstance(network_map, DirectedMap):
        raise InputError("The graph is directed and the map is not. Leave out --directed.")
    if isinstance(network_map, DirectedMap) and not graph.directed:
        raise InputError("The map is directed and the graph is not. Read it with --directed.")
    ordered = on_labels(network_map, graph.labels)
    if graph.link_count and not placed_anywhere(ordered).any():
        raise InputError(
            f"The map places none of the graph's nodes: it has {list(network_map.labels[:3])}, "
            f"and the graph {list(graph.labels[:3])}. Check that the two belong together."
        )
    return ordered


def symmetric_distance(network_map: AnyMap, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The mean of the distances from a to b and from b to a, by node position."""
    return (network_map.distance(a, b) + network_map.distance(b, a)) / 2


def placed_anywhere(network_map: AnyMap) -> np.ndarray:
    """Whether each node is placed on at least one side."""
    tails, heads = ends(network_map)
    return tails.placed | heads.placed


def has_link_law(network_map: AnyMap) -> bool:
    """Whether the map has a radius and a temperature; an imported one may lack them."""
    model = ends(network_map)[0]
    return not np.isnan([model.radius, model.temperature]).any()


def bare_map(graph: Graph, r: np.ndarray, theta: np.ndarray) -> HyperbolicMap:
    """Coordinates in the graph's node order, with no link law."""
    r, theta = np.asarray(r, float), np.asarray(theta, float)
    return HyperbolicMap(graph.labels, r, theta, radius=np.nan, temperature=np.nan)
