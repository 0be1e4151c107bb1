"""The answer to a user's question: which nodes carry the paths between these two?"""

import logging
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from tasks.embedding.embedder import Hyperbolic
from tasks.geometry.map_files import MapLike, load_map
from tasks.geometry.sides import AnyMap, ends
from tasks.graph.graph import Graph, find_labels, unknown_node
from tasks.graph.search import index_links
from tasks.io.graphml import save_subnetwork
from tasks.io.lengths import Meaning, as_lengths, meaning_of, usable_links
from tasks.io.pairs import Pairs, listed_pairs
from tasks.io.read import GraphLike, read_graph
from tasks.paths.answers.forecast import Calibration, Forecast, calibrate, forecast
from tasks.paths.answers.routes import likely_routes
from tasks.paths.completion.method import Completing, Completion
from tasks.paths.losses import highest_plausible_rate
from tasks.paths.method import Method, map_seed
from tasks.paths.options import DEFAULT_TOP, PathOptions
from tasks.paths.ranking import choose_method, fit_ranker, make_map
from tasks.paths.relevance import say_linked
from tasks.paths.trials import Trials, draw_trials
from tasks.paths.user_method import UserMethod
from tasks.support.errors import InputError, option
from tasks.support.feature import feature
from tasks.support.options import Options
from tasks.support.threads import limit_threads, thread_map

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from tasks.figures.explorer.page import Page

log = logging.getLogger("geodesica")

_ROUTE_COLUMNS = {
    "source": int, "target": int, "route": int, "support": float,
    "step": int, "from_node": int, "to_node": int, "link": str,
}  # fmt: skip
_WEAK_BASES = {
    "apart": "no observed path joins the ends, so the answer rests on guessed links",
    "one-end": "one end has no link, so the answer is the other end's average over partners",
    "no-end": "neither end has a link, so the answer is the average over all pairs",
}

# Looking for close matches reads every label, so a batch full of unknown ones gets only a few.
_MOST_SUGGESTIONS = 10


@dataclass(frozen=True)
class Question:
    source: Hashable
    target: Hashable
    positions: tuple[int, int]
    obstacle: str | None
    """A sentence that says why there is no answer."""


class _Asked(Options):
    top: PositiveInt


