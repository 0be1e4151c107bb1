"""Maps as files: one table, a row for each node, whose constant columns hold the parameters."""

from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from tasks.geometry.hidden_degrees import hidden_degrees
from tasks.geometry.link_law import fit_link_law
from tasks.geometry.map_columns import (
    cells_of,
    column_among,
    read_constant,
    read_labels,
    read_numbering,
    read_points,
    require_rows,
)
from tasks.geometry.map_import import import_map
from tasks.geometry.maps import DirectedMap, HyperbolicMap
from tasks.geometry.sides import (
    AnyMap,
    coordinates,
    direction_names,
    ends,
    map_for_graph,
    placed_anywhere,
    sides,
    with_sides,
)
from tasks.graph.graph import Graph
from tasks.io.read import Cells, GraphLike, read_graph
from tasks.io.table_files import write_table
from tasks.support.errors import InputError
from tasks.support.options import MOST_DIMENSIONS

FORMAT_VERSION = 2
MOST_COMPONENTS = 100_000_000
_SPREADS = ("uncertainty", "blur")
# A map, its file, or its table.
MapLike: TypeAlias = AnyMap | str | Path | pd.DataFrame


def map_table(network_map: MapLike) -> pd.DataFrame:
    """The map as `save_map` stores it, with a row for each node.

    The columns are `node`; `r` (at curvature -1) and `theta` or, in more dimensions, the unit
    vector `x1` to `xD`; `uncertainty` and `blur` (in radians); `hidden_degree` (the degree that
    `r` stands for); `component`; and the `side` of a two-mode network. All are empty if the node
    is unplaced. The constants `dim`, `disk_radius`, `temperature`, `missing`, `exponent` and
    `map_format` follow. In a directed map, those that differ for a node's two points come twice,
    ending in `_out` and `_in`.
    """
    network_map = load_map(network_map)
    model, each_side = ends(network_map)[0], sides(network_map).items()
    return pd.DataFrame(
        {
            "node": network_map.labels,
            **{name: np.asarray(each, float) for name, each in coordinates(network_map).items()},
            **{
                name + suffix: np.asarray(values, float)
                for name in _SPREADS
                for suffix, side in each_side
                if (values := getattr(side, name)) is not None
            },
            **hidden_degrees(network_map),
            **{
                name: pd.arrays.IntegerArray(values.astype(np.int64), values < 0)
                for name in ("component", "side")
                if (values := getattr(network_map, name)) is not None
            },
            "dim": network_map.dim,
            "disk_radius": float(model.radius),
            "temperature": float(model.temperature),
            "missing": float(model.missing),
            **{f"exponent{suffix}": float(side.exponent) for suffix, side in each_side},
            "map_format": FORMAT_VERSION,
        }
    )


def save_map(network_map: MapLike, path: str | Path) -> None:
    """Replace `path` with the `map_table`: Parquet if it ends in `.parquet`, else CSV."""
    table = map_table(network_map)
    if table.node.dtype == object:
        # Tuples and mixed kinds have no column type; as text they still find their nodes.
        table["node"] = table.node.map(str)
    write_table(table, path)


def load_map(source: MapLike, graph: GraphLike = None) -> AnyMap:
    """The map in a file or a DataFrame: ours, or another tool's (see `import_map`).

    A map is returned as it is. With a graph, the result has the graph's nodes in the graph's
    order, and a radius and a temperature that the map lacks are fitted to it.
    """
    if graph is not None:
        return map_with_graph(source, graph)[0]
    return _read(source, None)


def map_with_graph(source: MapLike, graph: GraphLike) -> tuple[AnyMap, Graph]:
    """`load_map`, and the graph, which is read with direction if the map has it."""
    network_map = _read(source, graph)
    graph = graph_of_map(graph, network_map)
    ordered = map_for_graph(network_map, graph)
    return fit_link_law(ordered, graph), graph


def graph_of_map(graph: GraphLike, network_map: AnyMap) -> Graph:
    """The graph, read with direction if the map has it."""
    return read_graph(graph, directed=isinstance(network_map, DirectedMap))


def _read(source: MapLike, graph: GraphLike) -> AnyMap:
    if isinstance(source, AnyMap):
        return source
    cells = cells_of(source, "a map", expected=("node", "map_format"), header=None)
    return _own_map(cells) if column_among(cells, "map_format") else import_map(source, graph)


def _own_map(cells: Cells) -> AnyMap:
    require_rows(cells)
    cells.filled(cells.name_of("map_format"))
    version = read_constant(cells, "map_format")
    if version not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"{cells.origin} has map format {version:g}, and this release reads formats 1 to "
            f"{FORMAT_VERSION}. Upgrade geodesica to open it."
        )
    labels = read_labels(cells, cells.name_of("node"))
    dim = 2 if version == 1 else read_constant(cells, "dim")
    if dim not in range(2, MOST_DIMENSIONS + 1):
        raise cells.error(0, f"dim is {dim:g}. Give a whole number from 2 to {MOST_DIMENSIONS}.")
    model = (
        read_constant(cells, "disk_radius"),
        read_constant(cells, "temperature", 0),
        np.nan_to_num(read_constant(cells, "missing", 0, 1)),
    )

    def side(suffix: str) -> HyperbolicMap:
        angular = [cells.name_of(name + suffix) for name in direction_names(int(dim))]
        points = read_points(cells, cells.name_of(f"r{suffix}"), angular)
        exponent = float(cells.numbers(cells.name_of(f"exponent{suffix}"))[0])
        # Format 1 knew only the first, so a column that a user added to it means nothing.
        known = _SPREADS[:1] if version == 1 else _SPREADS
        columns = {name: column_among(cells, name + suffix) for name in known}
        spreads: dict[str, Any] = {
            name: cells.numbers(column) for name, column in columns.items() if column
        }
        return HyperbolicMap(labels, *points, *model, exponent, **spreads)

    found = with_sides(map(side, ("_out", "_in") if column_among(cells, "r_out") else ("",)))
    if version == 1:
        return found
    placed = placed_anywhere(found)
    component = read_numbering(cells, "component", placed, MOST_COMPONENTS)
    kinds = None if isinstance(found, DirectedMap) else read_numbering(cells, "side", placed, 1)
    return with_sides(
        replace(each, component=component, side=kinds) for each in sides(found).values()
    )
