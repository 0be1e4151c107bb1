"""An experiment's means and paired differences, worked out as its rows stream past.

The independent unit is the replicate where a case has several, else the study's first unit, and
else the trial. `tasks.support.statistics.Tally` turns the units' totals into intervals.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from runner.results.baseline import Pairing
from runner.results.cells import (
    CASE,
    SERIES,
    Cells,
    Register,
    TooFineError,
    are_in_order,
    codes_in,
    counted,
)
from runner.results.layout import SECTION, Layout, Observations, is_text, layout_of
from runner.storage.records import TableLabel
from runner.storage.shapes import ITEM
from tasks.support.statistics import Tally, codes, firsts

NUMBERS = ["measure", "mean", "low", "high", "count"]
LEFT_OUT = "left_out"
_MOST_FILLED = 500_000_000
_CELL, _UNIT = "\x00cell", "\x00unit"


@dataclass
class Summaries:
    layout: Layout
    summary: pd.DataFrame
    """The keys, then `NUMBERS`, and then `LEFT_OUT` if any mean lacks some trials or values."""
    differences: pd.DataFrame | None = None


def summaries_of(rows: Observations, label: TableLabel, only: str | None = None) -> Summaries:
    """Of all measures, or `only` one. Scalars count once a trial, whatever is beside them."""
    layout = layout_of(rows, label)
    pairing = Pairing(rows, layout, label) if label.baseline is not None else None
    cases = _Cases.of(rows, layout, pairing, recurring=label.recurring)
    measures = [name for name in layout.measures if only in (None, name)]
    once = replace(
        layout,
        groups=[name for name in layout.groups if name in rows.scalars],
        steps=[],
        units=[name for name in layout.units if name in rows.scalars],
        measures=[name for name in measures if name in rows.scalars],
    )
    series = replace(layout, measures=[x for x in measures if x not in rows.scalars])
    means, differences = [], []
    for part in (each for each in (once, series) if each.measures):
        own, paired = _Means(cases, part, label), _Means(cases, part, label)
        try:
            for frame, closes in _frames(rows, cases, part, label):
                own.add(frame, closes=closes)
                if pairing and pairing.applies_to(part):
                    paired.add(pairing.differences(frame, part), closes=closes)
        except TooFineError:
            fine = ", ".join([*part.groups, *part.steps])
            layout.warnings.append(
                f"Not averaged, as there are too many values of {fine}: {', '.join(part.measures)}."
            )
            continue
        means.append(own.table())
        differences.append(paired.table(differences_of=own))
        layout.warnings += own.warnings()
    keys = [*layout.constants, *layout.groups, *layout.steps]
    if keys and (layout.arrays or layout.groups):
        layout.remarks.insert(0, f"There is a mean for each value of {', '.join(keys)}.")
    found = Summaries(layout, _stacked(means, cases, layout))
    if pairing:
        found.differences = _stacked(differences, cases, layout)
        found.differences.insert(len(keys), "baseline", pairing.name)
    return found


@dataclass(frozen=True)
class _Cases:
    """What the sections' constant columns say."""

    keys: pd.DataFrame
    """A row for each case."""
    of_section: np.ndarray
    replicates: np.ndarray
    """By section."""
    replicated: np.ndarray
    """By case: whether several replicates have rows."""
    absent: np.ndarray
    """By case: the items that have no rows."""
    blocks: list[list[int]]
    """The sections of one replicate that must be read side by side."""

    @classmethod
    def of(
        cls, rows: Observations, layout: Layout, pairing: Pairing | None, *, recurring: bool
    ) -> "_Cases":
        table, count = rows.cases, len(rows.cases)
        cases = codes([table[name] for name in layout.constants], count)
        keys = table[layout.constants].iloc[firsts(cases)].reset_index(drop=True)
        replicates = table["replicate"].to_numpy() if "replicate" in table else np.zeros(count, int)
        replicates = np.zeros(count, int) if recurring else replicates
        at_hand = pd.DataFrame({"case": cases, "replicate": replicates})[rows.kept > 0]
        replicated = np.bincount(at_hand.drop_duplicates()["case"], minlength=len(keys)) > 1
        blocks: dict[int, list[int]] = {}
        together = codes([pairing.families if pairing else cases, replicates], count)
        for section, block in enumerate(together.tolist()):
            blocks.setdefault(block, []).append(section)
        absent = np.bincount(cases, rows.wanted - rows.kept, len(keys)).astype(int)
        return cls(keys, cases, replicates, replicated, absent, list(blocks.values()))


