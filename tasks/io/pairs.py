"""The pairs of nodes that a user asks about, in any of the forms that they may come in."""

from collections.abc import Hashable, Iterable
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import pandas as pd
from pandas.api.types import is_list_like

from tasks.io.pair_files import read_pairs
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
