"""Ground coordinates from a file of their own, such as a TNTP node file."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from tasks.errors import InputError
from tasks.graph.graph import Graph
from tasks.graph.reading.table import read_table

_NAMES = {"x": ("x", "lon", "lng", "long", "longitude"), "y": ("y", "lat", "latitude")}


def with_coordinates(graph: Graph, path: str | Path) -> Graph:
    """The graph with the attributes `x` and `y` from a table whose first column names the nodes.

    They are the columns so named (or `longitude` and `latitude`), or else the second and third.
    """
    table = read_table(path, header=None)
    if table.shape[1] < 3:
        raise InputError(f"{path} needs three columns: node, x and y.")
    table = table.apply(lambda column: column.str.rstrip(";")).drop_duplicates()
    nodes = pd.Index(table.iloc[:, 0])
    if nodes.has_duplicates:
        row = int(nodes.duplicated().argmax())
        raise InputError(f"{path}, line {table.index[row]}: node {nodes[row]!r} has two places.")
    rows = nodes.get_indexer(graph.labels.astype("str"))
    lacking = (rows < 0) & (graph.undirected().degrees > 0)
    if lacking.any():
        raise InputError(
            f"{path} has no row for node {graph.labels[lacking][0]!r} "
            f"({lacking.sum():,} linked nodes have none). Give the file that goes with the network."
        )
    attributes = dict(graph.attributes)
    for place, (axis, names) in enumerate(_NAMES.items(), 1):
        column = next((name for name in table if name.casefold() in names), table.columns[place])
        values = pd.to_numeric(table[column], errors="coerce")
        if not np.isfinite(values).all():
            line = values.index[~np.isfinite(values)][0]
            raise InputError(f"{path}, line {line}: {table[column][line]!r} is not a coordinate.")
        attributes[axis] = np.where(rows >= 0, values.to_numpy(float)[rows], np.nan)
    return replace(graph, attributes=attributes)