@dataclass(frozen=True, eq=False)
class Answers:
    nodes: pd.DataFrame
    """Each pair's best nodes, in the columns that `fit_paths` describes."""
    unanswered: pd.DataFrame
    """Columns `source, target, reason`."""
    finder: "PathFinder" = field(repr=False)

    @cached_property
    def routes(self) -> pd.DataFrame:
        """A row for each link of each pair's likeliest routes, as `fit_paths` describes."""
        return self._routes_of(self.nodes)

    def write_graphml(self, path: str | Path) -> None:
        """The ends, the nodes and the routes with all observed links among them, for Cytoscape.

        A node or link of several answers has the figures of the one where it is likeliest.
        """
        pairs = self.nodes[["source", "target"]].drop_duplicates()
        ends = pairs.melt(var_name="role", value_name="node")
        best = self.nodes.sort_values("probability", ascending=False, kind="stable")
        best = best[["node", "rank", "score", "probability", "low", "high"]].astype(
            {"rank": "Int64"}
        )
        links = self.routes.sort_values("support", ascending=False, kind="stable")
        links = links[["from_node", "to_node", "route", "support"]]
        save_subnetwork(
            self.finder.as_read,
            path,
            pd.concat([ends, best.assign(role="path node")]),
            links.rename(columns={"from_node": "source", "to_node": "target"}),
        )

    def draw(self) -> "Figure":
        """The first six pairs with their routes, each on a line of its own."""
        from tasks.figures.path_nodes import MOST_PAIRS, routes_figure

        return routes_figure(self._with_routes(MOST_PAIRS))

    def explore(self) -> "Page":
        """The map as `geodesica.explore` shows it, with the first 200 pairs' answers."""
        from tasks.figures.explorer.findings import MOST_PAIRS, pair_finding
        from tasks.figures.explorer.page import map_page

        found = [pair_finding(*each) for each in self._with_routes(MOST_PAIRS)]
        title = f"Paths for {len(found)} of {(self.nodes['rank'] == 1).sum():,} answered pairs"
        finder = self.finder
        return map_page(finder.as_read, finder.map, title, findings=found, meaning=finder.meaning)

    def _with_routes(self, most: int) -> list[tuple[pd.DataFrame, pd.DataFrame]]:
        if self.nodes.empty:
            raise InputError("No pair has an answer, so there is nothing to draw.")
        pairs = islice(self.nodes.groupby(["source", "target"], sort=False), most)
        return [(rows, self._routes_of(rows)) for _, rows in pairs]

    def _routes_of(self, nodes: pd.DataFrame) -> pd.DataFrame:
        finder, graph, rows = self.finder, self.finder.as_read, []
        for pair, best in nodes.groupby(["source", "target"], sort=False):
            source, target = graph.positions(pair).tolist()
            listed, fitted = graph.positions(best["node"]), finder.ranker["fitted"]
            found = likely_routes(finder.observed, fitted, source, target, listed)
            for number, (route, support) in enumerate(found.items(), 1):
                about = source, target, number, support * best["chance_joined"].iloc[0]
                for step, link in enumerate(pairwise(route), 1):
                    kind = "observed" if finder.observed.links(*link) else "guessed"
                    rows.append((*about, step, *link, kind))
        table = pd.DataFrame(rows, columns=list(_ROUTE_COLUMNS)).astype(_ROUTE_COLUMNS)
        if graph.weights is not None and rows:
            weights = graph.to_scipy()[table["from_node"].to_numpy(), table["to_node"].to_numpy()]
            table["weight"] = np.where(table["link"] == "observed", weights, np.nan)
        named = ("source", "target", "from_node", "to_node")
        return table.assign(**{name: graph.labels[table[name]] for name in named})


@dataclass(frozen=True, eq=False)
class PathFinder:
    """A method fitted to one observed graph. Make it with `fit_paths`, then ask it many times."""

    graph: Graph
    """With lengths for weights, if any."""
    as_read: Graph = field(repr=False)
    """The same links, with the user's own weights."""
    meaning: Meaning
    method: Method
    missing: float
    seed: int
    calibration: Calibration = field(repr=False)
    given_map: AnyMap | None = field(repr=False)
    ranker: dict[str, Any] = field(repr=False)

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
        top = _Asked(top=top).top
        asked = questions(self.graph, pairs)
        has_link = self.graph.degrees + self.graph.reversed().degrees > 0
        # A user's function may not be safe in threads, and seeding the global generators is not.
        with limit_threads(1 if isinstance(self.method, UserMethod) else None):
            found = thread_map(
                lambda each: each.obstacle or self._best(each, top, has_link), asked, "Ranking"
            )
        direct = [
            not each.obstacle and self.calibration.observed.links(*each.positions) for each in asked
        ]
        nodes, unanswered = _tables(self.graph.labels, list(zip(asked, direct, found, strict=True)))
        say_linked(direct)
        _say_weak_bases(nodes[nodes["rank"] == 1], len(asked))
        return Answers(nodes, unanswered, self)

    @cached_property
    def observed(self) -> Trials:
        """The observed links, for searches."""
        return draw_trials(self.graph)

    @cached_property
    def map(self) -> AnyMap:
        """The map that the method ranks by, or the one given, or else a fresh one."""
        sources = self.method.map_sources(self.given_map) or [self.given_map or Hyperbolic()]
        return make_map(sources[0], self.graph, self.missing, map_seed(self.seed, 0))

    def _best(
        self, question: Question, top: int, has_link: np.ndarray
    ) -> tuple[Forecast, str] | str:
        source, target = question.positions
        basis = basis_of(self.calibration.observed, source, target, has_link)
        if basis != "joined" and not self.missing:
            way = "follows the links' direction" if self.graph.directed else "joins the ends"
            return f"No path {way}, and no link is said to be missing."
        best = forecast(source, target, top, self.calibration, **self.ranker)
        if len(best.node) == 0:
            other = "" if isinstance(self.method, Completion) else " Try the method completion."
            return f"The method {self.method} ranks no node for these ends.{other}"
        return best, basis


