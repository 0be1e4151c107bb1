"""TNTP road networks: `<KEY> value` metadata, `~` comments, and one arc a line."""

import re
from dataclasses import replace

import numpy as np

from tasks.io.column_names import distinct_names
from tasks.io.formats.numbered import (
    check_count,
    named_cells,
    numbered_nodes,
    whole_numbers,
    with_positions,
)
from tasks.io.limits import check_size
from tasks.io.listing import Listing
from tasks.io.text import Text

_STANDARD = ["capacity", "length", "free_flow_time", "b", "power", "speed", "toll", "link_type"]


def read_tntp(text: Text) -> Listing:
    stated = {}
    for row in np.flatnonzero(text.matching("<", starts="<")).tolist():
        found = re.match(r"\s*<(NUMBER OF \w+|FIRST THRU NODE)>(.*)", text.line(row).upper())
        if found:
            stated[found[1]] = whole_numbers(text, row, found[2].split(), 1, "a whole number")[0]
            size = {"nodes": stated.get("NUMBER OF NODES"), "links": stated.get("NUMBER OF LINKS")}
            check_size(text.place(row), **{name: value or 0 for name, value in size.items()})
    if not {"NUMBER OF NODES", "NUMBER OF LINKS"} <= stated.keys():
        raise text.error(
            0,
            "a TNTP network opens with <NUMBER OF NODES> and <NUMBER OF LINKS>. Give the "
            "network file, usually NAME_net.tntp, and not that of nodes or trips.",
        )
    text = replace(text, data=text.data.replace(b";", b" "))
    rows = text.content_rows("<~")
    check_count(text, stated["NUMBER OF LINKS"], len(rows))
    count = stated["NUMBER OF NODES"]
    cells = named_cells(text, rows, _column_names(text, rows))
    nodes = numbered_nodes(count)
    nodes["centroid"] = np.arange(1, count + 1) < min(stated.get("FIRST THRU NODE", 1), count + 1)
    return Listing("TNTP", with_positions(cells, count), nodes=nodes, directed=True)


def _column_names(text: Text, rows: np.ndarray) -> list[str]:
    """From the comment above the first arc, whose names may hold spaces; else the standard ones."""
    comments = np.flatnonzero(text.matching("~", starts="~")[: rows[0] if len(rows) else 0])
    names = _STANDARD
    if len(comments):
        line = text.line(comments[-1]).strip(" \t~")
        for written in ([name.strip() for name in line.split("\t")], line.split()):
            if len(written) == len(text.line(rows[0]).split()) < 100:
                names = written[2:]
                break
    return distinct_names(["source", "target", *names])
