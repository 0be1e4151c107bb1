"""MRT archives (RFC 6396 and 8050), of which only prefixes and AS paths are decoded.

Everything else is stepped over by its length, so no next hop, community or capability can cost a
route. The general parsers that install from a wheel apply a stray AS4_PATH, which changes the
origin, and do not tell a confederation from the public path.
"""

import socket
import struct
from collections.abc import Iterator
from functools import lru_cache
from typing import TypeAlias

import pandas as pd

from tasks.routing.as_paths import AS_TRANS
from tasks.routing.records import DAMAGED, OTHER, STATE_CHANGES, WITHDRAWALS, Tally, batch_of

Entry: TypeAlias = tuple[str, str] | str
"""A route's path and prefix, or the kind of an entry that has no path."""
Segment: TypeAlias = tuple[int, tuple[int, ...]]

_HEADER = struct.Struct(">IHHI")
_TABLE, _TABLE_V2, _BGP4MP, _BGP4MP_ET = _BGP_TYPES = 12, 13, 16, 17
_KNOWN_TYPES = {*_BGP_TYPES, 11, 32, 33, 48, 49}
_LONGEST_RECORD = 2**24
_FAMILIES = {1: (socket.AF_INET, 4), 2: (socket.AF_INET6, 16)}
_UNICAST_OR_MULTICAST = 1, 2

# Subtypes of a table: the address family (0 if the record states it), and the bytes of a path id.
_RIBS = {2: (1, 0), 3: (1, 0), 4: (2, 0), 5: (2, 0), 6: (0, 0)}
_RIBS |= {subtype + 6: (family, 4) for subtype, (family, _) in _RIBS.items()}
_PEER_TABLES = 1, 7
# Subtypes of a message: the bytes of an AS number, and of a path id.
_MESSAGES = {1: (2, 0), 4: (4, 0), 6: (2, 0), 7: (4, 0)}
_MESSAGES |= {8: (2, 4), 9: (4, 4), 10: (2, 4), 11: (4, 4)}
_STATE_CHANGES = 0, 5
_UPDATE = 2

_AS_PATH, _AGGREGATOR, _REACHED, _UNREACHED, _AS4_PATH, _AS4_AGGREGATOR = 2, 7, 14, 15, 17, 18
_LONG_ATTRIBUTE = 0x10
# A set, a sequence, and the same within a confederation, as bgpdump prints them.
_SET, _SEQUENCE = 1, 2
_SPELLINGS = {_SET: ("{%s}", ","), _SEQUENCE: ("%s", " "), 3: ("(%s)", " "), 4: ("[%s]", ",")}

_DAMAGE = (LookupError, ValueError, struct.error)


def is_mrt(opening: bytes) -> bool:
    return len(opening) >= _HEADER.size and _HEADER.unpack_from(opening)[1] in _BGP_TYPES


def mrt_batches(name: str, blocks: Iterator[bytes], tally: Tally) -> Iterator[pd.DataFrame]:
    done = 0
    try:
        for records in _whole_records(blocks):
            routes = []
            for time, kind, subtype, body in records:
                for entry in _entries(kind, subtype, body):
                    done += 1
                    if isinstance(entry, str):
                        tally.pathless[entry] += 1
                    else:
                        routes.append((done, *entry, time))
            if routes:
                yield batch_of(name, routes)
    except EOFError:
        tally.cut_off(f"{name}, after record {done:,}")


def _whole_records(blocks: Iterator[bytes]) -> Iterator[list[tuple[int, int, int, bytes]]]:
    """Each block's BGP records. EOFError follows the last whole one of a cut-off file."""
    rest = b""
    for block in blocks:
        data, records, start, damaged = rest + block, [], 0, False
        while start + _HEADER.size <= len(data):
            time, kind, subtype, length = _HEADER.unpack_from(data, start)
            damaged = not (0 < length <= _LONGEST_RECORD and kind in _KNOWN_TYPES)
            end = start + _HEADER.size + length
            if damaged or end > len(data):
                break
            if kind in _BGP_TYPES:
                records.append((time, kind, subtype, data[end - length : end]))
            start = end
        yield records
        if damaged:
            raise EOFError
        rest = data[start:]
    if rest:
        raise EOFError


def _entries(kind: int, subtype: int, body: bytes) -> list[Entry]:
    try:
        if kind == _TABLE_V2:
            return _rib(subtype, body)
        if kind == _TABLE:
            return _old_rib(subtype, body)
        return _message(subtype, body[4:] if kind == _BGP4MP_ET else body)
    except _DAMAGE:
        return [DAMAGED]


def _rib(subtype: int, body: bytes) -> list[Entry]:
    """Every peer's route to one prefix. A damaged route does not cost the others."""
    if subtype not in _RIBS:
        return [] if subtype in _PEER_TABLES else [OTHER]
    (family, path_id), at = _RIBS[subtype], 4
    if not family:
        family, at = _family(body[4:7]), 7
        if not family:
            return [OTHER]
        # Here the path id precedes the prefix, and not each route.
        at, path_id = at + path_id, 0
    prefix, at = _prefix(body, at, family)
    count, at = body[at] << 8 | body[at + 1], at + 2
    entries: list[Entry] = []
    for _ in range(count):
        try:
            attributes, at = _counted(body, at + 6 + path_id)
        except _DAMAGE:
            return [*entries, DAMAGED]
        try:
            entries.append((_path(_attributes(attributes), 4), prefix))
        except _DAMAGE:
            entries.append(DAMAGED)
    return entries


