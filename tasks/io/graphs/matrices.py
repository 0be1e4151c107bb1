"""Adjacency matrices, one-mode and two-mode: in tables, and in MATLAB's and SciPy's files."""

import io
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from tasks.io.graphs.ends import ask, counts_rows, is_total
from tasks.io.graphs.listing import Listing, link_frame, numbers_from
from tasks.io.options import ReadOptions, formats
from tasks.io.tables.cells import Cells, are_missing, looks_numeric
from tasks.io.tables.files import File, check_size, choose_part, reading_as
from tasks.io.tables.header import end_pairs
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


def grid_listing(cells: Cells, options: ReadOptions) -> Listing | None:
    """The table as a matrix, if it is one. A grid that could be several things is an error.

    Its signs are the same names on both sides, or else only ones and zeros, many zeros where an
    edge list has its ends, an empty diagonal, and symmetry.
    """
    _refuse_rows_below(cells)
    reordered = _with_row_names_first(cells)
    cells, forced = reordered or cells, options.format == "matrix"
    top, (height, width) = cells.sample(200), cells.rows.shape
    row_words = not looks_numeric(top.iloc[:, 0])
    cornered = cells.has_corner or (cells.has_header and width == height + 1)
    counted = (forced or min(height, width) > 4) and counts_rows(top.iloc[:, 0])
    named = int(cornered or row_words or (counted and (height != width or height > 4)))
    flat, width = pd.Series(top.iloc[:, named:].to_numpy().ravel(), dtype="str"), width - named
    if not width or not (forced or reordered or (min(height, width) > 1 and looks_numeric(flat))):
        return None
    zero = (are_missing(flat) | flat.str.fullmatch(r"0+([.,]0*)?(e\+00)?")).to_numpy()
    binary = bool((zero | flat.str.fullmatch(r"1([.,]0*)?(e\+00)?")).all())
    zero, labelled = zero.reshape(len(top), -1), cells.has_corner and row_words
    hollow = width > 2 and zero.mean() >= 0.2 and (labelled or zero[:, :2].all(1).mean() > 0.15)
    hollow = (hollow or (labelled and options.two_mode)) and not end_pairs(list(cells.rows))
    if not (forced or reordered or binary or hollow or height == width):
        return None
    # All entries are parsed at once, so that one decimal mark holds for all.
    entries = pd.concat([column for _, column in cells.rows.iloc[:, named:].items()])
    values = replace(cells, rows=entries.to_frame("entry"), notes=()).numbers("entry")
    values = np.where(np.isnan(values), 0, values).reshape(width, height).T
    loopless = height == width > 2 and not values.diagonal().any()
    symmetric = height == width > 2 and np.array_equal(values, values.T)
    signs, apart = loopless or symmetric, options.two_mode or height != width
    rows = pd.Index(cells.rows.iloc[:, 0]).rename(None) if named else numbers_from(1, height)
    columns = cells.rows.columns[named:] if cells.has_header else numbers_from(1, width)
    if named and cells.has_header:
        shared = (_partners(rows, columns) >= 0).sum() if rows.is_unique else 0
        # pandas numbers the rows and columns of a small edge list in the same way.
        same = shared == height == width and (height > 3 or row_words or signs)
        possible = same or binary or hollow or (row_words and 2 * shared > width)
        possible = possible and (rows.is_unique or cells.has_corner)
        sure = same or options.two_mode or not (signs or (row_words and shared))
        apart = options.two_mode or not (row_words or shared == height == width)
    else:
        possible = hollow or (binary and min(height, width) > 2) or loopless
        possible = (possible or (symmetric and height > 3)) and not end_pairs(list(cells.rows))
        sure = (loopless and symmetric) or (signs and height > 4)
        sure = sure or (binary and (height == width or options.two_mode))
        if not apart:
            rows = columns = rows if named else columns
    if not (forced or possible):
        return None
    if not (forced or sure):
        other: dict[str, Any] = {"columns": "2,3" if cells.has_corner else "1,2"}
        if (binary and width > 2) or (named and cells.has_header):
            other = {"two_mode": True}
        raise ask(cells, "this grid could be read in several ways", *formats("matrix"), other)
    listing = _between(cells, values, rows, columns, apart)
    return replace(listing, plausible=bool(possible or signs or height == width > 4))


