"""A stage's rows as Arrow tables, in which the column `item` says whose they are."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from runner.storage.codec import decode_table
from tasks.protocol.stages import Rows

ITEM = "item"


def as_table(rows: Rows) -> pa.Table:
    """A DataFrame's columns, or a dict's with each scalar repeated."""
    lengths = [len(values) for _, values in rows.items() if _is_column(values)]
    length = lengths[0] if lengths else min(len(rows), 1)
    return pa.table({str(name): _column(values, length) for name, values in rows.items()})


def join(tables: Iterable[pa.Table]) -> pa.Table:
    """One table. Empty ones are left out, since their column types are only guesses."""
    filled = [table for table in tables if table.num_rows]
    if not filled:
        return pa.table({ITEM: pa.array([], pa.int64())})
    return pa.concat_tables(filled, promote_options="permissive")


def of_items(table: pa.Table, items: range) -> pa.Table:
    start, stop = np.searchsorted(table[ITEM].to_numpy(), [items.start, items.stop])
    return table.slice(start, stop - start)


def rows_in(payload: bytes, items: range) -> pa.Table:
    return of_items(decode_table(payload), items)


def _is_column(values: Any) -> bool:
    return pd.api.types.is_list_like(values)


def _column(values: Any, length: int) -> pa.Array | pa.ChunkedArray:
    if not _is_column(values):
        return pa.repeat(values, length)
    column = pa.array(values)
    return column.dictionary_decode() if isinstance(column, pa.DictionaryArray) else column
