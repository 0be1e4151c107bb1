"""What an operator states: who may originate which prefix, and which alarms are in order."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from tasks.io.read import Cells, Text, frame_cells, plain_name, read_cells, read_text, words_of
from tasks.routing.as_paths import AS_SET, AsPaths, as_number
from tasks.routing.records import (
    ADDRESS_BITS,
    LIKE_A_PREFIX,
    Prefix,
    parse_prefix,
    path_text,
    prefix_text,
)
from tasks.routing.scoring import Scores
from tasks.support.errors import InputError, excerpt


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

    def add(self, prefix: Prefix, origin: int, longest: int | None = None) -> None:
        entry = origin, ADDRESS_BITS[prefix[0]] if longest is None else longest
        self.owners[prefix] = (*self.owners.get(prefix, ()), entry)

    def covering(self, prefix: Prefix) -> list[Prefix]:
        """The entries that count, innermost first. A default route is nobody's claim."""
        wider = (prefix[:end] for end in range(len(prefix), 0 if self.rpki else 1, -1))
        return [each for each in wider if each in self.owners][: None if self.rpki else 1]

    def objection(self, prefix: Prefix, origin: int, last: int) -> str | None:
        """Why the origin is wrong, "" if it is right, or None if no entry covers the prefix.

        `origin` is a route's last public AS, and `last` what its path ends with as written.
        """
        origin, covers = last if self.rpki else origin, self.covering(prefix)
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
            if len(prefix) - 1 <= longest:
                return ""
            given = f"{prefix_text(cover)} to it only in parts no longer than /{longest}"
        else:
            owners = sorted({owner for owner, _ in self.owners[covers[0]]} - {0})
            names = " or ".join(f"AS{owner}" for owner in owners) or "nobody (AS0)"
            given = f"{prefix_text(covers[0])} to {names}"
        name = "an AS set" if origin == AS_SET else f"AS{origin}"
        claim = f"{name} announces {prefix_text(prefix)}"
        return f"wrong origin: {claim}, but {self.source} gives {given}"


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
    bits, length = ADDRESS_BITS[prefix[0]], len(prefix) - 1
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


@dataclass
class AllowList:
    """An entry excuses only what it names, so it never hides another hop's alarm."""

    carriers: set[int] = field(default_factory=set)
    links: set[frozenset[int]] = field(default_factory=set)
    paths: set[tuple[int, ...]] = field(default_factory=set)
    origins: Origins = field(default_factory=lambda: Origins("the allow-list"))

    def excuse(self, paths: AsPaths, scores: Scores) -> Scores:
        """The scores with the terms of allowed hops set to 0."""
        if not (self.carriers or self.links or self.paths):
            return scores
        whole = np.array([tuple(path) in self.paths for path in paths.lists()], bool)
        leaves = whole[paths.owners]
        hops, numbers = paths.links(), paths.numbers.tolist()
        listed = [frozenset(numbers[hop : hop + 2]) in self.links for hop in hops]
        leaves[hops[np.array(listed, bool)]] = True
        arrives = np.zeros(len(leaves), bool)
        arrives[hops + 1] = leaves[hops]
        carries = leaves | arrives | np.isin(paths.numbers, list(self.carriers))
        joins_carrier = np.isin(paths.numbers, list(self.carriers)) & (scores.nodes < 0)
        joins_carrier[hops] |= joins_carrier[hops + 1]
        return replace(
            scores,
            novelty=np.where(leaves | joins_carrier, 0, scores.novelty),
            link=np.where(leaves, 0, scores.link),
            carry=np.where(carries, np.minimum(scores.carry, 0), scores.carry),
            detour=np.where(carries, 0, scores.detour),
        )


def read_allow_list(source: str | Path | Iterable[Any]) -> AllowList:
    """A file or lines, each `AS`, a link `AS AS`, a longer path, or `PREFIX ORIGIN`."""
    if isinstance(source, str | Path):
        text = read_text(source, may_be_empty=True)
    elif isinstance(source, Iterable):
        lines = [path_text(each) if is_list_like(each) else str(each) for each in source]
        text = Text.of("The allow-list", "\n".join([*lines, "#"]).encode())
    else:
        raise InputError("Give the allow-list as a file, or as a list such as ['64500 64501'].")
    allowed = AllowList()
    for row in range(len(text)):
        words = text.line(row).partition("#")[0].translate(str.maketrans(',;|"', "    ")).split()
        prefix = parse_prefix(words[0]) if words else None
        found = [as_number(word) for word in words[bool(prefix) :]]
        numbers = [number for number, _ in groupby(found) if number is not None]
        if None in found or (prefix and not numbers):
            raise text.error(
                row,
                f"cannot allow {excerpt(text.line(row))}. Write an AS, a link 'AS AS', a whole "
                "path, or 'PREFIX ORIGIN'; a comment starts with #.",
            )
        if prefix:
            for origin in numbers:
                allowed.origins.add(prefix, origin)
        elif len(numbers) == 1:
            allowed.carriers.add(numbers[0])
        elif len(numbers) == 2:
            allowed.links.add(frozenset(numbers))
        elif numbers:
            allowed.paths.add(tuple(numbers))
    return allowed
