"""The four ways to lay a metric out, and the sizes that they suit."""

from typing import Annotated

import numpy as np
from pydantic import BeforeValidator, Field, PositiveInt

from tasks.support.errors import InputError
from tasks.support.options import Options, known_name
from tasks.support.randomness import stream
from tasks.travel_time.classical import classical_points
from tasks.travel_time.hyperbolic import hyperbolic_layout
from tasks.travel_time.landmark import landmark_points
from tasks.travel_time.layout import Layout
from tasks.travel_time.metric import PathMetric
from tasks.travel_time.stress import majorise

METHODS = ("classical", "landmark", "stress", "hyperbolic")

Dimensions = Annotated[int, Field(ge=1, le=1000)]
MOST_CLASSICAL_NODES = 20_000
MOST_DISTANCES = MOST_CLASSICAL_NODES**2
ALL_PAIRS_UP_TO = {"classical": np.inf, "landmark": 0, "stress": 5000, "hyperbolic": 400}
_USUAL_LANDMARKS = 200


class LayoutOptions(Options):
    method: Annotated[
        str,
        BeforeValidator(lambda name: known_name(name, METHODS, "method")),
        Field(json_schema_extra={"enum": list(METHODS)}),
    ] = "stress"
    dim: Dimensions = 2
    landmarks: PositiveInt | None = None
    """Fit to the distances from this many nodes; by default, as suits the size."""


def fit_layout(
    metric: PathMetric,
    method: str = "stress",
    dim: int = 2,
    landmarks: int | None = None,
    seed: int = 0,
) -> Layout:
    """Lay the metric out. Without `landmarks`, small networks are fitted over all their pairs."""
    count = _source_count(metric.size, method, dim, landmarks)
    rng = stream(seed, "landmarks")
    sources = metric.spread_nodes(count, rng)
    rows = metric.matrix() if count == metric.size else metric.rows(sources)
    spent = rows if method in ("classical", "landmark") else rows.copy()
    if count == metric.size:
        points = classical_points(spent, dim)
    else:
        points = landmark_points(spent, sources, dim)
    del spent
    if method in ("classical", "landmark"):
        return Layout(points)
    points = _unfolded(points, rows, sources, rng)
    if count > 4 * (few := max(_USUAL_LANDMARKS, 4 * dim)) and count == metric.size:
        # Most of the way costs a fraction on a few of the rows.
        some = metric.spread_nodes(few, rng)
        points = majorise(points, rows[some], some)
    points = majorise(points, rows, sources)
    if method == "stress":
        return Layout(points)
    return hyperbolic_layout(metric, points, rows, sources)


def _unfolded(
    points: np.ndarray, rows: np.ndarray, sources: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Shaken by a little of the misfit, since majorisation never parts points that coincide."""
    some = slice(None, None, max(len(sources) // 8, 1))
    misfit = np.abs(Layout(points).rows(sources[some]) - rows[some]).mean()
    if misfit <= 1e-14 * rows[some].max():
        return points
    return points + 0.01 * misfit * rng.standard_normal(points.shape)


def _source_count(size: int, method: str, dim: int, landmarks: int | None) -> int:
    if method == "classical":
        if landmarks is not None:
            raise InputError("The method 'classical' has no landmarks. Use the method 'landmark'.")
        if size > MOST_CLASSICAL_NODES:
            raise InputError(
                f"The method 'classical' holds every distance and takes {MOST_CLASSICAL_NODES:,} "
                f"nodes at most, not {size:,}. Use the method 'landmark' or 'stress'."
            )
    if landmarks is None:
        usual = max(_USUAL_LANDMARKS // (1 if size <= 100_000 else 2), 4 * dim)
        landmarks = size if size <= ALL_PAIRS_UP_TO[method] else usual
    elif landmarks <= dim:
        raise InputError(f"{dim} dimensions need more than {dim} landmarks, not {landmarks}.")
    count = min(landmarks, size)
    if count * size > MOST_DISTANCES:
        raise InputError(
            f"{count:,} landmarks for {size:,} nodes would hold more than {MOST_DISTANCES:,} "
            f"distances. Ask for {MOST_DISTANCES // size:,} landmarks or fewer."
        )
    return count
