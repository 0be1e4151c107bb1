"""What a stage's function returned, copied at once into the form that `shapes.py` describes.

A value is kept exactly, or refused with the way out.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set, ValuesView
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from runner.storage.codec import decode_table
from runner.storage.shapes import (
    HUGE,
    INDEX,
    ITEM,
    NAN,
    NOTHING,
    VALUE,
    Census,
    Role,
    stored_name,
)
from tasks.support.errors import InputError
from tasks.support.feature import RESULT_OF, Result

# One item's scalars and Arrow arrays, by the name that each is stored under.
Cells = dict[str, Any]

_FLOATS, _WHOLE = (float, np.float64), (int, np.int64)
_EXACT_IN_A_FLOAT = 2**53
_LONGEST_LABEL = 4
_ARROW_ERRORS = (pa.ArrowException, OverflowError, TypeError, ValueError)


def as_rows(returned: Any) -> Cells:
    """A dict, a list of dicts, a DataFrame or one of our own results, as one item's cells."""
    if type(returned) is not dict and not isinstance(returned, Mapping):
        if isinstance(returned, Result):
            return _result_cells(returned, "")
        if isinstance(returned, pd.DataFrame) or _is_records(returned, list):
            return _table_cells("", returned)
        raise InputError(
            f"it returned a {type(returned).__name__}. Return a dict such as {{'size': 3}}, a list "
            "of dicts or a DataFrame."
        )
    cells: Cells = {}
    for name, value in _named(returned).items():
        # The commonest values need no conversion.
        kind = type(value)
        if kind in _FLOATS:
            cells[stored_name("", name, "scalar", "double" if value == value else NAN)] = value
        elif kind in _WHOLE and abs(value) <= _EXACT_IN_A_FLOAT:
            cells[stored_name("", name, "scalar", "int64")] = value
        elif kind is bool or kind is np.bool_:
            cells[stored_name("", name, "scalar", "bool")] = bool(value)
        elif kind is str and value.isascii():
            cells[stored_name("", name, "scalar", "string")] = value
        elif value is None:
            cells[stored_name("", name, "scalar", NOTHING)] = True
        else:
            cells |= _cells_under(name, value)
    return cells


def bytes_in(cells: Cells) -> int:
    """The size of an item's arrays."""
    return sum([each.nbytes for each in cells.values() if isinstance(each, pa.Array)])


def numbered(rows: Mapping[int, Cells]) -> pa.Table:
    """Some items' cells as one table, with a row for each item."""
    columns = {ITEM: pa.array(list(rows), pa.int64())}
    for name in dict.fromkeys(name for cells in rows.values() for name in cells):
        cells = [each.get(name) for each in rows.values()]
        given = [each for each in cells if each is not None]
        if isinstance(given[0], pa.Array):
            offsets = np.cumsum([0, *(0 if each is None else len(each) for each in cells)])
            absent = pa.array([each is None for each in cells])
            columns[name] = pa.LargeListArray.from_arrays(
                offsets, pa.concat_arrays(given), mask=absent
            )
        elif any(isinstance(each, pa.Scalar) for each in given):
            kind = next(each.type for each in given if isinstance(each, pa.Scalar))
            columns[name] = pa.array(cells, kind)
        else:
            columns[name] = pa.array(cells)
    return pa.table(columns)


def stacked(pieces: Sequence[pa.Table]) -> pa.Table:
    return pa.concat_tables(pieces or [numbered({})], promote_options="default")


def join(pieces: Iterable[pa.Table]) -> pa.Table:
    """The flat rows of the main table, as a later stage reads them. `ITEM` says whose they are."""
    stored, census = stacked(list(pieces)), Census()
    if not len(stored):
        return stored.select([ITEM])
    census.add(stored)
    shape = census.shape()
    for row, cause in shape.odd_rows(stored).items():
        raise InputError(f"item {stored[ITEM][row]} of a for_each that it reads is odd: {cause}")
    if shape.unlike:
        raise InputError(
            f"a for_each that it reads returns {', '.join(shape.unlike)} with unlike lengths. "
            "Make them equally long."
        )
    columns, owners = shape.flat(stored)
    return pa.table(columns | {ITEM: stored[ITEM].take(owners)})


def of_items(table: pa.Table, items: range) -> pa.Table:
    start, stop = np.searchsorted(table[ITEM].to_numpy(), [items.start, items.stop])
    return table.slice(start, stop - start)


def rows_in(payload: Any, items: range) -> pa.Table:
    return of_items(decode_table(payload), items)


def _named(values: Any) -> Mapping[str, Any]:
    """The columns of a mapping or a DataFrame by their names as text."""
    named = {str(name): each for name, each in values.items()}
    if len(named) < len(values.keys()):
        raise InputError(f"two of its columns have one name, among {list(map(str, values))}.")
    return named


