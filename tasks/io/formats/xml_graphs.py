"""GraphML and GEXF, streamed through expat so that every complaint has its line."""

from dataclasses import dataclass, field
from typing import Any
from xml.parsers import expat

import pandas as pd

from tasks.io.cells import Cells, looks_numeric
from tasks.io.listing import TWO_WAY, Listing
from tasks.io.text import Text, excerpt

_FORMATS = {"graphml": "GraphML", "gexf": "GEXF"}
_NUMERIC = {"int", "integer", "long", "float", "double"}


@dataclass
class _Collected:
    """Nodes and edges as records of text, and what the file declares about their attributes."""

    text: Text
    parser: Any
    format: str = ""
    direction: str | None = None
    graphs: int = 0
    records: dict[str, list[dict]] = field(default_factory=lambda: {"node": [], "edge": []})
    names: dict[tuple[str, str], str] = field(default_factory=dict)
    kinds: dict[tuple[str, str], str] = field(default_factory=dict)
    defaults: dict[tuple[str, str], str] = field(default_factory=dict)
    open_items: list[tuple[str, dict]] = field(default_factory=list)
    declared: list[tuple[str, str]] = field(default_factory=list)
    scope: str = "node"
    key: str = ""
    letters: list[str] = field(default_factory=list)

    def refuse(self, message: str) -> Exception:
        return self.text.error(self.parser.CurrentLineNumber - 1, message)

    def start(self, tag: str, given: dict[str, str]) -> None:
        tag = tag.rpartition(" ")[2]
        self.letters.clear()
        if not self.format:
            if tag not in _FORMATS:
                raise self.refuse(
                    f"this is XML or a web page (<{tag}>), but not GraphML or GEXF. Download the "
                    "file itself, or export the network as GraphML."
                )
            self.format = _FORMATS[tag]
        elif tag == "data":
            self.key = given.get("key", "")
        elif tag in self.records:
            record = {("own", name): value for name, value in given.items()}
            record["own", "line"] = self.parser.CurrentLineNumber
            self.records[tag].append(record)
            self.open_items.append((tag, record))
        elif tag == "attvalue":
            self.store(given.get("for", given.get("id", "")), given.get("value", ""))
        elif tag == "attributes":
            self.scope = given.get("class", "node")
        elif tag in ("key", "attribute"):
            scope, key = (
                given.get("for", "all") if tag == "key" else self.scope,
                given.get("id", ""),
            )
            name = given.get("attr.name", given.get("title", key))
            self.declared = [(each, name) for each in self.records if scope in (each, "all")]
            for each, _ in self.declared if "yfiles.type" not in given else []:
                self.names[each, key] = name
                self.kinds[each, name] = given.get("attr.type", given.get("type", "string"))
        elif tag == "graph" and not self.open_items:
            self.graphs += 1
            self.direction = given.get("edgedefault", given.get("defaultedgetype"))
        if tag == "hyperedge" or self.graphs > 1:
            raise self.refuse("only one graph without hyperedges can be read. Export just that.")

    def end(self, tag: str) -> None:
        tag = tag.rpartition(" ")[2]
        if tag == "data":
            self.store(self.key, "".join(self.letters))
        elif tag == "default":
            self.defaults |= dict.fromkeys(self.declared, "".join(self.letters))
        elif tag in self.records:
            self.open_items.pop()

    def store(self, key: str, value: str) -> None:
        for scope, record in self.open_items[-1:]:
            if (scope, key) in self.names:
                record["data", self.names[scope, key]] = value

    def forbid_entity(self, name: str, *_: object) -> None:
        raise self.refuse(f"the XML entity {excerpt(name)} is not expanded. Export the file again.")

    def own(self, scope: str, name: str) -> pd.Series:
        return pd.Series([each.get(("own", name)) for each in self.records[scope]], dtype="str")

    def attributes(self, scope: str) -> Cells:
        records = self.records[scope]
        columns = {
            name: pd.array([each.get(("data", name), default) for each in records], "str")
            for (owner, name), default in (dict.fromkeys(self.kinds) | self.defaults).items()
            if owner == scope and (owner, name) in self.kinds
        }
        lines = [each["own", "line"] for each in records]
        return Cells(self.text.origin, pd.DataFrame(columns, index=lines))


def read_xml_graph(text: Text) -> Listing:
    found = _collect(text)
    nodes, edges = found.attributes("node"), found.attributes("edge")
    ids = pd.Index(found.own("node", "id"))
    if (wrong := ids.duplicated() | ids.isna()).any():
        row = int(wrong.argmax())
        raise nodes.error(row, f"the node id {excerpt(ids[row])} is missing or repeated. Mend it.")
    links = {}
    for end in ("source", "target"):
        named = found.own("edge", end)
        links[end] = ids.get_indexer(named)
        if (links[end] < 0).any():
            row = int(links[end].argmin())
            raise edges.error(row, f"the {end} {excerpt(named[row])} has no <node>. Add one.")
    if (weights := found.own("edge", "weight")).notna().any():
        links["weight"] = weights.fillna("1").array  # GEXF defines an absent weight as 1.
    links |= {name: values.array for name, values in edges.rows.items() if name not in links}
    stated = found.own("edge", "directed" if found.format == "GraphML" else "type")
    stated = stated.fillna(found.direction or "")
    links[TWO_WAY] = stated.isin(["false", "0", "undirected", "mutual"]).to_numpy()
    directed = True if stated.isin(["true", "1", "directed"]).any() else None
    cells = Cells(text.origin, pd.DataFrame(links, index=edges.rows.index))
    return Listing(found.format, cells, nodes=_nodes(found, nodes, ids), directed=directed)


def _collect(text: Text) -> _Collected:
    parser = expat.ParserCreate("utf-8", " ")
    found = _Collected(text, parser)
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = found.start, found.end
    parser.CharacterDataHandler = found.letters.append
    parser.EntityDeclHandler = found.forbid_entity
    try:
        parser.Parse(text.data, True)
    except expat.ExpatError as error:
        raise text.error(
            min(error.lineno, len(text)) - 1,
            f"the XML is cut off or damaged ({expat.ErrorString(error.code)}). Get the file "
            "again or, if it has another format, name it with --format.",
        ) from error
    return found


def _nodes(found: _Collected, cells: Cells, ids: pd.Index) -> pd.DataFrame:
    nodes = cells.rows.reset_index(drop=True)
    if (labels := found.own("node", "label")).notna().any():
        nodes["label"] = labels
    # igraph makes up the ids n0, n1, ... and Gephi numbers; the user's names are then an attribute.
    made_up = ids.equals(pd.Index([f"n{place}" for place in range(len(ids))]))
    made_up |= found.format == "GEXF" and bool(ids.str.isdecimal().all())
    for name in ("name", "label") if made_up else ():
        if name in nodes and nodes[name].is_unique and (nodes[name].fillna("") != "").all():
            ids = pd.Index(nodes.pop(name))
            break
    for name, column in nodes.items():
        kind = found.kinds.get(("node", name))
        if kind == "boolean":
            nodes[name] = column.str.strip().str.lower().isin(["true", "1"])
        # OSMnx declares even its coordinates as strings.
        elif (kind in _NUMERIC or name in ("x", "y", "lon", "lat")) and looks_numeric(column):
            whole = kind not in ("float", "double") and column.str.fullmatch("-?[0-9]{1,18}").all()
            nodes[name] = column.astype("int64") if whole else cells.numbers(name)
    return nodes.set_axis(ids)
