"""Finished work, in packs: each `stages/pack-TIME-ID-SIZE` holds an index and many pieces.

A pack is written once and never changed, so runs can share a folder with no lock.
"""

import bisect
import json
import re
import threading
import time
import uuid
import zlib
from collections import OrderedDict, defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from typing import Any

from runner.failure import Failure
from runner.storage.folder import Folder
from tasks.support.errors import InputError

_PACK = re.compile(r"pack-\d+-\w+-(\d+)")
# Format 1 had a file for each piece and each failure.
_LONE_PIECE = re.compile(r"(\w+)/(\d+)-(\d+)-(\d+)-([0-9a-f]{8})")
_LONE_FAILURE = "/failure.json"
_BLOCK_BYTES = 1 << 20
_PACK_BYTES, _UNWRITTEN_BYTES, _CACHED_BYTES = 16 << 20, 128 << 20, 64 << 20


@dataclass(eq=False, slots=True)
class Piece:
    """A stage's value, or the rows of a range of its items."""

    shelf: str
    start: int
    stop: int
    seconds: float
    """The CPU time that it took."""
    sample: dict[str, str] | None = None
    """If the user's code made it: by column, a digest of its first item."""
    size: int = 0
    """0 for a value that is not stored."""
    checksum: int = 0
    graph: list[int] | None = None
    """If the value is a graph: its nodes, its links, and whether they are directed."""
    pack: str = ""
    offset: int = 0
    payload: Any = None
    """The bytes, until they are written."""


@dataclass
class _Pack:
    """What a pack holds, or is going to."""

    pieces: list[Piece] = field(default_factory=list)
    failures: dict[str, dict[str, str] | None] = field(default_factory=dict)
    notes: list[Any] = field(default_factory=list)
    size: int = 0

    def __bool__(self) -> bool:
        return bool(self.pieces or self.failures or self.notes)


class DamagedPieceError(InputError):
    pass


