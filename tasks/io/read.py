"""The reader's interface: graphs, tables and lines of text."""

import logging
import os
import shlex
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypeAlias

from tasks.graph.graph import Graph
from tasks.graph.transform import choose_transform
from tasks.io.graphs.build import NOT_USED, Reading, build_graph
from tasks.io.graphs.formats import file_listing
from tasks.io.graphs.labels import index_of, read_aliases, rename
from tasks.io.graphs.listing import Listing
from tasks.io.graphs.objects import object_listing
from tasks.io.options import DoubtError, ReadOptions, network_file
from tasks.io.tables.cells import NUMBER, Cells, are_missing, are_numbers, fold, frame_cells
from tasks.io.tables.files import UNPACKING_ERRORS, open_unpacked, plain_name, within_memory
from tasks.io.tables.header import words_of
from tasks.io.tables.table import read_cells
from tasks.io.tables.text import Text, read_text, split_ragged, text_encoding
from tasks.support.errors import InputError, option, suggestion

__all__ = [
    "NOT_USED", "NUMBER", "UNPACKING_ERRORS", "Cells", "GraphLike", "Listing", "ReadOptions",
    "Reading", "Text", "are_missing", "are_numbers", "build_graph", "fold", "frame_cells",
    "list_links", "open_unpacked", "plain_name", "read_aliases", "read_cells", "read_graph",
    "read_text", "read_with_account", "rename", "split_ragged", "text_encoding", "words_of",
]  # fmt: skip

# A `Graph`, or anything that `read_graph` reads.
GraphLike: TypeAlias = Any


def read_graph(source: GraphLike, **options: Any) -> Graph:
    """Read a network file, an igraph or NetworkX graph, a sparse matrix, or rows of links.

    `as-22july06` names the bundled Internet graph. Nodes keep their labels, in sorted order.
    Self-loops are dropped. What you should know, such as an unused direction or weight, is
    logged as a warning. A `Graph` is returned as it is. Columns go by name, in any letter case,
    or by position from 1.

    directed: keep the direction of links.
    weight: the column or attribute that holds link weights.
    columns: the two columns that hold a link's ends.
    where: conditions that rows must meet, such as "year=2006", "Type=S,Sp" or "trade>0".
    repeats: how the weights of a repeated link merge: "min" (the default), "max" or "sum".
    mutual: keep only links that are listed in both directions.
    two_mode: the two columns are different kinds of node, even where their labels coincide.
    aliases, alias_columns: a file that renames nodes, and its columns of old and new names.
    gene_table: a file of each gene's names, from which the nodes get their symbols as labels.
    node_names: the node attribute that names the nodes.
    part: the sheet, archived file, matrix or network to read, if the file holds several.
    format, separator, header: how to read a file that is ambiguous; the error gives the choices.
    encoding: the code page of text that is not UTF-8, such as "cp1251", if it is not recognised.
    transform: a change made after reading, as its name or {"name": NAME, OPTION: VALUE}.

    >>> read_graph("trade.csv", directed=True, weight="flow", where=["year=2006", "flow>0"])
    """
    if isinstance(source, Graph):
        transform = options.pop("transform", None)
        changes = ReadOptions(**options).model_dump(exclude_defaults=True)
        settled = {"directed"} if source.weights is None else {"directed", "weight"}
        if unusable := changes.keys() - settled:
            raise InputError(f"A Graph is already read: give {min(unusable)!r} with its source.")
        return source if transform is None else choose_transform(transform).apply(source)
    reading = read_with_account(source, **options)
    if reading.remarks:
        name = f"{source}: " if isinstance(source, str | os.PathLike) else ""
        logging.getLogger("geodesica").warning("%s%s", name, " ".join(reading.remarks))
    return reading.graph


def read_with_account(source: Any, *, transform: Any = None, **options: Any) -> Reading:
    """As `read_graph`, with an account of how the source was understood, and nothing logged."""
    chosen = ReadOptions(**options)
    change = None if transform is None else choose_transform(transform)
    with within_memory(source), text_encoding(chosen.encoding):
        reading = build_graph(list_links(source, chosen), chosen)
    return replace(reading, graph=change.apply(reading.graph)) if change else reading


def list_links(source: Any, options: ReadOptions) -> Listing:
    """The source's links with all their columns, before any is filtered or merged."""
    source = list(source) if isinstance(source, Iterator) else source
    with within_memory(source), text_encoding(options.encoding):
        try:
            return _listing(source, options)
        except DoubtError as doubt:
            advice = list(dict.fromkeys(_sound_advice(source, options, doubt, {})))
            lines = [str(doubt), "Or choose how to read it:", *advice] if advice else [str(doubt)]
            raise InputError("\n".join(lines)) from None


def _sound_advice(
    source: Any, options: ReadOptions, doubt: DoubtError, taken: dict[str, Any]
) -> Iterator[str]:
    """A line with the counts for each choice that gives a sound graph, after any further doubt."""
    for choice in doubt.choices:
        if choice.keys() & taken.keys():
            continue
        tried, choice = options.model_copy(update=choice), taken | choice
        try:
            if not (listing := _listing(source, tried)).plausible:
                continue
            reading = build_graph(listing, tried)
        except DoubtError as further:
            if not taken:
                yield from _sound_advice(source, tried, further, choice)
        except InputError:
            continue
        else:
            graph, counts = reading.graph, reading.counts
            if graph.link_count and 2 * counts["self_loops"] < counts["rows"]:
                given = " ".join(option(name, _typed(value)) for name, value in choice.items())
                yield f"  {given}   ({graph.node_count:,} nodes, {graph.link_count:,} links)"


def _typed(value: bool | str | tuple[str]) -> bool | str:
    return value if isinstance(value, bool) else shlex.quote("".join(value))


def _listing(source: Any, options: ReadOptions) -> Listing:
    if isinstance(source, str | os.PathLike):
        listing = file_listing(str(network_file(os.fspath(source))), options)
        if listing.cells.rows.empty:
            raise InputError(f"{source} has no links, read as {listing.format}. Export it again.")
    else:
        listing = object_listing(source, options)
    if options.columns and listing.cells.two_columns(options.columns) != listing.ends:
        raise InputError(
            f"{listing.cells.origin}: {listing.format} says itself where links start and "
            f"end. Leave out {option('columns')}."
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
