"""Pajek's networks and projects, and UCINET's DL. igraph reads only some forms of each."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tasks.io.graphs.listing import TWO_WAY, Listing, link_frame, named_nodes, numbers_from
from tasks.io.graphs.matrices import matrix_listing, two_sides
from tasks.io.graphs.neighbour_lists import neighbour_rows
from tasks.io.graphs.numbered import (
    check_count,
    grid_values,
    node_positions,
    stated_size,
    unexpected,
    weighted_cells,
    with_positions,
)
from tasks.io.options import ReadOptions
from tasks.io.tables.cells import Cells, looks_numeric
from tasks.io.tables.files import check_size, choose_part
from tasks.io.tables.text import BLANKS, Text, split_columns, split_ragged
from tasks.support.errors import option

_LINK_SECTIONS = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")
_OTHER_OBJECTS = ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy")
_SETTING = re.compile(
    r"(?i)\b(n[rcm]?)[\s=]+(\d+)\b|\b(format|diagonal)[\s=]+(\w+)"
    r"|\b((?:row |col\w* )?labels?)[\s=]+(embedded)"
)
_LABELS = re.compile(r"(?i)\b(row|col|matrix|level|)\w*? ?labels\s*:")
_LAYOUTS = r"full\w*|fm|(upper|lower)\w*|[ul]h|(edgelist|nodelist|el|nl)[12]?|(nodelist|nl)1b"
_ENDS = ("source", "target")


def read_pajek(text: Text, options: ReadOptions) -> Listing:
    content = text.content_rows("%")
    starts = np.flatnonzero(text.matching(r"\*", starts="*")[content])
    networks: dict[str, list[np.ndarray]] = {}
    title: str | None = ""
    for section in np.split(content, starts)[1:]:
        keyword, name = [*text.line(section[0]).split(None, 1), ""][:2]
        if keyword.lower() == "*network":
            title = name.strip()
            title = f"{title} ({len(networks) + 1})" if title in networks else title
        elif keyword.lower() in _OTHER_OBJECTS:
            title = None
        elif title is not None:
            networks.setdefault(title, []).append(section)
    if not networks:
        raise unexpected(text, 0, "a network's *Vertices")
    title, remarks = choose_part(text.origin, "network", list(networks), options.part)
    vertices, *sections = networks[title]
    stated = re.match(r"(?i)\s*\*vertices\s+(\S+(\s+\d+\b)?)", text.line(vertices[0]))
    words = stated[1].split() if stated else []
    count, *first = stated_size(text, vertices[0], words, 1, "'*Vertices COUNT'")
    split = first[0] if first and 0 < first[0] < count else 0
    if not sections:
        raise unexpected(text, len(text) - 1, "*Arcs or *Edges before the file ends")
    parts = [_links(text, section, count, split) for section in sections]
    kinds = ["".join(re.findall(r":\s*(\d+)", text.line(each[0]))[:1]) for each in sections]
    if len(set(kinds)) > 1:  # Sections such as `*Arcs :2 "likes"`.
        parts = [part.assign(relation=kind) for part, kind in zip(parts, kinds, strict=True)]
        remarks += (f"Of several relations, {option('where', 'relation=N')} keeps one.",)
    links = pd.concat(parts)
    nodes = _vertices(text, vertices[1:], count)
    if split:
        nodes["side"] = (np.arange(count) >= split).astype(int)
    # The two sides may use the same labels.
    if split and "label" in nodes and not nodes.duplicated(["side", "label"]).any():
        nodes = nodes.set_index("label")
    nodes, doubts = named_nodes(nodes, "label")
    cells = Cells(text.origin, links, remarks=(*remarks, *doubts))
    directed = not links[TWO_WAY].all()
    return Listing("Pajek", cells, nodes=nodes, directed=directed, two_mode=split > 0)


def _vertices(text: Text, rows: np.ndarray, count: int) -> pd.DataFrame:
    nodes = pd.DataFrame(index=numbers_from(1, count))
    if len(rows):
        frame = split_columns(text, rows, BLANKS, 4)[0]
        cells = Cells(text.origin, frame.set_axis(["vertex", "label", "x", "y"], axis="columns"))
        positions, named = node_positions(cells, "vertex", count), (frame[1] != "").to_numpy()
        labels = nodes.index.to_numpy(object, copy=True)
        labels[positions[named]] = frame[1][named]
        nodes["label"] = pd.array(labels, "str")
        for axis in "xy" if looks_numeric(frame[2]) and looks_numeric(frame[3]) else ():
            nodes[axis] = np.nan
            nodes.iloc[positions, -1] = cells.numbers(axis)
    return nodes


def _links(text: Text, section: np.ndarray, count: int, split: int) -> pd.DataFrame:
    keyword, rows = text.line(section[0]).lower().replace(":", " ").split()[0], section[1:]
    if keyword not in _LINK_SECTIONS:
        raise unexpected(text, section[0], "*Arcs, *Edges or *Matrix")
    if keyword == "*matrix":
        fields = split_ragged(text, rows)
        shape = (split, count - split) if split and len(fields) != count**2 else (count, count)
        at = (values := grid_values(text, fields, *shape)).nonzero()
        ends = np.column_stack([at[0], at[1] + count - shape[1]])
        links = link_frame(ends, {"weight": values[at], TWO_WAY: split > 0})
        return links.set_axis(fields.index[np.ravel_multi_index(at, shape)])
    if keyword.endswith("list"):
        cells = neighbour_rows(text, split_ragged(text, rows))
        cells = replace(cells, rows=cells.rows.assign(weight="1"))
    else:
        cells = weighted_cells(text, rows)
    return with_positions(cells, count).rows.assign(**{TWO_WAY: keyword.startswith("*edges")})


@dataclass(frozen=True)
class _Header:
    """Each list has an entry for the rows and one for the columns."""

    layout: str
    has_diagonal: bool
    two_mode: bool
    shape: list[int]
    labels: list[list[str]]
    embedded: list[bool]


def read_dl(text: Text, options: ReadOptions) -> Listing:
    if not (mark := re.search(rb"(?i)\bdata\s*:", text.data)):
        raise unexpected(text, len(text) - 1, "'DATA:' before the file ends")
    header = _header(text, text.data[: mark.start()].decode(), options.two_mode)
    body = re.sub(rb'("[^"\n]*")|,', lambda found: found[1] or b" ", text.data[mark.end() :])
    text = replace(text, data=b"\n" * text.data.count(b"\n", 0, mark.end()) + body)
    rows = text.content_rows("!")
    for row in np.flatnonzero(text.matching(r"!\s*$", starts="!")[: rows.max(initial=0)]).tolist():
        raise text.error(row, "a second matrix, after '!', is not read. Export one at a time.")
    return (_lists if header.layout[0] in "en" else _matrix)(text, rows, header)


def _header(text: Text, head: str, two_mode: bool) -> _Header:
    found = _SETTING.findall(head)
    stated = {"".join(each[::2]).lower(): "".join(each[1::2]).lower() for each in found}
    layout = stated.get("format", "fullmatrix")
    if stated.get("nm", "1") != "1" or not re.fullmatch(_LAYOUTS, layout):
        variant = f"NM={stated['nm']}" if stated.get("nm", "1") != "1" else f"FORMAT={layout}"
        raise text.error(0, f"UCINET's {variant} is not read. Export one matrix or edge list.")
    if layout.endswith("b") and "embedded" in stated.values():
        raise text.error(0, "UCINET's NODELIST1B is not read with embedded labels. List them.")
    words = [stated.get(key, stated.get("n", "")) for key in ("nr", "nc")]
    shape = stated_size(text, 0, words, 2, "'DL N=COUNT', or NR and NC")
    check_size(text.place(0), nodes=shape[1])
    _, *blocks = _LABELS.split(_SETTING.sub("", head))
    lists = {
        kind.lower(): list(map("".join, re.findall(r'"([^"]*)"|([^\s,]+)', block)))
        for kind, block in zip(blocks[::2], blocks[1::2], strict=True)
    }
    return _Header(
        layout,
        stated.get("diagonal") != "absent",
        two_mode or shape[0] != shape[1] or layout.endswith("2"),
        shape,
        [lists.get(side) or lists.get("", []) for side in ("row", "col")],
        [any(key.startswith(("label", side)) for key in stated) for side in ("row", "col")],
    )


def _lists(text: Text, rows: np.ndarray, header: _Header) -> Listing:
    if header.layout[0] == "e":
        cells = weighted_cells(text, rows)
        egos = cells.filled("source")
    else:
        fields = split_ragged(text, rows)
        if header.layout.endswith("b"):
            fields = _with_egos(text, fields, header.shape[0])
        cells, egos = neighbour_rows(text, fields), fields["value"][fields["place"] == 0]
        cells = replace(cells, rows=cells.rows.assign(weight="1"))
    if any(header.embedded):
        named = [cells.filled(end).tolist() for end in _ENDS]
        met = [egos.tolist(), named[1]] if header.two_mode else [egos.tolist() + named[1]] * 2
        sides = [pd.Index(header.labels[at] + met[at], dtype="str").unique() for at in (0, 1)]
        ends = [sides[at].get_indexer(named[at]) for at in (0, 1)]
    else:
        sides = _sides(text, header.labels, header.shape)
        ends = [node_positions(cells, _ENDS[at], header.shape[at]) for at in (0, 1)]
    links = cells.rows.assign(source=ends[0], target=ends[1] + header.two_mode * len(sides[0]))
    cells = replace(cells, rows=links).keep(cells.numbers("weight") != 0, "whose tie is 0")
    listing = Listing("UCINET", cells, nodes=pd.DataFrame(index=sides[0]))
    if header.two_mode:
        return replace(listing, nodes=two_sides(*sides), directed=False, two_mode=True)
    return listing


def _with_egos(text: Text, fields: pd.DataFrame, count: int) -> pd.DataFrame:
    """In NODELIST1B, line i is node i's, and opens with its number of ties."""
    opens, ties = fields["place"] == 0, fields.groupby(level=0).size() - 1
    check_count(text, count, len(ties), "lines of ties")
    for line in ties.index[fields["value"][opens] != ties.astype("str")][:1]:
        raise unexpected(text, line - 1, "NODELIST1B's count of ties, and then as many nodes")
    fields.loc[opens, "value"] = numbers_from(1, count).array
    return fields


