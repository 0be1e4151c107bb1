"""A few nodes whose distances fit in no Euclidean space."""

import numpy as np

from tasks.travel_time.classical import double_centre

LARGEST_WITNESS = 12
_RESTARTS = 3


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
