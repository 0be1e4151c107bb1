"""Splitting lines into fields. Arrow does the bulk; only awkward quoting is walked in Python."""

import re
from collections.abc import Iterator
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from tasks.io.text import Text, excerpt

BLANKS = " "
"""As a separator: any run of spaces and tabs."""

_BLOCK_ROWS = 2**16
_TEXT = pa.large_string()
_NOTHING = pa.scalar("", _TEXT)


def split_blocks(
    text: Text, rows: np.ndarray, separator: str
) -> Iterator[tuple[np.ndarray, pa.ListArray]]:
    """Block by block, the rows on which records start and their trimmed, unquoted fields."""
    has_quotes, has_notes = b'"' in text.data, separator == BLANKS and b"#" in text.data
    taken_up_to = -1
    for start in range(0, len(rows), _BLOCK_ROWS):
        block = rows[start : start + _BLOCK_ROWS]
        block = block[block > taken_up_to]
        if not len(block):
            continue
        unbroken = block[-1] - block[0] + 1 == len(block)
        lines = text.lines.slice(block[0], len(block)) if unbroken else text.lines.take(block)
        if has_notes and pc.any(pc.match_substring(lines, "#")).as_py():
            lines = pc.replace_substring_regex(lines, r'^([^"]*?\S)\s+#\s.*', r"\1")
        records = _split_plainly(lines, separator)
        if has_quotes:
            block, records, last = _unquote(text, block, records, separator)
            taken_up_to = max(taken_up_to, last)
        yield block, records


def split_ragged(text: Text, rows: np.ndarray, separator: str = BLANKS) -> pd.DataFrame:
    """Every field as a row, indexed by its line: its `value` and its `place` in the line."""
    parts = [pd.DataFrame({"value": pd.array([], "str"), "place": np.zeros(0, int)})]
    for block, records in split_blocks(text, rows, separator):
        owner = records.value_parent_indices().to_numpy()
        place = np.arange(len(owner)) - records.offsets.to_numpy()[owner]
        values = pd.array(records.values, "str")
        parts.append(pd.DataFrame({"value": values, "place": place}, index=block[owner] + 1))
    return pd.concat(parts)


def split_columns(
    text: Text, rows: np.ndarray, separator: str, width: int, *, refuse_more: bool = False
) -> tuple[pd.DataFrame, np.ndarray]:
    """The first `width` fields as columns, indexed by line, and each record's number of fields."""
    if (regular := _regular_columns(text, rows, separator, width)) is not None:
        return regular
    columns: list[list[pa.Array]] = [[] for _ in range(width)]
    starts, widths = [np.zeros(0, np.int64)], [np.zeros(0, np.int32)]
    for block, records in split_blocks(text, rows, separator):
        offsets = records.offsets.to_numpy()
        counts = np.diff(offsets)
        fewest, most = counts.min(), counts.max()
        if refuse_more and most > width:
            surplus = pc.list_slice(records, width)
            filled = pc.binary_length(surplus.flatten()).to_numpy() > 0
            if filled.any():
                row = block[surplus.value_parent_indices().to_numpy()[filled][0]]
                raise too_many_fields(text, row)
        for place, chunks in enumerate(columns):
            if place < fewest:
                chunks.append(records.values.take(offsets[:-1] + place))
            elif place < most:
                wanted = pa.array(offsets[:-1] + place, mask=counts <= place)
                chunks.append(records.values.take(wanted).fill_null(_NOTHING))
            else:
                chunks.append(_empty_cells().slice(0, len(block)))
        starts.append(block + 1)
        widths.append(counts)
    return _as_frame(columns, np.concatenate(starts)), np.concatenate(widths)


def too_many_fields(text: Text, row: int) -> Exception:
    return text.error(
        row,
        f"{excerpt(text.line(row))} has more fields than the other rows. Put quotes around a "
        "label that holds the separator or, if this is not a table, name its --format.",
    )