class Store:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.notes: list[Any] = []
        """What runs have noted beside their pieces, the oldest first."""
        self._pieces: dict[str, list[Piece]] = defaultdict(list)
        self._failures: dict[str, dict[int, Failure]] = {}
        self._cache: OrderedDict[tuple[str, int], bytes] = OrderedDict()
        self._cached_bytes = 0
        self._caching = threading.Lock()
        self._unwritten, self._change = _Pack(), threading.Condition()
        self._error: BaseException | None = None
        self._is_writing = False
        sizes = folder.sizes("stages", recursive=True)
        self._enter_lone_files(sizes)
        # A pack that is shorter than its name says was cut off, and counts as missing.
        packs = sorted(x for x in sizes if (m := _PACK.fullmatch(x)) and int(m[1]) == sizes[x])
        for pack in folder.for_each(self._read_index, packs):
            for piece in pack.pieces:
                self._shelve(piece)
            for place, failure in pack.failures.items():
                self._enter_failure(place, failure)
            self.notes += pack.notes

    def pieces(self, shelf: str) -> list[Piece]:
        """In the order of their first items."""
        return self._pieces.get(shelf, [])

    def cover(self, shelf: str, items: int) -> Iterator[tuple[range, Piece]]:
        """The stored ones of the first `items` items, in order and each once, by piece."""
        reached = 0
        for piece in self.pieces(shelf):
            if piece.size and (span := range(max(piece.start, reached), min(piece.stop, items))):
                yield span, piece
                reached = span.stop

    def missing(self, shelf: str, items: int) -> list[range]:
        edges = [edge for span, _ in self.cover(shelf, items) for edge in (span.start, span.stop)]
        gaps = map(range, [0, *edges[1::2]], [*edges[::2], items])
        return [gap for gap in gaps if gap]

    def count_missing(self, shelf: str, items: int) -> int:
        return sum(map(len, self.missing(shelf, items)))

    def seconds(self, shelf: str, items: int) -> float:
        """The CPU time that the first `items` items took."""
        if cover := list(self.cover(shelf, items)):
            return sum(each.seconds * len(span) / (each.stop - each.start) for span, each in cover)
        return min((each.seconds for each in self.pieces(shelf)), default=0.0)

    def failures(self, key: str) -> dict[int, Failure]:
        """By item, what failed when the stage was last tried. A plain stage is item 0."""
        return self._failures.get(key, {})

    def read(self, piece: Piece) -> Any:
        if (payload := piece.payload) is not None:
            return payload
        with suppress(FileNotFoundError):
            payload = self._read_written(piece)
        if payload is None or zlib.crc32(payload) != piece.checksum:
            self._pieces[piece.shelf].remove(piece)
            raise DamagedPieceError(
                f"{self.folder.name}/stages/{piece.pack} was damaged. Run again to recompute it."
            )
        return payload

    def discard_damaged(self) -> None:
        """Read every piece, which forgets those whose checksum is wrong."""
        pieces = [each for shelf in self._pieces.values() for each in shelf if each.size]
        for piece in sorted(pieces, key=lambda each: each.pack):
            with suppress(DamagedPieceError):
                self.read(piece)

    def drop_all_but(self, shelves: Collection[str]) -> int:
        """Delete the pieces on all other shelves, and return how many bytes that frees."""
        freed = 0
        for name, size in self.folder.sizes("stages", recursive=True).items():
            if _PACK.fullmatch(name):
                left = self._repack(name, shelves)
            else:
                lone = _LONE_PIECE.fullmatch(name) or name.endswith(_LONE_FAILURE)
                left = 0 if lone and name.partition("/")[0] not in shelves else None
            if left is not None:
                self.folder.delete(f"stages/{name}")
                freed += size - left
        return freed

    def _repack(self, name: str, shelves: Collection[str]) -> int | None:
        """Write the wanted part of a pack beside it, and return its size; None if that is all."""
        pack = self._read_index(name)
        wanted = [piece for piece in pack.pieces if piece.shelf in shelves]
        if len(wanted) == len(pack.pieces):
            return None
        with self.folder.open(f"stages/{name}") as file:
            for piece in wanted:
                piece.payload = file.read_at(piece.size, piece.offset)
        pack.pieces = [piece for piece in wanted if len(piece.payload) == piece.size]
        # Under the same time, since later notes and failures overrule earlier ones.
        return self._write(pack, int(name.split("-")[1])) if pack else 0

    def save(self, piece: Piece) -> None:
        if piece.payload is not None:
            piece.size, piece.checksum = len(piece.payload), zlib.crc32(piece.payload)
        self._shelve(piece)
        with self._adding() as unwritten:
            unwritten.pieces.append(piece)
            unwritten.size += piece.size

    def save_failure(self, key: str, item: int, failure: Failure) -> None:
        self._failures.setdefault(key, {})[item] = failure
        with self._adding() as unwritten:
            unwritten.failures[f"{key}/{item}"] = asdict(failure)

    def forget_failures(self, key: str) -> None:
        if self._failures.pop(key, None):
            with self._adding() as unwritten:
                unwritten.failures[key] = None

    def note(self, note: Any) -> None:
        """Keep some JSON data. It is written no later than any piece that is saved after it."""
        self.notes.append(note)
        with self._adding() as unwritten:
            unwritten.notes.append(note)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Inside the block, a thread writes what is saved. All is written when the block ends."""
        finished = threading.Event()
        writer = threading.Thread(target=self._keep_writing, args=(finished,), daemon=True)
        writer.start()
        self._is_writing = True
        try:
            with self.folder.hurrying_if_interrupted():
                yield
        finally:
            self._is_writing = False
            finished.set()
            with self.folder.hurrying_if_interrupted():
                writer.join()
        if self._error:
            raise self._error

    @contextmanager
    def _adding(self) -> Iterator[_Pack]:
        with self._change:
            if self._is_writing:
                self._change.wait_for(
                    lambda: self._unwritten.size < _UNWRITTEN_BYTES or self._error
                )
            if self._error:
                raise self._error
            yield self._unwritten

    def _keep_writing(self, finished: threading.Event) -> None:
        started = written = time.monotonic()
        last = False
        while not last:
            last, now = finished.wait(0.05), time.monotonic()
            # A killed run loses at most a hundredth of its time, and a long one leaves few files.
            due = now - written >= min((now - started) / 100, 10)
            if not (last or due or self._unwritten.size >= _PACK_BYTES):
                continue
            with self._change:
                taken, self._unwritten, written = self._unwritten, _Pack(), now
                self._change.notify_all()
            try:
                if taken:
                    self._write(taken)
            except Exception as error:
                with self._change:
                    self._error, last = error, True
                    self._change.notify_all()

    def _write(self, taken: _Pack, nanoseconds: int = 0) -> int:
        # Large values last, so that the rows before them are one short read.
        pieces = sorted(taken.pieces, key=lambda each: each.size > _BLOCK_BYTES)
        listed = [
            [x.shelf, x.start, x.stop, x.seconds, x.sample, x.size, x.checksum, x.graph]
            for x in pieces
        ]
        index = zlib.compress(json.dumps([listed, taken.failures, taken.notes]).encode(), 1)
        parts = [len(index).to_bytes(8), index, *(each.payload for each in pieces if each.size)]
        size = sum(map(len, parts))
        name = f"pack-{nanoseconds or time.time_ns():020}-{uuid.uuid4().hex[:6]}-{size}"
        self.folder.write(f"stages/{name}", *parts)
        # Rows are wanted again for the tables.
        large = sum(each.size > _BLOCK_BYTES for each in pieces)
        if taken.size < _PACK_BYTES:
            self._remember(name, b"".join(parts[: len(parts) - large]))
        _locate(pieces, name, 8 + len(index))
        return size

    def _read_index(self, name: str) -> _Pack:
        """A pack without its pieces' bytes. One that is absent or damaged holds nothing."""
        try:
            head = self.folder.read(f"stages/{name}", 0, _BLOCK_BYTES)
            if (offset := 8 + int.from_bytes(head[:8])) > len(head):
                head += self.folder.read(f"stages/{name}", len(head), offset - len(head))
            listed, failures, notes = json.loads(zlib.decompress(head[8:offset]))
        except (FileNotFoundError, zlib.error, ValueError):
            return _Pack()
        self._remember(name, head)
        pieces = [Piece(*fields) for fields in listed]
        _locate(pieces, name, offset)
        return _Pack(pieces, failures, notes)

    def _enter_lone_files(self, sizes: dict[str, int]) -> None:
        for name, size in sizes.items():
            if (match := _LONE_PIECE.fullmatch(name)) and int(match[4]) == size:
                start, stop, checksum = int(match[2]), int(match[3]), int(match[5], 16)
                self._shelve(Piece(match[1], start, stop, 0.0, None, size, checksum, pack=name))
            elif name.endswith(_LONE_FAILURE):
                with suppress(ValueError, TypeError):
                    failure = json.loads(self.folder.read(f"stages/{name}"))
                    self._enter_failure(name.removesuffix(_LONE_FAILURE), failure)

    def _shelve(self, piece: Piece) -> None:
        # Of two pieces that begin alike the newer is used, since it may replace a damaged one.
        bisect.insort_left(self._pieces[piece.shelf], piece, key=lambda each: each.start)

    def _enter_failure(self, place: str, fields: dict[str, Any] | None) -> None:
        """`place` is KEY/ITEM. Formats 1 and 2 kept one failure a stage, under KEY."""
        key, _, item = place.partition("/")
        if fields is None:
            self._failures.pop(key, None)
            return
        failure = Failure(**fields)
        if not item and (named := re.fullmatch(r"item (\d+): (.*)", failure.cause, re.DOTALL)):
            item, failure = named[1], Failure(named[2], failure.details)
        self._failures.setdefault(key, {})[int(item or 0)] = failure

    def _read_written(self, piece: Piece) -> Any:
        if piece.size > _BLOCK_BYTES:
            return self.folder.read(f"stages/{piece.pack}", piece.offset, piece.size)
        # Its neighbours are often wanted next, and each request to an object store takes time.
        end, parts = piece.offset + piece.size, []
        for start in range(piece.offset - piece.offset % _BLOCK_BYTES, end, _BLOCK_BYTES):
            block = self._cache.get((piece.pack, start), b"")
            if len(block) < min(end - start, _BLOCK_BYTES):
                block = self.folder.read(f"stages/{piece.pack}", start, _BLOCK_BYTES)
                self._remember(piece.pack, block, start)
            parts.append(block[max(piece.offset - start, 0) : end - start])
        return b"".join(parts)

    def _remember(self, pack: str, content: bytes, start: int = 0) -> None:
        with self._caching:
            for offset in range(0, len(content), _BLOCK_BYTES):
                key, block = (pack, start + offset), content[offset : offset + _BLOCK_BYTES]
                self._cached_bytes += len(block) - len(self._cache.pop(key, b""))
                self._cache[key] = block
            while self._cached_bytes > _CACHED_BYTES:
                self._cached_bytes -= len(self._cache.popitem(last=False)[1])


def _locate(pieces: list[Piece], pack: str, offset: int) -> None:
    """Note that the pieces' bytes lie one after another in a pack, and need not be held."""
    for piece in pieces:
        piece.pack, piece.offset = pack, offset
        piece.payload = None
        offset += piece.size
