"""Drawing pairs, and judging a method against their true path nodes in the full graph.

Its ranking is judged by its precision, and by how many nodes, taken in its order, separate the
pair, as in Kitsak et al. (2023). Its probabilities are judged by how often they come true.
"""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, ValidationInfo

from tasks.geometry.hyperbolic import angle_between
from tasks.graph.graph import Graph
from tasks.graph.search import TwoWay, index_links, pop, push
from tasks.paths.answers.forecast import forecast
from tasks.paths.method import pair_scores
from tasks.paths.trials import Trials, path_nodes
from tasks.protocol.user_call import UserCall, with_options
from tasks.support.arrays import read_only
from tasks.support.errors import InputError
from tasks.support.jit import kernel
from tasks.support.randomness import derive_seed, stream
from tasks.support.ranking import average_precision, calibration_error, precision_at

MOST_DRAWS = 2000

_WAITING, _ENTERED = 1, 2
BINS = 10


def linked_nodes(graph: Graph) -> np.ndarray:
    """The nodes that a list of the graph's links would name."""
    return np.flatnonzero(graph.degrees + graph.reversed().degrees)


def true_angles(graph: Graph) -> np.ndarray:
    if "theta" not in graph.attributes:
        raise InputError(
            "'angle' needs true angles, which only an undirected generated graph has. "
            "Leave it out, or use {generator: hyperbolic, nodes: 5000}."
        )
    return np.asarray(graph.attributes["theta"], float)


def draw_pair(
    item: int,
    trials: Trials,
    candidates: np.ndarray,
    threshold: float,
    seed: int,
    angle: float | None = None,
    angles: np.ndarray | None = None,
    shortest: bool = False,
    redraw: bool = True,
) -> dict[str, Any]:
    """A row per true path node of a random pair of candidates, redrawn until it has one.

    Without `redraw`, a pair that has none gets the one node -1.
    With `angle`, the target is the candidate nearest to that far round the circle from the source.
    """
    if len(candidates) < 2:
        raise InputError(
            "No two nodes can reach each other, so there is no pair to draw. Lower 'missing', "
            "or set 'pairs_from: full' to draw pairs before links are removed."
        )
    rng = stream(seed, "pair", item)
    for redrawn in range(MOST_DRAWS):
        source, target = rng.choice(candidates, 2, replace=False)
        if angle is not None and angles is not None:
            others = candidates[candidates != source]
            aim = angles[source] + rng.choice([-angle, angle])
            target = others[np.argmin(angle_between(angles[others], aim))]
        nodes = path_nodes(trials, source, target, threshold, shortest)
        if len(nodes) or not redraw:
            return _rows(source, target, nodes, redrawn)
    raise InputError(
        f"None of {MOST_DRAWS:,} random pairs has a node of relevance above {threshold:g}. "
        "Lower 'threshold' or 'removal': in a sparse graph, few paths survive a trial."
    )


def given_pair(
    item: int, trials: Trials, ends: np.ndarray, threshold: float, shortest: bool = False
) -> dict[str, Any]:
    """As `draw_pair` without `redraw`, for a row of `ends`."""
    source, target = ends[item]
    return _rows(source, target, path_nodes(trials, source, target, threshold, shortest), 0)


def _rows(source: int, target: int, nodes: np.ndarray, redrawn: int) -> dict[str, Any]:
    listed = nodes if len(nodes) else [-1]
    return {"source": source, "target": target, "redrawn": redrawn, "node": listed}


class UserMeasure(UserCall):
    """`function(scores, true_nodes)` returns a number, or a dict of numbers by column."""

    label: str | None = None

    positional: ClassVar = ("scores", "true_nodes")
    offered: ClassVar = ("source", "target", "graph", "full_graph")

    def add_to(self, row: dict[str, Any], seed: int, *ranking: np.ndarray, **offered: Any) -> None:
        found = self.call(seed, *ranking, **offered)
        name = self.label or with_options(self.name.rpartition(":")[2], self.arguments)
        for column, value in (found if isinstance(found, Mapping) else {name: found}).items():
            if column in row:
                raise InputError(f"{self.name} gives {column!r}, which is taken. Rename it.")
            if (number := self.numbers(value, "one number for each column")).ndim:
                raise InputError(f"{self.name} returned several numbers for {column!r}. Give one.")
            row[column] = float(number)


def _own(given: Any, info: ValidationInfo) -> UserMeasure:
    if (own := UserMeasure.from_written(given, info)) is None:
        raise InputError(f"write a measure as module:function, not {given!r}.")
    return own


MeasureOption = Annotated[UserMeasure, BeforeValidator(_own)]


