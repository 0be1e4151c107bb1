"""GraphML and GEXF, read through expat so that every complaint has its line."""

from dataclasses import replace
from itertools import chain
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import pandas as pd

from tasks.io.graphs.listing import TWO_WAY, Listing, named_nodes, positions_among
from tasks.io.tables.cells import Cells, looks_numeric
from tasks.io.tables.files import File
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
    return Cells(
        origin, rows.reindex(columns=[*dict.fromkeys([*rows, *needed])]).astype("str")
    ), kinds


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
