"""What the observed links say of the lost ones: how many at most, and whether they join a pair.

The chance that they do comes from losing links once more. If a share q is lost at random, each
link that would rejoin two parts is missing `q / (1 - q)` times as often as it is present. The
parts that a small further loss breaks off therefore show how many of the parts that are apart
now were broken off too. This is Robbins's formula, for components instead of degrees.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, softmax

from tasks.graph.graph import Graph
from tasks.graph.search import TwoWay, index_links
from tasks.paths.trials import Trials, draw_trials
from tasks.support.arrays import first_of_each
from tasks.support.randomness import stream

_HUBS, _LIKELIEST_PAIRS = 1000, 100
# Losses by node or by date leave no trace in the triangles, so the bound is never below this.
_LEAST_BOUND = 0.15
# A graph that has lost more than the first share falls apart; the second needs this many outside.
_MOST_IF_WHOLE, _MOST_IF_BROKEN, _BROKEN = 0.7, 0.9, 0.25

_ROUNDS, _FURTHER_LOSS, _PAIRS_A_ROUND = 16, 0.1, 250
# Components are alike if their numbers of links differ by at most this factor.
_ALIKE = 3
# So many of the largest components are told apart as the ones that smaller ones belong to.
_HOMES = 16
# Beyond this the chance is 1 anyway, and numbers would overflow.
_MOST_LOG_GROWTH = 20
# After a heavy loss that has left hardly a cycle, it says nothing that two nodes are apart.
_HEAVY_LOSS, _FOREST = (0.3, 0.7), (0.85, 0.97)


def highest_plausible_rate(graph: TwoWay) -> float:
    """Pairs with many common neighbours are mostly linked, and random loss q unlinks a share q."""
    degrees = graph.forward.degrees + graph.backward.degrees
    hubs = np.argsort(-degrees, kind="stable")[: min(_HUBS, np.count_nonzero(degrees))]
    ahead, back = (side.to_scipy(weighted=False)[hubs] for side in (graph.forward, graph.backward))
    shared = (ahead @ back.T).toarray()
    shared = shared - np.diag(shared.diagonal()) if graph.forward.directed else np.triu(shared, 1)
    likeliest = np.argsort(-shared, axis=None, kind="stable")[:_LIKELIEST_PAIRS]
    linked = ahead[:, hubs].toarray().flat[likeliest[shared.flat[likeliest] > 0]]
    outside = np.sum((graph.forward.components() > 0) & (degrees > 0))
    broken = outside / max(np.count_nonzero(degrees), 1)
    most = np.interp(broken, [0, _BROKEN], [_MOST_IF_WHOLE, _MOST_IF_BROKEN])
    return round(float(np.clip(1 - linked.sum() / max(len(linked), 1), _LEAST_BOUND, most)), 2)


class Direction(NamedTuple):
    """The chances of a path that follows direction, between nodes that links join somehow."""

    onward: np.ndarray
    """A row for leaving each node and one for entering it; below 1 at a dead end."""
    if_blocked: float
    """For a pair that is seen to have no path, though both ends have a link the right way."""
    usual: float
    """For a pair of which nothing more is known."""

    def chance(self, source: int, target: int, together: bool) -> float:
        ends = self.onward[0, source], self.onward[1, target]
        return self.if_blocked if together and min(ends) == 1 else self.usual * ends[0] * ends[1]


@dataclass(frozen=True, eq=False)
class Joining:
    """The chance that the complete network has a path between two nodes."""

    component: np.ndarray
    """By node, numbered by falling size."""
    homes: np.ndarray
    """By component, the chance that each of the largest is the largest one that it is joined to."""
    direction: Direction | None
    shattered: float
    """From 0 to 1, how surely the loss would have left any network in pieces."""

    def chance(self, source: int, target: int) -> float:
        """For a pair that no observed path joins."""
        first, second = self.component[[source, target]]
        chance = 1.0 if first == second else self.homes[first] @ self.homes[second]
        if self.direction is not None:
            chance *= self.direction.chance(source, target, first == second)
        return float(min(self.shattered + (1 - self.shattered) * chance, 1))


def fit_joining(graph: Graph, missing: float | None, seed: int) -> Joining:
    """With no rate, the highest plausible one is taken."""
    graph = replace(graph, weights=None)
    missing = highest_plausible_rate(index_links(graph)) if missing is None else missing
    component = graph.components()
    directed = graph.directed and graph.link_count > 0
    direction = _direction(graph, component, missing, seed) if directed else None
    # Each link of a spanning forest leaves one component fewer.
    in_forest = (graph.node_count - component.max() - 1) / max(graph.link_count, 1)
    shattered = np.interp(in_forest, _FOREST, [0, 1]) * np.interp(missing, _HEAVY_LOSS, [0, 1])
    return Joining(component, _homes(graph, component, missing, seed), direction, shattered)


def broken_share(expected: float, count: int) -> float:
    """The mean share of `count` separate things that are so only through lost links.

    Their number is Poisson with the mean `expected`. That of the others is s with the prior
    `1 / ((s + 1) (s + 2))`, which gives even odds that there is none.
    """
    if not expected:
        return 0.0
    broken = np.arange(count + 1)
    others = count - broken
    odds = broken * np.log(expected) - gammaln(broken + 1) - np.log((others + 1.0) * (others + 2))
    return float(softmax(odds) @ broken / count)


def _thinned(graph: Graph, missing: float, seed: int) -> Iterator[Graph]:
    for number in range(_ROUNDS):
        lots = stream(seed, "further loss", number).random(graph.link_count)
        yield graph.keep_links(lots >= _further_loss(missing))


def _further_loss(missing: float) -> float:
    return min(missing, _FURTHER_LOSS) or _FURTHER_LOSS


def _odds(share: float) -> float:
    return share / (1 - share)


def _links_in(graph: Graph, component: np.ndarray) -> np.ndarray:
    return np.bincount(component[graph.links()[0]], minlength=component.max() + 1)


def _homes(graph: Graph, component: np.ndarray, missing: float, seed: int) -> np.ndarray:
    """A component is broken off as often as pieces like it are, and belongs where those do."""
    links, pieces = _links_in(graph, component), []
    for thinned in _thinned(graph, missing, seed):
        piece = thinned.components()
        parent = np.empty(piece.max() + 1, int)
        parent[piece] = component
        # A component's largest piece stands for itself.
        broken = np.delete(np.arange(len(parent)), np.unique(parent, return_index=True)[1])
        pieces.append((_links_in(thinned, piece)[broken], parent[broken]))
    piece_links, parents = np.hstack(pieces)
    each_piece = _odds(missing) / _odds(_further_loss(missing)) / _ROUNDS

    numbers = np.arange(len(links))
    homes = np.eye(len(links), _HOMES)
    # Beyond the homes, components with as many links share one estimate.
    kinds = np.where(numbers < _HOMES, -1 - numbers, links)
    for first in first_of_each(kinds)[1:]:
        least, most = links[first] / _ALIKE, links[first] * _ALIKE
        alike = parents[(least <= piece_links) & (piece_links <= most)]
        # Even if no such piece was seen, all of a few links may be lost; the more rarely, the
        # larger the component that they held.
        expected = each_piece * len(alike) + missing / (1 + np.log1p(links[first]))
        as_large = (least <= links[1:]) & (links[1:] <= most)
        share = broken_share(expected, int(as_large.sum()))
        larger = np.bincount(np.append(np.where(alike < first, alike, 0), 0)) / (len(alike) + 1)
        own = kinds == kinds[first]
        homes[own] = (1 - share) * homes[own] + share * larger @ homes[: len(larger)]
    return homes


def _direction(graph: Graph, component: np.ndarray, missing: float, seed: int) -> Direction:
    """Dead ends are judged by the nodes that are one link from being so, and the rest by pairs.

    Each link that comes back is taken to raise the share of random pairs with a path by the
    factor by which a further lost one lowers it.
    """
    degrees = np.array([graph.degrees, graph.reversed().degrees])
    onward = np.ones(degrees.shape)
    for chances, own, other in zip(onward, degrees, degrees[::-1], strict=True):
        if (dead := (own == 0) & (other > 0)).any():
            expected = _odds(missing) * np.sum((own == 1) & (other > 0)) + missing / 2
            chances[dead] = broken_share(expected, int(dead.sum()))

    observed, rng = draw_trials(graph), stream(seed, "directed pairs")
    live = (degrees > 0) & (component == 0)

    def joined(trials: Trials, pairs: np.ndarray) -> np.ndarray:
        return np.array([trials.joins(source, target) for source, target in pairs], bool)

    before, after = [], []
    for thinned in _thinned(graph, missing, seed):
        pairs = np.column_stack([rng.choice(np.flatnonzero(row), _PAIRS_A_ROUND) for row in live])
        pairs = pairs[pairs[:, 0] != pairs[:, 1]]
        before += list(has_path := joined(observed, pairs))
        still_live = thinned.degrees[pairs[:, 0]] * thinned.reversed().degrees[pairs[:, 1]] > 0
        after += list(joined(draw_trials(thinned), pairs[has_path & still_live]))
    # Paths multiply more slowly where links follow an order, as citations do.
    ordered = graph.components(strong=True).max() + 1 == graph.node_count
    returning = -np.log1p(-missing) if ordered else _odds(missing)
    growth = np.log((len(after) + 1) / (sum(after) + 1)) * returning / _further_loss(missing)
    gained = sum(before) * np.expm1(min(growth, _MOST_LOG_GROWTH))
    blocked = len(before) - sum(before)
    if_blocked = broken_share(gained + missing / 2, max(blocked, 1))
    return Direction(onward, if_blocked, 1 - (1 - if_blocked) * blocked / len(before))
