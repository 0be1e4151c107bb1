"""MRT archives (RFC 6396), decoded by ftlbgp.

ftlbgp reads only named files, and passes over a stream that breaks between two records. So whole
records are handed to it a block at a time, which also lets MRT arrive through a pipe.
"""

import struct
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from tasks.routing.records import DAMAGED, STATE_CHANGES, WITHDRAWALS, Tally, path_text, route_batch

_HEADER = struct.Struct(">4xHHI")
_BGP_TYPES = {5, 12, 13, 16, 17}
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
    wanted = route.type | route.human.source | route.timestamp | route.human.prefix | route.aspath
    parser = BgpParser(bgp_records=kinds.route | kinds.state_change | kinds.error, bgp_route=wanted)
    routes, texts = [], {}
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
                    if record.aspath not in texts:
                        texts[record.aspath] = path_text(record.aspath or ())
                    routes.append((done, texts[record.aspath], record.prefix, record.timestamp))
        except FtlError as error:
            raise EOFError from error
    return routes, done
