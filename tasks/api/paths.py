"""The answer to a user's question: which nodes carry the paths between these two?"""

import logging
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from tasks.embedding.embedder import Hyperbolic
from tasks.geometry.map_files import MapLike, load_map
from tasks.geometry.sides import AnyMap, ends
from tasks.graph.graph import Graph
from tasks.graph.two_way import index_links
from tasks.io.pairs import Pairs
from tasks.io.read import GraphLike
from tasks.paths.answers.forecast import Calibration, Forecast, calibrate, forecast
from tasks.paths.answers.questions import Question, basis_of, questions
from tasks.paths.answers.routes import route_links
from tasks.paths.completion.method import Completion
from tasks.paths.completion.rates import highest_plausible_rate
from tasks.paths.lengths import Weights
from tasks.paths.method import Method, map_seed
from tasks.paths.ranking import choose_method, fit_ranker, make_map
from tasks.paths.trials import Trials, draw_trials
from tasks.paths.user_method import UserMethod
from tasks.support.errors import InputError, option
from tasks.support.options import Rate
from tasks.support.threads import limit_threads, thread_map

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from tasks.figures.explorer.page import Page

log = logging.getLogger("geodesica")

DEFAULT_TOP = 30
_WEAK_BASES = {
    "apart": "no observed path joins the ends, so the answer rests on guessed links",
    "one-end": "one end has no link, so the answer is the other end's average over partners",
    "no-end": "neither end has a link, so the answer is the average over all pairs",
}


class _Settings(Weights):
    random_loss: bool = False
    missing: Rate | None = None
    seed: int = 0
    top: PositiveInt = 1


@dataclass(frozen=True, eq=False)
class Answers:
    nodes: pd.DataFrame
    """Columns `source, target, rank, node, score, probability, low, high, basis`."""
    unanswered: pd.DataFrame
    """Columns `source, target, reason`."""
    finder: "PathFinder" = field(repr=False)

    def draw(self) -> "Figure":
        """The first six pairs on the disk, each with its geodesic, its nodes and some routes."""
        from tasks.figures.path_nodes import MOST_PAIRS, path_nodes_figure

        pairs = self._with_routes(MOST_PAIRS)
        return path_nodes_figure(self.finder.map, pairs)

    def explore(self) -> "Page":
        """The map as `geodesica.explore` shows it, with the first 200 pairs' answers."""
        from tasks.figures.explorer.findings import MOST_PAIRS, pair_finding
        from tasks.figures.explorer.page import map_page

        found = [pair_finding(*each) for each in self._with_routes(MOST_PAIRS)]
        title = f"Paths for {len(found)} of {(self.nodes['rank'] == 1).sum():,} answered pairs"
        return map_page(self.finder.graph, self.finder.map, title, findings=found)

    def _with_routes(self, most: int) -> list[tuple[pd.DataFrame, pd.DataFrame]]:
        if self.nodes.empty:
            raise InputError("No pair has an answer, so there is nothing to draw.")
        graph, fitted = self.finder.graph, self.finder.ranker["fitted"]
        pairs = islice(self.nodes.groupby(["source", "target"], sort=False), most)
        links = partial(route_links, graph, draw_trials(graph), fitted)
        return [(rows, links(pair, rows["node"])) for pair, rows in pairs]


@dataclass(frozen=True, eq=False)
class PathFinder:
    """A method fitted to one observed graph. Make it with `fit_paths`, then ask it many times."""

    graph: Graph
    method: Method
    missing: float
    seed: int
    calibration: Calibration = field(repr=False)
    given_map: AnyMap | None = field(repr=False)
    ranker: dict[str, Any] = field(repr=False)
    observed: Trials = field(repr=False)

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
        asked = questions(self.graph, pairs)
        linked = self.graph.degrees + self.graph.reversed().degrees > 0
        # A user's function may not be safe in threads, and seeding the global generators is not.
        with limit_threads(1 if isinstance(self.method, UserMethod) else None):
            found = thread_map(
                lambda each: each.obstacle or self._best(each, top, linked), asked, "Ranking"
            )
        nodes, unanswered = _tables(self.graph.labels, list(zip(asked, found, strict=True)))
        bases = nodes.loc[nodes["rank"] == 1, "basis"]
        for basis, meaning in _WEAK_BASES.items():
            if count := np.sum(bases == basis):
                which = "this pair" if len(asked) == 1 else f"{count:,} of {len(asked):,} pairs"
                log.warning(f"For {which} {meaning} (basis {basis!r}).")
        return Answers(nodes, unanswered, self)

    @cached_property
    def map(self) -> AnyMap:
        """The map that the method ranks by, or the one given, or else a fresh one."""
        sources = self.method.map_sources(self.given_map) or [self.given_map or Hyperbolic()]
        return make_map(sources[0], self.graph, self.missing, map_seed(self.seed, 0))

    def _best(self, question: Question, top: int, linked: np.ndarray) -> tuple[Forecast, str] | str:
        source, target = question.positions
        basis = basis_of(self.observed, source, target, linked)
        if basis != "joined" and not self.missing:
            way = "follows the links' direction" if self.graph.directed else "joins the ends"
            return f"No path {way}, and no link is said to be missing."
        best = forecast(source, target, top, self.calibration, **self.ranker)
        if len(best.node) == 0:
            other = "" if isinstance(self.method, Completion) else " Try the method completion."
            return f"The method {self.method} ranks no node for these ends.{other}"
        return best, basis


