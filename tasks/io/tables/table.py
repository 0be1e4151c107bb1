"""Reading a table as users really save it: any separator, title rows, comments or no header."""

import io
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from tasks.io.options import DoubtError
from tasks.io.table_files import without_escapes
from tasks.io.tables.cells import NUMBER, Cells, distinct_names, frame_cells, looks_numeric
from tasks.io.tables.files import File, check_size, read_file, reading_as, within_memory
from tasks.io.tables.header import end_pairs, find_header
from tasks.io.tables.text import (
    BLANKS,
    RAGGED_FORMATS,
    Text,
    split_columns,
    split_ragged,
    text_of,
    too_many_fields,
)
from tasks.support.errors import excerpt

# A comment such as `# flow network` describes the file, and names no columns.
_PROSE_WORDS = {"graph", "network", "list", "edges", "links", "weighted", "directed", "undirected"}
_PROSE_WORDS |= {"unweighted", "sym", "asym", "bip"}
SEPARATORS = {"tab": "\t", "comma": ",", "semicolon": ";", "bar": "|", "space": BLANKS}
SEPARATOR_NAMES = {mark: name for name, mark in SEPARATORS.items()}
NO_SEPARATOR = "\x1f"
"""For a table of one column: a control character that text does not hold."""

_SAMPLE_LINES = 200
_SEARCHED_LINES = 100_000
# Nothing but separators, a ruled line, a Markdown fence, or Excel's `sep=;`.
_FILLER = r'(?:[\s,;|\x{A0}]|"")*$|[-=+|: ]*[-=]{3}[-=+|: ]*\s*$|```\w*\s*$|"?sep=.?"?\s*$'
_QUOTED = re.compile(r'(?<![^\s,;|])"(?:[^"\t]|"")*+"')
_TWO_NUMBERS = re.compile(r"\s*\d+ +\d+(\s|$)|\s*[^\s,]+ +[^\s,]+ +[\d.]+,[\d.,]+\s*$")


@dataclass(frozen=True)
class Layout:
    rows: np.ndarray
    separator: str
    opening_comments: list[str]
    notes: tuple[str, ...]
    remarks: tuple[str, ...]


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
        # The header recurs where files were joined end to end.
        again = (rows.iloc[:, : len(names[:3])] == names[:3]).all(axis="columns").to_numpy()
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


def find_layout(text: Text, separator: str | None = None, *, ragged: bool = False) -> Layout:
    filler = text.matching(_FILLER, starts=',;|"-=+`s\xa0')
    comments = text.matching('[#%]|"# ', starts='#%"')
    rows = np.flatnonzero(~filler & ~comments)
    marked = comments.any() and text.matching(r'[#%][^\s#%]|"# ', starts='#%"')
    tagged = np.flatnonzero(marked)
    sample = _sample(text, rows if len(rows) else tagged) or [""]
    separator = separator or _find_separator(sample, text.origin)
    # Later lines win a tie, as titles come first.
    width = Counter(len(_fields(line, separator)) for line in sample[::-1]).most_common(1)[0][0]
    top = rows[0] if len(rows) else -1
    fits = [
        row
        for row in tagged.tolist()
        if (row > top if ragged else len(_fields(text.line(row), separator)) == width)
    ]
    remarks: tuple[str, ...] = ()
    if fits and _marks_start_labels(text, fits, rows, separator):
        comments[fits] = False
        rows = np.flatnonzero(~filler & ~comments)
    elif inside := [row for row in fits if row > top]:
        remarks = (
            f"Skipped as comments the rows such as {excerpt(text.line(inside[0]))} "
            f"({len(inside):,}); if a label starts that way, put it in quotes.",
        )
    if not len(rows):
        raise text.error(0, "the file has only comments and empty rows. Export it again.")
    opening = [text.line(row) for row in np.flatnonzero(comments[: rows[0]]).tolist()]
    notes = [f"separator: {SEPARATOR_NAMES.get(separator, 'none')}"]
    if comments.any():
        notes.append(f"comment lines skipped: {comments.sum():,}")
    return Layout(rows, separator, opening, tuple(notes), remarks)


