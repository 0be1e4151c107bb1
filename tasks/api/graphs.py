"""Networks and their maps, in any form: thinning, drawing from the model, and exporting."""

from pathlib import Path

import numpy as np
import pandas as pd

from tasks.geometry.hyperbolic import unit_vectors
from tasks.geometry.map_columns import indexed_by_node
from tasks.geometry.map_files import MapLike, graph_of_map, load_map, map_table
from tasks.geometry.maps import DirectedMap
from tasks.geometry.sampling import sample_links
from tasks.geometry.sides import AnyMap, ends, map_for_graph, symmetric_distance
from tasks.graph.damage import thin_links
from tasks.graph.graph import Graph
from tasks.io.graphml import save_graphml
from tasks.io.pairs import Pairs, pair_positions
from tasks.io.read import GraphLike, read_graph
from tasks.support.options import Options, Probability

PICTURE_RADIUS = 1000.0


class _Settings(Options):
    missing: Probability
    seed: int


def remove_links(graph: GraphLike, missing: float, *, seed: int = 0) -> Graph:
    """The same nodes, without the share `missing` (0 to 1) of the links, chosen uniformly.

    The number removed is rounded. With one `seed`, a higher share loses the same links and more.
    """
    given = _Settings(missing=missing, seed=seed)
    return thin_links(read_graph(graph), given.missing, given.seed)


def sample_graph(network_map: MapLike, *, seed: int = 0) -> Graph:
    """One complete network of the map's model, with the map's labels in the map's order."""
    network_map = load_map(network_map)
    return sample_links(network_map, seed).graph(network_map)


def link_table(network_map: MapLike, pairs: Pairs) -> pd.DataFrame:
    """`source`, `target`, hyperbolic `distance` and link `probability`, row for row.

    `pairs` is a list of pairs of labels, or a file or DataFrame with `source` and `target`. The
    probability holds for the complete network, and allows for the map's uncertainty, components
    and sides. Both are NaN if an end is unplaced. A directed map answers from source to target,
    and adds the `symmetric_distance`.
    """
    network_map = load_map(network_map)
    sources, targets = pair_positions(pairs, network_map.labels)
    table = pd.DataFrame(
        {
            "source": network_map.labels[sources],
            "target": network_map.labels[targets],
            "distance": network_map.distance(sources, targets),
            "probability": network_map.link_probability(sources, targets),
        }
    )
    if isinstance(network_map, DirectedMap):
        table["symmetric_distance"] = symmetric_distance(network_map, sources, targets)
    return table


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
