"""Writing a graph, or the part of it that a result is about, as GraphML or as rows of links."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import numpy as np
import pandas as pd

from tasks.graph.graph import Graph
from tasks.io.table_files import write_table
from tasks.support.errors import InputError
from tasks.support.files import replacing

Columns = dict[str, pd.Series]

_TYPES = {"b": "boolean", "i": "long", "u": "long", "f": "double"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def save_graphml(graph: Graph, path: str | Path, *tables: pd.DataFrame) -> None:
    """Replace `path` with the graph, its weights, and its own and the tables' node attributes.

    A table's column `node` holds labels. A later column wins, and a missing value is left out.
    """
    _write(path, graph, _node_columns(graph, *tables), _link_table(graph))


def save_subnetwork(
    graph: Graph, path: str | Path, nodes: pd.DataFrame, links: pd.DataFrame | None = None
) -> None:
    """Write the nodes that the two tables name, the graph's links among them, and `links`.

    `nodes` has labels in `node`, and `links` in `source` and `target`. Their other columns become
    attributes, and the first row of a repeated node or link counts. Each link is marked `observed`
    if the graph has it.
    """
    links = pd.DataFrame(columns=["source", "target"]) if links is None else links
    named = chain(nodes["node"], links["source"], links["target"])
    part = graph.subgraph(pd.unique(graph.positions(named)))
    ends = np.array([part.positions(links["source"]), part.positions(links["target"])])
    tails, heads = ends if graph.directed else np.sort(ends, axis=0)
    given = _with_gaps(links).assign(source=tails, target=heads)
    given = given.drop_duplicates(["source", "target"])
    known = _link_table(part).assign(observed=True)
    repeated = given.columns.intersection(known.columns[2:])
    table = known.merge(given.drop(columns=repeated), "outer", on=["source", "target"])
    table["observed"] = table["observed"].notna()
    _write(path, part, _node_columns(part, nodes.drop_duplicates("node")), table)


def _node_columns(graph: Graph, *tables: pd.DataFrame) -> Columns:
    columns = {name: pd.Series(values) for name, values in graph.attributes.items()}
    for table in tables:
        rows = _with_gaps(table.drop(columns="node")).set_axis(graph.positions(table["node"]))
        columns |= {str(name): each for name, each in rows.reindex(range(graph.node_count)).items()}
    return columns


def _link_table(graph: Graph) -> pd.DataFrame:
    table = pd.DataFrame(dict(zip(("source", "target"), graph.links(), strict=True)))
    return table if graph.weights is None else table.assign(weight=graph.link_weights())


def _with_gaps(table: pd.DataFrame) -> pd.DataFrame:
    """Whole numbers and booleans in types that they keep when rows without a value are added."""
    exact = table.select_dtypes(["integer", "bool"])
    return table.astype(exact.convert_dtypes().dtypes.to_dict()) if exact.shape[1] else table


def _write(path: str | Path, graph: Graph, nodes: Columns, links: pd.DataFrame) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        for line in _lines(graph, nodes, links):
            if _NOT_IN_XML.search(line):
                raise InputError(
                    f"Cannot write {path}: XML cannot hold the control character in "
                    f"{line[:120]!r}. Rename the node, or write a table instead."
                )
            file.write(f"{line}\n")


def _lines(graph: Graph, nodes: Columns, links: pd.DataFrame) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    cells: dict[str, list[Iterator[str]]] = {"node": [], "edge": []}
    for owner, columns in (("node", nodes), ("edge", links.drop(columns=["source", "target"]))):
        for name, values in columns.items():
            key, kind = f"{owner}{len(cells[owner])}", _TYPES.get(values.dtype.kind, "string")
            yield f'<key id="{key}" for="{owner}" attr.name={quoteattr(name)} attr.type="{kind}"/>'
            cells[owner].append(_data(key, values))
    yield f'<graph edgedefault="{"directed" if graph.directed else "undirected"}">'
    ids = [quoteattr(str(label)) for label in graph.labels]
    for node, *data in zip(ids, *cells["node"], strict=True):
        yield f"<node id={node}>{''.join(data)}</node>"
    for source, target, *data in zip(links["source"], links["target"], *cells["edge"], strict=True):
        yield f"<edge source={ids[source]} target={ids[target]}>{''.join(data)}</edge>"
    yield "</graph>\n</graphml>"


def _data(key: str, values: pd.Series) -> Iterator[str]:
    for value, missing in zip(values.tolist(), values.isna(), strict=True):
        text = str(value).lower() if isinstance(value, bool) else escape(str(value))
        yield "" if missing else f'<data key="{key}">{text}</data>'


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
