"""Making a network incomplete: links that go missing, and false links that appear."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from tasks.graph.graph import Graph, find_labels
from tasks.support.arrays import first_of_each, read_only
from tasks.support.errors import InputError
from tasks.support.jit import kernel
from tasks.support.randomness import stream

# The most exposed link is lost at exp(4), about 55 times, the rate of the least exposed.
_BIAS = 4.0
_COORDINATE = re.compile(r"(r|theta|x\d+|kappa|hidden_degree|uncertainty|blur)(_out|_in)?")
# In a network that was exported with its map, these come from the map too.
_EXPORTED = ("x", "y", "component")

MONITORS = 20


def thin_links(
    graph: Graph, missing: float, seed: int, exposure: np.ndarray | None = None
) -> Graph:
    """Links go sooner the higher they rank in `exposure`, a value for each of `graph.links()`."""
    lifetime = stream(seed, "lifetimes").exponential(size=graph.link_count)
    if exposure is not None:
        lifetime *= np.exp(-_BIAS * pd.Series(exposure).rank(pct=True).to_numpy())
    return keep_first(graph, np.argsort(-lifetime, kind="stable"), missing)


def keep_first(graph: Graph, order: np.ndarray, missing: float) -> Graph:
    """The graph with the links that come first in `order`, all but the share `missing`."""
    keep = np.zeros(graph.link_count, bool)
    keep[order[: kept_count(graph, missing)]] = True
    return graph.keep_links(keep)


def kept_count(graph: Graph, missing: float) -> int:
    return graph.link_count - round(missing * graph.link_count)


def hidden_folds(
    graph: Graph, share: float, wanted: int, most: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """Disjoint masks, each over `share` of the links: enough to hide `wanted`, up to `most`."""
    size = max(round(share * graph.link_count), 1)
    fold_of = rng.permutation(graph.link_count) // size
    count = min(-(-wanted // size), graph.link_count // size, most)
    return [fold_of == fold for fold in range(count)]


def add_spurious_links(observed: Graph, full: Graph, share: float, seed: int = 0) -> Graph:
    """Add `share` times the observed links, between random nodes that `full` does not link."""
    count, wanted = full.node_count, round(share * observed.link_count)
    free = count * (count - 1) // (1 if full.directed else 2) - full.link_count
    if wanted > free:
        raise InputError(
            f"'spurious' of {share:g} asks for {wanted:,} false links, and only {free:,} pairs "
            "are unlinked. Lower it."
        )
    real, false = full.pair_keys(*full.links()), np.empty(0, np.int64)
    rng = stream(seed, "spurious")
    while len(false) < wanted:
        ends = rng.integers(count, size=(2, 2 * wanted + full.link_count // 8))
        drawn = full.pair_keys(*ends)[ends[0] != ends[1]]
        false = np.concatenate([false, drawn[~np.isin(drawn, real)]])
        false = false[first_of_each(false)][:wanted]
    tails, heads = np.hstack([observed.links(), np.divmod(false, count)])
    if (weights := observed.link_weights()) is not None:
        weights = np.append(weights, rng.choice(weights, wanted))
    return full.with_links(tails, heads, weights)


def on_nodes_of(observed: Graph, full: Graph) -> Graph:
    """The observed links among the full graph's nodes, in its order."""
    if observed.directed != full.directed:
        raise InputError("Read 'graph' and 'observed' alike: both directed, or neither.")
    position = find_labels(observed.labels, full.labels)
    if (position < 0).any():
        raise InputError(
            f"The observed graph has the node {observed.labels[np.argmin(position)]!r}, which "
            "the full graph lacks. Use the same labels in both."
        )
    tails, heads = (position[ends] for ends in observed.links())
    return full.with_links(tails, heads, observed.link_weights())


def extend(observed: Graph, more: Graph) -> Graph:
    """The observed graph, with those links of `more` that join two of its nodes."""
    ends = find_labels(more.labels, observed.labels)[np.array(more.links())]
    inside, weights = (ends >= 0).all(axis=0), observed.link_weights()
    if weights is not None:
        weights = np.append(weights, np.asarray(more.link_weights())[inside])
    tails, heads = np.hstack([observed.links(), ends[:, inside]])
    return observed.with_links(tails, heads, weights)


def hide_coordinates(graph: Graph) -> Graph:
    """The graph as a method may see it. Coordinates tell of links that have been removed."""
    exported = _EXPORTED if "disk_radius" in graph.attributes else ()
    kept = {
        name: each
        for name, each in graph.attributes.items()
        if not (_COORDINATE.fullmatch(str(name)) or name in exported)
    }
    return replace(graph, attributes=kept)


def traceroute_sample(graph: Graph, missing: float, seed: int = 0) -> Graph:
    """Trace routes until only the share `missing` of the links is still unseen.

    Twenty random monitors each trace one shortest path to one random target after another.
    When they have reached every node, twenty more take over.
    """
    rng = stream(seed, "traceroute")
    # Ties between routes fall by node order, so trace a shuffled copy.
    shuffle = rng.permutation(graph.node_count)
    shuffled = graph.subgraph(shuffle)
    arcs = graph.pair_keys(np.repeat(shuffle, shuffled.degrees), shuffle[shuffled.indices])
    link_of_arc = np.searchsorted(graph.pair_keys(*graph.links()), arcs)
    rows = read_only(shuffled.indptr, np.int64), read_only(shuffled.indices, np.int32)

    first_seen = np.full(graph.link_count, np.inf)
    for turn, monitor in enumerate(rng.permutation(graph.node_count)):
        if turn % MONITORS == 0:
            if np.isfinite(first_seen).sum() >= kept_count(graph, missing):
                break
            traced_at = turn + rng.random(graph.node_count)
        _trace(*rows, link_of_arc, monitor, traced_at.copy(), first_seen)
    return keep_first(graph, np.lexsort((rng.random(graph.link_count), first_seen)), missing)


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
