"""From degrees to hidden degrees, and from those to each node's reach."""

import numpy as np
from scipy.special import softmax

from tasks.embedding.model import link_chance

LARGEST_SHRUNK = 40
KNOTS = 32


def hidden_degrees(degrees: np.ndarray) -> np.ndarray:
    """Each node's expected visible degree: its posterior mean, under a prior fitted to all nodes.

    Degrees are Poisson draws, seen only when positive. Large ones are precise enough as they are.
    """
    values = np.arange(1, 2 * LARGEST_SHRUNK + 1)
    counts = np.bincount(degrees, minlength=len(values) + 1)[values]
    rates = np.geomspace(0.5, 3 * LARGEST_SHRUNK, 48)
    log_factorial = np.cumsum(np.log(values))[:, None]
    chance = np.exp(values[:, None] * np.log(rates) - log_factorial) / np.expm1(rates)
    prior = softmax(-np.log(rates))
    for _ in range(30):
        posterior = chance * prior
        posterior /= posterior.sum(axis=1, keepdims=True)
        prior = counts @ posterior + 1e-3 / rates
    trust = np.minimum(values / LARGEST_SHRUNK, 1) ** 2
    means = (1 - trust) * (posterior @ rates) + trust * values
    hidden = np.where(degrees > len(values), degrees, np.interp(degrees, values, means))
    return hidden * (degrees.sum() / hidden.sum())


def fit_reach(hidden: np.ndarray, side: np.ndarray, beta: float, seen: float) -> np.ndarray:
    """The reach at which each node expects its hidden degree, if angles are uniform.

    A hub's links saturate, so its reach grows faster than its degree.
    """
    arc = np.geomspace(1e-11, 0.5, 200)
    log_chord = np.log(np.sin(np.pi * np.sqrt(arc[1:] * arc[:-1])))
    log_scales = np.linspace(-22, 8, 100)
    log_chance = np.log(2 * link_chance(log_chord - log_scales[:, None], beta) @ np.diff(arc))

    log_hidden = np.log(hidden)
    knots = np.linspace(log_hidden.min(), log_hidden.max() + 1e-6, KNOTS)
    place = (log_hidden - knots[0]) / (knots[1] - knots[0])
    left = np.minimum(place.astype(np.int64), KNOTS - 2)
    beyond, slot, sides = place - left, side * np.int64(KNOTS) + left, int(side.max()) + 1
    counts = np.bincount(slot, 1 - beyond, sides * KNOTS) + np.bincount(
        slot + 1, beyond, sides * KNOTS
    )
    partners = counts.reshape(sides, KNOTS)[::-1]
    most = 0.98 * (partners.sum(axis=1, keepdims=True) - (sides == 1))
    wanted = np.minimum(knots, np.log(seen * most))
    log_reach = wanted - np.log(hidden.sum()) / 2
    for _ in range(40):
        chance = np.exp(
            np.interp(log_reach[:, :, None] + log_reach[::-1, None, :], log_scales, log_chance)
        )
        expected = np.einsum("sab,sb->sa", chance, partners)
        if sides == 1:
            expected *= 1 - 1 / len(hidden)
        error = wanted - np.log(seen * expected)
        log_reach += 0.8 * error
        if np.abs(error).max() < 2e-3:
            break
    flat = log_reach.ravel()
    return np.exp(flat[slot] * (1 - beyond) + flat[slot + 1] * beyond).astype(np.float32)


def tail_exponent(hidden: np.ndarray) -> float:
    """Hill's estimate of the power law's exponent, from the largest tenth of the hidden degrees."""
    threshold = np.quantile(hidden, 0.9)
    tail = hidden[hidden > threshold]
    if len(tail) < 5:
        return float("nan")
    floor = (tail.min() + hidden[hidden <= threshold].max()) / 2
    return float(1 + 1 / np.log(tail / floor).mean())
