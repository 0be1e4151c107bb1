"""Numbered lines of text, and their fields."""

import codecs
import csv
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tasks.io.options import DoubtError, formats
from tasks.io.tables.files import File, check_size, read_file, sheet_text, within_memory
from tasks.support.errors import InputError, excerpt, option

BLANKS = " "
"""As a separator: any run of spaces and tabs."""

RAGGED_FORMATS = formats("adjacency-list", "sif", "tgf", "metis")

_BLOCK_ROWS = 2**16
_SCAN_BYTES = 2**18
_WINDOWS_ENCODINGS = [
    *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1259))),
    "gb18030", "big5hkscs", "utf-16", "utf-16-le", "utf-16-be", "utf-32",
]  # fmt: skip
_encoding: ContextVar[str | None] = ContextVar("encoding", default=None)


@dataclass(frozen=True)
class Text:
    """UTF-8 text in which every line ends in LF. A `row` counts lines from 0."""

    origin: str
    data: bytes
    ends_abruptly: bool = False
    remarks: tuple[str, ...] = ()

    @staticmethod
    def of(origin: str, data: bytes) -> "Text":
        data, remarks = _as_utf8(origin, data)
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if b"\0" in data:
            line = data.count(b"\n", 0, data.index(b"\0")) + 1
            raise InputError(f"{origin}, line {line}: a NUL byte shows binary data. Export as CSV.")
        abrupt = not data.endswith(b"\n")
        return Text(origin, data + b"\n" if abrupt else data, abrupt, remarks)

    @cached_property
    def offsets(self) -> np.ndarray:
        """Where each line starts, and then where the text ends."""
        letters = np.frombuffer(self.data, np.uint8)
        ends = [
            np.flatnonzero(letters[start : start + _SCAN_BYTES] == ord("\n")) + (start + 1)
            for start in range(0, len(letters), _SCAN_BYTES)
        ]
        return np.concatenate([[0], *ends])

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

    def error(self, row: int, message: str, *choices: dict[str, Any]) -> InputError:
        return DoubtError(f"{self.place(row)}: {message}", *choices)


@contextmanager
def text_encoding(name: str | None) -> Iterator[None]:
    """Inside the block, text that is not UTF-8 is read in this encoding."""
    token = _encoding.set(name or _encoding.get())
    try:
        yield
    finally:
        _encoding.reset(token)


def _as_utf8(origin: str, data: bytes) -> tuple[bytes, tuple[str, ...]]:
    """UTF-8 shows itself, so one command can read it beside a file in a code page."""
    with suppress(UnicodeDecodeError):
        if b"\0" not in data and (data.isascii() or data.decode()):
            return data.removeprefix(codecs.BOM_UTF8), ()
    if not (encoding := _encoding.get()):
        import chardet

        found = chardet.detect(data, max_bytes=len(data), include_encodings=_WINDOWS_ENCODINGS)
        encoding = found["encoding"] or "utf-8"
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{origin}, line {line}: the byte {data[error.start]:#x} is no text in {encoding}. "
            f"Save the file as UTF-8, or name its code page: {option('encoding', 'NAME')}."
        ) from None
    word = re.search(r"\w{0,20}[^\0-\x7f]\w{0,20}", text[:_SCAN_BYTES])
    remark = (
        f"Read the text as {encoding}{f', as in {word[0]!r}' if word else ''}; "
        f"if labels look wrong, give {option('encoding', 'NAME')}."
    )
    guessed = not (_encoding.get() or encoding.lower().startswith("utf"))
    return text.encode(), (remark,) if guessed else ()


def read_text(path: str | Path, *, subject: str = "", may_be_empty: bool = False) -> Text:
    """The lines of a text file or, with tabs between the cells, the rows of a workbook."""
    with within_memory(path):
        return text_of(read_file(path, subject=subject), may_be_empty=may_be_empty)


def text_of(file: File, part: str | None = None, *, may_be_empty: bool = False) -> Text:
    if file.kind in ("xls", "xlsx"):
        file = sheet_text(file, part)
    elif file.kind != "text":
        raise InputError(f"{file.origin}: a {file.kind} file cannot be read here. Give it as CSV.")
    text = Text.of(file.origin, file.data)
    if not may_be_empty and text.data.isspace():
        raise text.error(0, "the file is empty. Export or download it again.")
    return replace(text, remarks=(*file.remarks, *text.remarks))


def split_ragged(text: Text, rows: np.ndarray, separator: str = BLANKS) -> pd.DataFrame:
    """Every field as a row, indexed by its line: its `value` and its `place` in the line."""
    parts = [pd.DataFrame({"value": pd.array([], "str"), "place": np.zeros(0, int)})]
    for block, records in _records(text, rows, separator):
        owner = records.value_parent_indices().to_numpy()
        place = np.arange(len(owner)) - records.offsets.to_numpy()[owner]
        values = pd.array(records.values, "str")
        parts.append(pd.DataFrame({"value": values, "place": place}, index=block[owner] + 1))
    return pd.concat(parts)


