"""A few whole routes through a pair's best nodes, for pictures of the answer."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csgraph

from tasks.graph.graph import Graph
from tasks.paths.completion.ensemble import Ensemble
from tasks.paths.trials import Trials

MOST_ROUTES = 8
_NUDGE = 1e-6


def route_links(
    graph: Graph, observed: Trials, fitted: Any, pair: Sequence[Hashable], best: Iterable[Hashable]
) -> pd.DataFrame:
    """The links of the routes: `tail` and `head` by label, and whether each was `observed`.

    One route is an observed shortest path. If `fitted` has completed networks, the others are
    those that most often are their shortest way through `best`, of which the first are preferred.
    """
    ends, nodes = graph.positions(pair), graph.positions(best)
    on_paths = observed.on_shortest_paths(ends[0], ends[1])
    listed = np.concatenate([ends, nodes])
    routes = [_shortest(observed, np.append(listed, np.setdiff1d(on_paths, nodes)))]
    if isinstance(fitted, Ensemble):
        votes = Counter(_shortest(each, listed) for rate in fitted.networks for each in rate)
        routes += [route for route, _ in votes.most_common() if route][:MOST_ROUTES]
    links = list(dict.fromkeys(link for route in routes for link in pairwise(route)))
    tails, heads = np.array(links, int).reshape(-1, 2).T
    seen = np.array([observed.links(*link) for link in links], bool)
    return pd.DataFrame(
        {"tail": graph.labels[tails], "head": graph.labels[heads], "observed": seen}
    )


def _shortest(network: Trials, nodes: np.ndarray) -> tuple[int, ...]:
    """From the first of the nodes to the second, through the others; empty if there is no way."""
    indptr, indices = (each.view(np.int32) for each in network.forward[:2])
    arcs = np.concatenate([np.arange(*indptr[node : node + 2]) for node in nodes.tolist()])
    place = np.full(network.node_count, -1)
    place[nodes] = np.arange(len(nodes))
    tails = np.repeat(place[nodes], indptr[nodes + 1] - indptr[nodes])
    heads = place[indices[arcs]]
    lengths = network.forward[2][arcs] if network.has_lengths else np.ones(len(arcs))
    # Among equal routes, the one through earlier nodes wins.
    lengths = lengths * (1 + _NUDGE * heads / len(nodes)) + np.finfo(float).tiny
    inside = heads >= 0
    links = sparse.csr_array((lengths[inside], (tails[inside], heads[inside])), (len(nodes),) * 2)
    _, before = csgraph.dijkstra(links, indices=0, return_predecessors=True)
    route = [1]
    while before[route[-1]] >= 0:
        route.append(before[route[-1]])
    return tuple(nodes[route[::-1]].tolist()) if route[-1] == 0 else ()
