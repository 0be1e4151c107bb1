"""Formats that nest nodes and links in a document: GraphML, GEXF, GML and node-link JSON."""

import html
import json
import re
import tempfile
import warnings
from dataclasses import replace
from html.entities import html5
from itertools import chain
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import pandas as pd

from tasks.io.graphs.edge_list import table_listing
from tasks.io.graphs.ends import check_direction
from tasks.io.graphs.listing import (
    TWO_WAY,
    Listing,
    link_frame,
    named_nodes,
    numbers_from,
    positions_among,
)
from tasks.io.options import ReadOptions, formats
from tasks.io.tables.cells import Cells, frame_cells, looks_numeric
from tasks.io.tables.files import File, reading_as
from tasks.io.tables.header import end_pairs
from tasks.io.tables.text import Text
from tasks.support.errors import InputError, excerpt

_FORMATS = {"graphml": "GraphML", "gexf": "GEXF"}
_OTHERS = {"html": "a web page", "graph": "XGMML", "pathway": "KGML", "sbml": "SBML", "RDF": "RDF"}
_NUMERIC = {"int", "integer", "long", "float", "double"}
_TIMES = ("start", "end", "timestamp")
_OF_LINKS = ("source", "target", "weight", *_TIMES)
_ID = "(id)"


def read_xml_graph(file: File) -> Listing:
    root, lines = _parsed(file)
    graphs = root.findall("graph")
    for other in [*graphs[1:], *root.iter("hyperedge")][:1]:
        message = "only one graph without hyperedges can be read. Export just that."
        raise InputError(f"{file.origin}, line {lines[other]}: {message}")
    # Before version 1.1, GEXF had no undirected default.
    gexf, given = root.tag == "gexf", graphs[0].attrib if graphs else {}
    early = root.get("version") == "1.0" or root.get("xmlns", "").endswith("gephi.org/gexf")
    usual = "undirected" if gexf and not early else ""
    usual = given.get("edgedefault", given.get("defaultedgetype", usual))
    own = {"type" if gexf else "directed": TWO_WAY} | {name: name for name in _OF_LINKS}
    edges = _items(file.origin, root, lines, "edge", own)[0]
    nodes = _nodes(root, *_items(file.origin, root, lines, "node", {"id": _ID, "label": "label"}))
    stated = edges.rows[TWO_WAY].fillna(usual).str.lower()
    links = edges.rows.assign(**positions_among(pd.Index(nodes.pop(_ID)), edges, _OF_LINKS[:2]))
    links[TWO_WAY] = stated.isin(["false", "0", "undirected", "mutual"])
    if gexf and "weight" in links:
        links["weight"] = links["weight"].fillna("1")  # GEXF defines an absent weight as 1.
    directed = True if stated.isin(["true", "1", "directed"]).any() else None
    return Listing(_FORMATS[root.tag], replace(edges, rows=links), nodes=nodes, directed=directed)


