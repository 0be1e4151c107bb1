"""Adjacency matrices, one-mode and two-mode: in tables, and in MATLAB's and SciPy's files."""

import io
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from tasks.io.graphs.ends import ask, counts_rows, is_total
from tasks.io.graphs.listing import Listing, link_frame, numbers_from
from tasks.io.options import ReadOptions, formats
from tasks.io.tables.cells import Cells, are_missing, are_numbers, looks_numeric
from tasks.io.tables.files import File, check_size, choose_part, reading_as
from tasks.io.tables.header import end_pairs, row_name_column
from tasks.support.errors import InputError, excerpt


def matrix_listing(
    origin: str, matrix: Any, rows: pd.Index, columns: pd.Index | None = None, name: str = "matrix"
) -> Listing:
    """An entry other than 0 is a link. `columns` are the nodes of a second side, if any."""
    entries = sparse.coo_array(matrix, dtype=float, copy=True)
    entries.sum_duplicates()
    entries.data[np.isnan(entries.data)] = 0
    entries.eliminate_zeros()
    nodes, symmetric = pd.DataFrame(index=rows), columns is None and (entries != entries.T).nnz == 0
    entries = sparse.triu(entries, format="coo") if symmetric else entries
    links = link_frame(np.column_stack(entries.coords), {"weight": entries.data})
    if columns is not None:
        nodes, links["target"] = two_sides(rows, columns), links["target"] + len(rows)
    cells = Cells(origin, links.set_axis(links["source"].to_numpy() + 1), "matrix row")
    directed = columns is None and not symmetric
    return Listing(name, cells, nodes=nodes, directed=directed, two_mode=columns is not None)


def two_sides(rows: pd.Index, columns: pd.Index) -> pd.DataFrame:
    return pd.DataFrame(
        {"side": np.repeat([0, 1], [len(rows), len(columns)])}, rows.append(columns)
    )


@dataclass(frozen=True)
class _Grid:
    """A table of numbers, with the names of its rows and columns where it has them.

    It is `hollow` if it has the many zeros of a matrix, also where an edge list has its ends.
    `signs` counts two more marks of one: an empty diagonal, and symmetry.
    """

    cells: Cells
    values: np.ndarray
    rows: pd.Index | None
    columns: pd.Index | None
    binary: bool
    hollow: bool
    signs: int

    def listing(self, values: Any, rows: pd.Index, columns: pd.Index | None) -> Listing:
        for labels in (rows, rows if columns is None else columns):
            wrong = labels.duplicated() | (labels == "") | labels.isna()
            wrong[-1] |= is_total(labels[-1])
            if wrong.any():
                row = int(wrong.argmax()) if labels is self.rows else 0
                name = excerpt(labels[wrong][0])
                raise self.cells.error(row, f"the label {name} is empty, repeated or a total.")
        listing, own = matrix_listing(self.cells.origin, values, rows, columns), self.cells
        cells = replace(listing.cells, notes=own.notes, remarks=own.remarks)
        named = self.rows is not None and self.columns is not None and len(self.columns) > 2
        plausible = named or self.hollow or self.binary or self.signs > 0
        return replace(
            listing, cells=cells, plausible=plausible or (columns is None and len(rows) > 4)
        )


