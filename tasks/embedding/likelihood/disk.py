"""Between the fitted model and maps of the hyperbolic disk."""

from dataclasses import replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from tasks.embedding.likelihood.model import to_radians
from tasks.embedding.likelihood.problem import Problem
from tasks.errors import InputError
from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sampling import MOST_DRAWS, sample_links
from tasks.geometry.sides import AnyMap, ends, sides, with_sides

NEAREST_TO_CENTRE = 2.0
IDLE_REACH = 0.4
CALIBRATION_LINKS = 100_000


def disk_map(
    problem: Problem,
    copies: np.ndarray,
    log_reach: np.ndarray,
    angles: np.ndarray,
    temperature: float,
    uncertainty: np.ndarray | None = None,
) -> AnyMap:
    """The map with these copies placed, as `Problem.copies` numbers them."""
    settings, shape = problem.settings, (len(problem.exponents), len(problem.labels))

    def by_side(values: np.ndarray) -> np.ndarray:
        table = np.full(shape, np.nan)
        table.flat[copies] = values
        return table

    log_reach, theta = by_side(log_reach), by_side(to_radians(angles))
    spread = None if uncertainty is None else by_side(uncertainty)
    place_idle_copies(log_reach, theta, spread)
    radius = settings.radius or natural_radius(log_reach, temperature)
    if radius < 4 * np.nanmax(log_reach):
        raise InputError(
            f"radius is {radius:g}, which leaves no room for the hubs. "
            f"Give at least {np.ceil(4 * np.nanmax(log_reach) + 2):g}, or leave it out."
        )

    r = radius / 2 - 2 * log_reach
    model = float(radius), float(temperature), float(settings.missing)
    return with_sides(
        HyperbolicMap(
            problem.labels,
            r[side],
            theta[side],
            *model,
            exponent,
            None if spread is None else spread[side],
        )
        for side, exponent in enumerate(problem.exponents)
    )


def place_idle_copies(log_reach: np.ndarray, theta: np.ndarray, spread: np.ndarray | None) -> None:
    """Put each copy with no link on the rim, at its twin's angle. The tables have a row a side."""
    idle = np.isnan(theta) & ~np.isnan(theta[::-1])
    theta[idle] = theta[::-1][idle]
    for side in np.flatnonzero(idle.any(axis=1)):
        log_reach[side, idle[side]] = np.nanmin(log_reach[side]) + np.log(IDLE_REACH)
    if spread is not None:
        spread[idle] = 2 * np.pi / 3


def natural_radius(log_reach: np.ndarray, temperature: float) -> float:
    """The radius that puts the smallest nodes on the rim, or more if the hubs need it.

    Adding 2a to the radius and a to every r leaves the model as it is. The disk follows the model
    only while no node is near the centre and no difference in r comes near the radius.
    """
    least, most = np.nanmin(log_reach), np.nanmax(log_reach)
    spanned = 2 * (most - least) + 6 * max(temperature, 0.5)
    return float(max(-4 * least, 4 * most + 2 * NEAREST_TO_CENTRE, spanned))


def log_reach_of(network_map: AnyMap) -> np.ndarray:
    """The log-reach of every copy, side after side; NaN if it is unplaced."""
    return np.concatenate([side.radius / 4 - side.r / 2 for side in sides(network_map).values()])


def calibration(
    problem: Problem,
    copies: np.ndarray,
    log_reach: np.ndarray,
    angles: np.ndarray,
    temperature: float,
) -> float:
    """What to add to every log-reach so that the disk expects as many links as there are.

    Reaches are fitted for uniform angles, and real ones cluster. One sample of the map's links,
    reweighted, gives the expected number at every radius nearby.
    """
    unbound = replace(problem, settings=replace(problem.settings, radius=None))
    trial = disk_map(unbound, copies, log_reach, angles, temperature)
    links = problem.hidden.sum() / 2 / (1 - problem.settings.missing)
    draws = int(np.clip(CALIBRATION_LINKS // (8 * links), 1, MOST_DRAWS))
    keep = min(1.0, CALIBRATION_LINKS / links)
    sample = sample_links(trial, 0, draws=draws, keep=keep)
    odds = (
        (ends(trial)[0].radius - trial.distance(sample.sources, sample.targets)) / temperature / 2
    )
    weights = np.bitwise_count(sample.words) / (expit(odds) * draws * keep)

    def excess(shift: float) -> float:
        return float(weights @ expit(odds + 2 * shift / temperature) - links)

    low, high = -1.5, 0.25
    if excess(high) <= 0 or excess(low) >= 0:
        return high if excess(high) <= 0 else low
    return float(brentq(excess, low, high, xtol=1e-3))
