"""Classical (Torgerson) scaling: exactly, or estimated from the distances of a few landmarks.

With D the matrix of distances and J the centring matrix, the Gram matrix is `B = -J D² J / 2`.
The points are its leading eigenvectors, each times the root of its eigenvalue. They minimise the
strain, `|B - X X'|`, and not the error in the distances. The post "Embedding the Shortest-Path
Metric" (2025) applies this to roads.
"""

import numpy as np

from tasks.support.randomness import stream

_RESIDUAL = 1e-10
_SPARE_VECTORS = 2
# Room for the large negative eigenvalues, which would otherwise pass for positive ones.
_SPARE_AXES = 8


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
