"""The stored rows of one output of an experiment, read a window at a time.

Windows are cut by the items' sizes, never by the pieces that the items were stored in. So memory
does not grow with the rows, and no file depends on the batches.
"""

from collections import OrderedDict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from runner.results.layout import SECTION, Observations
from runner.storage.codec import decode_table
from runner.storage.records import SectionRecord
from runner.storage.rows import of_items, stacked
from runner.storage.shapes import ITEM, Census, Keep
from runner.storage.store import Piece, Store

_WINDOW_VALUES, _DECODED_BYTES = 1_000_000, 48 << 20
_SAMPLED_ITEMS = 20

Parts = list[tuple[int, range]]


class _Window(NamedTuple):
    stored: pa.Table
    sections: np.ndarray
    """The number of each stored row's section."""


class StoredRows:
    """An output's main table, whose key is empty, and the tables that its items returned."""

    def __init__(
        self, sections: list[SectionRecord], store: Store, group_by: Collection[str], *, own: bool
    ) -> None:
        """`own` says that the study is a user's, whose every value must reach a table."""
        self._sections, self._store = sections, store
        self._covers = [list(store.cover(each.shelf, each.items)) for each in sections]
        self._decoded: OrderedDict[Piece, pa.Table] = OrderedDict()
        self._decoded_bytes = 0
        self._last: tuple[Parts, _Window] | None = None
        self._counted_as = next((each.counted_as for each in sections if each.counted_as), "")
        self._keep: Keep = "all" if self._counted_as else "with scalars" if own else "none"
        self._counts = np.array([sum(len(span) for span, _ in each) for each in self._covers])
        self._sizes, census = np.zeros(len(sections)), Census()
        for stored, numbers in self._pieces():
            self._sizes += np.bincount(numbers, census.add(stored), len(sections))
        self.shape = census.shape(group_by)
        self.odd: dict[int, dict[int, str]] = {}
        """By section and item, why the items that fit no table do not."""
        for stored, numbers in self._pieces() if self.shape.odd else ():
            items = stored[ITEM].to_numpy()
            for row, cause in sorted(self.shape.odd_rows(stored).items()):
                self.odd.setdefault(int(numbers[row]), {})[int(items[row])] = cause
        self._names = {key: self._own_names(key) for key in self.shape.tables}

    @cached_property
    def constants(self) -> pa.Table:
        """The swept options, `replicate` and the output's own columns, a row for each section."""
        names = dict.fromkeys(name for each in self._sections for name in each.columns)
        return pa.table(
            {x: _array([each.columns.get(x) for each in self._sections]) for x in names}
        )

    def schema(self, key: str) -> pa.Schema:
        counted = [(self._counted_as, pa.int64())] if self._counted_as else []
        own = [(to, self.shape.tables[key][name].type) for name, to in self._names[key].items()]
        return pa.schema([*self.constants.schema, *counted, *own])

    def renamed(self) -> dict[str, str]:
        return {x: to for names in self._names.values() for x, to in names.items() if x != to}

    def arrays(self, key: str) -> list[str]:
        columns = self.shape.tables[key]
        return [to for name, to in self._names[key].items() if columns[name].role != "scalar"]

    def tables(self, key: str) -> Iterator[pa.Table]:
        """The flat table, part by part."""
        for window, _ in self._windows([[number] for number in range(len(self._sections))]):
            columns, sections, items = self._flat(window, key, "none" if key else self._keep)
            own = {to: columns[name] for name, to in self._names[key].items()}
            if len(items):
                yield pa.table(self._leading(sections, items) | own)

    def observations(self, key: str) -> Observations:
        """The table as the summary reads it."""
        columns = {to: self.shape.tables[key][name] for name, to in self._names[key].items()}
        counted = {self._counted_as: pa.int64()} if self._counted_as else {}

        def frame(window: _Window) -> pd.DataFrame:
            flat, sections, items = self._flat(window, key, "all" if key else self._keep)
            own = {to: flat[name] for name, to in self._names[key].items()}
            whose = {SECTION: sections, ITEM: items} | dict.fromkeys(counted, items)
            return pa.table(whose | own).to_pandas(split_blocks=True, use_threads=False)

        def frames(blocks: list[list[int]], rows: int) -> Iterator[tuple[pd.DataFrame, bool]]:
            for window, closes in self._windows(blocks, rows * len(columns)):
                yield frame(window), closes

        odd = [len(self.odd.get(number, ())) for number in range(len(self._sections))]
        return Observations(
            cases=self.constants.to_pandas(),
            kept=self._counts - odd,
            wanted=np.array([each.items for each in self._sections]),
            types=counted | {name: each.type for name, each in columns.items()},
            scalars=[*counted, *(x for x, each in columns.items() if each.role == "scalar")],
            indices=[name for name, each in columns.items() if each.role == "index"],
            counted_as=self._counted_as,
            sample=lambda: frame(self._window(self._sample())),
            frames=frames,
        )

    def _own_names(self, key: str) -> dict[str, str]:
        """What the table calls each returned column, unless that only repeats a constant."""
        columns = self.shape.tables[key]
        taken = {*self.constants.column_names, self._counted_as} - {""}
        differing = set()
        every = [[number] for number in range(len(self._sections))]
        for window, _ in self._windows(every) if taken & columns.keys() else ():
            flat, sections, items = self._flat(window, key, "none")
            leading = self._leading(sections, items)
            differing |= {x for x in taken & flat.keys() if not _same(flat[x], leading[x])}
        names = {}
        for name in columns:
            if name in differing:
                names[name] = f"{name}_result"
                while names[name] in columns or names[name] in taken:
                    names[name] += "_result"
            elif name not in taken:
                names[name] = name
        return names

    def _leading(self, sections: np.ndarray, items: np.ndarray) -> dict[str, Any]:
        constants = self.constants.take(sections)
        counted = {self._counted_as: pa.array(items)} if self._counted_as else {}
        return dict(zip(constants.column_names, constants.columns, strict=True)) | counted

    def _flat(
        self, window: _Window, key: str, keep: Keep
    ) -> tuple[dict[str, pa.Array], np.ndarray, np.ndarray]:
        """The returned columns, and each row's section and item."""
        columns, owners = self.shape.flat(window.stored, key, keep=keep)
        return columns, window.sections[owners], window.stored[ITEM].to_numpy()[owners]

    def _sample(self) -> Parts:
        """Every item if they fit one window, and else the first few of the longest sections."""
        if self._sizes.sum() <= _WINDOW_VALUES:
            return [(number, range(each.items)) for number, each in enumerate(self._sections)]
        sizes = self._sizes / np.maximum(self._counts, 1)
        parts, room, taken = [], _WINDOW_VALUES, 0
        for number in np.argsort(-sizes, kind="stable").tolist():
            if self._counts[number] and (room > 0 or taken < 2):
                count = int(
                    min(np.clip(room // sizes[number], 2, _SAMPLED_ITEMS), self._counts[number])
                )
                first = self._covers[number][0][0].start
                parts.append((number, range(first, first + count)))
                room, taken = room - count * sizes[number], taken + count
        return sorted(parts, key=lambda part: part[0])

    def _windows(
        self, blocks: Sequence[Sequence[int]], least: int = 0
    ) -> Iterator[tuple[_Window, bool]]:
        """Windows over blocks of sections, and whether each ends a block.

        A window holds whole blocks, or the same items of each section of one block. An item counts
        for at `least` so many values.
        """
        sizes = np.maximum(self._sizes, self._counts * least).tolist()
        waiting: Parts = []
        weight = 0.0
        for block in blocks:
            size = sum(sizes[number] for number in block)
            if waiting and weight + size > _WINDOW_VALUES:
                yield self._window(waiting), True
                waiting, weight = [], 0
            if size <= _WINDOW_VALUES:
                waiting += [(number, range(self._sections[number].items)) for number in block]
                weight += size
                continue
            items = max(self._covers[x][-1][0].stop for x in block if self._covers[x])
            count = min(int(size // _WINDOW_VALUES) + 1, items)
            for place in range(count):
                span = range(items * place // count, items * (place + 1) // count)
                yield self._window([(number, span) for number in block]), place == count - 1
        if waiting:
            yield self._window(waiting), True

    def _window(self, parts: Parts) -> _Window:
        """These items of these sections, without the odd ones."""
        if self._last is None or self._last[0] != parts:
            window = _joined(
                [(number, x) for number, span in parts for x in self._read(number, span)]
            )
            if odd := self.shape.odd_rows(window.stored):
                rows = np.delete(np.arange(len(window.sections)), list(odd))
                window = _Window(window.stored.take(rows), window.sections[rows])
            self._last = parts, window
        return self._last[1]

    def _pieces(self) -> Iterator[_Window]:
        """All the items, before their sizes are known. Small pieces are joined, for speed."""
        waiting, size = [], 0
        for number, section in enumerate(self._sections):
            for table in self._read(number, range(section.items)):
                waiting.append((number, table))
                if (size := size + table.get_total_buffer_size()) > _WINDOW_VALUES:
                    yield _joined(waiting)
                    waiting, size = [], 0
        yield _joined(waiting)

    def _read(self, number: int, items: range) -> Iterator[pa.Table]:
        for span, piece in self._covers[number]:
            if wanted := range(max(span.start, items.start), min(span.stop, items.stop)):
                table = self._decode(piece)
                yield table if len(wanted) == len(table) else of_items(table, wanted)

    def _decode(self, piece: Piece) -> pa.Table:
        if piece not in self._decoded:
            while self._decoded_bytes > _DECODED_BYTES:
                self._decoded_bytes -= self._decoded.popitem(last=False)[1].get_total_buffer_size()
            self._decoded[piece] = decode_table(self._store.read(piece))
            self._decoded_bytes += self._decoded[piece].get_total_buffer_size()
        return self._decoded[piece]


def _joined(pieces: list[tuple[int, pa.Table]]) -> _Window:
    numbers = np.array([number for number, _ in pieces], int)
    tables = [table for _, table in pieces]
    return _Window(stacked(tables).combine_chunks(), np.repeat(numbers, list(map(len, tables))))


def _array(values: list[Any]) -> pa.Array:
    try:
        return pa.array(values)
    except (pa.ArrowException, OverflowError):
        return pa.array([None if each is None else str(each) for each in values])


def _same(own: pa.Array, constant: pa.Array | pa.ChunkedArray) -> bool:
    first, second = (each.to_pandas() for each in (own, constant))
    return bool(((first == second) | first.isna()).all())