def _cells_under(key: str, value: Any) -> Cells:
    if isinstance(value, Result):
        return _result_cells(value, key)
    if isinstance(value, np.ndarray) and value.dtype.names:
        value = pd.DataFrame(value)
    elif isinstance(value, tuple) and hasattr(value, "_asdict"):
        value = value._asdict()
    elif hasattr(type(value), "schema") and hasattr(value, "__arrow_c_stream__"):
        # A table of Arrow's or of Polars', which would lose its names as an array.
        value = pa.table(value).to_pandas()
    if isinstance(value, pd.DataFrame) or (_is_records(value, list | tuple) and value):
        return _table_cells(key or VALUE, value)
    if isinstance(value, tuple):
        return _tuple_cells(key, value)
    if not isinstance(value, pd.Series | Mapping):
        if (listed := _listed(value)) is None:
            return _scalar_cell(key, value, "scalar")
        if not _is_nested(value := listed):
            return _array_cell("", key, value, "array")
    return _indexed_cells(key or VALUE, value)


def _result_cells(result: Result, key: str) -> Cells:
    cells: Cells = {}
    for name, table in result.tables.items():
        if table is not None:
            table = table if name else table.assign(**{RESULT_OF: result.kind()})
            cells |= _table_cells("-".join(filter(None, [key, name])), table)
    return cells


def _is_records(value: Any, container: Any) -> bool:
    return isinstance(value, container) and all(isinstance(row, Mapping) for row in value)


def _table_cells(table: str, rows: pd.DataFrame | Sequence[Mapping[Any, Any]]) -> Cells:
    columns: Any = rows
    if not isinstance(rows, pd.DataFrame):
        names = dict.fromkeys(name for row in rows for name in row)
        columns = {name: [row.get(name) for row in rows] for name in names}
    # Only an unnamed index of whole numbers is taken for mere row numbers.
    elif any(rows.index.names) or (len(rows) and rows.index.dtype.kind not in "iu"):
        columns = rows.reset_index(allow_duplicates=True)
    cells: Cells = {}
    for name, values in _named(columns).items():
        cells |= _array_cell(table, name, values, "row")
    return cells


def _tuple_cells(key: str, value: tuple[Any, ...]) -> Cells:
    """A short tuple may be a node's label, and becomes one cell if all the items' tuples do."""
    if (label := _label(value)) is None:
        return _indexed_cells(key or VALUE, value)
    cells = _scalar_cell(key, label, "label")
    if len({isinstance(each, str) for each in value}) < 2 and not _is_nested(value):
        cells |= _indexed_cells(key or VALUE, value)
    return cells


def _label(value: Any) -> str | None:
    """A tuple of a few whole numbers and words, such as a node of a grid, as Python writes it."""
    if not isinstance(value, tuple) or len(value) > _LONGEST_LABEL:
        return None
    parts = [each.item() if isinstance(each, np.generic) else each for each in value]
    texts = [repr(each) if isinstance(each, int | str) else _label(each) for each in parts]
    if None in texts:
        return None
    return f"({', '.join(map(str, texts))}{',' if len(texts) == 1 else ''})"


def _listed(value: Any) -> Any:
    """An array or a list of the value's elements, or None if it is a single value."""
    if isinstance(value, list | pd.Index | pd.api.extensions.ExtensionArray | np.ma.MaskedArray):
        return value
    if isinstance(value, str | bytes | np.generic):
        return None
    if hasattr(value, "__array__"):
        return array if (array := np.asarray(value)).ndim else None
    if isinstance(value, set | frozenset):
        return sorted(value, key=lambda each: (isinstance(each, str), each))
    return list(value) if isinstance(value, Sequence | Set | ValuesView | Iterator) else None


def _is_nested(values: Any) -> bool:
    if getattr(values, "dtype", np.dtype(object)) != np.dtype(object):
        return values.ndim > 1
    examples = {type(each): each for each in values}.values()
    return any(
        any(isinstance(each, tuple) and _label(each) is None for each in values)
        if isinstance(example, tuple)
        else isinstance(example, Mapping | Iterator) or _listed(example) is not None
        for example in examples
    )


def _indexed_cells(key: str, value: Any) -> Cells:
    """A table of the values inside mappings, Series and arrays, beside where each stands."""
    names, indices, values = _unnested(key, value)
    cells: Cells = {}
    for level, (name, index) in enumerate(zip(names, indices, strict=True)):
        repeated = names.count(name) > 1 or name == VALUE
        cells |= _array_cell(key, f"{name}_{level}" if repeated else name, index, "index")
    return cells | _array_cell(key, VALUE, values, "row")


