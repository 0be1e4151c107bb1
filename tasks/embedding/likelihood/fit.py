"""Fitting the model to a connected network: start, learn the parameters, then cool or sample."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from tasks.embedding.likelihood.chain import Chain, Likelihood, likelihood_of
from tasks.embedding.likelihood.model import Network, Tie, to_radians
from tasks.embedding.likelihood.parameters import fit_temperature, fit_tie
from tasks.embedding.likelihood.popularity import fit_reach
from tasks.embedding.likelihood.start import first_angles
from tasks.embedding.likelihood.trees import prune, regrow

FIRST_TEMPERATURE = 0.55
LEAST_UNSEEN = 0.05
TRIAL_SWEEPS = 6
TRIAL_HEAT = 1.0
STARTS = 1
ROUNDS, SWEEPS_A_ROUND = 8, 3
CORE_COOLING, COOLING = 10, 12
WARM, COLD = 0.4, 0.04
SHARP = 1.0
SPREAD_SWEEPS = 12
SWEEPS_BETWEEN_SAMPLES = 6


@dataclass(frozen=True, eq=False)
class Fit:
    """A state of the model. Node i of `network` is node `nodes[i]` of the one that was fitted."""

    network: Network
    nodes: np.ndarray
    reach: np.ndarray
    angles: np.ndarray
    temperature: float
    unseen: float
    tie: Tie

    def likelihood(self) -> Likelihood:
        return likelihood_of(self.network, self.reach, 1 / self.temperature, self.unseen, self.tie)

    def in_angular_order(self) -> "Fit":
        """Renumbered so that linked nodes are close in memory."""
        order = np.argsort(self.angles, kind="stable")
        return replace(
            self,
            network=self.network.subset(order),
            nodes=self.nodes[order],
            reach=self.reach[order],
            angles=self.angles[order],
        )


def fit_network(
    network: Network,
    hidden: np.ndarray,
    missing: float,
    temperature: float | None,
    random: np.random.Generator,
) -> Fit:
    """Parameters and good angles. `hidden` is each node's expected number of visible links."""
    unseen = max(missing, LEAST_UNSEEN)

    def reach_at(temperature: float) -> np.ndarray:
        return fit_reach(hidden, network.side, 1 / temperature, 1 - unseen)

    pruning = prune(network)
    first = temperature or FIRST_TEMPERATURE
    reach = reach_at(first)
    unplaced = np.zeros(len(pruning.core), np.int32)
    blank = Fit(
        network.subset(pruning.core),
        pruning.core,
        reach[pruning.core],
        unplaced,
        first,
        unseen,
        Tie(),
    )
    core = _best_start(blank, pruning.sizes, random)
    chain, likelihood = Chain(core.network, core.angles, random), core.likelihood()
    for _ in range(ROUNDS):
        chain.run(likelihood, SWEEPS_A_ROUND)
        learnt = temperature or fit_temperature(
            core.network, core.reach, chain.angles, core.temperature
        )
        tie = fit_tie(core.network, chain.angles)[0]
        if learnt != core.temperature:
            reach = reach_at(learnt)
            core = replace(core, reach=reach[core.nodes], temperature=learnt, tie=tie)
            likelihood = core.likelihood()
        core, likelihood = replace(core, tie=tie), likelihood.with_tie(tie)
    chain.run(likelihood, CORE_COOLING, 1.0, WARM)
    angles = regrow(pruning, chain.angles[np.argsort(core.nodes)], reach, random)
    whole = replace(
        core, network=network, nodes=np.arange(network.count), reach=reach, angles=angles
    )
    return whole.in_angular_order()


def cool(fit: Fit, random: np.random.Generator) -> Fit:
    """The most likely angles nearby."""
    chain = Chain(fit.network, fit.angles, random)
    likelihood = fit.likelihood()
    likelihood = replace(likelihood, terms=likelihood.terms._replace(unseen=fit.unseen * SHARP))
    chain.run(likelihood, COOLING, WARM, COLD)
    return replace(fit, angles=chain.angles)


def draws(
    fit: Fit, count: int, random: np.random.Generator, gap: int = SWEEPS_BETWEEN_SAMPLES
) -> Iterator[np.ndarray]:
    """Angles from the posterior around the fit, `gap` sweeps apart."""
    chain, likelihood = Chain(fit.network, fit.angles, random), fit.likelihood()
    chain.run(likelihood, SWEEPS_BETWEEN_SAMPLES - gap)
    for _ in range(count):
        chain.run(likelihood, gap)
        yield chain.angles.copy()


def angle_spread(fit: Fit, random: np.random.Generator) -> np.ndarray:
    """The radians around each angle that hold two thirds of its posterior draws."""
    offsets = np.array([each - fit.angles for each in draws(fit, SPREAD_SWEEPS, random, gap=1)])
    return to_radians(np.sort(np.abs(offsets), axis=0)[2 * SPREAD_SWEEPS // 3])


def _best_start(blank: Fit, sizes: np.ndarray, random: np.random.Generator) -> Fit:
    """The most likely of a few starts, each after a few sweeps."""
    network, starts = blank.network, []
    for _ in range(STARTS):
        starts.append(first_angles(network.to_scipy(), blank.reach, sizes, random))
        if network.sides == 2:
            starts.append(_tied_start(blank, sizes, random))
    trials = []
    for angles in starts:
        trial = replace(blank, angles=angles).in_angular_order()
        chain, likelihood = Chain(trial.network, trial.angles, random), trial.likelihood()
        for _ in range(TRIAL_SWEEPS // 2):
            chain.run(
                likelihood.with_tie(fit_tie(trial.network, chain.angles)[0]),
                2,
                TRIAL_HEAT,
                TRIAL_HEAT,
            )
        tie, tie_value = fit_tie(trial.network, chain.angles)
        value = likelihood.log_value(chain.angles) + tie_value
        trials.append((value, replace(trial, angles=chain.angles, tie=tie)))
    return max(trials, key=lambda trial: trial[0])[1]


def _tied_start(blank: Fit, sizes: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A start that gives both copies of each node one angle."""
    network = blank.network
    follows = (network.side == 1) & (network.twin >= 0)
    node = np.cumsum(~follows) - 1
    node[follows] = node[network.twin[follows]]
    ones = np.ones(len(network.indices), np.float32)
    shape = (node.max() + 1,) * 2
    links = sparse.csr_array((ones, (node[network.rows], node[network.indices])), shape=shape)
    reach = (np.bincount(node, blank.reach) / np.bincount(node)).astype(np.float32)
    return first_angles(links, reach, np.bincount(node, sizes), random)[node]
