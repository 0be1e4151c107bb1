"""Routes as text: bare AS paths, a table of them, the output of a BGP tool, or JSON."""

import csv
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tasks.routing.records import (
    DAMAGED,
    FORMATS,
    OTHER,
    STATE_CHANGES,
    WITHDRAWALS,
    Tally,
    batch_of,
    path_text,
    route_batch,
)
from tasks.support.errors import InputError, excerpt

Parser: TypeAlias = Callable[[str, pd.Series, Tally], pd.DataFrame]
"""From a file's name and its lines, indexed by their numbers."""

_LONGEST_LINE = 2**24
_LINES_TRIED = 100
_LEADING_PREFIX = r"^([0-9A-Fa-f:.]+/[0-9]+)[\s,;|]+"
_ROUTE = "route"
# bgpreader marks a table's beginning and end, and bgpkit-parser may write a header.
_SKIPPED = "skipped"

JSON_LINE = r'\s*\{.*"(as_path|ANNOUNCE|WITHDRAW|ris_[a-z_]+|peer_asn)"'


@dataclass(frozen=True)
class Dialect:
    """How a tool's lines open, and where their fields stand between the bars."""

    opening: str
    kinds: dict[str, str]
    kind: int
    time: int
    prefix: int
    path: int


_BGPDUMP = {"A": _ROUTE, "B": _ROUTE, "W": WITHDRAWALS, "STATE": STATE_CHANGES}
_BGPSTREAM = {"A": _ROUTE, "R": _ROUTE, "W": WITHDRAWALS, "S": STATE_CHANGES}
_BGPSTREAM |= {"B": _SKIPPED, "E": _SKIPPED}
_BGPKIT = {"A": _ROUTE, "W": WITHDRAWALS, "type": _SKIPPED}
_STREAMED = r"(U|R|update|rib)\|[ARWSBE]\|[\d.]+\|"
# The first that fits is taken: bgpdump with and without -p, BGPStream 1 and 2, bgpkit-parser.
_DIALECTS = (
    Dialect(r"(BGP4MP|TABLE_DUMP)\w*\|\d+\|[^|]*\|([ABW]|STATE)\|", _BGPDUMP, 3, 2, 6, 7),
    Dialect(r"(BGP4MP|TABLE_DUMP)\w*\|", _BGPDUMP, 2, 1, 5, 6),
    Dialect(_STREAMED + r"[^|]*\|[^|]*\|\d+\|[^|]*\|([^|]*/|\|)", _BGPSTREAM, 1, 2, 7, 9),
    Dialect(_STREAMED, _BGPSTREAM, 1, 2, 9, 11),
    Dialect(r"[AW]\|[\d.]+\|[^|]*[.:][^|]*\|\d+\|", _BGPKIT, 0, 1, 4, 5),
)


def is_tool_output(opening: bytes) -> bool:
    return _tool_parser(opening.decode(errors="replace").splitlines()[:_LINES_TRIED]) is not None


def text_batches(name: str, blocks: Iterator[bytes], tally: Tally) -> Iterator[pd.DataFrame]:
    done, parse = 0, None
    try:
        for data in _whole_lines(blocks, name):
            # Bytes that are not UTF-8 belong in no AS path, so they only need to stay visible.
            text = data.decode(errors="replace").replace("\r\n", "\n").replace("\r", "\n")
            lines = pd.Series(text.split("\n")[:-1], dtype="str").str.strip()
            lines.index += done + 1
            done += len(lines)
            lines = lines[~lines.str.match(r"#|[\s,;]*$")]
            if len(lines):
                parse = parse or _choose_parser(name, lines.head(_LINES_TRIED))
                yield parse(name, lines, tally)
    except EOFError:
        tally.cut_off(f"{name}, line {done + 1:,}")
    if parse is None:
        raise InputError(f"{name}, line 1: it has no routes. Give AS paths, one a line.")


