"""What a figure of means shows: the key `plot`, and the layout of whatever it leaves open.

Every row of a summary is drawn. So each column that varies runs along an axis, picks the colour
or parts the panels; only if the panels would be too many do lines share a colour instead.
"""

import difflib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from tasks.figures.tables import all_shown, families, for_print, keys_of, shown, varied_keys
from tasks.support.errors import InputError, suggestion
from tasks.support.options import Options, key_error

_PANELS_A_FIGURE, _MOST_PANELS = 24, 240
_DISTINCT_COLOURS, _MOST_BANDS = 16, 24
# How many names, and how many numbers, a legend lists.
MOST_IN_LEGEND, MOST_SHADES = 48, 10
Setting = str | float | bool | None


class Plot(Options):
    """One figure of an experiment's means. What it leaves out is chosen as for the default one."""

    x: str | None = None
    """The swept option or step along the horizontal axis."""
    y: tuple[str, ...] = ()
    """The measures to draw; in a heat map, the option along the vertical axis."""
    colour: tuple[str, ...] = ()
    """The option that colours the lines, or `measure`; in a heat map, the measures to draw."""
    panels: tuple[str, ...] = ()
    """Options that get a panel for each value."""
    kind: Literal["lines", "points", "heat"] | None = None
    """Means joined by lines, means alone, or a heat map."""
    log: tuple[Literal["x", "y", "colour"], ...] = ()
    """The logarithmic scales. By default, those of options whose values grow by factors."""
    where: dict[str, Setting | list[Setting]] = Field(default_factory=dict)
    """Draw only these values of these options."""
    labels: dict[str, str] = Field(default_factory=dict)
    """Other words for columns, measures and values."""
    table: str | None = None
    """Draw the table that the trials return under this key, or the `differences`."""
    name: Annotated[str, Field(pattern=r"^[\w.-]{1,60}$")] | None = None
    """The figure is saved as `figures/EXPERIMENT-name`."""

    logarithmic: ClassVar[tuple[str, ...]] = ()
    """Measures that a study draws on a logarithmic scale, beside others that it does not."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        taken: dict[str, str] = {}
        for key, name in self.names():
            if key != "where" and taken.setdefault(name, key) != key:
                raise key_error(key, f"{name!r} is already the {taken[name]}. Choose another.")
        return self

    def names(self) -> Iterator[tuple[str, str]]:
        """Each column that it names, after the key that does."""
        yield from [("x", self.x)] if self.x else []
        for key in ("y", "colour", "panels", "where"):
            yield from ((key, name) for name in getattr(self, key))

    def wanted(self, key: str, values: Collection[object]) -> list[str]:
        """Those of a key's values that `where` picks. A file goes by its path or its name."""
        given, present = self.where[key], list(dict.fromkeys(map(shown, values)))
        found = []
        for name in map(shown, given if isinstance(given, list) else [given]):
            same = [x for x in present if f"/{x}".endswith(f"/{name}") or name.endswith(f"/{x}")]
            if not same:
                raise InputError(f"where: no {key} is {name!r}. {suggestion(name, present)}")
            found += [name] if name in same else same
        return found

    def is_heat(self, keys: Collection[str]) -> bool:
        return self.kind == "heat" or (self.kind is None and any(x in keys for x in self.y))

    def check(self, keys: Collection[str], measures: Collection[str] | None = None) -> None:
        """Refuse a name that cannot serve. Before the trials, their columns are not all known."""
        heat = self.is_heat(keys)
        measured, single = ("colour", "y") if heat else ("y", "colour")
        if len(getattr(self, single)) > 1:
            raise InputError(f"{single}: give one option, and list the others under 'panels'.")
        for key, name in self.names():
            if key == measured:
                _check_measure(key, name, keys, measures)
            elif name != "measure" or heat or key not in ("colour", "panels"):
                _check_key(key, name, keys, measures)


def _check_measure(
    key: str, name: str, keys: Collection[str], measures: Collection[str] | None
) -> None:
    if name in keys:
        raise InputError(
            f"{key}: {name!r} is varied, not measured. Lines have a measure as 'y', and a heat "
            "map has one as 'colour'."
        )
    if measures is not None and name not in measures:
        raise InputError(f"{key}: there is no measure {name!r}. {suggestion(name, measures)}")


def _check_key(
    key: str, name: str, keys: Collection[str], measures: Collection[str] | None
) -> None:
    if name in keys or (measures is None and not difflib.get_close_matches(name, keys, 1, 0.8)):
        return
    advice = f"If the trials return it, add 'group_by: {name}'."
    if name in (measures or ()):
        advice = f"It is a measure. To draw against its values, add 'group_by: {name}'."
    choices = suggestion(name, keys) if keys else "Nothing is swept."
    raise InputError(f"{key}: {name!r} is no swept option or step. {choices} {advice}")


