"""Between hidden degrees, which are expected numbers of links, and each node's reach."""

import numpy as np
import pandas as pd

from tasks.embedding.likelihood.model import Network, chords
from tasks.geometry.hidden_degrees import KNOTS, knot_counts, on_knots
from tasks.geometry.sphere import link_chance, mean_chance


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
    """Hill's estimate of the power law's exponent, from the largest tenth of the hidden degrees."""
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
