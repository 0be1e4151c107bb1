"""Guesses at the unseen links: how many each node lacks, and where they lead.

Some are drawn from a map, where near nodes link. The others close observed triangles and squares.
A guessed link borrows its length from an observed one.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from tasks.geometry.hyperbolic import natural_radius
from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sampling import LinkDraws, sample_unseen_links
from tasks.geometry.sides import AnyMap, ends, sides, with_sides
from tasks.graph.graph import Graph
from tasks.graph.search import TwoWay, distances_from
from tasks.support.randomness import stream

Links: TypeAlias = tuple[np.ndarray, np.ndarray]

# Shares of the unseen links that each kind of guess supplies. The map's is far below 1, because
# a guessed link is usually wrong, and a wrong long one is a shortcut that hides the observed paths.
_GEOMETRIC, _TRIANGLES, _SQUARES = 0.35, 0.3, 0.4
# A wrong link at a hub does the most harm, so hubs get a little less than their share.
_HUB_DISCOUNT = 0.2
# Few observed walks cannot stand for many unseen links.
_MOST_CLOSURE = 2.5
# Under a power law, a node with k seen links has about k - 0.6 in its next sample.
_REGRESSION, _PRIOR_VARIANCE = 0.6, 0.1
_MOST_ODDS = 19.0
# A map is surer of itself than it should be: warm it, and let each node's reach vary.
_WARMING, _REACH_SPREAD, _HOTTEST = 0.2, 0.7, 0.95
# Drawing twice the links and keeping half gives them about their true lengths.
_KEEP = 0.5
_ROUNDS, _PILOT_DRAWS, _PILOT_LINKS = 4, 16, 30_000
_LANDMARKS, _LENDING_SHARE, _MOST_LENDERS = 12, 0.1, 20_000
_NEIGHBOURHOOD, _USUAL = 0.05, 0.9


def guesser(
    graph: TwoWay, missing: float, maps: list[AnyMap], closure: bool, seed: int
) -> Callable[[int], list[Links]]:
    """A function from a network's number to the links that are added to it."""
    observed = graph.forward
    each_side = (observed, graph.backward) if observed.directed else (observed,)
    degrees = np.array([side.degrees for side in each_side])
    expected = unseen_degrees(graph, missing)
    if not expected.sum(axis=1).all():
        return lambda _: []
    wanted = expected / (degrees + 1.0) ** _HUB_DISCOUNT
    wanted *= _GEOMETRIC * expected.sum() / wanted.sum()
    unseen = observed.link_count * min(odds_of(missing), _MOST_CLOSURE)
    models = [link_model(observed, degrees, each, missing) for each in maps]
    shift = fit_shift(models[0], wanted, stream(seed, "reach")) if models else np.empty(0)

    def guess(number: int) -> list[Links]:
        rng = stream(seed, "unseen links", number)
        if models:
            links = [models[number % len(models)].links(shift, rng)]
        else:
            links = [by_degree(wanted, rng.poisson(wanted.sum() / 2), rng)]
        if closure:
            links.append(closing_triangles(graph, rng.poisson(_TRIANGLES * unseen), rng))
            links.append(closing_squares(graph, rng.poisson(_SQUARES * unseen), rng))
        if closure and observed.directed:
            links.append(returning(graph, missing, rng))
        return links

    return guess


def odds_of(missing: float) -> float:
    """Unseen links per seen one. Past 95% missing, more of them would only cost memory."""
    return min(missing / (1 - missing), _MOST_ODDS)


def unseen_degrees(graph: TwoWay, missing: float) -> np.ndarray:
    """Expected unseen links to other nodes that have a link: a row, or an out- and an in-row.

    A node with no link at all gets none, so it does not matter whether a file lists it.
    """
    seen = np.array([graph.forward.degrees, graph.backward.degrees])
    linked = seen.any(axis=0)
    expected = np.zeros(seen.shape)
    for side, degrees in enumerate(seen):
        expected[side, linked] = next_sample(degrees[linked])
        # A node whose only link this is would have been invisible without it.
        other = seen[1 - side] if graph.forward.directed else 0
        idle = linked & (degrees == 0)
        expected[side, idle] = np.sum((degrees == 1) & (other > 0)) / max(idle.sum(), 1)
    # Links to invisible nodes lead nowhere, and are left out at both ends.
    visible = expected.sum(axis=1) / max(seen[0].sum(), 1)
    expected *= visible[::-1, None] * odds_of(missing)
    return expected if graph.forward.directed else expected[:1]


