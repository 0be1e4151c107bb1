"""Points in a flat or a hyperbolic space, how well they keep the distances, and their tables."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from tasks.geometry.hyperbolic import distance_by_chord
from tasks.support.arrays import freeze_fields
from tasks.support.randomness import stream
from tasks.travel_time.metric import PathMetric, network_row
from tasks.travel_time.reading import ground_positions

EXACT_UP_TO = 5000
_BLOCK = 1 << 17
_PAIR_SOURCES, _PAIRS_EACH = 60, 100


@dataclass(frozen=True, eq=False)
class Layout:
    """One row of `points` for each node, in the unit of the weights.

    At a negative `curvature`, a point's length is its distance from the origin and its
    direction the way there.
    """

    points: np.ndarray
    curvature: float = 0.0

    def __post_init__(self) -> None:
        freeze_fields(self)

    def rows(self, sources: np.ndarray) -> np.ndarray:
        """The map distances from each source to every node."""
        if self.curvature == 0:
            return cdist(self.points[sources], self.points)
        unit = np.sqrt(-self.curvature)
        length = np.linalg.norm(self.points, axis=1)
        direction = self.points / np.where(length > 0, length, 1)[:, None]
        r = length * unit
        squared_chord = cdist(direction[sources], direction, "sqeuclidean") / 4
        return distance_by_chord(r[sources, None], r, squared_chord) / unit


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


def node_table(metric: PathMetric, layout: Layout, quality: Quality) -> pd.DataFrame:
    axes = {f"x{axis}": values for axis, values in enumerate(layout.points.T, 1)}
    table = pd.DataFrame(
        {"node": metric.graph.labels, **axes, "distortion": quality.node_distortion}
    )
    return table.assign(curvature=layout.curvature) if layout.curvature else table


def layout_tables(metric: PathMetric, layout: Layout, quality: Quality) -> dict[str, pd.DataFrame]:
    nodes = node_table(metric, layout, quality)
    if (ground := ground_positions(metric.graph)) is not None:
        nodes = nodes.assign(ground_x=ground[:, 0], ground_y=ground[:, 1])
    errors = {"strain": quality.strain, "stress": quality.stress, "distortion": quality.distortion}
    network = pd.DataFrame(network_row(metric) | errors)
    return {
        "": network,
        "nodes": nodes,
        "links": _streets(metric),
        "pairs": _random_pairs(metric, layout),
    }


def _streets(metric: PathMetric) -> pd.DataFrame:
    """Each street once, without the centroids' connectors."""
    labels, (sources, targets) = metric.graph.labels, metric.graph.undirected().links()
    street = ~metric.closed[sources] & ~metric.closed[targets]
    return pd.DataFrame({"source": labels[sources[street]], "target": labels[targets[street]]})


def _random_pairs(metric: PathMetric, layout: Layout) -> pd.DataFrame:
    rng = stream(0, "shepard")
    starts = metric.spread_nodes(_PAIR_SOURCES, rng)
    ends = rng.integers(metric.size, size=(len(starts), _PAIRS_EACH))
    return pd.DataFrame(
        {
            "source": metric.graph.labels[np.repeat(starts, _PAIRS_EACH)],
            "target": metric.graph.labels[ends.ravel()],
            "distance": np.take_along_axis(metric.rows(starts), ends, 1).ravel(),
            "map_distance": np.take_along_axis(layout.rows(starts), ends, 1).ravel(),
        }
    )
