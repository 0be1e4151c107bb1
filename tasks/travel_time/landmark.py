"""Classical scaling estimated from the distances of a few landmarks, with no n x n matrix."""

import numpy as np

from tasks.travel_time.classical import double_centre
from tasks.travel_time.layout import principal_points

# Room for the large negative eigenvalues, which would otherwise pass for positive ones.
_SPARE_VECTORS = 8


def landmark_points(rows: np.ndarray, landmarks: np.ndarray, dim: int) -> np.ndarray:
    """Points from the landmarks' `rows` of distances, which are overwritten.

    The rows' leading singular vectors span the axes, as in pivot MDS. The Gram matrix within
    that span is then fitted to the rows, which makes the result exact for Euclidean distances.
    """
    products = double_centre(np.square(rows, out=rows))
    power, left = np.linalg.eigh(products @ products.T)
    rank = min(dim + _SPARE_VECTORS, int((power > 1e-14 * power[-1]).sum()))
    if rank == 0:
        return np.zeros((rows.shape[1], dim))
    singular, left = np.sqrt(power[-rank:]), left[:, -rank:]
    span = (left / singular).T @ products
    seen = span[:, landmarks].T
    core = np.linalg.lstsq(seen - seen.mean(axis=0), left * singular, rcond=1e-3)[0]
    values, mixes = np.linalg.eigh((core + core.T) / 2)
    return principal_points(values[-dim:], span.T @ mixes[:, -dim:], dim)
