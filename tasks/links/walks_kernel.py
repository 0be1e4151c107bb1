"""Sums over the walks between the two nodes of each pair. Pairs come grouped by source."""

import numpy as np

from tasks.support.jit import VECTORISE, kernel

Rows = tuple[np.ndarray, np.ndarray]
SHORT_SUMS = (
    "common",
    "allocation",
    "three",
    "three_by_degrees",
    "three_by_roots",
    "likeness",
    "best_likeness",
)


@kernel
def short_walks(
    first: Rows,
    second: Rows,
    last: Rows,
    degrees: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
) -> np.ndarray:
    """A column for each of `SHORT_SUMS`, over walks source-a-target and source-a-b-target.

    The three graphs, as `(indptr, indices)`, lead from the source to a, from a to b, and from the
    target back to b. A walk counts 1, or is divided by its inner nodes' degrees or by their roots.
    Likeness is the Jaccard index of the source and b.
    """
    sums = np.zeros((len(sources), 7))
    reached = np.zeros((len(degrees), 3))
    touched, count = np.empty(len(degrees), np.int64), 0
    shares = 1 / np.maximum(degrees, 1)
    roots = np.sqrt(shares)
    for pair in range(len(sources)):
        source, target = sources[pair], targets[pair]
        # Sources with the same neighbours, such as a hub's leaves, reach the same nodes.
        if pair == 0 or not _are_twins(first, source, sources[pair - 1]):
            for place in range(count):
                reached[touched[place]] = 0
            count = 0
            for a in first[1][first[0][source] : first[0][source + 1]]:
                for b in second[1][second[0][a] : second[0][a + 1]]:
                    if reached[b, 0] == 0:
                        touched[count] = b
                        count += 1
                    reached[b, 0] += 1
                    reached[b, 1] += shares[a]
                    reached[b, 2] += roots[a]
        three = by_degrees = by_roots = likeness = best = 0.0
        for b in last[1][last[0][target] : last[0][target + 1]]:
            common = reached[b, 0]
            if common > 0:
                three += common
                by_degrees += reached[b, 1] * shares[b]
                by_roots += reached[b, 2] * roots[b]
                alike = common / (degrees[source] + degrees[b] - common)
                likeness += alike
                best = max(best, alike)
        found = reached[target, 0], reached[target, 1], three, by_degrees, by_roots, likeness, best
        for column in range(7):
            sums[pair, column] = found[column]
    return sums


@kernel(inline="always")
def _are_twins(rows: Rows, one: int, other: int) -> bool:
    indptr, indices = rows
    return one == other or np.array_equal(
        indices[indptr[one] : indptr[one + 1]], indices[indptr[other] : indptr[other + 1]]
    )


@kernel(fastmath=VECTORISE)
def long_walks(
    indptr: np.ndarray,
    indices: np.ndarray,
    steps: int,
    sources: np.ndarray,
    targets: np.ndarray,
    width: int,
) -> np.ndarray:
    """Column k: the chance that a random walk of k + 1 steps from the source ends at the target,
    over the target's degree. That is the same in both directions.

    `width` sources walk at once. As a constant it would be unrolled, and so not vectorised.
    """
    count = len(indptr) - 1
    chances = np.zeros((len(sources), steps))
    here, there = np.zeros((count, width), np.float32), np.zeros((count, width), np.float32)
    lanes, total = np.empty(len(sources), np.int64), np.empty(width, np.float32)
    # Only the nodes that some walk has reached are updated: few, in a long and thin network.
    reached, is_reached = np.empty(count, np.int64), np.zeros(count, np.bool_)
    start = 0
    while start < len(sources):
        end, size = start, 0
        while end < len(sources):
            source = sources[end]
            if not is_reached[source]:
                if size == width:
                    break
                here[source, size] = 1 / max(indptr[source + 1] - indptr[source], 1)
                reached[size], is_reached[source] = source, True
                size += 1
            lanes[end] = size - 1
            end += 1
        frontier = 0
        for step in range(steps):
            newest, frontier = reached[frontier:size], size
            for node in newest:
                for other in indices[indptr[node] : indptr[node + 1]]:
                    if not is_reached[other]:
                        reached[size], is_reached[other] = other, True
                        size += 1
            for node in reached[:size]:
                for each in range(width):
                    total[each] = 0
                for link in range(indptr[node], indptr[node + 1]):
                    neighbour = np.uint32(indices[link])
                    for each in range(width):
                        total[each] += here[neighbour, each]
                share = np.float32(1 / max(indptr[node + 1] - indptr[node], 1))
                for each in range(width):
                    there[node, each] = total[each] * share
            here, there = there, here
            for pair in range(start, end):
                chances[pair, step] = here[targets[pair], lanes[pair]]
        for node in reached[:size]:
            here[node], there[node], is_reached[node] = 0, 0, False
        start = end
    return chances


@kernel
def best_walks(
    indptr: np.ndarray, indices: np.ndarray, sources: np.ndarray, targets: np.ndarray, most: int
) -> np.ndarray:
    """`[pair, place]`: the inner nodes a and b of up to `most` paths source-a-b-target, or -1.

    These are the shared neighbours, with b = -1, if the pair has any. Paths through nodes with few
    links come first, since a hub joins many pairs by chance; each b is used once.
    """
    degrees = indptr[1:] - indptr[:-1]
    found = np.full((len(sources), most, 2), -1, np.int32)
    costs = np.empty(most)
    # For each node: the source that it is next to, and the source's neighbours that lead to it.
    beside, reached_from = np.full(len(degrees), -1), np.full(len(degrees), -1)
    through = np.full((len(degrees), 2), -1)
    for pair in range(len(sources)):
        source, target = sources[pair], targets[pair]
        if pair == 0 or source != sources[pair - 1]:
            around = indices[indptr[source] : indptr[source + 1]]
            for a in around[np.argsort(degrees[around], kind="mergesort")]:
                beside[a] = source
                for b in indices[indptr[a] : indptr[a + 1]]:
                    if reached_from[b] != source:
                        reached_from[b], through[b, 0], through[b, 1] = source, a, -1
                    elif through[b, 1] < 0:
                        through[b, 1] = a
        last = indices[indptr[target] : indptr[target + 1]]
        shares_one = (beside[last] == source).any()
        costs[:] = np.inf
        for b in last:
            if shares_one and beside[b] == source:
                first, second, cost = b, -1, float(degrees[b])
            elif not shares_one and reached_from[b] == source and b != source:
                # The target itself leads to b if the pair is linked.
                first, second = through[b, int(through[b, 0] == target)], b
                cost = float(degrees[first]) * degrees[b] if first >= 0 else np.inf
            else:
                continue
            place = most
            while place and cost < costs[place - 1]:
                place -= 1
            for later in range(most - 1, place, -1):
                costs[later], found[pair, later] = costs[later - 1], found[pair, later - 1]
            if place < most:
                costs[place], found[pair, place, 0], found[pair, place, 1] = cost, first, second
    return found