@dataclass(frozen=True, eq=False)
class Panel:
    measure: str
    across: str
    case: dict[str, Any]
    rows: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Layout:
    """A `Plot` with nothing left open, and the rows of the summary that it draws."""

    rows: pd.DataFrame
    kind: str
    across: list[str]
    """The column along the horizontal axis. Each of several gets panels of its own."""
    up: str | None = None
    """A heat map's vertical axis."""
    colour: str | None = None
    panels: list[str] = field(default_factory=list)
    alike: list[str] = field(default_factory=list)
    """Columns whose values get lines of their own, in the same colour."""
    plot: Plot = field(default_factory=Plot)

    def label(self, value: object) -> str:
        return self._labels.get(shown(value), shown(value))

    @cached_property
    def _labels(self) -> dict[str, str]:
        keys = [key for key in (self.colour, *self.panels) if key in self.rows]
        columns = (self.rows[key].drop_duplicates() for key in keys)
        pairs = (pair for each in columns for pair in zip(each, for_print(each), strict=True))
        return {shown(x): shown(short) for x, short in pairs} | self.plot.labels

    @cached_property
    def is_crowded(self) -> bool:
        """Whether a panel has so many lines that their intervals would hide them."""
        lines = [*filter(None, [self.colour]), *self.alike]
        each = _count(self.rows, [*self.panels, *lines]) / _count(self.rows, self.panels)
        return self.kind == "lines" and each > _MOST_BANDS

    def is_log(self, scale: str, column: str | None = None) -> bool:
        if "log" in self.plot.model_fields_set:
            return scale in self.plot.log
        return column is not None and _grows_by_factors(self.rows[column])


def is_number(column: pd.Series) -> bool:
    """Seeds and replicates are only names."""
    if column.dtype.kind not in "iuf" or column.name in ("seed", "replicate"):
        return False
    return bool(np.isfinite(column.dropna()).all())


def is_date(column: pd.Series) -> bool:
    return pd.api.types.infer_dtype(column) in ("date", "datetime64")


def is_ordered(column: pd.Series) -> bool:
    """Whether its values have their own places along an axis."""
    return is_number(column) or is_date(column)


def lay_out(
    summary: pd.DataFrame, plot: Plot, steps: Sequence[str] = (), sampled: Sequence[str] = ()
) -> list[Layout]:
    """One layout for each set of measures that depend on the same columns.

    `steps` are columns such as a time, and `sampled` are options that lie on no grid.
    """
    keys = keys_of(summary)
    plot.check(keys, list(dict.fromkeys(summary["measure"])))
    heat = plot.is_heat(keys)
    rows = _chosen(summary, plot, plot.colour if heat else plot.y)
    needed = [name for key, name in plot.names() if name in keys and key != "where"]
    suited = [own for own in families(rows) if set(needed) <= set(keys_of(own))]
    drawn = {measure for own in suited for measure in own["measure"].unique()}
    for measure in (plot.colour if heat else plot.y) or ([] if suited else rows["measure"][:1]):
        if measure not in drawn:
            own = rows[rows["measure"] == measure]
            lacking = ", ".join(name for name in needed if own[name].isna().all())
            raise InputError(f"{measure!r} has no value for each {lacking}. Draw it apart.")
    layouts = (_arrange(own, plot, steps, sampled) for own in suited)
    return [layout for layout in layouts if layout is not None]


def pages(layout: Layout) -> Iterator[list[Panel]]:
    """The panels of each figure. Where options part the panels, a measure has its own figure."""
    rows, keys = layout.rows, layout.panels
    together = "measure" in (layout.colour, *layout.across)
    measures = [("mean", rows)] if together else rows.groupby("measure", sort=False)
    # The first key changes fastest, to give each of its values a column.
    order = [*keys[1:], *keys[:1]]
    ranks = pd.DataFrame({key: pd.factorize(rows[key], use_na_sentinel=False)[0] for key in order})
    number = ranks.groupby(order).ngroup().set_axis(rows.index) if keys else None
    figures: list[list[Panel]] = []
    for measure, own in measures:
        if keys or not figures:
            figures.append([])
        for _, part in own.groupby(number) if keys else [(0, own)]:
            case = {key: part[key].iloc[0] for key in keys}
            figures[-1] += [Panel(str(measure), x, case, part) for x in layout.across]
    for panels in figures:
        for start in range(0, len(panels), _PANELS_A_FIGURE):
            yield panels[start : start + _PANELS_A_FIGURE]


def _chosen(summary: pd.DataFrame, plot: Plot, measures: Sequence[str]) -> pd.DataFrame:
    rows = pd.concat(summary[summary["measure"] == x] for x in measures) if measures else summary
    for key in plot.where:
        names = plot.wanted(key, summary[key].unique().tolist())
        # A measure that lacks the key, as a scalar lacks a step, holds for all of its values.
        lacking = rows[key].isna().groupby(rows["measure"]).transform("all")
        rows = rows[all_shown(rows[key]).isin(names) | lacking]
    if rows.empty:
        raise InputError("where: no case has all of these values.")
    return rows


