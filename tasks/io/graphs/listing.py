"""Links as their source lists them, before any is filtered or merged."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tasks.io.tables.cells import Cells
from tasks.support.errors import excerpt

TWO_WAY = "(two-way)"
"""A boolean column, for sources that mix directed and undirected links."""
REMOVES = "(removes)"
"""A boolean column, for sources whose rows add and remove links in their order."""


@dataclass(frozen=True)
class Listing:
    """One link a row. The columns `ends` hold labels or, if `nodes` is given, positions in it.

    `nodes` is indexed by label, and its columns are node attributes. `directed` and `two_mode`
    are what the source itself says; `nodes` then has a `side`, and may repeat a label across them.
    A listing that is not `plausible` is read on request, but its format is never advised.
    """

    format: str
    cells: Cells
    ends: tuple[str, str] = ("source", "target")
    nodes: pd.DataFrame | None = None
    directed: bool | None = None
    two_mode: bool = False
    plausible: bool = True

    @property
    def attributes(self) -> list[str]:
        """The columns that say something about a link."""
        return [name for name in self.cells.rows if name not in (*self.ends, TWO_WAY, REMOVES)]


def link_frame(ends: Any, attributes: Mapping[Any, Any]) -> pd.DataFrame:
    """Pairs of node positions as the columns `source` and `target`, beside link attributes."""
    sources, targets = np.asarray(ends, np.int64).reshape(-1, 2).T
    others = {name: each for name, each in attributes.items() if name not in ("source", "target")}
    return pd.DataFrame({"source": sources, "target": targets, **others})


def numbers_from(first: int, count: int) -> pd.Index:
    return pd.Index(np.arange(first, first + count)).astype("str")


def positions_among(ids: pd.Index, cells: Cells, ends: Iterable[str]) -> dict[str, np.ndarray]:
    """Columns of node ids as positions among the ids that the source declares."""
    if (wrong := ids.duplicated() | ids.isna()).any():
        raise cells.error(0, f"the node id {excerpt(ids[wrong][0])} is missing or repeated.")
    found = {end: ids.get_indexer(cells.rows[end]) for end in ends}
    for end, positions in found.items():
        if (positions < 0).any():
            named = excerpt(cells.rows[end].iloc[row := int(positions.argmin())])
            raise cells.error(row, f"the {end} {named} has no entry among the nodes. Add one.")
    return found


def named_nodes(nodes: pd.DataFrame, *attributes: str) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Nodes under the first of these attributes that tells them apart; else a remark."""
    remarks: tuple[str, ...] = ()
    for name in (name for name in attributes if name in nodes):
        names = pd.Index(nodes[name].astype("str").fillna("")).rename(None)
        if not (wrong := names.duplicated() | (names == "")).any():
            return nodes.drop(columns=name).set_axis(names), ()
        remarks = (f"Nodes go by id, as the {name} {excerpt(names[wrong][0])} is not unique.",)
    return nodes, remarks
