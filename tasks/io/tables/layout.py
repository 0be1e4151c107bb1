"""Which lines of a text table are data, and what separates their fields."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from tasks.io.options import DoubtError
from tasks.io.tables.text import BLANKS, Text, split_ragged
from tasks.support.errors import excerpt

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
