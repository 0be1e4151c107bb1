"""The cells of a summary, and which trials reach them, found as the rows stream past.

A series is a case and a group, such as one method at one setting. A cell is one step of a series,
or the whole series if there are no steps. Both are numbered in the order in which they appear.
"""

from functools import cached_property

import numpy as np
import pandas as pd

from runner.results.layout import SECTION, Layout
from runner.storage.shapes import ITEM
from tasks.support.statistics import codes, firsts

CASE, SERIES = "\x00case", "\x00series"
_MOST_CELLS = 1_000_000


class TooFineError(Exception):
    pass


class Register:
    """Numbers the distinct rows of frames that arrive one after another."""

    def __init__(self) -> None:
        self.rows = pd.DataFrame()

    def numbers(self, frame: pd.DataFrame) -> np.ndarray:
        own = codes_in(frame, *frame)
        if not len(frame):
            return own
        distinct, last = frame.iloc[firsts(own)], frame.columns[-1]
        if self.rows.empty:
            self.rows = distinct.reset_index(drop=True)
            return own
        # A frame holds few series, so the last column rules out most rows quickly.
        known = self.rows[self.rows[last].isin(distinct[last].unique())]
        both = pd.concat([known, distinct])
        places = codes_in(both, *both)[len(known) :]
        new = distinct[places >= len(known)]
        numbers = np.concatenate([known.index, len(self.rows) + np.arange(len(new))])
        if len(new):
            self.rows = pd.concat([self.rows, new], ignore_index=True)
        return numbers[places][own]


class Cells:
    def __init__(self, case_of_section: np.ndarray, layout: Layout) -> None:
        self._cases, self._groups, self._steps = case_of_section, layout.groups, layout.steps
        self._falls = layout.falls
        self._series, self._cells = Register(), Register()
        self.trials = np.zeros(0, int)
        """By series, the trials that have rows in it."""
        self._reached = np.zeros(0, int)

    def add(self, frame: pd.DataFrame) -> np.ndarray:
        """Note which trials have which steps. Returns each row's cell, or -1 if it has no step."""
        series, cells = self._place(frame)
        trials, real = codes_in(frame, SECTION, ITEM), cells >= 0
        # A trial's rows of one series mostly come together, and only the first of them counts.
        begins = np.ones(len(frame), bool)
        begins[1:] = (trials[1:] != trials[:-1]) | (series[1:] != series[:-1])
        self.trials = counted(self.trials, _once_a_trial(trials[begins], series[begins]))
        if self._steps:
            self._reached = counted(self._reached, _once_a_trial(trials[real], cells[real]))
        if max(len(self._cells.rows), len(self._series.rows)) > _MOST_CELLS:
            raise TooFineError
        return cells

    def keys(self) -> pd.DataFrame:
        """By cell: its `CASE` and `SERIES`, its groups and its steps."""
        series = self._series.rows.assign(**{SERIES: np.arange(len(self._series.rows))})
        if not self._steps:
            return series
        cells = self._cells.rows
        return cells.merge(series, "left", SERIES) if len(cells) else cells

    def lacking(self) -> np.ndarray:
        """By cell, the trials of its series that have no row in it."""
        if self._cells.rows.empty:
            return np.zeros(len(self._series.rows), int)
        return self.trials[self._cells.rows[SERIES]] - self._reached

    def lengths(self) -> np.ndarray:
        """Each series' number of steps."""
        return np.bincount(self._cells.rows.get(SERIES, []), minlength=len(self._series.rows))

    def filled(self, frame: pd.DataFrame, measures: list[str], fill: object) -> pd.DataFrame:
        """The frame, and a row for each step that `add` saw in a series but a trial lacks."""
        if self._cells.rows.empty:
            return frame
        series, cells = self._place(frame)
        # Each run, a trial's part of one series, gets a slot for every step of the series.
        runs = codes([frame[SECTION], frame[ITEM], series], len(frame))
        first_rows, (grid, place_in_grid, all_lengths) = firsts(runs), self._grid
        lengths = all_lengths[series[first_rows]]
        run_of_slot = np.repeat(np.arange(len(lengths)), lengths)
        first_slots = np.cumsum(lengths) - lengths
        # A slot's step is the row of `grid` that lies `shifts` further on.
        shifts = (np.cumsum(all_lengths) - all_lengths)[series[first_rows]] - first_slots
        real, row_in_slot = np.flatnonzero(cells >= 0), np.full(len(run_of_slot), -1)
        row_in_slot[place_in_grid[cells[real]] - shifts[runs[real]]] = real
        empty = np.flatnonzero(row_in_slot < 0)
        if fill == "last":
            last_full = np.maximum.accumulate(
                np.where(row_in_slot < 0, -1, np.arange(lengths.sum()))
            )
            # Before its first step, a trial has no last value.
            empty = empty[last_full[empty] >= first_slots[run_of_slot[empty]]]
            extra = frame.iloc[row_in_slot[last_full[empty]]]
        else:
            extra = frame.iloc[first_rows[run_of_slot[empty]]].assign(
                **dict.fromkeys(measures, fill)
            )
        steps = grid.iloc[empty + shifts[run_of_slot[empty]]]
        extra = extra.assign(**{name: steps[name].array for name in self._steps})
        return pd.concat([frame, extra], ignore_index=True)

    @cached_property
    def _grid(self) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
        """The cells in the order that trials pass them, each one's place there, and `lengths`."""
        rising = [True, *(not self._falls for _ in self._steps)]
        grid = self._cells.rows.sort_values([SERIES, *self._steps], ascending=rising)
        return grid, np.argsort(grid.index), self.lengths()

    def _place(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Each row's series and cell."""
        cases = self._cases[frame[SECTION].to_numpy()]
        series = self._series.numbers(frame[self._groups].assign(**{CASE: cases}))
        if not self._steps:
            return series, series
        steps = frame[self._steps].assign(**{SERIES: series})
        real, cells = steps.notna().all(axis=1).to_numpy(), np.full(len(frame), -1)
        cells[real] = self._cells.numbers(steps if real.all() else steps[real])
        return series, cells


def codes_in(frame: pd.DataFrame, *names: str) -> np.ndarray:
    return codes([frame[name] for name in names], len(frame))


def counted(counts: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """`counts`, with one more for each of these numbers."""
    more = np.bincount(numbers, minlength=len(counts))
    more[: len(counts)] += counts
    return more


def are_in_order(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether the pairs rise, as a trial's steps mostly do. None then repeats."""
    later = first[1:] > first[:-1]
    return bool(np.all(later | ((first[1:] == first[:-1]) & (second[1:] > second[:-1]))))


def _once_a_trial(trials: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    if are_in_order(trials, numbers):
        return numbers
    return numbers[firsts(codes([trials, numbers], len(trials)))]
