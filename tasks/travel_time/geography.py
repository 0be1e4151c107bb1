"""Where the nodes lie on the ground, and turning a map to face the same way."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.linalg import orthogonal_procrustes

from tasks.graph.graph import Graph

_WIDEST_REGION_DEGREES = 20
_AXIS_NAMES = (("x", "lon", "lng", "long", "longitude"), ("y", "lat", "latitude"))


def ground_names(names: Iterable[str]) -> list[str] | None:
    """Those of `names` that mean x and y, if both are there."""
    folded = {name.casefold(): name for name in names}
    found = [[folded[name] for name in axis if name in folded] for axis in _AXIS_NAMES]
    return [axis[0] for axis in found] if all(found) else None


def ground_positions(graph: Graph) -> np.ndarray | None:
    """The attributes `x` and `y` as plane coordinates; None unless every node has both.

    What looks like the longitude and latitude of a region is narrowed to true proportions.
    """
    if (names := ground_names(graph.attributes)) is None:
        return None
    axes = [pd.to_numeric(graph.attributes[name], errors="coerce") for name in names]
    points = np.column_stack(axes).astype(float)
    if not np.isfinite(points).all() or not np.ptp(points, axis=0).any():
        return None
    on_globe = (np.abs(points) <= [180, 90]).all() and (points % 1).any()
    if on_globe and np.ptp(points, axis=0).max() < _WIDEST_REGION_DEGREES:
        points[:, 0] *= np.cos(np.radians(points[:, 1].mean()))
    return points


def facing(points: np.ndarray, ground: np.ndarray) -> np.ndarray:
    """The points with their first two axes turned or mirrored to match the ground best."""
    if points.shape[1] < 2:
        return points
    turn = orthogonal_procrustes(points[:, :2], ground - ground.mean(axis=0))[0]
    return np.hstack([points[:, :2] @ turn, points[:, 2:]])
