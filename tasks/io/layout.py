"""Which lines of a text table are data, and what separates their fields."""

import re
from dataclasses import dataclass

import numpy as np

from tasks.io.fields import BLANKS
from tasks.io.separator import find_separator, usual_width, width_of
from tasks.io.text import Text

_SAMPLE_LINES = 200
# Nothing but separators, a ruled line, a Markdown fence, or Excel's `sep=;`.
_FILLER = r'(?:[\s,;|\x{A0}]|"")*$|[-=+|: ]*[-=]{3}[-=+|: ]*\s*$|```\w*\s*$|"?sep=.?"?\s*$'


@dataclass(frozen=True)
class Layout:
    rows: np.ndarray
    separator: str
    most_fields: int
    opening_comments: list[str]
    comment_count: int


def find_layout(text: Text, separator: str | None) -> Layout:
    filler = text.matching(_FILLER, starts=',;|"-=+`s\xa0')
    comments = text.matching('[#%]|"# ', starts='#%"')
    rows = np.flatnonzero(~filler & ~comments)
    tagged = np.flatnonzero(text.matching(r'[#%][^\s#%]|"# ', starts='#%"'))
    if not len(rows) and not len(tagged):
        raise text.error(0, "the file has only comments and empty rows. Export it again.")
    sample = _sample(text, rows if len(rows) else tagged)
    separator = separator or find_separator(sample, text.origin)
    if len(tagged):
        width = usual_width(sample, separator)
        fits = [row for row in tagged.tolist() if width_of(text.line(row), separator) == width]
        if fits and _marks_start_labels(text, fits, rows, separator):
            comments[fits] = False
            rows = np.flatnonzero(~filler & ~comments)
    if not len(rows):
        raise text.error(0, "the file has only comments and empty rows. Export it again.")
    opening = [text.line(row) for row in np.flatnonzero(comments[: rows[0]]).tolist()]
    most = max(width_of(line, separator) for line in _sample(text, rows))
    return Layout(rows, separator, most, opening, int(comments.sum()))


def _sample(text: Text, rows: np.ndarray) -> list[str]:
    rest = rows[_SAMPLE_LINES:]
    chosen = [*rows[:_SAMPLE_LINES], *rest[:: len(rest) // _SAMPLE_LINES + 1]]
    return [text.line(row) for row in chosen]


def _marks_start_labels(text: Text, fits: list[int], rows: np.ndarray, separator: str) -> bool:
    """Whether rows like `#python,#java` are links between hashtags, and not commented out."""
    mark = r" \t" if separator == BLANKS else re.escape(separator)
    lines = [text.line(row).strip() for row in fits[:_SAMPLE_LINES]]
    plain = _sample(text, rows)
    tagged_second = re.compile(rf"[^{mark}]+[{mark}]\s*[#%]\w")
    if not plain or any(map(tagged_second.match, lines + plain)):
        return True
    inside = [line for row, line in zip(fits, lines, strict=False) if row > rows[0]]
    if any(line.startswith('"') for line in inside):
        return True
    if separator == BLANKS or all(line.lstrip()[:1].isdigit() for line in plain[1:] or "x"):
        return False
    known = {cell.strip() for line in plain for cell in line.split(separator)}
    return any(line[1:].split(separator)[0].strip() not in known for line in inside)
