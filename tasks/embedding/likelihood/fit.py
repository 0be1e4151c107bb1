"""Fitting the model in the disk to a connected network.

The trees that hang off the network are cut first: their leaves would pin each hub in place and say
nothing. The likeliest of some starts is then swept, while the temperature and the tie are learnt
from the draws. At last the trees grow back around their parents.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from operator import itemgetter

import numpy as np
from scipy import sparse

from tasks.embedding.likelihood.chain import WARM, State
from tasks.embedding.likelihood.model import Network, Tie, to_radians, to_turns
from tasks.embedding.likelihood.parameters import fit_reach, fit_temperature, fit_tie
from tasks.embedding.likelihood.start import first_angles
from tasks.geometry.alignment import best_turn
from tasks.support.progress import tracked

FIRST_TEMPERATURE = 0.55
TRIAL_ROUNDS, LEARNING_ROUNDS, SWEEPS_A_ROUND = 2, 8, 3
COOLING_SWEEPS = 9
# A small network gets several starts: as many as fit in this many links.
LINKS_FOR_STARTS, MOST_STARTS = 6_000, 6
# Below this mean degree, as a share of the nodes, links seldom run both ways by chance.
SPARSE = 0.002
# A given start is kept unless a fresh one's log-likelihood is higher by this much for each link.
START_ALLOWANCE = 0.15
MOST_ROUNDS = 5
SMALLEST_CORE = 8


def fit_network(
    network: Network,
    hidden: np.ndarray,
    missing: float,
    temperature: float | None,
    start: np.ndarray | None,
    random: np.random.Generator,
) -> State:
    """Parameters and good angles. `hidden` is each node's expected number of visible links."""
    whole = State(
        network,
        nodes=np.arange(network.count),
        reach=np.empty(0, np.float32),
        angles=np.zeros(network.count, np.int32) if start is None else start,
        temperature=temperature or FIRST_TEMPERATURE,
        missing=missing,
        tie=Tie(),
    )

    def reach_at(temperature: float) -> np.ndarray:
        return fit_reach(hidden, network.side, 1 / temperature, 1 - whole.unseen)

    pruning, reach = prune(network), reach_at(whole.temperature)
    core = replace(whole, reach=reach).subset(pruning.core)
    starts = list(_starts(core, pruning.sizes, random))
    if start is None:
        core = _likeliest(core, starts, random)
    else:
        core = _continued(core, starts, start, random)

    chain, likelihood = core.chain(random), core.likelihood()
    for _ in tracked(range(LEARNING_ROUNDS), "Fitting the map"):
        chain.run(likelihood.with_tie(core.tie), SWEEPS_A_ROUND)
        core = replace(core, tie=fit_tie(core.network, chain.angles)[0])
        if temperature is None:
            learnt = fit_temperature(core.network, core.reach, chain.angles, core.temperature)
            if learnt != core.temperature:
                reach = reach_at(learnt)
                core = replace(core, reach=reach[core.nodes], temperature=learnt)
                likelihood = core.likelihood()
    chain.run(likelihood.with_tie(core.tie), COOLING_SWEEPS, 1.0, WARM)

    angles = regrow(pruning, chain.angles[np.argsort(core.nodes)], reach, random)
    whole = replace(whole, reach=reach, angles=angles, temperature=core.temperature, tie=core.tie)
    return whole.in_angular_order()


