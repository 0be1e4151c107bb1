"""A Markov chain over the angles, under a model that can be changed between sweeps."""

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
from tasks.embedding.likelihood.model import Network, Tie, chords
from tasks.embedding.likelihood.moves import Terms, make_noise, move_nodes
from tasks.geometry.sphere import link_chance
from tasks.support.progress import tracked
from tasks.support.threads import thread_count, thread_map

NODES_PER_THREAD = 8_000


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
            shares = min(thread_count(), len(nodes) // NODES_PER_THREAD)
            if shares > 1:
                self.angles[nodes] = np.concatenate(thread_map(move, np.array_split(nodes, shares)))
            else:
                self.angles[nodes] = move(nodes)
        self._sweeps += 1

    def run(self, likelihood: Likelihood, sweeps: int, hot: float = 1.0, cold: float = 1.0) -> None:
        """Sweep as the heat falls from `hot` to `cold`."""
        for heat in tracked(np.geomspace(hot, cold, sweeps).tolist(), "Refining the map"):
            self.sweep(likelihood, heat)
