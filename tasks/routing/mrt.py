"""MRT archives (RFC 6396), decoded by ftlbgp.

ftlbgp reads only named files, and passes over a stream that breaks between two records. So whole
records are handed to it a block at a time, which also lets MRT arrive through a pipe.
"""

import struct
import tempfile
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import pandas as pd

from tasks.routing.as4_path import with_as4_path
from tasks.routing.as_paths import AS_TRANS
from tasks.routing.records import DAMAGED, STATE_CHANGES, WITHDRAWALS, Tally, path_text, route_batch

_HEADER = struct.Struct(">4xHHI")
_MESSAGE_TYPES = {5, 16, 17}
_BGP_TYPES = {12, 13, *_MESSAGE_TYPES}
_OTHER_TYPES = {11, 32, 33, 48, 49}
_PEER_TABLE = (13, 1)
_LONGEST_RECORD = 16 * 65535


def is_mrt(opening: bytes) -> bool:
    return len(opening) >= _HEADER.size and _HEADER.unpack_from(opening)[0] in _BGP_TYPES


def mrt_batches(name: str, blocks: Iterator[bytes], tally: Tally) -> Iterator[pd.DataFrame]:
    done = 0
    try:
        for part in _whole_records(blocks):
            routes, done = _decode(part, done, tally)
            if routes:
                yield route_batch(name, *zip(*routes, strict=True))
    except EOFError:
        tally.cut_off(f"{name}, after record {done:,}")


def _whole_records(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Runs of whole records, each under the table of peers that a RIB's entries refer to."""
    rest = peers = b""
    for block in blocks:
        data, start, end, damaged = rest + block, 0, 0, False
        while end + _HEADER.size <= len(data):
            kind, subtype, length = _HEADER.unpack_from(data, end)
            damaged = not (0 < length <= _LONGEST_RECORD and kind in _BGP_TYPES | _OTHER_TYPES)
            after = end + _HEADER.size + length
            if damaged or after > len(data):
                break
            if (kind, subtype) == _PEER_TABLE:
                yield peers + data[start:end]
                peers, start = data[end:after], after
            end = after
        yield peers + data[start:end]
        if damaged:
            raise EOFError
        rest = data[end:]
    if rest:
        raise EOFError


def _decode(part: bytes, done: int, tally: Tally) -> tuple[list[tuple], int]:
    from ftlbgp import BgpParser
    from ftlbgp.model.error import FtlError

    kinds, route = BgpParser.bgp.records, BgpParser.bgp.route
    wanted = route.type | route.human.source | route.sequence | route.timestamp
    parser = BgpParser(
        bgp_records=kinds.route | kinds.state_change | kinds.error,
        bgp_route=wanted | route.human.prefix | route.aspath,
    )
    routes, text_of, messages = [], cache(path_text), cache(partial(_messages, part))
    with tempfile.TemporaryDirectory() as folder, parser as parse:
        file = Path(folder, "part.mrt")
        file.write_bytes(part)
        try:
            for record in parse(str(file)):
                done += 1
                if record.type != kinds.route:
                    tally.pathless[DAMAGED if record.type == kinds.error else STATE_CHANGES] += 1
                elif record.source == "withdraw":
                    tally.pathless[WITHDRAWALS] += 1
                else:
                    path = record.aspath or ()
                    if AS_TRANS in path and record.source == "announce":
                        path = with_as4_path(path, messages()[record.sequence - 1])
                    routes.append((done, text_of(path), record.prefix, record.timestamp))
        except FtlError as error:
            raise EOFError from error
    return routes, done


def _messages(part: bytes) -> list[bytes]:
    """The records that ftlbgp counts in `sequence`."""
    found, start = [], 0
    while start < len(part):
        kind, _, length = _HEADER.unpack_from(part, start)
        start += _HEADER.size + length
        if kind in _MESSAGE_TYPES:
            found.append(part[start - length : start])
    return found
