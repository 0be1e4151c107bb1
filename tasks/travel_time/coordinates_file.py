"""Ground coordinates from a table of their own, such as a TNTP node file."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from tasks.geometry.map_columns import cells_of
from tasks.graph.graph import find_labels
from tasks.io.read import words_of
from tasks.support.errors import InputError
from tasks.travel_time.geography import ground_names
from tasks.travel_time.metric import PathMetric

_NODE_WORDS = {"node", "id", "osmid"}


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