def split_columns(
    text: Text, rows: np.ndarray, separator: str, width: int | None = None
) -> tuple[pd.DataFrame, np.ndarray]:
    """All fields or the first `width` as columns, indexed by line; and each record's width."""
    columns: list[list[pa.Array]] = [[] for _ in range(width or 0)]
    starts, widths, nothing = [rows[:0]], [np.zeros(0, np.int32)], pa.scalar("", pa.large_string())
    for block, records in _records(text, rows, separator):
        offsets = records.offsets.to_numpy()
        counts = np.diff(offsets)
        if width is None and counts.max() * len(rows) > 4 * len(text.data) + 10**5:
            raise too_many_fields(text, block[counts.argmax()])
        check_size(text.place(block[counts.argmax()]), columns=width or counts.max())
        while width is None and len(columns) < counts.max():
            columns.append([pa.repeat(nothing, sum(map(len, starts)))])
        for place, chunks in enumerate(columns):
            wanted = pa.array(offsets[:-1] + place, mask=counts <= place)
            chunks.append(records.values.take(wanted).fill_null(nothing))
        starts.append(block + 1)
        widths.append(counts)
    cells = [pd.array(pa.chunked_array(chunks, nothing.type), "str") for chunks in columns]
    frame = pd.DataFrame(dict(enumerate(cells)), index=np.concatenate(starts), copy=False)
    return frame, np.concatenate(widths)


def too_many_fields(text: Text, row: int) -> InputError:
    return text.error(
        row,
        f"{excerpt(text.line(row))} has more fields than the other rows. Put quotes around a "
        "label that holds the separator.",
        *RAGGED_FORMATS,
    )


def _records(
    text: Text, rows: np.ndarray, separator: str
) -> Iterator[tuple[np.ndarray, pa.ListArray]]:
    """Block by block, the rows on which records start and their trimmed, unquoted fields."""
    has_quotes, has_notes = b'"' in text.data, separator == BLANKS and b"#" in text.data
    last = -1
    for start in range(0, len(rows), _BLOCK_ROWS):
        block = rows[start : start + _BLOCK_ROWS]
        if not len(block := block[block > last]):
            continue
        unbroken = block[-1] - block[0] + 1 == len(block)
        lines = text.lines.slice(block[0], len(block)) if unbroken else text.lines.take(block)
        if has_notes and text.data.find(b"#", *text.offsets[[block[0], block[-1] + 1]]) >= 0:
            lines = pc.replace_substring_regex(lines, r'^([^"]*?\S)\s+#\s.*', r"\1")
        if separator == BLANKS:
            records = pc.ascii_split_whitespace(pc.utf8_trim_whitespace(lines))
        else:
            records = pc.split_pattern(lines, separator)
            values = pc.utf8_trim_whitespace(records.values)
            records = pa.ListArray.from_arrays(records.offsets, values)
        if has_quotes:
            block, records, last = _unquoted(text, block, records, separator)
        yield block, records


def _unquoted(
    text: Text, rows: np.ndarray, records: pa.ListArray, separator: str
) -> tuple[np.ndarray, pa.ListArray, int]:
    """Only lines whose quotes hold a separator or a line end need the CSV parser."""
    values, widths = records.values, np.diff(records.offsets.to_numpy())
    inner = pc.replace_substring(pc.utf8_slice_codeunits(values, 1, -1), '""', '"')
    odd = pc.bit_wise_and(pc.count_substring(values, '"'), 1).cast(pa.bool_())
    cut = records.value_parent_indices().filter(pc.and_(pc.starts_with(values, '"'), odd))
    values = pc.if_else(pc.match_substring_regex(values, '^"(?:[^"]|"")*"$'), inner, values)
    records = pa.ListArray.from_arrays(records.offsets, values)
    # A quote that opens in one complete row, with another below it, is a stray one.
    complete = widths == np.bincount(widths).argmax()
    stray = complete & np.append(complete[1:], True) & (widths > 2) & (text.data[:1] != b'"')
    source, last = np.arange(len(rows)), -1
    parsed: list[list[str]] = []
    for index in np.unique(cut):
        if rows[index] > last and not (stray[index] and separator == "\t"):
            fields, last = _parse(text, rows[index], separator, stray[index])
            source[index] = len(rows) + len(parsed)
            source[index + 1 : np.searchsorted(rows, last, "right")] = -1
            parsed.append(fields)
    records = pa.concat_arrays([records, pa.array(parsed, records.type)])
    return rows[source >= 0], records.take(source[source >= 0]), last


def _parse(text: Text, row: int, separator: str, one_line: bool) -> tuple[list[str], int]:
    """The fields of the record that starts on this row, and its last row."""
    lines = (text.line(each) + "\n" for each in range(row, row + 1 if one_line else len(text)))
    if separator == BLANKS:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        fields = next(reader)
    except csv.Error:
        fields = ["\n"]
    written = "\n".join(map(text.line, range(row, row + reader.line_num)))
    quoted = ['"' + field.replace('"', '""') + '"' in written for field in fields]
    if any("\n" in field and not whole for field, whole in zip(fields, quoted, strict=True)):
        raise text.error(
            row,
            f"a quote in {excerpt(text.line(row))} is never closed. Close it, or write a quote "
            'inside a quoted field as "".',
        )
    fields = [each if whole else each.strip() for each, whole in zip(fields, quoted, strict=True)]
    return fields, row + reader.line_num - 1
