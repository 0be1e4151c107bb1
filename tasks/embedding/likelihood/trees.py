"""Trees that hang off a network. Their leaves would pin each hub in place and say nothing."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csgraph

from tasks.embedding.likelihood.model import Network, to_turns

MOST_ROUNDS = 5
SMALLEST_CORE = 8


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


def nearest_known(network: Network, direction: np.ndarray) -> np.ndarray:
    """Each NaN direction replaced by the known one that is fewest hops away, if there is one."""
    known = np.flatnonzero(~np.isnan(direction.reshape(network.count, -1)[:, 0]))
    *_, source = csgraph.dijkstra(
        network.ties_and_links(), indices=known, min_only=True, return_predecessors=True
    )
    return direction[np.where(source < 0, np.arange(network.count), source)]
