"""Reading a table as users really save it: any separator, title rows, comments or no header."""

import io
import re
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from tasks.io.cells import NUMBER, Cells, looks_numeric
from tasks.io.column_names import distinct_names, end_pairs
from tasks.io.fields import BLANKS, split_columns, too_many_fields
from tasks.io.header import find_header
from tasks.io.layout import Layout, find_layout
from tasks.io.limits import check_size
from tasks.io.separator import NO_SEPARATOR, SEPARATOR_NAMES
from tasks.io.table_files import without_escapes
from tasks.io.text import PARQUET_MARK, Text, excerpt, read_bytes
from tasks.support.errors import InputError

# A comment such as `# flow network` describes the file, and names no columns.
_PROSE_WORDS = {"graph", "network", "list", "edges", "links", "weighted", "directed", "undirected"}


def read_table(path: str | Path, *, header: bool | None = True) -> pd.DataFrame:
    """A text or Parquet table with every cell as text, indexed by line number.

    With `header=None` a header is looked for; without one, columns are called "1", "2" and so on.
    """
    return read_cells(path, header=header).rows.astype("str").fillna("")


def read_cells(
    path: str | Path, *, expected: Collection[str] = (), header: bool | None = True
) -> Cells:
    """As `read_table`, but as `Cells`, which parse numbers and word errors with their place."""
    data = read_bytes(path)
    if data.startswith(PARQUET_MARK):
        return parquet_cells(str(path), data)
    text = Text.of(str(path), data)
    return text_cells(text, find_layout(text, None), expected, header)


def parquet_cells(origin: str, data: bytes) -> Cells:
    import pyarrow.parquet as parquet

    try:
        file = parquet.ParquetFile(io.BytesIO(data))
        check_size(origin, links=file.metadata.num_rows)
        return frame_cells(origin, file.read().to_pandas())
    except (pa.ArrowException, OSError) as error:
        raise InputError(
            f"{origin}: the Parquet file is cut off or damaged ({error}). Export it again."
        ) from error


def frame_cells(origin: str, frame: pd.DataFrame) -> Cells:
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    rows = frame.set_axis(distinct_names(map(str, frame.columns)), axis="columns")
    named = not isinstance(frame.columns, pd.RangeIndex)
    return Cells(origin, rows.set_axis(pd.RangeIndex(1, len(rows) + 1)), "row", named)


def text_cells(text: Text, layout: Layout, expected: Collection[str], header: bool | None) -> Cells:
    separator = layout.separator
    if layout.most_fields * len(layout.rows) > 4 * len(text.data) + 10**5:
        raise too_many_fields(text, int(np.argmax(np.diff(text.offsets))))
    # One spare column takes a weight that only some rows have.
    rows, widths = split_columns(
        text, layout.rows, separator, layout.most_fields + 1, refuse_more=True
    )
    if separator in (",", "\t", NO_SEPARATOR) and b"'" in text.data:
        rows = rows.apply(without_escapes)
    titles, has_header = find_header(rows, widths, expected, header)
    notes = [f"separator: {SEPARATOR_NAMES.get(separator, 'none')}"]
    notes += [f"comment lines skipped: {layout.comment_count:,}"] * bool(layout.comment_count)
    remarks = []
    if titles:
        remarks.append(f"Skipped the title above line {rows.index[titles]}.")
    rows, widths = rows.iloc[titles:], widths[titles:]
    if has_header:
        notes.append(f"header: line {rows.index[0]}")
        names = rows.iloc[0].tolist()[: widths[0]]
        keep = _below_header(rows, names)
        rows, widths = rows[keep], widths[keep]
        if len(rows) and (widths == len(names) + 1).all() and _counts_rows(rows[0]):
            names = ["", *names]  # R leaves its column of row numbers out of the header.
    else:
        usual = int(np.bincount(widths[:: len(widths) // 10**5 + 1]).argmax())
        optional_third = usual == 2 and widths.max() == 3 and looks_numeric(rows[2][widths == 3])
        names = _names_in_comment(layout, usual + optional_third)
        has_header = any(names)
        notes.append("header: the last comment line" if has_header else "header: none")
    _check_widths(text, rows, widths, len(names), separator)
    rows = rows.iloc[:, : len(names)].set_axis(distinct_names(names), axis="columns")
    return Cells(text.origin, rows, "line", has_header, tuple(notes), tuple(remarks))


def _below_header(rows: pd.DataFrame, names: list[str]) -> slice | np.ndarray:
    """The rows that are not the header, which recurs where files were joined end to end."""
    repeats = np.ones(len(rows), bool)
    for place, name in enumerate(names):
        repeats &= (rows[place] == name).to_numpy()
        if repeats.sum() == 1:
            return slice(1, None)
    return ~repeats


def _counts_rows(column: pd.Series) -> bool:
    return bool(column.str.isdecimal().all() and column.is_unique)


def _names_in_comment(layout: Layout, width: int) -> list[str]:
    line = "".join(layout.opening_comments[-1:]).strip().lstrip("#%")
    if _PROSE_WORDS & set(line.lower().split(" ")) and not end_pairs(line.split()):
        return [""] * width
    for names in (line.split(layout.separator), line.split()):
        names = [name.strip() for name in names]
        if len(names) == width and not any(re.fullmatch(f"{NUMBER}|.*:", name) for name in names):
            return names
    return [""] * width


def _check_widths(
    text: Text, rows: pd.DataFrame, widths: np.ndarray, width: int, separator: str
) -> None:
    if (widths > width).any() and (surplus := (rows.iloc[:, width:] != "").any(axis=1)).any():
        raise too_many_fields(text, surplus.idxmax() - 1)
    short = rows.index[widths < width]
    if not len(short):
        return
    cut_off = text.ends_abruptly and short[0] == len(text)
    # Between blanks an empty field cannot be seen, so only a last weight may be left out.
    last_is_optional = width == 3 and looks_numeric(rows[2].head(1000)) and widths.min() == 2
    counts_first = len(short) == 1 and short[0] == rows.index[0] and len(rows) > 3
    if cut_off or (separator == BLANKS and (counts_first or not last_is_optional)):
        raise text.error(
            short[0] - 1,
            f"{excerpt(text.line(short[0] - 1))} has fewer fields than the {width} of the other "
            "rows. The file may be cut off. Complete or remove the line, put quotes around labels "
            "with spaces or, if this is not a table, name its --format.",
        )
