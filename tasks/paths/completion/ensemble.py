"""Networks completed at a few rates of loss, and what they say about one pair.

Each network votes for the nodes on its paths. At each rate, a logistic curve turns a node's mean
vote, its degree and its nearness to the ends into a probability, and the rates are averaged.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from tasks.embedding.hyperbolic import AS_IN_PAPERS, sample_maps
from tasks.geometry.sampling import has_links
from tasks.geometry.sides import AnyMap, disk_of
from tasks.graph.graph import Graph
from tasks.graph.search import TwoWay, index_links
from tasks.paths.coins import LANES
from tasks.paths.completion.guesses import Lenders, Links, choose_lenders, guesser, odds_of
from tasks.paths.trials import THRESHOLD, Trials, connected_core, draw_trials
from tasks.support.jit import kernel
from tasks.support.randomness import derive_seed, stream
from tasks.support.threads import thread_map

NETWORKS = 16
_FEWEST_MAPS, _MOST_MAPS, _LINKS_EMBEDDED = 4, 10, 150_000
# A network's vote for a node: a soft "its relevance is above the threshold".
_VOTES = 1 - np.exp(-np.arange(LANES + 1) / LANES / THRESHOLD)
_STAND_IN_SHARE = 0.2
# Fewer later visits than this move a node's log-odds by less than 0.003.
_FEWEST_VISITS = 6e-5

# Logistic regressions, fitted at these rates to randomly thinned copies of two AS graphs, PGP,
# HuRI, a yeast interactome, Campinas's streets and two generated graphs.
_FITTED_RATES = np.array([0, 0.1, 0.3, 0.5, 0.7, 0.9])
_CURVES = np.array(
    [
        # vote, intercept, degree, a walk's first step, its second and third
        [6.29, -1.41, 0.09, 0.56, 0.17],
        [2.05, 0.05, 0.17, 2.27, 0.10],
        [1.35, 0.56, 0.25, 1.23, 0.12],
        [1.19, 0.94, 0.30, 1.35, 0.21],
        [0.95, 0.86, 0.38, 1.64, 0.23],
        [0.66, 1.57, 0.81, 2.27, 0.19],
    ]
)
# The slope and intercept that correct the log-odds of an average over rates.
_AVERAGED = np.array([[1, 0], [0.76, -0.19], [0.77, -0.39], [0.77, -0.24], [0.81, -0.1], [0.93, 0]])
# In an average, no rate's curve is steeper than that of this share of the highest rate.
_STEEPEST = 1 / 3


class Clues(NamedTuple):
    """What the curves take, for some nodes."""

    votes: np.ndarray
    """A row for each rate."""
    popularity: np.ndarray
    first_step: np.ndarray | float = 0.0
    later_steps: np.ndarray | float = 0.0


class Curves:
    """The fitted curves, for some rates of loss and their weights.

    With v the mean vote, k the degree over a hub's, and w1 and w2 the walks' first and later steps,
    the log-odds are `a ln((v + 0.01) / (1.01 - v)) + b + c ln k + d sqrt(w1) + e ln(w2 + 0.006)`.
    """

    def __init__(self, rates: dict[float, float]) -> None:
        top = max(rates)
        self._weights = np.array(list(rates.values()))
        self._own = _fitted(_CURVES, list(rates))
        self._softened = _fitted(_CURVES, np.maximum(list(rates), _STEEPEST * top))
        self._slope, self._intercept = _fitted(_AVERAGED, [top]).ravel()

    def by_rate(self, clues: Clues) -> np.ndarray:
        """A row of probabilities for each rate, if that were the true one."""
        return _logistic(self._own, clues)

    def averaged(self, clues: Clues) -> np.ndarray:
        each = _logistic(self._softened, clues)
        if len(each) == 1:
            return each[0]
        return expit(self._slope * logit(self._weights @ each) + self._intercept)


@dataclass(frozen=True, eq=False)
class Ensemble:
    rates: dict[float, float]
    """Rising rates of loss, with their weights."""
    networks: list[list[Trials]]
    """For each rate, completed networks with 64 trials each."""
    curves: Curves
    observed: TwoWay
    popularity: np.ndarray
    """The logarithm of a node's degree over a hub's; NaN for one without links."""
    stand_ins: np.ndarray
    """Small nodes of the largest component, to play an end that nothing joins to the other."""
    background: np.ndarray
    """Each node's probability if it has no vote and is far from both ends."""
    seed: int


