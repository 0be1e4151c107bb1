"""Reading the pairs of nodes that a user asks about."""

from pathlib import Path

import pandas as pd

from tasks.graph.graph import find_labels, unknown_node
from tasks.io.ends import choose_ends, refuse_total_row
from tasks.io.table import read_cells
from tasks.support.errors import InputError


def read_pairs(path: str | Path, labels: pd.Index | None = None) -> pd.DataFrame:
    """The columns `source` and `target` as text, in the file's order.

    Given a graph's `labels`, an unknown node is an error that names its line.
    """
    cells = read_cells(path, header=None)
    if cells.rows.empty:
        raise InputError(f"{path} has no pairs below its header. Add rows of source,target.")
    ends = choose_ends(cells, advice="Give it the header source,target.")
    refuse_total_row(cells, ends)
    source, target = (cells.filled(end).astype("str").array for end in ends)
    pairs = pd.DataFrame({"source": source, "target": target})
    if labels is not None:
        names = pairs.to_numpy().ravel()
        unknown = find_labels(names, labels) < 0
        if unknown.any():
            first = int(unknown.argmax())
            raise cells.error(first // 2, unknown_node(names[first], labels))
    return pairs
