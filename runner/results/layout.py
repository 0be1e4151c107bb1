"""What each column of a table is to the summary: a group, a step, a unit or a measure.

Declared roles come first. Only if they leave several rows of a trial alike is more inferred, and
only on clear evidence. Every other number is a measure.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
import pandas as pd
import pyarrow as pa

from runner.storage.records import TableLabel
from runner.storage.shapes import ITEM
from tasks.support.statistics import codes, firsts

SECTION = "\x00section"
_MOST_WORDS, _MOST_PAIRED = 50, 8


@dataclass(frozen=True)
class Observations:
    """A table's rows, in frames of the returned columns beside `SECTION` and `ITEM`."""

    cases: pd.DataFrame
    """The constant columns of each section."""
    kept: np.ndarray
    wanted: np.ndarray
    """How many items each section has rows of, and how many it should have."""
    types: dict[str, pa.DataType]
    scalars: list[str]
    """The columns that have one value an item, however many rows it has."""
    indices: list[str]
    """The columns that say where a value stood in its array or mapping."""
    counted_as: str
    sample: Callable[[], pd.DataFrame]
    frames: Callable[[list[list[int]], int], Iterator[tuple[pd.DataFrame, bool]]]
    """From blocks of sections, and the rows that an item may grow to: frames of whole items, and
    whether each ends a block. An item's rows in the sections of a block come in one frame."""


def observations_in(frame: pd.DataFrame, label: TableLabel) -> Observations:
    """The rows of a written table."""
    schema = pa.Schema.from_pandas(frame, preserve_index=False)
    # Before format 3, no label said which columns were arrays.
    arrays = label.arrays if label.format >= 3 else [x for x in frame if x != "trial"]
    groups = [name for name in label.groups or () if name not in arrays]
    constants = [
        name for name in dict.fromkeys([*label.swept, *groups, "replicate"]) if name in frame
    ]
    sections = codes([frame[name] for name in constants], len(frame))
    counted_as = "trial" if "trial" in frame else ""
    items = frame[counted_as] if counted_as else 0 if arrays else np.arange(len(frame))
    whose = {SECTION: sections, ITEM: items}
    own = frame.drop(columns=constants).assign(**whose)
    counts = own.groupby(SECTION)[ITEM].nunique().to_numpy()
    types = {each.name: each.type for each in schema if each.name not in constants}
    return Observations(
        cases=frame[constants].iloc[firsts(sections)].reset_index(drop=True),
        kept=counts,
        wanted=counts,
        types=types,
        scalars=[name for name in types if name not in arrays],
        indices=[],
        counted_as=counted_as,
        sample=lambda: own,
        frames=lambda *_: iter([(own, True)]),
    )


@dataclass
class Layout:
    constants: list[str]
    """The columns that tell the cases apart."""
    groups: list[str]
    steps: list[str]
    """Like groups, but every trial should have each of their values."""
    units: list[str]
    arrays: list[str]
    """The columns that may have several values a trial."""
    falls: bool = False
    """Whether a trial passes through its step from the highest value down."""
    measures: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    """Remarks on means that are absent."""


def layout_of(rows: Observations, label: TableLabel) -> Layout:
    declared = [name for name in [*(label.groups or ()), *label.steps] if name in rows.types]
    constants = [x for x in rows.cases if x != "replicate" or x in (label.groups or ())]
    units = [name for name in label.units if name in rows.types and name != rows.counted_as]
    arrays = [name for name in rows.types if name not in rows.scalars]
    layout = Layout(constants, declared, [], units, arrays)
    named = {*declared, *units, *label.notes, *rows.indices, rows.counted_as}
    if arrays:
        sample = rows.sample().dropna(how="all", subset=arrays)
        evidence = _Evidence(sample, rows.cases[constants], units)
        counting = [x for x in declared if not is_text(rows.types[x]) and evidence.varies(x)]
        layout.steps = list(dict.fromkeys([*counting, *rows.indices]))
        layout.groups = [name for name in declared if name not in layout.steps]
        free = {name: rows.types[name] for name in arrays if name not in named}
        if label.infers:
            _infer(layout, evidence, free)
        if label.fill == "last" and layout.steps:
            # A last value is carried along one step, the longest.
            along = max(layout.steps, key=lambda name: sample[name].nunique())
            layout.groups += [name for name in layout.steps if name != along]
            layout.steps, layout.falls = [along], evidence.falls(along, layout.groups)
        if not evidence.tell_apart([*layout.groups, *layout.steps]):
            layout.remarks.append(
                f"The rows of one {rows.counted_as or 'item'} are pooled, and count as one "
                "observation. To summarise them apart, return a step such as a time beside them, "
                "or name a column in 'group_by'."
            )
    rest = [x for x in rows.types if x not in {*named, *layout.groups, *layout.steps}]
    layout.measures = [name for name in rest if _is_measurable(rows.types[name])]
    if others := [name for name in rest if name not in layout.measures]:
        layout.remarks.append(f"Not averaged, for want of numbers: {', '.join(others)}.")
    return layout


