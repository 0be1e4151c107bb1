"""MRT archives (RFC 6396), decoded record by record by mrtparse."""

import io
import struct
import threading
from collections.abc import Iterator
from functools import cache
from typing import Any

import pandas as pd

from tasks.routing.as_paths import AS_TRANS
from tasks.routing.records import DAMAGED, STATE_CHANGES, WITHDRAWALS, Tally, route_batch

_HEADER = struct.Struct(">4xHHI")
_BGP_TYPES = {12, 13, 16, 17}
_OTHER_TYPES = {11, 32, 33, 48, 49}
_ADD_PATH_SUBTYPES = {8, 9, 10, 11}
_LONGEST_RECORD = 16 * 65535

# mrtparse keeps the state of the record in hand in globals.
_DECODING = threading.Lock()

_AS_PATH, _AGGREGATOR, _REACHED, _UNREACHED, _AS4_PATH, _AS4_AGGREGATOR = 2, 7, 14, 15, 17, 18
# A set, a sequence, and the same within a confederation, as bgpdump prints them.
_SET, _SEQUENCE = 1, 2
_SPELLINGS = {_SET: ("{{{}}}", ","), 3: ("({})", " "), 4: ("[{}]", ",")}


def is_mrt(opening: bytes) -> bool:
    return len(opening) >= _HEADER.size and _HEADER.unpack_from(opening)[0] in _BGP_TYPES


def mrt_batches(name: str, blocks: Iterator[bytes], tally: Tally) -> Iterator[pd.DataFrame]:
    done = 0
    try:
        for records in _whole_records(blocks):
            routes = []
            for record in records:
                pathless, announced = _decode(record)
                tally.pathless.update(pathless)
                done += len(pathless)
                routes += [(number, *route) for number, route in enumerate(announced, done + 1)]
                done += len(announced)
            if routes:
                yield route_batch(name, *zip(*routes, strict=True))
    except EOFError:
        tally.cut_off(f"{name}, after record {done:,}")


def _whole_records(blocks: Iterator[bytes]) -> Iterator[list[bytes]]:
    """Each block's BGP records. EOFError follows the last whole one of a cut-off file."""
    rest = b""
    for block in blocks:
        data, records, start, damaged = rest + block, [], 0, False
        while start + _HEADER.size <= len(data):
            kind, _, length = _HEADER.unpack_from(data, start)
            damaged = not (0 < length <= _LONGEST_RECORD and kind in _BGP_TYPES | _OTHER_TYPES)
            end = start + _HEADER.size + length
            if damaged or end > len(data):
                break
            if kind in _BGP_TYPES:
                records.append(data[start:end])
            start = end
        yield records
        if damaged:
            raise EOFError
        rest = data[start:]
    if rest:
        raise EOFError


@cache
def _reader() -> Any:
    # On import, mrtparse would let any broken pipe end the process, or fail in a side thread.
    from unittest.mock import patch

    with patch("signal.signal"):
        from mrtparse import Reader
    return Reader


def _decode(record: bytes) -> tuple[list[str], list[tuple[str, str, int]]]:
    """What the record holds without a path, and the path, prefix and time of each route."""
    with _DECODING:
        reader = next(_reader()(io.BytesIO(record)))
    if reader.err:
        return [DAMAGED], []
    data = reader.data
    (time,) = data["timestamp"]
    if "new_state" in data:
        return [STATE_CHANGES], []
    if "prefix" in data:
        entries, prefix = data.get("rib_entries", [data]), _prefix(data)
        return [], [(_path(_attributes(entry)), prefix, time) for entry in entries]
    update = data.get("bgp_message", {})
    found = _attributes(update)
    withdrawn = [
        *update.get("withdrawn_routes", []),
        *found.get(_UNREACHED, {}).get("withdrawn_routes", []),
    ]
    reached = [*update.get("nlri", []), *found.get(_REACHED, {}).get("nlri", [])]
    # If a prefix repeats, mrtparse reads the list again as ADD-PATH, and so loses or invents some.
    misread = not _ADD_PATH_SUBTYPES & data["subtype"].keys() and any(
        "path_id" in each for each in [*withdrawn, *reached]
    )
    if misread:
        return [DAMAGED], []
    path = _path(found)
    return [WITHDRAWALS] * len(withdrawn), [(path, _prefix(each), time) for each in reached]


def _prefix(entry: dict) -> str:
    return f"{entry['prefix']}/{entry['length']}"


def _attributes(entry: dict) -> dict[int, Any]:
    return {next(iter(each["type"])): each["value"] for each in entry.get("path_attributes", [])}


def _path(attributes: dict[int, Any]) -> str:
    """AS_PATH, with the 32-bit numbers of AS4_PATH restored as RFC 6793 says."""
    hops, restored = (_hops(attributes.get(kind, [])) for kind in (_AS_PATH, _AS4_PATH))
    aggregator = int(attributes.get(_AGGREGATOR, {}).get("as", AS_TRANS))
    outdated = _AS4_AGGREGATOR in attributes and aggregator != AS_TRANS
    if restored and not outdated and len(restored) <= len(hops):
        hops[-len(restored) :] = restored
    return " ".join(hops)


def _hops(segments: list[dict]) -> list[str]:
    hops = []
    for segment in segments:
        (kind,) = segment["type"]
        if kind == _SEQUENCE:
            hops += segment["value"]
        else:
            brackets, separator = _SPELLINGS.get(kind, ("?{}", ","))
            hops.append(brackets.format(separator.join(segment["value"])))
    return hops
