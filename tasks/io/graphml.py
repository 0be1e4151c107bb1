"""Writing a graph with its node attributes as GraphML, for Gephi and Cytoscape."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import numpy as np
import pandas as pd

from tasks.graph.graph import Graph
from tasks.support.errors import InputError
from tasks.support.files import replacing

_TYPES = {"b": "boolean", "i": "long", "u": "long", "f": "double"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def save_graphml(graph: Graph, path: str | Path, *tables: pd.DataFrame) -> None:
    """Replace `path` with the graph, its weights, and its own and the tables' node attributes.

    A table's column `node` holds labels. A later column wins, and a missing value is left out.
    """
    columns = dict(graph.attributes)
    for table in tables:
        rows = table.drop(columns="node").set_axis(graph.positions(table["node"]))
        for name, values in rows.reindex(range(graph.node_count)).items():
            columns[str(name)] = values.to_numpy()
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        for line in _lines(graph, columns):
            if _NOT_IN_XML.search(line):
                raise InputError(
                    f"Cannot write {path}: XML cannot hold the control character in "
                    f"{line[:120]!r}. Rename the node, or write a table instead."
                )
            file.write(f"{line}\n")


def _lines(graph: Graph, columns: dict[str, np.ndarray]) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    for key, (name, values) in enumerate(columns.items()):
        kind = _TYPES.get(values.dtype.kind, "string")
        yield f'<key id="d{key}" for="node" attr.name={quoteattr(name)} attr.type="{kind}"/>'
    weights = graph.link_weights()
    if weights is not None:
        yield '<key id="weight" for="edge" attr.name="weight" attr.type="double"/>'
    yield f'<graph edgedefault="{"directed" if graph.directed else "undirected"}">'
    ids = [quoteattr(str(label)) for label in graph.labels]
    cells = [_data(f"d{key}", values) for key, values in enumerate(columns.values())]
    for node, *data in zip(ids, *cells, strict=True):
        yield f"<node id={node}>{''.join(data)}</node>"
    sources, targets = graph.links()
    link_data = [""] * graph.link_count if weights is None else _data("weight", weights)
    for source, target, weight in zip(sources, targets, link_data, strict=True):
        yield f"<edge source={ids[source]} target={ids[target]}>{weight}</edge>"
    yield "</graph>\n</graphml>"


def _data(key: str, values: np.ndarray) -> Iterator[str]:
    for value, missing in zip(values.tolist(), pd.isna(values), strict=True):
        text = str(value).lower() if isinstance(value, bool) else escape(str(value))
        yield "" if missing else f'<data key="{key}">{text}</data>'
