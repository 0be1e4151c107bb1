"""The degrees that radii stand for, through each node's reach, `exp(R / 4 - r / 2)`.

A pair's *stretch* is `sin(angle between / 2) / (reach_i reach_j)`, and `beta` is 1 / temperature.
"""

from functools import lru_cache

import numpy as np
from scipy.special import expit

from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sides import AnyMap, has_link_law, sides

# A step at temperature 0 has no slope to follow, so it is softened to this.
COLDEST = 0.02
KNOTS = 32
_LOG_SCALES = np.linspace(-24, 12, 145)


def hidden_degrees(network_map: AnyMap) -> dict[str, np.ndarray]:
    """The degree that each node expects in the complete network, if angles were uniform.

    It is named `hidden_degree`, or `hidden_degree_out` and `hidden_degree_in`.
    """
    named = sides(network_map)
    columns = {}
    for (suffix, side), partners in zip(named.items(), reversed(named.values()), strict=True):
        degrees = np.full(len(side.labels), np.nan)
        if partners.placed.any() and has_link_law(network_map):
            degrees = np.exp(np.interp(log_reach_of(side), *curve_among(partners)))
        columns[f"hidden_degree{suffix}"] = degrees
    return columns


def log_reach_of(side: HyperbolicMap) -> np.ndarray:
    return side.radius / 4 - side.r / 2


def curve_among(partners: HyperbolicMap) -> tuple[np.ndarray, np.ndarray]:
    """The `degree_curve` among the placed nodes of one side."""
    beta = 1 / max(partners.temperature, COLDEST)
    return degree_curve(log_reach_of(partners)[partners.placed], beta)


def degree_curve(log_partners: np.ndarray, beta: float) -> tuple[np.ndarray, np.ndarray]:
    """Log-reaches, and the log of the degree that each expects among partners of given reach."""
    knots, slot, beyond = on_knots(log_partners)
    log_reach = np.arange(-22, 8, 0.1) - np.median(log_partners)
    chance = mean_chance(log_reach[:, None] + knots, beta)
    return log_reach, np.log(chance @ knot_counts(slot, beyond, KNOTS))


def link_chance(log_stretch: np.ndarray, beta: float) -> np.ndarray:
    return expit(-beta * log_stretch)


def mean_chance(log_scale: np.ndarray, beta: float) -> np.ndarray:
    """The link probability at a uniformly random angle, for a log-product of two reaches."""
    return np.exp(np.interp(log_scale, _LOG_SCALES, _log_mean_chances(beta)))


@lru_cache(maxsize=256)
def _log_mean_chances(beta: float) -> np.ndarray:
    arc = np.geomspace(1e-13, 0.5, 500)
    log_chord = np.log(np.sin(np.pi * np.sqrt(arc[1:] * arc[:-1])))
    return np.log(2 * link_chance(log_chord - _LOG_SCALES[:, None], beta) @ np.diff(arc))


def on_knots(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Evenly spaced knots, the one below each value, and the share of the way to the next."""
    knots = np.linspace(values.min(), values.max() + 1e-3, KNOTS)
    place = (values - knots[0]) / (knots[1] - knots[0])
    slot = np.minimum(place.astype(np.int64), KNOTS - 2)
    return knots, slot, place - slot


def knot_counts(slot: np.ndarray, beyond: np.ndarray, size: int) -> np.ndarray:
    return np.bincount(slot, 1 - beyond, size) + np.bincount(slot + 1, beyond, size)
