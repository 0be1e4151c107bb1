"""The compiled loop that scores every hop of every path. `scoring.py` explains the terms."""

import numpy as np

from tasks.routing.topology import CUSTOMER, PEER, PROVIDER, UNSEEN
from tasks.support.jit import kernel

# Columns of `ases`, which fill one cache line for each AS.
EXP_R, EXP_MINUS_R, SIN_HALF, COS_HALF, LINK_BASE, CARRY_UNSEEN, CARRY_VALLEY = range(7)
COLUMNS = 8

DETOUR_WEIGHT = 0.5
PER_PROVIDER = 4.0

_CACHE_BITS = 16


@kernel(forceinline=True)
def _exp_distance(ases: np.ndarray, a: int, b: int) -> float:
    """e^d, from the form of the distance that never cancels."""
    sine = ases[a, SIN_HALF] * ases[b, COS_HALF] - ases[a, COS_HALF] * ases[b, SIN_HALF]
    outward, inward = ases[a, EXP_R] * ases[b, EXP_MINUS_R], ases[b, EXP_R] * ases[a, EXP_MINUS_R]
    sinhs = (ases[a, EXP_R] - ases[a, EXP_MINUS_R]) * (ases[b, EXP_R] - ases[b, EXP_MINUS_R])
    excess = max((outward + inward) / 2 - 1, 0.0) + sinhs * sine * sine / 2
    return 1 + excess + np.sqrt(excess * (excess + 2))


@kernel
def _find(indices: np.ndarray, start: int, stop: int, wanted: int) -> int:
    place = start + int(np.searchsorted(indices[start:stop], wanted))
    return place if place < stop and indices[place] == wanted else -1


@kernel
def _judge_link(
    ases: np.ndarray, indptr: np.ndarray, indices: np.ndarray, relations: np.ndarray,
    radius: float, temperature: float, a: int, b: int,
) -> tuple[int, float]:  # fmt: skip
    small, large = (a, b) if indptr[a + 1] - indptr[a] < indptr[b + 1] - indptr[b] else (b, a)
    place = _find(indices, indptr[small], indptr[small + 1], large)
    if place >= 0:
        relation = int(relations[place])
        return (CUSTOMER - relation if small == b and relation <= CUSTOMER else relation), 0.0
    shared, closeness = 0, 0.0
    for neighbour in indices[indptr[small] : indptr[small + 1]]:
        if _find(indices, indptr[large], indptr[large + 1], neighbour) >= 0:
            shared += 1
            closeness += 1 / (indptr[neighbour + 1] - indptr[neighbour])
    beyond = (np.log(_exp_distance(ases, a, b)) - radius) / (2 * temperature)
    improbability = max(beyond, 0.0) + np.log1p(np.exp(-abs(beyond)))
    familiarity = 3 * np.log1p(shared) + np.log1p(1000 * closeness) / 2
    return UNSEEN, improbability + ases[a, LINK_BASE] - familiarity


@kernel
def score_hops(
    offsets: np.ndarray, nodes: np.ndarray, ases: np.ndarray, indptr: np.ndarray,
    indices: np.ndarray, relations: np.ndarray, radius: float, temperature: float,
) -> tuple[np.ndarray, ...]:  # fmt: skip
    """Per path its stretch and score; per hop its detour, link and carry terms and relation.

    A node of -1 is not on the map: it voids the stretch, and the score covers the other hops.
    """
    count = len(offsets) - 1
    stretch, score = np.full(count, np.nan), np.zeros(count)
    detour, link, carry = np.zeros(len(nodes)), np.zeros(len(nodes)), np.zeros(len(nodes))
    relation = np.full(len(nodes), UNSEEN, np.int8)
    # Routes share most of their links, so the latest verdict in each slot is kept.
    cached_key = np.full(1 << _CACHE_BITS, -1, np.int64)
    cached_relation, cached_term = np.empty(len(cached_key), np.int8), np.empty(len(cached_key))
    log_two = np.log(2.0)
    for path in range(count):
        start, last = offsets[path], offsets[path + 1] - 1
        if last <= start:
            continue
        observer, origin = nodes[start], nodes[last]
        spanned = observer >= 0 and origin >= 0
        whole = spanned
        span = _exp_distance(ases, observer, origin) if spanned else 1.0
        furthest, worst = log_two, 0.0
        for hop in range(start, last + 1):
            a = nodes[hop]
            if a < 0:
                whole = False
                continue
            b = nodes[hop + 1] if hop < last else -1
            if b >= 0:
                key = np.int64(a) * len(ases) + b
                slot = (np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(
                    64 - _CACHE_BITS
                )
                if cached_key[slot] != key:
                    cached_key[slot] = key
                    cached_relation[slot], cached_term[slot] = _judge_link(
                        ases, indptr, indices, relations, radius, temperature, a, b
                    )
                relation[hop], link[hop] = cached_relation[slot], cached_term[slot]
            detour[hop] = log_two
            if start < hop < last:
                if spanned:
                    via = _exp_distance(ases, observer, a) * _exp_distance(ases, a, origin)
                    detour[hop] += np.log(via / span) / 2
                    furthest = max(furthest, detour[hop])
                # `before` is what this AS is to the previous one.
                before, after = relation[hop - 1], relation[hop]
                if PEER <= before <= CUSTOMER and after <= PEER:
                    providers = int(before == CUSTOMER) + int(after == PROVIDER)
                    carry[hop] = ases[a, CARRY_VALLEY] + PER_PROVIDER * providers
                elif before != PROVIDER and after != CUSTOMER:
                    carry[hop] = ases[a, CARRY_UNSEEN]
            worst = max(worst, max(link[hop] + carry[hop], 0.0) + DETOUR_WEIGHT * detour[hop])
        score[path] = worst
        if whole:
            stretch[path] = furthest / np.log(span)
    return stretch, score, detour, link, carry, relation
