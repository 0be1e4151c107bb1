"""Treating all maps alike: one side or two, in any dimension."""

from collections.abc import Container, Iterable
from dataclasses import fields, replace
from itertools import count
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from tasks.geometry.maps import DirectedMap, HyperbolicMap, require_disk
from tasks.graph.graph import Graph, find_labels
from tasks.support.errors import InputError, option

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
    return _picked(network_map, labels, find_labels(labels, network_map.labels))


def only_placing(network_map: AnyMap, kept: np.ndarray) -> AnyMap:
    """The map with every node outside this mask unplaced."""
    return _picked(network_map, network_map.labels, np.where(kept, np.arange(len(kept)), -1))


def largest_component_of(network_map: AnyMap) -> AnyMap:
    """The map without its smaller components, whose places beside the largest mean nothing."""
    component = network_map.component
    if component is None or (component <= 0).all():
        return network_map
    return only_placing(network_map, component == np.bincount(component[component >= 0]).argmax())


def disk_of(network_map: AnyMap, purpose: str) -> AnyMap:
    """The `largest_component_of` a map, for a `purpose` that reads meaning into angles."""
    require_disk(network_map, purpose)
    return largest_component_of(network_map)


def _picked(network_map: AnyMap, labels: pd.Index, rows: np.ndarray) -> AnyMap:
    def pick(values: np.ndarray) -> np.ndarray:
        if values.dtype.kind != "f":
            return np.append(values, -1)[rows]
        return np.concatenate([values, np.full((1, *values.shape[1:]), np.nan)])[rows]

    def columns(side: HyperbolicMap) -> dict[str, Any]:
        arrays = {field.name: getattr(side, field.name) for field in fields(side)}
        return {name: pick(each) for name, each in arrays.items() if isinstance(each, np.ndarray)}

    return with_sides(
        replace(side, labels=labels, **columns(side)) for side in sides(network_map).values()
    )


def direction_names(dim: int) -> list[str]:
    return ["theta"] if dim == 2 else [f"x{axis + 1}" for axis in range(dim)]


def dim_among(names: Container[str], suffix: str = "") -> int:
    """The dimension that columns of these names stand for."""
    axes = next(axis for axis in count() if f"x{axis + 1}{suffix}" not in names)
    return 2 if f"theta{suffix}" in names else max(axes, 2)


def coordinates(network_map: AnyMap) -> dict[str, np.ndarray]:
    """`r` and `theta`, or `r` and `x1` to `xD`; if directed, ending in `_out` and in `_in`."""
    names = ["r", *direction_names(network_map.dim)]
    return {
        name + suffix: values
        for suffix, side in sides(network_map).items()
        for name, values in zip(names, np.vstack([side.r, side.direction.T]), strict=True)
    }


def true_map(graph: Graph) -> AnyMap:
    """The points from which a graph was generated, from the `coordinates` in its attributes."""

    def side(suffix: str) -> HyperbolicMap:
        dim = dim_among(graph.attributes, suffix)
        names = [name + suffix for name in ("r", *direction_names(dim))]
        if any(name not in graph.attributes for name in names):
            raise InputError(
                "The graph has no true coordinates. Use a generated one, such as "
                "{generator: hyperbolic, nodes: 5000}."
            )
        r, *axes = (graph.attributes[name] for name in names)
        return bare_map(graph, r, axes[0] if dim == 2 else np.column_stack(axes))

    return with_sides(map(side, ("_out", "_in") if graph.directed else ("",)))


def map_for_graph(network_map: AnyMap, graph: Graph) -> AnyMap:
    """The map in the graph's node order, once it is clear that the two belong together."""
    if graph.directed and not isinstance(network_map, DirectedMap):
        raise InputError(
            f"The graph is directed and the map is not. Leave out {option('directed')}."
        )
    if isinstance(network_map, DirectedMap) and not graph.directed:
        raise InputError(
            f"The map is directed and the graph is not. Read it with {option('directed', True)}."
        )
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


def bare_map(graph: Graph, r: np.ndarray, direction: np.ndarray) -> HyperbolicMap:
    """Coordinates in the graph's node order, with no link law."""
    return HyperbolicMap(graph.labels, np.asarray(r, float), np.asarray(direction, float))