@feature
def fit_paths(
    graph: GraphLike,
    *,
    older: GraphLike | None = None,
    network_map: MapLike | None = None,
    options: PathOptions,
) -> PathFinder:
    """Fit a ranking method to an incomplete graph, to be asked about any number of pairs.

    `method` may also be a dict, or your own `function(graph, source, target)`. `missing` is by
    default that of `network_map`, if above 0. `older`, an earlier version of the network, teaches
    the probabilities what real losses are like. `network_map`, a map or its file, is used instead
    of embedding. Weights are read as for `path_relevance`.

    The result has two methods, each with the option `top`, the number of nodes for a pair (30):

    - `between(source, target)` gives the columns `source, target, rank, node, score,
      probability, low, high, basis, linked, chance_joined`. Rank 1 is best. The score is the
      method's own, and higher is better. The probability is that, in the complete network, the
      node is on a shortest path or has a path relevance above 0.05. It runs from `low` to `high`
      over the rates that were weighed. `basis` is `joined` if an observed path joins the ends, and
      else `apart`, `one-end` or `no-end`, by how many of them have a link. `linked` says that
      they are neighbours. `chance_joined` is the chance that the complete network has any path
      between them, and no probability exceeds it.
    - `answer(pairs)` takes a list, a table or a file of pairs. It gives that table as `.nodes`,
      and the columns `source, target, reason` as `.unanswered`. `.routes` has up to eight routes
      a pair, with a row for each link: `source, target, route, support, step, from_node, to_node,
      link` and any `weight`. `link` is `observed` or `guessed`. `support` is the share of the
      completed networks in which no way through the listed nodes is shorter, times
      `chance_joined`. `.draw()` gives a picture, `.explore()` a page, and `.write_graphml(path)`
      a subnetwork.

    >>> finder = fit_paths(graph, missing=0.3)
    >>> finder.between("5392", "8875", top=10)
    """
    chosen, seed, graph = choose_method(options.method), options.seed, read_graph(graph)
    meaning = meaning_of(graph, options.stated)
    as_read, graph = usable_links(graph, meaning), as_lengths(graph, meaning)
    earlier = None if older is None else as_lengths(read_graph(older), meaning)
    ready = None if network_map is None else load_map(network_map, graph)
    of_map = (ready and ends(ready)[0].missing) or None
    chosen, rate = _told(chosen, options, graph, of_map)
    rate_known = options.missing is not None or of_map is not None
    calibration = calibrate(chosen, graph, rate, seed, earlier, rate_known)
    ranker = fit_ranker(chosen, graph, rate, seed, ready)
    return PathFinder(graph, as_read, meaning, chosen, rate, seed, calibration, ready, ranker)


def _told(
    method: Method, given: PathOptions, graph: Graph, of_map: float | None
) -> tuple[Method, float]:
    """The method with what is known of the losses, and the one rate that stands for them."""
    own = method.missing if isinstance(method, Completing) else None
    rate = next((each for each in (own, given.missing, of_map) if each is not None), "unknown")
    if given.random_loss and rate == "unknown":
        raise InputError(f"{option('random_loss')} needs the rate: add {option('missing', 'Q')}.")
    if isinstance(method, Completing):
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
        if isinstance(method, Completing)
        else f"Assuming that {highest / 2:.0%} of the links are missing"
    )
    log.warning(f"{assumed}. Give {option('missing')} if you know it: 0 for a complete network.")
    return method, highest / 2