def _with_row_names_first(cells: Cells) -> Cells | None:
    """If a column of words repeats the names of the others: that column, and then the entries."""
    rows = cells.rows
    for key, column in rows.items() if 2 < len(rows) < rows.shape[1] else ():
        if column.iloc[0] in rows and {*column} <= {*rows} and not looks_numeric(column):
            later = [name for name in rows.loc[:, key:] if looks_numeric(rows[name])]
            kept = list(dict.fromkeys([key, *column, *later]))
            others = [f"Left out the column {name!r}." for name in rows if name not in kept]
            return replace(cells, rows=rows[kept]).remarking(*others)
    return None


def _between(
    cells: Cells, values: np.ndarray, rows: pd.Index, columns: pd.Index, two_mode: bool
) -> Listing:
    """Rows and columns are two kinds of node if that is stated, or if they share no name."""
    for labels in (rows, columns):
        wrong = labels.duplicated() | (labels == "") | labels.isna()
        wrong[-1] |= is_total(labels[-1])
        if wrong.any():
            row, name = int(wrong.argmax()) if labels is rows else 0, excerpt(labels[wrong][0])
            raise cells.error(row, f"the label {name} is empty, repeated or a total.")
    found = _partners(rows, columns)
    if two_mode or (found < 0).all():
        listing = matrix_listing(cells.origin, values, rows, columns)
    else:
        nodes, at = rows.append(columns[found < 0]), values.nonzero()
        found[found < 0] = np.arange(len(rows), len(nodes))
        matrix = sparse.coo_array((values[at], (at[0], found[at[1]])), (len(nodes),) * 2)
        listing = matrix_listing(cells.origin, matrix, nodes)
    return replace(listing, cells=replace(listing.cells, notes=cells.notes, remarks=cells.remarks))


def _refuse_rows_below(cells: Cells) -> None:
    """Once each column has had its row, a row without a name or without numbers is a stray one."""
    last = cells.rows.iloc[-1].astype("str").fillna("")
    if len(last) > 2 and not last.iloc[0] and (last != "").sum() == 1:
        raise cells.error(-1, "this stray cell stands below the matrix or table. Remove it.")
    names, first = cells.rows.columns[1:], cells.rows.iloc[:, 0]
    if cells.has_header and len(first) > len(names) > 1 and {*first[: len(names)]} == {*names}:
        name, *entries = cells.rows.iloc[len(names)].astype("str")
        if not name or is_total(name) or not (name in names or any(entries)):
            raise cells.error(len(names), "this row stands below the matrix. Remove it.")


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
            for name in [name for name in stored if isinstance(stored[name], dict)]:
                stored = stored[name] | stored  # A struct, such as SuiteSparse's `Problem`.
        else:
            stored = {"": sparse.load_npz(stream) if file.kind == "SciPy" else np.load(stream)}
        arrays = {name: each for name, each in stored.items() if getattr(each, "ndim", 0) > 1}
        ranks = {name: (len({*a.shape[:2]}), not sparse.issparse(a)) for name, a in arrays.items()}
        aside = [name for name, rank in ranks.items() if rank > min(ranks.values())]
        name, remarks = choose_part(file.origin, "matrix", list(arrays), part, aside)
        if (array := arrays[name]).ndim > 2 or array.dtype.kind not in "biuf":
            found = f"{array.ndim} dimensions of {array.dtype}"
            raise InputError(f"{file.origin} has {found}. Export one matrix of real numbers.")
        if hasattr(array, "check_format"):
            array.check_format()
        elif file.kind == "MATLAB":
            check_size(file.origin, cells=array.size)
    return array, remarks
