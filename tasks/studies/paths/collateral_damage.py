"""What cutting one pair's paths does to everyone else's (Kitsak et al. 2023, Fig. 2a)."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from tasks.figures.path_studies import collateral_figure
from tasks.graph.graph import Graph
from tasks.graph.search import distances_from
from tasks.paths.method import pair_scores
from tasks.paths.ranking import Methods
from tasks.protocol.stages import Rows, for_each, stage
from tasks.protocol.study import Output, Picture, Results, Roles, Study, Summary
from tasks.studies.cases import MOST_PICTURED, by_replicate
from tasks.studies.paths.damaged_graph import Comparison, OnePair
from tasks.support.randomness import stream


class CollateralDamage(OnePair, Comparison):
    methods: Methods = ("degree", "geodesic", "network")  # type: ignore[assignment]
    """The rankings in whose order nodes are removed."""
    most_removed: PositiveInt = 100
    """How many nodes go in the end. The network is measured at ten steps on the way."""
    sources: PositiveInt = 200
    """Random nodes from which the distances to all others are measured."""


def outputs(case: CollateralDamage) -> Iterator[Output]:
    full, pair = case.full_stage(), case.pair_stage()
    removed = np.unique(np.linspace(0, case.most_removed, 11).round().astype(int)).tolist()
    for method in case.methods:
        columns = {"method": str(method)}
        order = stage(removal_order, pair=pair, **case.ranker(method))
        others = for_each(
            case.sources,
            closeness_after_removals,
            full=full,
            order=order,
            removed=removed,
            seed=case.seed_for("sources"),
        )
        yield Output(others.costing(seconds=case.graph.rough_links() * 1e-7), columns=columns)
        own = stage(pair_after_removals, full=full, order=order, most=case.most_removed, pair=pair)
        yield Output(own, "pair", columns)


def present(results: Results) -> Iterator[Summary | Picture]:
    cases = list(by_replicate(results))
    rows = [
        case.values | _harm(method, others, case.tables["pair"])
        for case in cases
        for method, others in case.tables[""].groupby("method", sort=False)
    ]
    yield Summary(
        "Cutting the pair, and what is left of the mean inverse distance", pd.DataFrame(rows)
    )
    for case in cases[:MOST_PICTURED]:
        table, own = case.tables[""], case.tables["pair"]
        caption = (
            f"Nodes are removed in the order of their rank for the pair {own['source'].iloc[0]} - "
            f"{own['target'].iloc[0]}. Left: the mean inverse distance between all nodes, with "
            "95% intervals; a pair that is cut apart counts 0. Right: the pair's own distance, "
            "up to the removal that cuts it (cross)."
        )
        yield case.picture("damage", caption, collateral_figure(table, own))


def _harm(method: str, others: pd.DataFrame, pair: pd.DataFrame) -> dict[str, object]:
    own = pair[pair["method"] == method]
    means = others.groupby("removed")["inverse_distance"].mean()
    return {
        "pair": f"{own['source'].iloc[0]} - {own['target'].iloc[0]}",
        "method": method,
        "removals that cut the pair": own.loc[own["hops"].isna(), "removed"].min(),
        "before": means.iloc[0],
        f"after {means.index[-1]}": means.iloc[-1],
        "share left": means.iloc[-1] / means.iloc[0],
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


STUDY = Study(
    "What does removing one pair's path nodes do to all other paths?",
    CollateralDamage,
    outputs,
    present,
    Roles(groups=("removed",), units=("source",)),
    Comparison.method_terms,
)
