"""What formats share that state their size first and then call nodes by number."""

import re

import numpy as np
import pandas as pd

from tasks.io.cells import Cells
from tasks.io.fields import BLANKS, split_columns
from tasks.io.limits import check_size
from tasks.io.text import Text, excerpt


def whole_numbers(text: Text, row: int, words: list[str], least: int, example: str) -> list[int]:
    """The numbers on a header line, which should look like `example`."""
    if len(words) < least or not all(re.fullmatch("[0-9]{1,30}", word) for word in words):
        raise text.error(
            row,
            f"expected {example}, but found {excerpt(text.line(row))}. If the file has another "
            "format, name it with --format (edges for an edge list).",
        )
    return [int(word) for word in words]


def stated_size(text: Text, row: int, words: list[str], least: int, example: str) -> list[int]:
    """`whole_numbers` within the limits: the first counts nodes, and the last one needed links."""
    numbers = whole_numbers(text, row, words, least, example)
    check_size(text.place(row), nodes=numbers[0], links=numbers[least - 1])
    return numbers


def numbered_nodes(count: int, first: int = 1) -> pd.DataFrame:
    return pd.DataFrame(index=pd.Index(np.arange(first, first + count)).astype("str"))


def named_cells(text: Text, rows: np.ndarray, names: list[str]) -> Cells:
    """The first fields of some lines, split at blanks, without last columns that are all empty."""
    frame, widths = split_columns(text, rows, BLANKS, len(names))
    used = max(widths.max(initial=0), names.index("target") + 1)
    return Cells(text.origin, frame.set_axis(names, axis="columns").iloc[:, :used])


def node_positions(cells: Cells, name: str, count: int, first: int = 1) -> np.ndarray:
    """A column of node numbers as positions from 0."""
    column = cells.filled(name)
    positions = column.where(column.str.fullmatch("[0-9]{1,18}"), "-1").astype("int64[pyarrow]")
    found = positions.to_numpy(np.int64) - first
    wrong = (found < 0) | (found >= count)
    if wrong.any():
        row = int(np.argmax(wrong))
        raise cells.error(
            row,
            f"{excerpt(column.iloc[row])} is not a node number from {first} to "
            f"{first + count - 1}. Correct it, or the header's count of nodes.",
        )
    return found


def with_positions(cells: Cells, count: int, first: int = 1) -> Cells:
    ends = {end: node_positions(cells, end, count, first) for end in ("source", "target")}
    return Cells(cells.origin, cells.rows.assign(**ends))


def check_count(text: Text, stated: int, found: int, what: str = "links") -> None:
    if stated != found:
        cause = "is cut off" if found < stated else "has lines added"
        raise text.error(
            len(text) - 1,
            f"the file ends after {found:,} {what}, but its header states {stated:,}. It {cause} "
            "or has another format: get it again, correct the header, or name its --format.",
        )
