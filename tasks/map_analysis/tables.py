"""Every analysis of one map, with how its coordinates go with what else is known of its nodes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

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
from tasks.map_analysis.node_data import numbers_in, rows_for, text_in
from tasks.map_analysis.sectors import (
    best_cut,
    core_summary,
    in_core,
    sector_of,
    shared_information,
)
from tasks.support.errors import InputError
from tasks.support.randomness import stream

# Whatever needs every pair of nodes uses a random sample of this many.
MOST_PAIRED_NODES = 1000
_SHOWN_PAIRS = 4000
SHUFFLES = 199
EARTH_RADIUS_KM = 6371.0
_LATITUDE, _LONGITUDE = {"lat", "latitude"}, {"lon", "lng", "long", "longitude"}


def analysis_tables(
    network_map: AnyMap,
    node_data: pd.DataFrame | None,
    graph: Graph | None,
    *,
    attributes: Sequence[str],
    position: Sequence[str],
    groups: str | None,
    sectors: int,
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


def radius_correlations(network_map: AnyMap, numbers: pd.DataFrame) -> pd.DataFrame:
    """Pearson's and Spearman's correlation of each radius with each column, in the map's order."""
    rows = []
    for name, values in numbers.items():
        for suffix, side in sides(network_map).items():
            both = pd.DataFrame({"r": side.r, "value": values.to_numpy(float)})
            both = both[np.isfinite(both).all(axis=1)]
            pearson, spearman = both.corr().iloc[0, 1], both.corr("spearman").iloc[0, 1]
            rows.append((name, f"r{suffix}", len(both), pearson, spearman))
    return pd.DataFrame(rows, columns=["attribute", "coordinate", "nodes", "pearson", "spearman"])


def physical_distances(position: pd.DataFrame) -> np.ndarray:
    """Between all rows: in km over the globe for a latitude and a longitude, else Euclidean."""
    names = [str(name).casefold() for name in position]
    if len(names) != 2 or not (_LATITUDE & set(names) and _LONGITUDE & set(names)):
        return cdist(position.to_numpy(float), position.to_numpy(float))
    degrees = position.to_numpy(float).T
    north, east = np.radians(degrees if names[0] in _LATITUDE else degrees[::-1])
    if (np.abs(north) > np.pi / 2).any():
        worst = np.degrees(north[np.argmax(np.abs(north))])
        raise InputError(f"A latitude of {worst:g} is not on the globe. Give it in degrees.")
    points = np.column_stack(
        [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    )
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(cdist(points, points) / 2, 1))


def mantel(a: np.ndarray, b: np.ndarray, seed: int) -> dict[str, float]:
    """The correlation of two distance matrices, with a two-sided p-value from shuffled nodes.

    Pairs that share a node are not independent, so the usual p-value would be far too small.
    """
    upper = np.triu_indices(len(a), 1)
    x, y = a[upper], b[upper]
    if len(a) < 3 or np.ptp(x) == 0 or np.ptp(y) == 0:
        return dict.fromkeys(["pearson", "spearman", "p_value"], np.nan)
    centred, random = x - x.mean(), stream(seed, "mantel")
    orders = (random.permutation(len(a)) for _ in range(SHUFFLES))
    shuffled = np.array([centred @ b[order[upper[0]], order[upper[1]]] for order in orders])
    return {
        "pearson": np.corrcoef(x, y)[0, 1],
        "spearman": pd.Series(x).rank().corr(pd.Series(y).rank()),
        "p_value": (1 + np.sum(np.abs(shuffled) >= abs(centred @ y) * (1 - 1e-9))) / (1 + SHUFFLES),
    }