def next_sample(degrees: np.ndarray) -> np.ndarray:
    """Each node's expected links in a second, disjoint sample of the same size.

    If N(k) nodes show k links, Robbins's formula gives `(k + 1) N(k + 1) / N(k)`, whatever the
    distribution of the true degrees. Where N(k) is small, it gives way to a power law's value.
    """
    counts = np.bincount(degrees, minlength=degrees.max(initial=0) + 2)
    robbins = (degrees + 1) * counts[degrees + 1] / counts[degrees]
    trust = _PRIOR_VARIANCE / (_PRIOR_VARIANCE + 2 * (degrees + 1.0) ** 2 / counts[degrees])
    return trust * robbins + (1 - trust) * np.maximum(degrees - _REGRESSION, 0)


@dataclass(frozen=True, eq=False)
class LinkModel:
    """Arrays have a row for each side of the map."""

    graph: Graph
    missing: float
    degrees: np.ndarray
    log_reach: np.ndarray
    """NaN for a node without links."""
    theta: np.ndarray
    """NaN outside the map. Such nodes get a new angle in each draw, one for a whole fragment."""
    fragments: np.ndarray
    temperature: float

    def draw(self, shift: np.ndarray, rng: np.random.Generator, draws: int = 1) -> LinkDraws:
        """Unseen links, after `shift` is added to the log-reaches."""
        spread = _REACH_SPREAD / np.sqrt(self.degrees + 1)
        log_reach = self.log_reach + shift + rng.normal(-(spread**2) / 2, spread)
        count = self.graph.node_count
        anywhere = rng.uniform(0, 2 * np.pi, count)[self.fragments]
        anywhere = anywhere + 4 * rng.normal(size=count) * np.exp(2 * self.log_reach)
        theta = np.where(np.isnan(self.theta), anywhere, self.theta)
        radius = natural_radius(log_reach, self.temperature)
        drawn = with_sides(
            HyperbolicMap(self.graph.labels, radius / 2 - 2 * row, angles, radius, self.temperature)
            for row, angles in zip(log_reach, theta, strict=True)
        )
        seed = int(rng.integers(2**62))
        return sample_unseen_links(drawn, self.graph, self.missing, seed, draws=draws, keep=_KEEP)

    def links(self, shift: np.ndarray, rng: np.random.Generator) -> Links:
        drawn = self.draw(shift, rng)
        return drawn.sources, drawn.targets


def link_model(graph: Graph, degrees: np.ndarray, network_map: AnyMap, missing: float) -> LinkModel:
    """The map's model, extended to every node that has a link."""
    log_reach = np.array([side.log_reach() for side in sides(network_map).values()])
    theta = np.array([side.theta for side in sides(network_map).values()])
    size = np.log(np.maximum(degrees, 0.3))
    usual = np.nanmedian(log_reach - size)
    log_reach = np.where(np.isnan(log_reach), usual + size, log_reach)
    log_reach[:, ~degrees.any(axis=0)] = np.nan
    temperature = min(ends(network_map)[0].temperature, _HOTTEST)
    temperature += _WARMING * (1 - temperature)
    return LinkModel(graph, missing, degrees, log_reach, theta, graph.components(), temperature)


