"""The order of a few dozen communities along an arc that keeps their links shortest."""

import numpy as np

from tasks.embedding.likelihood.lanes import TURN, WIDTH, arcs, chord, load, log2, repeated, total
from tasks.support.jit import kernel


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
    cost = best_cost = _cost(order, between, outside, widths, centres)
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
        trial_cost = _cost(trial, between, outside, widths, centres)
        rise = trial_cost - cost
        if rise < 0 or (rise < 8 * heat and rise < -heat * np.log(random.random())):
            order, trial, cost = trial, order, trial_cost
            if cost < best_cost:
                best_cost = cost
                for place in range(count):
                    best[place] = order[place]
        heat *= cooling
    return best


@kernel
def _cost(
    order: np.ndarray,
    between: np.ndarray,
    outside: np.ndarray,
    widths: np.ndarray,
    centres: np.ndarray,
) -> float:
    cost, edge = 0.0, 0.0
    to_points = (WIDTH - 1) / widths.sum()
    for block in order:
        centre = edge + widths[block] / 2
        edge += widths[block]
        centres[block] = int(centre * TURN)
        point = int(centre * to_points)
        beyond = centre * to_points - point
        cost += outside[block, point] * (1 - beyond) + outside[block, point + 1] * beyond
    inner = repeated(0.0)
    for block in range(1, len(order)):
        for start in range(0, block, WIDTH):
            lengths = log2(chord(arcs(centres, start, centres[block])))
            inner = inner + lengths * load(between, block * between.shape[1] + start)
    return cost + total(inner)
