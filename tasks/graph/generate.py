"""Generating a random hyperbolic graph, and writing it out."""

from pathlib import Path
from typing import Any

import pandas as pd

from tasks.errors import InputError
from tasks.geometry.sides import AnyMap
from tasks.graph.generators.directed_hyperbolic import RandomDirected
from tasks.graph.generators.hyperbolic import RandomHyperbolic
from tasks.graph.graph import Graph
from tasks.graph.graphml import save_graphml
from tasks.table_files import write_table


def generate_graph(
    nodes: int, *, directed: bool = False, seed: int = 0, **options: Any
) -> tuple[Graph, AnyMap]:
    """A random hyperbolic graph, with the labels "0", "1", ..., and its true map.

    - `mean_degree` (10): links a node; outgoing ones, if directed.
    - `exponent` (2.5): of the power law of degrees, above 1.
    - `temperature` (0.5): from 0, most clustered, to below 1.
    - If directed: `exponent_in`, and how far a node's two points agree, from 0 (the default) to
      1: `angle_agreement` and `popularity_agreement`.
    """
    generator = RandomDirected if directed else RandomHyperbolic
    return generator(nodes=nodes, **options).graph_and_map(seed)


def link_rows(graph: Graph) -> pd.DataFrame:
    """Each link once: `source`, `target` and, if the graph has them, `weight`."""
    sources, targets = graph.links()
    table = pd.DataFrame({"source": graph.labels[sources], "target": graph.labels[targets]})
    return table if graph.weights is None else table.assign(weight=graph.link_weights())


def write_graph(graph: Graph, path: str | Path) -> None:
    """GraphML, which keeps isolated nodes and attributes, if `path` ends so; else `link_rows`."""
    ending = Path(path).suffix.lower()
    if ending in (".gml", ".gexf", ".net", ".mtx", ".sif", ".graph", ".gr", ".tntp"):
        raise InputError(f"Cannot write {path} in that format. Use .csv, .parquet or .graphml.")
    if ending == ".graphml":
        save_graphml(graph, path)
    else:
        write_table(link_rows(graph), path)
