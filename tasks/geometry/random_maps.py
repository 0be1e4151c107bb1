"""Random maps whose model has a given mean degree."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

from tasks.geometry.hidden_degrees import shift_for_links
from tasks.geometry.hyperbolic import COLDEST, natural_radius
from tasks.geometry.maps import HyperbolicMap
from tasks.support.errors import InputError

_RADIUS_RANGE = (0.05, 100.0)
_RINGS = 40
_THRESHOLDS = 160


def random_sides(
    quantiles: Sequence[np.ndarray],
    angles: Sequence[np.ndarray],
    exponents: Sequence[float],
    mean_degree: float,
    temperature: float,
) -> list[HyperbolicMap]:
    """A map, or the two sides of a directed one, from each node's radial quantile and direction.

    The radius is solved for these very quantiles, so a lucky hub does not move the mean degree.
    """
    nodes = len(angles[0])
    if angles[0].ndim == 2:
        return _sides_on_sphere(quantiles, angles, exponents, mean_degree, temperature)

    @cache
    def excess(radius: float) -> float:
        rings = [_rings(_radii(*side, radius)) for side in zip(quantiles, exponents, strict=True)]
        return float(np.log(_mean_degree(rings, radius, temperature) / mean_degree))

    most, least = (mean_degree * np.exp(excess(radius)) for radius in _RADIUS_RANGE)
    if not least < mean_degree < most:
        raise InputError(
            f"mean_degree {mean_degree:g} is out of reach: {nodes:,} nodes at this exponent and "
            f"temperature give from {least:.3g} to {most:.3g}. Choose one between them."
        )
    from scipy.optimize import brentq

    radius = brentq(excess, *_RADIUS_RANGE, xtol=1e-4)
    labels = pd.RangeIndex(nodes).astype("str")
    return [
        HyperbolicMap(
            labels, _radii(quantile, exponent, radius), theta, radius, temperature, 0.0, exponent
        )
        for quantile, theta, exponent in zip(quantiles, angles, exponents, strict=True)
    ]


def _sides_on_sphere(
    quantiles: Sequence[np.ndarray],
    directions: Sequence[np.ndarray],
    exponents: Sequence[float],
    mean_degree: float,
    temperature: float,
) -> list[HyperbolicMap]:
    """More than two dimensions: hidden degrees follow the power law, and radii follow them."""
    nodes, dim = directions[0].shape
    sizes = [
        np.minimum(-np.log(quantile) / (exponent - 1), 2 * np.log(nodes)) / (dim - 1)
        for quantile, exponent in zip(quantiles, exponents, strict=True)
    ]
    beta = (dim - 1) / max(temperature, COLDEST)
    shift = shift_for_links(sizes[0], sizes[-1], mean_degree * nodes, beta, dim)
    radius = natural_radius(np.concatenate(sizes) + shift, temperature, dim)
    labels, model = pd.RangeIndex(nodes).astype("str"), (radius, temperature, 0.0)
    return [
        HyperbolicMap(labels, radius / 2 - 2 * (size + shift), direction, *model, exponent)
        for size, direction, exponent in zip(sizes, directions, exponents, strict=True)
    ]


def _radii(quantiles: np.ndarray, exponent: float, radius: float) -> np.ndarray:
    """Invert the density `sinh(a r)` on the disk, where `a = (exponent - 1) / 2`."""
    half = (exponent - 1) / 4
    if half * radius > 300:
        return radius + np.log(quantiles) / (2 * half)
    return np.arcsinh(np.sqrt(quantiles) * np.sinh(half * radius)) / half


def _rings(r: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Radii and counts of rings that keep the sum of `exp(-r/2)`, to which degree is in ratio."""
    ring = ((r - r.min()) * (_RINGS / (np.ptp(r) + 1e-9))).astype(np.intp)
    counts = np.bincount(ring)
    used = counts > 0
    return -2 * np.log(np.bincount(ring, np.exp(-r / 2))[used] / counts[used]), counts[used]


def _mean_degree(
    rings: list[tuple[np.ndarray, np.ndarray]], radius: float, temperature: float
) -> float:
    """A pair is linked when its distance is below the radius plus logistic noise."""
    (tails, tail_counts), (heads, head_counts) = rings[0], rings[-1]
    reach = min(radius / (2 * temperature), 40) if temperature else 40
    noise = np.linspace(-min(reach, 16), reach, _THRESHOLDS)
    weights = -np.diff(expit(-(noise[1:] + noise[:-1]) / 2), prepend=1 - expit(noise[0]), append=0)
    thresholds = radius + 2 * temperature * noise
    shape = len(tails), len(heads)
    # Without direction, half of the pairs of rings say it all.
    rows, columns = np.triu_indices(shape[0]) if len(rings) == 1 else np.indices(shape)
    a, b = tails[rows, None], heads[columns, None]
    # In place, and then in single precision: this is most of what a small graph costs.
    sine_squared = np.cosh(thresholds) - np.cosh(a - b)
    sine_squared *= 1 / (2 * np.sinh(a) * np.sinh(b))
    sine = np.sqrt(np.clip(sine_squared, 0, 1, out=sine_squared), out=sine_squared).astype("f4")
    chance = np.zeros(shape)
    chance[rows, columns] = np.arcsin(sine, out=sine) @ weights.astype("f4") * np.float64(2 / np.pi)
    if len(rings) == 1:
        chance[columns, rows] = chance[rows, columns]
    nodes = tail_counts.sum()
    pairs = tail_counts @ chance @ head_counts
    if len(rings) == 1:
        return float(pairs - tail_counts @ chance.diagonal()) / nodes
    return float(pairs) * (nodes - 1) / nodes**2
