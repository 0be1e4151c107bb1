"""Sums over the walks between the two nodes of each pair. Pairs come sorted by source."""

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
        if pair == 0 or source != sources[pair - 1]:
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
    here, there = np.empty((count, width), np.float32), np.empty((count, width), np.float32)
    lanes, total = np.empty(len(sources), np.int64), np.empty(width, np.float32)
    start = 0
    while start < len(sources):
        here[:] = 0
        end, lane = start, -1
        while end < len(sources):
            if end == start or sources[end] != sources[end - 1]:
                if lane + 1 == width:
                    break
                lane += 1
                here[sources[end], lane] = 1 / max(
                    indptr[sources[end] + 1] - indptr[sources[end]], 1
                )
            lanes[end] = lane
            end += 1
        for step in range(steps):
            for node in range(count):
                for each in range(width):
                    total[each] = 0
                for link in range(indptr[node], indptr[node + 1]):
                    other = np.uint32(indices[link])
                    for each in range(width):
                        total[each] += here[other, each]
                share = np.float32(1 / max(indptr[node + 1] - indptr[node], 1))
                for each in range(width):
                    there[node, each] = total[each] * share
            here, there = there, here
            for pair in range(start, end):
                chances[pair, step] = here[targets[pair], lanes[pair]]
        start = end
    return chances
