"""DIMACS and PACE: a `p` line, then arcs `a U V W`, edges `e U V`, or bare `U V`."""

from dataclasses import replace

import numpy as np

from tasks.io.formats.numbered import (
    check_count,
    named_cells,
    numbered_nodes,
    stated_size,
    with_positions,
)
from tasks.io.limits import MOST_NODES
from tasks.io.listing import Listing
from tasks.io.text import Text, excerpt


def read_dimacs(text: Text) -> Listing:
    rows = text.content_rows("cn#%")
    if not len(rows):
        raise text.error(
            0, "the file has only comments. If it is an edge list, add --format edges."
        )
    count = links = None
    if (words := text.line(rows[0]).split())[:1] == ["p"]:
        count, links = stated_size(text, rows[0], words[2:], 2, "'p KIND NODES LINKS'")[:2]
        rows = rows[1:]
    letter = text.line(rows[0]).lstrip()[:1] if len(rows) else ""
    lettered = letter in ("a", "e")
    cells = named_cells(text, rows, ["kind"] * lettered + ["source", "target", "weight"])
    if lettered:
        other = (cells.rows.pop("kind") != letter).to_numpy()
        if other.any():
            line = text.line(cells.rows.index[other][0] - 1)
            raise cells.error(
                int(np.argmax(other)),
                f"expected '{letter} FROM TO', but found {excerpt(line)}. Correct or remove it.",
            )
    if "weight" in cells.rows:
        cells.filled("weight")
    if count is None or links is None:
        with_positions(cells, MOST_NODES, first=0)
        return Listing("DIMACS", cells, directed=letter == "a")
    # Some graph colouring files list each edge twice and count it once.
    check_count(text, links * 2 if letter == "e" and len(rows) == links * 2 else links, len(rows))
    first = 0 if (cells.rows[["source", "target"]] == "0").any(axis=None) else 1
    listing = Listing("DIMACS", with_positions(cells, count, first), directed=letter == "a")
    return replace(listing, nodes=numbered_nodes(count, first))