def grid_listing(cells: Cells, options: ReadOptions) -> Listing | None:
    """The table as a matrix, if it is one. A grid that could be several things is an error."""
    _refuse_rows_below(cells)
    if (key := row_name_column(cells.rows, list(cells.rows))) is not None:
        cells = _with_row_names_first(cells, key)
    evident = options.format == "matrix" or key is not None
    top, (height, width) = cells.sample(200), cells.rows.shape
    cornered = cells.has_corner or (cells.has_header and width == height + 1)
    cornered |= min(height, width) > 4 and counts_rows(cells.rows.iloc[:, 0])
    named = int(cornered or not looks_numeric(top.iloc[:, 0]))
    flat, width = pd.Series(top.iloc[:, named:].to_numpy().ravel(), dtype="str"), width - named
    if not width or not (evident or (min(height, width) > 1 and looks_numeric(flat))):
        return None
    zero = (are_missing(flat) | flat.str.fullmatch(r"0+([.,]0*)?(e\+00)?")).to_numpy()
    binary = bool((zero | flat.str.fullmatch(r"1([.,]0*)?(e\+00)?")).all())
    zero = zero.reshape(len(top), -1)
    row_words = cells.has_corner and not looks_numeric(top.iloc[:, 0])
    hollow = width > 2 and zero.mean() >= 0.2 and (row_words or zero[:, :2].all(1).mean() > 0.15)
    hollow |= row_words and options.two_mode
    if not (evident or binary or hollow or height == width):
        return None
    # All entries are parsed at once, so that one decimal mark holds for all.
    entries = pd.concat([column for _, column in cells.rows.iloc[:, named:].items()])
    values = replace(cells, rows=entries.to_frame("entry"), notes=()).numbers("entry")
    values = np.where(np.isnan(values), 0, values).reshape(width, height).T
    signs = [not values.diagonal().any(), np.array_equal(values, values.T)]
    rows = pd.Index(cells.rows.iloc[:, 0]).rename(None) if named else None
    columns = cells.rows.columns[named:] if cells.has_header else None
    grid = _Grid(
        cells, values, rows, columns, binary, hollow, sum(signs) if height == width > 2 else 0
    )
    if rows is None or columns is None:
        return _unnamed_matrix(grid, options)
    return _named_matrix(grid, rows, columns, options)


def _refuse_rows_below(cells: Cells) -> None:
    """Once each column has had its row, a row without a name or without numbers is a stray one."""
    last = cells.rows.iloc[-1].astype("str").fillna("")
    if len(last) > 3 and not last.iloc[0] and (last != "").sum() == 1:
        raise cells.error(-1, "this stray cell stands below the matrix or table. Remove it.")
    names, first = cells.rows.columns[1:], cells.rows.iloc[:, 0]
    if cells.has_header and len(first) > len(names) > 1 and {*first[: len(names)]} == {*names}:
        below = cells.rows.iloc[len(names)].astype("str")
        if not below.iloc[0] or not (are_numbers(below).any() or below.iloc[0] in names):
            raise cells.error(len(names), "this row stands below the matrix. Remove it.")


def _with_row_names_first(cells: Cells, key: str) -> Cells:
    rows, nodes = cells.rows, set(cells.rows[key])
    kept = [key, *(n for n in rows if n != key and (n in nodes or looks_numeric(rows[n])))]
    others = [f"Left out the column {name!r}." for name in rows if name not in kept]
    return replace(cells, rows=rows[kept]).remarking(*others)


def _unnamed_matrix(grid: _Grid, options: ReadOptions) -> Listing | None:
    """Without names on both sides, only the numbers tell a matrix from an edge list."""
    height, width = grid.values.shape
    sure = height == width > 2 and (grid.binary or grid.signs > (height <= 4))
    if options.format != "matrix":
        possible = (grid.binary and min(height, width) > 2) or grid.hollow
        possible |= grid.signs > 0 and (height > 3 or not grid.values.diagonal().any())
        if end_pairs(list(grid.cells.rows)) or not possible:
            return None
        if not (sure or (options.two_mode and grid.binary)):
            doubt = "this grid of numbers could be an adjacency matrix"
            ends = {"columns": "2,3" if grid.cells.has_corner else "1,2"}
            raise ask(grid.cells, doubt, *formats("matrix"), ends)
    rows = numbers_from(1, height) if grid.rows is None else grid.rows
    columns = numbers_from(1, width) if grid.columns is None else grid.columns
    if options.two_mode or height != width:
        return grid.listing(grid.values, rows, columns)
    return grid.listing(grid.values, columns if grid.rows is None else rows, None)


