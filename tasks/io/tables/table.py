"""Reading a table as users really save it: any separator, title rows, comments or no header."""

import io
import re
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from tasks.io.table_files import without_escapes
from tasks.io.tables.cells import NUMBER, Cells, frame_cells, looks_numeric
from tasks.io.tables.files import File, check_size, read_file, reading_as, within_memory
from tasks.io.tables.header import find_header
from tasks.io.tables.layout import NO_SEPARATOR, Layout, find_layout
from tasks.io.tables.names import distinct_names, end_pairs
from tasks.io.tables.text import (
    BLANKS,
    RAGGED_FORMATS,
    Text,
    split_columns,
    text_of,
    too_many_fields,
)
from tasks.support.errors import excerpt

# A comment such as `# flow network` describes the file, and names no columns.
_PROSE_WORDS = {"graph", "network", "list", "edges", "links", "weighted", "directed", "undirected"}
_PROSE_WORDS |= {"unweighted", "sym", "asym", "bip"}


def read_cells(
    path: str | Path,
    *,
    expected: Collection[str] = (),
    header: bool | None = True,
    subject: str = "",
) -> Cells:
    """A text table, a workbook or Parquet. A row that has the `expected` names is the header.

    With `header=None` one is looked for; without one, columns are called "1", "2" and so on.
    The `subject`, which is "nodes", "pairs" or "genes", finds its sheet among several.
    """
    with within_memory(path):
        return file_cells(read_file(path, subject=subject), expected, header)


def file_cells(file: File, expected: Collection[str] = (), header: bool | None = None) -> Cells:
    if file.kind != "Parquet":
        return text_cells(text := text_of(file), find_layout(text), expected, header)
    import pyarrow.parquet as parquet

    with reading_as(file.origin, "Parquet"):
        table = parquet.ParquetFile(io.BytesIO(file.data))
        check_size(file.origin, links=table.metadata.num_rows)
        return frame_cells(file.origin, table.read().to_pandas())


def text_cells(text: Text, layout: Layout, expected: Collection[str], header: bool | None) -> Cells:
    rows, widths = split_columns(text, layout.rows, layout.separator)
    if layout.separator in (",", "\t", NO_SEPARATOR) and b"'" in text.data:
        rows = rows.apply(without_escapes)
    while rows.shape[1] > 1 and rows.iloc[0, 0] == "" and (rows[0] == "").all():
        rows, widths = rows.iloc[:, 1:].rename(columns=lambda place: place - 1), widths - 1
    titles, has_header = find_header(rows, widths, expected, header)
    remarks = list(layout.remarks)
    if titles:
        remarks.append(f"Skipped the title above line {rows.index[titles]}.")
    rows, widths = rows.iloc[titles:], widths[titles:]
    if has_header:
        note, names = f"header: line {rows.index[0]}", rows.iloc[0].tolist()[: widths[0]]
        again = _repeats_of(names, rows)
        if (repeats := again.sum() - 1) > 0:
            remarks.append(f"Skipped repeats of the header ({repeats:,}).")
        keep = ~again if repeats > 0 else slice(1, None)
        rows, widths = rows[keep], widths[keep]
        if len(rows) and (widths == len(names) + 1).all() and _names_rows(rows, names):
            names = ["", *names]  # R leaves its column of row names out of the header.
    else:
        usual = int(np.bincount(widths[:: len(widths) // 10**5 + 1]).argmax())
        optional_third = usual == 2 and widths.max() == 3 and looks_numeric(rows[2][widths == 3])
        names = _names_in_comment(layout, usual + optional_third)
        has_header = any(names)
        if has_header and not end_pairs(names):
            comment = excerpt(layout.opening_comments[-1])
            remarks.append(f"Took the comment {comment} as the header.")
        note = "header: the last comment line" if has_header else "header: none"
    _check_widths(text, rows, widths, len(names), layout.separator)
    while len(names) > 2 and not names[-1] and (rows[len(names) - 1] == "").all():
        names = names[:-1]
    rows = rows.iloc[:, : len(names)].set_axis(distinct_names(names), axis="columns")
    return Cells(text.origin, rows, "line", has_header, (*layout.notes, note), tuple(remarks))


def _repeats_of(names: list[str], rows: pd.DataFrame) -> np.ndarray:
    """The header recurs where files were joined end to end."""
    again = np.ones(len(rows), bool)
    for place, name in enumerate(names):
        if again.sum() > 1:
            again &= (rows[place] == name).to_numpy()
    return again


def _names_rows(rows: pd.DataFrame, names: list[str]) -> bool:
    grid = len(names) > 1 and all(looks_numeric(rows[place]) for place in (1, 2, len(names)))
    return rows[0].is_unique and (grid or bool(rows[0].str.isdecimal().all()))


def _names_in_comment(layout: Layout, width: int) -> list[str]:
    line = "".join(layout.opening_comments[-1:]).strip().lstrip("#%").lstrip(" ")
    if not _PROSE_WORDS & set(line.lower().split(" ")) or end_pairs(line.split()):
        for names in ([name.strip() for name in line.split(layout.separator)], line.split()):
            if len(names) == width and not any(re.fullmatch(f"{NUMBER}|.*:", n) for n in names):
                return names
    return [""] * width


def _check_widths(
    text: Text, rows: pd.DataFrame, widths: np.ndarray, width: int, separator: str
) -> None:
    if (widths > width).any() and (surplus := (rows.iloc[:, width:] != "").any(axis=1)).any():
        raise too_many_fields(text, surplus.idxmax() - 1)
    if not len(short := rows.index[widths < width]):
        return
    cut_off = text.ends_abruptly and short[0] == len(text)
    # Between blanks an empty field cannot be seen, so only a last weight may be left out.
    last_is_optional = width == 3 and looks_numeric(rows[2].head(1000)) and widths.min() == 2
    counts_first = len(short) == 1 and short[0] == rows.index[0] and len(rows) > 3
    if cut_off or (separator == BLANKS and (counts_first or not last_is_optional)):
        raise text.error(
            short[0] - 1,
            f"{excerpt(text.line(short[0] - 1))} has fewer fields than the {width} of the other "
            "rows. The file may be cut off. Complete or remove the line, or put quotes around "
            "labels with spaces.",
            *RAGGED_FORMATS,
        )
