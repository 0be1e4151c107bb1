"""Finding a table's header below any title, or that it has none."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from tasks.io.cells import MISSING, NUMBER, looks_numeric
from tasks.io.column_names import (
    are_placeholders,
    end_pairs,
    fold,
    is_column_word,
    words_of,
)

_MOST_TITLE_ROWS = 20
_SAMPLE_ROWS = 200
_ENOUGH_FOR_A_PATTERN = 10
# Names stand out above codes in capitals, proper names, and labels that all hold a digit.
_UNLIKE_LABELS = ("[a-z]", "^[a-z]", r"^\D*$")
_SEARCHED_AT_ONCE = 2**18


def find_header(
    rows: pd.DataFrame, widths: np.ndarray, expected: Collection[str], header: bool | None
) -> tuple[int, bool]:
    """How many title rows come first, and whether the next row is a header.

    `expected` are column names that the caller will ask for; `header` overrides the guess.
    """
    top = rows.head(_MOST_TITLE_ROWS).to_numpy().tolist()
    if header is False:
        return 0, False
    wanted = {fold(name) for name in expected if not name.strip().isdecimal()}
    for place, cells in enumerate(top):
        named = bool(wanted) and wanted <= set(map(fold, cells))
        if (named and (place == 0 or len(wanted) > 1)) or _names_the_ends(rows, place, cells):
            if place == 0 or not any(
                _recurs(rows, above, top[above][:2]) for above in range(place)
            ):
                return place, True
            break
    usual = int(np.median(widths[:_SAMPLE_ROWS]))
    titles = 0
    while titles < len(top) - 1 and _is_title(rows, titles, top, widths[titles], usual):
        titles += 1
    named = bool(wanted) and wanted <= set(map(fold, top[titles]))
    if header or named:
        return titles, True
    unlike = _stands_out(rows, titles, top[titles]) or _holds_placeholders(
        rows, titles, top[titles]
    )
    return titles, unlike


def _holds_placeholders(rows: pd.DataFrame, place: int, cells: list[str]) -> bool:
    columns = [column for column, cell in enumerate(cells) if cell][:2]
    labels = rows.iloc[place + 1 : place + _SAMPLE_ROWS, columns].to_numpy().ravel()
    names = [cells[column] for column in columns]
    if len(names) < 2 or not len(labels):
        return False
    return are_placeholders(names, labels) and not _recurs(rows, place, names)


def _names_the_ends(rows: pd.DataFrame, place: int, cells: list[str]) -> bool:
    if place == 0 and {"source", "target"} <= set(map(fold, cells)):
        return True
    for pair in end_pairs(cells)[:1]:
        names = [cells[end] for end in pair]
        # Above `node3 node4`, the row `node1 node2` is a link like the others.
        others = rows.iloc[place + 1 : place + _SAMPLE_ROWS, pair[0]]
        stem = words_of(names[0])[:-1]
        alike = stem and any(words_of(cell)[:-1] == stem for cell in others if cell != names[0])
        return not alike and not _recurs(rows, place, names)
    return False


def _is_title(rows: pd.DataFrame, place: int, top: list[list[str]], width: int, usual: int) -> bool:
    filled = [cell for cell in top[place] if cell]
    if usual < 2 or any(map(_is_number, filled[:1])):
        return False
    # Of two rows of words above values, the upper one is a title.
    if len(filled) < 2 or _stands_out(rows, place + 1, top[place + 1]):
        return not _recurs(rows, place, filled[:2])
    # Between blanks, a header such as `Protein A Protein B` has too many fields to be used.
    split_names = is_column_word(filled[0]) and filled[0] in filled[1:]
    return width > usual and (split_names or _stands_out(rows, place, top[place]))


def _stands_out(rows: pd.DataFrame, place: int, cells: list[str]) -> bool:
    """Whether a row is unlike those below it, in the way that names are unlike values."""
    first = [cell for cell in cells if cell][:2]
    below = rows.iloc[place + 1 : place + _SAMPLE_ROWS]
    if first == ["0", "1"] and place == 0 and len(below):
        # What pandas calls columns that have no names.
        return not cells[0] or not below[0].str.fullmatch(NUMBER).any()
    if not first or any(map(_is_number, first)):
        return False
    return _reads_like_names(cells, first, below) and not _recurs(rows, place, first)


def _reads_like_names(cells: list[str], first: list[str], below: pd.DataFrame) -> bool:
    if all(map(is_column_word, first)):
        return True
    for column, cell in enumerate(cells[:_SAMPLE_ROWS]):
        is_word = cell.lower() not in MISSING and not re.match(r"[-+.]?\d|inf$", cell)
        if is_word and looks_numeric(below[column]):
            return True
    labels = below.iloc[:, :2].to_numpy().ravel()
    words = all(re.search("[a-z]{3}", cell) and not cell[-1].isdigit() for cell in first)
    return (
        len(below) >= _ENOUGH_FOR_A_PATTERN
        and words
        and any(
            all(re.search(pattern, cell) for cell in first)
            and not any(re.search(pattern, label) for label in labels)
            for pattern in _UNLIKE_LABELS
        )
    )


def _recurs(rows: pd.DataFrame, place: int, names: list[str]) -> bool:
    """Whether a name is also a value in another row; a repeat of the whole row does not count."""
    names = [name for name in names if name]
    own = rows.iloc[place].tolist()
    columns = sorted({*rows.columns[:2], *(own.index(name) for name in names)})
    for start in range(0, len(rows), _SEARCHED_AT_ONCE):
        part = rows.iloc[start : start + _SEARCHED_AT_ONCE]
        hits = np.logical_or.reduce([part[column] == name for column in columns for name in names])
        if hits.any() and any((part[column][hits] != own[column]).any() for column in columns):
            return True
    return False


def _is_number(cell: str) -> bool:
    return re.fullmatch(NUMBER, cell) is not None
