"""The most likely temperature, and tie between a node's two copies, given a draw of the angles."""

import numpy as np

from tasks.embedding.likelihood.model import Network, Tie, chords, dim_of
from tasks.geometry.sphere import link_chance, mean_chance

TEMPERATURES = np.linspace(0.1, 0.95, 86).round(2)
MOST_LINKS = 200_000
TIE_SHARES = np.array([0, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 0.98])


def fit_temperature(network: Network, reach: np.ndarray, angles: np.ndarray, near: float) -> float:
    """From the lengths of the links. Missing links thin all lengths alike, so they do not enter."""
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
