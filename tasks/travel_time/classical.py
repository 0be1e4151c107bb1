"""Classical (Torgerson) scaling: the leading eigenpairs of the Gram matrix, exactly."""

import numpy as np

from tasks.support.randomness import stream
from tasks.travel_time.layout import principal_points

_RESIDUAL = 1e-10
_SPARE_VECTORS = 2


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
