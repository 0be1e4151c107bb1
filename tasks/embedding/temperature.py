"""The temperature under which the lengths of the links are most likely."""

import numpy as np

from tasks.embedding.lanes import TURN
from tasks.embedding.model import Network, link_chance

COLDEST, HOTTEST = 0.1, 0.95


def fit_temperature(network: Network, reach: np.ndarray, angles: np.ndarray) -> float:
    """Missing links thin all lengths alike, so they do not enter."""
    once = np.flatnonzero(network.rows < network.indices)
    a, b = network.rows[once], network.indices[once]
    log_scale = np.log(reach[a] * reach[b])
    chords = np.abs(np.sin((angles[a] - angles[b]) * (np.pi / TURN)))
    scale_counts, scales = _histogram(log_scale, 30)
    counts, stretches = _histogram(np.maximum(np.log(chords + 1e-12) - log_scale, -6), 200)
    arc = np.geomspace(1e-11, 0.5, 100)
    log_chord = np.log(np.sin(np.pi * np.sqrt(arc[1:] * arc[:-1])))
    choices = np.linspace(COLDEST, HOTTEST, 35)
    fits = [
        counts @ np.log(link_chance(stretches, 1 / each))
        - scale_counts @ np.log(link_chance(log_chord - scales[:, None], 1 / each) @ np.diff(arc))
        for each in choices
    ]
    return float(choices[np.argmax(fits)])


def _histogram(values: np.ndarray, bins: int) -> tuple[np.ndarray, np.ndarray]:
    counts, edges = np.histogram(values, bins)
    return counts, (edges[1:] + edges[:-1]) / 2