def _parsed(file: File) -> tuple[Element, dict[Element, int]]:
    """The document and its elements' lines. From the bytes, as XML declares its own encoding."""
    parser, builder = expat.ParserCreate(), TreeBuilder()
    lines: dict[Element, int] = {}

    def refuse(message: str) -> InputError:
        return InputError(f"{file.origin}, line {parser.CurrentLineNumber}: {message}")

    def start(tag: str, given: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if not lines and tag not in _FORMATS:
            kind = _OTHERS.get(tag, f"XML (<{tag}>)")
            raise refuse(f"this is {kind}, not GraphML or GEXF. Export one of those.")
        lines[builder.start(tag, given)] = parser.CurrentLineNumber

    def forbid_entity(name: str, *_: Any) -> None:
        raise refuse(f"the XML entity {excerpt(name)} is not expanded. Export the file again.")

    parser.StartElementHandler, parser.EndElementHandler = start, builder.end
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, forbid_entity
    try:
        parser.Parse(file.data, True)
    except InputError:
        raise
    except (expat.ExpatError, ValueError, LookupError) as error:
        cause = f"the XML is cut off, damaged or not in its declared encoding ({error})"
        raise refuse(f"{cause}. Get it again.") from error
    return builder.close(), lines


def _items(
    origin: str, root: Element, lines: dict[Element, int], scope: str, own: dict[str, str]
) -> tuple[Cells, dict[str, str]]:
    """A row for each node or edge and each weight that it has over time; and the columns' types.

    `own` gives the columns for the item's XML attributes.
    """
    keys = [(key.get("for", "all"), key) for key in root.iter("key")]
    keys += [(each.get("class", "node"), key) for each in root.iter("attributes") for key in each]
    names, kinds, defaults = {}, {}, {}
    # A key that is declared for the other kind of item counts too, but less.
    for owner, key in sorted(keys, key=lambda each: each[0] in (scope, "all")):
        name = key.get("attr.name") or key.get("title") or key.get("id", "")
        if root.tag == "gexf" and "weight" in (key.get("id"), name.lower()):
            name = "weight"
        names[key.get("id", "")] = "" if "yfiles.type" in key.attrib else name
        kinds[name] = key.get("attr.type", key.get("type", "string"))
        if owner in (scope, "all") and (default := key.findtext("default")) is not None:
            defaults[name] = default
    index, records = [], []
    for item in root.iter(scope):
        record, spells = dict(defaults), []
        for value in [*item.findall("data"), *chain(*item.findall("attvalues"))]:
            written = value.get("key") or value.get("for") or value.get("id", "")
            record[name := names.get(written, written)] = value.get("value", value.text or "")
            if name == "weight" and value.tag == "attvalue" and scope == "edge":
                times = {time: value.attrib[time] for time in _TIMES if time in value.attrib}
                spells.append({name: record[name]} | times)
        record.pop("", None)
        record |= {own[name]: text for name, text in item.attrib.items() if name in own}
        for spell in spells or [{}]:
            index.append(lines[item])
            records.append(record | spell)
    rows = pd.DataFrame(records, index)
    needed = [_ID] if scope == "node" else ["source", "target", TWO_WAY]
    rows = rows.reindex(columns=[*dict.fromkeys([*rows, *needed])])
    return Cells(origin, rows.astype("str")), kinds


def _nodes(root: Element, cells: Cells, kinds: dict[str, str]) -> pd.DataFrame:
    ids = pd.Index(cells.rows[_ID].array)
    nodes = cells.rows.set_axis(ids)
    # igraph makes up the ids n0, n1, ... and Gephi numbers; the user's names are then an attribute.
    made_up = ids.equals(pd.Index([f"n{place}" for place in range(len(ids))]))
    if made_up or (root.tag == "gexf" and ids.str.isdecimal().all()):
        nodes = named_nodes(nodes, "name", "label")[0]
    for name, column in nodes.items():
        kind = kinds.get(name)
        if kind == "boolean":
            nodes[name] = column.str.strip().str.lower().isin(["true", "1"])
        # OSMnx declares even its coordinates as strings.
        elif (kind in _NUMERIC or name in ("x", "y", "lon", "lat")) and looks_numeric(column):
            whole = kind not in ("float", "double") and column.str.fullmatch("-?[0-9]{1,18}").all()
            nodes[name] = column.astype("int64") if whole else cells.numbers(name)
    return nodes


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


def read_json(text: Text, options: ReadOptions) -> Listing:
    """As D3, NetworkX, Cytoscape, vis.js and JGF write it, or a bare list of links."""
    with reading_as(text.origin, "one JSON document"):
        whole = json.loads(text.data)
    while isinstance(whole, dict) and not {"links", "edges"} & whole.keys():
        if end_pairs(list(whole)) or {*whole} == {"0", "1"}:
            with reading_as(text.origin, "a table as pandas writes it"):
                whole = pd.DataFrame(whole).to_dict("records")
        elif isinstance(graphs := whole.get("graphs"), list) and len(graphs) == 1:
            whole = graphs[0]
        else:
            # Beside NetworkX's `adjacency`, `graph` holds only the graph's own attributes.
            whole = None if "nodes" in whole else whole.get("elements", whole.get("graph"))
    parts = {"links": whole} if whole and isinstance(whole, list) else whole or {}
    links = parts.get("links", parts.get("edges")) if isinstance(parts, dict) else None
    if not isinstance(links, list) or not all(isinstance(each, dict | list) for each in links):
        raise text.error(
            0, "this JSON has no list 'links' or 'edges'. Export node-link JSON or CSV."
        )
    rows = _json_rows(links)
    pairs, declared = end_pairs(list(map(str, rows))), parts.get("nodes")
    directed = stated if isinstance(stated := parts.get("directed"), bool) else None
    if isinstance(own := parts.get("options"), dict) and own.get("type") == "undirected":
        directed = False  # As graphology states it.
    ends = ("source", "target") if {"source", "target"} <= {*rows} else next(iter(pairs), None)
    for end in ends or rows.columns[:2]:
        rows[end] = rows[end].map(_json_id, na_action="ignore").astype("str")
    if marks := {"directed", "undirected"} & {*rows}:  # A link overrules its graph.
        mark = min(marks)
        two_way = {"True": mark == "undirected", "False": mark == "directed"}
        rows[TWO_WAY] = rows.pop(mark).map(lambda flag: two_way.get(str(flag), directed is False))
        directed = not rows[TWO_WAY].all()
    cells = frame_cells(text.origin, rows.infer_objects())
    if not (declared and isinstance(declared, list | dict) and ends):
        return replace(table_listing("JSON", cells, options), directed=directed)
    if options.columns and {*cells.two_columns(options.columns)} == {*ends}:
        ends = cells.two_columns(options.columns)
    check_direction(cells, ends, options)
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
    preferred = ["name"] if "SUID" in nodes else []  # Cytoscape's ids are made up.
    nodes, remarks = named_nodes(nodes, *preferred, *keys[place : place + 1] or keys)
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
