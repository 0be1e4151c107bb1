"""Where the nodes lie on the ground, from their attributes or from a table of their own."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.linalg import orthogonal_procrustes

from tasks.geometry.map_columns import cells_of
from tasks.graph.graph import Graph, find_labels
from tasks.io.read import words_of
from tasks.support.errors import InputError
from tasks.travel_time.metric import PathMetric

_WIDEST_REGION_DEGREES = 20
_AXIS_NAMES = (("x", "lon", "lng", "long", "longitude"), ("y", "lat", "latitude"))
_NODE_WORDS = {"node", "id", "osmid"}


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


def with_coordinates(metric: PathMetric, table: str | Path | pd.DataFrame) -> PathMetric:
    """Each node with `x` and `y`, from columns so named, or else in the order node, x, y."""
    cells = cells_of(table, "coordinates", header=None, subject="nodes")
    names = list(cells.rows)
    if len(names) < 3:
        raise InputError(f"{cells.origin} needs three columns: node, x and y.")
    axes = ground_names(names) or names[1:3]
    others = [name for name in names if name not in axes]
    node = next((name for name in others if _NODE_WORDS & set(words_of(name))), others[0])
    # A TNTP row ends in a semicolon.
    text = cells.rows[[node, *axes]].apply(lambda column: column.astype("str").str.rstrip(";"))
    cells = replace(cells, rows=text.drop_duplicates())
    nodes = pd.Index(cells.rows[node])
    if nodes.has_duplicates:
        row = int(nodes.duplicated().argmax())
        raise cells.error(row, f"node {nodes[row]!r} has two places. Keep one.")
    graph = metric.graph
    rows = find_labels(map(str, graph.labels), nodes)
    if (lacking := rows < 0).any():
        raise InputError(
            f"{cells.origin} has no row for node {graph.labels[lacking].tolist()[0]!r} in column "
            f"{node!r} ({lacking.sum():,} nodes have none). Give the table of this network."
        )
    x, y = (cells.numbers(axis)[rows] for axis in axes)
    if (unplaced := ~np.isfinite(x + y)).any():
        raise cells.error(rows[unplaced].min(), "a coordinate is missing. Fill it in.")
    return replace(metric, graph=replace(graph, attributes={"x": x, "y": y}))
