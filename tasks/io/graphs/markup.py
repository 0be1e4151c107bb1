"""GML, through igraph's parser, and node-link JSON."""

import html
import json
import re
import tempfile
import warnings
from dataclasses import replace
from html.entities import html5
from pathlib import Path
from typing import Any

import pandas as pd

from tasks.io.graphs.edge_list import table_listing
from tasks.io.graphs.listing import Listing, link_frame, named_nodes, numbers_from, positions_among
from tasks.io.options import ReadOptions
from tasks.io.tables.cells import Cells, frame_cells
from tasks.io.tables.files import reading_as
from tasks.io.tables.names import end_pairs
from tasks.io.tables.text import Text
from tasks.support.errors import option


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
                f"this is not complete GML ({cause}). Get the file again, or give "
                f"{option('format', 'NAME')}.",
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


def read_json(text: Text, options: ReadOptions) -> Listing:
    """As D3, NetworkX, Cytoscape, vis.js and JGF write it, or a bare list of links."""
    with reading_as(text.origin, "one JSON document"):
        whole = json.loads(text.data)
    while isinstance(whole, dict) and not {"links", "edges"} & whole.keys():
        whole = whole.get("elements", whole.get("graph"))
    parts = {"links": whole} if isinstance(whole, list) else whole or {}
    links = parts.get("links", parts.get("edges")) if isinstance(parts, dict) else None
    if not isinstance(links, list) or not all(isinstance(each, dict | list) for each in links):
        raise text.error(
            0, "this JSON has no list 'links' or 'edges'. Export node-link JSON or CSV."
        )
    rows = _json_rows(links)
    pairs, declared = end_pairs(list(map(str, rows))), parts.get("nodes")
    directed = stated if isinstance(stated := parts.get("directed"), bool) else None
    ends = ("source", "target") if {"source", "target"} <= {*rows} else next(iter(pairs), None)
    for end in ends or rows.columns[:2]:
        rows[end] = rows[end].map(_json_id, na_action="ignore").astype("str")
    cells = frame_cells(text.origin, rows.infer_objects())
    if not (declared and isinstance(declared, list | dict) and ends):
        return replace(table_listing("JSON", cells, options), directed=directed)
    if isinstance(declared, dict):
        declared = [
            {"id": name} | (each if isinstance(each, dict) else {})
            for name, each in declared.items()
        ]
    nodes = _json_rows([each if isinstance(each, dict) else {"id": each} for each in declared])
    keys = [key for key in ("id", "key", "name", "label") if key in nodes]
    ids = [pd.Index(nodes[key].map(_json_id, na_action="ignore"), dtype="str") for key in keys]
    # Early D3 calls nodes by their place in the list.
    ids.append(numbers_from(0, len(nodes)))
    used = pd.concat([cells.rows[end] for end in ends]).unique()
    place = next((place for place, each in enumerate(ids) if pd.Index(used).isin(each).all()), 0)
    found = positions_among(ids[place], cells, ends)
    nodes = nodes.assign(**dict(zip(keys, ids, strict=False))).infer_objects().set_axis(ids[place])
    cytoscape = "SUID" in nodes  # Its ids are made up.
    nodes, remarks = named_nodes(nodes, *["name"] * cytoscape, *keys[place : place + 1] or keys)
    cells = replace(cells, rows=cells.rows.assign(**found), remarks=remarks)
    return Listing("JSON", cells, ends, nodes, directed)


def _json_rows(items: list) -> pd.DataFrame:
    def flat(item: dict) -> dict:
        inner = (item.get(key) for key in ("data", "attributes", "metadata"))
        return {k: v for each in (*inner, item) if isinstance(each, dict) for k, v in each.items()}

    records = [flat(each) if isinstance(each, dict) else dict(enumerate(each)) for each in items]
    rows = pd.DataFrame(
        records or None, columns=None if records else ["source", "target"], dtype=object
    )
    rows = rows.drop(columns=["data", "attributes", "metadata"], errors="ignore")
    return rows.set_axis(range(rows.shape[1]), axis="columns") if 0 in rows else rows


def _json_id(value: Any) -> str:
    """D3 replaces a link's ends by the nodes themselves."""
    return str(value.get("id", value.get("name")) if isinstance(value, dict) else value)
