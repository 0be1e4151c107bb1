"""How well a layout keeps the distances, recomputed from its coordinates."""

from dataclasses import dataclass

import numpy as np

from tasks.support.randomness import stream
from tasks.travel_time.layout import Layout
from tasks.travel_time.metric import PathMetric

EXACT_UP_TO = 5000
_BLOCK = 1 << 17


@dataclass(frozen=True, eq=False)
class Quality:
    """Errors over the pairs of `sources` nodes with every node; exact if that is all of them."""

    stress: float
    """`sqrt(sum (map distance - d)² / sum d²)`."""
    strain: float
    """The same ratio for the two Gram matrices; what classical scaling minimises."""
    distortion: float
    """The mean of `|map distance - d| / d`, over pairs with d above 0."""
    worst_distortion: float
    """The largest stretch of a pair times the largest squeeze; 1 for a faithful map."""
    sources: int
    node_distortion: np.ndarray
    """`distortion` over the pairs of each node."""


def measure(metric: PathMetric, layout: Layout, seed: int = 0) -> Quality:
    """Over all pairs up to 5,000 nodes; above, from sources drawn apart from the landmarks."""
    size = metric.size
    count = size if size <= EXACT_UP_TO else 400 if size <= 100_000 else 100
    sources = metric.spread_nodes(count, stream(seed, "quality"))
    squared_error = squared_distance = 0.0
    least, most = np.inf, 0.0
    relative, counted = np.zeros(size), np.zeros(size)
    gram_error, gram = _CentredNorm(size), _CentredNorm(size)
    matrix = metric.matrix() if count == size else None
    for part in np.array_split(sources, min(count, -(-count * size // _BLOCK))):
        true = metric.rows(part) if matrix is None else matrix[part]
        mapped = layout.rows(part)
        error, apart = mapped - true, true > 0
        squared_error += np.vdot(error, error)
        squared_distance += np.vdot(true, true)
        ratio = np.divide(mapped, true, out=np.ones_like(true), where=apart)
        least = min(least, ratio.min(where=apart, initial=np.inf))
        most = max(most, ratio.max(where=apart, initial=0.0))
        relative += np.abs(ratio - 1).sum(axis=0)
        counted += apart.sum(axis=0)
        gram_error.add(error * (mapped + true))
        gram.add(true * true)
    return Quality(
        stress=float(np.sqrt(squared_error / squared_distance)),
        strain=float(np.sqrt(gram_error.squared() / gram.squared())),
        distortion=float(relative.sum() / counted.sum()),
        worst_distortion=float(most / least) if least > 0 else np.inf,
        sources=count,
        node_distortion=relative / np.maximum(counted, 1),
    )


class _CentredNorm:
    """The squared norm of a double-centred matrix that arrives a few rows at a time."""

    def __init__(self, columns: int) -> None:
        self.column_sums, self.squares, self.rows = np.zeros(columns), 0.0, 0

    def add(self, rows: np.ndarray) -> None:
        rows = rows - rows.mean(axis=1, keepdims=True)
        self.column_sums += rows.sum(axis=0)
        self.squares += float(np.vdot(rows, rows))
        self.rows += len(rows)

    def squared(self) -> float:
        return max(self.squares - float(self.column_sums @ self.column_sums) / self.rows, 0.0)
