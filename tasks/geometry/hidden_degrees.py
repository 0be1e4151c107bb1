"""The degrees that radii stand for, and the reaches that give such degrees."""

from collections.abc import Callable

import numpy as np

from tasks.geometry.hyperbolic import mean_chance
from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sides import AnyMap, has_link_law, sides

KNOTS = 32
# A largest component with fewer nodes cannot set the scale of a map on its own.
FEWEST_TO_SET_SCALE = 30


def hidden_degrees(network_map: AnyMap) -> dict[str, np.ndarray]:
    """The degree that each node expects in the complete network, if directions were uniform.

    It is named `hidden_degree`, or `hidden_degree_out` and `hidden_degree_in`.
    """
    named = sides(network_map)
    columns = {}
    for (suffix, own), partners in zip(named.items(), reversed(named.values()), strict=True):
        degrees = np.full(len(own.labels), np.nan)
        for nodes, curve in degree_curves(partners) if has_link_law(network_map) else []:
            degrees[nodes] = np.exp(np.interp(own.log_reach(nodes), *curve))
        columns[f"hidden_degree{suffix}"] = degrees
    return columns


def degree_curves(
    partners: HyperbolicMap,
) -> list[tuple[np.ndarray, tuple[np.ndarray, np.ndarray]]]:
    """Masks of nodes, each with its `degree_curve` among those partners that it can link to."""
    usable = partners.placed
    if partners.component is not None:
        usable &= sets_scale(partners.component)
    if partners.side is None:
        groups = [(np.ones(len(usable), bool), usable)]
    else:
        groups = [(partners.side == each, usable & (partners.side != each)) for each in (0, 1)]
    return [
        (nodes, degree_curve(partners.log_reach(others), partners.beta, partners.dim))
        for nodes, others in groups
        if others.any()
    ]


def sets_scale(component: np.ndarray) -> np.ndarray:
    """The nodes that are spread over all directions: the largest component, unless it is tiny."""
    largest = component == 0
    return largest if largest.sum() >= FEWEST_TO_SET_SCALE else component >= 0


def degree_curve(
    log_partners: np.ndarray, beta: float, dim: int = 2
) -> tuple[np.ndarray, np.ndarray]:
    """Log-reaches, and the log of the degree that each expects among partners of given reach."""
    knots, slot, beyond = on_knots(log_partners)
    log_reach = np.arange(-22, 8, 0.1) / (dim - 1) - np.median(log_partners)
    chance = mean_chance(log_reach[:, None] + knots, beta, dim)
    return log_reach, np.log(chance @ knot_counts(slot, beyond, KNOTS))


def expected_links(
    tails: np.ndarray, heads: np.ndarray, beta: float, dim: int, *, by_arc: bool = False
) -> Callable[[float], float]:
    """The sum of degrees from these log-reaches to those, as a function of a shift of them all.

    Directions count as uniform.
    """
    (rows, *row_places), (columns, *column_places) = (
        on_knots(each, 4 * KNOTS) for each in (tails, heads)
    )
    pairs = np.outer(*(knot_counts(a, b, 4 * KNOTS) for a, b in (row_places, column_places)))
    pairs *= 1 - 1 / len(heads)
    scales = rows[:, None] + columns
    return lambda shift: np.sum(pairs * mean_chance(scales + 2 * shift, beta, dim, by_arc=by_arc))


def shift_for_links(
    tails: np.ndarray, heads: np.ndarray, wanted: float, beta: float, dim: int
) -> float:
    """What to add to all log-reaches for the `expected_links` to be as wanted."""
    links = expected_links(tails, heads, beta, dim)
    shifts = np.array([-40.0, 10.0])
    for _ in range(30):
        middle = shifts.mean()
        shifts[int(links(middle) > wanted)] = middle
    return float(shifts.mean())


def on_knots(values: np.ndarray, count: int = KNOTS) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Evenly spaced knots, the one below each value, and the share of the way to the next."""
    knots = np.linspace(values.min(), values.max() + 1e-3, count)
    place = (values - knots[0]) / (knots[1] - knots[0])
    slot = np.minimum(place.astype(np.int64), count - 2)
    return knots, slot, place - slot


def knot_counts(slot: np.ndarray, beyond: np.ndarray, size: int) -> np.ndarray:
    return np.bincount(slot, 1 - beyond, size) + np.bincount(slot + 1, beyond, size)
