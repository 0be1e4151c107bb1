"""A file's bytes, unpacked, and its numbered lines."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tasks.io import limits
from tasks.support.errors import InputError, suggestion
from tasks.support.errors import excerpt as excerpt

PARQUET_MARK = b"PAR1"
ROUTES_NOT_LINKS = (
    "a file of BGP routes. List their links first: geodesica topology FILE --out links.csv"
)
UNPACKING_ERRORS = (EOFError, OSError, lzma.LZMAError, zlib.error)

_PACKERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_BINARY_OPENINGS = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": (
        'a spreadsheet or a zip archive. Save the sheet as "CSV UTF-8", or unpack the archive'
    ),
    rb"\xff\xfe|\xfe\xff": 'in UTF-16, another encoding than UTF-8. Save it as "CSV UTF-8"',
    rb"\x1f\x8b|BZh.1AY|\xfd7zXZ": "compressed. Let its name end in .gz, .bz2 or .xz",
    rb".{4}\x00[\x0c\x0d\x10\x11]\x00": ROUTES_NOT_LINKS,
}
_BLOCK_BYTES = 2**24
_SCAN_BYTES = 2**18


def plain_name(path: str | Path) -> Path:
    """The file's name in lower case, without the ending of its compression."""
    name = Path(Path(path).name.lower())
    return Path(name.stem) if name.suffix in _PACKERS else name


def open_unpacked(path: str | Path) -> Any:
    """Open a file for reading bytes, through gzip, bzip2 or xz if its name ends that way."""
    file = Path(path).expanduser()
    try:
        return _PACKERS.get(file.suffix.lower(), open)(file, "rb")
    except FileNotFoundError:
        beside = [each.name for each in file.parent.iterdir()] if file.parent.is_dir() else []
        raise InputError(f"There is no file {path}. {suggestion(file.name, beside)}") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def read_bytes(path: str | Path) -> bytes:
    """The content of a text or Parquet file. Anything else is refused at its first block."""
    blocks: list[bytes] = []
    with open_unpacked(path) as stream:
        try:
            for block in _within_limits(stream, path):
                blocks.append(block)
                if b"\0" in block and not blocks[0].startswith(PARQUET_MARK):
                    data = b"".join(blocks)
                    raise _not_text(str(path), data, data.index(b"\0"))
        except UNPACKING_ERRORS as error:
            line = 1 + sum(block.count(b"\n") for block in blocks)
            raise InputError(
                f"{path}, line {line}: the compressed file is cut off or damaged ({error}). "
                "Download it again, or correct its ending if it is not compressed."
            ) from error
    return b"".join(blocks)


def _within_limits(stream: Any, path: str | Path) -> Iterator[bytes]:
    size = unbroken = 0
    while block := stream.read1(_BLOCK_BYTES):
        size += len(block)
        unbroken = 0 if b"\n" in block or b"\r" in block else unbroken + len(block)
        if size > limits.MOST_BYTES or unbroken > limits.MOST_LINE_BYTES:
            raise InputError(
                f"{path} is past the limit of {limits.MOST_BYTES / 2**30:g} GiB unpacked, or "
                f"{limits.MOST_LINE_BYTES / 2**20:g} MiB a line. Read a part of it."
            )
        yield block


def _not_text(origin: str, data: bytes, position: int) -> InputError:
    for opening, kind in _BINARY_OPENINGS.items():
        if re.match(opening, data, re.DOTALL):
            return InputError(f"{origin}, line 1: this is {kind}.")
    sign = f"byte {data[position]:#x}" if data[position] else "a NUL byte"
    return InputError(
        f"{origin}, line {len((data[:position] + b'.').splitlines())}: {sign} shows binary data "
        'or another encoding than UTF-8. Save the table as "CSV UTF-8".'
    )


@dataclass(frozen=True)
class Text:
    """UTF-8 text in which every line ends in LF. A `row` counts lines from 0."""

    origin: str
    data: bytes
    ends_abruptly: bool = False

    @staticmethod
    def of(origin: str, data: bytes) -> "Text":
        data = data.removeprefix(b"\xef\xbb\xbf")
        if not data or data.isspace():
            raise InputError(f"{origin}, line 1: the file is empty. Export or download it again.")
        if not data.isascii():
            try:
                data.decode()
            except UnicodeDecodeError as error:
                raise _not_text(origin, data, error.start) from None
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        abrupt = not data.endswith(b"\n")
        return Text(origin, data + b"\n" if abrupt else data, abrupt)

    @cached_property
    def offsets(self) -> np.ndarray:
        """Where each line starts, and then where the text ends."""
        offsets = np.zeros(self.data.count(b"\n") + 1, np.int64)
        letters, found = np.frombuffer(self.data, np.uint8), 1
        for start in range(0, len(letters), _SCAN_BYTES):
            breaks = np.flatnonzero(letters[start : start + _SCAN_BYTES] == ord("\n"))
            offsets[found : found + len(breaks)] = breaks + (start + 1)
            found += len(breaks)
        return offsets

    @cached_property
    def lines(self) -> pa.LargeStringArray:
        """The lines with their line ends, sharing the text's memory."""
        buffers = pa.py_buffer(self.offsets), pa.py_buffer(self.data)
        return pa.LargeStringArray.from_buffers(len(self), *buffers)

    @cached_property
    def _first_bytes(self) -> np.ndarray:
        return np.frombuffer(self.data, np.uint8)[self.offsets[:-1]]

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def line(self, row: int) -> str:
        return self.data[self.offsets[row] : self.offsets[row + 1] - 1].decode()

    def matching(self, pattern: str, *, starts: str) -> np.ndarray:
        """A mask of the lines that begin with optional blanks and then `pattern`.

        For speed, only lines whose first character is blank or among `starts` are tried.
        """
        tried = np.zeros(256, bool)
        tried[list(f" \t\n{starts}".encode())] = True
        mask = tried[self._first_bytes]
        rows = np.flatnonzero(mask)
        found = pc.match_substring_regex(self.lines.take(rows), rf"^\s*(?:{pattern})")
        mask[rows] = found.to_numpy(zero_copy_only=False)
        return mask

    def content_rows(self, comment_marks: str) -> np.ndarray:
        """The rows that are neither blank nor comments."""
        return np.flatnonzero(~self.matching(f"$|[{comment_marks}]", starts=comment_marks))

    def place(self, row: int) -> str:
        return f"{self.origin}, line {row + 1}"

    def error(self, row: int, message: str) -> InputError:
        return InputError(f"{self.place(row)}: {message}")


def read_text(path: str | Path, *, may_be_empty: bool = False) -> Text:
    """The lines of a file."""
    return Text.of(str(path), read_bytes(path) + b"\n#" * may_be_empty)
