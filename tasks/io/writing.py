"""Writing a graph out."""

from pathlib import Path

import pandas as pd

from tasks.graph.graph import Graph
from tasks.io.graphml import save_graphml
from tasks.io.table_files import write_table


def link_rows(graph: Graph) -> pd.DataFrame:
    """Each link once: `source`, `target` and, if the graph has them, `weight`."""
    sources, targets = graph.links()
    table = pd.DataFrame({"source": graph.labels[sources], "target": graph.labels[targets]})
    return table if graph.weights is None else table.assign(weight=graph.link_weights())


def write_graph(graph: Graph, path: str | Path) -> None:
    """GraphML, which keeps isolated nodes and attributes, if `path` ends so; else `link_rows`."""
    if Path(path).suffix.lower() == ".graphml":
        save_graphml(graph, path)
    else:
        write_table(link_rows(graph), path)
