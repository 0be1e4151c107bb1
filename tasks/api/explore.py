"""A map on a page that can be zoomed, searched and asked about paths."""

from pathlib import Path
from typing import Any

from tasks.figures.explorer.page import Page, check_size, map_page
from tasks.geometry.map_files import MapLike, map_with_graph
from tasks.geometry.sides import placed_anywhere
from tasks.io.read import GraphLike, read_graph
from tasks.map_analysis.node_data import column_in, read_node_data, rows_for
from tasks.support.errors import InputError


def explore(
    graph: GraphLike,
    network_map: MapLike | None = None,
    *,
    node_data: Any = None,
    colour: str | None = None,
    title: str | None = None,
    seed: int = 0,
) -> Page:
    """One page that works offline. A notebook shows it, and `.save("map.html")` writes it.

    Without `network_map`, the graph is embedded with `seed`. `node_data`, as for `analyse_map`,
    adds columns to the graph's attributes. The page shows and searches them all, and starts
    coloured by the one named `colour`, or else by community. It holds the whole network.
    """
    title = title or (Path(graph).name if isinstance(graph, str | Path) else "Map")
    if network_map is None:
        graph = read_graph(graph)
    else:
        network_map, graph = map_with_graph(network_map, graph)
    check_size(graph)
    table = None if node_data is None else read_node_data(node_data).convert_dtypes()
    known = rows_for(graph.labels, table, graph)
    if table is not None and known[table.columns].isna().all(axis=None):
        raise InputError(
            f"The node data has no value for any node: it names {list(table.index[:3])}, and the "
            f"graph {list(graph.labels[:3])}. Check that the two belong together."
        )
    if colour is not None and (colour not in ("community", "degree") or colour in known):
        colour = str(column_in(known, colour, slice(None), fewest=1).name)
    if network_map is None:
        from tasks.embedding.hyperbolic import embed

        network_map = embed(graph, seed=seed)
    if not placed_anywhere(network_map).any():
        raise InputError("No node is placed, so there is nothing to explore. Give a linked graph.")
    return map_page(graph, network_map, title, known=known, colour=colour)
