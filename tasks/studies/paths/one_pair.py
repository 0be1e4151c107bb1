"""Studies of a single pair: its nodes on the map, and the harm of removing them."""

from typing import Any

import numpy as np

from tasks.geometry.maps import HyperbolicMap
from tasks.graph.graph import Graph
from tasks.graph.search import distances_from
from tasks.paths.map_methods import near_geodesic
from tasks.paths.method import pair_scores
from tasks.paths.trials import Trials
from tasks.paths.truth import connected_core, draw_pair
from tasks.protocol.stages import Rows, Stage, stage
from tasks.studies.paths.damaged_graph import DamagedGraph
from tasks.support.errors import InputError
from tasks.support.options import Rate
from tasks.support.randomness import stream


class OnePair(DamagedGraph):
    missing: Rate = 0
    """The share of links removed before mapping and ranking."""
    ends: tuple[str, str] | None = None
    """The labels of the source and the target. By default, a random pair with path nodes."""

    def pair_stage(self) -> Stage:
        return stage(
            choose_pair,
            observed=self.observed_stage(),
            ends=self.ends,
            trials=self.trials_stage(),
            threshold=self.threshold,
            seed=self.seed_for("pairs"),
        )


def choose_pair(
    observed: Graph, ends: tuple[str, str] | None, trials: Trials, threshold: float, seed: int
) -> list[int]:
    core = connected_core(observed)
    if ends is None:
        drawn = draw_pair(0, trials, core, threshold, seed)
        return [int(drawn["source"]), int(drawn["target"])]
    pair = observed.positions(ends)
    if pair[0] == pair[1]:
        raise InputError(f"'ends' names the node {ends[0]!r} twice. Give two nodes.")
    for label, node in zip(ends, pair, strict=True):
        if node not in core:
            raise InputError(
                f"The node {label!r} is outside the largest component of the observed graph. "
                "Choose other 'ends', or lower 'missing'."
            )
    return pair.tolist()


def describe_nodes(
    full: Graph, network_map: HyperbolicMap, trials: Trials, pair: list[int], threshold: float
) -> Rows:
    """Each node's place, distance to the pair's geodesic, relevance and role."""
    if full.directed:
        raise InputError("A close-up draws one disk, so read the graph as undirected.")
    relevance = trials.relevance(*pair)
    shortest = np.isin(np.arange(full.node_count), trials.on_shortest_paths(pair[0], pair[1]))
    role = np.select([shortest, relevance > threshold], ["shortest", "near"], "other")
    role[pair] = "end"
    return {
        "node": full.labels,
        "role": role,
        "r": network_map.r,
        "theta": network_map.theta,
        "degree": full.degrees,
        "distance": -near_geodesic(network_map, *pair),
        "relevance": relevance,
    }


def removal_order(pair: list[int], **ranker: Any) -> np.ndarray:
    """All nodes but the pair, best first, ties and unranked nodes in random order."""
    scores = pair_scores(pair[0], pair[1], **ranker)
    order = np.lexsort((stream(ranker["seed"], "removals", *pair).random(len(scores)), -scores))
    return order[~np.isin(order, pair)]


def closeness_after_removals(
    item: int, full: Graph, order: np.ndarray, removed: list[int], seed: int
) -> Rows:
    """The mean inverse distance from one random node to all others, as ranked nodes go."""
    source = int(stream(seed, "source", item).integers(full.node_count))
    means = [
        np.mean(1 / np.delete(_hops_without(full, order[:count], source), source))
        for count in removed
    ]
    return {"source": full.labels[source], "removed": removed, "inverse_distance": means}


def pair_after_removals(full: Graph, order: np.ndarray, most: int, pair: list[int]) -> Rows:
    """The pair's own distance after each removal; NaN once it is cut apart."""
    hops = np.full(most + 1, np.nan)
    for count in range(most + 1):
        found = _hops_without(full, order[:count], pair[0])[pair[1]]
        if np.isinf(found):
            break
        hops[count] = found
    source, target = full.labels[pair]
    return {"source": source, "target": target, "removed": np.arange(most + 1), "hops": hops}


def _hops_without(graph: Graph, gone: np.ndarray, source: int) -> np.ndarray:
    closed = np.zeros(graph.node_count, bool)
    closed[gone] = True
    hops = distances_from(graph, closed, np.array([source]))[0]
    return np.where(closed | closed[source], np.inf, hops)
