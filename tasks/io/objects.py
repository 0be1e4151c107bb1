"""Graphs that are already in Python: igraph, NetworkX, scipy, pandas and plain lists."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like
from scipy import sparse

from tasks.io.formats.edge_list import table_listing
from tasks.io.labels import index_of
from tasks.io.limits import check_size
from tasks.io.listing import Listing, link_frame
from tasks.io.options import ReadOptions
from tasks.io.table import frame_cells
from tasks.support.errors import InputError


def object_listing(source: Any, options: ReadOptions) -> Listing:
    libraries = {kind.__module__.partition(".")[0] for kind in type(source).__mro__}
    if isinstance(source, pd.DataFrame):
        named = not isinstance(source.columns, pd.RangeIndex)
        if named and source.index.equals(source.columns) and not options.columns:
            raise InputError(
                "The DataFrame has equal row and column names, like an adjacency matrix. Give "
                "one link a row, as frame.stack().reset_index() does, or name the ends' columns."
            )
        return table_listing("DataFrame", frame_cells("The DataFrame", source), options)
    if sparse.issparse(source):
        return _from_matrix(source)
    if "igraph" in libraries:
        return _from_igraph(source)
    if "networkx" in libraries and hasattr(source, "is_directed"):
        return _from_networkx(source)
    if isinstance(source, np.ndarray) and source.ndim == 2 and len(set(source.shape)) == 1:
        raise InputError(
            "A square array could hold links or be an adjacency matrix. Wrap it in "
            "pandas.DataFrame for the one, or in scipy.sparse.csr_array for the other."
        )
    if is_list_like(source) and not isinstance(source, dict):
        rows = list(source)
        if rows and all(isinstance(row, tuple | list | np.ndarray) for row in rows):
            return table_listing("list", frame_cells("The list", _as_table(rows)), options)
    raise InputError(
        f"Cannot read a graph from a {type(source).__name__}. Give a file name, an igraph or "
        "NetworkX graph, a scipy sparse matrix, or a DataFrame or list with one link a row."
    )


def _as_table(rows: list) -> pd.DataFrame:
    if all(len(row) == 3 and isinstance(row[2], dict) for row in rows):  # `edges(data=True)`
        return pd.DataFrame([{**data, "source": one, "target": other} for one, other, data in rows])
    widths = set(map(len, rows))
    if max(widths) > 3 and (len(widths) > 1 or len(rows) == 2):
        raise InputError(
            f"The list has a row of {max(widths):,} values, so it may hold paths, neighbours, or "
            "all sources and then all targets. Give one link a row, in a DataFrame if it has "
            "more columns."
        )
    return pd.DataFrame(rows)


def _from_matrix(matrix: Any) -> Listing:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"An adjacency matrix must be square, but its shape is {matrix.shape}.")
    check_size("The matrix", nodes=matrix.shape[0], links=matrix.nnz)
    entries = sparse.coo_array(matrix, copy=True)
    entries.sum_duplicates()
    entries.eliminate_zeros()
    symmetric = (entries != entries.T).nnz == 0
    entries = sparse.triu(entries, format="coo") if symmetric else entries
    links = link_frame(np.column_stack(entries.coords), {"weight": entries.data})
    nodes = pd.DataFrame(index=pd.Index(np.arange(matrix.shape[0])))
    return Listing("matrix", frame_cells("The matrix", links), nodes=nodes, directed=not symmetric)


def _from_igraph(graph: Any) -> Listing:
    nodes = pd.DataFrame(
        {name: graph.vs[name] for name in graph.vs.attributes()}, index=np.arange(graph.vcount())
    )
    for name in {"name", "_nx_name"}.intersection(nodes.columns):
        labels = index_of(nodes.pop(name))
        if not labels.is_unique or labels.hasnans:
            raise InputError(
                f"The igraph graph's vertex attribute {name!r} is missing or repeated at "
                f"{labels[labels.duplicated() | labels.isna()][0]!r}. Give each vertex its own."
            )
        nodes.index = labels
    attributes = {name: graph.es[name] for name in graph.es.attributes()}
    cells = frame_cells("The igraph graph", link_frame(graph.get_edgelist(), attributes))
    return Listing("igraph", cells, nodes=nodes, directed=graph.is_directed())


def _from_networkx(graph: Any) -> Listing:
    position = {node: place for place, node in enumerate(graph)}
    nodes = pd.DataFrame([data for _, data in graph.nodes(data=True)], index=range(len(position)))
    edges = list(graph.edges(data=True))
    ends = [(position[source], position[target]) for source, target, _ in edges]
    links = link_frame(ends, pd.DataFrame([data for _, _, data in edges]))
    return Listing(
        "NetworkX",
        frame_cells("The NetworkX graph", links),
        nodes=nodes.set_axis(index_of(position)),
        directed=graph.is_directed(),
    )
