"""From what the items of a stage returned to flat tables.

A stored piece has one row for each item, and a column for each `Field`. Since a field's name says
its shape and type, any two pieces can be joined, and nothing depends on how items were batched.
Which tables and columns they make is decided later, by a `Census` of all the items.
"""

import json
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa

ITEM = "\x00item"
# The kinds of a scalar that is None or NaN, and of whole numbers that a float cannot hold.
NOTHING, NAN, HUGE = "null", "nan", "huge"
VALUE, INDEX = "value", "index"

Role = Literal["scalar", "label", "array", "row", "index"]
Keep = Literal["none", "with scalars", "all"]
_SHAPES = {"scalar": "one value", "label": "one value", "array": "an array", "row": "an array"}


class Field(NamedTuple):
    table: str
    """The key that a table was returned under; empty for the main table."""
    name: str
    role: Role
    """An `array` stood alone in a dict, a `row` field is a table's column, and an `index` says
    where a table's values stand. A `label` is a short tuple as text."""
    kind: str

    @property
    def key(self) -> str:
        return self.table or self.name

    @property
    def is_scalar(self) -> bool:
        return self.role in ("scalar", "label")


@lru_cache(1 << 14)
def stored_name(table: str, name: str, role: Role, kind: str) -> str:
    return json.dumps([table, name, role, kind])


@lru_cache(1 << 14)
def field_of(stored: str) -> Field:
    return Field(*json.loads(stored))


@dataclass(frozen=True)
class Column:
    """A column of a flat table, and the stored columns that fill it."""

    sources: list[str]
    type: pa.DataType
    role: Role


@dataclass(frozen=True)
class Shape:
    tables: dict[str, dict[str, Column]]
    """By key, then by name. The main table is always there."""
    odd: dict[str, str]
    """The stored columns that fit no table, each with the reason in words."""
    unlike: list[str]
    """The arrays that have tables of their own because their lengths differ."""

    def odd_rows(self, stored: pa.Table) -> dict[int, str]:
        return {
            row: cause
            for name, cause in self.odd.items()
            if name in stored.column_names
            for row in np.flatnonzero(_given(stored[name])).tolist()
        }

    def flat(
        self, stored: pa.Table, table: str = "", *, keep: Keep = "none"
    ) -> tuple[dict[str, pa.Array], np.ndarray]:
        """A table's columns, and the stored row that each row comes from.

        `keep` says which items keep one row although their arrays are empty.
        """
        columns, at_hand = self.tables[table], set(stored.column_names)
        parts = {
            name: [(field_of(x), stored[x].combine_chunks()) for x in each.sources if x in at_hand]
            for name, each in columns.items()
        }
        longest = np.full(len(stored), -1)
        has_scalar = np.zeros(len(stored), bool)
        for field, cells in (part for own in parts.values() for part in own):
            if field.is_scalar:
                has_scalar |= _given(cells)
            else:
                longest = np.maximum(longest, _lengths(cells))
        has_row = has_scalar & (longest < 0) if keep == "none" else has_scalar | (keep == "all")
        counts = np.maximum(longest, has_row)
        owners = np.repeat(np.arange(len(stored)), counts)
        flat = {name: _filled(columns[name], own, counts, owners) for name, own in parts.items()}
        return flat, owners


