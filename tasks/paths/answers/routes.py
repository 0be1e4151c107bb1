"""A few whole routes through a pair's best nodes, and how many completed networks bear them out."""

from itertools import chain, islice, pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from tasks.paths.completion.ensemble import Ensemble
from tasks.paths.trials import Trials

Route: TypeAlias = tuple[int, ...]

_MOST_ROUTES, _PLACES_FOR_OBSERVED = 8, 4
# Among equal routes, the one through earlier nodes is made shorter by at most this share.
_NUDGE = 1e-9


class _Shortest(NamedTuple):
    routes: list[Route]
    """The first few."""
    links: set[tuple[int, int]]
    """The links of all."""


def likely_routes(
    observed: Trials, fitted: Any, source: int, target: int, best: np.ndarray
) -> dict[Route, float]:
    """Routes through the `best` nodes and the observed shortest paths, each with its support.

    That is the share of the completed networks, weighed by their rates, in which no way through
    these nodes is shorter. If `fitted` has no such networks, it is NaN. The routes with the most
    support come first. Some places are kept for observed ones: the shortest, and then detours
    through the best nodes.
    """
    others = np.setdiff1d(observed.on_shortest_paths(source, target), best)
    nodes = np.concatenate([[source, target], best, others]).astype(int)
    seen = _shortest(observed, nodes, detours=True)
    if not isinstance(fitted, Ensemble):
        return dict.fromkeys(seen.routes, np.nan)
    found = _in_completed(fitted, nodes)
    if not any(each.routes for _, each in found):
        # The best nodes alone do not bridge the gap.
        ways = [each.on_shortest_paths(source, target) for each in chain(*fitted.networks)]
        found = _in_completed(fitted, np.append(nodes, np.setdiff1d(np.concatenate(ways), nodes)))
    support = {
        route: sum(weight for weight, each in found if each.links.issuperset(pairwise(route)))
        for route in dict.fromkeys(
            seen.routes + [route for _, each in found for route in each.routes]
        )
    }
    order = sorted(support, key=lambda route: -support[route])
    kept = set(islice(dict.fromkeys(seen.routes[:_PLACES_FOR_OBSERVED] + order), _MOST_ROUTES))
    return {route: round(support[route], 9) for route in order if route in kept}


def _in_completed(ensemble: Ensemble, nodes: np.ndarray) -> list[tuple[float, _Shortest]]:
    """Each network's weight and shortest ways. At the rate 0, one stands for all."""
    found = []
    for (rate, weight), networks in zip(ensemble.rates.items(), ensemble.networks, strict=True):
        distinct = networks if rate else networks[:1]
        found += [(weight / len(distinct), _shortest(network, nodes)) for network in distinct]
    return found


def _shortest(network: Trials, nodes: np.ndarray, detours: bool = False) -> _Shortest:
    """The shortest ways from the first of the nodes to the second, through the others."""
    tails, heads, lengths = network.arcs_among(nodes)
    onward = (heads != 0) & (tails != 1)
    tails, heads, lengths = tails[onward], heads[onward], lengths[onward]
    lengths = lengths * (1 + _NUDGE * heads / len(nodes)) + np.finfo(float).tiny
    links = sparse.csr_array((lengths, (tails, heads)), (len(nodes),) * 2)
    ahead, before = csgraph.dijkstra(links, indices=0, return_predecessors=True)
    if np.isinf(ahead[1]):
        return _Shortest([], set())
    behind, after = csgraph.dijkstra(links.T, indices=1, return_predecessors=True)
    limit = ahead[1] * (1 + 2 * _NUDGE)
    tight = ahead[tails] + lengths + behind[heads] <= limit
    routes: list[Route] = []
    passed: set[int] = set()
    through = ahead + behind
    longer = (through > limit) & np.isfinite(through) & detours
    for via in [*np.flatnonzero(through <= limit).tolist(), *np.flatnonzero(longer).tolist()]:
        if via not in passed and len(routes) < _MOST_ROUTES:
            route = _back_from(via, before)[::-1] + _back_from(via, after)[1:]
            # The halves of a detour may cross.
            if len(set(route)) == len(route):
                passed.update(route)
                routes.append(tuple(nodes[route].tolist()))
    ends = nodes[tails[tight]].tolist(), nodes[heads[tight]].tolist()
    return _Shortest(routes, set(zip(*ends, strict=True)))


def _back_from(node: int, predecessors: np.ndarray) -> list[int]:
    way = [node]
    while predecessors[way[-1]] >= 0:
        way.append(int(predecessors[way[-1]]))
    return way
