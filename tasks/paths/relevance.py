"""Path relevance: how often a node lies on a shortest path when links fail at random."""

import logging
from functools import partial

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from tasks.graph.graph import Graph
from tasks.io.pairs import Pairs, listed_pairs
from tasks.io.read import GraphLike, read_graph
from tasks.paths.relevance_kernel import LANES
from tasks.paths.trials import Trials, draw_trials
from tasks.support.options import Options, Probability
from tasks.support.threads import thread_map

log = logging.getLogger("geodesica")

_COIN_BYTES = 32 << 20
_PAIRS_AT_ONCE = 64


class _Settings(Options):
    trials: PositiveInt
    removal: Probability
    seed: int


def path_relevance(
    graph: GraphLike, pairs: Pairs, *, trials: int = 1024, removal: float = 0.5, seed: int = 0
) -> pd.DataFrame:
    """Columns `source, target, node, relevance`, the most relevant nodes of each pair first.

    A node's relevance, from 0 to 1, is the share of `trials` in which it lies on any shortest
    path from source to target, after each link is removed with probability `removal`. Trials
    that cut the pair apart count too. All pairs share the trials, which `seed` fixes. Paths
    follow direction, if the graph has it, and count hops, not weights. The ends, and nodes of
    relevance 0, are left out. `pairs` is a list of two labels each, or a table or file with the
    columns `source` and `target`; a repeated pair is answered once.

    >>> path_relevance(graph, [("701", "3356")]).head()
    """
    given = _Settings(trials=trials, removal=removal, seed=seed)
    trials, removal, seed = given.trials, given.removal, given.seed
    graph = read_for_hops(graph)
    sources, targets = _distinct_positions(graph, pairs)
    batches = np.array_split(np.arange(len(sources)), len(sources) // _PAIRS_AT_ONCE + 1)

    def count(block: Trials, batch: np.ndarray) -> pd.DataFrame:
        pair, node, times = block.count_on_paths(sources[batch], targets[batch])
        return pd.DataFrame({"pair": batch[pair], "node": node, "times": times})

    # Trials come in blocks, so that memory does not grow with their number.
    words = int(np.clip(_COIN_BYTES // (16 * graph.link_count + 1), 1, 1024))
    counts: list[pd.DataFrame] = []
    for first in range(0, trials, words * LANES):
        size = min(words * LANES, trials - first)
        block = draw_trials(
            graph, trials=size, removal=removal, seed=seed, first_word=first // LANES
        )
        counts += thread_map(partial(count, block), batches)
        counts = [pd.concat(counts).groupby(["pair", "node"], as_index=False).sum()]
    found = counts[0].sort_values(["pair", "times", "node"], ascending=[True, False, True])
    if silent := len(sources) - found["pair"].nunique():
        log.warning(
            f"No rows for {silent:,} of {len(sources):,} pairs: in every trial their ends were "
            "the same, linked or cut apart. A lower 'removal' cuts fewer."
        )
    return pd.DataFrame(
        {
            "source": graph.labels[sources[found["pair"]]],
            "target": graph.labels[targets[found["pair"]]],
            "node": graph.labels[found["node"]],
            "relevance": found["times"].to_numpy() / trials,
        }
    )


def read_for_hops(source: GraphLike) -> Graph:
    """The graph, with a remark if it has weights."""
    graph = read_graph(source)
    if graph.weights is not None:
        log.warning("Paths count hops here: the links' weights play no part.")
    return graph


def _distinct_positions(graph: Graph, pairs: Pairs) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the sources and of the targets, each distinct pair once, in order."""
    listed = listed_pairs(pairs, graph.labels)
    ends = graph.positions(end for pair in listed for end in pair).reshape(-1, 2)
    ends = ends[np.sort(np.unique(ends, axis=0, return_index=True)[1])]
    return ends[:, 0], ends[:, 1]
