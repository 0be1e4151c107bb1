"""METIS: after the header `n m fmt ncon`, line i lists the neighbours of node i."""

import numpy as np
import pandas as pd

from tasks.io.cells import Cells
from tasks.io.fields import split_ragged
from tasks.io.formats.numbered import (
    check_count,
    node_positions,
    numbered_nodes,
    stated_size,
)
from tasks.io.listing import Listing
from tasks.io.text import Text


def read_metis(text: Text) -> Listing:
    filled = text.content_rows("%")
    top = int(filled[0]) if len(filled) else 0
    header = stated_size(text, top, text.line(top).split(), 2, "the METIS header 'NODES LINKS'")
    count, links = header[:2]
    flags = f"{header[2] if len(header) > 2 else 0:03}"
    node_weights = min(header[3], len(text.data)) if len(header) > 3 else 1
    skipped = (flags[-3] == "1") + (flags[-2] == "1") * node_weights
    weighted = flags[-1] == "1"

    # A blank line is a node without links; only those past the last node are padding.
    node_rows = np.flatnonzero(~text.matching("%", starts="%"))
    node_rows = node_rows[node_rows > top]
    needed = int(np.searchsorted(node_rows, filled[-1], "right"))
    check_count(text, count, max(needed, min(count, len(node_rows))), "METIS lines of neighbours")
    fields = split_ragged(text, filled[1:])
    fields = fields[fields["place"] >= skipped]
    is_weight = weighted & ((fields["place"] - skipped) % 2 == 1)
    rows = pd.DataFrame({"target": fields["value"][~is_weight]})
    if weighted:
        odd = fields.groupby(level=0).size() % 2 == 1
        if odd.any():
            raise text.error(odd.idxmax() - 1, "a neighbour has no weight. Complete the line.")
        rows["weight"] = fields["value"][is_weight].array
    rows["target"] = node_positions(Cells(text.origin, rows), "target", count)
    rows.insert(0, "source", np.searchsorted(node_rows, rows.index - 1))
    loops = int((rows["source"] == rows["target"]).sum())
    if len(rows) + loops != 2 * links:
        check_count(text, 2 * links, len(rows), "ends of links")
    # Every link stands on the lines of both its ends, so the lines are arcs.
    once = rows[rows["source"] <= rows["target"]]
    check_count(text, len(once) - loops, len(rows) - len(once), "links listed by their second end")
    return Listing("METIS", Cells(text.origin, once), nodes=numbered_nodes(count), directed=False)
