"""Telling which character separates a table's fields."""

import re
from collections import Counter

from tasks.io.fields import BLANKS
from tasks.support.errors import InputError

SEPARATORS = {"tab": "\t", "comma": ",", "semicolon": ";", "bar": "|", "space": BLANKS}
SEPARATOR_NAMES = {mark: name for name, mark in SEPARATORS.items()}
NO_SEPARATOR = "\x1f"
"""For a table of one column: a control character that text does not hold."""

_QUOTED = re.compile(r'(?<![^\s,;|])"(?:[^"]|"")*+"')
_TWO_NUMBERS = re.compile(r"\s*\d+ +\d+(\s|$)")
_DECIMAL_COMMA_LAST = re.compile(r"\s*[^\s,]+ +[^\s,]+ +\d+,\d+\s*")


def width_of(line: str, separator: str) -> int:
    bare = _QUOTED.sub("q", line)
    if separator == BLANKS:
        return len(re.split(r"\s#\s", bare)[0].split())
    return bare.count(separator) + 1


def usual_width(lines: list[str], separator: str) -> int:
    """The commonest number of fields. Later lines win a tie, as titles come first."""
    return Counter(width_of(line, separator) for line in reversed(lines)).most_common(1)[0][0]


def find_separator(lines: list[str], origin: str) -> str:
    """The separator that most of the sampled lines agree on."""
    bare = [_QUOTED.sub("q", line) for line in lines]
    reach = {mark: sum(mark in line.strip(" ") for line in bare) for mark in "\t,;|"}
    widest = max(reach.values())
    blanks = sum(len(line.split()) > 1 for line in bare)
    # A few lines with a mark are a title or labels, unless the rest cannot be split at all.
    if 2 * widest < len(bare) and (blanks > widest or not widest):
        return BLANKS if 2 * blanks >= len(bare) else NO_SEPARATOR
    marks = [mark for mark, count in reach.items() if count == widest]
    if "\t" in marks:
        cells = [line.strip(" ").split("\t") for line in bare]
        padded = any(len(row) > 2 and row[0] and not row[1] for row in cells)
        uneven = len({len(row) for row in cells}) > 1
        numbers = all(re.match(r"\s*\d+\s+\d+(\s|$)", line) for line in bare[1:])
        mixed = widest < len(bare) or any(_TWO_NUMBERS.match(line) for line in bare)
        aligned = padded and uneven and len({len(line.split()) for line in bare}) == 1
        return BLANKS if aligned or (numbers and len(bare) > 1 and (mixed or padded)) else "\t"
    marked = [line for line in bare if marks[0] in line]
    if all(_TWO_NUMBERS.match(line) or _DECIMAL_COMMA_LAST.fullmatch(line) for line in marked):
        return BLANKS
    if len(marks) > 1:
        marks = _likeliest(marks, bare)
    if len(marks) > 1:
        names = " or ".join(SEPARATOR_NAMES[mark] for mark in marks)
        raise InputError(
            f"{origin}: the fields could be separated by {names}. Add a header row, put the "
            "fields in quotes, or choose with --separator."
        )
    return marks[0]


def _likeliest(marks: list[str], lines: list[str]) -> list[str]:
    """Prefer a mark that splits evenly, then one that leaves no rival in the first two fields.

    Last, a comma that a space always follows is punctuation, as in `Doe, J.;Roe, R.`
    """

    def merit(mark: str) -> tuple[bool, bool, bool]:
        rivals = set(marks) - {mark}
        # Bars also stand inside labels, as in `sp|P04637|P53_HUMAN`.
        fields = slice(-1) if mark == "|" else slice(2)
        clean = not any(rivals & set("".join(line.split(mark)[fields])) for line in lines)
        punctuates = mark == "," and not any(re.search(",[^ ]", line) for line in lines)
        return len({line.count(mark) for line in lines}) == 1, clean, not punctuates

    best = max(map(merit, marks))
    return [mark for mark in marks if merit(mark) == best]