def _matrix(text: Text, rows: np.ndarray, header: _Header) -> Listing:
    fields, labels, (height, width) = split_ragged(text, rows), header.labels[:], header.shape
    check_size(text.place(0), cells=height * width)
    halves = {"l": np.tril, "u": np.triu}
    given = halves.get(header.layout[0], np.asarray)(np.ones((height, width), bool))
    if not header.has_diagonal:
        np.fill_diagonal(given, False)
    if header.embedded[1]:
        labels[1], fields = fields["value"].iloc[:width].tolist(), fields.iloc[width:]
    check_count(text, given.sum() + header.embedded[0] * height, len(fields), "entries")
    if header.embedded[0]:
        lengths = given.sum(axis=1) + 1
        opens = np.isin(np.arange(len(fields)), lengths.cumsum() - lengths)
        labels[0], fields = fields["value"][opens].tolist(), fields[~opens]
    values = np.zeros(given.shape)
    values[given] = Cells(text.origin, fields).numbers("value")
    own, others = _sides(text, labels, header.shape)
    if header.two_mode or (all(labels) and set(own) != set(others)):
        return matrix_listing(text.origin, values, own, others, "UCINET")
    if header.layout[0] in halves:
        values = np.where(given, values, values.T)
    if all(labels):
        values = values[:, others.get_indexer(own)]
    return matrix_listing(text.origin, values, own if labels[0] else others, None, "UCINET")


def _sides(text: Text, labels: list[list[str]], shape: list[int]) -> list[pd.Index]:
    sides = []
    for names, count in zip(labels, shape, strict=True):
        sides.append(pd.Index(names, dtype="str") if names else numbers_from(1, count))
        check_count(text, count, len(sides[-1]), "labels")
        check_count(text, count, sides[-1].nunique(), "different labels")
    return sides