def measure_pair(
    item: int,
    truth: Mapping[str, np.ndarray],
    full: Graph,
    core: np.ndarray,
    measures: Sequence[UserMeasure],
    **ranker: Any,
) -> dict[str, Any]:
    """One row of measures. The method gets only what it fitted, never `full` or `truth`."""
    source, target = int(truth["source"][0]), int(truth["target"][0])
    true = truth["node"][truth["node"] >= 0]
    scores = pair_scores(source, target, **ranker)
    others = np.delete(scores, true)
    labels = full.labels
    on_map = np.zeros(len(labels), bool)
    on_map[core] = True
    removal_order = stream(ranker["seed"], "removals", source, target)
    row = {
        "pair": item,
        "source": labels[source],
        "target": labels[target],
        "precision": precision_at(len(true), scores[true], others) if len(true) else np.nan,
        "average_precision": average_precision(scores[true], others),
        "removals": removals_to_disconnect(
            index_links(full), scores, source, target, removal_order
        ),
        "true_nodes": len(true),
        "on_map": len(core) / len(labels),
        "true_on_map": on_map[true].mean() if len(true) else np.nan,
        "ends_on_map": bool(on_map[source] and on_map[target]),
        "redrawn": truth["redrawn"][0],
    }
    known = {"source": source, "target": target, "graph": ranker["graph"], "full_graph": full}
    seed = derive_seed(ranker["seed"], "measures", source, target)
    for measure in measures:
        measure.add_to(row, seed, scores.copy(), true, **known)
    return row


def removals_to_disconnect(
    graph: TwoWay, scores: np.ndarray, source: int, target: int, rng: np.random.Generator
) -> float:
    """Nodes go by falling score, NaN last, ties in random order. NaN for a linked pair.

    The last node to go is the bottleneck of the path that survives longest. One search finds its
    score, and a second its place among the nodes of that score, so nothing is sorted.
    """
    if source == target or target in graph.forward.neighbours(source):
        return np.nan
    rows = tuple(
        (read_only(side.indptr, np.int64), read_only(side.indices, np.int32))
        for side in (graph.forward, graph.backward)
    )
    heights = np.where(np.isnan(scores), -np.inf, scores)
    level = _bottleneck(rows, heights, int(source), int(target))
    if np.isnan(level):
        return 0.0
    earlier, tied = heights > level, heights == level
    earlier[[source, target]] = tied[[source, target]] = False
    lots = -rng.random(np.count_nonzero(tied))
    last = lots[0]
    if len(lots) > 1:
        heights = np.where(earlier, np.inf, -np.inf)
        heights[tied] = lots
        last = _bottleneck(rows, heights, int(source), int(target))
    return float(np.count_nonzero(earlier) + np.count_nonzero(lots >= last))


@kernel
def _bottleneck(rows: tuple, heights: np.ndarray, source: int, target: int) -> float:
    """The least height that some path's inner nodes stay within; NaN if there is no path.

    Both ends flood the nodes up to a level, which rises only when one flood can go no further.
    """
    count = len(heights)
    keys, items = np.empty((2, count + 2)), np.empty((2, count + 2), np.int32)
    states, queues = np.zeros((2, count), np.uint8), np.empty((2, count), np.int32)
    waiting, done, entered = np.zeros(2, np.int64), np.zeros(2, np.int64), np.ones(2, np.int64)
    for side, end in enumerate((source, target)):
        states[side, end], queues[side, 0] = _ENTERED, end
    level = -np.inf
    while True:
        side = 0 if entered[0] - done[0] <= entered[1] - done[1] else 1
        if done[side] == entered[side]:
            if not waiting[side]:
                return np.nan
            level, node = max(level, keys[side, 1]), items[side, 1]
            waiting[side] = pop(keys[side], items[side], waiting[side])
        else:
            node = queues[side, done[side]]
            done[side] += 1
        if states[1 - side, node] == _ENTERED:
            return level
        states[side, node] = _ENTERED
        indptr, indices = rows[side]
        for head in indices[indptr[node] : indptr[node + 1]]:
            if states[1 - side, head] == _ENTERED:
                return level
            if states[side, head]:
                continue
            if heights[head] <= level:
                states[side, head], queues[side, entered[side]] = _ENTERED, head
                entered[side] += 1
            else:
                states[side, head] = _WAITING
                waiting[side] = push(keys[side], items[side], waiting[side], heights[head], head)


def forecast_pair(item: int, truth: Mapping[str, np.ndarray], **asked: Any) -> dict[str, Any]:
    """A row for each of the pair's best nodes: its probability, and whether it is a true one."""
    best = forecast(int(truth["source"][0]), int(truth["target"][0]), **asked)
    return {
        "pair": item,
        "rank": np.arange(len(best.node)) + 1,
        "probability": best.probability,
        "true": np.isin(best.node, truth["node"]),
    }


def reliability(forecasts: pd.DataFrame) -> pd.DataFrame:
    """Ten bins of equal count: the mean `probability`, the share `true`, and the `count`."""
    bins = (forecasts["probability"].rank(method="first") - 1) * BINS // len(forecasts)
    means = forecasts.groupby(bins.to_numpy())
    return means[["probability", "true"]].mean().assign(count=means.size())


def forecast_measures(forecasts: pd.DataFrame) -> dict[str, float]:
    """The rank-only predictor has hindsight: it says each rank's true share in these very rows."""
    bins, true = reliability(forecasts), forecasts["true"].astype(float)
    gaps = (bins["probability"] - bins["true"]).abs()
    by_rank = true.groupby(forecasts["rank"]).transform("mean")
    return {
        "calibration error": calibration_error(
            forecasts["probability"].to_numpy(), true.to_numpy()
        ),
        "worst bin": float(gaps.max()),
        "Brier": float(((forecasts["probability"] - true) ** 2).mean()),
        "Brier, rank only": float(((by_rank - true) ** 2).mean()),
    }