def _unnested(key: str, value: Any) -> tuple[list[str], list[Any], Any]:
    """The name of each level, each level's index for every value, and the values."""
    if isinstance(value, pd.Series):
        names = [INDEX if name is None else str(name) for name in value.index.names]
        indices = [value.index.get_level_values(level) for level in range(len(names))]
        values: Any = value.array if value.dtype != object else value.tolist()
    elif isinstance(value, Mapping):
        names, indices, values = ["key"], [list(value)], list(value.values())
        if len(widths := {len(x) if isinstance(x, tuple) else 0 for x in value}) == 1 and max(
            widths
        ):
            indices = [list(part) for part in zip(*value, strict=True)]
            names *= len(indices)
    elif (values := _listed(value)) is None:
        raise _uneven(key)
    elif isinstance(values, np.ndarray) and values.ndim > 1:
        places = np.indices(values.shape).reshape(values.ndim, values.size)
        names, indices, values = [INDEX] * values.ndim, list(places), values.ravel()
    else:
        names, indices = [INDEX], [np.arange(len(values))]
    if not len(values):
        return [], [], []
    if not _is_nested(values):
        return names, indices, values
    inner = [_unnested(key, [] if each is None else each) for each in values]
    owners = np.repeat(np.arange(len(inner)), [len(each[2]) for each in inner])
    if not (inner := [each for each in inner if len(each[2])]):
        return [], [], []
    if any(each[0] != inner[0][0] for each in inner):
        raise _uneven(key)
    *deeper, values = (
        _chained(parts) for parts in zip(*([*each[1], each[2]] for each in inner), strict=True)
    )
    outer = [_array(key, index).take(owners) for index in indices]
    return names + inner[0][0], outer + deeper, values


def _chained(parts: Sequence[Any]) -> Any:
    if all(type(each) is np.ndarray and each.dtype == parts[0].dtype for each in parts):
        return np.concatenate(parts)
    return [x for each in parts for x in (each.to_pylist() if isinstance(each, pa.Array) else each)]


def _uneven(key: str) -> InputError:
    return InputError(f"the parts of {key!r} differ in shape. Return each under a key of its own.")


def _scalar_cell(name: str, value: Any, role: Role) -> Cells:
    if hasattr(value, "__array__") and not isinstance(value, np.generic):
        value = np.asarray(value)[()]
    if value is pd.NA or value is pd.NaT:
        return {stored_name("", name, role, NOTHING): True}
    array = _array(name, [value])
    if pa.types.is_floating(array.type) and value != value:
        return {stored_name("", name, role, NAN): np.nan}
    return {stored_name("", name, role, _kind(array)): array[0]}


def _array_cell(table: str, name: str, values: Any, role: Role) -> Cells:
    array = _array(table or name, values)
    # The type of an empty array is only a default.
    array = array if len(array) else pa.nulls(0)
    return {stored_name(table, name, role, _kind(array)): array}


def _kind(array: pa.Array) -> str:
    if array.type == pa.int64() and array.null_count < len(array):
        numbers = (array.drop_null() if array.null_count else array).to_numpy()
        if numbers.max() > _EXACT_IN_A_FLOAT or numbers.min() < -_EXACT_IN_A_FLOAT:
            return HUGE
    return str(array.type)


def _array(key: str, values: Any) -> pa.Array:
    """A copy, since the function may use its buffer again."""
    if isinstance(values, pa.Array):
        return values
    in_pandas = isinstance(values, pd.Series | pd.Index | pd.api.extensions.ExtensionArray)
    if isinstance(values, pd.Index):
        values = pd.Series(values.to_flat_index())
    if getattr(values, "dtype", np.dtype(object)) == np.dtype(object):
        values = [_label(x) or x if isinstance(x, tuple) else x for x in values]
        kinds = {type(each) for each in values}
        has_text = any(issubclass(kind, str) for kind in kinds)
        if has_text and bytes in kinds:
            raise InputError(f"{key!r} mixes text and bytes. Return one kind of value.")
        # Among text, NaN is the gap that pandas leaves.
        in_pandas |= has_text
    else:
        values = values.copy()
    try:
        array = pa.array(values, from_pandas=in_pandas)
    except _ARROW_ERRORS as error:
        raise _refusal(key, values, error) from None
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    if isinstance(array, pa.DictionaryArray):
        array = array.dictionary_decode()
    if pa.types.is_nested(array.type) or isinstance(array.type, pa.BaseExtensionType):
        raise InputError(
            f"a cell of {key!r} holds more than a number or a text. Give each value a row, or "
            "return them under a key of their own."
        )
    return array.cast(pa.string()) if array.type == pa.large_string() else array


def _refusal(key: str, values: Any, error: Exception) -> InputError:
    kinds = sorted({type(each).__name__ for each in values if each is not None})
    if isinstance(error, OverflowError):
        return InputError(f"{key!r} holds a whole number beyond 64 bits. Return its float or str.")
    if len(kinds) > 1:
        return InputError(
            f"{key!r} mixes {' and '.join(kinds)}. A column holds one kind of value, with None for "
            "a gap, so return each kind under a key of its own."
        )
    return InputError(
        f"{key!r} holds a {''.join(kinds)}, which no table can keep exactly. Return numbers or "
        "text, or arrays, dicts or DataFrames of them."
    )