def _infer(layout: Layout, evidence: "_Evidence", free: dict[str, pa.DataType]) -> None:
    """Add columns of a few words to the groups, and a column or two of numbers to the steps."""
    words = [x for x, kind in free.items() if is_text(kind) and evidence.few_values(x)]
    numbers = [x for x, kind in free.items() if _is_measurable(kind) or _is_date(kind)]
    known = [*layout.groups, *layout.steps]
    if evidence.tell_apart(known):
        return
    if alone := [name for name in words if evidence.tell_apart([*known, name])]:
        layout.groups.append(alone[0])
        return
    for count in range(len(words) + 1):
        within = [*known, *words[:count]]
        if evidence.tell_apart(within):
            break
        # Something must be left to measure.
        most = min(len(numbers) - 1, 2 if count == len(words) else 1)
        if steps := evidence.steps(numbers, within, most=most):
            layout.steps += steps
            layout.remarks.append(
                f"Taken for steps, as each trial has the same values: {', '.join(steps)}. "
                "To choose for yourself, give 'group_by', or 'group_by: []' for none."
            )
            break
    layout.groups += words[:count]


class _Evidence:
    """What a sample of the rows says about the columns."""

    def __init__(self, sample: pd.DataFrame, cases: pd.DataFrame, units: list[str]) -> None:
        self._sample = sample
        self._trials = self._codes([SECTION, ITEM, *units])
        self._cases = codes([cases[x] for x in cases], len(cases))[sample[SECTION].to_numpy()]

    def tell_apart(self, names: Sequence[str]) -> bool:
        """Whether no two rows of a trial agree in these columns."""
        return len(firsts(self._codes(names, self._trials))) == len(self._sample)

    def varies(self, name: str) -> bool:
        """Whether the column changes within some trial."""
        items = self._codes([SECTION, ITEM])
        return len(firsts(self._codes([name], items))) > len(firsts(items))

    def falls(self, name: str, within: list[str]) -> bool:
        """Whether the column ends below its start in most trials."""
        ends = self._sample[name].groupby(self._codes(within, self._trials)).agg(["first", "last"])
        return (ends["last"] < ends["first"]).sum() > (ends["last"] > ends["first"]).sum()

    def few_values(self, name: str) -> bool:
        return self._sample[name].nunique() <= _MOST_WORDS and self.varies(name)

    def steps(self, numbers: list[str], within: list[str], *, most: int) -> list[str]:
        """At `most` so many columns that count the rows of a trial that agree in `within`.

        A step has the same values in every trial of a case, as far as each trial goes. That is
        evidence enough where other columns differ between trials. Otherwise, as with one trial,
        it must be evenly spaced, or be the first column and rise.
        """
        series = self._codes(within, self._trials)
        order = np.argsort(series, kind="stable")
        positions = pd.Series(series).groupby(series).cumcount().to_numpy()
        values = {name: _as_floats(self._sample[name]) for name in numbers}

        def repeats(name: str, *apart: np.ndarray) -> bool:
            places = self._codes(within, *apart, positions)
            return np.array_equal(values[name], values[name][firsts(places)][places])

        def gaps(name: str) -> np.ndarray:
            return np.diff(values[name][order])[positions[order][1:] > 0]

        def evenly_spaced(name: str) -> bool:
            own = np.diff(values[name][order], prepend=np.nan)
            later = np.flatnonzero(positions[order] > 1)
            if not len(later):
                return bool(np.all(gaps(name) == 1))
            return np.allclose(own[later], own[later - 1], rtol=1e-3, atol=0)

        same = [name for name in numbers if repeats(name, self._cases)] if most > 0 else []
        trials, cases = (len(firsts(codes([x], len(x)))) for x in (self._trials, self._cases))
        repeated = trials > cases and len(same) < len(numbers)
        single = [name for name in same if self.tell_apart([*within, name])]
        rising = [x for x in single if np.all(gaps(x) > 0)]
        found = [name for name in dict.fromkeys([*rising, *single]) if evenly_spaced(name)]
        if repeated:
            found += [*rising, *single]
        elif positions.max(initial=0) > 1:
            found += [name for name in rising if name == numbers[0] and repeats(name)]
        if found or most < 2:
            return found[:1]
        for pair in combinations(same[:_MOST_PAIRED], 2):
            grid = np.prod([self._sample[name].nunique() for name in pair])
            if self.tell_apart([*within, *pair]) and (repeated or grid == positions.max() + 1):
                return list(pair)
        return []

    def _codes(self, names: Sequence[str], *more: np.ndarray) -> np.ndarray:
        return codes([*more, *(self._sample[name] for name in names)], len(self._sample))


def is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string())


def _is_date(kind: pa.DataType) -> bool:
    return pa.types.is_timestamp(kind) or pa.types.is_date(kind)


def _as_floats(column: pd.Series) -> np.ndarray:
    if pd.api.types.infer_dtype(column) in ("date", "datetime64"):
        times = pd.to_datetime(column)
        column = (times - times.min()).dt.total_seconds()
    return column.to_numpy(float, na_value=np.nan)


def _is_measurable(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or kind == pa.bool_()
