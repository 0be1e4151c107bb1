"""One pair's path nodes against its geodesic (Kitsak et al. 2023, Fig. 1)."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tasks.figures.path_nodes import close_up_figure
from tasks.geometry.maps import HyperbolicMap
from tasks.graph.graph import Graph
from tasks.paths.map_methods import near_geodesic
from tasks.paths.trials import Trials
from tasks.protocol.stages import Rows, stage
from tasks.protocol.study import Output, Picture, Results, Roles, Study, Summary
from tasks.studies.cases import MOST_PICTURED, by_replicate
from tasks.studies.paths.damaged_graph import OnePair
from tasks.support.errors import InputError


def outputs(case: OnePair) -> Iterator[Output]:
    nodes = stage(
        describe_nodes,
        full=case.full_stage(),
        network_map=case.map_stage(),
        trials=case.trials_stage(),
        pair=case.pair_stage(),
        threshold=case.threshold,
    )
    yield Output(nodes)


def present(results: Results) -> Iterator[Summary | Picture]:
    cases = list(by_replicate(results))
    rows = [case.values | _alignment(case.tables[""]) for case in cases]
    yield Summary("How near to the geodesic the path nodes lie", pd.DataFrame(rows))
    for case in cases[:MOST_PICTURED]:
        nodes = case.tables[""]
        pair = " and ".join(map(str, nodes.loc[nodes["role"] == "end", "node"]))
        nearest = _by_distance(nodes).head(15)[["node", "distance", "relevance", "role", "degree"]]
        yield Summary(f"The nodes nearest to the geodesic between {pair}", nearest)
        caption = (
            f"Nodes {pair}. (a) The map with their geodesic; path nodes are larger the more "
            "relevant. (b) Distances to the geodesic, by Eq. 1. (c) Path relevance against that "
            "distance. A nearly shortest path node has a relevance above the threshold."
        )
        yield case.picture("close-up", caption, close_up_figure(nodes))


def _by_distance(nodes: pd.DataFrame) -> pd.DataFrame:
    return nodes[nodes["role"] != "end"].sort_values("distance", ignore_index=True)


def _alignment(nodes: pd.DataFrame) -> dict[str, object]:
    ranked = _by_distance(nodes)
    shortest, used = ranked[ranked["role"] == "shortest"], ranked[ranked["relevance"] > 0]
    on_map = len(shortest) and shortest["distance"].notna().all()
    return {
        "pair": " - ".join(map(str, nodes.loc[nodes["role"] == "end", "node"])),
        "shortest path nodes": len(shortest),
        "worst rank of these": shortest.index.max() + 1 if on_map else None,
        "nearly shortest": int((ranked["role"] == "near").sum()),
        "rank correlation": used[["distance", "relevance"]].corr("spearman").iloc[0, 1],
    }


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


STUDY = Study(
    "Do one pair's short paths follow its geodesic?",
    OnePair,
    outputs,
    present,
    Roles(notes=("node",)),
)
