"""Networks completed at a few rates of loss, and what they say about one pair.

Each network votes for the nodes on its paths. At each rate, a logistic curve turns a node's mean
vote, its degree and its nearness to the ends into a probability, and the rates are averaged.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import expit, logit

from tasks.embedding.hyperbolic import AS_IN_PAPERS, sample_maps
from tasks.geometry.sampling import has_links
from tasks.geometry.sides import AnyMap, disk_of
from tasks.graph.graph import Graph
from tasks.graph.search import TwoWay, index_links
from tasks.paths.coins import LANES
from tasks.paths.completion.guessed_lengths import Lenders, choose_lenders
from tasks.paths.completion.guesses import Links, guesser, odds_of
from tasks.paths.trials import Trials, Workspace, draw_trials
from tasks.paths.truth import THRESHOLD, connected_core
from tasks.support.jit import kernel
from tasks.support.randomness import derive_seed, stream
from tasks.support.threads import thread_map

NETWORKS = 20
_FEWEST_MAPS, _MOST_MAPS, _LINKS_EMBEDDED = 4, 10, 150_000
# A network's vote for a node: a soft "its relevance is above the threshold".
_VOTES = 1 - np.exp(-np.arange(LANES + 1) / LANES / THRESHOLD)
_STAND_IN_SHARE = 0.2

# Logistic regressions, fitted at these rates to the networks that docs/how-to/paths.md names.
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


@dataclass(frozen=True, eq=False)
class Ensemble:
    rates: dict[float, float]
    """Rising rates of loss, with their weights."""
    networks: list[list[Trials]]
    """For each rate, completed networks with 64 trials each."""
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
        found = self.ensemble.background.copy()
        nodes = np.flatnonzero(self.votes.any(axis=0) | self.visits.any(axis=0))
        found[nodes] = _averaged(self.ensemble.rates, self._evidence(nodes))
        return found

    def by_rate(self, nodes: np.ndarray) -> np.ndarray:
        """A row of these nodes' probabilities for each rate, if that were the true one."""
        return _at_rates(list(self.ensemble.rates), self._evidence(nodes))

    def _evidence(self, nodes: np.ndarray) -> tuple[np.ndarray, ...]:
        return self.votes[:, nodes], self.ensemble.popularity[nodes], *self.visits[:, nodes]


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
    background = _averaged(rates, (np.zeros((len(rates), 1)), popularity, 0.0, 0.0))
    return Ensemble(rates, completed, both, popularity, small, background, seed)


def consult(ensemble: Ensemble, source: int, target: int, shortest: bool) -> Opinion:
    """With `shortest`, a node on a shortest path is a path node whatever its relevance."""
    count, workspace = len(ensemble.popularity), ensemble.networks[0][0].workspace()
    votes, rng = np.zeros((len(ensemble.rates), count)), stream(ensemble.seed, source, target)
    for row, networks in zip(votes, ensemble.networks, strict=True):
        stand_ins = rng.choice(ensemble.stand_ins, (len(networks), 2))
        for network, (first, last) in zip(networks, stand_ins, strict=True):
            # In the real network the ends are joined, so one that is cut off is somewhere else.
            tried = [(source, target), (first, target), (source, last), (first, last)]
            for ends in tried[: 4 if max(ensemble.rates) else 1]:
                if _vote(network, *ends, shortest, workspace, row):
                    break
        row /= len(networks)
    visits = np.zeros((2, count))
    for side, end in ((ensemble.observed.forward, source), (ensemble.observed.backward, target)):
        _add_visits(side.indptr, side.indices, int(end), visits)
    return Opinion(ensemble, votes, visits)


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
        ends = np.array([tails, heads]) if graph.directed else np.sort([tails, heads], axis=0)
        new = ends[:, ~has_links(replace(graph, weights=None), tails, heads)]
        tails, heads = np.divmod(
            np.unique(new[0] * np.int64(graph.node_count) + new[1]), graph.node_count
        )
        lengths = np.append(np.asarray(graph.link_weights()), lenders.lend(tails, heads, rng))
    links = np.hstack([graph.links(), (tails, heads)])
    return Graph.from_links(
        graph.labels, *links, weights=lengths, directed=graph.directed, attributes=graph.attributes
    )


def _vote(
    network: Trials, source: int, target: int, shortest: bool, workspace: Workspace, row: np.ndarray
) -> bool:
    """Add the network's votes to the row, and say whether a path joins the ends."""
    nodes, counts = network.count_on_paths(source, target, workspace)
    sure = nodes[:0]
    if shortest or not len(nodes):
        sure = network.on_shortest_paths(source, target, workspace)
    # With `shortest`, a node on a shortest path gets a whole vote.
    least = row[sure] + shortest
    row[nodes] += _VOTES[counts]
    row[sure] = np.maximum(row[sure], least)
    return bool(len(nodes) or len(sure)) or network.links(source, target)


def _at_rates(rates: Sequence[float], evidence: tuple) -> np.ndarray:
    votes, popularity, first, later = evidence
    curves = np.array([_fitted(_CURVES, rate) for rate in rates]).T[:, :, None]
    odds = curves[0] * np.log((votes + 0.01) / (1.01 - votes)) + curves[1] + curves[2] * popularity
    return expit(odds + curves[3] * np.sqrt(first) + curves[4] * np.log(later + 0.006))


def _averaged(rates: dict[float, float], evidence: tuple) -> np.ndarray:
    top = max(rates)
    each = _at_rates([max(rate, _STEEPEST * top) for rate in rates], evidence)
    if len(rates) == 1:
        return each[0]
    slope, intercept = _fitted(_AVERAGED, top)
    return expit(slope * logit(np.array(list(rates.values())) @ each) + intercept)


def _fitted(table: np.ndarray, rate: float) -> list[float]:
    return [np.interp(np.sqrt(rate), np.sqrt(_FITTED_RATES), column) for column in table.T]


@kernel
def _add_visits(indptr: np.ndarray, indices: np.ndarray, start: int, visits: np.ndarray) -> None:
    """The chances of a random walk's first three steps."""
    now = np.zeros(visits.shape[1])
    now[start] = 1.0
    for step in range(3):
        after, row = np.zeros(len(now)), visits[min(step, 1)]
        for node in range(len(now)):
            if now[node]:
                share = now[node] / (indptr[node + 1] - indptr[node])
                for head in indices[indptr[node] : indptr[node + 1]]:
                    after[head] += share
                    row[head] += share
        now = after
