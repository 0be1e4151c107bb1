"""Telling a file's format from its first lines or, failing that, its name."""

import re
from collections.abc import Callable
from dataclasses import replace

from tasks.io.formats.dimacs import read_dimacs
from tasks.io.formats.edge_list import read_edge_list, table_listing
from tasks.io.formats.gml import read_gml
from tasks.io.formats.matrix_market import read_matrix_market
from tasks.io.formats.metis import read_metis
from tasks.io.formats.pajek import read_pajek
from tasks.io.formats.sif import read_sif
from tasks.io.formats.tntp import read_tntp
from tasks.io.formats.xml_graphs import read_xml_graph
from tasks.io.listing import Listing
from tasks.io.options import ReadOptions
from tasks.io.table import parquet_cells
from tasks.io.text import (
    PARQUET_MARK,
    ROUTES_NOT_LINKS,
    Text,
    excerpt,
    plain_name,
    read_bytes,
)
from tasks.support.errors import InputError

_READERS: dict[str, Callable[[Text], Listing]] = {
    "graphml": read_xml_graph,
    "gexf": read_xml_graph,
    "gml": read_gml,
    "pajek": read_pajek,
    "matrix-market": read_matrix_market,
    "metis": read_metis,
    "dimacs": read_dimacs,
    "tntp": read_tntp,
    "sif": read_sif,
}
_OPENINGS = {
    "graphml": r"\s*<(\?xml|!--|!doctype|graphml|gexf|html)",
    "matrix-market": r"\s*%+ ?matrixmarket",
    "tntp": r"(\s*+~.*+)*+\s*<[a-z ]+>[ \t]*\d",
    "pajek": r"(\s*+%.*+)*+\s*\*(vertices|network)\b",
    "gml": r'(\s*+(#.*+|(creator|version)\s+("[^"]*"|\S+)))*+\s*graph\s*\[',
    "dimacs": r"(\s*+c\b.*+)*+\s*p[ \t]+[a-z]+[ \t]+\d+[ \t]+\d+\s",
}
# `.net` is absent: it is as often a plain edge list, and a Pajek file shows itself.
_ENDINGS = {
    ".graphml": "graphml", ".gexf": "gexf", ".gml": "gml", ".mtx": "matrix-market",
    ".graph": "metis", ".metis": "metis", ".gr": "dimacs", ".dimacs": "dimacs", ".tntp": "tntp",
    ".sif": "sif",
}  # fmt: skip
_UNREADABLE = {
    "JSON": r'\s*(\{\s*["}]|\[\s*[\[{"\]])',
    "a Graphviz drawing": r"\s*(strict\s+)?(di)?graph\b[^\n{]*\s*\{\s*\n",
    "a Git LFS pointer, not the file itself": r"version https://git-lfs",
    "an error page from a download": r"\s*(40[0-9]|50[0-9]):? +(not found|forbidden|bad )",
}
_OPENING_BYTES = 2**16


def file_listing(path: str, options: ReadOptions) -> Listing:
    data = read_bytes(path)
    if data.startswith(PARQUET_MARK):
        listing = table_listing("Parquet", parquet_cells(path, data), options)
        # As from every other file, labels are text.
        rows = listing.cells.rows.astype(dict.fromkeys(listing.ends, "str"))
        return replace(listing, cells=replace(listing.cells, rows=rows))
    text = Text.of(path, data)
    del data
    chosen = options.format or _format_of(text)
    return read_edge_list(text, options) if chosen == "edges" else _READERS[chosen](text)


def _format_of(text: Text) -> str:
    opening = text.data[:_OPENING_BYTES].decode(errors="ignore").lower()
    for name, pattern in _OPENINGS.items():
        if re.match(pattern, opening):
            return name
    for name, pattern in _UNREADABLE.items():
        if re.match(pattern, opening):
            raise InputError(
                f"{text.place(0)}: {excerpt(text.line(0))} looks like {name}. Give the network "
                "as an edge list (CSV), GraphML or GML."
            )
    if re.match(r"\s*(bgp4mp|table_dump)\w*\|", opening):
        raise text.error(0, f"this is {ROUTES_NOT_LINKS}.")
    lines = opening.splitlines()[:-1]
    if len(lines) > 3 and all(re.fullmatch(r"c\b.*|a \d+ \d+ \d+\s*", line) for line in lines):
        return "dimacs"
    ending = plain_name(text.origin).suffix
    if ending == ".gmt":
        raise text.error(0, "a GMT file lists gene sets, not links. Give a network file.")
    return _ENDINGS.get(ending, "edges")
