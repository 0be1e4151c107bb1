"""Who may originate which prefix. No geometry can tell: a hijacker's own route is a real path."""

import re
import socket
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from tasks.io.cells import Cells
from tasks.io.column_names import words_of
from tasks.io.table import frame_cells, read_cells
from tasks.io.text import excerpt
from tasks.routing.as_paths import as_number
from tasks.support.errors import InputError

Prefix: TypeAlias = tuple[int, int, int]
"""The bits of an address (32 or 128), the prefix's length, and its leading bits."""


@dataclass
class Origins:
    """The origins of prefixes according to one `source`, as alarms name it."""

    source: str
    owners: dict[Prefix, tuple[int, ...]] = field(default_factory=dict)
    lengths: list[int] = field(default_factory=list)

    def add(self, prefix: Prefix, origin: int) -> None:
        known = self.owners.get(prefix, ())
        if origin not in known:
            self.owners[prefix] = (*known, origin)
        if prefix[1] not in self.lengths:
            self.lengths = sorted([*self.lengths, prefix[1]], reverse=True)

    def covering(self, prefix: Prefix) -> Prefix | None:
        """The prefix itself or else the longest around it. A default route covers nothing."""
        bits, length, leading = prefix
        for shorter in self.lengths:
            if 0 < shorter <= length:
                wider = bits, shorter, leading >> (length - shorter)
                if wider in self.owners:
                    return wider
        return None


def parse_prefix(text: str) -> Prefix | None:
    address, _, length = text.strip().partition("/")
    try:
        packed = socket.inet_pton(socket.AF_INET6 if ":" in address else socket.AF_INET, address)
        bits, kept = 8 * len(packed), int(length)
    except (OSError, ValueError):
        return None
    return (bits, kept, int.from_bytes(packed) >> (bits - kept)) if 0 <= kept <= bits else None


def prefix_text(prefix: Prefix) -> str:
    bits, length, leading = prefix
    packed = (leading << (bits - length)).to_bytes(bits // 8)
    return f"{socket.inet_ntop(socket.AF_INET if bits == 32 else socket.AF_INET6, packed)}/{length}"


def wrong_origin(prefix: str, origin: int, tables: Iterable[Origins]) -> str | None:
    """Why the origin is wrong, "" if it is right, or None if no table covers the prefix."""
    parsed = parse_prefix(prefix)
    for table in tables:
        if parsed and (cover := table.covering(parsed)):
            if origin in table.owners[cover]:
                return ""
            owners = " or ".join(f"AS{owner}" for owner in sorted(table.owners[cover]))
            return (
                f"wrong origin: AS{origin} announces {prefix}, but {table.source} gives "
                f"{prefix_text(cover)} to {owners}"
            )
    return None


def read_origins(source: str | Path | pd.DataFrame | Mapping[str, Any]) -> Origins:
    """A table with a column of prefixes and one of origins, or `{prefix: origin or origins}`."""
    origins = Origins("the table of origins")
    if isinstance(source, Mapping):
        rows = [("The origins", prefix, owners) for prefix, owners in source.items()]
    else:
        rows = _rows_of(_cells_of(source))
    for place, written, owners in rows:
        prefix = parse_prefix(str(written))
        if prefix is None:
            raise InputError(f"{place}: {excerpt(written)} is not a prefix such as 192.0.2.0/24.")
        listed = owners if isinstance(owners, list | tuple | set) else [owners]
        words = " ".join(map(str, listed)).translate(str.maketrans(",;_|", "    ")).split()
        for word in words or [""]:
            if (origin := as_number(word)) is None:
                raise InputError(f"{place}: {excerpt(word)} is not an AS number such as 64500.")
            origins.add(prefix, origin)
    return origins


def _cells_of(source: object) -> Cells:
    if isinstance(source, pd.DataFrame):
        return frame_cells("The origins", source)
    if not isinstance(source, str | Path):
        raise InputError("Give origins as a file, a DataFrame or {'192.0.2.0/24': 64500}.")
    cells = read_cells(source, header=None)
    if not cells.has_header and not re.search(r"\d", "".join(cells.rows.iloc[0])):
        return read_cells(source, header=True)
    return cells


def _rows_of(cells: Cells) -> list[tuple[str, str, Any]]:
    rows = cells.rows.astype("str").fillna("")
    prefixes = [name for name in rows if rows[name].str.contains("/", regex=False).any()]
    others = [name for name in rows if name not in prefixes[:1]]
    named = [name for name in others if {"origin", "origins", "as", "asn"} & set(words_of(name))]
    if not prefixes or len(named or others) != 1:
        raise InputError(
            f"{cells.origin} needs a column of prefixes and one of origins. Give it the header "
            "prefix,origin and rows such as 192.0.2.0/24,64500."
        )
    places = [f"{cells.origin}, {cells.unit} {line}" for line in rows.index]
    return list(zip(places, rows[prefixes[0]], rows[(named or others)[0]], strict=True))
