"""The compiled link samplers, for the disk and for more dimensions.

Both find an upper bound b on the link probability of a run of pairs. The number of pairs that fail
a coin of that bound is `floor(ln u / ln(1 - b))` for a uniform u, so they leap over those, and link
the next with its exact probability over b.

In the disk, nodes lie in radial bands, sorted by angle, and the bound only falls on a walk away
from a node. In more dimensions each band is a k-d tree of directions, which a node descends until a
cell's bound expects few links.
"""

from typing import NamedTuple

import numpy as np

from tasks.geometry.cells import CHILD, END, FIRST, split_cells
from tasks.geometry.maps import HyperbolicMap
from tasks.support.jit import kernel
from tasks.support.split_mix import GOLDEN, scramble

THETA, SIN_HALF, COS_HALF, EXP_R, SINH_R = range(5)

# exp(-radius), 1 / (2 temperature), the share of links kept, the number of draws
Model = tuple[float, float, float, int]
_LEAF = 8
# A cell is split only if its bound expects more links than this.
_WORTH_SPLITTING = 4.0


class Bands(NamedTuple):
    nodes: np.ndarray
    points: np.ndarray
    starts: np.ndarray
    innermost: np.ndarray
    outermost: np.ndarray


@kernel
def sample_bands(
    tails: Bands, heads: Bands, directed: bool, model: Model, seed: np.uint64
) -> tuple[np.ndarray, np.ndarray]:
    """The ends of the sampled links, and a word of draws for each."""
    state = np.full(1, seed)
    size = 4 * (len(tails.nodes) + len(heads.nodes)) + 1
    ends, words = np.empty(2 * size, np.int32), np.empty(size, np.uint64)
    count = np.int64(0)
    for a in range(len(tails.starts) - 1):
        for b in range(0 if directed else a, len(heads.starts) - 1):
            # Walking from the smaller band keeps the number of walks linear.
            turned = tails.starts[a + 1] - tails.starts[a] > heads.starts[b + 1] - heads.starts[b]
            near, own, far, band = (heads, b, tails, a) if turned else (tails, a, heads, b)
            within = a == b and not directed
            done = near.starts[own]
            while True:
                done, count = _link_band(
                    near, done, own, far, band, within, turned, model, state, ends, words, count
                )
                if done == near.starts[own + 1]:
                    break
                ends, words = np.concatenate((ends, ends)), np.concatenate((words, words))
    return ends[: 2 * count].reshape(count, 2), words[:count].copy()


@kernel
def _link_band(
    near: Bands,
    first: int,
    own: int,
    far: Bands,
    band: int,
    within: bool,
    turned: bool,
    model: Model,
    state: np.ndarray,
    ends: np.ndarray,
    words: np.ndarray,
    count: int,
) -> tuple[int, int]:
    """Link band `own`, from node `first` on, to `band`. Stops early when room runs short."""
    here, there, draws = near.points, far.points, model[3]
    low, high = far.starts[band], far.starts[band + 1]
    exp_inner, exp_outer = np.exp(far.innermost[band]), np.exp(far.outermost[band])
    sinh_inner = np.sinh(far.innermost[band])
    start = low
    for node in range(first, near.starts[own + 1]):
        if count + high - low > len(words):
            return node, count
        while start < high and (
            start <= node if within else there[start, THETA] < here[node, THETA]
        ):
            start += 1
        exp_r, sinh_r = here[node, EXP_R], here[node, SINH_R]
        nearest = min(max(exp_r, exp_inner), exp_outer)
        # Within one band, walking forwards alone meets each pair once.
        for way in range(1 if within else 2):
            step = 0
            while step < high - low:
                other = _along(start, step, way, low, high)
                spread = _spread(here, node, there, other)
                bound = chance_at(exp_r / nearest, sinh_r * sinh_inner * spread, model)
                leap = np.log(uniform(state)) / np.log1p(-bound)
                if not leap < (high - low - step) * draws:
                    break
                step, draw = step + int(leap) // draws, int(leap) % draws
                other = _along(start, step, way, low, high)
                turn = there[other, THETA] - here[node, THETA]
                ahead = turn <= np.pi if other >= start else turn < -np.pi
                if ahead != (way == 0):
                    break
                step += 1
                spread = _spread(here, node, there, other) * there[other, SINH_R]
                chance = chance_at(exp_r / there[other, EXP_R], sinh_r * spread, model)
                word = np.uint64(uniform(state) * bound < chance) << np.uint64(draw)
                if draw + 1 < draws:
                    later = ~np.uint64(0) >> np.uint64(65 - draws + draw) << np.uint64(draw + 1)
                    word |= _coins(later, chance, state)
                if word and near.nodes[node] != far.nodes[other]:
                    ends[2 * count + turned] = near.nodes[node]
                    ends[2 * count + 1 - turned] = far.nodes[other]
                    words[count] = word
                    count += 1
    return near.starts[own + 1], count


