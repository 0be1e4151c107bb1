"""Finished work, as pieces: `stages/KEY/START-STOP-SIZE-CHECKSUM` holds a range of items.

A piece is written once and never changed, so runs can share a folder with no lock.
"""

import json
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass

from runner.failure import Failure
from runner.storage.folder import Folder
from tasks.support.errors import InputError

_PIECE = re.compile(r"(\w+)/(\d+)-(\d+)-(\d+)-([0-9a-f]{8})")
_FAILURE = "failure.json"


@dataclass(frozen=True, order=True, slots=True)
class Piece:
    start: int
    stop: int
    size: int
    checksum: str

    def name(self, key: str) -> str:
        return f"stages/{key}/{self.start}-{self.stop}-{self.size}-{self.checksum}"


class DamagedPieceError(InputError):
    pass


class Store:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self._pieces: dict[str, list[Piece]] = defaultdict(list)
        self._failed: set[str] = set()
        for name, size in folder.sizes("stages", recursive=True).items():
            # A piece that is shorter than its name says was cut off, and counts as missing.
            if (match := _PIECE.fullmatch(name)) and int(match[4]) == size:
                self._pieces[match[1]].append(Piece(int(match[2]), int(match[3]), size, match[5]))
            elif name.endswith(f"/{_FAILURE}"):
                self._failed.add(name.partition("/")[0])

    def cover(self, key: str, items: int) -> Iterator[tuple[range, Piece]]:
        """The stored ones of the first `items` items, in order and each once, by piece."""
        reached = 0
        for piece in sorted(self._pieces.get(key, ())):
            if span := range(max(piece.start, reached), min(piece.stop, items)):
                yield span, piece
                reached = span.stop

    def missing(self, key: str, items: int) -> list[range]:
        edges = [edge for span, _ in self.cover(key, items) for edge in (span.start, span.stop)]
        gaps = map(range, [0, *edges[1::2]], [*edges[::2], items])
        return [gap for gap in gaps if gap]

    def count_missing(self, key: str, items: int) -> int:
        return sum(map(len, self.missing(key, items)))

    def save(self, key: str, span: range, payload: bytes) -> None:
        piece = Piece(span.start, span.stop, len(payload), _checksum(payload))
        self.folder.write(piece.name(key), payload)
        self._pieces[key].append(piece)

    def read(self, key: str, piece: Piece) -> bytes:
        payload = self.folder.read(piece.name(key))
        if _checksum(payload) != piece.checksum:
            self.folder.delete(piece.name(key))
            self._pieces[key].remove(piece)
            raise DamagedPieceError(
                f"{self.folder.name}/{piece.name(key)} was damaged. Run again to recompute it."
            )
        return payload

    def discard_damaged(self) -> None:
        """Read every piece, which removes those whose checksum is wrong."""
        for key, pieces in self._pieces.items():
            for piece in list(pieces):
                with suppress(DamagedPieceError):
                    self.read(key, piece)

    def failure(self, key: str) -> Failure | None:
        if key not in self._failed:
            return None
        return Failure(**json.loads(self.folder.read(f"stages/{key}/{_FAILURE}")))

    def save_failure(self, key: str, failure: Failure) -> None:
        self.folder.write(f"stages/{key}/{_FAILURE}", json.dumps(asdict(failure)).encode())
        self._failed.add(key)

    def clear_failure(self, key: str) -> None:
        if key in self._failed:
            self.folder.delete(f"stages/{key}/{_FAILURE}")
            self._failed.remove(key)


def _checksum(payload: bytes) -> str:
    return f"{zlib.crc32(payload):08x}"