def _named_matrix(
    grid: _Grid, rows: pd.Index, columns: pd.Index, options: ReadOptions
) -> Listing | None:
    forced, numbered = options.format == "matrix", looks_numeric(rows.to_series())
    found = _partners(rows, columns) if rows.is_unique else np.full(len(columns), -1)
    same = len(rows) == len(columns) and (found >= 0).all()
    # pandas numbers the rows and columns of a small edge list in the same way.
    sure = same and (len(rows) > 3 or not numbered or grid.signs)
    plain = grid.binary or (grid.hollow and not end_pairs(list(columns)))
    plain |= not numbered and 2 * (found >= 0).sum() > len(found)
    if not (forced or sure or (plain and (rows.is_unique or grid.cells.has_corner))):
        return None
    apart = {"two_mode": True}
    if options.two_mode:
        return grid.listing(grid.values, rows, columns)
    if same:
        return grid.listing(grid.values[:, np.argsort(found)], rows, None)
    if not numbered and (found >= 0).any():
        if not forced:
            doubt = "the matrix has only some nodes on both sides, which may be the same or not"
            raise ask(grid.cells, doubt, *formats("matrix"), apart)
        rows = rows.append(columns[found < 0])
        found[found < 0] = np.arange(len(grid.values), len(rows))
        at = grid.values.nonzero()
        joined = sparse.coo_array((grid.values[at], (at[0], found[at[1]])), (len(rows),) * 2)
        return grid.listing(joined, rows, None)
    if rows.is_unique and grid.signs:
        doubt = "the matrix's rows and columns could be the same nodes; if so, name them alike"
        raise ask(grid.cells, doubt, apart)
    return grid.listing(grid.values, rows, columns)


def _partners(rows: pd.Index, columns: pd.Index) -> np.ndarray:
    """Each column's row, or -1. R writes `Red Oak` as `Red.Oak`, and 7 as `X7` or `V7`."""
    exact = rows.astype("str").get_indexer(columns)
    own, others = (
        names.astype("str")
        .str.casefold()
        .str.replace(r"[ -/:-@\[-`]|^[xv]([0-9])", r"\1", regex=True)
        for names in (rows, columns)
    )
    loose = (exact < 0).any() and own.is_unique and others.is_unique
    return own.get_indexer(others) if loose else exact


def stored_matrix(file: File, part: str | None) -> tuple[Any, tuple[str, ...]]:
    """The array of a MATLAB, SciPy or NumPy file, and a remark if it was one of several."""
    import scipy.io

    with reading_as(file.origin, f"a {file.kind} file of a matrix"):
        stream = io.BytesIO(file.data)
        if file.kind == "MATLAB":
            for _, shape, kind in scipy.io.whosmat(stream):
                # SciPy calls a sparse matrix of true and false, such as `A > 0`, only "logical".
                cells = 0 if kind in ("sparse", "logical") else np.prod(shape)
                check_size(file.origin, nodes=max(shape), cells=cells)
            stored = scipy.io.loadmat(stream, simplify_cells=True)
            stored = stored.get("Problem", stored)  # The SuiteSparse collection's wrapping.
        else:
            stored = {"": sparse.load_npz(stream) if file.kind == "SciPy" else np.load(stream)}
        arrays = {
            name: each
            for name, each in stored.items()
            if getattr(each, "ndim", 0) == 2 and each.dtype.kind in "biuf"
        }
        if not arrays:
            raise InputError(f"{file.origin} holds no matrix of real numbers. Export one.")
        ranks = {name: (len({*a.shape}), not sparse.issparse(a)) for name, a in arrays.items()}
        aside = [name for name, rank in ranks.items() if rank > min(ranks.values())]
        name, remarks = choose_part(file.origin, "matrix", list(arrays), part, aside)
        if hasattr(arrays[name], "check_format"):
            arrays[name].check_format()
        elif file.kind == "MATLAB":
            check_size(file.origin, cells=arrays[name].size)
    return arrays[name], remarks
