"""Every analysis of one map: its core, its sectors, and how it goes with other data on nodes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.special import entr

from tasks.geometry.hyperbolic import angle_between
from tasks.geometry.maps import DirectedMap
from tasks.geometry.sides import (
    AnyMap,
    coordinates,
    ends,
    has_link_law,
    placed_anywhere,
    sides,
    symmetric_distance,
)
from tasks.graph.graph import Graph
from tasks.map_analysis.node_data import numbers_in, rows_for, text_in
from tasks.support.errors import InputError
from tasks.support.randomness import stream

# Whatever needs every pair of nodes uses a random sample of this many.
MOST_PAIRED_NODES = 1000
_SHOWN_PAIRS = 4000
SHUFFLES = 199
EARTH_RADIUS_KM = 6371.0
_LATITUDE, _LONGITUDE = {"lat", "latitude"}, {"lon", "lng", "long", "longitude"}

_GROUP_SHUFFLES = 999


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


def in_core(network_map: AnyMap) -> np.ndarray:
    """Whether each node lies within half the radius, where pairs tend to link at any angle.

    A directed map is judged by the mean of a node's two radii.
    """
    tails, heads = ends(network_map)
    return tails.r + heads.r <= tails.radius


def core_summary(network_map: AnyMap, graph: Graph | None = None) -> dict[str, float]:
    """The core's size and, with a graph in the map's order, the link density of each block."""
    core, placed = in_core(network_map), placed_anywhere(network_map)
    inner, outer = int(core.sum()), int((placed & ~core).sum())
    summary = {"placed": inner + outer, "core": inner, "core_share": inner / (inner + outer)}
    if graph is None:
        return summary
    sources, targets = graph.links()
    ends_in_core = (core[sources].astype(int) + core[targets])[placed[sources] & placed[targets]]
    links = np.bincount(ends_in_core, minlength=3) * (1 if graph.directed else 2)
    density = pd.Series(links) / [outer * (outer - 1), 2 * inner * outer, inner * (inner - 1)]
    return summary | {
        "core_density": density[2],
        "between_density": density[1],
        "periphery_density": density[0],
    }


@dataclass(frozen=True)
class Cut:
    start: float
    """The angle at which sector 1 begins."""
    index: float
    curve: pd.DataFrame
    """The `sector_index` of every distinct cut, by its `start`."""


def best_cut(theta: np.ndarray, distances: np.ndarray, count: int) -> Cut:
    """Try every distinct turn of `count` equal sectors, given symmetric pair distances.

    The index is 1 less the mean, over sectors with two nodes or more, of the mean distance
    inside the sector over the mean distance from it to the other nodes. This is our reading of
    the index that the paper on the A-PSO model describes in words.
    """
    theta, width = theta % (2 * np.pi), 2 * np.pi / count
    order = np.argsort(theta)
    sums = np.zeros((len(theta) + 1,) * 2)
    sums[1:, 1:] = distances[np.ix_(order, order)]
    np.fill_diagonal(sums, 0)
    sums = sums.cumsum(axis=0).cumsum(axis=1)

    changes = np.unique(theta % width)
    starts = np.sort((changes + np.diff(changes, append=changes[0] + width) / 2) % width)
    low = np.searchsorted(theta[order], starts[:, None] + width * np.arange(count))
    high = np.roll(low, -1, axis=1)
    size = high - low
    inside = sums[high, high] - 2 * sums[low, high] + sums[low, low]
    to_all = sums[high, -1] - sums[low, -1]
    # The last sector wraps past angle 0, so these sums are of all the other sectors.
    size[:, -1] += len(theta)
    inside[:, -1] += sums[-1, -1] + 2 * to_all[:, -1]
    to_all[:, -1] += sums[-1, -1]

    others = len(theta) - size
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = inside * others / ((to_all - inside) * (size - 1))
    index = 1 - pd.DataFrame(ratio).where((size > 1) & (others > 0)).mean(axis=1).to_numpy()
    best = np.argmax(np.nan_to_num(index, nan=-np.inf))
    return Cut(starts[best], index[best], pd.DataFrame({"start": starts, "sector_index": index}))


def sector_of(theta: np.ndarray, start: float, count: int) -> np.ndarray:
    """Each angle's sector, from 1; NaN for an unplaced node."""
    return np.floor((theta - start) * count / (2 * np.pi)) % count + 1


def mutual_information(a: np.ndarray, b: np.ndarray) -> float:
    """Of two groupings coded from 0: `2 (H(a) + H(b) - H(a, b)) / (H(a) + H(b))`, from 0 to 1."""

    def entropy(codes: np.ndarray) -> float:
        return entr(np.bincount(codes) / len(codes)).sum()

    apart, joint = entropy(a) + entropy(b), entropy(a * (b.max() + 1) + b)
    return float(2 * (apart - joint) / apart) if apart else float("nan")


def shared_information(sectors: np.ndarray, groups: pd.Series, seed: int) -> dict[str, float]:
    """The normalised mutual information, with its mean and p-value under shuffled groups."""
    known = ~np.isnan(sectors) & groups.notna().to_numpy()
    a, b = pd.factorize(sectors[known])[0], pd.factorize(groups[known])[0]
    found, random = mutual_information(a, b), stream(seed, "groups")
    shuffled = np.array(
        [mutual_information(a, random.permutation(b)) for _ in range(_GROUP_SHUFFLES)]
    )
    return {
        "mutual_information": found,
        "shuffled_information": float(shuffled.mean()),
        "p_value": (1 + np.sum(~(shuffled < found - 1e-12))) / (1 + _GROUP_SHUFFLES),
    }
