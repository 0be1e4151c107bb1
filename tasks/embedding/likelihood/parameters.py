"""The model's parameters: each node's reach, the temperature, and the tie between two copies."""

import numpy as np
import pandas as pd

from tasks.embedding.likelihood.model import Network, Tie, chords, dim_of
from tasks.geometry.hidden_degrees import KNOTS, knot_counts, on_knots
from tasks.geometry.hyperbolic import link_chance, mean_chance

TEMPERATURES = np.linspace(0.1, 0.95, 86).round(2)
MOST_LINKS = 200_000
TIE_SHARES = np.array([0, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 0.98])


def fit_reach(
    hidden: np.ndarray, side: np.ndarray, beta: float, seen: float, dim: int = 2
) -> np.ndarray:
    """The reach at which each node expects its hidden degree, if a share `seen` of links show.

    A hub's links saturate, so its reach grows faster than its degree.
    """
    sides = int(side.max()) + 1
    knots, slot, beyond = on_knots(np.log(hidden))
    slot += side * np.int64(KNOTS)
    partners = knot_counts(slot, beyond, sides * KNOTS).reshape(sides, KNOTS)[::-1]
    if sides == 1:
        partners = partners * (1 - 1 / len(hidden))
    wanted = np.log(np.minimum(np.exp(knots) / seen, 0.98 * partners.sum(axis=1, keepdims=True)))
    log_reach = (wanted - np.log(hidden.sum()) / 2) / (dim - 1)
    for _ in range(40):
        chance = mean_chance(log_reach[:, :, None] + log_reach[::-1, None, :], beta, dim)
        error = wanted - np.log(np.einsum("sab,sb->sa", chance, partners))
        log_reach += 0.8 * error / (dim - 1)
        if np.abs(error).max() < 2e-3:
            break
    flat = log_reach.ravel()
    return np.exp(flat[slot] * (1 - beyond) + flat[slot + 1] * beyond).astype(np.float32)


def refine_reach(
    network: Network, reach: np.ndarray, angles: np.ndarray, beta: float, missing: float
) -> np.ndarray:
    """Log-reaches that weigh each node's degree against the lengths of its links.

    When links are missing, a few long ones betray a node that is larger than its degree says.
    """
    start = np.log(reach)
    weight = min(1.0, 2 * missing)
    if weight == 0:
        return start.astype(np.float64)
    rows, others = network.rows, network.indices
    log_chord, log_scale = np.log(chords(angles[rows], angles[others])), start[rows] + start[others]
    usual = np.log(mean_chance(log_scale + 0.25, beta) / mean_chance(log_scale - 0.25, beta))
    usual /= usual.sum()
    fitted = start.copy()
    for _ in range(4):
        strain = beta * link_chance(fitted[rows] + fitted[others] - log_chord, beta)
        pull = np.bincount(rows, strain - usual * strain.sum(), network.count)
        pull *= weight / np.maximum(network.degrees, 1)
        fitted += (pull - (fitted - start)) / (2 + weight)
    return fitted.astype(np.float64)


def tail_exponent(hidden: np.ndarray) -> float:
    """Hill's estimate, `1 + 1 / mean ln(degree / floor)`, over the top tenth."""
    threshold = np.quantile(hidden, 0.9)
    tail = hidden[hidden > threshold]
    if len(tail) < 5:
        return float("nan")
    floor = (tail.min() + hidden[hidden <= threshold].max()) / 2
    return float(1 + 1 / np.log(tail / floor).mean())


def power_law_degrees(degrees: np.ndarray, exponent: float) -> np.ndarray:
    """Hidden degrees with this exponent, and with the order and the sum of the given ones."""
    hidden = pd.Series(-degrees).rank().to_numpy() ** (-1 / (exponent - 1))
    return hidden * (degrees.sum() / hidden.sum())


def fit_temperature(network: Network, reach: np.ndarray, angles: np.ndarray, near: float) -> float:
    """The temperature under which the links' lengths are likeliest, among those `near` the last.

    It maximises the sum over links of `ln p(stretch) - ln mean p(scale)`, the likelihood of a
    link's length given that it exists. Missing links thin all lengths alike, so they do not enter.
    """
    dim = dim_of(angles)
    some = slice(None, None, 1 + len(network.indices) // (MOST_LINKS if dim == 2 else 20_000))
    a, b = network.rows[some], network.indices[some]
    log_scale = np.log(reach[a] * reach[b])
    log_stretch = np.maximum(np.log(chords(angles[a], angles[b])) - log_scale, -6)
    scale_counts, scales = _histogram(log_scale, dim)
    counts, stretches = _histogram(log_stretch, dim)
    choices = TEMPERATURES[np.argsort(np.abs(TEMPERATURES - near))[:25]]
    fits = [
        counts @ np.log(link_chance(stretches, (dim - 1) / each))
        - scale_counts @ np.log(mean_chance(scales, (dim - 1) / each, dim))
        for each in choices
    ]
    return float(choices[np.argmax(fits)])


def fit_tie(network: Network, angles: np.ndarray) -> tuple[Tie, float]:
    """The tie under which the gaps between twins are most likely, and their log-likelihood."""
    outgoing = np.flatnonzero((network.twin >= 0) & (network.side == 0))
    if len(outgoing) == 0:
        return Tie(), 0.0
    gaps, dim = chords(angles[outgoing], angles[network.twin[outgoing]]), dim_of(angles)
    counts, log_gaps = _histogram(np.log(gaps), dim)
    widths = np.geomspace(min(len(outgoing) ** (-1 / (dim - 1)), 0.5), 0.8, 30)[:, None]
    together = (widths / (np.exp(2 * log_gaps) * (1 - widths**2) + widths**2)) ** (dim - 1)
    fits = np.log1p(TIE_SHARES[:, None, None] * (together - 1)) @ counts
    share, width = np.unravel_index(np.argmax(fits), fits.shape)
    return Tie(float(TIE_SHARES[share]), float(widths[width, 0])), float(fits.max())


def _histogram(values: np.ndarray, dim: int) -> tuple[np.ndarray, np.ndarray]:
    """The count and the mean of the values in each narrow bin that holds any."""
    bins = ((values - values.min()) * (12 * (dim - 1))).astype(np.int64)
    counts = np.bincount(bins)
    return counts[counts > 0], np.bincount(bins, values)[counts > 0] / counts[counts > 0]