class Census:
    """Counts what the items returned, piece by piece. Where they disagree, the majority decides."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._types: dict[str, pa.DataType] = {}
        self._unlike: set[tuple[str, str]] = set()

    def add(self, stored: pa.Table) -> np.ndarray:
        """Returns roughly how many values each item has."""
        sizes = np.full(len(stored), 4)
        arrays: dict[str, np.ndarray] = {}
        for name, cells in zip(stored.column_names, stored.columns, strict=True):
            if name == ITEM or cells.null_count == len(cells):
                continue
            field = field_of(name)
            self._counts[name] += len(cells) - cells.null_count
            if field.is_scalar:
                self._types[name] = pa.null() if field.kind == NOTHING else cells.type
                sizes += _given(cells)
                continue
            self._types[name], lengths = cells.type.value_type, _lengths(cells)
            sizes += lengths.clip(0)
            if field.role == "array":
                arrays[field.name] = np.maximum(arrays.get(field.name, -1), lengths)
        if len({lengths.tobytes() for lengths in arrays.values()}) > 1:
            for (first, own), (second, other) in combinations(arrays.items(), 2):
                if np.any((own != other) & (own >= 0) & (other >= 0)):
                    self._unlike |= {(first, second), (second, first)}
        return sizes

    def shape(self, group_by: Collection[str] = ()) -> Shape:
        """Of arrays of unlike lengths, only those as long as one in `group_by` stay together."""
        fields, odd = self._of_one_shape()
        arrays = list(dict.fromkeys(x.name for x in fields.values() if x.role == "array"))
        unlike = arrays if self._unlike.intersection(combinations(arrays, 2)) else []
        if along := next((name for name in unlike if name in group_by), None):
            unlike = [name for name in arrays if (along, name) in self._unlike]
        places: dict[str, dict[str, list[str]]] = {"": {}}
        for stored, field in fields.items():
            if field.table or field.name not in unlike:
                places.setdefault(field.table, {}).setdefault(field.name, []).append(stored)
            elif not field.is_scalar:
                places.setdefault(field.name, {}).setdefault(VALUE, []).append(stored)
        tables = {
            table: {name: self._column(sources, odd) for name, sources in columns.items()}
            for table, columns in places.items()
        }
        for name in unlike:
            index = Column(tables[name][VALUE].sources, pa.int64(), "index")
            tables[name] = {INDEX: index} | tables[name]
        return Shape(tables, odd, unlike)

    def _of_one_shape(self) -> tuple[dict[str, Field], dict[str, str]]:
        """The fields that have the usual shape of their key, and why the others are odd."""
        fields = {name: field_of(name) for name in self._counts}
        # Our own results may have a table of the same name as a column of their main table.
        columns = {x.name for x in fields.values() if x.role == "row" and not x.table}
        keys = {name: f"/{x.key}" if x.table in columns else x.key for name, x in fields.items()}
        given: dict[tuple[str, str, str], int] = Counter()
        for name, field in fields.items():
            given[keys[name], field.name, _shape_of(field)] += self._counts[name]
        votes: dict[str, Counter[str]] = {}
        for (key, _, shape), count in given.items():
            own = votes.setdefault(key, Counter())
            own[shape] = max(own[shape], count)
        # A tuple is stored as a table and, if it is short, also as a label.
        labelled = {field.key for field in fields.values() if field.role == "label"}
        kept, odd = {}, {}
        for name, field in fields.items():
            own, shape = votes[keys[name]], _shape_of(field)
            usual = max(own, key=lambda x: (x != "a gap", own[x], x == "one value"))
            if shape == usual or (shape == "a gap" and _gap_fits(field, usual)):
                kept[name] = field
            elif shape != "a gap" and not (field.key in labelled and _is_of_tuple(field)):
                odd[name] = (
                    f"it returned {shape} as {field.key!r}, where others returned {usual}. "
                    "Return the same shape each time, or None for a gap."
                )
        return kept, odd

    def _column(self, sources: list[str], odd: dict[str, str]) -> Column:
        """The column of the commonest family of types. The other sources are added to `odd`."""
        fields = {name: field_of(name) for name in sources}
        families = {name: _families(fields[name].kind, self._types[name]) for name in sources}
        votes: Counter[str] = Counter()
        for name, own in families.items():
            votes.update(dict.fromkeys(own, self._counts[name]))
        usual = max(votes, key=lambda x: (votes[x], x == "a number"), default="a number")
        for name, own in families.items():
            if own and usual not in own:
                odd[name] = (
                    f"it returned {own[0]} as {fields[name].key!r}, where others returned {usual}. "
                    "A column holds one kind of value, with None for a gap."
                )
        # NaN is a number among numbers, and otherwise only a gap.
        kept = [
            x for x in sources if x not in odd and (fields[x].kind != NAN or usual == "a number")
        ]
        roles = [fields[name].role for name in kept if not fields[name].is_scalar]
        return Column(kept, _widest(self._types[x] for x in kept), roles[0] if roles else "scalar")


def _shape_of(field: Field) -> str:
    if field.kind == NAN or (field.kind == NOTHING and not field.table):
        return "a gap"
    return "a table" if field.table else _SHAPES[field.role]


def _gap_fits(field: Field, usual: str) -> bool:
    return usual == "an array" or (usual == "one value" and field.is_scalar)


def _is_of_tuple(field: Field) -> bool:
    return bool(field.table) or field.role == "label"


def _families(kind: str, stored: pa.DataType) -> tuple[str, ...]:
    """The kinds of column that hold such values exactly. A gap fits any, and names none."""
    if kind in (NOTHING, NAN):
        return ()
    if kind == HUGE:
        return ("a whole number beyond 2**53",)
    if pa.types.is_floating(stored):
        return ("a number",)
    if pa.types.is_boolean(stored) or (pa.types.is_integer(stored) and stored != pa.uint64()):
        return ("a number", "a whole number beyond 2**53")
    return ("text",) if stored == pa.string() else (f"a {kind.partition('(')[0]}",)


def _widest(types: Iterable[pa.DataType]) -> pa.DataType:
    distinct = set(types) - {pa.null()}
    if len(distinct) <= 1:
        return distinct.pop() if distinct else pa.null()
    if any(map(pa.types.is_floating, distinct)):
        return pa.float64()
    schemas = [pa.schema([("", each)]) for each in distinct - {pa.bool_()}]
    return pa.unify_schemas(schemas, promote_options="permissive").types[0]


def _given(cells: pa.Array | pa.ChunkedArray) -> np.ndarray:
    if not cells.null_count:
        return np.ones(len(cells), bool)
    return cells.is_valid().to_numpy(zero_copy_only=False)


def _lengths(cells: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Each list's length, or -1 where there is none."""
    chunks = cells.chunks if isinstance(cells, pa.ChunkedArray) else [cells]
    lengths = np.concatenate([np.diff(each.offsets.to_numpy()) for each in chunks])
    return np.where(_given(cells), lengths, -1)


