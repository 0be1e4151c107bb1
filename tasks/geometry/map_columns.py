"""The columns of a map file, checked: labels, points and constants."""

import os
from typing import Any

import numpy as np
import pandas as pd

from tasks.io.read import Cells, fold, frame_cells, read_cells
from tasks.support.errors import InputError

# Past this, the hyperbolic sines in a distance overflow.
LARGEST_RADIUS = 300


def cells_of(table: Any, role: str, **options: Any) -> Cells:
    """A DataFrame, or a file read with these options of `read_cells`."""
    if isinstance(table, pd.DataFrame):
        return frame_cells("The DataFrame", table)
    if not isinstance(table, str | os.PathLike):
        raise InputError(
            f"Cannot read {role} from this {type(table).__name__}. Check the order of the "
            "arguments, or give a file or a DataFrame."
        )
    return read_cells(os.fspath(table), **options)


def indexed_by_node(table: Any, role: str) -> pd.DataFrame:
    """A DataFrame whose labels are in its column `node`, in any letter case, or in its index."""
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"Cannot read {role} from this {type(table).__name__}. Give a DataFrame.")
    if named := [name for name in table if fold(str(name)) == "node"]:
        table = table.set_index(named[0])
    elif table.index.name is None and pd.api.types.is_integer_dtype(table.index):
        raise InputError(
            f"The rows of {role} have no column 'node', and their index may be only row numbers. "
            "Say where the labels are: table.set_index(COLUMN), or table.rename_axis('node')."
        )
    if table.index.has_duplicates:
        twice = table.index[table.index.duplicated()][0]
        raise InputError(f"There are several rows of {role} for {twice!r}. Keep only one.")
    return table


def column_among(cells: Cells, *names: str) -> str | None:
    """The first of these columns that the table has, in any letter case."""
    present = {fold(name): name for name in cells.rows}
    return next((present[fold(name)] for name in names if fold(name) in present), None)


def read_labels(cells: Cells, name: str) -> pd.Index:
    labels = pd.Index(cells.filled(name)).rename(None)
    if labels.has_duplicates:
        row = int(np.argmax(labels.duplicated()))
        raise cells.error(row, f"the node {labels[row]!r} has a second row. Keep only one.")
    return labels


def read_points(
    cells: Cells, radial: str, angular: list[str], largest: float = LARGEST_RADIUS
) -> tuple[np.ndarray, np.ndarray]:
    """Radii, and the angles of one column or the unit vectors of several; NaN if unplaced."""
    values = np.column_stack([cells.numbers(name) for name in (radial, *angular)])
    r, empty = values[:, 0].copy(), np.isnan(values)
    length = np.linalg.norm(values[:, 1:], axis=1)
    every = "both coordinates or, if it is unplaced, neither"
    if len(angular) > 1:
        every = "all coordinates or, if it is unplaced, none"
    for wrong, message in [
        (empty.any(axis=1) != empty.all(axis=1), f"Give {every}."),
        (np.isinf(values).any(axis=1), "Coordinates must be finite."),
        (r < 0, f"{radial} cannot be negative."),
        (r > largest, f"A radius at curvature -1 is at most {largest}; is this a hidden degree?"),
        ((length == 0) & (len(angular) > 1), "A direction cannot be all zeros."),
    ]:
        if wrong.any():
            row = int(np.argmax(wrong))
            point = ", ".join(f"{each:g}" for each in values[row])
            raise cells.error(row, f"the node lies at ({point}). {message}")
    if len(angular) == 1:
        return r, values[:, 1].copy()
    # Unit vectors stay as they are, to the last digit.
    return r, values[:, 1:] / np.where(np.abs(length - 1) < 1e-12, 1, length)[:, None]


def read_numbering(cells: Cells, name: str, placed: np.ndarray, most: int) -> np.ndarray | None:
    """A column of whole numbers from 0 to `most`, if the table has it; -1 for unplaced nodes."""
    if (column := column_among(cells, name)) is None:
        return None
    values = cells.numbers(column)
    wrong = placed & ~((values == np.floor(values)) & (values >= 0) & (values <= most))
    if wrong.any():
        row = int(np.argmax(wrong))
        raise cells.error(row, f"{name} is {values[row]:g}. Give a whole number from 0 to {most}.")
    return np.where(placed, values, -1).astype(np.int64)


def read_constant(cells: Cells, name: str, low: float = -np.inf, below: float = np.inf) -> float:
    """The one value of a parameter's column, or NaN if it is empty."""
    values = cells.numbers(cells.name_of(name))
    differs = ~np.isclose(values, values[0], rtol=0, atol=0, equal_nan=True)
    if differs.any():
        row = int(np.argmax(differs))
        raise cells.error(
            row,
            f"{name} is {values[row]:g} here and {values[0]:g} in the first row. A map has one "
            "value: the file may be cut off, or hold rows of two maps.",
        )
    if values[0] < low or values[0] >= below:
        raise cells.error(0, f"{name} is {values[0]:g}, outside [{low:g}, {below:g}). Correct it.")
    return float(values[0])


def require_rows(cells: Cells) -> None:
    if cells.rows.empty:
        raise InputError(f"{cells.origin} has no nodes. Make a map with 'geodesica embed'.")
