"""GML, through igraph's parser."""

import html
import re
import tempfile
import warnings
from html.entities import html5
from pathlib import Path
from typing import Any

import pandas as pd

from tasks.io.graphs.listing import Listing, link_frame, named_nodes
from tasks.io.options import ReadOptions, formats
from tasks.io.tables.cells import Cells
from tasks.io.tables.text import Text


def read_gml(text: Text, _: ReadOptions) -> Listing:
    import igraph

    # igraph warns of the nested drawing attributes that it skips.
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        # It knows five entities. Given these, it hands back all of them as they were written.
        Path(folder, "graph.gml").write_bytes(text.data.replace(b"&", b"&amp;"))
        try:
            graph = igraph.Graph.Read_GML(str(Path(folder, "graph.gml")))
        except igraph.InternalError as error:
            cause = re.sub(r"^Error at \S+ | -- .*", "", str(error)).rstrip(".")
            line = re.search(r"line (\d+)", cause)
            raise text.error(
                min(int(line[1]), len(text)) - 1 if line else 0,
                f"this is not complete GML ({cause}). Get the file again.",
                *formats("edges"),
            ) from error
    nodes = _gml_attributes(graph.vs)
    for name in {"id", "label", "name"} & set(nodes.select_dtypes("number")):
        nodes[name] = nodes[name].astype("str").str.removesuffix(".0")  # igraph has only floats.
    nodes.index = pd.Index(nodes.pop("id") if "id" in nodes else nodes.index).astype("str")
    if not nodes.index.is_unique or nodes.index.hasnans:
        raise text.error(0, "some GML nodes have no id. Give each node its own.")
    nodes, remarks = named_nodes(nodes, "label" if "label" in nodes else "name")
    links = link_frame(graph.get_edgelist(), _gml_attributes(graph.es))
    cells = Cells(text.origin, links.set_axis(links.index + 1), "edge", remarks=remarks)
    return Listing("GML", cells, nodes=nodes, directed=graph.is_directed())


def _gml_attributes(items: Any) -> pd.DataFrame:
    def character(entity: re.Match[str]) -> str:
        return html.unescape(entity[0]) if entity[1] else html5.get(entity[0][1:], entity[0])

    frame = pd.DataFrame({name: items[name] for name in items.attributes()}, range(len(items)))
    for name in frame.select_dtypes("str"):
        if frame[name].str.contains("&", regex=False).any():
            frame[name] = frame[name].str.replace(r"&(#)?\w{1,32};", character, regex=True)
    return frame