def _frames(
    rows: Observations, cases: _Cases, layout: Layout, label: TableLabel
) -> Iterator[tuple[pd.DataFrame, bool]]:
    """The rows that these measures are averaged over, with the measures as floats."""
    arrays = layout.arrays
    named = [*layout.groups, *layout.steps, *layout.units, *(label.ends or ())]
    wanted = list(dict.fromkeys([SECTION, ITEM, *named]))

    def read(longest: int) -> Iterator[tuple[pd.DataFrame, bool]]:
        for frame, closes in rows.frames(cases.blocks, longest):
            if layout.measures[0] in rows.scalars:
                frame = frame.iloc[firsts(codes_in(frame, SECTION, ITEM))] if arrays else frame
            elif set(layout.groups) & set(arrays):
                # The row that stands for empty arrays belongs to no group.
                frame = frame.dropna(how="all", subset=arrays)
            values = {x: frame[x].to_numpy(float, na_value=np.nan) for x in layout.measures}
            yield frame[[name for name in wanted if name in frame]].assign(**values), closes

    in_words = any(is_text(rows.types[name]) for name in layout.steps)
    if not layout.steps or label.fill in (None, "skip") or (in_words and label.fill == "last"):
        yield from read(0)
        return
    grid = Cells(cases.of_section, layout)
    for frame, _ in read(0):
        grid.add(frame)
    lengths = grid.lengths()
    if lengths @ grid.trials > _MOST_FILLED:
        raise TooFineError
    for frame, closes in read(lengths.max(initial=0)):
        yield grid.filled(frame, layout.measures, label.fill), closes


