"""A state of the model, and what can be had from it: the best angles nearby, or posterior draws."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from tasks.embedding.likelihood.chain import Chain, Likelihood, likelihood_of
from tasks.embedding.likelihood.lanes import TURN
from tasks.embedding.likelihood.model import Network, Tie, to_radians
from tasks.geometry.sphere import LEAST_UNSEEN

WARM, COLD, COOLING_SWEEPS = 0.35, 0.025, 16
SWEEPS_BETWEEN_DRAWS = 6
SPREAD_DRAWS = 12
# As shares of the mean gap between neighbouring angles.
LEAST_GAP, LEAST_GAP_IF_SPARSE = 0.12, 0.01


@dataclass(frozen=True, eq=False)
class State:
    """Node i of `network` is node `nodes[i]` of the network that the fit began with."""

    network: Network
    nodes: np.ndarray
    reach: np.ndarray
    angles: np.ndarray
    temperature: float
    missing: float
    tie: Tie
    frozen: int = 0
    """This many nodes, the first ones, never move."""

    @property
    def unseen(self) -> float:
        return max(self.missing, LEAST_UNSEEN)

    def likelihood(self) -> Likelihood:
        return likelihood_of(self.network, self.reach, 1 / self.temperature, self.unseen, self.tie)

    def chain(self, random: np.random.Generator) -> Chain:
        return Chain(self.network, self.angles, random, self.frozen)

    def subset(self, nodes: np.ndarray) -> "State":
        return replace(
            self,
            network=self.network.subset(nodes),
            nodes=self.nodes[nodes],
            reach=self.reach[nodes],
            angles=self.angles[nodes],
        )

    def in_angular_order(self) -> "State":
        """Renumbered so that linked nodes are close in memory."""
        return self.subset(np.argsort(self.angles, kind="stable"))


def cool(state: State, random: np.random.Generator) -> State:
    """The most likely angles nearby."""
    chain = state.chain(random)
    chain.run(state.likelihood(), COOLING_SWEEPS, WARM, COLD)
    return replace(state, angles=chain.angles)


def unstack(state: State) -> State:
    """Keep a least gap between angles, moving small nodes the most and keeping their order.

    The field is too coarse to stop a parent's leaves from cooling onto one angle, where they
    would be certain to link to each other. The more links are missing, the less that is wrong.
    """
    count, order = state.network.count, np.argsort(state.angles, kind="stable")
    least = max(LEAST_GAP * (1 - 2 * state.missing), LEAST_GAP_IF_SPARSE)
    gaps = least * TURN / count * np.arange(count)
    weights = np.maximum(state.network.degrees[order], 1) ** 2.0
    angles = np.empty_like(state.angles)
    spaced = nearest_rising(state.angles[order] - gaps, weights) + gaps
    angles[order] = spaced.astype(np.int64)
    return replace(state, angles=angles)


def nearest_rising(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Isotonic regression, which is quicker done here than imported."""
    pools: list[tuple[float, float, int]] = []
    for mean, weight in zip(values.tolist(), weights.tolist(), strict=True):
        size = 1
        while pools and pools[-1][0] > mean:
            before, heft, count = pools.pop()
            mean = (before * heft + mean * weight) / (heft + weight)
            weight, size = weight + heft, size + count
        pools.append((mean, weight, size))
    means, _, sizes = zip(*pools, strict=True)
    return np.repeat(means, sizes)


def draws(
    state: State, count: int, random: np.random.Generator, gap: int = SWEEPS_BETWEEN_DRAWS
) -> Iterator[np.ndarray]:
    """Angles from the posterior around the state, `gap` sweeps apart."""
    chain, likelihood = state.chain(random), state.likelihood()
    chain.run(likelihood, SWEEPS_BETWEEN_DRAWS - gap)
    for _ in range(count):
        chain.run(likelihood, gap)
        yield chain.angles.copy()


def angle_spread(state: State, random: np.random.Generator) -> np.ndarray:
    """The radians around each angle that hold two thirds of its posterior draws."""
    offsets = np.array([each - state.angles for each in draws(state, SPREAD_DRAWS, random, gap=1)])
    return np.sort(to_radians(np.abs(offsets)), axis=0)[2 * SPREAD_DRAWS // 3]
