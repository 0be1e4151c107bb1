"""One step of Langevin dynamics for directions in any dimension, sixteen nodes at a time.

The force is the gradient of the log-likelihood. Every pair repels as if it were unlinked, which
is summed over drawn blocks; each link then attracts by the difference. A node's direction and its
velocity are rows of sixteen numbers, zero past the dimension. The kernels allocate nothing, so they
are compiled without reference counts, which would otherwise take much of their time.
"""

from typing import Any, NamedTuple

import numpy as np

from tasks.embedding.likelihood.blocks import Blocks
from tasks.embedding.likelihood.lanes import (
    WIDTH,
    exp2,
    larger,
    load,
    log2,
    prefetch,
    repeated,
    store,
    total,
)
from tasks.embedding.likelihood.moves import NOISE_SIZE
from tasks.support.jit import kernel
from tasks.support.split_mix import scramble

# The least squared distance that single precision resolves between unit vectors.
_NEAREST = 2e-7
STEP, MOMENTUM, MEMORY = 0.08, 0.6, 0.9


class Model(NamedTuple):
    indptr: np.ndarray
    indices: np.ndarray
    twin: np.ndarray
    size: np.ndarray
    """`beta * log2(reach * sqrt(2))`, and a last entry for the row that links to none."""
    dim: int
    beta: float
    unseen: float
    tied: float
    tie_width: float


class Positions(NamedTuple):
    rows: np.ndarray
    """For each node."""
    packed: np.ndarray
    """For each block: its sixteen values on each axis in turn, and then its sizes."""


class Motion(NamedTuple):
    """What a step updates in place, with an entry for each node."""

    velocity: np.ndarray
    stiffness: np.ndarray
    """A running mean of how firmly the node's links hold it. Its steps are in inverse ratio."""
    surplus: np.ndarray
    """Each step adds the log-likelihood's slope in the log-odds of all the node's pairs."""


@kernel
def _stretch(squared: Any, size: Any, beta: float) -> Any:
    """The odds against a link, from the squared distance between unit vectors."""
    return exp2(log2(squared) * (beta / 2) - size)


@kernel
def _repulsion(dot: Any, size: Any, beta: float, unseen: float) -> tuple[Any, Any]:
    """For unlinked pairs: minus the slope in the log-odds, and that over the squared distance."""
    squared = larger(2.0 - dot * 2.0, _NEAREST)
    odds = _stretch(squared, size, beta)
    push = odds / ((odds + 1.0) * (odds + unseen) * squared)
    return push * squared, push


@kernel(_nrt=False)
def _repel(
    block: int, blocks: Blocks, turn: int, packed: np.ndarray, model: Model, force: np.ndarray
) -> None:
    """Fill `force` with a row for each axis, and a last one of expected links, for one block."""
    beta, unseen = np.float32(model.beta), np.float32(model.unseen)
    last, partners, steps = model.dim * WIDTH, blocks.partners, blocks.steps
    own = packed[block]
    for axis in range(0, last, WIDTH):
        store(force, axis, repeated(0.0))
    size, expected = load(own, last), repeated(0.0)
    weight, end = np.float32(0), blocks.starts[block + 1]
    for place in range(blocks.starts[block] + turn, end, steps):
        weight += blocks.weights[place] * (np.float32(1) - unseen)
        if place + steps < end:
            if partners[place + steps] == partners[place]:
                continue
            for axis in range(0, last + WIDTH, WIDTH):
                prefetch(packed, partners[place + steps] * len(own) + axis)
        other = packed[partners[place]]
        # Four partners at once keep the processor busy, and share each row's load and store.
        for a in range(0, WIDTH, 4):
            dot_a = dot_b = dot_c = dot_d = repeated(0.0)
            for axis in range(0, last, WIDTH):
                here, (x_a, x_b, x_c, x_d) = load(own, axis), _four(other, axis + a)
                dot_a, dot_b = dot_a + here * x_a, dot_b + here * x_b
                dot_c, dot_d = dot_c + here * x_c, dot_d + here * x_d
            size_a, size_b, size_c, size_d = _four(other, last + a)
            link_a, push_a = _repulsion(dot_a, size + size_a, beta, unseen)
            link_b, push_b = _repulsion(dot_b, size + size_b, beta, unseen)
            link_c, push_c = _repulsion(dot_c, size + size_c, beta, unseen)
            link_d, push_d = _repulsion(dot_d, size + size_d, beta, unseen)
            expected = expected + (link_a + link_b + link_c + link_d) * weight
            for axis in range(0, last, WIDTH):
                x_a, x_b, x_c, x_d = _four(other, axis + a)
                away = push_a * x_a + push_b * x_b + push_c * x_c + push_d * x_d
                store(force, axis, load(force, axis) - away * weight)
        weight = np.float32(0)
    store(force, last, expected)


@kernel(inline="always")
def _four(values: np.ndarray, first: int) -> tuple[Any, Any, Any, Any]:
    at, one = np.uint64(first), np.uint64(1)
    return values[at], values[at + one], values[at + one + one], values[at + np.uint64(3)]


@kernel(_nrt=False)
def _list_links(
    members: np.ndarray, now: Positions, model: Model, motion: Motion, ends: np.ndarray
) -> np.int64:
    """List both ends of the members' links, and start fetching the rows that they need."""
    count = np.uint64(0)
    for node in members:
        if node < len(model.twin):
            prefetch(now.rows, node * WIDTH)
            prefetch(motion.velocity, node * WIDTH)
            for link in range(model.indptr[node], model.indptr[node + 1]):
                other = model.indices[np.uint64(link)]
                prefetch(now.rows, np.int64(other) * WIDTH)
                ends[count, 0], ends[count, 1] = node, other
                count += np.uint64(1)
    return np.int64(count)


