"""What is particular to the edge lists of NetworkX, KONECT, CAIDA and SNAP."""

import ast
import re
from dataclasses import replace

import pandas as pd

from tasks.io.cells import Cells
from tasks.io.listing import Listing
from tasks.io.text import Text, excerpt

_DICTIONARY = re.compile(rb"[ \t,;|](\{(?:'.*)?\})[ \t]*$", re.MULTILINE)


def networkx_attributes(text: Text) -> tuple[Text, pd.DataFrame | None]:
    """The text without the `{'weight': 2}` that ends each line, and those attributes by line."""
    if b"{" not in text.data[: 2**16]:
        return text, None
    rows = text.content_rows("#")
    if not len(rows) or not _DICTIONARY.search(text.line(rows[0]).encode()):
        return text, None
    records = {}
    for row in rows:
        found = _DICTIONARY.search(text.line(row).encode())
        written = found[1].decode() if found else ""
        if written == "{}":
            continue
        try:
            records[row + 1] = dict(ast.literal_eval(re.sub(r"np\.\w+\(", "(", written)))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            raise text.error(
                row,
                f"{excerpt(text.line(row))} does not end in plain attributes such as "
                "{'weight': 2}. The file may be cut off; export it again.",
            ) from None
    attributes = pd.DataFrame(list(records.values()), index=list(records)).rename(columns=str)
    attributes = attributes.drop(columns=["source", "target"], errors="ignore")
    return replace(text, data=_DICTIONARY.sub(b"", text.data)), attributes


def with_konect_meaning(cells: Cells, *, bipartite: bool) -> Cells:
    names = ["source", "target", "weight", "timestamp"]
    rows = cells.rows.rename(columns=dict(zip(cells.rows.columns, names, strict=False)))
    cells = replace(cells, rows=rows, has_header=True)
    if not bipartite or "target" not in rows:
        return cells
    # Each side is numbered from 1, so equal numbers are different nodes.
    rows = rows.assign(source="L" + cells.filled("source"), target="R" + cells.filled("target"))
    remark = "The network is bipartite: its two sides are labelled L1, L2, ... and R1, R2, ..."
    return replace(cells, rows=rows, remarks=(*cells.remarks, remark))


def with_relationships(cells: Cells) -> Cells:
    """Name the columns of CAIDA's `provider|customer|-1` and `peer|peer|0`."""
    rows = cells.rows
    if cells.has_header or rows.shape[1] not in (3, 4) or not rows["3"].isin(["-1", "0"]).all():
        return cells
    if not (rows["3"] == "-1").any():
        return cells
    names = ["source", "target", "relationship", "inference"][: rows.shape[1]]
    return replace(cells, rows=rows.set_axis(names, axis="columns"), has_header=True)


def check_stated_count(listing: Listing, comments: str) -> Listing:
    """Remark on fewer rows than a SNAP or KONECT comment states. Users also trim such files."""
    stated = re.search(
        r"^(?:# Nodes: ?\d+\s+Edges: ?|% (?=\d+ \d+ \d+\s*$))(\d{1,18})", comments, re.M
    )
    cells = listing.cells
    if not stated or int(stated[1]) <= len(cells.rows):
        return listing
    remark = (
        f"The file ends at line {cells.rows.index[-1]} with {len(cells.rows):,} links, but its "
        f"comment states {int(stated[1]):,}: it may be cut off."
    )
    return replace(listing, cells=replace(cells, remarks=(*cells.remarks, remark)))