@kernel(inline="always")
def _along(start: int, step: int, way: int, low: int, high: int) -> int:
    if way == 0:
        return start + step - (high - low) * (start + step >= high)
    return start - 1 - step + (high - low) * (start - 1 - step < low)


@kernel(inline="always")
def _spread(here: np.ndarray, node: int, there: np.ndarray, other: int) -> float:
    """`2 sin²(Δθ/2)`."""
    sine = here[node, SIN_HALF] * there[other, COS_HALF]
    sine -= here[node, COS_HALF] * there[other, SIN_HALF]
    return 2 * sine * sine


@kernel
def chance_at(exp_radial_gap: float, angular_term: float, model: Model) -> float:
    cosh = max((exp_radial_gap + 1 / exp_radial_gap) / 2 + angular_term, 1.0)
    return model[2] / (1 + ((cosh + np.sqrt(cosh * cosh - 1)) * model[0]) ** model[1])


@kernel
def _coins(undecided: np.uint64, chance: float, state: np.ndarray) -> np.uint64:
    """Each given bit, set with this chance: uniform numbers compared to it digit by digit."""
    word = np.uint64(0)
    while undecided and chance > 0:
        digits = _bits(state)
        chance *= 2
        if chance >= 1:
            chance -= 1
            word |= undecided & ~digits
        undecided &= digits
    return word


@kernel
def uniform(state: np.ndarray) -> float:
    return (np.int64(_bits(state) >> np.uint64(12)) + 0.5) * 2.0**-52


@kernel
def _bits(state: np.ndarray) -> np.uint64:
    state[0] += GOLDEN
    return scramble(state[0])


class CellTrees(NamedTuple):
    nodes: np.ndarray
    points: np.ndarray
    """A row for each of `nodes`: its direction, `exp(r)` and `sinh(r)`."""
    roots: int
    cells: np.ndarray
    low: np.ndarray
    high: np.ndarray
    """For each cell, the least and the greatest of each column of `points`."""


def cell_trees_of(side: HyperbolicMap) -> CellTrees:
    """Bands from the centre outwards, each as wide as changes a node's degree e-fold."""
    nodes = np.flatnonzero(side.placed)
    band = ((side.r[nodes].max(initial=0) - side.r[nodes]) * (side.dim - 1) / 2).astype(np.int64)
    by_band = np.argsort(-band, kind="stable")
    nodes, starts = nodes[by_band], np.flatnonzero(np.diff(band[by_band], prepend=-1, append=-1))
    cells = split_cells(side.direction.astype(np.float32), nodes, np.union1d(starts, [0]), _LEAF)
    r = side.r[nodes]
    points = np.column_stack([side.direction[nodes], np.exp(r), np.sinh(r)])
    return CellTrees(nodes, points, max(len(starts) - 1, 0), cells, *_boxes(points, cells))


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
    tails: CellTrees, heads: CellTrees, directed: bool, model: Model, seed: np.uint64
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
