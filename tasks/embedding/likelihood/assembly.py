"""From the fitted model to a map."""

from bisect import bisect_left
from dataclasses import replace

import numpy as np
from scipy.special import expit

from tasks.embedding.likelihood.problem import Problem
from tasks.geometry.hidden_degrees import degree_curve
from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sampling import MOST_DRAWS, sample_links
from tasks.geometry.sides import AnyMap, ends, with_sides
from tasks.geometry.sphere import COLDEST, UNKNOWN_SPREAD, natural_radius
from tasks.support.errors import InputError

CALIBRATION_LINKS = 100_000
# A node's blur over its uncertainty. Held-out links are likeliest from 0.5 to 1.
BLUR = 0.7


def map_of(
    problem: Problem,
    nodes: np.ndarray,
    log_reach: np.ndarray,
    direction: np.ndarray,
    temperature: float,
    uncertainty: np.ndarray | None = None,
) -> AnyMap:
    """The map with these nodes of the problem's network placed."""
    settings, shape = problem.settings, (len(problem.exponents), len(problem.labels))

    def by_side(values: np.ndarray) -> np.ndarray:
        table = np.full((np.prod(shape), *values.shape[1:]), np.nan)
        table[problem.copies[nodes]] = values
        return table.reshape(*shape, *values.shape[1:])

    log_reach, direction = by_side(log_reach), by_side(direction)
    spread = None if uncertainty is None else by_side(uncertainty)
    idle = _place_idle_copies(problem, temperature, log_reach, direction)
    if spread is not None:
        spread[idle] = UNKNOWN_SPREAD
    radius = settings.radius or natural_radius(log_reach, temperature, settings.dim)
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
            direction[side],
            *model,
            exponent,
            uncertainty=None if spread is None else spread[side],
            blur=None if spread is None else BLUR * spread[side],
            side=None if problem.side is None else np.where(np.isnan(r[0]), -1, problem.side),
        )
        for side, exponent in enumerate(problem.exponents)
    )


def _place_idle_copies(
    problem: Problem, temperature: float, log_reach: np.ndarray, direction: np.ndarray
) -> np.ndarray:
    """Put each copy with no link in its twin's direction, far out, and return which they are.

    By Good and Turing's rule, they expect as many links in all as there are copies with one link.
    """
    network, dim, linked = problem.network, problem.settings.dim, ~np.isnan(log_reach)
    idle = ~linked & linked[::-1]
    direction[idle] = direction[::-1][idle]
    for side in np.flatnonzero(idle.any(axis=1)):
        single = np.sum(network.degrees[network.side == side] == 1)
        degree = min(max(single, 0.5) / idle[side].sum(), 0.5) / (1 - problem.settings.missing)
        partners = log_reach[1 - side, linked[1 - side]]
        reaches, degrees = degree_curve(partners, (dim - 1) / max(temperature, COLDEST), dim)
        smallest = log_reach[side, linked[side]].min()
        log_reach[side, idle[side]] = min(np.interp(np.log(degree), degrees, reaches), smallest)
    return idle


def calibration(
    problem: Problem,
    nodes: np.ndarray,
    log_reach: np.ndarray,
    theta: np.ndarray,
    temperature: float,
) -> np.ndarray:
    """What to add to each log-reach so that the disk expects as many links as there are.

    Reaches are fitted for uniform angles, and real ones cluster. One sample of the map's links,
    reweighted, gives the expected number after any small change.
    """
    unbound = replace(problem, settings=replace(problem.settings, radius=None))
    trial = map_of(unbound, nodes, log_reach, theta, temperature)
    complete = problem.hidden / (1 - problem.settings.missing)
    links = complete.sum() / 2
    draws = int(np.clip(CALIBRATION_LINKS // (8 * links), 1, MOST_DRAWS))
    keep = min(1.0, CALIBRATION_LINKS / links)
    sample = sample_links(trial, 0, draws=draws, keep=keep)
    depth = ends(trial)[0].radius - trial.distance(sample.sources, sample.targets)
    odds = depth / (2 * temperature)
    weights = np.bitwise_count(sample.words) / (expit(odds) * draws * keep)

    # A hub that links to nearly everyone gains nothing from clustering, so it keeps its links.
    side = problem.network.side
    filled = np.minimum(complete / np.bincount(side)[::-1][side], 1)
    share = np.full((len(problem.exponents), len(problem.labels)), np.nan)
    share.flat[problem.copies] = 1 - 2 * np.maximum(filled - filled.mean(), 0)
    slope = (share[0, sample.sources] + share[-1, sample.targets]) / temperature
    odds, weights, slope = (each[~np.isnan(slope)] for each in (odds, weights, slope))

    def excess(shift: float) -> float:
        return float(weights @ expit(odds + shift * slope) - links)

    low, high = -1.5, 0.25
    if excess(high) <= 0:
        return high * share.flat[problem.copies[nodes]]
    # Bisection, since importing a root finder takes longer than all of this.
    shifts = np.linspace(low, high, 2**11)
    shift = shifts[bisect_left(shifts, 0.0, key=excess)]
    return shift * share.flat[problem.copies[nodes]]
