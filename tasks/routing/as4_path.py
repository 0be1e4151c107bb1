"""Restoring 32-bit AS numbers from AS4_PATH (RFC 6793) where ftlbgp leaves placeholders.

ftlbgp 1.0.5 guesses the width of the numbers in AS4_PATH. Now and then two bytes happen to fit
as well as four, and it then drops the attribute.
"""

import struct

from tasks.routing.as_paths import AS_TRANS

_MARKER = b"\xff" * 16
_AGGREGATOR, _AS4_PATH, _AS4_AGGREGATOR = 7, 17, 18
_AS_SET = 1
_LONG_LENGTH = 0x10


def with_as4_path(path: tuple, update: bytes) -> tuple:
    """The path with its end replaced by the update's AS4_PATH, if that applies."""
    try:
        attributes = _attributes(update)
        hops = _hops(attributes.get(_AS4_PATH, b""))
    except (struct.error, ValueError):
        return path
    aggregator = int.from_bytes(attributes.get(_AGGREGATOR, b"")[:-4]) or AS_TRANS
    outdated = _AS4_AGGREGATOR in attributes and aggregator != AS_TRANS
    return path if outdated or len(hops) > len(path) else (*path[: len(path) - len(hops)], *hops)


def _attributes(update: bytes) -> dict[int, bytes]:
    place = update.index(_MARKER) + len(_MARKER) + 3
    place += 2 + struct.unpack_from(">H", update, place)[0]
    end = place + 2 + struct.unpack_from(">H", update, place)[0]
    place, found = place + 2, {}
    while place < end:
        flags, kind = struct.unpack_from(">BB", update, place)
        start = place + (4 if flags & _LONG_LENGTH else 3)
        place = start + int.from_bytes(update[place + 2 : start])
        found[kind] = update[start:place]
    return found


def _hops(value: bytes) -> list:
    hops: list = []
    while value:
        kind, count = struct.unpack_from(">BB", value)
        numbers = struct.unpack_from(f">{count}I", value, 2)
        hops += [numbers] if kind == _AS_SET else numbers
        value = value[2 + 4 * count :]
    return hops