def _starts(core: State, sizes: np.ndarray, random: np.random.Generator) -> Iterator[np.ndarray]:
    links, apart = core.network.to_scipy(), not _plainly_tied(core.network)
    for _ in range(np.clip(2 * LINKS_FOR_STARTS // links.nnz, 1, MOST_STARTS)):
        if apart:
            yield first_angles(links, core.reach, sizes, random)
        if (core.network.twin >= 0).any():
            yield _tied_start(core, sizes, random)


def _plainly_tied(network: Network) -> bool:
    """Whether the graph is sparse and most links run both ways, so that twins lie together."""
    return network.degrees.mean() <= SPARSE * network.count and network.returned_share() > 0.5


def _tied_start(core: State, sizes: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A start that gives both copies of each node one angle."""
    network = core.network
    follows = (network.side == 1) & (network.twin >= 0)
    node = np.cumsum(~follows) - 1
    node[follows] = node[network.twin[follows]]
    ones = np.ones(len(network.indices), np.float32)
    shape = (node.max() + 1,) * 2
    links = sparse.csr_array((ones, (node[network.rows], node[network.indices])), shape=shape)
    reach = (np.bincount(node, core.reach) / np.bincount(node)).astype(np.float32)
    return first_angles(links, reach, np.bincount(node, sizes), random)[node]


def _likeliest(core: State, starts: list[np.ndarray], random: np.random.Generator) -> State:
    """The start that is most likely after a few sweeps."""
    if len(starts) == 1:
        return _begun(core, starts[0])
    return max((_trial(core, each, random) for each in starts), key=itemgetter(0))[1]


def _continued(
    core: State, fresh: list[np.ndarray], start: np.ndarray, random: np.random.Generator
) -> State:
    """The given start, unless a fresh one is far likelier. Sweeps cannot reorder communities."""
    own_value, own = _trial(core, core.angles, random)
    value, best = max((_trial(core, each, random) for each in fresh), key=itemgetter(0))
    if value - own_value < START_ALLOWANCE * len(core.network.indices) / 2:
        return own
    theta = to_radians(best.angles)
    sign, rotation = best_turn(theta, to_radians(start[best.nodes]))
    return replace(best, angles=to_turns(sign * theta + rotation))


def _begun(core: State, angles: np.ndarray) -> State:
    return replace(core, angles=angles, tie=fit_tie(core.network, angles)[0]).in_angular_order()


def _trial(core: State, angles: np.ndarray, random: np.random.Generator) -> tuple[float, State]:
    """The log-likelihood and the state, a few sweeps from these angles."""
    trial = _begun(core, angles)
    chain, likelihood, tie = trial.chain(random), trial.likelihood(), trial.tie
    for _ in range(TRIAL_ROUNDS):
        chain.run(likelihood.with_tie(tie), SWEEPS_A_ROUND)
        tie, tie_value = fit_tie(trial.network, chain.angles)
    value = likelihood.log_value(chain.angles) + tie_value
    return value, replace(trial, angles=chain.angles, tie=tie)


@dataclass(frozen=True, eq=False)
class Pruning:
    core: np.ndarray
    sizes: np.ndarray
    """How many nodes each core node stands for."""
    rounds: list[tuple[np.ndarray, np.ndarray]]
    """The leaves cut in each round, and their parents."""


def prune(network: Network) -> Pruning:
    """Cut leaves, a few times over. A twin counts as a neighbour."""
    links, count = network.ties_and_links(), network.count
    kept, sizes, rounds = np.ones(count, bool), np.ones(count), []
    for _ in range(MOST_ROUNDS):
        leaves = np.flatnonzero(kept & (links @ kept == 1))
        parents = (links[leaves] @ (kept * np.arange(count))).astype(np.int64)
        # Of a component's last two nodes, one stays.
        cut = ~np.isin(parents, leaves) | (parents < leaves)
        leaves, parents, left = leaves[cut], parents[cut], kept.copy()
        left[leaves] = False
        still_linked = left[network.rows] & left[network.indices]
        if len(leaves) == 0 or left.sum() < SMALLEST_CORE or not still_linked.any():
            break
        kept = left
        sizes += np.bincount(parents, sizes[leaves], count)
        rounds.append((leaves, parents))
    return Pruning(np.flatnonzero(kept), sizes[kept], rounds)


def regrow(
    pruning: Pruning, core_angles: np.ndarray, reach: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Angles for all nodes: each leaf somewhere within reach of its parent."""
    angles = np.zeros(len(reach), np.int32)
    angles[pruning.core] = core_angles
    for leaves, parents in reversed(pruning.rounds):
        spread = 2 * np.arcsin(np.minimum(reach[leaves] * reach[parents], 1))
        angles[leaves] = angles[parents] + to_turns(spread * random.uniform(-1, 1, len(leaves)))
    return angles