def _arrange(
    rows: pd.DataFrame, plot: Plot, steps: Sequence[str], sampled: Sequence[str]
) -> Layout | None:
    """Give each varied key that the plot leaves free a role; None if there is nothing to draw.

    Two numbers on a grid span a heat map, unless there is a step. Otherwise the axis goes to a
    step, the sampled options or the number with the most values, and the colour to the method or
    the next number. The rest part the panels.
    """
    heat = plot.is_heat(keys_of(rows))
    x, second = plot.x, next(iter(plot.y if heat else plot.colour), None)
    given = [name for name in (x, second, *plot.panels) if name and name != "measure"]
    sampled = [name for name in sampled if name in rows]
    steps = [name for name in steps if name in rows and is_ordered(rows[name])]
    free = [name for name in varied_keys(rows, [*given, *sampled]) if name not in given]
    size = {name: rows[name].nunique(dropna=False) for name in free}
    numbers = sorted(
        (name for name in free if is_number(rows[name])),
        key=lambda name: (name not in steps, -size[name]),
    )

    def take(*choices: str) -> str | None:
        found = next((name for name in choices if name in free), None)
        if found:
            free.remove(found)
        return found

    if plot.kind is None and second is None and x is None and not sampled:
        heat = _is_grid(rows, numbers[:2], free) and not set(free) & set(steps)
    if heat:
        x, second = x or take(*numbers, *free), second or take(*numbers, *free)
        if x is None or second is None:
            raise InputError("A heat map needs two options that vary. Sweep them, or draw lines.")
        rest = [name for name in free if name not in sampled]
        # A case that lacks the option has no place among numbers.
        rows = rows.assign(**{k: all_shown(rows[k]) for k in (x, second) if rows[k].hasnans})
        return _bounded(Layout(rows, "heat", [x], second, None, [*plot.panels, *rest], [], plot))

    x = x or take(*steps)
    scattered = bool(sampled) and (x is None or x in sampled)
    across = [x] if x else [name for name in sampled if name not in given]
    if scattered:
        free[:] = [name for name in free if name not in sampled]
    if not across:
        names = sorted(free, key=lambda name: (name == "method", -size[name]))
        # Too many names to tell by colour go along the axis, if the numbers are few enough.
        few_numbers = all(size[name] <= MOST_SHADES for name in numbers)
        many = [name for name in names if size[name] > _DISTINCT_COLOURS and few_numbers]
        x = take(*many, *numbers, *names) or second
        if x is None and plot == Plot():
            return None
        across = [x or "measure"]
    few = [name for name in free if name in numbers or size[name] <= _DISTINCT_COLOURS]
    second = second or take("method", *numbers, *sorted(few, key=lambda name: -size[name]))
    # The keys with the most values are the first to give up their panels.
    apart = sorted((name for name in free if name not in sampled), key=size.__getitem__)
    alike = [name for name in free if name in sampled]
    while apart and _count(rows, [*plot.panels, *apart]) > _PANELS_A_FIGURE:
        alike.append(apart.pop())
    if second is None and alike and (alike[0] in numbers or size[alike[0]] <= MOST_IN_LEGEND):
        second = alike.pop(0)
    joined = is_ordered(rows[across[0]]) and not scattered
    kind = plot.kind or ("lines" if joined else "points")
    return _bounded(Layout(rows, kind, across, None, second, [*plot.panels, *apart], alike, plot))


def _bounded(layout: Layout) -> Layout:
    layout = replace(layout, panels=[name for name in layout.panels if name != "measure"])
    if (count := _count(layout.rows, layout.panels)) > _MOST_PANELS:
        raise InputError(
            f"{' and '.join(layout.panels)} would give {count:,} panels, and the limit is "
            f"{_MOST_PANELS}. Choose some, as in 'where: {{{layout.panels[-1]}: VALUE}}'."
        )
    return layout


def _is_grid(rows: pd.DataFrame, axes: list[str], varied: list[str]) -> bool:
    """Whether two numbers fill most cells of a few heat maps."""
    if len(axes) < 2 or rows[axes].isna().any(axis=None):
        return False
    maps = _count(rows, [name for name in varied if name not in axes])
    cells = maps * rows[axes[0]].nunique() * rows[axes[1]].nunique()
    return maps <= _PANELS_A_FIGURE and _count(rows, varied) > cells / 2


def _count(rows: pd.DataFrame, keys: list[str]) -> int:
    return len(rows[keys].drop_duplicates()) if keys else 1


def _grows_by_factors(column: pd.Series) -> bool:
    """Whether the values span a wide range, and are spaced more evenly by their logarithms."""
    if not is_number(column) or column.min() < 0:
        return False
    values = np.unique(column[column > 0].to_numpy(float))
    if len(values) < 3 or values[-1] < 15 * values[0]:
        return False
    middle = np.median(values)
    return bool(middle <= values[-1] / 4 and np.diff(values).max() > 3 * np.diff(values).min())
