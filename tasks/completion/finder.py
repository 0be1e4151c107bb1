"""The answer to a user's question: which nodes carry the paths between these two?"""

import logging
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from tasks.completion.calibration import Calibration, best_nodes, calibrate
from tasks.completion.questions import Question, questions
from tasks.geometry.sides import AnyMap, ends, map_for_graph
from tasks.graph.graph import Graph
from tasks.graph.reading.read import GraphLike, read_graph
from tasks.options import Options, Rate
from tasks.paths.mapping import map_stage
from tasks.paths.method import Evidence, Method
from tasks.paths.ranking import choose_method, compute, fit_method
from tasks.paths.relevance import Pairs
from tasks.paths.two_way import hops_from
from tasks.randomness import stream
from tasks.threads import thread_map

if TYPE_CHECKING:
    from matplotlib.figure import Figure

log = logging.getLogger(__name__)

DEFAULT_MISSING, DEFAULT_TOP = 0.5, 30
_Ranking = tuple[np.ndarray, np.ndarray, np.ndarray]


class _Settings(Options):
    missing: Rate = 0
    top: PositiveInt = 1


@dataclass(frozen=True)
class Answers:
    nodes: pd.DataFrame
    """Columns `source, target, rank, node, score, probability`."""
    unanswered: pd.DataFrame
    """Columns `source, target, reason`."""


@dataclass(frozen=True, eq=False)
class PathFinder:
    """A method fitted to one observed graph. Make it with `fit_paths`, then ask it many times."""

    graph: Graph
    method: Method
    missing: float
    seed: int
    calibration: Calibration
    given_map: AnyMap | None = field(repr=False)
    scores: Callable[[int, int], np.ndarray] = field(repr=False)
    components: np.ndarray = field(repr=False)

    def between(self, source: Hashable, target: Hashable, top: int = DEFAULT_TOP) -> pd.DataFrame:
        """One pair's best nodes. If the data cannot say, there are none, and a warning says why."""
        answers = self.answer([(source, target)], top)
        for reason in answers.unanswered["reason"]:
            log.warning(reason)
        return answers.nodes

    def answer(self, pairs: Pairs, top: int = DEFAULT_TOP) -> Answers:
        """The best nodes of each distinct pair, and the reason for each pair that has none."""
        _Settings(top=top)
        asked = questions(self.graph, self.components, pairs)
        found = thread_map(lambda each: each.obstacle or self._ranking(each, top), asked)
        return _answers(self.graph.labels, list(zip(asked, found, strict=True)))

    def draw(self, nodes: pd.DataFrame) -> "Figure":
        """The pairs of an answer on the disk, each with its geodesic and its nodes."""
        from tasks.figures.path_nodes import path_nodes_figure

        return path_nodes_figure(self.map, nodes)

    @cached_property
    def map(self) -> AnyMap:
        """The map that was given, or else the one that `geodesic` ranks by."""
        evidence = Evidence(self.graph, self.missing, self.seed, 0, self.given_map)
        return compute(map_stage(evidence))

    def _ranking(self, question: Question, top: int) -> _Ranking | str:
        source, target = question.positions
        if self.graph.directed and not self.missing and not self._reaches(source, target):
            return "No path follows the links' direction, and no link is said to be missing."
        scores = self.scores(source, target)
        if self.components[source] > 0:
            scores[self.components != self.components[source]] = np.nan
        nodes = best_nodes(scores, top, stream(self.seed, "ties", source, target))
        if len(nodes) == 0:
            return f"The method {self.method} cannot place these ends, or finds no node between."
        best = scores[nodes]
        return nodes[:top], best[:top], self.calibration.probabilities(best)[:top]

    def _reaches(self, source: int, target: int) -> bool:
        return bool(np.isfinite(hops_from(replace(self.graph, weights=None), source)[target]))


def fit_paths(
    graph: GraphLike,
    method: Any = "completion",
    *,
    missing: float | None = None,
    network_map: AnyMap | None = None,
    seed: int = 0,
) -> PathFinder:
    """Fit a ranking method, and its probabilities, to an incomplete graph.

    `missing` is the share of the network's links that the graph lacks. By default it is that of
    `network_map`, if the map states one, and else 0.5. A node's `probability` is the chance that
    its path relevance in the complete network is above 0.05.

    >>> finder = fit_paths(graph)
    >>> finder.between("5392", "8875", top=10)
    """
    graph = read_graph(graph)
    given = None if network_map is None else map_for_graph(network_map, graph)
    if missing is None:
        missing = (given and ends(given)[0].missing) or DEFAULT_MISSING
    missing = _Settings(missing=missing).missing
    chosen = choose_method(method)
    scores = fit_method(chosen, graph, missing=missing, seed=seed, network_map=given)
    calibration = calibrate(chosen, graph, missing, seed)
    return PathFinder(graph, chosen, missing, seed, calibration, given, scores, graph.components())


def _answers(labels: pd.Index, found: list[tuple[Question, _Ranking | str]]) -> Answers:
    refused = [(each.source, each.target, why) for each, why in found if isinstance(why, str)]
    answered = [(each.positions, rows) for each, rows in found if not isinstance(rows, str)]
    counts = np.array([len(rows[0]) for _, rows in answered], int)
    pairs = np.array([pair for pair, _ in answered], int).reshape(-1, 2).repeat(counts, axis=0)
    nodes, scores, probabilities = (
        np.concatenate([np.empty(0, kind), *(rows[column] for _, rows in answered)])
        for column, kind in enumerate((int, float, float))
    )
    table = {
        "source": labels[pairs[:, 0]],
        "target": labels[pairs[:, 1]],
        "rank": np.arange(len(nodes)) - (counts.cumsum() - counts).repeat(counts) + 1,
        "node": labels[nodes],
        "score": scores,
        "probability": probabilities,
    }
    reasons = pd.DataFrame(refused, columns=["source", "target", "reason"])
    return Answers(pd.DataFrame(table), reasons)
