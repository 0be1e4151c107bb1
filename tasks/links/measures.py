"""How good a map is, by the measures of embedding papers. Maps are in the graph's node order."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from tasks.geometry.alignment import angle_correlation
from tasks.geometry.held_out import Ends
from tasks.geometry.sides import AnyMap, sides
from tasks.geometry.spaces import FlatMap, Space, distances, placed_in, similarity_points
from tasks.graph.graph import Graph
from tasks.graph.search import distances_from
from tasks.graph.two_mode import two_sides
from tasks.support.errors import InputError
from tasks.support.randomness import stream
from tasks.support.ranking import average_precision

Measures = dict[str, float]
MOST_SOURCES, VOTERS = 200, 5


def reconstruction(space: Space, graph: Graph, nodes: int, seed: int) -> Measures:
    """The mean over nodes of the average precision of their neighbours, ranked by distance."""
    everyone, side, found = np.arange(graph.node_count), two_sides(graph), []
    for node in stream(seed, "reconstruction").permutation(np.flatnonzero(graph.degrees))[:nodes]:
        nearness, around = -distances(space, node, everyone), graph.neighbours(node)
        others = everyone != node if side is None else side != side[node]
        others[around] = False
        found.append(average_precision(nearness[around], nearness[others]))
    return {"reconstruction": _mean(found)}


def mapping_accuracy(space: Space, graph: Graph, pairs: int, seed: int) -> Measures:
    """Spearman's correlation between distances on the map and hops in the graph."""
    sources, targets, hops = _connected_pairs(graph, pairs, seed)
    return {"mapping_accuracy": _rank_correlation(distances(space, sources, targets), hops)}


def greedy_routing(space: Space, graph: Graph, pairs: int, seed: int) -> Measures:
    """The share of packets that arrive, and their mean hops over the fewest possible."""
    sources, targets, fewest = _connected_pairs(graph, pairs, seed)
    taken = np.array(
        [_greedy_hops(space, graph, *ends) for ends in zip(sources, targets, strict=True)]
    )
    arrived = ~np.isnan(taken)
    return {"greedy_success": _mean(arrived), "greedy_stretch": _mean((taken / fewest)[arrived])}


def _greedy_hops(space: Space, graph: Graph, node: int, target: int) -> float:
    """Each hop is to the neighbour nearest the target. A packet that comes back is lost: NaN."""
    visited = set()
    while node not in visited:
        visited.add(node)
        if target in (around := graph.neighbours(node)):
            return len(visited)
        if np.isnan(left := space.distance(around, target)).all():
            break
        node = around[np.nanargmin(left)]
    return np.nan


def community_recovery(space: Space, groups: np.ndarray, seed: int) -> Measures:
    """Agreement with the groups: of k-means, and of the vote of each node's nearest others."""
    from sklearn.cluster import KMeans
    from sklearn.metrics import normalized_mutual_info_score
    from sklearn.neighbors import NearestNeighbors

    known = placed_in(space) & ~pd.isna(groups)
    true, names = pd.factorize(groups[known])
    if len(names) < 2 or len(true) <= VOTERS:
        raise InputError(
            f"Only {len(true)} placed nodes have a community, and there are {len(names)} of those. "
            "Check that the communities use the graph's labels."
        )
    points = similarity_points(space)[known]
    with threadpool_limits(1):
        clusters = KMeans(len(names), n_init=5, random_state=seed % 2**32).fit_predict(points)
        votes = true[NearestNeighbors(n_neighbors=VOTERS).fit(points).kneighbors()[1]]
    # Of groups with equally many votes, that of the nearest voter wins.
    winner = (votes[:, :, None] == votes[:, None, :]).sum(axis=2).argmax(axis=1)
    return {
        "community_nmi": float(normalized_mutual_info_score(true, clusters)),
        "community_accuracy": _mean(votes[np.arange(len(true)), winner] == true),
    }


def coordinate_recovery(space: Space, truth: AnyMap, pairs: int, seed: int) -> Measures:
    """Correlations with the true map, over the nodes that both place."""
    nodes = np.flatnonzero(placed_in(space) & placed_in(truth))
    sources, targets = _ordered_pairs(nodes, nodes, pairs, stream(seed, "coordinates"))
    both = (distances(each, sources, targets) for each in (space, truth))
    found = {"distance_correlation": _rank_correlation(*both)}
    if isinstance(space, FlatMap) or type(space) is not type(truth):
        return found
    matched = list(zip(sides(space).values(), sides(truth).values(), strict=True))
    found["radius_correlation"] = _mean([_rank_correlation(a.r, b.r) for a, b in matched])
    if space.dim == truth.dim == 2:
        found["angle_correlation"] = _mean(
            [angle_correlation(*thetas) for thetas in _angles(matched)]
        )
    return found


def _angles(matched: list) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """In the largest component, since the others lie at arbitrary angles."""
    for found, true in matched:
        apart = False if found.component is None else found.component > 0
        yield np.where(apart, np.nan, found.theta), true.theta


def _connected_pairs(graph: Graph, count: int, seed: int) -> tuple[np.ndarray, ...]:
    """Pairs of the largest strong component, and their hops. Few sources keep the searches few."""
    random, core = stream(seed, "connected pairs"), graph.largest_component(strong=True)
    starts = core if len(core) ** 2 <= count else random.permutation(core)[:MOST_SOURCES]
    sources, targets = _ordered_pairs(starts, core, count, random)
    plain, closed = replace(graph, weights=None), np.zeros(graph.node_count, bool)
    hops = np.zeros(len(sources))
    for source in np.unique(sources):
        own = sources == source
        hops[own] = distances_from(plain, closed, np.array([source]))[0, targets[own]]
    return sources, targets, hops


def _ordered_pairs(
    starts: np.ndarray, ends: np.ndarray, count: int, random: np.random.Generator
) -> Ends:
    """About `count` different pairs of different nodes, or all if there are no more."""
    total = len(starts) * len(ends)
    rows, columns = np.divmod(
        random.choice(total, min(count, total), replace=False), len(ends) or 1
    )
    apart = starts[rows] != ends[columns]
    return starts[rows[apart]], ends[columns[apart]]


def _rank_correlation(first: np.ndarray, second: np.ndarray) -> float:
    ranks = pd.DataFrame({"first": first, "second": second}).dropna().rank()
    return float(ranks.corr().to_numpy()[0, 1])


def _mean(values: list | np.ndarray) -> float:
    return float(np.mean(values)) if len(values) else np.nan