def _whole_lines(blocks: Iterator[bytes], name: str) -> Iterator[bytes]:
    rest = b""
    for block in blocks:
        data = rest + block
        # A last CR may be half of a CRLF.
        end = max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1)) + 1
        if b"\0" in block or len(data) - end > _LONGEST_LINE:
            raise InputError(
                f"{name}, line 1 onwards: this is neither MRT nor UTF-8 text. Save text as "
                "UTF-8, let a compressed file's name end in .gz, .bz2 or .xz, and unpack what "
                "goes to standard input."
            )
        if end:
            yield data[:end]
        rest = data[end:]
    if rest:
        yield rest + b"\n"


def _tool_parser(lines: list[str]) -> Parser | None:
    for dialect in _DIALECTS:
        if any(re.match(dialect.opening, line.lstrip()) for line in lines):
            return partial(_barred_routes, dialect=dialect)
    return json_line_routes if any(re.match(JSON_LINE, line) for line in lines) else None


def _choose_parser(name: str, lines: pd.Series) -> Parser:
    if parser := _tool_parser(lines.tolist()):
        return parser
    first = lines.iloc[0]
    separator = next((mark for mark in "\t;,|" if mark in first), "\x1f")
    names = [re.sub(r"[\W_]", "", each.lower()) for each in first.split(separator)]
    if paths := [place for place, each in enumerate(names) if each in ("path", "aspath")]:
        prefix = names.index("prefix") if "prefix" in names else None
        return partial(_table_routes, separator=separator, path=paths[0], prefix=prefix)
    if len(lines) > 1 and not lines.str.match(r'(?i)[\s"\[({]*(AS)?\d[^|]*$|[^\s|]+/\d').any():
        raise InputError(
            f"{name}, line {lines.index[0]}: {excerpt(first)} is not an AS path, nor are the next "
            f"lines. Give {FORMATS}."
        )
    return _plain_routes


def _plain_routes(name: str, lines: pd.Series, tally: Tally) -> pd.DataFrame:
    prefixes = ""
    if lines.str.contains("/", regex=False).any():
        prefixes = lines.str.extract(_LEADING_PREFIX)[0].fillna("").array
        lines = lines.str.replace(_LEADING_PREFIX, "", regex=True)
    return route_batch(name, lines.index, lines, prefixes, None)


def _table_routes(
    name: str, lines: pd.Series, tally: Tally, *, separator: str, path: int, prefix: int | None
) -> pd.DataFrame:
    """A table with a column of paths and perhaps one of prefixes, such as our own output."""
    routes = []
    for number, line in lines.items():
        try:
            row = dict(enumerate(next(csv.reader([line], delimiter=separator))))
        except csv.Error:
            tally.pathless[DAMAGED] += 1
            continue
        text = row.get(path, "").strip()
        if not re.fullmatch(r"(?i)(as[ _-]?)?path", text):
            routes.append(
                (number, text, "" if prefix is None else row.get(prefix, "").strip(), None)
            )
    return batch_of(name, routes)


def _barred_routes(name: str, lines: pd.Series, tally: Tally, *, dialect: Dialect) -> pd.DataFrame:
    last = dialect.path + 2
    parts = pc.split_pattern(pa.array(lines), "|", max_splits=last)
    widths = pc.list_value_length(parts).to_numpy()
    padded = pc.list_slice(parts, 0, last, return_fixed_size_list=True)

    def field(place: int) -> pd.Series:
        return pd.Series(pd.array(pc.list_element(padded, place).fill_null(""), "str"), lines.index)

    kinds, prefixes, times = (field(at) for at in (dialect.kind, dialect.prefix, dialect.time))
    has_path_id = field(0).str.endswith("_AP").to_numpy()
    # A path that no bar follows was cut off, and would look like a route to another origin.
    whole = (widths > dialect.path + 1 + has_path_id) & prefixes.str.contains("/", regex=False)
    routes = kinds.isin([mark for mark, kind in dialect.kinds.items() if kind == _ROUTE]) & whole
    for mark, count in kinds[~routes].value_counts().items():
        if (kind := dialect.kinds.get(mark, _ROUTE)) != _SKIPPED:
            tally.pathless[DAMAGED if kind == _ROUTE else kind] += count
    paths = field(dialect.path).mask(has_path_id, field(dialect.path + 1))[routes]
    seconds = times.where(times.str.fullmatch(r"[0-9]+(\.[0-9]+)?"), "nan")[routes]
    numbers = seconds.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)
    return route_batch(name, paths.index, paths, prefixes[routes].array, numbers)


