"""The pairs of nodes that a user asks about, in any of the forms that they may come in."""

import logging
from collections.abc import Hashable, Iterable
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from tasks.graph.graph import find_labels, positions_of, unknown_node
from tasks.io.graphs.ends import check_ends, choose_ends
from tasks.io.graphs.labels import without_float_marks
from tasks.io.tables.header import are_roles, end_pairs
from tasks.io.tables.table import read_cells
from tasks.support.errors import InputError

Pairs: TypeAlias = str | PathLike[str] | pd.DataFrame | Iterable[tuple[Hashable, Hashable]]


def listed_pairs(pairs: Pairs, labels: pd.Index | None = None) -> list[tuple[Hashable, Hashable]]:
    """The pairs' labels. Given `labels`, an unknown one in a file is an error with its line."""
    if isinstance(pairs, str | PathLike):
        pairs = read_pairs(Path(pairs), labels)
    if isinstance(pairs, pd.DataFrame):
        if not {"source", "target"} <= set(pairs.columns):
            raise InputError(f"Pairs need the columns source and target, not {list(pairs)}.")
        return list(zip(pairs["source"], pairs["target"], strict=True))
    listed = list(pairs) if is_list_like(pairs) else [pairs]
    for pair in listed:
        ends = list(pair) if is_list_like(pair, allow_sets=False) else []
        if len(ends) != 2 or not all(isinstance(end, Hashable) for end in ends):
            raise InputError(f"{pair!r} is not a pair. Write pairs as [(source, target), ...].")
    return [(source, target) for source, target in listed]


def pair_positions(pairs: Pairs, labels: pd.Index) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the sources and of the targets. An unknown label is an error."""
    ends = [end for pair in listed_pairs(pairs, labels) for end in pair]
    sources, targets = positions_of(ends, labels).reshape(-1, 2).T
    return sources, targets


def read_pairs(path: str | Path, labels: pd.Index | None = None) -> pd.DataFrame:
    """The columns `source` and `target` as text, in the file's order."""
    cells = read_cells(path, header=None, subject="pairs")
    if cells.rows.empty:
        raise InputError(f"{path} has no pairs below its header. Add rows of source,target.")
    names = list(cells.rows)
    ends = (
        (end_pairs(names) or [(names[0], names[-1])])[0] if len(names) == 2 else choose_ends(cells)
    )
    if are_roles(ends) or (len(names) > 2 and ends != ("source", "target")):
        logging.getLogger("geodesica").warning("%s: Pairs run from column %r to %r.", path, *ends)
    check_ends(cells, ends)
    written = pd.Index(pd.concat([cells.filled(end).astype("str") for end in ends]))
    if labels is None or (find_labels(written, labels) < 0).any():
        written = without_float_marks(written)
    pairs = pd.DataFrame(
        {"source": written[: len(cells.rows)], "target": written[len(cells.rows) :]}
    )
    if labels is not None and (unknown := find_labels(pairs.to_numpy().ravel(), labels) < 0).any():
        row, end = divmod(int(unknown.argmax()), 2)
        raise cells.error(row, unknown_node(pairs.iloc[row, end], labels))
    return pairs
