"""GraphML and GEXF, streamed through expat so that every complaint has its line."""

from dataclasses import dataclass, field, replace
from typing import Any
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


@dataclass
class _Item:
    """A node or an edge: its XML attributes, its data by name, and its weights over time."""

    line: int
    own: dict[str, str]
    data: dict[str, str] = field(default_factory=dict)
    spells: list[dict[str, str]] = field(default_factory=list)


class _Collector:
    def __init__(self, origin: str, parser: Any) -> None:
        self.origin, self.parser = origin, parser
        self.format = self.direction = self.key = ""
        self.graphs, self.scope = 0, "node"
        self.items: dict[str, list[_Item]] = {"node": [], "edge": []}
        self.names: dict[tuple[str, str], str | None] = {}
        self.kinds: dict[str, str] = {}
        self.defaults: dict[str, dict[str, str]] = {"node": {}, "edge": {}}
        self.open_items: list[tuple[str, _Item]] = []
        self.declared: list[tuple[str, str]] = []
        self.letters: list[str] = []

    def refuse(self, message: str) -> InputError:
        return InputError(f"{self.origin}, line {self.parser.CurrentLineNumber}: {message}")

    def start(self, tag: str, given: dict[str, str]) -> None:
        space, _, tag = tag.rpartition(" ")
        self.letters.clear()
        if not self.format:
            if tag not in _FORMATS:
                kind = _OTHERS.get(tag, f"XML (<{tag}>)")
                raise self.refuse(f"this is {kind}, not GraphML or GEXF. Export one of those.")
            # Before version 1.1, GEXF had no undirected default.
            early = given.get("version") == "1.0" or space.endswith("gephi.org/gexf")
            self.format = _FORMATS[tag]
            self.direction = "undirected" if tag == "gexf" and not early else ""
        elif tag == "data":
            self.key = given.get("key", "")
        elif tag in self.items:
            self.items[tag].append(item := _Item(self.parser.CurrentLineNumber, given))
            self.open_items.append((tag, item))
        elif tag == "attvalue":
            self.store(given.get("for", given.get("id", "")), given.get("value", ""), given)
        elif tag == "attributes":
            self.scope = given.get("class", "node")
        elif tag in ("key", "attribute"):
            scope, key = (
                given.get("for", "all") if tag == "key" else self.scope,
                given.get("id", ""),
            )
            name = given.get("attr.name", given.get("title", key))
            name = "weight" if self.format == "GEXF" and "weight" in (key, name.lower()) else name
            self.declared = [(each, name) for each in self.items if scope in (each, "all")]
            self.names[scope, key] = self.names["any", key] = (
                None if "yfiles.type" in given else name
            )
            if scope != "edge":
                self.kinds[name] = given.get("attr.type", given.get("type", "string"))
        elif tag == "graph" and not self.open_items:
            self.graphs += 1
            self.direction = given.get("edgedefault", given.get("defaultedgetype", self.direction))
        if tag == "hyperedge" or self.graphs > 1:
            raise self.refuse("only one graph without hyperedges can be read. Export just that.")

    def end(self, tag: str) -> None:
        tag = tag.rpartition(" ")[2]
        if tag == "data":
            self.store(self.key, "".join(self.letters), {})
        elif tag == "default":
            for scope, name in self.declared:
                self.defaults[scope][name] = "".join(self.letters)
        elif tag in self.items:
            self.open_items.pop()

    def store(self, key: str, value: str, given: dict[str, str]) -> None:
        """Under the key's name, also where it was declared for the wrong kind or not at all."""
        for scope, item in self.open_items[-1:]:
            if name := self.names.get((scope, key), self.names.get(("any", key), key)):
                item.data[name] = value
            if given and name == "weight" and scope == "edge":
                item.spells.append({name: value} | {t: given[t] for t in _TIMES if t in given})

    def forbid_entity(self, name: str, *_: object) -> None:
        raise self.refuse(f"the XML entity {excerpt(name)} is not expanded. Export the file again.")

    def cells(self, scope: str, *own: str) -> Cells:
        """A row for each item and each weight that it has over time; `own` are XML attributes."""
        lines, records = [], []
        for item in self.items[scope]:
            kept = {name: item.own[name] for name in own if name in item.own}
            for spell in item.spells or [{}]:
                lines.append(item.line)
                records.append(self.defaults[scope] | item.data | kept | spell)
        return Cells(self.origin, pd.DataFrame(records, lines, dtype="str"))

    def own(self, scope: str, name: str) -> pd.api.extensions.ExtensionArray:
        items = self.items[scope]
        return pd.array([each.own.get(name) for each in items for _ in each.spells or [{}]], "str")


def read_xml_graph(file: File) -> Listing:
    """From the bytes, as XML declares its own encoding."""
    parser = expat.ParserCreate(namespace_separator=" ")
    found = _Collector(file.origin, parser)
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = found.start, found.end
    parser.CharacterDataHandler, parser.EntityDeclHandler = (
        found.letters.append,
        found.forbid_entity,
    )
    try:
        parser.Parse(file.data, True)
    except InputError:
        raise
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise found.refuse(
            f"the XML is cut off, damaged or not in its declared encoding ({error}). Get it again."
        ) from error
    ids, edges = pd.Index(found.own("node", "id")), found.cells("edge", "weight", *_TIMES)
    links = edges.rows.assign(**{end: found.own("edge", end) for end in ("source", "target")})
    links = links.assign(**positions_among(ids, replace(edges, rows=links), ("source", "target")))
    if found.format == "GEXF" and "weight" in links:
        links["weight"] = links["weight"].fillna("1")  # GEXF defines an absent weight as 1.
    stated = pd.Series(found.own("edge", "directed" if found.format == "GraphML" else "type"))
    stated = stated.fillna(found.direction).str.lower()
    links[TWO_WAY] = stated.isin(["false", "0", "undirected", "mutual"]).to_numpy()
    directed = True if stated.isin(["true", "1", "directed"]).any() else None
    nodes = _nodes(found, ids)
    return Listing(found.format, replace(edges, rows=links), nodes=nodes, directed=directed)


def _nodes(found: _Collector, ids: pd.Index) -> pd.DataFrame:
    cells = found.cells("node", "label")
    nodes = cells.rows.set_axis(ids)
    # igraph makes up the ids n0, n1, ... and Gephi numbers; the user's names are then an attribute.
    made_up = ids.equals(pd.Index([f"n{place}" for place in range(len(ids))]))
    if made_up or (found.format == "GEXF" and ids.str.isdecimal().all()):
        nodes = named_nodes(nodes, "name", "label")[0]
    for name, column in nodes.items():
        kind = found.kinds.get(name)
        if kind == "boolean":
            nodes[name] = column.str.strip().str.lower().isin(["true", "1"])
        # OSMnx declares even its coordinates as strings.
        elif (kind in _NUMERIC or name in ("x", "y", "lon", "lat")) and looks_numeric(column):
            whole = kind not in ("float", "double") and column.str.fullmatch("-?[0-9]{1,18}").all()
            nodes[name] = column.astype("int64") if whole else cells.numbers(name)
    return nodes