@kernel(_nrt=False)
def _weigh_links(ends: np.ndarray, rows: np.ndarray, model: Model, links: np.ndarray) -> None:
    """For each link: rows of the slope, the pull and the stiffness."""
    beta, unseen, row = np.float32(model.beta), np.float32(model.unseen), links.shape[1]
    for link in range(len(ends)):
        node, other = np.uint64(ends[link, 0]), np.uint64(ends[link, 1])
        gap = load(rows, node * WIDTH) - load(rows, other * WIDTH)
        links[0, link], links[1, link] = total(gap * gap), model.size[node] + model.size[other]
    for first in range(0, len(ends), WIDTH):
        squared, size = larger(load(links, first), _NEAREST), load(links, row + first)
        odds = _stretch(squared, size, beta)
        pull = odds / ((odds + unseen) * squared)
        store(links, first, pull * squared)
        store(links, row + first, pull)
        store(links, 2 * row + first, 1.0 / larger(squared, exp2(size * (2 / beta))))


def move_blocks(chosen: np.ndarray, blocks: Blocks, **shared: Any) -> None:
    """Write the chosen blocks' new positions to `after`. None depends on another block's move."""
    room = blocks.most_links + WIDTH
    scratch = np.zeros((WIDTH + 2) * WIDTH, np.float32), np.ones((3, room), np.float32)
    _move_blocks(chosen, blocks, *scratch, np.empty((room, 2), np.int32), **shared)


@kernel(_nrt=False)
def _move_blocks(
    chosen: np.ndarray,
    blocks: Blocks,
    force: np.ndarray,
    links: np.ndarray,
    ends: np.ndarray,
    turn: int,
    now: Positions,
    after: Positions,
    model: Model,
    motion: Motion,
    heat: float,
    noise: np.ndarray,
    key: int,
) -> None:
    dim, beta, row = model.dim, np.float32(model.beta), force[-WIDTH:]
    for axis in range(dim):
        row[axis] = 1
    axes, spread = load(row, 0), np.float32((1 - MOMENTUM**2) * heat)
    for block in chosen:
        members = blocks.nodes[block * WIDTH : (block + 1) * WIDTH]
        count = _list_links(members, now, model, motion, ends)
        _repel(block, blocks, turn, now.packed, model, force)
        _weigh_links(ends[:count], now.rows, model, links)
        link = np.uint64(0)
        for lane in range(WIDTH):
            node = members[lane]
            if node == len(model.twin):
                break
            for axis in range(dim):
                row[axis] = force[np.uint64(axis * WIDTH + lane)]
            here, pull = load(now.rows, node * WIDTH), repeated(0.0)
            surplus, stiffness = -force[dim * WIDTH + lane], np.float32(0)
            for _ in range(model.indptr[node + 1] - model.indptr[node]):
                pull = pull + load(now.rows, np.int64(ends[link, 1]) * WIDTH) * links[1, link]
                surplus, stiffness = surplus + links[0, link], stiffness + links[2, link]
                link += np.uint64(1)
            pull, stiffness = (pull + load(row, 0)) * beta, stiffness * beta
            if model.tied > 0 and model.twin[node] >= 0:
                twin = load(now.rows, np.int64(model.twin[node]) * WIDTH)
                tie = _tie_pull(total((here - twin) * (here - twin)) / 4, model)
                pull, stiffness = pull + twin * tie, stiffness + tie
            before = motion.stiffness[node]
            if before > 0:
                stiffness += (before - stiffness) * np.float32(MEMORY)
            motion.stiffness[node], step = stiffness, np.float32(STEP) / stiffness
            motion.surplus[node] += surplus
            offset = np.int64(scramble(np.uint64(key) + np.uint64(node)) >> np.uint64(1))
            kick = load(noise, offset & (NOISE_SIZE - 1)) * axes * np.sqrt(step * spread)
            speed = load(motion.velocity, node * WIDTH) * MOMENTUM + pull * step + kick
            speed = speed - here * total(speed * here)
            # The speed is capped, since a rarely drawn block is given a large weight.
            squared, limit = total(speed * speed), step * np.float32(dim)
            if squared > limit:
                speed, squared = speed * np.sqrt(limit / squared), limit
            shrink = np.float32(1) / np.sqrt(total(here * here) + squared)
            store(motion.velocity, node * WIDTH, speed * shrink)
            store(after.rows, node * WIDTH, (here + speed) * shrink)
        for lane in range(WIDTH):
            for axis in range(dim):
                value = after.rows[np.uint64(members[lane]), axis]
                after.packed[np.uint64(block), np.uint64(axis * WIDTH + lane)] = value


@kernel(_nrt=False)
def _tie_pull(squared_chord: float, model: Model) -> np.float32:
    """Towards a node's other copy, under the prior: spherical Cauchy, or else uniform."""
    rest = 1 - model.tie_width**2
    width = squared_chord * rest + model.tie_width**2
    together = model.tied * (model.tie_width / width) ** (model.dim - 1)
    return np.float32(together / (1 - model.tied + together) * (model.dim - 1) * rest / (2 * width))
