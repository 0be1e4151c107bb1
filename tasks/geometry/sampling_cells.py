"""The compiled link sampler for maps of more than two dimensions.

Each radial band is a k-d tree of directions. A node descends a tree until a cell's upper bound on
the link probability expects few links. There it leaps over the pairs that fail a coin of that
bound, and thins the rest to their exact probability.
"""

from typing import NamedTuple

import numpy as np

from tasks.geometry.cells import CHILD, END, FIRST, split_cells
from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sampling_kernel import Model, chance_at, uniform
from tasks.support.jit import kernel

_LEAF = 8
# A cell is split only if its bound expects more links than this.
_WORTH_SPLITTING = 4.0


class Forest(NamedTuple):
    nodes: np.ndarray
    points: np.ndarray
    """A row for each of `nodes`: its direction, `exp(r)` and `sinh(r)`."""
    roots: int
    cells: np.ndarray
    low: np.ndarray
    high: np.ndarray
    """For each cell, the least and the greatest of each column of `points`."""


def forest_of(side: HyperbolicMap) -> Forest:
    """Bands from the centre outwards, each as wide as changes a node's degree e-fold."""
    nodes = np.flatnonzero(side.placed)
    band = ((side.r[nodes].max(initial=0) - side.r[nodes]) * (side.dim - 1) / 2).astype(np.int64)
    by_band = np.argsort(-band, kind="stable")
    nodes, starts = nodes[by_band], np.flatnonzero(np.diff(band[by_band], prepend=-1, append=-1))
    cells = split_cells(side.direction.astype(np.float32), nodes, np.union1d(starts, [0]), _LEAF)
    r = side.r[nodes]
    points = np.column_stack([side.direction[nodes], np.exp(r), np.sinh(r)])
    return Forest(nodes, points, max(len(starts) - 1, 0), cells, *_boxes(points, cells))


@kernel
def _boxes(points: np.ndarray, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    low = np.full((len(cells), points.shape[1]), np.inf)
    high = np.full((len(cells), points.shape[1]), -np.inf)
    for cell in range(len(cells) - 1, -1, -1):
        child = cells[cell, CHILD]
        for axis in range(points.shape[1]):
            if child:
                low[cell, axis] = min(low[child, axis], low[child + 1, axis])
                high[cell, axis] = max(high[child, axis], high[child + 1, axis])
            else:
                for place in range(cells[cell, FIRST], cells[cell, END]):
                    low[cell, axis] = min(low[cell, axis], points[place, axis])
                    high[cell, axis] = max(high[cell, axis], points[place, axis])
    return low, high


@kernel
def sample_cells(
    tails: Forest, heads: Forest, directed: bool, model: Model, seed: np.uint64
) -> np.ndarray:
    """The two ends of each sampled link, one after the other."""
    state, stack = np.full(1, seed), np.empty(128, np.int64)
    here, there, cells, low, high = tails.points, heads.points, heads.cells, heads.low, heads.high
    dim = here.shape[1] - 2
    ends, count = np.empty(4 * len(there) + 2, np.int32), 0
    for node in range(len(here)):
        if count + 2 * len(there) > len(ends):
            ends = np.concatenate((ends, ends))
        # Without direction, looking only at later nodes meets each pair once.
        earliest = 0 if directed else node + 1
        exp_r, sinh_r = here[node, dim], here[node, dim + 1]
        for root in range(heads.roots):
            stack[0], waiting = root, 1
            while waiting:
                waiting -= 1
                cell = stack[waiting]
                other, end = max(cells[cell, FIRST], earliest), cells[cell, END]
                if other >= end:
                    continue
                gap = 0.0
                for axis in range(dim):
                    own = here[node, axis]
                    gap += max(low[cell, axis] - own, own - high[cell, axis], 0.0) ** 2
                nearest = min(max(exp_r, low[cell, dim]), high[cell, dim])
                bound = chance_at(exp_r / nearest, sinh_r * low[cell, dim + 1] * gap / 2, model)
                if cells[cell, CHILD] and bound * (end - other) > _WORTH_SPLITTING:
                    stack[waiting], stack[waiting + 1] = cells[cell, CHILD], cells[cell, CHILD] + 1
                    waiting += 2
                    continue
                rate = np.log1p(-bound)
                while other < end:
                    leap = np.log(uniform(state)) / rate
                    if not 0 <= leap < end - other:
                        break
                    other += int(leap)
                    gap = 0.0
                    for axis in range(dim):
                        gap += (here[node, axis] - there[other, axis]) ** 2
                    angular = sinh_r * there[other, dim + 1] * gap / 2
                    chance = chance_at(exp_r / there[other, dim], angular, model)
                    if uniform(state) * bound < chance and tails.nodes[node] != heads.nodes[other]:
                        ends[count], ends[count + 1] = tails.nodes[node], heads.nodes[other]
                        count += 2
                    other += 1
    return ends[:count]
