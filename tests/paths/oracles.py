"""Slow and obvious versions of the path science."""

from dataclasses import replace

import igraph
import numpy as np

from tasks.graph.graph import Graph
from tasks.paths.coins import ALL, coins_of, for_word, kept
from tasks.support.jit import kernel


def random_graph(nodes, links, seed, *, directed=False, skew=1.0):
    """A `skew` above 1 makes hubs of the first nodes."""
    ends = (nodes * np.random.default_rng(seed).random((2, links)) ** skew).astype(int)
    return Graph.from_links(nodes, *ends, directed=directed)


def with_lengths(graph, choices, seed=0):
    lengths = np.random.default_rng(seed).choice(choices, graph.link_count)
    relinked = Graph.from_links(
        graph.labels, *graph.links(), weights=lengths, directed=graph.directed
    )
    return replace(relinked, attributes=graph.attributes)


@kernel
def _toss(coins, word, tails, heads):
    words = np.empty(len(tails), np.uint64)
    for link in range(len(tails)):
        words[link] = kept(ALL, for_word(coins, word), tails[link], heads[link], False)
    return words


def coin_words(graph, trials, word):
    """For each link, which of the 64 trials from `64 * word` on keep it."""
    return _toss(coins_of(trials.seed, trials.removal, graph.directed), word, *graph.links())


def trial_graph(graph, trials, trial):
    """One thinned copy, in igraph, with its lengths as `weight`."""
    alive = coin_words(graph, trials, trial // 64) >> np.uint64(trial % 64) & np.uint64(1)
    thinned = graph.keep_links(alive.astype(bool))
    network = thinned.to_igraph()
    network.es["weight"] = 1 if graph.weights is None else thinned.link_weights().tolist()
    return network


def inside_shortest_paths(network, source, target):
    """A mask of the nodes strictly inside a shortest path, by two igraph searches."""
    weights = "weight" if "weight" in network.es.attributes() and network.ecount() else None
    out = np.array(network.distances(source, mode="out", weights=weights)[0])
    back = np.array(network.distances(target, mode="in", weights=weights)[0])
    inside = np.isfinite(out[target]) & (out + back <= out[target] * (1 + 1e-12))
    if weights and inside.any() and min(network.es["weight"]) == 0 and source != target:
        inside &= _without_dead_ends(network, source, target, out, back)
    inside[[source, target]] = False
    return inside & (source != target)


def _without_dead_ends(network, source, target, out, back):
    ends, lengths = np.array(network.get_edgelist()), np.array(network.es["weight"])
    ways = [ends] if network.is_directed() else [ends, ends[:, ::-1]]
    steps = [
        way[out[way[:, 0]] + lengths + back[way[:, 1]] <= out[target] * (1 + 1e-12)] for way in ways
    ]
    ring = igraph.Graph(len(out), np.vstack([*steps, [[source, target]]]))
    block = next(each for each in ring.biconnected_components() if {source, target} <= set(each))
    return np.isin(np.arange(len(out)), block)