class _Means:
    """The tallies of some measures in each cell."""

    def __init__(self, cases: _Cases, layout: Layout, label: TableLabel) -> None:
        self.cases, self.layout, self.label = cases, layout, label
        self._cells, self._units = Cells(cases.of_section, layout), Register()
        self._tallies = {name: Tally() for name in layout.measures}
        self._gaps = {name: np.zeros(0, int) for name in layout.measures}
        self._open: pd.DataFrame | None = None
        """The totals of units that the next frame may add to."""

    def add(self, frame: pd.DataFrame, *, closes: bool) -> None:
        cells = self._cells.add(frame)
        if np.any(cells < 0):
            frame, cells = frame[cells >= 0], cells[cells >= 0]
        sections = frame[SECTION].to_numpy()
        replicated = self.cases.replicated[self.cases.of_section[sections]]
        units = np.where(replicated, self.cases.replicates[sections], self._own_units(frame))
        sums = {_UNIT: units, _CELL: cells}
        for name, tally in self._tallies.items():
            values = frame[name].to_numpy()
            known = ~np.isnan(values)
            tally.see(values[known])
            self._gaps[name] = counted(self._gaps[name], cells[~known])
            sums |= {f"total {name}": np.where(known, values, 0), f"size {name}": known * 1.0}
        rows = pd.DataFrame(sums, copy=False)
        if self._open is not None:
            rows, self._open = pd.concat([self._open, _totals(rows)]), None
        rows = _totals(rows)
        if not closes and (self.layout.units or replicated.any() or rows.empty):
            self._open = rows
            return
        for name, tally in self._tallies.items():
            parts = [rows[x].to_numpy() for x in (_CELL, f"total {name}", f"size {name}")]
            tally.add(*(parts if parts[2].all() else (each[parts[2] > 0] for each in parts)))

    def table(self, differences_of: "_Means | None" = None) -> pd.DataFrame:
        """A row for each cell and measure."""
        keys = self._cells.keys()
        if keys.empty:
            return keys
        lacking, parts = self._cells.lacking(), []
        absent = self.cases.absent[keys[CASE]] + lacking
        if self.layout.groups and set(self.layout.groups) <= set(self.layout.arrays):
            # A trial may have no row at all of a group that others have.
            trials = pd.Series(self._cells.trials[keys[SERIES]])
            absent += (trials.groupby(keys[CASE]).transform("max") - trials).to_numpy()
        for name, tally in self._tallies.items():
            yes_or_no = bool(differences_of and differences_of._tallies[name].is_yes_or_no)
            found = tally.estimates(len(keys), bounded=not differences_of, of_yes_or_no=yes_or_no)
            if self.label.fill is None:
                found.loc[lacking > 0, ["mean", "low", "high"]] = np.nan
            gaps = np.pad(self._gaps[name], (0, len(keys) - len(self._gaps[name])))
            found = found.rename(columns={"n": "count"}).assign(left_out=absent + gaps)
            parts.append(keys.rename(columns=_shown).assign(measure=name).join(found))
        # Steps that are words keep the order in which they were returned.
        in_words = any(pd.api.types.is_string_dtype(keys[x]) for x in self.layout.steps)
        order = [SERIES] if in_words else [SERIES, *self.layout.steps]
        places = np.argsort(keys.sort_values(order, kind="stable").index)
        return pd.concat(parts).iloc[np.argsort(np.tile(places, len(parts)), kind="stable")]

    def warnings(self) -> list[str]:
        lacking = self._cells.lacking()
        if self.label.fill is not None or not lacking.any():
            return []
        return [
            f"The trials do not all have the same values of {', '.join(self.layout.steps)}, so "
            f"{np.count_nonzero(lacking):,} of {len(lacking):,} steps have no mean. Say what a "
            "trial counts as where it has no value: 'fill: last' for its last value, 'fill: 0' or "
            "another number, or 'fill: skip' to average the other trials."
        ]

    def _own_units(self, frame: pd.DataFrame) -> np.ndarray:
        if not self.layout.units:
            return frame[ITEM].to_numpy()
        if self.label.ends and set(self.label.ends) <= set(frame):
            first, second = (frame[name] for name in self.label.ends)
            turned = first > second
            ends = {"low": first.mask(turned, second), "high": second.mask(turned, first)}
            return self._units.numbers(pd.DataFrame(ends))
        return self._units.numbers(frame[self.layout.units[:1]])


def _totals(rows: pd.DataFrame) -> pd.DataFrame:
    """The other columns added up for each unit and cell."""
    if are_in_order(rows[_UNIT].to_numpy(), rows[_CELL].to_numpy()):
        return rows
    numbers = codes_in(rows, _UNIT, _CELL)
    places = firsts(numbers)
    keys = {name: rows[name].to_numpy()[places] for name in (_UNIT, _CELL)}
    return pd.DataFrame(keys | {x: np.bincount(numbers, rows[x]) for x in rows if x not in keys})


def _shown(key: str) -> str:
    """A key may have the name of one of the numbers."""
    return f"{key}_value" if key in (*NUMBERS, LEFT_OUT, "baseline") else key


def _stacked(parts: list[pd.DataFrame], cases: _Cases, layout: Layout) -> pd.DataFrame:
    keys = [_shown(name) for name in [*layout.constants, *layout.groups, *layout.steps]]
    if not (parts := [each for each in parts if len(each)]):
        return pd.DataFrame(columns=[*keys, *NUMBERS])
    table = pd.concat(parts).sort_values(CASE, kind="stable").reset_index(drop=True)
    constants = cases.keys.rename(columns=_shown).iloc[table[CASE]].reset_index(drop=True)
    left_out = [LEFT_OUT] if table[LEFT_OUT].any() else []
    return constants.join(table).reindex(columns=[*keys, *NUMBERS, *left_out])
