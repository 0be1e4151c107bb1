"""A stage's rows as Arrow tables, in which the column `ITEM` says whose they are."""

from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from runner.storage.codec import decode_table
from tasks.support.errors import InputError

ITEM = "\x00item"
_SCALARS = (str, int, float, np.number, np.bool_, type(None))
_ARROW_ERRORS = (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError, OverflowError)


def as_rows(rows: Any) -> pa.Table | dict[str, Any]:
    """What a function returned, checked. One plain row stays a dict, which is far quicker."""
    if isinstance(rows, Mapping) and rows and all(isinstance(x, _SCALARS) for x in rows.values()):
        return {str(name): value for name, value in rows.items()}
    return as_table(rows)


def as_table(rows: Any) -> pa.Table:
    """A DataFrame's columns, a list of dicts, or a dict's columns with each scalar repeated."""
    if isinstance(rows, list) and all(isinstance(row, Mapping) for row in rows):
        names = dict.fromkeys(name for row in rows for name in row)
        rows = {name: [row.get(name) for row in rows] for name in names}
    # Only an unnamed index of whole numbers is taken for mere row numbers.
    if isinstance(rows, pd.DataFrame) and (
        any(rows.index.names) or (len(rows) and rows.index.dtype.kind not in "iu")
    ):
        rows = rows.reset_index()
    if not isinstance(rows, Mapping | pd.DataFrame):
        raise InputError(
            f"it returned a {type(rows).__name__}. Return a dict such as {{'size': 3}}, a list of "
            "dicts or a DataFrame."
        )
    lengths = {len(values) for _, values in rows.items() if _is_column(values)}
    if len(lengths) > 1:
        raise InputError(f"its columns have the lengths {sorted(lengths)}. Make them equally long.")
    length = lengths.pop() if lengths else min(len(rows), 1)
    return pa.table({str(name): _column(name, values, length) for name, values in rows.items()})


def numbered(rows: Mapping[int, pa.Table | dict[str, Any]]) -> pa.Table:
    """The rows of some items as one table."""
    tables = []
    listed: list[tuple[int, Any]] = list(rows.items())
    for plain, group in groupby(listed, lambda each: isinstance(each[1], dict)):
        if plain:
            tables.append(as_table([row | {ITEM: item} for item, row in group]))
        else:
            tables += [x.append_column(ITEM, pa.repeat(i, len(x))) for i, x in group if len(x)]
    return join(tables)


def join(tables: Iterable[pa.Table]) -> pa.Table:
    """One table. Empty ones are left out, since their column types are only guesses."""
    filled = [table for table in tables if table.num_rows]
    if not filled:
        return pa.table({ITEM: pa.array([], pa.int64())})
    try:
        return pa.concat_tables(filled, promote_options="permissive")
    except _ARROW_ERRORS as error:
        raise mixed_types(error) from None


def mixed_types(error: Exception) -> InputError:
    return InputError(f"a column must hold one kind of value, with None for a gap: {error}.")


def of_items(table: pa.Table, items: range) -> pa.Table:
    start, stop = np.searchsorted(table[ITEM].to_numpy(), [items.start, items.stop])
    return table.slice(start, stop - start)


def rows_in(payload: Any, items: range) -> pa.Table:
    return of_items(decode_table(payload), items)


def _is_column(values: Any) -> bool:
    # A tuple is one value, such as the label of a node in a grid.
    return pd.api.types.is_list_like(values) and not isinstance(values, tuple | Mapping)


def _column(name: object, values: Any, length: int) -> pa.Array | pa.ChunkedArray:
    if not _is_column(values):
        values = values.item() if isinstance(values, np.ndarray) else values
        return _column(name, [values], 1).take(np.zeros(length, int))
    values = sorted(values) if isinstance(values, set | frozenset) else values
    try:
        column = pa.array(values)
        if pa.types.is_nested(column.type):
            if not all(each is None or isinstance(each, tuple) for each in values):
                raise InputError(f"a cell of {name!r} holds a list or a dict. Give each a row.")
            return pa.array([each and str(each) for each in values], pa.string())
    except _ARROW_ERRORS as error:
        if isinstance(values, pd.Index):
            return pa.array(list(map(str, values)))
        raise mixed_types(ValueError(f"{name}: {error}")) from None
    if isinstance(column, pa.DictionaryArray):
        return column.dictionary_decode()
    return column