def _sample(text: Text, rows: np.ndarray) -> list[str]:
    rest = rows[_SAMPLE_LINES:]
    chosen = [*rows[:_SAMPLE_LINES], *rest[:: len(rest) // _SAMPLE_LINES + 1]]
    return [text.line(row) for row in chosen]


def _fields(line: str, separator: str) -> list[str]:
    """Roughly, for judging a sample."""
    bare = _QUOTED.sub("q", line)
    if separator == BLANKS:
        return re.split(r"\s#\s", bare)[0].split()
    return [field.strip() for field in bare.split(separator)]


def _marks_start_labels(text: Text, fits: list[int], rows: np.ndarray, separator: str) -> bool:
    """Whether rows like `#python,java` are links of hashtags, and not commented out."""
    tagged = {row: _fields(text.line(row), separator) for row in fits[:_SAMPLE_LINES]}
    plain = [_fields(line, separator) for line in _sample(text, rows)]
    if not plain or any(re.match(r"[#%]\w", "".join(f[1:2])) for f in [*tagged.values(), *plain]):
        return True
    if any(text.line(row).startswith('"') for row in tagged if row > rows[0]):
        return True

    if all(fields[0].isdecimal() for fields in plain[1:] or plain):
        return False
    fields = split_ragged(text, rows[:_SEARCHED_LINES], separator)
    known, doubtful = set(fields["value"].unique()), None
    for row, (first, *others) in tagged.items():
        if first[1:] not in known:
            if known & set(others[:1]) or (row > rows[0] and separator != BLANKS):
                return True
            doubtful = doubtful or (row if row > rows[0] else None)
    if doubtful:
        raise text.error(
            doubtful,
            f"{excerpt(text.line(doubtful))} could be a comment or a row. Put a space after the "
            "mark of a comment, or quotes around a label.",
        )
    return False


def _find_separator(lines: list[str], origin: str) -> str:
    """The separator that most of the sampled lines agree on."""
    bare = [_QUOTED.sub("q", line) for line in lines]
    reach = {mark: sum(mark in line.strip(" ") for line in bare) for mark in "\t,;|"}
    widest, blanks = max(reach.values()), sum(len(line.split()) > 1 for line in bare)
    # A few lines with a mark are a title or labels, unless the rest cannot be split at all.
    if 2 * widest < len(bare) and (blanks > widest or not widest):
        return BLANKS if 2 * blanks >= len(bare) else NO_SEPARATOR
    marks = [mark for mark, count in reach.items() if count == widest]
    if "\t" in marks:
        uneven = len({line.count("\t") for line in bare}) > 1
        padded = any(re.match(r"[^\t]+\t\t", line) for line in bare)
        aligned = padded and uneven and len({len(line.split()) for line in bare}) == 1
        numbers = len(bare) > 1 and all(re.match(r"\s*\d+\s+\d+(\s|$)", line) for line in bare[1:])
        mixed = widest < len(bare) or any(map(_TWO_NUMBERS.match, bare)) or (padded and uneven)
        return BLANKS if aligned or (numbers and mixed) else "\t"
    if all(_TWO_NUMBERS.match(line) for line in bare if marks[0] in line):
        return BLANKS

    def merit(mark: str) -> tuple[bool, bool, bool]:
        """It splits evenly, leaves no rival in the ends, and is not the comma of `Doe, J.`"""
        ends = slice(-1 if mark == "|" else 2)  # Bars also stand in labels: `sp|P04637|P53`.
        rivals = set(marks) - {mark}
        clean = not any(rivals & set("".join(line.split(mark)[ends])) for line in bare)
        punctuates = mark == "," and not any(re.search(",[^ ]", line) for line in bare)
        return len({line.count(mark) for line in bare}) == 1, clean, not punctuates

    best = [mark for mark in marks if merit(mark) == max(map(merit, marks))]
    if len(best) > 1:
        names = [SEPARATOR_NAMES[mark] for mark in best]
        raise DoubtError(
            f"{origin}: the fields could be separated by {' or '.join(names)}. Add a header row, "
            "or put the fields in quotes.",
            *({"separator": name} for name in names),
        )
    return best[0]
