"""Path relevance (Kitsak et al. 2023): how often a node is on a shortest path as links fail."""

import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd

from tasks.graph.graph import Graph
from tasks.io.pairs import Pairs, pair_positions
from tasks.io.read import GraphLike
from tasks.paths.options import RelevanceOptions
from tasks.paths.trials import draw_trials
from tasks.support.arrays import first_of_each
from tasks.support.errors import option
from tasks.support.feature import feature
from tasks.support.threads import thread_map

log = logging.getLogger("geodesica")

_PAIRS_AT_ONCE = 32


@feature
def path_relevance(graph: GraphLike, pairs: Pairs, *, options: RelevanceOptions) -> pd.DataFrame:
    """Columns `source, target, node, relevance`, the most relevant nodes of each pair first.

    A node's relevance, from 0 to 1, is the share of `trials` in which it lies on any shortest
    path from source to target, after each link is removed with probability `removal`. Trials
    that cut the pair apart count too. All pairs share the trials, which `seed` fixes. The ends,
    and nodes of relevance 0, are left out. `pairs` is a list of two labels each, or a table or
    file with the columns `source` and `target`; a repeated pair is answered once.

    Paths follow direction, if the graph has it. Its weights, if any, are lengths, but a known
    export's confidences are strengths. If their column is named like a score, a count or a flow,
    say which they are.

    >>> path_relevance(graph, [("701", "3356")]).head()
    """
    graph = options.read(graph)
    ends = _distinct_positions(graph, pairs)
    copies = draw_trials(graph, trials=options.trials, removal=options.removal, seed=options.seed)

    def count(batch: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        return [copies.count_on_paths(source, target) for source, target in batch]

    batches = np.array_split(ends, len(ends) // _PAIRS_AT_ONCE + 1)
    found = [each for batch in thread_map(count, batches, "Searching") for each in batch]
    sizes = np.array([len(nodes) for nodes, _ in found], int)
    say_linked([copies.links(*pair) for pair in ends.tolist()])
    if silent := np.sum(sizes == 0):
        log.warning(
            f"No rows for {silent:,} of {len(ends):,} pairs: in every trial their ends were "
            f"the same, linked or cut apart. A lower {option('removal')} cuts fewer."
        )
    nodes, times = np.hstack([np.empty((2, 0), int), *found])
    pair = np.repeat(np.arange(len(ends)), sizes)
    order = np.lexsort((nodes, -times, pair))
    return pd.DataFrame(
        {
            "source": graph.labels[ends[pair, 0]],
            "target": graph.labels[ends[pair, 1]],
            "node": graph.labels[nodes[order]],
            "relevance": times[order] / options.trials,
        }
    )


def say_linked(linked: Sequence[bool]) -> None:
    """Tell the user of the pairs whose ends are neighbours."""
    if count := sum(linked):
        which = "this pair" if len(linked) == 1 else f"{count:,} of {len(linked):,} pairs"
        log.warning(
            f"The ends of {which} are directly linked. Any nodes listed are on the ways round "
            "that link."
        )


def _distinct_positions(graph: Graph, pairs: Pairs) -> np.ndarray:
    """Rows of two positions: each distinct pair once, in order."""
    ends = np.column_stack(pair_positions(pairs, graph.labels))
    return ends[first_of_each(ends)]
