"""A Markov chain over the angles, and what it gives: the best angles nearby, or posterior draws."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tasks.embedding.likelihood.field import (
    Bands,
    PairFunction,
    field_of,
    make_bands,
    pair_function,
    sums_at_nodes,
)
from tasks.embedding.likelihood.lanes import TURN
from tasks.embedding.likelihood.model import Network, Tie, chords, to_radians
from tasks.embedding.likelihood.moves import Terms, make_noise, move_nodes
from tasks.geometry.hyperbolic import LEAST_UNSEEN, link_chance
from tasks.support.jit import kernel
from tasks.support.progress import tracked
from tasks.support.threads import share_out

NODES_A_SHARE = 2_000
WARM, COLD, COOLING_SWEEPS = 0.35, 0.025, 16
SWEEPS_BETWEEN_DRAWS = 6
SPREAD_DRAWS = 12
# The least gap between two angles, as a share of the mean gap.
LEAST_GAP, LEAST_GAP_IF_SPARSE = 0.12, 0.01


@dataclass(frozen=True, eq=False)
class Likelihood:
    network: Network
    terms: Terms
    bands: Bands
    unlinked: PairFunction

    def with_tie(self, tie: Tie) -> "Likelihood":
        return replace(self, terms=self.terms._replace(tied=tie.share, tie_width=tie.width))

    def log_value(self, angles: np.ndarray) -> float:
        """The log-likelihood of all pairs, without the tie between twins."""
        a, b, terms = self.network.rows, self.network.indices, self.terms
        log_stretch = np.log(chords(angles[a], angles[b]) / (terms.reach[a] * terms.reach[b]))
        linked = -np.logaddexp(terms.beta * log_stretch, np.log(terms.unseen)).sum()
        unlinked = sums_at_nodes(self.bands, self.unlinked, angles).sum() * np.log(2)
        return float(linked + unlinked) / 2


def likelihood_of(
    network: Network, reach: np.ndarray, beta: float, unseen: float, tie: Tie
) -> Likelihood:
    bands = make_bands(reach, network.side)
    terms = Terms(
        indptr=network.indptr,
        indices=network.indices,
        reach=reach,
        band=bands.of_node,
        mass=bands.mass,
        band_starts=bands.starts,
        band_bits=np.log2(np.diff(bands.starts)).astype(np.int32),
        twin=network.twin,
        beta=float(beta),
        unseen=float(unseen),
        in_own_field=network.sides == 1,
        tied=tie.share,
        tie_width=tie.width,
    )
    unlinked = pair_function(bands, lambda log: np.log2(1 - (1 - unseen) * link_chance(log, beta)))
    return Likelihood(network, terms, bands, unlinked)


class Chain:
    """A sweep moves the nodes in two batches, each against a fresh field.

    It copies `angles`, and leaves the first `frozen` nodes where they are.
    """

    def __init__(
        self, network: Network, angles: np.ndarray, random: np.random.Generator, frozen: int = 0
    ) -> None:
        self.angles = angles.copy()
        self._random = random
        self._noise = make_noise(random)
        # The copies on one side do not interact, so they can all move at once.
        batch = network.side if network.sides == 2 else random.integers(2, size=len(angles))
        movable = (np.arange(network.count) >= frozen) & (network.degrees > 0)
        self._batches = [np.flatnonzero((batch == b) & movable).astype(np.int32) for b in (0, 1)]
        self._sweeps = 0

    def sweep(self, likelihood: Likelihood, heat: float = 1.0) -> None:
        for nodes in self._batches:
            move = partial(
                move_nodes,
                terms=likelihood.terms,
                angles=self.angles,
                field=field_of(likelihood.bands, likelihood.unlinked, self.angles),
                noise=self._noise,
                key=int(self._random.integers(2**62)),
                jump=self._sweeps % 2 == 0,
                heat=float(heat),
            )
            shares = [nodes[at : at + NODES_A_SHARE] for at in range(0, len(nodes), NODES_A_SHARE)]
            # No angle may change before every share has read the old ones.
            for share, moved in zip(shares, share_out(move, shares), strict=True):
                self.angles[share] = moved
        self._sweeps += 1

    def run(self, likelihood: Likelihood, sweeps: int, hot: float = 1.0, cold: float = 1.0) -> None:
        """Sweep as the heat falls from `hot` to `cold`."""
        for heat in tracked(np.geomspace(hot, cold, sweeps).tolist(), "Refining the map"):
            self.sweep(likelihood, heat)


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


@kernel
def nearest_rising(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Isotonic regression by pooling neighbours, which is quicker done here than imported."""
    means, hefts, starts = values.copy(), weights.copy(), np.arange(len(values))
    for last in range(len(values)):
        # A pool's mean, weight and start are kept at its last place.
        while starts[last] > 0 and means[starts[last] - 1] > means[last]:
            before = starts[last] - 1
            moment = means[before] * hefts[before] + means[last] * hefts[last]
            hefts[last] += hefts[before]
            means[last], starts[last] = moment / hefts[last], starts[before]
    for place in range(len(values) - 1, 0, -1):
        if starts[place] < place:
            means[place - 1], starts[place - 1] = means[place], starts[place]
    return means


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
