"""A Markov chain over all angles, under a model that can be changed between sweeps."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from tasks.embedding.field import Bands, PairFunction, field_of, make_bands, pair_function
from tasks.embedding.model import Network, link_chance
from tasks.embedding.moves import Terms, make_noise, move_nodes
from tasks.threads import thread_count, thread_map

BATCHES = 4
NODES_PER_THREAD = 8_000


@dataclass(frozen=True, eq=False)
class Likelihood:
    terms: Terms
    bands: Bands
    unlinked: PairFunction


def likelihood_of(
    network: Network,
    reach: np.ndarray,
    beta: float,
    unseen: float,
    tie: tuple[float, float] = (0.0, 1.0),
) -> Likelihood:
    bands = make_bands(reach, network.side)
    terms = Terms(
        network.indptr,
        network.indices,
        reach,
        bands.of_node,
        bands.mass,
        bands.starts,
        np.log2(np.diff(bands.starts)).astype(np.int32),
        network.twin,
        float(beta),
        float(unseen),
        network.sides == 1,
        *map(float, tie),
    )
    unlinked = pair_function(bands, lambda log: np.log2(1 - (1 - unseen) * link_chance(log, beta)))
    return Likelihood(terms, bands, unlinked)


class Chain:
    """`angles` changes in place. A sweep moves the nodes in batches, each with a fresh field."""

    def __init__(self, angles: np.ndarray, random: np.random.Generator) -> None:
        self.angles = angles
        self._random = random
        self._noise = make_noise(random)
        batch = random.integers(BATCHES, size=len(angles))
        self._batches = [np.flatnonzero(batch == each).astype(np.int32) for each in range(BATCHES)]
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