def fit_shift(model: LinkModel, wanted: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """What to add to each log-reach so that nodes draw `wanted` links.

    Nodes of one side and degree, on or off the map, share a shift, so the map keeps its say.
    """
    side = np.arange(len(wanted))[:, None]
    kinds = np.unique(4 * model.degrees + 2 * np.isnan(model.theta) + side, return_inverse=True)[1]
    goal = np.bincount(kinds.ravel(), wanted.ravel())
    draws = int(np.clip(_PILOT_LINKS / wanted.sum(), 2, _PILOT_DRAWS))
    shift = np.zeros(wanted.shape)
    for _ in range(_ROUNDS):
        pilot = model.draw(shift, rng, draws)
        weights = np.bitwise_count(pilot.words) / draws
        drawn = sum(
            np.bincount(row[nodes], weights, len(goal))
            for row, nodes in ((kinds[0], pilot.sources), (kinds[-1], pilot.targets))
        )
        error = np.log((goal + 3 / draws) / (drawn + 3 / draws))[kinds]
        # A link has two ends, so each makes up for half of the error that all share.
        shift += error - np.average(error, weights=wanted) / 2
    return shift


def by_degree(expected: np.ndarray, count: int, rng: np.random.Generator) -> Links:
    """Each end on its own, in proportion to its expected unseen links."""
    return _choose(expected[0], count, rng), rng.permutation(_choose(expected[-1], count, rng))


def closing_triangles(graph: TwoWay, count: int, rng: np.random.Generator) -> Links:
    """Links u → v beside observed walks u → c → v. A walk counts less the busier c is."""
    outward, inward = graph.forward.degrees, graph.backward.degrees
    walks = outward * (inward if graph.forward.directed else inward - 1)
    middle = _choose(walks / np.maximum(graph.degrees(), 1), count, rng)
    return _step(graph.backward, middle, rng), _step(graph.forward, middle, rng)


def closing_squares(graph: TwoWay, count: int, rng: np.random.Generator) -> Links:
    """Links u → v where u → a ← b → v: u shares a partner with b, so it may share another."""
    tails, heads = graph.forward.links()
    outward, inward = graph.forward.degrees[tails], graph.backward.degrees[heads]
    weights = (outward - 1) * (inward - 1) / (outward * inward)
    middle = _choose(weights, count, rng)
    return _step(graph.backward, heads[middle], rng), _step(graph.forward, tails[middle], rng)


def returning(graph: TwoWay, missing: float, rng: np.random.Generator) -> Links:
    """The reverses of a directed graph's links, as often as its reciprocity suggests."""
    ahead, back = (side.to_scipy(weighted=False) for side in (graph.forward, graph.backward))
    mutual = ahead.multiply(back).nnz
    seen = mutual / graph.forward.link_count
    unseen = min(seen / (1 - missing), 1.0) - seen
    tails, heads = graph.forward.links()
    drawn = rng.random(len(tails)) * (1 - seen) < unseen
    return heads[drawn], tails[drawn]


def _choose(weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Ascending positions, drawn in proportion to the weights; none if all are 0."""
    total = np.cumsum(weights)
    marks = np.sort(rng.random(count if total[-1] > 0 else 0)) * total[-1]
    return np.searchsorted(total, marks, side="right")


def _step(graph: Graph, nodes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return graph.indices[rng.integers(graph.indptr[nodes], graph.indptr[nodes + 1])]


@dataclass(frozen=True, eq=False)
class Lenders:
    distances: np.ndarray
    """From each landmark, in the graph without the lending links."""
    spans: np.ndarray
    """Rising, with NaN for the lenders whose ends no landmark reaches."""
    lengths: np.ndarray

    def lend(self, tails: np.ndarray, heads: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        spans, known = _spans(self.distances, tails, heads), np.isfinite(self.spans).sum()
        width = max(_NEIGHBOURHOOD * known, 1)
        place = np.searchsorted(self.spans[:known], spans).clip(width, max(known - width, width))
        near = (place + rng.uniform(-width, width, len(spans))).astype(int)
        anywhere = rng.integers(known * (known < len(self.spans)), len(self.spans), len(spans))
        chosen = np.where(np.isnan(spans), anywhere, near.clip(0, max(known - 1, 0)))
        # Where the ends lie further apart than those of nearly all lenders, the rest is added.
        usual = self.spans[int(_USUAL * known)]
        return self.lengths[chosen] + np.fmax(spans - usual, 0)


def choose_lenders(graph: Graph, rng: np.random.Generator) -> Lenders:
    """Set some links aside, so that their ends are measured as those of an unseen link are."""
    graph = graph.undirected()
    count = int(np.clip(_LENDING_SHARE * graph.link_count, 1, _MOST_LENDERS))
    lending = rng.permutation(graph.link_count) < count
    rest = graph.keep_links(~lending)
    landmarks = rng.choice(rest.largest_component(), _LANDMARKS)
    distances = distances_from(rest, np.zeros(rest.node_count, bool), landmarks)
    distances[np.isinf(distances)] = np.nan
    spans = _spans(distances, *(ends[lending] for ends in graph.links()))
    order = np.argsort(spans)
    return Lenders(distances, spans[order], np.asarray(graph.link_weights())[lending][order])


def _spans(distances: np.ndarray, tails: np.ndarray, heads: np.ndarray) -> np.ndarray:
    """How far apart the ends are at least, by the triangle inequality."""
    spans = np.zeros(len(tails))
    for row in distances:
        spans = np.maximum(spans, np.abs(row[tails] - row[heads]))
    return spans
