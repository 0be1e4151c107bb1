"""Path relevance: how often a node lies on a shortest path when links fail at random."""

from collections.abc import Hashable, Iterable
from functools import partial
from typing import TypeAlias

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from tasks.errors import InputError
from tasks.graph.graph import Graph
from tasks.graph.reading.read import GraphLike, read_graph
from tasks.options import Options, Probability
from tasks.paths.relevance_kernel import LANES
from tasks.paths.trials import Trials, thin
from tasks.threads import thread_map

Pairs: TypeAlias = pd.DataFrame | Iterable[tuple[Hashable, Hashable]]

_COIN_BYTES = 32 << 20
_PAIRS_AT_ONCE = 64


class _Settings(Options):
    trials: PositiveInt
    removal: Probability


def path_relevance(
    graph: GraphLike, pairs: Pairs, *, trials: int = 1024, removal: float = 0.5, seed: int = 0
) -> pd.DataFrame:
    """Columns `source, target, node, relevance`, the most relevant nodes of each pair first.

    A node's relevance is the share of trials in which it lies on any shortest path from source
    to target, after each link is removed with probability `removal`. Trials that cut the pair
    apart count too. Paths follow direction, if the graph has it, and count hops, not weights.
    The ends, and nodes of relevance 0, are left out. `pairs` is a list of two labels each, or a
    table with the columns `source` and `target`; a repeated pair is answered once.

    >>> path_relevance(graph, [("701", "3356")]).head()
    """
    graph = read_graph(graph)
    _Settings(trials=trials, removal=removal)
    sources, targets = pair_positions(graph, pairs)
    batches = np.array_split(np.arange(len(sources)), len(sources) // _PAIRS_AT_ONCE + 1)

    def count(block: Trials, batch: np.ndarray) -> pd.DataFrame:
        pair, node, times = block.count_on_paths(sources[batch], targets[batch])
        return pd.DataFrame({"pair": batch[pair], "node": node, "times": times})

    # Trials come in blocks, so that memory does not grow with their number.
    words = int(np.clip(_COIN_BYTES // (16 * graph.link_count + 1), 1, 1024))
    counts: list[pd.DataFrame] = []
    for first in range(0, trials, words * LANES):
        size = min(words * LANES, trials - first)
        block = thin(graph, trials=size, removal=removal, seed=seed, first_word=first // LANES)
        counts += thread_map(partial(count, block), batches)
        counts = [pd.concat(counts).groupby(["pair", "node"], as_index=False).sum()]
    found = counts[0].sort_values(["pair", "times", "node"], ascending=[True, False, True])
    return pd.DataFrame(
        {
            "source": graph.labels[sources[found["pair"]]],
            "target": graph.labels[targets[found["pair"]]],
            "node": graph.labels[found["node"]],
            "relevance": found["times"].to_numpy() / trials,
        }
    )


def pair_positions(graph: Graph, pairs: Pairs) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the sources and of the targets, each distinct pair once, in order."""
    ends = graph.positions(end for pair in listed_pairs(pairs) for end in pair).reshape(-1, 2)
    ends = ends[np.sort(np.unique(ends, axis=0, return_index=True)[1])]
    return ends[:, 0], ends[:, 1]


def listed_pairs(pairs: Pairs) -> list[tuple[Hashable, Hashable]]:
    """The pairs' labels, not yet looked up."""
    if isinstance(pairs, pd.DataFrame):
        if not {"source", "target"} <= set(pairs.columns):
            raise InputError(f"Pairs need the columns source and target, not {list(pairs)}.")
        pairs = zip(pairs["source"], pairs["target"], strict=True)
    listed = list(pairs)
    for pair in listed:
        if isinstance(pair, str) or not hasattr(pair, "__len__") or len(pair) != 2:
            raise InputError(f"{pair!r} is not a pair. Write pairs as [(source, target), ...].")
    return listed
