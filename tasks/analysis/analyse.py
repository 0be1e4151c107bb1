"""Every analysis of one map, in one call."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tasks.analysis.core import core_summary, in_core
from tasks.analysis.correlations import mantel, physical_distances, radius_correlations
from tasks.analysis.node_data import numbers_in, rows_for, text_in
from tasks.analysis.sectors import best_cut, sector_of, shared_information
from tasks.errors import InputError
from tasks.geometry.hyperbolic import angle_between
from tasks.geometry.link_law import fit_link_law
from tasks.geometry.maps import DirectedMap
from tasks.geometry.sides import (
    AnyMap,
    coordinates,
    ends,
    has_link_law,
    map_for_graph,
    sides,
    symmetric_distance,
)
from tasks.graph.reading.read import read_graph
from tasks.randomness import stream

# Whatever needs every pair of nodes uses a random sample of this many.
MOST_PAIRED_NODES = 1000
MOST_SECTORS = 360
_SHOWN_PAIRS = 4000


@dataclass(frozen=True)
class MapAnalysis:
    core: pd.DataFrame
    """One row: the size of the core, and link densities."""
    nodes: pd.DataFrame
    """Each node's coordinates, `core`, sectors, `group` and attributes."""
    sectors: pd.DataFrame
    """For each angle and kind of distance: the best cut, its index and its mutual information."""
    cuts: pd.DataFrame
    """The index of every cut."""
    correlations: pd.DataFrame
    """Radii against attributes, and distances on the map against those between positions."""
    pairs: pd.DataFrame
    """A sample of pairs with their distances, if there are positions."""


def analyse_map(
    network_map: AnyMap,
    node_data: pd.DataFrame | None = None,
    *,
    graph: Any = None,
    attributes: Sequence[str] = (),
    position: Sequence[str] = (),
    groups: str | None = None,
    sectors: int = 10,
    seed: int = 0,
) -> MapAnalysis:
    """Find a map's core and its best sectors, and set it against what is known of its nodes.

    `attributes`, `position` and `groups` name columns of `node_data`, which is indexed by
    label, or attributes of the graph. The graph also gives the link densities.
    """
    if graph is not None:
        graph = read_graph(graph, directed=isinstance(network_map, DirectedMap))
        network_map = map_for_graph(network_map, graph)
        network_map = network_map if has_link_law(network_map) else fit_link_law(network_map, graph)
    if not has_link_law(network_map):
        raise InputError(
            "The map has no disk radius, which sets the core. Give its graph to fit one."
        )
    tails, heads = ends(network_map)
    placed = tails.placed & heads.placed
    if placed.sum() < 3:
        raise InputError(f"The map places {placed.sum()} nodes, and an analysis needs 3.")
    if not 2 <= sectors <= MOST_SECTORS:
        raise InputError(f"sectors is {sectors}. Choose from 2 to {MOST_SECTORS}.")
    known = rows_for(network_map.labels, node_data, graph)
    numbers, places = numbers_in(known, attributes, placed), numbers_in(known, position, placed)
    members = None if groups is None else text_in(known, groups, placed)

    table, cuts = _sectors(network_map, _sample(placed, seed), sectors, members, seed)
    nodes = pd.DataFrame({"node": network_map.labels, **coordinates(network_map)})
    nodes["core"] = in_core(network_map)
    for cut in table[table.distance == "angular"].itertuples():
        found = sector_of(nodes[cut.angle], cut.start, sectors)
        nodes[cut.angle.replace("theta", "sector")] = found.astype("Int64")
    if members is not None:
        nodes["group"] = members
    nodes = nodes.join(numbers.rename(columns={name: f"{name}_given" for name in nodes}))

    core = core_summary(network_map, graph)
    if isinstance(network_map, DirectedMap):
        core["angle_agreement"] = np.nanmean(np.cos(tails.theta - heads.theta))
    correlations, pairs = radius_correlations(network_map, numbers), pd.DataFrame()
    if position:
        chosen = _sample(placed & np.isfinite(places).all(axis=1).to_numpy(), seed)
        by_distance, pairs = _against_positions(network_map, chosen, places, seed)
        correlations = pd.concat([correlations, by_distance]) if attributes else by_distance
    return MapAnalysis(
        pd.DataFrame([core]), nodes, table, cuts, correlations.reset_index(drop=True), pairs
    )


def _sample(usable: np.ndarray, seed: int) -> np.ndarray:
    return np.sort(stream(seed, "paired").permutation(np.flatnonzero(usable))[:MOST_PAIRED_NODES])


def _distances(network_map: AnyMap, nodes: np.ndarray) -> dict[str, np.ndarray]:
    angular = {
        f"theta{suffix}": angle_between(side.theta[nodes, None], side.theta[nodes])
        for suffix, side in sides(network_map).items()
    }
    return angular | {"hyperbolic": symmetric_distance(network_map, nodes[:, None], nodes)}


def _sectors(
    network_map: AnyMap, nodes: np.ndarray, count: int, members: pd.Series | None, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    distances, rows, curves = _distances(network_map, nodes), [], []
    for suffix, side in sides(network_map).items():
        angle = f"theta{suffix}"
        for kind, key in (("angular", angle), ("hyperbolic", "hyperbolic")):
            cut = best_cut(side.theta[nodes], distances[key], count)
            row = {"angle": angle, "distance": kind, "sector_count": count}
            row |= {"start": cut.start, "sector_index": cut.index}
            if members is not None:
                row |= shared_information(sector_of(side.theta, cut.start, count), members, seed)
            rows.append(row)
            curves.append(cut.curve.assign(angle=angle, distance=kind))
    return pd.DataFrame(rows), pd.concat(curves, ignore_index=True)


def _against_positions(
    network_map: AnyMap, nodes: np.ndarray, places: pd.DataFrame, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    physical, distances = physical_distances(places.iloc[nodes]), _distances(network_map, nodes)
    rows = [
        {"attribute": "position", "coordinate": name, "nodes": len(nodes)}
        | mantel(matrix, physical, seed)
        for name, matrix in distances.items()
    ]
    every = np.column_stack(np.triu_indices(len(nodes), 1))
    a, b = stream(seed, "shown").permutation(every)[:_SHOWN_PAIRS].T
    labels = network_map.labels[nodes]
    shown = {name: matrix[a, b] for name, matrix in ({"position": physical} | distances).items()}
    return pd.DataFrame(rows), pd.DataFrame({"source": labels[a], "target": labels[b], **shown})
