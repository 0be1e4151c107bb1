"""The link model that the embedders fit, and the network as they see it.

Each node has an angle and a *reach*. Two nodes are linked with probability
`1 / (1 + stretch ** beta)`, where `stretch = sin(angle between / 2) / (reach_i reach_j)`.
This is the disk's own law, with `r = R / 2 - 2 ln(reach)` and `beta = 1 / temperature`.

The fit maximises the likelihood, as that of Kitsak et al. (2023) does. With a share `unseen` of
the links absent, its logarithm is the sum of `ln((1 - unseen) p)` over the links, and of
`ln(1 - (1 - unseen) p)` over the other pairs.
A directed network is fitted as the bipartite one of its out- and in-copies, as in the A-PSO model.

This is the S1 model with the chord in place of the arc. In D dimensions the angle becomes a
direction and beta is `(D - 1) / temperature`, as in D-Mercator. `unseen` is taken to be at least
0.05, and annealing gives unlinked pairs three quarters of their weight.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from tasks.embedding.likelihood.lanes import TURN
from tasks.support.arrays import read_only


@dataclass(frozen=True, eq=False)
class Network:
    """Symmetric links in compressed rows.

    A directed graph has two sides, out-copies (0) and in-copies (1), with links only between them.
    `twin` is then each node's other copy, or -1. A two-mode graph has two sides and no twins.
    """

    indptr: np.ndarray
    indices: np.ndarray
    side: np.ndarray
    twin: np.ndarray

    @staticmethod
    def of(
        links: sparse.csr_array, side: np.ndarray | None = None, twin: np.ndarray | None = None
    ) -> "Network":
        count = links.shape[0]
        return Network(
            read_only(links.indptr, np.int64),
            read_only(links.indices, np.int32),
            read_only(np.zeros(count) if side is None else side, np.int8),
            read_only(np.full(count, -1) if twin is None else twin, np.int32),
        )

    @property
    def count(self) -> int:
        return len(self.side)

    @cached_property
    def sides(self) -> int:
        return int(self.side.max()) + 1

    @cached_property
    def degrees(self) -> np.ndarray:
        return np.diff(self.indptr)

    @cached_property
    def rows(self) -> np.ndarray:
        """The node whose row holds each entry of `indices`."""
        return np.repeat(np.arange(self.count, dtype=np.int32), self.degrees)

    def to_scipy(self) -> sparse.csr_array:
        ones = np.ones(len(self.indices), np.float32)
        return sparse.csr_array((ones, self.indices, self.indptr), shape=(self.count,) * 2)

    def ties_and_links(self, weight: float = 1.0) -> sparse.csr_array:
        """The adjacency matrix with twins joined as well."""
        twins = np.flatnonzero(self.twin >= 0)
        ties = (np.full(len(twins), weight, np.float32), (twins, self.twin[twins]))
        return self.to_scipy() + sparse.csr_array(ties, shape=(self.count,) * 2)

    def returned_share(self) -> float:
        """The share of a directed graph's links that have one in the other direction."""
        back = self.twin[self.rows], self.twin[self.indices]
        possible = (back[0] >= 0) & (back[1] >= 0)
        if not possible.any():
            return 0.0
        return float(self.to_scipy()[back[0][possible], back[1][possible]].sum()) / len(possible)

    def subset(self, nodes: np.ndarray) -> "Network":
        """The given nodes, in that order, with the links among them."""
        position = np.full(self.count + 1, -1)
        position[nodes] = np.arange(len(nodes))
        return Network.of(
            self.to_scipy()[nodes][:, nodes], self.side[nodes], position[self.twin[nodes]]
        )


@dataclass(frozen=True)
class Tie:
    """The prior on a node's two copies: a `share` lie within a chord of about `width`."""

    share: float = 0.0
    width: float = 0.5


def chords(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The sine of half the angle between `int32` angles, or unit vectors; never quite zero."""
    if a.ndim == 2:
        return np.sqrt(np.einsum("ij,ij->i", a - b, a - b)) / 2 + 1e-12
    return np.abs(np.sin((a - b).astype(np.float32) * np.float32(np.pi / TURN))) + 1e-12


def dim_of(direction: np.ndarray) -> int:
    return 2 if direction.ndim == 1 else direction.shape[1]


def to_radians(angles: np.ndarray) -> np.ndarray:
    return angles.view(np.uint32) * (2 * np.pi / TURN)


def to_turns(theta: np.ndarray) -> np.ndarray:
    return np.rint(theta * (TURN / (2 * np.pi))).astype(np.int64).astype(np.int32)


def nearest_known(network: Network, direction: np.ndarray) -> np.ndarray:
    """Each NaN direction replaced by the known one that is fewest hops away, if there is one."""
    known = np.flatnonzero(~np.isnan(direction.reshape(network.count, -1)[:, 0]))
    *_, source = csgraph.dijkstra(
        network.ties_and_links(), indices=known, min_only=True, return_predecessors=True
    )
    return direction[np.where(source < 0, np.arange(network.count), source)]
