"""An experiment's means and paired differences, worked out as its rows stream past.

The independent unit is the replicate where a case has several, else the study's first unit, and
else the trial. `tasks.support.statistics.Tally` turns the units' totals into intervals.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from runner.results.baseline import Pairing
from runner.results.layout import SECTION, Layout, Observations, is_text, layout_of
from runner.storage.records import TableLabel
from runner.storage.shapes import ITEM
from tasks.support.statistics import Tally, codes, firsts

NUMBERS = ["measure", "mean", "low", "high", "count"]
LEFT_OUT = "left_out"
_MOST_CELLS, _MOST_FILLED = 1_000_000, 500_000_000
_CASE, _SERIES, _CELL, _UNIT = "\x00case", "\x00series", "\x00cell", "\x00unit"


@dataclass
class Summaries:
    layout: Layout
    summary: pd.DataFrame
    """The keys, then `NUMBERS`, and then `LEFT_OUT` if any mean lacks some trials or values."""
    differences: pd.DataFrame | None = None


class _TooFineError(Exception):
    pass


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
        except _TooFineError:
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
                frame = frame.iloc[firsts(_codes(frame, SECTION, ITEM))] if arrays else frame
            elif set(layout.groups) & set(arrays):
                # The row that stands for empty arrays belongs to no group.
                frame = frame.dropna(how="all", subset=arrays)
            values = {x: frame[x].to_numpy(float, na_value=np.nan) for x in layout.measures}
            yield frame[[name for name in wanted if name in frame]].assign(**values), closes

    in_words = any(is_text(rows.types[name]) for name in layout.steps)
    if not layout.steps or label.fill in (None, "skip") or (in_words and label.fill == "last"):
        yield from read(0)
        return
    grid = _Means(cases, replace(layout, measures=[]), label)
    for frame, _ in read(0):
        grid.count_steps(frame)
    lengths = grid.lengths()
    if lengths @ grid.trials > _MOST_FILLED:
        raise _TooFineError
    for frame, closes in read(lengths.max(initial=0)):
        yield grid.filled(frame, layout.measures), closes


class _Register:
    """Numbers the distinct rows of frames that arrive one after another."""

    def __init__(self) -> None:
        self.rows = pd.DataFrame()

    def numbers(self, frame: pd.DataFrame) -> np.ndarray:
        own = _codes(frame, *frame)
        if not len(frame):
            return own
        distinct, last = frame.iloc[firsts(own)], frame.columns[-1]
        if self.rows.empty:
            self.rows = distinct.reset_index(drop=True)
            return own
        # A frame holds few series, so the last column rules out most rows quickly.
        known = self.rows[self.rows[last].isin(distinct[last].unique())]
        both = pd.concat([known, distinct])
        places = _codes(both, *both)[len(known) :]
        new = distinct[places >= len(known)]
        numbers = np.concatenate([known.index, len(self.rows) + np.arange(len(new))])
        if len(new):
            self.rows = pd.concat([self.rows, new], ignore_index=True)
        return numbers[places][own]


@dataclass
class _Means:
    """The tallies of some measures. A series is a case and a group; a cell is one of its steps."""

    cases: _Cases
    layout: Layout
    label: TableLabel
    trials: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    """By series, the trials that have rows in it."""

    def __post_init__(self) -> None:
        self._series, self._cells, self._units = _Register(), _Register(), _Register()
        self._reached = np.zeros(0, int)
        self._tallies = {name: Tally() for name in self.layout.measures}
        self._gaps = {name: np.zeros(0, int) for name in self.layout.measures}
        self._open: pd.DataFrame | None = None
        """The totals of units that the next frame may add to."""

    def add(self, frame: pd.DataFrame, *, closes: bool) -> None:
        cells = self.count_steps(frame)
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
            self._gaps[name] = _counted(self._gaps[name], cells[~known])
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

    def count_steps(self, frame: pd.DataFrame) -> np.ndarray:
        """Note which trials have which steps. Returns each row's cell, or -1 if it has no step."""
        series, cells = self._place(frame)
        trials, real = _codes(frame, SECTION, ITEM), cells >= 0
        changes = np.flatnonzero(_changes(trials) | _changes(series))
        self.trials = _counted(self.trials, _once_a_trial(trials[changes], series[changes]))
        if self.layout.steps:
            self._reached = _counted(self._reached, _once_a_trial(trials[real], cells[real]))
        if max(len(self._cells.rows), len(self._series.rows)) > _MOST_CELLS:
            raise _TooFineError
        return cells

    def lengths(self) -> np.ndarray:
        """Each series' number of steps."""
        return np.bincount(self._cells.rows.get(_SERIES, []), minlength=len(self._series.rows))

    def filled(self, frame: pd.DataFrame, measures: list[str]) -> pd.DataFrame:
        """The frame, and a row for each step that `count_steps` saw but a trial lacks."""
        if self._cells.rows.empty:
            return frame
        grid = self._cells.rows.sort_values([_SERIES, *self.layout.steps])
        series, cells = self._place(frame)
        # Each run, a trial's part of one series, gets a slot for every step of the series.
        runs = codes([frame[SECTION], frame[ITEM], series], len(frame))
        leaders, counts = firsts(runs), self.lengths()
        lengths = counts[series[leaders]]
        starts = np.cumsum(lengths) - lengths
        to_grid = (np.cumsum(counts) - counts)[series[leaders]] - starts
        run_of, sources = np.repeat(np.arange(len(leaders)), lengths), np.full(lengths.sum(), -1)
        real = np.flatnonzero(cells >= 0)
        sources[np.argsort(grid.index)[cells[real]] - to_grid[runs[real]]] = real
        slots = np.flatnonzero(sources < 0)
        if self.label.fill == "last":
            latest = np.maximum.accumulate(np.where(sources < 0, -1, np.arange(len(sources))))
            slots = slots[latest[slots] >= starts[run_of[slots]]]
            extra = frame.iloc[sources[latest[slots]]]
        else:
            numbers = dict.fromkeys(measures, self.label.fill)
            extra = frame.iloc[leaders[run_of[slots]]].assign(**numbers)
        steps = grid.iloc[slots + to_grid[run_of[slots]]]
        extra = extra.assign(**{name: steps[name].array for name in self.layout.steps})
        return pd.concat([frame, extra], ignore_index=True)

    def table(self, differences_of: "_Means | None" = None) -> pd.DataFrame:
        """A row for each cell and measure."""
        keys = self._keys()
        if keys.empty:
            return keys
        lacking, parts = self._lacking(), []
        absent = self.cases.absent[keys[_CASE]] + lacking
        if self.layout.groups and set(self.layout.groups) <= set(self.layout.arrays):
            # A trial may have no row at all of a group that others have.
            trials = pd.Series(self.trials[keys[_SERIES]])
            absent += (trials.groupby(keys[_CASE]).transform("max") - trials).to_numpy()
        for name, tally in self._tallies.items():
            yes_or_no = bool(differences_of and differences_of._tallies[name].is_yes_or_no)
            found = tally.estimates(len(keys), bounded=not differences_of, of_yes_or_no=yes_or_no)
            if self.label.fill is None:
                found.loc[lacking > 0, ["mean", "low", "high"]] = np.nan
            gaps = np.pad(self._gaps[name], (0, len(keys) - len(self._gaps[name])))
            found = found.rename(columns={"n": "count"}).assign(
                measure=name, left_out=absent + gaps
            )
            parts.append(keys.rename(columns=_shown).join(found))
        # Steps that are words keep the order in which they were returned.
        in_words = any(pd.api.types.is_string_dtype(keys[x]) for x in self.layout.steps)
        order = [_SERIES] if in_words else [_SERIES, *self.layout.steps]
        places = np.argsort(keys.sort_values(order, kind="stable").index)
        return pd.concat(parts).iloc[np.argsort(np.tile(places, len(parts)), kind="stable")]

    def warnings(self) -> list[str]:
        if self.label.fill is not None or not (short := np.count_nonzero(self._lacking())):
            return []
        return [
            f"The trials do not all have the same values of {', '.join(self.layout.steps)}, so "
            f"{short:,} of {len(self._reached):,} steps have no mean. Say what a trial counts as "
            "where it has no value: 'fill: last' for its last value, 'fill: 0' or another number, "
            "or 'fill: skip' to average the other trials."
        ]

    def _lacking(self) -> np.ndarray:
        """By cell, the trials of its series that have no row in it."""
        if self._cells.rows.empty:
            return np.zeros(len(self._series.rows), int)
        return self.trials[self._cells.rows[_SERIES]] - self._reached

    def _keys(self) -> pd.DataFrame:
        series = self._series.rows.assign(**{_SERIES: np.arange(len(self._series.rows))})
        if not self.layout.steps:
            return series
        cells = self._cells.rows
        return cells.merge(series, "left", _SERIES) if len(cells) else cells

    def _place(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Each row's series and cell."""
        cases = {_CASE: self.cases.of_section[frame[SECTION].to_numpy()]}
        series = self._series.numbers(frame[self.layout.groups].assign(**cases))
        if not self.layout.steps:
            return series, series
        steps = frame[self.layout.steps].assign(**{_SERIES: series})
        real, cells = steps.notna().all(axis=1).to_numpy(), np.full(len(frame), -1)
        cells[real] = self._cells.numbers(steps if real.all() else steps[real])
        return series, cells

    def _own_units(self, frame: pd.DataFrame) -> np.ndarray:
        if not self.layout.units:
            return frame[ITEM].to_numpy()
        if self.label.ends and set(self.label.ends) <= set(frame):
            first, second = (frame[name] for name in self.label.ends)
            turned = first > second
            ends = {"low": first.mask(turned, second), "high": second.mask(turned, first)}
            return self._units.numbers(pd.DataFrame(ends))
        return self._units.numbers(frame[self.layout.units[:1]])


def _codes(frame: pd.DataFrame, *names: str) -> np.ndarray:
    return codes([frame[name] for name in names], len(frame))


def _counted(counts: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    more = np.bincount(numbers, minlength=len(counts))
    more[: len(counts)] += counts
    return more


def _once_a_trial(trials: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    if _are_in_order(trials, numbers):
        return numbers
    return numbers[firsts(codes([trials, numbers], len(trials)))]


def _changes(numbers: np.ndarray) -> np.ndarray:
    return np.concatenate([np.ones(min(len(numbers), 1), bool), numbers[1:] != numbers[:-1]])


def _are_in_order(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether the pairs rise, as a trial's steps mostly do. None then repeats."""
    later = first[1:] > first[:-1]
    return bool(np.all(later | ((first[1:] == first[:-1]) & (second[1:] > second[:-1]))))


def _totals(rows: pd.DataFrame) -> pd.DataFrame:
    """The other columns added up for each unit and cell."""
    if _are_in_order(rows[_UNIT].to_numpy(), rows[_CELL].to_numpy()):
        return rows
    numbers = _codes(rows, _UNIT, _CELL)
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
    table = pd.concat(parts).sort_values(_CASE, kind="stable").reset_index(drop=True)
    constants = cases.keys.rename(columns=_shown).iloc[table[_CASE]].reset_index(drop=True)
    left_out = [LEFT_OUT] if table[LEFT_OUT].any() else []
    return constants.join(table).reindex(columns=[*keys, *NUMBERS, *left_out])
