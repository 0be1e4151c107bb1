"""First angles: nested communities, each given an arc and ordered among its siblings."""

import numpy as np
from scipy import sparse

from tasks.embedding.likelihood.communities import find_communities, grouped
from tasks.embedding.likelihood.lanes import (
    TURN,
    WIDTH,
    arcs,
    chord,
    load,
    log2,
    repeated,
    store,
    total,
)
from tasks.support.jit import kernel

# The first split has a high resolution, so that two large hubs seldom share a community.
TOP_RESOLUTION = 2.5
MOST_CHILDREN = 96
SMALLEST_SPLIT = 9
# Annealing steps for each ordered pair of siblings.
TOP_EFFORT, EFFORT = 25, 3


def first_angles(
    links: sparse.csr_array, reach: np.ndarray, sizes: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Angles from weighted links. Each node lies in the middle of an arc as wide as its size."""
    most = int(np.clip(1.15 * np.sqrt(len(reach)), SMALLEST_SPLIT, MOST_CHILDREN))
    rows = links.indptr.astype(np.int64), links.indices.astype(np.int32)
    weights = links.data.astype(np.float32)
    return _nested_angles(*rows, weights, reach, sizes / sizes.sum(), most, random)


@kernel
def _nested_angles(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    reach: np.ndarray,
    widths: np.ndarray,
    most: int,
    random: np.random.Generator,
) -> np.ndarray:
    count = len(reach)
    nodes, place_of = np.arange(count), np.arange(count)
    angles = np.zeros(count, np.int32)
    parts = [(0, count, 0.0)]
    for first, end, edge in parts:  # The list grows as it is read, level by level.
        members = nodes[first:end].copy()
        child, children = np.arange(end - first), end - first
        resolution, effort = (TOP_RESOLUTION, TOP_EFFORT) if children == count else (1.0, EFFORT)
        if children >= SMALLEST_SPLIT:
            rows, inner, strong = _inner_graph(indptr, indices, weights, members, place_of, first)
            child, children = find_communities(rows, inner, strong, most, resolution, random)
        if children == 1:
            _spread(members, reach, widths, edge, angles)
            continue
        child_widths = np.zeros(children)
        for member in range(len(members)):
            child_widths[child[member]] += widths[members[member]]
        between, outside = _links_of_children(
            indptr, indices, weights, reach, angles, members, place_of, child, child_widths, edge
        )
        steps = effort * children * (children - 1)
        starts, by_child = grouped(child, children)
        for each in best_order(between, outside, child_widths, steps, random):
            size = starts[each + 1] - starts[each]
            if size > 1:
                parts.append((first, first + size, edge))
            for place in range(starts[each], starts[each + 1]):
                node = members[by_child[place]]
                nodes[first], place_of[node] = node, first
                angles[node] = int((edge + child_widths[each] / 2) * TURN)
                first += 1
            edge += child_widths[each]
    return angles


@kernel
def _inner_graph(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    members: np.ndarray,
    place_of: np.ndarray,
    first: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    most = 0
    for node in members:
        most += indptr[node + 1] - indptr[node]
    inner_indptr = np.zeros(len(members) + 1, np.int64)
    inner_indices, inner_weights = np.empty(most, np.int32), np.empty(most, np.float32)
    filled = 0
    for member in range(len(members)):
        for link in range(indptr[members[member]], indptr[members[member] + 1]):
            other = place_of[indices[link]] - first
            if 0 <= other < len(members):
                inner_indices[filled], inner_weights[filled] = other, weights[link]
                filled += 1
        inner_indptr[member + 1] = filled
    return inner_indptr, inner_indices, inner_weights


@kernel
def _links_of_children(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    reach: np.ndarray,
    angles: np.ndarray,
    members: np.ndarray,
    place_of: np.ndarray,
    child: np.ndarray,
    child_widths: np.ndarray,
    edge: float,
) -> tuple[np.ndarray, np.ndarray]:
    """The two tables that `best_order` takes."""
    children, first, width = len(child_widths), place_of[members[0]], child_widths.sum()
    between = np.zeros((children, (children + WIDTH - 1) // WIDTH * WIDTH), np.float32)
    outside = np.zeros((children, WIDTH), np.float32)
    points = np.empty(WIDTH, np.int32)
    for point in range(WIDTH):
        points[point] = int((edge + width * point / (WIDTH - 1)) * TURN)
    for member in range(len(members)):
        node, own = members[member], child[member]
        cost = load(outside, own * WIDTH)
        for link in range(indptr[node], indptr[node + 1]):
            neighbour = indices[link]
            other, scale = place_of[neighbour] - first, reach[node] * reach[neighbour]
            if not 0 <= other < len(members):
                length = chord(arcs(points, 0, angles[neighbour])) / scale
                cost = cost + log2(length * length + 1.0) * (weights[link] / 2)
            elif child[other] < own:
                between[own, child[other]] += weights[link] / (1 + (scale / width) ** 2)
        store(outside, own * WIDTH, cost)
    return between, outside


@kernel
def _spread(
    members: np.ndarray, reach: np.ndarray, widths: np.ndarray, edge: float, angles: np.ndarray
) -> None:
    """Lay out a part with no communities, such as a star, with its largest node in the middle."""
    hub, middle = 0, len(members) // 2
    for member in range(len(members)):
        if reach[members[member]] > reach[members[hub]]:
            hub = member
    members[hub], members[middle] = members[middle], members[hub]
    for node in members:
        angles[node] = int((edge + widths[node] / 2) * TURN)
        edge += widths[node]


@kernel
def best_order(
    between: np.ndarray,
    outside: np.ndarray,
    widths: np.ndarray,
    steps: int,
    random: np.random.Generator,
) -> np.ndarray:
    """Anneal the weighted sum of the links' log-lengths, by reversing and moving stretches.

    `widths` are in turns. `between[a, b]` is the weight of links from block a to block b < a, in
    rows padded to whole lanes. `outside[a]` is the cost of block a's other links with its centre
    at each of sixteen evenly spaced points, from one end of the arc to the other.
    """
    count = len(widths)
    order, trial, best = np.arange(count), np.arange(count), np.arange(count)
    centres = np.zeros(between.shape[1], np.int32)
    to_points = (WIDTH - 1) / widths.sum()
    cost = best_cost = _cost(order, between, outside, widths, to_points, centres)
    heat = 0.0
    for block in range(count):
        for other in range(block):
            heat += 0.5 * between[block, other] / count
    cooling = 0.03 ** (1 / steps)
    for _ in range(steps):
        bits = int(random.random() * 2.0**52)
        first = (bits & 0xFFFF) * count >> 16
        last = (bits >> 16 & 0xFFFF) * (count - 1) >> 16
        first, last = (first, last + 1) if last >= first else (last, first)
        span, kind = last + 1 - first, bits >> 32 & 7
        for place in range(count):
            trial[place] = order[place]
        if kind < 3:
            for step in range(span):
                trial[first + step] = order[last - step]
        else:
            moved = 1 if kind < 6 else 1 + ((bits >> 36) * (span - 1) >> 16)
            shift = moved if bits >> 35 & 1 else span - moved
            for step in range(span):
                source = step + shift
                trial[first + step] = order[first + (source if source < span else source - span)]
        trial_cost = _cost(trial, between, outside, widths, to_points, centres)
        rise = trial_cost - cost
        if rise < 0 or (rise < 8 * heat and rise < -heat * np.log(random.random())):
            order, trial, cost = trial, order, trial_cost
            if cost < best_cost:
                best_cost = cost
                for place in range(count):
                    best[place] = order[place]
        heat *= cooling
    return best


@kernel(_nrt=False)
def _cost(
    order: np.ndarray,
    between: np.ndarray,
    outside: np.ndarray,
    widths: np.ndarray,
    to_points: float,
    centres: np.ndarray,
) -> float:
    cost, edge = 0.0, 0.0
    for place in range(len(order)):
        block = np.uint64(order[place])
        centre = edge + widths[block] / 2
        edge += widths[block]
        centres[block] = int(centre * TURN)
        point = int(centre * to_points)
        beyond = centre * to_points - point
        left, right = outside[block, np.uint64(point)], outside[block, np.uint64(point + 1)]
        cost += left * (1 - beyond) + right * beyond
    inner = repeated(0.0)
    for row in range(1, len(order)):
        for start in range(0, row, WIDTH):
            lengths = log2(chord(arcs(centres, start, centres[row])))
            inner = inner + lengths * load(between, row * between.shape[1] + start)
    return cost + total(inner)