def _regular_columns(
    text: Text, rows: np.ndarray, separator: str, width: int
) -> tuple[pd.DataFrame, np.ndarray] | None:
    """`split_columns` at twice the speed, for many equal lines in a row with nothing to unquote."""
    if len(rows) <= _BLOCK_ROWS or rows[-1] - rows[0] + 1 != len(rows):
        return None
    start, stop = text.offsets[[rows[0], rows[-1] + 1]]
    awkward = b'"\t#' if separator == BLANKS else b'"'
    count = text.line(rows[0]).count(separator) + 1
    if count > width or any(text.data.find(mark, start, stop) >= 0 for mark in awkward):
        return None
    names = list(map(str, range(count)))
    try:
        table = csv.read_csv(
            pa.py_buffer(text.data)[start:stop],
            csv.ReadOptions(column_names=names, use_threads=False),
            csv.ParseOptions(delimiter=separator, quote_char=False),
            csv.ConvertOptions(column_types=dict.fromkeys(names, _TEXT), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    columns = table.columns
    blanks = set(b" \t\v\f") - set(separator.encode())
    if not text.data.isascii() or any(text.data.find(mark, start, stop) >= 0 for mark in blanks):
        columns = [pc.utf8_trim_whitespace(column) for column in columns]
    if separator == BLANKS and any(pc.any(pc.equal(each, _NOTHING)).as_py() for each in columns):
        return None
    empty = [_empty_cells()[: len(rows) - done] for done in range(0, len(rows), _BLOCK_ROWS)]
    chunks = [column.chunks for column in columns] + [empty] * (width - count)
    lines = pd.RangeIndex(rows[0] + 1, rows[-1] + 2)
    return _as_frame(chunks, lines), np.full(len(rows), count, np.int32)


def _as_frame(columns: list[list[pa.Array]], lines: np.ndarray | pd.Index) -> pd.DataFrame:
    cells = [pd.array(pa.chunked_array(chunks, _TEXT), "str") for chunks in columns]
    return pd.DataFrame(dict(enumerate(cells)), index=lines, copy=False)


@cache
def _empty_cells() -> pa.Array:
    return pa.repeat(_NOTHING, _BLOCK_ROWS)


def _split_plainly(lines: pa.Array, separator: str) -> pa.ListArray:
    if separator == BLANKS:
        return pc.ascii_split_whitespace(pc.utf8_trim_whitespace(lines))
    records = pc.split_pattern(lines, separator)
    return pa.ListArray.from_arrays(records.offsets, pc.utf8_trim_whitespace(records.values))


def _unquote(
    text: Text, rows: np.ndarray, records: pa.ListArray, separator: str
) -> tuple[np.ndarray, pa.ListArray, int]:
    """The records without quotes, and the last row that a quoted line break took up."""
    values = records.values
    opens = pc.starts_with(values, '"')
    closes = pc.and_(pc.ends_with(values, '"'), pc.equal(pc.count_substring(values, '"'), 2))
    values = pc.if_else(pc.and_(opens, closes), pc.ascii_trim(values, '"'), values)
    awkward = records.value_parent_indices().filter(pc.and_not(opens, closes))
    records = pa.ListArray.from_arrays(records.offsets, values)
    source, last = np.arange(len(rows)), -1
    walked: list[list[str]] = []
    for index in np.unique(awkward):
        if rows[index] > last:
            fields, breaks = _walk_record(text, rows[index], separator)
            source[index] = len(rows) + len(walked)
            walked.append(fields)
            last = rows[index] + breaks
            if breaks:
                source[index + 1 : np.searchsorted(rows, last, "right")] = -1
    if walked:
        records = pa.concat_arrays([records, pa.array(walked, records.type)])
        records = records.take(source[source >= 0])
    return rows[source >= 0], records, last


@cache
def _field_pattern(separator: str) -> re.Pattern[bytes]:
    if separator == BLANKS:
        pad, end, plain = "", r"[ \t]*+\n|[ \t]++", r"[^ \t\n]*+"
    else:
        mark = re.escape(separator)
        pad, end, plain = " *+", rf"\n|{mark}", rf"[^{mark}\n]*+"
    lead = r"[ \t]*+" if separator == BLANKS else pad
    return re.compile(rf'{lead}(?:"((?:[^"]++|"")*+)"{pad}|({plain}))({end})'.encode())


def _walk_record(text: Text, row: int, separator: str) -> tuple[list[str], int]:
    fields = []
    start = position = int(text.offsets[row])
    while match := _field_pattern(separator).match(text.data, position):
        quoted, plain, end = match.groups()
        if quoted is not None:
            fields.append(quoted.decode().replace('""', '"'))
        elif plain.startswith(b'"') and plain.count(b'"') % 2:
            raise text.error(
                row,
                f"the quote in {excerpt(plain.decode())} is never closed. Close it, or write a "
                'quote inside a quoted field as "".',
            )
        else:
            fields.append(plain.decode().strip())
        position = match.end()
        if end.endswith(b"\n"):
            break
    return fields, text.data.count(b"\n", start, position) - 1