def _say_weak_bases(firsts: pd.DataFrame, asked: int) -> None:
    """From the first row of each answer."""
    for basis, meaning in _WEAK_BASES.items():
        if len(chances := firsts.loc[firsts["basis"] == basis, "chance_joined"]):
            which = "this pair" if asked == 1 else f"{len(chances):,} of {asked:,} pairs"
            chance = f"{chances.mean():.2g}{' on average' if len(chances) > 1 else ''}"
            log.warning(
                f"For {which} {meaning} (basis {basis!r}). The chance that the complete network "
                f"joins them at all is {chance}."
            )


def _tables(
    labels: pd.Index, found: list[tuple[Question, bool, tuple[Forecast, str] | str]]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """From each question, whether its ends are linked, and its answer or the reason for none."""
    refused = [(each.source, each.target, why) for each, _, why in found if isinstance(why, str)]
    answered = [
        (each.positions, linked, *best) for each, linked, best in found if not isinstance(best, str)
    ]
    positions, linked, forecasts, bases = zip(*answered, strict=True) if answered else [()] * 4
    counts = np.array([len(best.node) for best in forecasts], int)
    pairs = np.array(positions, int).reshape(-1, 2).repeat(counts, axis=0)
    nodes, *numbers, joined = np.hstack([np.empty((len(Forecast._fields), 0)), *forecasts])
    table = {
        "source": labels[pairs[:, 0]],
        "target": labels[pairs[:, 1]],
        "rank": np.arange(len(nodes)) - (counts.cumsum() - counts).repeat(counts) + 1,
        "node": labels[nodes.astype(int)],
        **dict(zip(Forecast._fields[1:-1], numbers, strict=True)),
        "basis": np.array(bases, str).repeat(counts),
        "linked": np.array(linked, bool).repeat(counts),
        "chance_joined": joined,
    }
    reasons = pd.DataFrame(refused, columns=["source", "target", "reason"])
    return pd.DataFrame(table), reasons


def basis_of(observed: Trials, source: int, target: int, has_link: np.ndarray) -> str:
    """What an answer rests on, from most to least: `joined`, `apart`, `one-end` or `no-end`."""
    if has_link[source] and has_link[target]:
        return "joined" if observed.joins(source, target) else "apart"
    return "one-end" if has_link[source] or has_link[target] else "no-end"


def answerable(graph: Graph, pairs: Pairs) -> list[tuple[Hashable, Hashable]]:
    """The pairs as a list. If every one has an unknown label, that is an error."""
    listed = listed_pairs(pairs)
    ends = [end for pair in listed for end in pair]
    unknown = find_labels(ends, graph.labels) < 0
    if listed and unknown.reshape(-1, 2).any(axis=1).all():
        raise InputError(unknown_node(ends[unknown.argmax()], graph.labels))
    return listed


def questions(graph: Graph, pairs: Pairs) -> list[Question]:
    """Each distinct pair once, in order."""
    listed = answerable(graph, pairs)
    ends = [end for pair in listed for end in pair]
    found = find_labels(ends, graph.labels)
    unknown = list(dict.fromkeys(ends[place] for place in np.flatnonzero(found < 0)))
    absent = {label: f"There is no node {label!r}." for label in unknown}
    absent |= {label: unknown_node(label, graph.labels) for label in unknown[:_MOST_SUGGESTIONS]}
    asked = {}
    for given, (source, target) in zip(listed, found.reshape(-1, 2).tolist(), strict=True):
        obstacle: str | None
        if min(source, target) < 0:
            names, obstacle = (given[0], given[1]), absent[given[0] if source < 0 else given[1]]
        else:
            names = graph.labels[source], graph.labels[target]
            obstacle = "The two ends are the same node." if source == target else None
        asked[names] = Question(*names, (source, target), obstacle)
    return list(asked.values())