def ripestat_batches(name: str, blocks: Iterator[bytes], tally: Tally) -> Iterator[pd.DataFrame]:
    try:
        answer = json.loads(b"".join(blocks))
    except (ValueError, EOFError, RecursionError) as error:
        raise InputError(
            f"{name}, line {getattr(error, 'lineno', 1)}: the JSON is cut off or damaged. "
            "Download it again."
        ) from error
    records, paths, prefixes, times = [], [], [], []
    try:
        data = answer.get("data", answer)
        for record, entry in enumerate(data["updates" if "updates" in data else "bgp_state"], 1):
            if entry.get("type") == "W":
                tally.pathless[WITHDRAWALS] += 1
                continue
            route = entry.get("attrs", entry)
            path = route.get("path") or ()
            records.append(record)
            paths.append(path if isinstance(path, str) else path_text(path))
            prefixes.append(str(route.get("target_prefix", "")))
            times.append(str(entry.get("timestamp", data.get("timestamp"))))
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{name}, line 1: this JSON has no list data.updates or data.bgp_state of routes. "
            "Give the answer of RIPEstat's bgp-updates or bgp-state call."
        ) from error
    written = pd.Series(times, dtype="str")
    moments = pd.to_datetime(written, format="ISO8601", utc=True, errors="coerce")
    seconds = pd.to_numeric(written, errors="coerce")
    seconds = seconds.fillna((moments - pd.Timestamp(0, tz="UTC")).dt.total_seconds())
    yield route_batch(name, records, paths, prefixes, seconds)


def json_line_routes(name: str, lines: pd.Series, tally: Tally) -> pd.DataFrame:
    """The routes of lines that are indexed by their numbers."""
    routes = []
    for number, line in lines.items():
        try:
            message = json.loads(line)
            live = "peer_asn" in message and "prefix" not in message
            read = _ris_live if live or str(message.get("type")).startswith("ris_") else _bgpkit
            routes += [(number, *route) for route in read(message.get("data", message), tally)]
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
            tally.pathless[DAMAGED] += 1
    return batch_of(name, routes)


def _ris_live(message: Any, tally: Tally) -> list[tuple[str, str, float]]:
    """One message may announce and withdraw many prefixes, and list each for several next hops."""
    kind = message.get("type") if isinstance(message, dict) else None
    if kind != "UPDATE":
        tally.pathless[STATE_CHANGES if kind in ("RIS_PEER_STATE", "STATE") else OTHER] += 1
        return []
    announced = (each["prefixes"] for each in message.get("announcements") or ())
    prefixes = dict.fromkeys(prefix for listed in announced for prefix in listed)
    time = float(message.get("timestamp", "nan"))
    routes = [(_json_path(message["path"]), str(prefix), time) for prefix in prefixes]
    withdrawn = len(message.get("withdrawals") or ())
    tally.pathless.update({WITHDRAWALS: withdrawn, OTHER: int(not routes and not withdrawn)})
    return routes


def _bgpkit(element: Any, tally: Tally) -> list[tuple[str, str, float]]:
    if str(element.get("type", element.get("elem_type"))).upper() in ("W", "WITHDRAW"):
        tally.pathless[WITHDRAWALS] += 1
        return []
    time = float(element.get("timestamp", "nan"))
    return [(_json_path(element["as_path"]), str(element.get("prefix") or ""), time)]


def _json_path(path: Any) -> str:
    return path if isinstance(path, str) else " ".join(map(_json_hop, path or ()))


def _json_hop(hop: object) -> str:
    """An AS, a list for a set or, if the path has a confederation, a segment with its type."""
    if not isinstance(hop, dict):
        return path_text([hop])
    brackets = {"AS_SEQUENCE": "%s", "AS_SET": "{%s}"}.get(hop["ty"], "(%s)")
    return brackets % path_text(hop["values"])
