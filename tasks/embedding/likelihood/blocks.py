"""Sums over all pairs of nodes in any dimension, estimated from a few pairs of blocks.

A *block* is sixteen nodes of like reach that lie near each other, and a *group* is sixteen blocks.
Each block draws partner blocks in proportion to the links that it expects with them, and weighs
each by the inverse of its chance. The estimate has no bias, however rough that expectation is.
"""

from typing import Any, NamedTuple

import numpy as np

from tasks.embedding.likelihood.lanes import WIDTH, exp2, load, log2, repeated, store, total
from tasks.geometry.cells import split_cells
from tasks.support.jit import kernel

GROUP = WIDTH * WIDTH
# The ratio of degrees past which nodes are kept in different blocks.
CLASS_RATIO = 3.0
# The blocks of a group are told apart if it holds this share of a block's expected links.
WORTH_OPENING = 0.004
# Partner blocks for each step: a few, and more for nodes with many links.
PARTNERS, PARTNERS_A_LINK = 6.0, 0.4
# How much faster than the volume grows the expected links fall with distance, as a power.
TAIL = 2.0


class Blocks(NamedTuple):
    nodes: np.ndarray
    """Sixteen for each block. Empty places hold the number of nodes: a row that links to none."""
    starts: np.ndarray
    """Block b's partners are from `starts[b]` to `starts[b + 1]`, dealt to the steps in turn."""
    partners: np.ndarray
    weights: np.ndarray
    steps: int
    most_links: int
    """Of any block."""


def draw_blocks(
    points: np.ndarray,
    log_reach: np.ndarray,
    degrees: np.ndarray,
    parts: list[tuple[np.ndarray, int, bool]],
    dim: int,
    random: np.random.Generator,
    steps: int,
) -> Blocks:
    """Blocks, with partners for `steps` steps. `points` has a row of sixteen for each node.

    A part is its nodes by falling reach, its side, and whether it moves.
    """
    count, pieces = len(degrees), []
    axes = np.ascontiguousarray(points[:, :dim])
    for nodes, _, _ in parts:
        order = nodes.copy()
        split_cells(axes, order, _classes(log_reach[nodes] * (dim - 1)), WIDTH)
        pieces.append(np.append(order, np.full(-len(order) % GROUP, count)))
    nodes, sizes = np.concatenate(pieces), [len(each) // WIDTH for each in pieces]
    side, moves = (np.repeat([part[column] for part in parts], sizes) for column in (1, 2))
    mass = np.exp((log_reach - log_reach.max()) * (dim - 1)).astype(np.float32)
    blocks, groups = (
        _outlines(points, mass, log_reach, nodes, dim, size) for size in (WIDTH, GROUP)
    )
    links = np.append(degrees, 0)[nodes].reshape(-1, WIDTH).mean(axis=1)
    wanted = np.minimum(np.ceil(PARTNERS + PARTNERS_A_LINK * links), 2 * len(links))
    starts = np.cumsum([0, *(wanted * (moves & (links > 0)) * steps)]).astype(np.int64)
    partners, weights = _draw_partners(
        blocks, groups, side, bool(side.any()), starts, steps, random
    )
    return Blocks(nodes, starts, partners, weights, steps, int(WIDTH * links.max()))


def _classes(log_mass: np.ndarray) -> np.ndarray:
    """The bounds of ranges of like mass. They are powers of two, so that no block straddles one."""
    bounds, rank = [0], WIDTH
    while rank < len(log_mass):
        if log_mass[bounds[-1]] - log_mass[min(2 * rank, len(log_mass)) - 1] > np.log(CLASS_RATIO):
            bounds.append(rank)
        rank *= 2
    return np.array([*bounds, len(log_mass)])


@kernel
def _outlines(
    points: np.ndarray,
    mass: np.ndarray,
    log_reach: np.ndarray,
    nodes: np.ndarray,
    dim: int,
    size: int,
) -> np.ndarray:
    """A column for each run of `size` nodes: its centre, variance, squared reach and mass."""
    runs = len(nodes) // size
    found = np.zeros((dim + 3, -(-runs // WIDTH) * WIDTH), np.float32)
    centre = np.empty(WIDTH, np.float32)
    for run in range(runs):
        moment, weight, reach = repeated(0.0), 0.0, 0.0
        for node in nodes[run * size : (run + 1) * size]:
            if node < len(mass):
                moment = moment + load(points, node * WIDTH) * mass[node]
                weight, reach = weight + mass[node], reach + mass[node] * log_reach[node]
        found[dim, run] = 1
        if weight > 0:
            moment = moment * (1 / weight)
            store(centre, 0, moment)
            for axis in range(dim):
                found[axis, run] = centre[axis]
            found[dim, run] = max(1 - total(moment * moment), 1e-7)
            found[dim + 1, run], found[dim + 2, run] = np.exp(2 * reach / weight), weight
    return found


@kernel(inline="always")
def _expected(own: np.ndarray, block: int, others: np.ndarray, first: int) -> Any:
    """In proportion to a block's links with sixteen runs: how far heavy-tailed clouds overlap."""
    dim, row = len(own) - 3, others.shape[1]
    width = load(others, dim * row + first) + own[dim, block]
    width = width + load(others, (dim + 1) * row + first) * (4 * own[dim + 1, block])
    far = width
    for axis in range(dim):
        gap = load(others, axis * row + first) - own[axis, block]
        far = far + gap * gap
    power = log2(width) * (TAIL / 2) - log2(far) * ((dim - 1 + TAIL) / 2)
    return exp2(power) * load(others, (dim + 2) * row + first)


@kernel
def _draw_partners(
    blocks: np.ndarray,
    groups: np.ndarray,
    side: np.ndarray,
    two_sided: bool,
    starts: np.ndarray,
    steps: int,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Systematic samples, so that each step's share of them covers near and far alike."""
    partners, weights = np.zeros(starts[-1], np.int32), np.zeros(starts[-1], np.float32)
    by_group, count = np.empty(groups.shape[1], np.float32), len(side) // WIDTH
    chance, first = np.empty(len(side), np.float32), np.empty(len(side), np.int32)
    closed = np.empty(len(side), np.bool_)
    for block in range(len(side)):
        wanted = starts[block + 1] - starts[block]
        if wanted == 0:
            continue
        for group in range(0, count, WIDTH):
            store(by_group, group, _expected(blocks, block, groups, group))
        rough = 0.0
        for group in range(count):
            if two_sided and side[group * WIDTH] == side[block]:
                by_group[group] = 0
            rough += by_group[group]
        listed, whole = 0, 0.0
        for group in range(count):
            if by_group[group] > WORTH_OPENING * rough:
                each = _expected(blocks, block, blocks, group * WIDTH)
                store(chance, listed, each)
                for lane in range(WIDTH):
                    first[listed + lane], closed[listed + lane] = group * WIDTH + lane, False
                listed, whole = listed + WIDTH, whole + total(each)
            elif by_group[group] > 0:
                chance[listed], first[listed], closed[listed] = by_group[group], group * WIDTH, True
                listed, whole = listed + 1, whole + by_group[group]
        place, spacing = starts[block], whole / wanted
        ahead = random.random() * spacing
        for entry in range(listed):
            ahead -= chance[entry]
            while ahead < 0 and place < starts[block + 1]:
                partners[place], weights[place] = first[entry], spacing * steps / chance[entry]
                if closed[entry]:
                    partners[place] += int(random.random() * WIDTH)
                    weights[place] *= WIDTH
                place, ahead = place + 1, ahead + spacing
    return partners, weights
