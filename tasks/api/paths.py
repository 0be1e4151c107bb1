"""The answer to a user's question: which nodes carry the paths between these two?"""

import logging
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from tasks.embedding.embedder import Hyperbolic
from tasks.geometry.map_files import MapLike, load_map
from tasks.geometry.sides import AnyMap, ends
from tasks.graph.graph import Graph
from tasks.graph.two_way import hops_from
from tasks.io.pairs import Pairs
from tasks.io.read import GraphLike
from tasks.paths.answers.calibration import Calibration, best_nodes, calibrate
from tasks.paths.answers.questions import Question, questions
from tasks.paths.method import Method, map_seed
from tasks.paths.ranking import choose_method, fit_method, make_map
from tasks.paths.relevance import read_for_hops
from tasks.paths.user_method import UserMethod
from tasks.support.errors import InputError
from tasks.support.options import Options, Rate
from tasks.support.randomness import stream
from tasks.support.threads import limit_threads, thread_map

if TYPE_CHECKING:
    from matplotlib.figure import Figure

log = logging.getLogger("geodesica")

DEFAULT_MISSING, DEFAULT_TOP = 0.5, 30
_Ranking = tuple[np.ndarray, np.ndarray, np.ndarray]


class _Settings(Options):
    missing: Rate | None = None
    seed: int = 0
    top: PositiveInt = 1


@dataclass(frozen=True, eq=False)
class Answers:
    nodes: pd.DataFrame
    """Columns `source, target, rank, node, score, probability`."""
    unanswered: pd.DataFrame
    """Columns `source, target, reason`."""
    finder: "PathFinder" = field(repr=False)

    def draw(self) -> "Figure":
        """The first six pairs on the disk, each with its geodesic and its nodes."""
        from tasks.figures.path_nodes import path_nodes_figure

        if self.nodes.empty:
            raise InputError("No pair has an answer, so there is nothing to draw.")
        return path_nodes_figure(self.finder.map, self.nodes)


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

    def between(
        self, source: Hashable, target: Hashable, *, top: int = DEFAULT_TOP
    ) -> pd.DataFrame:
        """One pair's best nodes. If the data cannot say, there are none, and a warning says why."""
        answers = self.answer([(source, target)], top=top)
        for reason in answers.unanswered["reason"]:
            log.warning(reason)
        return answers.nodes

    def answer(self, pairs: Pairs, *, top: int = DEFAULT_TOP) -> Answers:
        """The best nodes of each distinct pair, and the reason for each pair that has none."""
        top = _Settings(top=top).top
        asked = questions(self.graph, self.components, pairs)
        # A user's function may not be safe in threads, and seeding the global generators is not.
        with limit_threads(1 if isinstance(self.method, UserMethod) else None):
            found = thread_map(lambda each: each.obstacle or self._ranking(each, top), asked)
        return Answers(*_tables(self.graph.labels, list(zip(asked, found, strict=True))), self)

    @cached_property
    def map(self) -> AnyMap:
        """The map that the method ranks by, or the one given, or else a fresh one."""
        sources = self.method.map_sources(self.given_map) or [self.given_map or Hyperbolic()]
        return make_map(sources[0], self.graph, self.missing, map_seed(self.seed, 0))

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
    *,
    method: Any = "completion",
    missing: float | None = None,
    network_map: MapLike | None = None,
    seed: int = 0,
) -> PathFinder:
    """Fit a ranking method to an incomplete graph, to be asked about any number of pairs.

    `method` is a name, a dict with `name` and the method's options, or your own
    `function(graph, source, target)`. `missing` is the share of the network's links that the
    graph lacks: 0 if it is complete. By default it is that of `network_map`, if above 0, and else
    0.5. `network_map`, a map or its file, is used instead of embedding.

    The result has two methods, each with the option `top`, the number of nodes for a pair (30):

    - `between(source, target)` gives the columns `source, target, rank, node, score,
      probability`. Rank 1 is best. The score is the method's own, and higher is better. The
      probability is that of a path relevance above 0.05 in the complete network.
    - `answer(pairs)` takes a list, a table or a file of pairs. It gives that table as `.nodes`,
      the columns `source, target, reason` as `.unanswered`, and a picture by `.draw()`.

    >>> finder = fit_paths(graph, missing=0.3)
    >>> finder.between("5392", "8875", top=10)
    """
    chosen, settings = choose_method(method), _Settings(missing=missing, seed=seed)
    graph, missing, seed = read_for_hops(graph), settings.missing, settings.seed
    given = None if network_map is None else load_map(network_map, graph)
    if missing is None:
        missing = (given and ends(given)[0].missing) or DEFAULT_MISSING
        log.warning(
            f"Assuming that {missing:.0%} of the links are missing. Set 'missing' if you know "
            "better: 0 for a complete network."
        )
    scores = fit_method(chosen, graph, missing=missing, seed=seed, network_map=given)
    calibration = calibrate(chosen, graph, missing, seed)
    return PathFinder(graph, chosen, missing, seed, calibration, given, scores, graph.components())


def _tables(
    labels: pd.Index, found: list[tuple[Question, _Ranking | str]]
) -> tuple[pd.DataFrame, pd.DataFrame]:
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
    return pd.DataFrame(table), reasons
