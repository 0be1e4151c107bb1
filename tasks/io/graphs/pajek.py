"""Pajek's networks and projects, and UCINET's DL. igraph reads only some forms of each."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from tasks.io.graphs.listing import TWO_WAY, Listing, link_frame, named_nodes, numbers_from
from tasks.io.graphs.matrices import matrix_listing, two_sides
from tasks.io.graphs.neighbour_lists import neighbour_rows
from tasks.io.graphs.numbered import (
    check_count,
    grid_values,
    named_cells,
    node_positions,
    stated_size,
    unexpected,
    with_positions,
)
from tasks.io.options import ReadOptions
from tasks.io.tables.cells import Cells, looks_numeric
from tasks.io.tables.files import check_size, choose_part
from tasks.io.tables.text import BLANKS, Text, split_columns, split_ragged
from tasks.support.errors import InputError

_LINK_SECTIONS = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")
_OTHER_OBJECTS = ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy")
_DL_SETTING = re.compile(
    r"(?i)\b(n[rcm]?|format)[\s=]+(\d+|full\w*|\w+half|\w+list\w*|fm|[uln]h|[en]l[12]|block\w*)\b"
    r"|\b(diagonal)[\s=]+(\w+)|\b((?:row |col\w* )?labels?)[\s=]+(embedded)"
)


def read_pajek(text: Text, options: ReadOptions) -> Listing:
    content = text.content_rows("%")
    starts = np.flatnonzero(text.matching(r"\*", starts="*")[content])
    networks: dict[str, list[np.ndarray]] = {}
    title: str | None = ""
    for section in np.split(content, starts)[1:]:
        keyword, name = [*text.line(section[0]).split(None, 1), ""][:2]
        if keyword.lower() == "*network":
            title = name.strip() + f" ({len(networks) + 1})" * (name.strip() in networks)
        elif keyword.lower() in _OTHER_OBJECTS:
            title = None
        elif title is not None:
            networks.setdefault(title, []).append(section)
    if not networks:
        raise unexpected(text, 0, "a network's *Vertices")
    title, remarks = choose_part(text.origin, "network", list(networks), options.part)
    vertices, *sections = networks[title]
    keyword, *words = text.line(vertices[0]).lower().split()
    words = words[: 2 if words[1:2] and words[1].isdecimal() else 1] * (keyword == "*vertices")
    count, *first = stated_size(text, vertices[0], words, 1, "'*Vertices COUNT'")
    split = first[0] if first and 0 < first[0] < count else 0
    if not sections:
        raise unexpected(text, len(text) - 1, "*Arcs or *Edges before the file ends")
    links = pd.concat([_links(text, section, count, split) for section in sections])
    nodes = _vertices(text, vertices[1:], count)
    if split:
        nodes["side"] = (np.arange(count) >= split).astype(int)
    # The two sides may use the same labels.
    if split and "label" in nodes and not nodes.duplicated(["side", "label"]).any():
        nodes = nodes.set_index("label")
    nodes, doubts = named_nodes(nodes, "label")
    cells = Cells(text.origin, links, remarks=(*remarks, *doubts))
    return Listing(
        "Pajek", cells, nodes=nodes, directed=not links[TWO_WAY].all(), two_mode=split > 0
    )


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
    keyword, rows = text.line(section[0]).lower().split()[0], section[1:]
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
    else:
        cells = named_cells(text, rows, ["source", "target", "weight"])
    return with_positions(cells, count).rows.assign(**{TWO_WAY: keyword.startswith("*edges")})


def read_dl(text: Text, options: ReadOptions) -> Listing:
    if not (mark := re.search(rb"(?i)\bdata\s*:", text.data)):
        raise unexpected(text, len(text) - 1, "'DATA:' before the file ends")
    head = text.data[: mark.start()].decode()
    stated = {
        "".join(found[::2]).lower(): "".join(found[1::2]).lower()
        for found in _DL_SETTING.findall(head)
    }
    _, *blocks = re.split(
        r"(?i)\b(row|col|matrix|level|)\w*? ?labels\s*:", _DL_SETTING.sub("", head)
    )
    lists = {
        kind.lower(): [one or other for one, other in re.findall(r'"([^"]*)"|([^\s,]+)', block)]
        for kind, block in zip(blocks[::2], blocks[1::2], strict=True)
    }
    words = [stated.get(key, stated.get("n", "")) for key in ("nr", "nc")]
    shape = stated_size(text, 0, words, 2, "'DL N=COUNT', or NR and NC")
    check_size(text.place(0), nodes=shape[1])
    if stated.get("nm", "1") != "1":
        raise InputError(f"{text.origin} holds {stated['nm']} UCINET matrices. Export one of them.")
    body = re.sub(rb'("[^"\n]*")|,', lambda found: found[1] or b" ", text.data[mark.end() :])
    text = replace(text, data=b"\n" * text.data.count(b"\n", 0, mark.end()) + body)
    rows, layout = text.content_rows("!"), stated.get("format", "fullmatrix")
    embedded = [any(key.startswith(("label", side)) for key in stated) for side in ("row", "col")]
    sides = [lists.get(side) or lists.get("") or [] for side in ("row", "col")]
    apart = options.two_mode or shape[0] != shape[1] or layout.endswith("2")
    if re.match("edge|node|[en]l", layout):
        cells = named_cells(text, rows, ["source", "target", "weight"])
        cells = cells if layout[0] == "e" else neighbour_rows(text, split_ragged(text, rows))
        if any(embedded):  # Nodes without links are known only from a list of labels.
            named = [list(cells.filled(end)) for end in ("source", "target")]
            for side, met in enumerate(named if apart else [named[0] + named[1]] * 2):
                sides[side] = list(dict.fromkeys(sides[side] + met))
            ends = [pd.Index(side).get_indexer(met) for side, met in zip(sides, named, strict=True)]
            shape = list(map(len, sides))
        else:
            ends = list(map(node_positions, [cells] * 2, ("source", "target"), shape))
        own, others = (_dl_labels(text, *each) for each in zip(sides, shape, strict=True))
        links = cells.rows.assign(source=ends[0], target=ends[1] + apart * len(own))
        nodes = two_sides(own, others) if apart else pd.DataFrame(index=own)
        directed = False if apart else None
        return Listing(
            "UCINET", replace(cells, rows=links), nodes=nodes, directed=directed, two_mode=apart
        )
    if layout.startswith("block"):
        raise unexpected(text, 0, "a full or half matrix, an edge list or a node list")
    fields = split_ragged(text, rows)
    check_size(text.place(0), cells=shape[0] * shape[1])
    given = np.ones(shape, bool)
    given = {"l": np.tril, "u": np.triu}.get(layout[0], np.asarray)(given)
    if stated.get("diagonal") == "absent":
        np.fill_diagonal(given, False)
    if embedded[1]:
        sides[1], fields = fields["value"].iloc[: shape[1]].tolist(), fields.iloc[shape[1] :]
    check_count(text, given.sum() + embedded[0] * shape[0], len(fields), "entries")
    if embedded[0]:
        lengths = given.sum(axis=1) + 1
        opens = np.isin(np.arange(len(fields)), lengths.cumsum() - lengths)
        sides[0], fields = fields["value"][opens].tolist(), fields[~opens]
    values = np.zeros(shape)
    values[given] = Cells(text.origin, fields).numbers("value")
    apart |= all(sides) and sorted(sides[0]) != sorted(sides[1])
    if layout[0] in "lu" and not apart:
        values = np.where(given, values, values.T)
    own, others = (_dl_labels(text, *each) for each in zip(sides, shape, strict=True))
    if not apart and all(sides):
        values = values[:, others.get_indexer(own)]
    own = own if apart or sides[0] else others
    return matrix_listing(text.origin, values, own, others if apart else None, "UCINET")


def _dl_labels(text: Text, labels: list[str], count: int) -> pd.Index:
    check_count(text, count, len(set(labels)) or count, "different labels")
    check_count(text, count, len(labels) or count, "labels")
    return pd.Index(labels, dtype="str") if labels else numbers_from(1, count)
