"""Classical (Torgerson) scaling, exact or from a few landmarks, and whether a flat map fits.

With D the matrix of distances and J the centring matrix, the Gram matrix is `B = -J D² J / 2`.
The points are its leading eigenvectors, each times the root of its eigenvalue. They minimise the
strain, `|B - X X'|`, and not the error in the distances.

The distances fit exactly when B has no negative eigenvalue, and then need as many dimensions as it
has positive ones. If they do not fit, a few nodes usually show it on their own: the witness. The
post "Embedding the Shortest-Path Metric" (2025) applies both to roads.
"""

from typing import Any

import numpy as np
import pandas as pd

from tasks.support.randomness import stream
from tasks.travel_time.metric import PathMetric

_RESIDUAL = 1e-10
_SPARE_VECTORS = 2
# Room for the large negative eigenvalues, which would otherwise pass for positive ones.
_SPARE_AXES = 8

_BLOCK = 1 << 22
LARGEST_WITNESS = 12
_RESTARTS = 3


def double_centre(squares: np.ndarray) -> np.ndarray:
    """Turn squared distances into dot products, in place; over the last two axes."""
    squares -= squares.mean(axis=-1, keepdims=True)
    squares -= squares.mean(axis=-2, keepdims=True)
    squares *= -0.5
    return squares


def classical_points(distances: np.ndarray, dim: int) -> np.ndarray:
    """The points of least strain. `distances` is overwritten, to hold one matrix and not two."""
    gram = double_centre(np.square(distances, out=distances))
    return principal_points(*_leading_eigenpairs(gram, dim), dim)


def _leading_eigenpairs(matrix: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Block Lanczos. Single-vector Lanczos can miss the repeated eigenvalues of a lattice."""
    size, width = len(matrix), count + _SPARE_VECTORS
    basis, images = np.empty((0, size)), np.empty((0, size))
    block = stream(0, "lanczos").standard_normal((width, size))
    while len(basis) + width <= size // 4:
        for _ in range(2):
            block = np.linalg.qr((block - (block @ basis.T) @ basis).T)[0].T
        basis = np.vstack([basis, block])
        block = block @ matrix
        images = np.vstack([images, block])
        values, mixes = np.linalg.eigh(images @ basis.T)
        values, mixes = values[-count:], mixes[:, -count:].T
        vectors = mixes @ basis
        residual = np.linalg.norm(mixes @ images - values[:, None] * vectors, axis=1)
        if len(basis) > width and residual.max() <= _RESIDUAL * values[-1]:
            return values, vectors.T
    return np.linalg.eigh(matrix)


def principal_points(values: np.ndarray, vectors: np.ndarray, dim: int) -> np.ndarray:
    """Coordinates from a Gram matrix's eigenpairs, the largest first.

    Axes without a positive eigenvalue are 0. Each axis points to its furthest node.
    """
    order = np.argsort(-values)[:dim]
    values, vectors = values[order], vectors[:, order]
    # The square root would blow rounding error up into a visible coordinate.
    lengths = np.sqrt(np.where(values > 1e-13 * values[0], values, 0))
    signs = np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(len(order))])
    return np.pad(vectors * lengths * signs + 0.0, ((0, 0), (0, dim - len(order))))


def landmark_points(rows: np.ndarray, landmarks: np.ndarray, dim: int) -> np.ndarray:
    """Points from the landmarks' `rows` of distances, which are overwritten.

    The rows' leading singular vectors span the axes, as in pivot MDS. The Gram matrix within
    that span is then fitted to the rows, which makes the result exact for Euclidean distances.
    """
    products = double_centre(np.square(rows, out=rows))
    power, left = np.linalg.eigh(products @ products.T)
    rank = min(dim + _SPARE_AXES, int((power > 1e-14 * power[-1]).sum()))
    if rank == 0:
        return np.zeros((rows.shape[1], dim))
    singular, left = np.sqrt(power[-rank:]), left[:, -rank:]
    span = (left / singular).T @ products
    seen = span[:, landmarks].T
    core = np.linalg.lstsq(seen - seen.mean(axis=0), left * singular, rcond=1e-3)[0]
    values, mixes = np.linalg.eigh((core + core.T) / 2)
    return principal_points(values[-dim:], span.T @ mixes[:, -dim:], dim)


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
