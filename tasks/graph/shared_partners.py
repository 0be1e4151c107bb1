"""Pairs of nodes that share significantly many partners, by the hypergeometric test."""

from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import gammaln

from tasks.graph.graph import Graph
from tasks.support.errors import InputError, option
from tasks.support.jit import kernel

Correction = Literal["fdr", "bonferroni", "none"]

# Time grows with these paths, and memory with the pairs that they join.
MOST_TWO_STEP_PATHS = 3 * 10**9
# The first pass counts p-values in bins this narrow in -ln p, to bound the cut-off.
_BINS_PER_NAT = 16
_BINS = 64 * _BINS_PER_NAT
_ROUNDING = 1e-9


def similar_pairs(graph: Graph, alpha: float, correction: Correction) -> pd.DataFrame:
    """The significant pairs: `source` < `target` (positions), `shared` and `p_value`.

    With N linked nodes, the p-value is `hypergeom.sf(shared - 1, N, k_source, k_target)`, and
    all N (N - 1) / 2 pairs count as tests. Only pairs near or past the cut-off are ever held.
    """
    if graph.directed or graph.weights is not None:
        raise InputError(
            "Shared partners are counted in an undirected network without weights. "
            "Read the network without 'directed' and 'weight'."
        )
    degrees = graph.degrees.astype(float)
    if (paths := degrees @ (degrees - 1) / 2) > MOST_TWO_STEP_PATHS:
        raise InputError(
            f"The network is too dense to count shared partners: it has {paths:,.0f} two-step "
            f"paths, and the limit is {MOST_TWO_STEP_PATHS:,}. Keep the confident links, as "
            f"{option('where', repr('combined_score>=700'))} does for STRING."
        )
    population = int(np.count_nonzero(graph.degrees))
    tests = max(population * (population - 1) // 2, 1)
    log_factorial = gammaln(np.arange(population + 1) + 1.0)

    def scan(cutoff: float, room: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return _scan(graph.indptr, graph.indices, log_factorial, cutoff, room)

    counts = scan(alpha, 0)[0]
    at_most = np.cumsum(counts[::-1])[::-1]
    edges = np.exp(-np.arange(_BINS + 1) / _BINS_PER_NAT)
    cutoff = alpha / tests if correction == "bonferroni" else alpha
    if correction == "fdr":
        could_pass = edges[1:] <= alpha * at_most / tests * (1 + _ROUNDING)
        cutoff = min(alpha, edges[:-1][could_pass].max(initial=0.0) * (1 + _ROUNDING))
    room = int(counts[edges[1:] <= cutoff * (1 + _ROUNDING)].sum() + counts[-1])
    _, found, p_values = scan(cutoff, room)
    if correction == "fdr":
        ordered = np.sort(p_values)
        passing = ordered[ordered <= alpha * np.arange(1, len(ordered) + 1) / tests]
        keep = p_values <= passing.max(initial=-1.0)
        found, p_values = found[keep], p_values[keep]
    return pd.DataFrame(found, columns=["source", "target", "shared"]).assign(p_value=p_values)


@kernel
def _scan(
    indptr: np.ndarray, indices: np.ndarray, log_factorial: np.ndarray, cutoff: float, room: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The histogram of p-values up to `cutoff`, and the first `room` of their pairs."""
    nodes = len(indptr) - 1
    histogram = np.zeros(_BINS, np.int64)
    found, p_values = np.empty((room, 3), np.int32), np.empty(room)
    shared, touched = np.zeros(nodes, np.int32), np.empty(nodes, np.int32)
    kept = 0
    for source in range(nodes):
        reached = 0
        for partner in indices[indptr[source] : indptr[source + 1]]:
            for slot in range(indptr[partner + 1] - 1, indptr[partner] - 1, -1):
                target = indices[slot]
                if target <= source:
                    break
                touched[reached] = target
                reached += shared[target] == 0
                shared[target] += 1
        degree = indptr[source + 1] - indptr[source]
        for target in touched[:reached]:
            other = indptr[target + 1] - indptr[target]
            p_value = _upper_tail(shared[target], degree, other, log_factorial, cutoff)
            if p_value <= cutoff:
                histogram[int(min(-np.log(p_value) * _BINS_PER_NAT, _BINS - 1))] += 1
                if kept < room:
                    found[kept, 0], found[kept, 1] = source, target
                    found[kept, 2], p_values[kept] = shared[target], p_value
                    kept += 1
            shared[target] = 0
    return histogram, found[:kept], p_values[:kept]


@kernel(inline="always")
def _upper_tail(shared: int, one: int, other: int, ln: np.ndarray, cutoff: float) -> float:
    """P(X >= shared); or 2, as soon as that is sure to exceed `cutoff`."""
    total = len(ln) - 1
    few, many = min(one, other), max(one, other)
    # Far below the mode the terms underflow, yet the tail is 1.
    below_mode = shared * (total + 2) < (few + 1) * (many + 1)
    tail = 0.0
    for count in range(shared, few + 1):
        term = np.exp(
            (ln[few] - ln[count] - ln[few - count])
            + (ln[total - few] - ln[many - count] - ln[total - few - many + count])
            - (ln[total] - ln[many] - ln[total - many])
        )
        tail = min(tail + term, 1.0)
        if tail > cutoff:
            return 2.0
        if term <= 1e-17 * tail and not (below_mode and tail == 0.0):
            break
    return tail
