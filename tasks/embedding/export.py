"""A map and its network in one GraphML file, laid out for Gephi and Cytoscape."""

from pathlib import Path

import numpy as np

from tasks.embedding.hidden_degrees import hidden_degrees
from tasks.geometry.map_files import map_table
from tasks.geometry.sides import AnyMap, ends, map_for_graph, on_labels
from tasks.graph.graphml import write_graphml
from tasks.graph.reading.read import GraphLike, read_graph

PICTURE_RADIUS = 1000.0


def export_map(network_map: AnyMap, graph: GraphLike, path: str | Path) -> None:
    """Write the graph with the map's columns as node attributes, and `x` and `y` to draw it by.

    A directed map is laid out by its outgoing side.
    """
    graph = read_graph(graph)
    if graph.link_count:
        map_for_graph(network_map, graph)
    ordered = on_labels(network_map, graph.labels)
    side = ends(ordered)[0]
    r = side.r * (PICTURE_RADIUS / np.nanmax(side.r, initial=1.0))
    table = map_table(ordered).drop(columns="map_format").join(hidden_degrees(ordered), on="node")
    write_graphml(graph, path, table.assign(x=r * np.cos(side.theta), y=r * np.sin(side.theta)))