@dataclass(frozen=True, eq=False)
class Opinion:
    """What an ensemble has found for one pair."""

    ensemble: Ensemble
    votes: np.ndarray
    """The mean vote, by rate and node."""
    visits: np.ndarray
    """How often walks from the ends are at a node after one step, and after two or three."""

    def probabilities(self) -> np.ndarray:
        """Every node's probability of being a path node."""
        found, nodes = self.ensemble.background.copy(), _noticed(self.votes, self.visits)
        found[nodes] = self.ensemble.curves.averaged(self._clues(nodes))
        return found

    def by_rate(self, nodes: np.ndarray) -> np.ndarray:
        """A row of these nodes' probabilities for each rate, if that were the true one."""
        return self.ensemble.curves.by_rate(self._clues(nodes))

    def _clues(self, nodes: np.ndarray) -> Clues:
        votes, visits = self.votes.take(nodes, axis=1), self.visits.take(nodes, axis=1)
        return Clues(votes, self.ensemble.popularity[nodes], *visits)


def fit_ensemble(
    graph: Graph,
    missing: float,
    seed: int,
    given: Sequence[AnyMap] = (),
    networks: int = NETWORKS,
    geometry: bool = True,
    closure: bool = True,
    random_loss: bool = False,
) -> Ensemble:
    """Complete the graph `networks` times at the rate `missing`, and half as often at lower ones.

    Without `geometry`, degrees stand in for the maps.
    """
    both, rates = index_links(graph), weighed_rates(missing, random_loss)
    guessing = bool(missing and graph.link_count)
    maps = _maps(both.forward, missing, seed, given, networks) if guessing and geometry else []
    weighted = guessing and graph.weights is not None
    lenders = choose_lenders(graph, stream(seed, "lenders")) if weighted else None
    observed = draw_trials(graph, trials=LANES)

    def complete(guess: Callable[[int], list[Links]], own_seed: int, number: int) -> Trials:
        trials = observed
        if links := guess(number):
            whole = _with_links(graph, links, lenders, stream(own_seed, "lengths", number))
            trials = draw_trials(whole, trials=LANES)
        return replace(trials, seed=derive_seed(own_seed, "trials", number))

    completed = []
    for rate in rates:
        own_seed = derive_seed(seed, "rate", rate)
        guess = guesser(both, rate, maps, closure, own_seed)
        count = networks if rate == missing else -(-networks // 2)
        completed.append(thread_map(partial(complete, guess, own_seed), range(count), "Completing"))

    degrees = (both.forward.degrees + both.backward.degrees) / 2
    # A lattice has no hubs, and its nodes must not pass for them.
    hub = max(degrees.max(initial=1), np.sqrt(degrees.sum()))
    popularity = np.log(np.where(degrees > 0, degrees / hub, np.nan))
    core = connected_core(graph)
    small = core[degrees[core] <= np.quantile(degrees[core], _STAND_IN_SHARE)]
    curves = Curves(rates)
    background = curves.averaged(Clues(np.zeros((len(rates), 1)), popularity))
    return Ensemble(rates, completed, curves, both, popularity, small, background, seed)


def consult(ensemble: Ensemble, source: int, target: int, shortest: bool) -> Opinion:
    """With `shortest`, a node on a shortest path is a path node whatever its relevance."""
    count = len(ensemble.popularity)
    votes, attempts = np.zeros((len(ensemble.rates), count)), ends_to_try(ensemble, source, target)
    for row, networks in zip(votes, ensemble.networks, strict=True):
        for network in networks:
            for ends in attempts():
                nodes, counts = network.count_on_paths(*ends)
                sure = nodes[:0]
                if shortest or not len(nodes):
                    sure = network.on_shortest_paths(*ends)
                _add_votes(row, nodes, counts, sure if shortest else nodes[:0], 1 / len(networks))
                if len(nodes) or len(sure) or network.links(*ends):
                    break
    visits = np.zeros((2, count))
    for side, end in ((ensemble.observed.forward, source), (ensemble.observed.backward, target)):
        _add_visits(side.indptr, side.indices, int(end), visits)
    return Opinion(ensemble, votes, visits)


def ends_to_try(
    ensemble: Ensemble, source: int, target: int
) -> Callable[[], Iterator[tuple[int, int]]]:
    """For one network after another, the pair and then stand-ins, until a path joins them.

    If the real network joins the ends, then one that is cut off here is really somewhere else.
    """
    rng = stream(ensemble.seed, source, target)

    def attempts() -> Iterator[tuple[int, int]]:
        yield source, target
        if max(ensemble.rates):
            first, last = ensemble.stand_ins[rng.integers(len(ensemble.stand_ins), size=2)]
            yield from ((first, target), (source, last), (first, last))

    return attempts


def weighed_rates(missing: float, random_loss: bool) -> dict[float, float]:
    """Rising rates with their weights, which add up to 1.

    Links that are really missing mostly lead elsewhere than the seen ones suggest, often to nodes
    that the file lacks. The seen paths then hold as if less were missing, or nothing.
    """
    if random_loss or not missing:
        return {missing: 1.0}
    weights = {0.0: 1.0, missing / 2: 0.5, missing: 0.4 + odds_of(missing) / 2}
    return {rate: weight / sum(weights.values()) for rate, weight in weights.items()}


def map_count(links: float) -> int:
    """Independent maps help most where few links remain, which is where they are cheap."""
    return int(np.clip(_LINKS_EMBEDDED / max(links, 1), _FEWEST_MAPS, _MOST_MAPS))


def _maps(
    graph: Graph, missing: float, seed: int, given: Sequence[AnyMap], most: int
) -> list[AnyMap]:
    if given:
        return [disk_of(each, "The method 'completion'") for each in given]
    chains = min(map_count(graph.link_count), most)
    return sample_maps(graph, chains=chains, samples=1, missing=missing, seed=seed, **AS_IN_PAPERS)


def _with_links(
    graph: Graph, guessed: list[Links], lenders: Lenders | None, rng: np.random.Generator
) -> Graph:
    tails, heads = np.hstack(guessed)
    lengths = None
    if lenders is not None:
        # A link keeps one length, the observed one if there is one.
        new = ~has_links(graph, tails, heads)
        keys = np.unique(graph.pair_keys(tails[new], heads[new]))
        tails, heads = np.divmod(keys, graph.node_count)
        lengths = np.append(np.asarray(graph.link_weights()), lenders.lend(tails, heads, rng))
    tails, heads = np.hstack([graph.links(), (tails, heads)])
    return graph.with_links(tails, heads, lengths)


def _fitted(table: np.ndarray, rates: ArrayLike) -> np.ndarray:
    """By column of the table, a column of its values at the rates."""
    at, known = np.sqrt(rates), np.sqrt(_FITTED_RATES)
    return np.array([np.interp(at, known, column) for column in table.T])[:, :, None]


def _logistic(curves: np.ndarray, clues: Clues) -> np.ndarray:
    vote, intercept, degree, first, later = curves
    odds = vote * np.log((clues.votes + 0.01) / (1.01 - clues.votes)) + intercept
    odds = odds + degree * clues.popularity + first * np.sqrt(clues.first_step)
    return 1 / (1 + np.exp(-odds - later * np.log(clues.later_steps + 0.006)))


@kernel
def _add_votes(
    row: np.ndarray, nodes: np.ndarray, counts: np.ndarray, sure: np.ndarray, weight: float
) -> None:
    """One network's votes for the nodes that so many trials used. The `sure` get a whole one."""
    whole = row[sure] + weight
    for index, node in enumerate(nodes):
        row[node] += weight * _VOTES[counts[index]]
    for index, node in enumerate(sure):
        row[node] = whole[index]


@kernel
def _noticed(votes: np.ndarray, visits: np.ndarray) -> np.ndarray:
    """The nodes whose clues differ from the background's."""
    noticed = (visits[0] > 0) | (visits[1] > _FEWEST_VISITS)
    for row in votes:
        noticed |= row > 0
    nodes, count = np.empty(len(noticed) + 1, np.int64), 0
    for node in range(len(noticed)):
        nodes[count] = node
        count += noticed[node]
    return nodes[:count]


@kernel
def _add_visits(indptr: np.ndarray, indices: np.ndarray, start: int, visits: np.ndarray) -> None:
    """The chances of a random walk's first three steps."""
    firsts = indices[indptr[start] : indptr[start + 1]]
    second = np.zeros(visits.shape[1])
    reached, count = np.empty(len(second) + 1, np.int32), 0
    for node in firsts:
        visits[0, node] += 1 / len(firsts)
        for head in indices[indptr[node] : indptr[node + 1]]:
            reached[count] = head
            count += second[head] == 0
            second[head] += 1 / (len(firsts) * (indptr[node + 1] - indptr[node]))
    later = visits[1]
    for node in reached[:count]:
        later[node] += second[node]
        share = second[node] / (indptr[node + 1] - indptr[node])
        for arc in range(indptr[node], indptr[node + 1]):
            later[indices[arc]] += share
