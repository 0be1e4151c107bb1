"""One Markov move for each of many nodes: weigh sixteen candidate angles, and draw one.

A *step* offers an evenly spaced comb through the node's angle. A *jump* offers the node's angle
and fifteen draws near its neighbours, weighted against that proposal. At heat 1 both sample the
posterior. The links' term is summed directly; that of all other pairs is read from a field.
"""

from typing import Any, NamedTuple

import numpy as np

from tasks.embedding.likelihood.lanes import (
    TURN,
    WIDTH,
    arcs,
    best_lane,
    chord,
    exp2,
    interpolate,
    load,
    log2,
    repeated,
)
from tasks.support.jit import kernel
from tasks.support.split_mix import scramble

NOISE_SIZE = 2**12
WIDEST_JUMP = 0.1
# A node with this many links never jumps: so many neighbours already fix its place.
FEWEST_LINKS_TO_STAY = 64
# Cooling favours short links a little, which helps routing and path finding.
COOLING_FIELD_WEIGHT = 0.75


class Terms(NamedTuple):
    """What a node's log-likelihood needs, beside the angles and the field."""

    indptr: np.ndarray
    indices: np.ndarray
    reach: np.ndarray
    band: np.ndarray
    mass: np.ndarray
    band_starts: np.ndarray
    band_bits: np.ndarray
    twin: np.ndarray
    beta: float
    unseen: float
    """The chance that even the closest pair shows no link."""
    in_own_field: bool
    tied: float
    """The share of nodes whose two copies lie together."""
    tie_width: float


def make_noise(random: np.random.Generator) -> np.ndarray:
    """Shuffled uniform, Cauchy and Gumbel quantiles. A move reads each at a random offset."""
    size = NOISE_SIZE + WIDTH
    even = (np.arange(size) + 0.5) / size
    rows = [even, np.tan(np.pi * (even - 0.5)), -np.log2(-np.log(even))]
    return random.permuted(np.array(rows, np.float32), axis=1)


@kernel
def _tie(arc: Any, tied: float, width: float) -> Any:
    """The prior density of the arc between a node's two copies: wrapped Cauchy, or else uniform."""
    gap = chord(arc)
    return (1 - tied) + tied * width / (gap * gap * (1 - width * width) + width * width)


@kernel
def move_nodes(
    nodes: np.ndarray,
    terms: Terms,
    angles: np.ndarray,
    field: np.ndarray,
    noise: np.ndarray,
    key: int,
    jump: bool,
    heat: float,
) -> np.ndarray:
    """New angles for `nodes`. Each depends only on the old angles, `key` and the node."""
    indptr, indices, reach = terms.indptr, terms.indices, terms.reach
    beta, unseen = np.float32(terms.beta), np.float32(terms.unseen)
    sampling = heat >= 1
    field_weight = 1.0 if sampling else COOLING_FIELD_WEIGHT
    moved, offers = np.empty(len(nodes), np.int32), np.empty(WIDTH, np.int32)
    for place in range(len(nodes)):
        node = np.uint64(nodes[place])
        bits = np.int64(scramble(np.uint64(key) + node) >> np.uint64(1))
        first, degree = indptr[node], indptr[nodes[place] + 1] - indptr[node]
        own, twin = reach[node], terms.twin[node]
        picks, shifts = bits & (NOISE_SIZE - 1), bits >> 12 & (NOISE_SIZE - 1)
        jumps = jump and degree < FEWEST_LINKS_TO_STAY
        if jumps:
            offers[0] = angles[node]
            for lane in range(1, WIDTH):
                pick = first + int(noise[0, np.uint64(picks + lane)] * np.float32(degree))
                other = np.uint64(indices[np.uint64(pick)])
                width = min(own * reach[other], np.float32(WIDEST_JUMP)) * np.float32(TURN / np.pi)
                offers[lane] = angles[other] + int(width * noise[1, np.uint64(shifts + lane)])
        else:
            stiffness = np.float32(0)
            for link in range(first, first + min(degree, 16)):
                stiffness += np.float32(1) / reach[np.uint64(indices[np.uint64(link)])]
            scale = own * min(degree, 16) / stiffness / np.sqrt(np.float32(degree))
            spacing = int(min(scale * (0.02 + 0.5 * noise[0, picks] ** 2), 1 / WIDTH) * TURN)
            for lane in range(WIDTH):
                offers[lane] = angles[node] + (lane - (shifts & 15)) * spacing

        band = terms.band[node]
        blur = np.float32(2) / np.float32(1 << terms.band_bits[band])
        unresolved = blur * blur if sampling else np.float32(0)
        score, proposal = repeated(0.0), repeated(0.0)
        for link in range(first, first + degree):
            other = np.uint64(indices[np.uint64(link)])
            arc, scale = arcs(offers, 0, angles[other]), own * reach[other]
            stretch = chord(arc) * (np.float32(1) / scale)
            # The field counts this pair as unlinked, so a link adds its odds.
            floor = max(unseen, unresolved / (unresolved + scale * scale))
            score = score - log2(exp2(log2(stretch) * beta) + floor)
            if jumps:
                width = min(scale, np.float32(WIDEST_JUMP))
                gap = chord(arc)
                proposal = proposal + width / (gap * gap + width * width)

        rest = interpolate(field, terms.band_starts[band], terms.band_bits[band], offers)
        score = score + rest * (terms.mass[node] * field_weight)
        if terms.in_own_field:
            scale = max(own * own, blur)
            power = exp2(log2(chord(arcs(offers, 0, angles[node])) * (1 / scale)) * beta)
            itself = log2((power + unseen) / (power + 1.0))
            score = score - itself * (field_weight * own * own / scale)
        if twin >= 0:
            score = score + log2(_tie(arcs(offers, 0, angles[twin]), terms.tied, terms.tie_width))
        if jumps:
            score = score - log2(proposal) * heat
        luck = load(noise, 2 * noise.shape[1] + (bits >> 24 & (NOISE_SIZE - 1)))
        moved[place] = offers[best_lane(score + luck * heat)]
    return moved
