"""Graphs that are already in Python: igraph, NetworkX, scipy, pandas and plain lists."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like
from scipy import sparse

from tasks.io.graphs.edge_list import edge_index, table_listing
from tasks.io.graphs.labels import index_of
from tasks.io.graphs.listing import Listing, link_frame
from tasks.io.graphs.matrices import matrix_listing
from tasks.io.options import DoubtError, ReadOptions, formats
from tasks.io.tables.cells import frame_cells
from tasks.io.tables.files import check_size
from tasks.support.errors import InputError, option


def object_listing(source: Any, options: ReadOptions) -> Listing:
    libraries = {kind.__module__.partition(".")[0] for kind in type(source).__mro__}
    as_matrix = options.format == "matrix"
    if isinstance(source, pd.DataFrame):
        named = not isinstance(source.columns, pd.RangeIndex)
        alike = named and set(source.index) == set(source.columns)
        if not options.columns and (as_matrix or alike or _names_its_rows(source)):
            source = source.rename_axis(source.index.name or "")
        return table_listing("DataFrame", frame_cells("The DataFrame", source), options)
    if sparse.issparse(source) and len(set(source.shape)) > 1 and not options.two_mode:
        raise InputError(
            f"An adjacency matrix must be square, but its shape is {source.shape}. If rows and "
            f"columns are different nodes, give {option('two_mode', True)}."
        )
    if "torch" in libraries and hasattr(source, "cpu"):
        source = np.asarray(source.cpu())
    if (sparse.issparse(source) or isinstance(source, np.ndarray)) and source.ndim == 2:
        if not (sparse.issparse(source) or options.format) and len(set(source.shape)) == 1:
            raise square_doubt("The array")
        return array_listing("The array", source, options)
    if "igraph" in libraries:
        return _from_igraph(source)
    if "networkx" in libraries and hasattr(source, "is_directed"):
        return _from_networkx(source)
    rows = list(source) if is_list_like(source) and not isinstance(source, dict) else []
    if rows and all(isinstance(row, tuple | list | np.ndarray) for row in rows):
        even = len(rows) == 2 and len(rows[0]) == len(rows[1]) > 3
        listing = edge_index("The list", pd.DataFrame(rows).T, options) if even else None
        return listing or table_listing("list", frame_cells("The list", _as_table(rows)), options)
    raise InputError(
        f"Cannot read a graph from a {type(source).__name__}. Give a file name, an igraph or "
        "NetworkX graph, a scipy sparse matrix, or a DataFrame or list with one link a row."
    )


def array_listing(origin: str, array: Any, options: ReadOptions, first: int = 0) -> Listing:
    """Nodes count from `first`. A dense array that is not square is a table like any other."""
    height, width = array.shape
    square = height == width and options.format not in ("edges", "edge-index")
    if not (sparse.issparse(array) or square or options.format == "matrix"):
        if height == 2 and (listing := edge_index(origin, pd.DataFrame(array.T), options)):
            return listing
        table = pd.DataFrame(array).convert_dtypes()
        return table_listing("array", frame_cells(origin, table), options)
    check_size(origin, nodes=max(height, width), links=getattr(array, "nnz", 0))
    rows, columns = (pd.Index(np.arange(count) + first) for count in (height, width))
    apart = options.two_mode or height != width
    return matrix_listing(origin, array, rows, columns if apart else None)


def square_doubt(origin: str) -> InputError:
    message = f"{origin}: a square array could hold links or be an adjacency matrix."
    return DoubtError(message, *formats("matrix", "edges"))


def _names_its_rows(frame: pd.DataFrame) -> bool:
    """Text in the index and only numbers in the cells: the nodes are then not in the cells."""
    numeric = all(map(pd.api.types.is_numeric_dtype, frame.dtypes))
    return numeric and frame.index.dtype == "str" and frame.index.name is None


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
    table = pd.DataFrame(rows)
    # Python's triples are `(source, target, weight)` by every library's convention.
    weighted = widths == {3} and isinstance(rows[0], tuple) and table[2].dtype.kind in "iuf"
    return table.set_axis(["source", "target", "weight"], axis="columns") if weighted else table


def _from_igraph(graph: Any) -> Listing:
    nodes = pd.DataFrame(
        {name: graph.vs[name] for name in graph.vs.attributes()}, index=np.arange(graph.vcount())
    )
    for name in {"name", "_nx_name"}.intersection(nodes.columns):
        nodes.index = labels = index_of(nodes.pop(name))
        if (wrong := labels.duplicated() | labels.isna()).any():
            raise InputError(
                f"The igraph graph's vertex attribute {name!r} is missing or repeated at "
                f"{labels[wrong][0]!r}. Give each vertex its own."
            )
    attributes = {name: graph.es[name] for name in graph.es.attributes()}
    cells = frame_cells("The igraph graph", link_frame(graph.get_edgelist(), attributes))
    return Listing("igraph", cells, nodes=nodes, directed=graph.is_directed())


def _from_networkx(graph: Any) -> Listing:
    position = {node: place for place, node in enumerate(graph)}
    nodes = pd.DataFrame([data for _, data in graph.nodes(data=True)], index=range(len(position)))
    edges = list(graph.edges(data=True))
    ends = [(position[source], position[target]) for source, target, _ in edges]
    cells = frame_cells("The NetworkX graph", link_frame(ends, pd.DataFrame([e[2] for e in edges])))
    nodes = nodes.set_axis(index_of(position))
    return Listing("NetworkX", cells, nodes=nodes, directed=graph.is_directed())
