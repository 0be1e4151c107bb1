"""Links as their source lists them, before any is filtered or merged."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tasks.io.cells import Cells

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

    @property
    def attributes(self) -> list[str]:
        return [name for name in self.cells.rows if name not in (*self.ends, TWO_WAY)]


def link_frame(ends: Any, attributes: Mapping[Any, Any]) -> pd.DataFrame:
    """Pairs of node positions as the columns `source` and `target`, beside link attributes."""
    sources, targets = np.asarray(ends, np.int64).reshape(-1, 2).T
    others = {
        name: values for name, values in attributes.items() if name not in ("source", "target")
    }
    return pd.DataFrame({"source": sources, "target": targets, **others})
