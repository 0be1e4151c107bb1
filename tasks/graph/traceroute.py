"""The part of a network that shortest-path probes from a few monitors reveal."""

import numpy as np

from tasks.graph.damage import keep_first, kept_count
from tasks.graph.graph import Graph
from tasks.support.arrays import read_only
from tasks.support.jit import kernel
from tasks.support.randomness import stream

MONITORS = 20


def traceroute_sample(graph: Graph, missing: float, seed: int = 0) -> Graph:
    """Trace routes until only the share `missing` of the links is still unseen.

    Twenty random monitors each trace one shortest path to one random target after another.
    When they have reached every node, twenty more take over.
    """
    rng = stream(seed, "traceroute")
    # Ties between routes fall by node order, so trace a shuffled copy.
    shuffle = rng.permutation(graph.node_count)
    shuffled = graph.subgraph(shuffle)
    tails = np.repeat(shuffle, shuffled.degrees)
    link_of_arc = _link_numbers(graph, tails, shuffle[shuffled.indices])
    rows = read_only(shuffled.indptr, np.int64), read_only(shuffled.indices, np.int32)

    first_seen = np.full(graph.link_count, np.inf)
    for turn, monitor in enumerate(rng.permutation(graph.node_count)):
        if turn % MONITORS == 0:
            if np.isfinite(first_seen).sum() >= kept_count(graph, missing):
                break
            traced_at = turn + rng.random(graph.node_count)
        _trace(*rows, link_of_arc, monitor, traced_at.copy(), first_seen)
    return keep_first(graph, np.lexsort((rng.random(graph.link_count), first_seen)), missing)


def _link_numbers(graph: Graph, tails: np.ndarray, heads: np.ndarray) -> np.ndarray:
    if not graph.directed:
        tails, heads = np.minimum(tails, heads), np.maximum(tails, heads)
    sources, targets = graph.links()
    count = np.int64(graph.node_count)
    return np.searchsorted(sources * count + targets, tails * count + heads)


@kernel
def _trace(
    indptr: np.ndarray,
    indices: np.ndarray,
    link_of_arc: np.ndarray,
    monitor: int,
    traced_at: np.ndarray,
    first_seen: np.ndarray,
) -> None:
    """A link of the monitor's search tree is seen when the first target beyond it is traced."""
    count = len(traced_at)
    queue, via = np.empty(count, np.int64), np.empty(count, np.int64)
    parent = np.full(count, -1)
    queue[0] = parent[monitor] = monitor
    done, reached = 0, 1
    while done < reached:
        node = queue[done]
        done += 1
        for arc in range(indptr[node], indptr[node + 1]):
            head = indices[arc]
            if parent[head] < 0:
                parent[head], via[head], queue[reached] = node, link_of_arc[arc], head
                reached += 1
    for place in range(reached - 1, 0, -1):
        node = queue[place]
        first_seen[via[node]] = min(first_seen[via[node]], traced_at[node])
        traced_at[parent[node]] = min(traced_at[parent[node]], traced_at[node])
