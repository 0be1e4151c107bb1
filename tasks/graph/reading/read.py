"""The one reader: from a file or a Python object to a graph."""

import logging
import os
from dataclasses import replace
from typing import Any, TypeAlias

from tasks.errors import InputError, suggestion
from tasks.graph.bundled import network_file
from tasks.graph.graph import Graph
from tasks.graph.reading.build import Reading, build_graph
from tasks.graph.reading.formats.choose import file_listing
from tasks.graph.reading.labels import index_of
from tasks.graph.reading.listing import Listing
from tasks.graph.reading.objects import object_listing
from tasks.graph.reading.options import ReadOptions

# A `Graph`, or anything that `read_graph` reads.
GraphLike: TypeAlias = Any


def read_graph(source: GraphLike, **options: Any) -> Graph:
    """Read a network file, an igraph or NetworkX graph, a sparse matrix, or rows of links.

    `options` are those of `ReadOptions`. Nodes keep the user's labels, in sorted order. What the
    user should know, such as an unused direction or weight, is logged as a warning. A `Graph`
    is returned as it is.

    >>> read_graph("trade.csv", directed=True, weight="flow", where=["year=2006", "flow>0"])
    """
    if isinstance(source, Graph):
        changes = ReadOptions(**options).model_dump(exclude_defaults=True)
        if unusable := changes.keys() - {"directed", "weight"}:
            raise InputError(f"A Graph is already read: give {min(unusable)!r} with its source.")
        return source
    reading = read_with_account(source, **options)
    if reading.remarks:
        name = f"{source}: " if isinstance(source, str | os.PathLike) else ""
        logging.getLogger("geodesica").warning("%s%s", name, " ".join(reading.remarks))
    return reading.graph


def read_with_account(source: Any, **options: Any) -> Reading:
    """As `read_graph`, with an account of how the source was understood, and nothing logged."""
    chosen = ReadOptions(**options)
    return build_graph(list_links(source, chosen), chosen)


def list_links(source: Any, options: ReadOptions) -> Listing:
    """The source's links with all their columns, before any is filtered or merged."""
    if isinstance(source, str | os.PathLike):
        listing = file_listing(str(network_file(os.fspath(source))), options)
    else:
        listing = object_listing(source, options)
    if options.columns and listing.cells.two_columns(options.columns) != listing.ends:
        raise InputError(
            f"{listing.cells.origin}: {listing.format} says itself where links start and "
            "end. Leave out --columns."
        )
    return _named_by(listing, options.node_names) if options.node_names else listing


def _named_by(listing: Listing, attribute: str) -> Listing:
    nodes, origin = listing.nodes, listing.cells.origin
    if nodes is None or attribute not in nodes:
        advice = suggestion(attribute, [] if nodes is None else nodes.columns)
        raise InputError(f"{origin} has no node attribute {attribute!r}. {advice}")
    names = nodes[attribute]
    wrong = (names.duplicated() | names.isna() | (names == "")).to_numpy()
    if wrong.any():
        raise InputError(
            f"{origin}: node {nodes.index[wrong][0]!r} has a missing or repeated {attribute!r} "
            f"({names[wrong].iloc[0]!r}). Choose an attribute that tells all nodes apart."
        )
    return replace(listing, nodes=nodes.set_axis(index_of(names)))
