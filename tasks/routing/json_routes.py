"""Routes as JSON: RIPEstat's answers, and the lines of RIS Live and bgpkit-parser."""

import json
from collections.abc import Iterator
from typing import Any

import pandas as pd

from tasks.routing.records import (
    DAMAGED,
    OTHER,
    STATE_CHANGES,
    WITHDRAWALS,
    Tally,
    batch_of,
    path_text,
    route_batch,
)
from tasks.support.errors import InputError

JSON_LINE = r'\s*\{.*"(as_path|ANNOUNCE|WITHDRAW|ris_[a-z_]+|peer_asn)"'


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
