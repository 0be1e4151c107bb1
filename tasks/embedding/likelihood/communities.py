"""Louvain communities of a small weighted graph, for splitting one arc of the circle.

They run inside the compiled start, thousands of times a fit, and on the fit's own random stream.
"""

import numpy as np

from tasks.support.jit import kernel

MOST_PASSES = 4


@kernel
def find_communities(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    most: int,
    resolution: float,
    random: np.random.Generator,
) -> tuple[np.ndarray, int]:
    """Each node's community, and their number. The resolution falls until at most `most` remain."""
    count = len(indptr) - 1
    strength = np.zeros(count)
    for node in range(count):
        for link in range(indptr[node], indptr[node + 1]):
            strength[node] += weights[link]
    penalty = resolution / max(strength.sum(), 1e-30)
    community = np.arange(count)
    while indptr[count] > 0:
        joined, fewer = _join_neighbours(indptr, indices, weights, strength, penalty, random)
        if fewer < count:
            for node in range(len(community)):
                community[node] = joined[community[node]]
            indptr, indices, weights, strength = _contract(
                indptr, indices, weights, strength, joined, fewer
            )
            count = fewer
        elif count > most:
            penalty *= 0.6
        else:
            break
    if count > most:  # Only parts with no link between them are left.
        for node in range(len(community)):
            community[node] %= most
    return community, min(count, most)


@kernel
def _join_neighbours(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    strength: np.ndarray,
    penalty: float,
    random: np.random.Generator,
) -> tuple[np.ndarray, int]:
    count = len(strength)
    community, visits, volume = np.arange(count), np.arange(count), strength.copy()
    pull, touched = np.zeros(count), np.empty(count, np.int64)
    for place in range(count):
        other = max(0, place - int(random.random() * min(place + 1, 4096)))
        visits[place], visits[other] = visits[other], visits[place]
    for _ in range(MOST_PASSES):
        moves = 0
        for node in visits:
            seen = 0
            for link in range(indptr[node], indptr[node + 1]):
                group = community[indices[link]]
                touched[seen] = group
                seen += pull[group] == 0
                pull[group] += weights[link]
            best = own = community[node]
            volume[own] -= strength[node]
            price = penalty * strength[node]
            best_gain = pull[own] - price * volume[own]
            for place in range(seen):
                group = touched[place]
                gain = pull[group] - price * volume[group]
                pull[group] = 0
                if gain > best_gain:
                    best, best_gain = group, gain
            volume[best] += strength[node]
            community[node] = best
            moves += best != own
        if moves <= count // 50:
            break
    number, found = np.zeros(count, np.int64), 0
    for place in range(count):
        if number[community[place]] == 0:
            found += 1
            number[community[place]] = found
        community[place] = number[community[place]] - 1
    return community, found


@kernel
def grouped(group: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """A counting sort: group g is `members[starts[g]:starts[g + 1]]`."""
    starts, members = np.zeros(count + 2, np.int64), np.empty(len(group), np.int64)
    for each in group:
        starts[each + 2] += 1
    for each in range(count):
        starts[each + 2] += starts[each + 1]
    for item in range(len(group)):
        members[starts[group[item] + 1]] = item
        starts[group[item] + 1] += 1
    return starts, members


@kernel
def _contract(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    strength: np.ndarray,
    community: np.ndarray,
    count: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The graph between communities, without their inner links."""
    starts, members = grouped(community, count)
    new_indptr, new_strength = np.zeros(count + 1, np.int64), np.zeros(count)
    new_indices = np.empty(indptr[-1], np.int32)
    new_weights = np.empty(indptr[-1], np.float32)
    slot, filled = np.zeros(count, np.int64), 0
    for group in range(count):
        for place in range(starts[group], starts[group + 1]):
            node = members[place]
            new_strength[group] += strength[node]
            for link in range(indptr[node], indptr[node + 1]):
                other = community[indices[link]]
                if other == group:
                    continue
                if slot[other] <= new_indptr[group]:
                    new_indices[filled], new_weights[filled] = other, 0
                    filled += 1
                    slot[other] = filled
                new_weights[slot[other] - 1] += weights[link]
        new_indptr[group + 1] = filled
    return new_indptr, new_indices, new_weights, new_strength
