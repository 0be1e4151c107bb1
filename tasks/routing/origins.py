"""Who may originate which prefix. No geometry can tell: a hijacker's own route is a real path."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from tasks.io.read import Cells, frame_cells, plain_name, read_cells, read_text, words_of
from tasks.routing.as_paths import AS_SET, as_number
from tasks.routing.prefixes import LIKE_A_PREFIX, Prefix, parse_prefix, prefix_text
from tasks.support.errors import InputError, excerpt


class Claim(NamedTuple):
    """`origin` is a route's last public AS, and `last` what its path ends with as written."""

    prefix: str
    origin: int
    last: int


class _Row(NamedTuple):
    place: str
    prefix: Any
    origins: Any
    longest: Any = None
    """None if the table has no maximum lengths."""


@dataclass
class Origins:
    """The origins of prefixes according to one `source`, as alarms name it.

    Each comes with the longest prefix that it may announce. In an `rpki` table every entry around
    a prefix counts (RFC 6811), and in others only the innermost.
    """

    source: str
    rpki: bool = False
    owners: dict[Prefix, tuple[tuple[int, int], ...]] = field(default_factory=dict)
    lengths: list[int] = field(default_factory=list)

    def add(self, prefix: Prefix, origin: int, longest: int | None = None) -> None:
        known, entry = (
            self.owners.get(prefix, ()),
            (origin, prefix[0] if longest is None else longest),
        )
        if entry not in known:
            self.owners[prefix] = (*known, entry)
        if prefix[1] not in self.lengths:
            self.lengths = sorted([*self.lengths, prefix[1]], reverse=True)

    def covering(self, prefix: Prefix) -> Iterator[Prefix]:
        """The entries that count, innermost first. A default route is nobody's claim."""
        bits, length, leading = prefix
        for shorter in self.lengths:
            if shorter <= length and (shorter or self.rpki):
                wider = bits, shorter, leading >> (length - shorter)
                if wider in self.owners:
                    yield wider
                    if not self.rpki:
                        return

    def objection(self, claim: Claim, prefix: Prefix) -> str | None:
        origin = claim.last if self.rpki else claim.origin
        covers = list(self.covering(prefix))
        if not covers or origin == -1:
            return None
        # AS0 stands for nobody, so no route matches it.
        own = [
            (longest, cover)
            for cover in covers
            for owner, longest in self.owners[cover]
            if owner == origin != 0
        ]
        if own:
            longest, cover = max(own)
            if prefix[1] <= longest:
                return ""
            given = f"{prefix_text(cover)} to it only in parts no longer than /{longest}"
        else:
            owners = sorted({owner for owner, _ in self.owners[covers[0]]} - {0})
            names = " or ".join(f"AS{owner}" for owner in owners) or "nobody (AS0)"
            given = f"{prefix_text(covers[0])} to {names}"
        name = "an AS set" if origin == AS_SET else f"AS{origin}"
        return f"wrong origin: {name} announces {claim.prefix}, but {self.source} gives {given}"


def wrong_origin(claim: Claim, tables: Iterable[Origins]) -> str | None:
    """Why the origin is wrong, "" if it is right, or None if no table covers the prefix."""
    if prefix := parse_prefix(claim.prefix):
        for table in tables:
            if (objection := table.objection(claim, prefix)) is not None:
                return objection
    return None


def read_origins(source: str | Path | pd.DataFrame | Mapping[str, Any]) -> Origins:
    """A table of prefixes and origins, an RPKI export, or `{prefix: origin or origins}`."""
    if isinstance(source, Mapping):
        rows = [_Row("The origins", prefix, owners) for prefix, owners in source.items()]
    elif isinstance(source, str | Path) and plain_name(source).suffix == ".json":
        rows = _json_rows(source)
    else:
        rows = _rows_of(_cells_of(source))
    rpki = any(row.longest is not None for row in rows)
    origins = Origins("the RPKI export" if rpki else "the table of origins", rpki)
    for row in rows:
        prefix = parse_prefix(str(row.prefix))
        if prefix is None:
            raise InputError(
                f"{row.place}: {excerpt(row.prefix)} is not a prefix such as 192.0.2.0/24."
            )
        listed = row.origins if isinstance(row.origins, list | tuple | set) else [row.origins]
        words = re.findall(r"[^\s,;_|]+", " ".join(map(str, listed)))
        for word in words or [""]:
            if (origin := as_number(word)) is None:
                raise InputError(f"{row.place}: {excerpt(word)} is not an AS number such as 64500.")
            origins.add(prefix, origin, _longest(row, prefix) if rpki else None)
    return origins


def _longest(row: _Row, prefix: Prefix) -> int:
    """An entry without a maximum length allows only its own prefix."""
    bits, length, _ = prefix
    found = re.fullmatch(r"/?([0-9]{1,3})(\.0)?", str(row.longest).strip() or str(length))
    if not found or not length <= int(found[1]) <= bits:
        raise InputError(
            f"{row.place}: the maximum length {excerpt(row.longest)} of {row.prefix} must be a "
            f"number from {length} to {bits}."
        )
    return int(found[1])


def _json_rows(file: str | Path) -> list[_Row]:
    data = read_text(file).data
    try:
        return [
            _Row(f"{file}, entry {place}", each["prefix"], each["asn"], each.get("maxLength") or "")
            for place, each in enumerate(json.loads(data)["roas"], 1)
        ]
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise InputError(
            f"{file} is not a whole RPKI export: JSON with a list 'roas' of 'prefix', 'asn' and "
            "'maxLength'. Export it again, or give a table of prefix,origin."
        ) from error


def _cells_of(source: object) -> Cells:
    if isinstance(source, pd.DataFrame):
        return frame_cells("The origins", source)
    if not isinstance(source, str | Path):
        raise InputError("Give origins as a file, a DataFrame or {'192.0.2.0/24': 64500}.")
    cells = read_cells(source, header=None)
    if not cells.has_header and not re.search(r"\d", "".join(cells.rows.iloc[0])):
        return read_cells(source, header=True)
    return cells


def _rows_of(cells: Cells) -> list[_Row]:
    rows = cells.rows.astype("str").fillna("")
    prefixes = [name for name in rows if rows[name].str.fullmatch(LIKE_A_PREFIX).any()]
    limits = [name for name in rows if re.fullmatch(r"(?i).*max.*len(gth)?\W*", str(name))]
    others = [name for name in rows if name not in prefixes[:1] + limits]
    named = [name for name in others if {"origin", "origins", "as", "asn"} & set(words_of(name))]
    if not prefixes or len(named or others) != 1:
        raise InputError(
            f"{cells.origin} needs a column of prefixes and one of origins. Give it the header "
            "prefix,origin and rows such as 192.0.2.0/24,64500; a third may be max_length."
        )
    places = [f"{cells.origin}, {cells.unit} {line}" for line in rows.index]
    columns = (rows[name].tolist() for name in (prefixes[0], (named or others)[0], *limits[:1]))
    return [_Row(*row) for row in zip(places, *columns, strict=True)]
