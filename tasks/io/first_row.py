"""An edge list's first row, where no name shows it to be a header: is it a link at all?"""

import re
from dataclasses import replace

import numpy as np

from tasks.io.cells import Cells
from tasks.io.labels import number_labels
from tasks.io.text import excerpt

_LONE_LINKS_ARE_RARE = 0.05
_FEWEST_COUNTED_LINKS = 10


def settle_first_row(cells: Cells, ends: tuple[str, str]) -> Cells:
    """Drop a row of counts or of names, or voice the doubt, in a table that seems headless."""
    first = [cells.rows[end].iloc[0] for end in ends]
    row = f"Line {cells.rows.index[0]} ({excerpt(first[0])}, {excerpt(first[1])})"
    if _counts_the_rest(cells, ends, first):
        meaning = "the numbers of nodes and links"
    elif len(cells.rows) < 3 or any(_is_node(cell, cells, ends) for cell in first):
        return cells
    elif all(map(_is_word, first)) and _share_of_lone_links(cells, ends) < _LONE_LINKS_ARE_RARE:
        meaning = "a header, as its words occur nowhere else"
    else:
        remark = f"{row} was read as a link; if it names the columns, add --header."
        return replace(cells, remarks=(*cells.remarks, remark))
    remark = f"{row} was read as {meaning}; if it is a link, add --no-header."
    return replace(cells, rows=cells.rows.iloc[1:], remarks=(*cells.remarks, remark))


def _counts_the_rest(cells: Cells, ends: tuple[str, str], first: list[str]) -> bool:
    """Whether the row is `nodes links`, above that many links among nodes numbered up to that."""
    links = len(cells.rows) - 1
    if links < _FEWEST_COUNTED_LINKS or first[1] != str(links):
        return False
    if not all(cells.rows[end].str.fullmatch("[0-9]{1,18}").all() for end in ends):
        return False
    largest = max(cells.rows[end].iloc[1:].astype("int64").max() for end in ends)
    return bool(largest < links and int(first[0]) in (largest, largest + 1))


def _is_node(cell: str, cells: Cells, ends: tuple[str, str]) -> bool:
    return cell.isdecimal() or any((cells.rows[end].iloc[1:] == cell).any() for end in ends)


def _is_word(cell: str) -> bool:
    return re.search("[a-z]{3}", cell) is not None and not cell[-1].isdigit()


def _share_of_lone_links(cells: Cells, ends: tuple[str, str]) -> float:
    """How often a row touches no other, which is the chance that a first link would not."""
    nodes, _ = number_labels(*(cells.rows[end] for end in ends))
    return float((np.bincount(nodes) == 1)[nodes].reshape(2, -1).all(axis=0).mean())
