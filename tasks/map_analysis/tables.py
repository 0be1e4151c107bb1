"""Every analysis of one map, as tables."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from tasks.geometry.hyperbolic import angle_between
from tasks.geometry.maps import DirectedMap
from tasks.geometry.sides import (
    AnyMap,
    coordinates,
    ends,
    has_link_law,
    sides,
    symmetric_distance,
)
from tasks.graph.graph import Graph
from tasks.map_analysis.core import core_summary, in_core
from tasks.map_analysis.correlations import mantel, physical_distances, radius_correlations
from tasks.map_analysis.node_data import numbers_in, rows_for, text_in
from tasks.map_analysis.sectors import best_cut, sector_of, shared_information
from tasks.support.errors import InputError
from tasks.support.options import Options
from tasks.support.randomness import stream

# Whatever needs every pair of nodes uses a random sample of this many.
MOST_PAIRED_NODES = 1000
_SHOWN_PAIRS = 4000


class Questions(Options):
    attributes: tuple[str, ...] = ()
    """Columns of numbers to correlate with the radii."""
    position: tuple[str, ...] = ()
    """Columns that place a node: `[latitude, longitude]`, or Euclidean coordinates."""
    groups: str | None = None
    """The column of known groups, to compare with the sectors."""
    sectors: Annotated[int, Field(ge=2, le=360)] = 10
    """Into how many equal sectors to cut the disk."""


def analysis_tables(
    network_map: AnyMap,
    node_data: pd.DataFrame | None,
    graph: Graph | None,
    asked: Questions,
    seed: int,
) -> dict[str, pd.DataFrame]:
    """The fields of a `MapAnalysis`. The map has the graph's nodes, in order."""
    if not has_link_law(network_map):
        raise InputError(
            "The map has no disk radius, which sets the core. Give its graph to fit one."
        )
    tails, heads = ends(network_map)
    placed = tails.placed & heads.placed
    if placed.sum() < 3:
        raise InputError(f"The map places {placed.sum()} nodes, and an analysis needs 3.")
    attributes, position, sectors = asked.attributes, asked.position, asked.sectors
    known = rows_for(network_map.labels, node_data, graph)
    numbers, places = numbers_in(known, attributes, placed), numbers_in(known, position, placed)
    members = None if asked.groups is None else text_in(known, asked.groups, placed)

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
    return {
        "core": pd.DataFrame([core]),
        "nodes": nodes,
        "sectors": table,
        "cuts": cuts,
        "correlations": correlations.reset_index(drop=True),
        "pairs": pairs,
    }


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