def _old_rib(family: int, body: bytes) -> list[Entry]:
    size = _FAMILIES[family][1]
    prefix, _ = _prefix(body[4 + size : 5 + size] + body[4 : 4 + size], 0, family, size)
    return [(_path(_attributes(_counted(body, 12 + 2 * size)[0]), 2), prefix)]


def _message(subtype: int, body: bytes) -> list[Entry]:
    if subtype not in _MESSAGES:
        return [STATE_CHANGES if subtype in _STATE_CHANGES else OTHER]
    width, path_id = _MESSAGES[subtype]
    at = 2 * width + 4
    at += 2 * _FAMILIES[body[at - 2] << 8 | body[at - 1]][1]
    length, kind = struct.unpack_from(">16xHB", body, at)
    if kind != _UPDATE:
        return []
    if at + length != len(body):
        raise ValueError("the message does not fill its record")
    withdrawn, at = _counted(body, at + 19)
    packed, at = _counted(body, at)
    attributes = _attributes(packed)
    gone, reached = _prefixes(withdrawn, 1, path_id), _prefixes(body[at:], 1, path_id)
    entries: list[Entry] = []
    for kind, prefixes in ((_UNREACHED, gone), (_REACHED, reached)):
        if (value := attributes.get(kind)) is None:
            continue
        if family := _family(value):
            start = 3 if kind == _UNREACHED else 5 + value[3]
            if start > len(value):
                raise ValueError("the next hop is cut off")
            prefixes += _prefixes(value[start:], family, path_id)
        else:
            entries.append(OTHER)
    path = _path(attributes, width) if reached else ""
    return [*entries, *[WITHDRAWALS] * len(gone), *((path, prefix) for prefix in reached)]


def _family(data: bytes) -> int:
    """The family of plain IP prefixes, or 0 for others, such as those of a VPN."""
    family, use = struct.unpack_from(">HB", data)
    return family if family in _FAMILIES and use in _UNICAST_OR_MULTICAST else 0


def _counted(data: bytes, at: int) -> tuple[bytes, int]:
    """The field whose length stands in two bytes at `at`, and where it ends."""
    end = at + 2 + (data[at] << 8 | data[at + 1])
    if end > len(data):
        raise ValueError("a field is cut off")
    return data[at + 2 : end], end


def _prefix(data: bytes, at: int, family: int, stored: int = 0) -> tuple[str, int]:
    (kind, size), length = _FAMILIES[family], data[at]
    end = at + 1 + (stored or (length + 7) // 8)
    if length > 8 * size or end > len(data):
        raise ValueError("an impossible prefix")
    return f"{socket.inet_ntop(kind, data[at + 1 : end].ljust(size, bytes(1)))}/{length}", end


def _prefixes(data: bytes, family: int, path_id: int) -> list[str]:
    prefixes, at = [], 0
    while at < len(data):
        prefix, at = _prefix(data, at + path_id, family)
        prefixes.append(prefix)
    return prefixes


def _attributes(data: bytes) -> dict[int, bytes]:
    """Of an attribute that repeats, the first counts (RFC 7606)."""
    found: dict[int, bytes] = {}
    at, size = 0, len(data)
    while at < size:
        kind = data[at + 1]
        if data[at] & _LONG_ATTRIBUTE:
            start = at + 4
            at = start + (data[at + 2] << 8 | data[at + 3])
        else:
            start = at + 3
            at = start + data[at + 2]
        if kind not in found:
            found[kind] = data[start:at]
    if at > size:
        raise ValueError("an attribute is cut off")
    return found


def _path(attributes: dict[int, bytes], width: int) -> str:
    """AS4_PATH counts only from a 16-bit speaker that did not aggregate the route (RFC 6793)."""
    restored = b""
    if width == 2:
        aggregator = int.from_bytes(attributes.get(_AGGREGATOR, b"")[:-4]) or AS_TRANS
        if aggregator == AS_TRANS or _AS4_AGGREGATOR not in attributes:
            restored = attributes.get(_AS4_PATH, b"")
    return _spelt(attributes.get(_AS_PATH, b""), width, restored)


@lru_cache(2**12)
def _spelt(path: bytes, width: int, restored: bytes) -> str:
    segments = _segments(path, width)
    if restored:
        segments = _restore(segments, restored)
    words = []
    for kind, numbers in segments:
        brackets, separator = _SPELLINGS[kind]
        words.append(brackets % separator.join(map(str, numbers)))
    return " ".join(words)


def _segments(data: bytes, width: int) -> list[Segment]:
    segments, at = [], 0
    while at < len(data):
        kind, count = data[at], data[at + 1]
        if kind not in _SPELLINGS or not count:
            raise ValueError("a malformed path")
        segments.append((kind, struct.unpack_from(f">{count}{'HI'[width == 4]}", data, at + 2)))
        at += 2 + count * width
    return segments


def _restore(segments: list[Segment], as4_path: bytes) -> list[Segment]:
    """The path with AS4_PATH in place of its end. One that is malformed or longer is ignored."""
    try:
        tail = [each for each in _segments(as4_path, 4) if _hop_count(each)]
    except _DAMAGE:
        return segments
    spare = sum(map(_hop_count, segments)) - sum(map(_hop_count, tail))
    if spare < 0:
        return segments
    head = []
    for kind, numbers in segments:
        count = _hop_count((kind, numbers))
        if count and not spare:
            break
        head.append((kind, numbers[:spare] if kind == _SEQUENCE else numbers))
        if count > spare:
            break
        spare -= count
    return head + tail


def _hop_count(segment: Segment) -> int:
    """A set is one hop, and a confederation none."""
    kind, numbers = segment
    return len(numbers) if kind == _SEQUENCE else int(kind == _SET)
