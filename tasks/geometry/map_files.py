"""Maps as files: one table, a row for each node, whose constant columns hold the parameters."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tasks.errors import InputError
from tasks.geometry.link_law import fit_link_law
from tasks.geometry.map_columns import (
    column_among,
    read_constant,
    read_labels,
    read_points,
    require_rows,
)
from tasks.geometry.map_import import import_map
from tasks.geometry.maps import DirectedMap, HyperbolicMap
from tasks.geometry.sides import (
    AnyMap,
    coordinates,
    ends,
    has_link_law,
    map_for_graph,
    sides,
    with_sides,
)
from tasks.graph.reading.cells import Cells
from tasks.graph.reading.read import read_graph
from tasks.graph.reading.table import read_cells
from tasks.table_files import write_table

FORMAT_VERSION = 1


def map_table(network_map: AnyMap) -> pd.DataFrame:
    """The map as `save_map` stores it. An unplaced node keeps its row, with no coordinates."""
    model, each_side = ends(network_map)[0], sides(network_map).items()
    return pd.DataFrame(
        {
            "node": network_map.labels,
            **{name: np.asarray(each, float) for name, each in coordinates(network_map).items()},
            **{
                f"uncertainty{suffix}": np.asarray(side.uncertainty, float)
                for suffix, side in each_side
                if side.uncertainty is not None
            },
            "disk_radius": float(model.radius),
            "temperature": float(model.temperature),
            "missing": float(model.missing),
            **{f"exponent{suffix}": float(side.exponent) for suffix, side in each_side},
            "map_format": FORMAT_VERSION,
        }
    )


def save_map(network_map: AnyMap, path: str | Path) -> None:
    """Replace `path` with the map: Parquet if it ends in `.parquet`, else CSV."""
    write_table(map_table(network_map), path)


def load_map(path: str | Path, graph: Any = None) -> AnyMap:
    """Read a saved map, or another tool's (see `import_map`).

    With a graph, the result has the graph's nodes in the graph's order, and parameters that the
    file lacks are fitted to it.
    """
    cells = read_cells(path, expected=("node", "map_format"), header=None)
    network_map = _own_map(cells) if column_among(cells, "map_format") else import_map(path, graph)
    if graph is None:
        return network_map
    graph = read_graph(graph, directed=isinstance(network_map, DirectedMap))
    ordered = map_for_graph(network_map, graph)
    return ordered if has_link_law(ordered) else fit_link_law(ordered, graph)


def _own_map(cells: Cells) -> AnyMap:
    require_rows(cells)
    cells.filled(cells.name_of("map_format"))
    version = read_constant(cells, "map_format")
    if version != FORMAT_VERSION:
        raise InputError(
            f"{cells.origin} has map format {version:g}, and this release reads format "
            f"{FORMAT_VERSION}. Upgrade geodesica to open it."
        )
    labels = read_labels(cells, cells.name_of("node"))
    model = (
        read_constant(cells, "disk_radius"),
        read_constant(cells, "temperature", 0),
        np.nan_to_num(read_constant(cells, "missing", 0, 1)),
    )

    def side(suffix: str) -> HyperbolicMap:
        r, theta = read_points(cells, cells.name_of(f"r{suffix}"), cells.name_of(f"theta{suffix}"))
        spread = column_among(cells, f"uncertainty{suffix}")
        exponent = float(cells.numbers(cells.name_of(f"exponent{suffix}"))[0])
        return HyperbolicMap(
            labels, r, theta, *model, exponent, cells.numbers(spread) if spread else None
        )

    return with_sides(map(side, ("_out", "_in") if column_among(cells, "r_out") else ("",)))
