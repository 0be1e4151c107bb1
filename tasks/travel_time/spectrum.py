"""Whether a network's shortest-path distances fit in a Euclidean space, and how nearly.

They fit exactly when their Gram matrix has no negative eigenvalue, and then need as many dimensions
as it has positive ones; see the post "Embedding the Shortest-Path Metric" (2025). If they do not
fit, a few nodes usually show it on their own: the witness.
"""

from typing import Any

import numpy as np
import pandas as pd

from tasks.support.randomness import stream
from tasks.travel_time.classical import double_centre
from tasks.travel_time.metric import PathMetric

_BLOCK = 1 << 22
LARGEST_WITNESS = 12
_RESTARTS = 3


def gram_test(metric: PathMetric, tolerance: float, sample: int, seed: int) -> dict[str, Any]:
    """The fields of an `Embeddability`."""
    rng = stream(seed, "embeddability")
    tested = metric.spread_nodes(sample, rng)
    whole = len(tested) == metric.size
    if whole:
        distances = metric.matrix()
    else:
        parts = np.array_split(tested, min(sample, -(-sample * metric.size // _BLOCK)))
        distances = np.vstack([metric.rows(part)[:, tested] for part in parts])
    spectrum = np.linalg.eigvalsh(double_centre(distances**2))[::-1]
    negative = spectrum < -tolerance * spectrum[0]
    fits = not negative.any()
    witness = np.empty(0, int) if fits else find_witness(distances, tolerance, rng)
    names = metric.graph.labels[tested[witness]]
    below = 0.0 if fits else float(-spectrum[negative].sum() / np.abs(spectrum).sum())
    return {
        "embeddable": None if fits and not whole else fits,
        "dimensions": int((spectrum > tolerance * spectrum[0]).sum()) if fits else None,
        "negative_share": below,
        "spectrum": spectrum,
        "witness": pd.DataFrame(distances[np.ix_(witness, witness)], index=names, columns=names),
    }


def find_witness(distances: np.ndarray, tolerance: float, rng: np.random.Generator) -> np.ndarray:
    """Positions in `distances`, none of them needless; empty if no small set is found.

    One member at a time is swapped for the node that makes the lowest Gram eigenvalue lower.
    Four nodes nearly always do; larger sets are tried only when they do not.
    """
    size = len(distances)
    for members in range(min(4, size), min(LARGEST_WITNESS, size) + 1):
        starts = [rng.choice(size, members, replace=False) for _ in range(_RESTARTS)]
        tried = np.array([_improved(distances, start) for start in starts])
        best = tried[_spectra(distances, tried)[:, 0].argmin()]
        if _fails(distances, best, tolerance):
            for node in best.copy():
                if _fails(distances, best[best != node], tolerance):
                    best = best[best != node]
            return np.sort(best)
    return np.empty(0, np.int64)


def _improved(distances: np.ndarray, members: np.ndarray) -> np.ndarray:
    size = len(distances)
    for place in np.tile(np.arange(len(members)), 2):
        sets = np.tile(members, (size, 1))
        sets[:, place] = np.arange(size)
        lowest = _spectra(distances, sets)[:, 0]
        lowest[np.delete(members, place)] = np.inf
        members = sets[lowest.argmin()]
    return members


def _spectra(distances: np.ndarray, sets: np.ndarray) -> np.ndarray:
    return np.linalg.eigvalsh(double_centre(distances[sets[..., None], sets[..., None, :]] ** 2))


def _fails(distances: np.ndarray, members: np.ndarray, tolerance: float) -> bool:
    spectrum = _spectra(distances, members)
    return bool(spectrum[0] < -tolerance * spectrum[-1])
