"""Random gene sets like a given one: in their degrees, or also in how tightly they cluster."""

from collections.abc import Iterator

import numpy as np

from tasks.geometry.maps import HyperbolicMap
from tasks.support.jit import kernel

_BAND_RATIO, _SMALLEST_BAND = 1.3, 30
_SWAPS_PER_GENE, _MOST_SWAPS = 100, 15_000


def degree_bands(degrees: np.ndarray, placed: np.ndarray) -> np.ndarray:
    """Each placed node's band of like degrees; -1 for the others. Thin bands join lower ones."""
    levels = (np.log(np.maximum(degrees, 1)) / np.log(_BAND_RATIO)).astype(int)
    counts = np.bincount(levels[placed], minlength=levels.max() + 1)
    band_of_level, band, filled = np.zeros(len(counts), int), 0, 0
    for level in reversed(range(len(counts))):
        if filled >= _SMALLEST_BAND and counts[: level + 1].sum() >= _SMALLEST_BAND:
            band, filled = band + 1, 0
        band_of_level[level] = band
        filled += counts[level]
    return np.where(placed, band_of_level[levels], -1)


def degree_matched(
    bands: np.ndarray, genes: np.ndarray, count: int, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Sets with as many members in each band as `genes`."""
    wanted = np.unique(bands[genes], return_counts=True)
    pools = [(np.flatnonzero(bands == band), size) for band, size in zip(*wanted, strict=True)]
    for _ in range(count):
        yield np.concatenate([rng.choice(pool, size, replace=False) for pool, size in pools])


def equally_clustered(
    network_map: HyperbolicMap,
    bands: np.ndarray,
    genes: np.ndarray,
    count: int,
    rng: np.random.Generator,
) -> Iterator[np.ndarray]:
    """Degree-matched sets whose members lie as close to each other as `genes` do.

    A chain swaps members while the mean of ln cosh(distance) stays in a narrow window. It runs
    from the genes to a hub, and from the hub to each set (Besag and Clifford 1989), which makes
    the p-value valid even if the chain mixes slowly.
    """
    r, theta = network_map.r, network_map.theta
    shapes = np.stack([np.exp(r), np.exp(-r), np.sinh(r), np.cos(theta), np.sin(theta)])
    by_band = np.argsort(bands, kind="stable")
    first, last = (
        np.searchsorted(bands[by_band], bands[genes], side) for side in ("left", "right")
    )
    swaps, width = min(_SWAPS_PER_GENE * len(genes), _MOST_SWAPS), len(genes) / 2

    def wander(start: np.ndarray, level: float) -> tuple[np.ndarray, float]:
        members, slots = start.astype(np.int64), rng.integers(len(genes), size=swaps)
        offers = by_band[rng.integers(first[slots], last[slots])]
        return members, _swap(shapes, members, slots, offers, level, width)

    hub = wander(genes, rng.uniform(0, width))
    for _ in range(count):
        yield wander(*hub)[0]


@kernel
def _swap(
    shapes: np.ndarray,
    members: np.ndarray,
    slots: np.ndarray,
    offers: np.ndarray,
    level: float,
    width: float,
) -> float:
    """Take each offer that keeps `level`, a sum over the members' pairs, from 0 to `width`."""
    inside = np.zeros(shapes.shape[1], np.bool_)
    own, ratio = np.empty((5, len(members))), np.empty(len(members))
    for slot in range(len(members)):
        inside[members[slot]] = True
        for row in range(5):
            own[row, slot] = shapes[row, members[slot]]
    for step in range(len(slots)):
        slot, offer = slots[step], offers[step]
        if inside[offer]:
            continue
        new, old = _shape(shapes, offer), _shape(own, slot)
        for other in range(len(members)):
            there = _shape(own, other)
            ratio[other] = _twice_cosh(new, there) / _twice_cosh(old, there)
        ratio[slot] = 1.0
        moved, product = level, 1.0
        for other in range(len(members)):
            product *= ratio[other]
            if not 1e-150 < product < 1e150:
                moved, product = moved + np.log(product), 1.0
        moved += np.log(product)
        if 0 <= moved <= width:
            inside[members[slot]], inside[offer] = False, True
            members[slot], level = offer, moved
            for row in range(5):
                own[row, slot] = new[row]
    return level


@kernel(inline="always")
def _shape(shapes: np.ndarray, at: int) -> tuple[float, ...]:
    return shapes[0, at], shapes[1, at], shapes[2, at], shapes[3, at], shapes[4, at]


@kernel(inline="always")
def _twice_cosh(a: tuple[float, ...], b: tuple[float, ...]) -> float:
    return a[0] * b[1] + a[1] * b[0] + a[2] * b[2] * ((a[3] - b[3]) ** 2 + (a[4] - b[4]) ** 2)
