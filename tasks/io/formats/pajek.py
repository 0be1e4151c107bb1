"""Pajek: `*Vertices`, then sections of arcs and edges, as pairs, lists or a matrix."""

import numpy as np
import pandas as pd

from tasks.io.cells import Cells, looks_numeric
from tasks.io.fields import BLANKS, split_columns, split_ragged
from tasks.io.formats.numbered import (
    check_count,
    named_cells,
    node_positions,
    numbered_nodes,
    stated_size,
    with_positions,
)
from tasks.io.listing import TWO_WAY, Listing
from tasks.io.text import Text, excerpt


def read_pajek(text: Text) -> Listing:
    content = text.content_rows("%")
    starts = np.flatnonzero(text.matching(r"\*", starts="*")[content])
    nodes, parts, remarks = None, [], ()
    for section in np.split(content, starts)[1:]:
        top, rows = section[0], section[1:]
        keyword, *words = text.line(top).lower().split()
        if keyword == "*network" and nodes is None:
            continue
        if keyword == "*vertices" and nodes is None:
            count = stated_size(text, top, words[:1], 1, "'*Vertices COUNT'")[0]
            nodes, remarks = _vertices(text, rows, count)
        elif nodes is not None and keyword in (
            "*arcs",
            "*edges",
            "*arcslist",
            "*edgeslist",
            "*matrix",
        ):
            links = with_positions(_links(text, rows, keyword, len(nodes)), len(nodes)).rows
            parts.append(links.assign(**{TWO_WAY: keyword.startswith("*edges")}))
        else:
            raise text.error(
                top,
                f"cannot read the section {excerpt(text.line(top))} here. Save one network as a "
                ".net file: *Vertices, then *Arcs or *Edges.",
            )
    if nodes is None or not parts:
        raise text.error(
            len(text) - 1,
            "the file ends without *Vertices and *Arcs or *Edges. It is cut off or has another "
            "format: get it again, or name its --format.",
        )
    links = pd.concat(parts)
    links = links[[*links.columns.drop(TWO_WAY), TWO_WAY]]
    cells = Cells(text.origin, links, remarks=remarks)
    return Listing("Pajek", cells, nodes=nodes, directed=not links[TWO_WAY].all())


def _vertices(text: Text, rows: np.ndarray, count: int) -> tuple[pd.DataFrame, tuple]:
    nodes = numbered_nodes(count)
    if not len(rows):
        return nodes, ()
    frame = split_columns(text, rows, BLANKS, 4)[0]
    cells = Cells(text.origin, frame.set_axis(["vertex", "label", "x", "y"], axis="columns"))
    positions = node_positions(cells, "vertex", count)
    labels = nodes.index.to_numpy(object, copy=True)
    named = (cells.rows["label"] != "").to_numpy()
    labels[positions[named]] = cells.rows["label"][named]
    if looks_numeric(cells.rows["x"]) and looks_numeric(cells.rows["y"]):
        for axis in "xy":
            values = np.full(count, np.nan)
            values[positions] = cells.numbers(axis)
            nodes[axis] = values
    names = pd.Index(labels, dtype="str")
    if names.is_unique:
        return nodes.set_axis(names), ()
    remark = f"Nodes go by number, as the label {excerpt(names[names.duplicated()][0])} repeats."
    return nodes.assign(label=names), (remark,)


def _links(text: Text, rows: np.ndarray, keyword: str, count: int) -> Cells:
    if keyword in ("*arcs", "*edges"):
        return named_cells(text, rows, ["source", "target", "weight"])
    fields = split_ragged(text, rows)
    if keyword == "*matrix":
        check_count(text, count * count, len(fields), "matrix entries")
        entries = np.flatnonzero(Cells(text.origin, fields).numbers("value") != 0)
        ends = {"source": entries // count + 1, "target": entries % count + 1}
        links = pd.DataFrame(ends, index=fields.index[entries]).astype("str")
        return Cells(text.origin, links.assign(weight=fields["value"].array[entries]))
    first = fields["place"] == 0
    sources = fields["value"][first].reindex(fields.index[~first])
    links = pd.DataFrame({"source": sources.array, "target": fields["value"][~first].array})
    return Cells(text.origin, links.set_axis(sources.index))
