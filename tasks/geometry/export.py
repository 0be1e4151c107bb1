"""A network, and its map, in one GraphML file for Gephi and Cytoscape."""

from pathlib import Path

import numpy as np
import pandas as pd

from tasks.geometry.map_columns import indexed_by_node
from tasks.geometry.map_files import MapLike, graph_of_map, load_map, map_table
from tasks.geometry.sides import AnyMap, ends, map_for_graph
from tasks.geometry.sphere import unit_vectors
from tasks.io.graphml import save_graphml
from tasks.io.read import GraphLike, read_graph

PICTURE_RADIUS = 1000.0


def write_graphml(
    graph: GraphLike,
    path: str | Path,
    network_map: MapLike | None = None,
    *,
    attributes: pd.DataFrame | None = None,
) -> None:
    """Replace `path` with the graph, its weights and its node attributes, as GraphML.

    A map adds the columns of its `map_table`, and `x` and `y`, at which Gephi places the nodes;
    a directed map is laid out by its outgoing side, and one of more dimensions by its first two
    axes. `attributes` adds further columns, from a DataFrame
    that has the labels in its column `node` or else in its index.
    """
    tables = []
    if network_map is None:
        graph = read_graph(graph)
    else:
        network_map = load_map(network_map)
        graph = graph_of_map(graph, network_map)
        tables.append(_laid_out(map_for_graph(network_map, graph)))
    if attributes is not None:
        tables.append(indexed_by_node(attributes, "attributes").reset_index(names="node"))
    save_graphml(graph, path, *tables)


def _laid_out(network_map: AnyMap) -> pd.DataFrame:
    side = ends(network_map)[0]
    r = side.r * (PICTURE_RADIUS / np.nanmax(side.r, initial=1.0))
    x, y = unit_vectors(side.direction).T[:2]
    return map_table(network_map).drop(columns="map_format").assign(x=r * x, y=r * y)