def fit_paths(
    graph: GraphLike,
    *,
    method: Any = "completion",
    missing: float | None = None,
    random_loss: bool = False,
    older: GraphLike | None = None,
    network_map: MapLike | None = None,
    strengths: bool = False,
    hops: bool = False,
    seed: int = 0,
) -> PathFinder:
    """Fit a ranking method to an incomplete graph, to be asked about any number of pairs.

    `method` is a name, a dict with `name` and the method's options, or your own
    `function(graph, source, target)`. `missing` is the share of the network's links that the
    graph lacks: 0 if it is complete. By default it is that of `network_map`, if above 0, and else
    every plausible rate is weighed. `random_loss` says that every link was as likely to go
    missing. `older`, an earlier version of the network, teaches the probabilities what real losses
    are like. `network_map`, a map or its file, is used instead of embedding. Weights are lengths,
    unless `strengths` or `hops` is set, as for `path_relevance`.

    The result has two methods, each with the option `top`, the number of nodes for a pair (30):

    - `between(source, target)` gives the columns `source, target, rank, node, score,
      probability, low, high, basis`. Rank 1 is best. The score is the method's own, and higher is
      better. The probability is that, in the complete network, the node is on a shortest path or
      has a path relevance above 0.05. It runs from `low` to `high` over the rates that were
      weighed. `basis` is `joined` if an observed path joins the ends, and else `apart`,
      `one-end` or `no-end`, by how many of them have a link.
    - `answer(pairs)` takes a list, a table or a file of pairs. It gives that table as `.nodes`,
      the columns `source, target, reason` as `.unanswered`, a picture by `.draw()` and a page by
      `.explore()`.

    >>> finder = fit_paths(graph, missing=0.3)
    >>> finder.between("5392", "8875", top=10)
    """
    chosen = choose_method(method)
    given = _Settings(
        missing=missing, random_loss=random_loss, strengths=strengths, hops=hops, seed=seed
    )
    graph, earlier = given.read(graph), None if older is None else given.read(older)
    ready = None if network_map is None else load_map(network_map, graph)
    chosen, rate = _told(chosen, given, graph, (ready and ends(ready)[0].missing) or None)
    calibration = calibrate(chosen, graph, rate, given.seed, earlier)
    ranker = fit_ranker(chosen, graph, rate, given.seed, ready)
    observed = draw_trials(replace(graph, weights=None))
    return PathFinder(graph, chosen, rate, given.seed, calibration, ready, ranker, observed)


def _told(
    method: Method, given: _Settings, graph: Graph, of_map: float | None
) -> tuple[Method, float]:
    """The method with what is known of the losses, and the one rate that stands for them."""
    own = method.missing if isinstance(method, Completion) else None
    rate = next((each for each in (own, given.missing, of_map) if each is not None), "unknown")
    if given.random_loss and rate == "unknown":
        raise InputError(f"{option('random_loss')} needs the rate: add {option('missing', 'Q')}.")
    if isinstance(method, Completion):
        random = given.random_loss or method.random_loss
        told = {"missing": rate, "random_loss": random, "label": str(method)}
        method = method.model_copy(update=told)
    if not isinstance(rate, str):
        if own is None and given.missing is None:
            log.warning(f"Taking the map's word that {rate:.0%} of the links are missing.")
        return method, rate
    highest = highest_plausible_rate(index_links(graph))
    assumed = (
        f"Weighing every share of missing links from 0 to {highest:.0%}"
        if isinstance(method, Completion)
        else f"Assuming that {highest / 2:.0%} of the links are missing"
    )
    log.warning(f"{assumed}. Give {option('missing')} if you know it: 0 for a complete network.")
    return method, highest / 2


def _tables(
    labels: pd.Index, found: list[tuple[Question, tuple[Forecast, str] | str]]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    refused = [(each.source, each.target, why) for each, why in found if isinstance(why, str)]
    answered = [(each.positions, *best) for each, best in found if not isinstance(best, str)]
    counts = np.array([len(best.node) for _, best, _ in answered], int)
    pairs = np.array([pair for pair, _, _ in answered], int).reshape(-1, 2).repeat(counts, axis=0)
    nodes, *numbers = np.hstack([np.empty((5, 0)), *(best for _, best, _ in answered)])
    table = {
        "source": labels[pairs[:, 0]],
        "target": labels[pairs[:, 1]],
        "rank": np.arange(len(nodes)) - (counts.cumsum() - counts).repeat(counts) + 1,
        "node": labels[nodes.astype(int)],
        **dict(zip(Forecast._fields[1:], numbers, strict=True)),
        "basis": np.array([basis for _, _, basis in answered], str).repeat(counts),
    }
    reasons = pd.DataFrame(refused, columns=["source", "target", "reason"])
    return pd.DataFrame(table), reasons
