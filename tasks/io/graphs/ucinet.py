"""UCINET's DL, of which igraph reads only some forms."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tasks.io.graphs.listing import Listing, numbers_from
from tasks.io.graphs.matrices import matrix_listing, two_sides
from tasks.io.graphs.neighbour_lists import neighbour_rows
from tasks.io.graphs.numbered import (
    check_count,
    node_positions,
    stated_size,
    unexpected,
    weighted_cells,
)
from tasks.io.options import ReadOptions
from tasks.io.tables.cells import Cells
from tasks.io.tables.files import check_size
from tasks.io.tables.text import Text, split_ragged

_SETTING = re.compile(
    r"(?i)\b(n[rcm]?)[\s=]+(\d+)\b|\b(format|diagonal)[\s=]+(\w+)"
    r"|\b((?:row |col\w* )?labels?)[\s=]+(embedded)"
)
_LABELS = re.compile(r"(?i)\b(row|col|matrix|level|)\w*? ?labels\s*:")
_LAYOUTS = r"full\w*|fm|(upper|lower)\w*|[ul]h|(edgelist|nodelist|el|nl)[12]?|(nodelist|nl)1b"
_ENDS = ("source", "target")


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
    return (_lists if header.layout[0] in "en" else _matrix)(text, text.content_rows("!"), header)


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
