"""Pajek's networks and projects. igraph reads neither projects nor mixed arcs and edges."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from tasks.io.graphs.listing import TWO_WAY, Listing, link_frame, named_nodes, numbers_from
from tasks.io.graphs.neighbour_lists import neighbour_rows
from tasks.io.graphs.numbered import (
    grid_values,
    node_positions,
    stated_size,
    unexpected,
    weighted_cells,
    with_positions,
)
from tasks.io.options import ReadOptions
from tasks.io.tables.cells import Cells, looks_numeric
from tasks.io.tables.files import choose_part
from tasks.io.tables.text import BLANKS, Text, split_columns, split_ragged
from tasks.support.errors import option

_LINK_SECTIONS = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")
_OTHER_OBJECTS = ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy")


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
    keyword, *words = text.line(vertices[0]).lower().split()
    words = (
        words[: 2 if words[1:2] and words[1].isdecimal() else 1] if keyword == "*vertices" else []
    )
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
        cells = replace(cells, rows=cells.rows.assign(weight="1"))
    else:
        cells = weighted_cells(text, rows)
    return with_positions(cells, count).rows.assign(**{TWO_WAY: keyword.startswith("*edges")})
