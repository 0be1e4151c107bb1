"""Links as their source lists them, before any is filtered or merged."""

from dataclasses import dataclass

import pandas as pd

from tasks.graph.reading.cells import Cells

TWO_WAY = "(two-way)"
"""A boolean column, for sources that mix directed and undirected links."""


@dataclass(frozen=True)
class Listing:
    """One link a row. The columns `ends` hold labels or, if `nodes` is given, positions in it.

    `nodes` is indexed by label, and its columns are node attributes. `directed` is what the
    source itself says, if anything.
    """

    format: str
    cells: Cells
    ends: tuple[str, str] = ("source", "target")
    nodes: pd.DataFrame | None = None
    directed: bool | None = None