def _filled(
    column: Column, parts: list[tuple[Field, pa.Array]], counts: np.ndarray, owners: np.ndarray
) -> pa.Array:
    """A flat column in which each item has `counts` rows: its list, or its scalar repeated."""
    pool: list[pa.Array] = []
    starts, lengths = np.zeros((2, len(counts)), int)
    strides = np.ones(len(counts), int)
    for field, cells in parts:
        given, before = _given(cells), sum(len(each) for each in pool)
        if field.is_scalar:
            values = pa.nulls(len(cells)) if field.kind == NOTHING else cells
            own_starts, own_lengths = np.arange(len(cells)), counts
            strides[given] = 0
        else:
            values, own_lengths = cells.flatten(), _lengths(cells).clip(0)
            own_starts = np.cumsum(own_lengths) - own_lengths
            if column.role == "index" and field.role != "index":
                values = pa.array(np.arange(len(values)) - np.repeat(own_starts, own_lengths))
        pool.append(values.cast(column.type))
        starts[given], lengths[given] = before + own_starts[given], own_lengths[given]
    if not pool:
        return pa.nulls(len(owners), column.type)
    if len(pool) == 1 and parts[0][0].is_scalar:
        return pool[0].take(owners)
    if len(pool) == 1 and np.array_equal(lengths, counts):
        return pool[0]
    within = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
    places = pa.array(starts[owners] + within * strides[owners], mask=within >= lengths[owners])
    return pa.concat_arrays(pool).take(places)
