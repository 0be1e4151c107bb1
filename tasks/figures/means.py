"""Means with their intervals as lines, points or heat maps: one plot for every study."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from tasks.figures import scales
from tasks.figures.methods import line_styles, ordered_styles, palette_styles
from tasks.figures.plot import MOST_IN_LEGEND, MOST_SHADES, Layout, Panel, is_number, is_ordered
from tasks.figures.scales import MOST_NAMES, wrapped
from tasks.figures.style import BACKGROUND, PALETTE, VEIL, add_legend, panel_grid, styled
from tasks.figures.tables import all_shown, falls_short, keys_of, shown

_MOST_MARKED, _MOST_COUNTED_CELLS = 15, 100
_MOST_SHAPES, _SHADES, _SLIVERS = 5000, 64, 400
Styles = dict[str, dict[str, Any]]


@styled()
def means_figure(layout: Layout, panels: list[Panel]) -> Figure:
    """One of the layout's `pages`. Its first axes are the panels, in their order."""
    names = scales.names_along(layout, layout.up or layout.across[0])
    # Names that would crowd the horizontal axis go down the side.
    sideways = layout.kind != "heat" and sum(len(name) + 2 for name in names) > 36
    first = layout.rows[layout.panels[0]].nunique() if layout.panels else len(layout.across)
    columns = first if 2 <= first <= 4 and len(panels) > first else 3
    size = (3.7, 2.9) if len(panels) > 1 else (4.6, 3.3)
    if sideways:
        size = _size_beside_names(layout, names, min(columns, len(panels)))
    figure, grid = panel_grid(len(panels), columns, panel=size, sharey=sideways)
    columns = grid[0].get_subplotspec().get_geometry()[1]
    row_ends = list(dict.fromkeys([*grid[columns - 1 :: columns], grid[-1]]))
    long = (key for x in panels for key, value in x.case.items() if len(str(value)) > 12)
    bare = {"graph", "method", *long}
    for axes, panel in zip(grid, panels, strict=True):
        case = sorted(panel.case.items(), key=lambda each: each[0] != "graph")
        title = ", ".join(_named(layout, key, value, key in bare) for key, value in case)
        room = scales.letters_along(axes) - (10 if sideways else 0)
        axes.set_title(textwrap.fill(title, max(room, 14)))
    if layout.kind == "heat":
        for axes, panel in zip(grid, panels, strict=True):
            scale = _heat_map(axes, layout, panel)
            if axes in row_ends or not layout.panels:
                scales.add_colour_bar(figure, scale, axes, layout.label(panel.measure))
        return figure
    styles, bar = _styles(layout)
    for axes, panel in zip(grid, panels, strict=True):
        _means(axes, layout, panel, styles, sideways=sideways)
    if bar is not None:
        for axes in row_ends:
            scales.add_colour_bar(figure, bar, axes, layout.label(layout.colour))
    elif layout.colour not in (None, *layout.across) and len(styles) <= MOST_IN_LEGEND:
        _legend(figure, layout, panels, styles)
    return figure


def _size_beside_names(layout: Layout, names: list[str], columns: int) -> tuple[float, float]:
    """A panel's inches, if these names go down the side of a row of so many panels."""
    colours = 1
    if layout.colour not in (None, *layout.across):
        colours = layout.rows[layout.colour].nunique()
    longest = max(len(line) for name in names for line in name.split("\n"))
    tallest = max(name.count("\n") + 1 for name in names)
    pitch = max(0.06 + 0.14 * tallest, min(0.08 * colours, 0.6))
    return 3 + 0.065 * longest / columns, 1.1 + pitch * min(len(names), MOST_NAMES)


def _named(layout: Layout, key: str, value: object, is_bare: bool) -> str:
    """A graph, a method or a long text speaks for itself."""
    name = layout.label(value)
    return name if is_bare and isinstance(value, str) else f"{layout.label(key)} = {name}"


def _styles(layout: Layout) -> tuple[Styles, ScalarMappable | None]:
    """The look of each value of `colour`, and a colour bar's scale if they are many numbers."""
    if layout.colour is None:
        return palette_styles([""]), None
    column = layout.rows[layout.colour]
    if not is_number(column) or column.hasnans:
        # Categories keep their colours in figures that show only some of them.
        values = column.cat.categories if column.dtype == "category" else column.unique()
        if layout.across == [layout.colour] == ["method"]:
            # The axis names each variant of a method, so the colour can stand for the method.
            kinds = {name: name.partition(" ")[0] for name in map(shown, values)}
            looks = line_styles(kinds.values())
            return {name: looks[kind] for name, kind in kinds.items()}, None
        choose = line_styles if layout.colour == "method" else palette_styles
        return choose(map(shown, values)), None
    values = np.unique(column)
    if len(values) <= MOST_SHADES:
        return ordered_styles(map(shown, values.tolist())), None
    bar = scales.colour_scale(values, log=layout.is_log("colour", layout.colour), shades=_SHADES)
    shades = zip(values.tolist(), map(tuple, bar.to_rgba(values)), strict=True)
    return {shown(x): {"color": shade, "marker": "o", "markersize": 3} for x, shade in shades}, bar


def _means(axes: Axes, layout: Layout, panel: Panel, styles: Styles, *, sideways: bool) -> None:
    along, up = "yx" if sideways else "xy"
    rows = panel.rows.assign(_place=scales.places(layout, panel.across, panel.rows))
    rows = rows.sort_values("_place", kind="stable")
    # A count that all means at one place share is written once.
    shared = rows.groupby("_place")["count"].transform("nunique") == 1
    rows = rows.assign(_repeats=shared & rows.duplicated("_place"))
    colours = all_shown(rows[layout.colour]) if layout.colour else [""] * len(rows)
    if len(styles) > MOST_IN_LEGEND:
        # An artist for each of thousands of values would take minutes, so equal looks share one.
        first: dict[tuple[Any, ...], str] = {}
        colours = [first.setdefault((styles[x]["color"], styles[x]["marker"]), x) for x in colours]
    series = dict(list(rows.groupby(np.asarray(colours), sort=False)))
    present = [name for name in styles if name in series]
    named = not is_ordered(layout.rows[panel.across])
    aside = named and layout.kind == "points" and rows.duplicated("_place").any()
    for number, name in enumerate(present):
        own, style = series[name], styles[name]
        if aside:
            # Only among names do points step aside. On an axis of numbers it would misplace them.
            own = own.assign(_place=own["_place"] + 0.7 * (number + 0.5) / len(present) - 0.35)
        for level in own[own["_place"].isna() & np.isfinite(own["mean"])].itertuples():
            axes.axhline(level.mean, color=style["color"], linestyle="--", linewidth=1)
            axes.axhspan(level.low, level.high, color=style["color"], alpha=0.12, linewidth=0)
        own = own[own["_place"].notna()]
        _series(axes, layout, own, style | {"label": name}, number, len(present), sideways=sideways)
        _counts(axes, own, style["color"], number, sideways=sideways)
    scales.mark_axis(axes, along, layout, panel.across, "x")
    if not named:
        scales.widen(axes, along, scales.places(layout, panel.across, layout.rows))
    _mark_measure(axes, up, layout, panel)


def _mark_measure(axes: Axes, up: Any, layout: Layout, panel: Panel) -> None:
    """Equal limits make the panels of a measure comparable, without hiding their ticks."""
    alike = layout.rows
    if "measure" not in (layout.colour, panel.across):
        alike = alike[alike["measure"] == panel.measure]
    values = alike[["mean", "low", "high"]].to_numpy(float, na_value=np.nan)
    if layout.is_log("y") or panel.measure in layout.plot.logarithmic:
        scales.make_logarithmic(axes, up, values[:, 0])
        if not np.any(values[:, 0] <= 0):
            values = values[values > 0]
    scales.widen(axes, up, values)
    axes.set(**{f"{up}label": wrapped(layout.label(panel.measure))})
    axes.grid(axis=up, linewidth=0.4, alpha=0.5)


def _series(
    axes: Axes,
    layout: Layout,
    rows: pd.DataFrame,
    style: dict[str, Any],
    number: int,
    of: int,
    *,
    sideways: bool,
) -> None:
    """One of a panel's colours. Their markers take turns, so that lines that coincide show."""
    bare = layout.is_crowded
    numbers = rows[["_place", "mean", "low", "high"]].to_numpy(float, na_value=np.nan)
    steps = rows["_place"].nunique()
    apart = [key for key in (layout.colour, *layout.alike) if key and key not in layout.across]
    if layout.kind == "lines" and apart and len(rows[apart].drop_duplicates()) > 1:
        # One artist draws all of these lines, with a gap after each.
        line = rows.groupby(apart, dropna=False).ngroup().to_numpy()
        order = np.argsort(line, kind="stable")
        numbers = np.insert(numbers[order], np.flatnonzero(np.diff(line[order])) + 1, np.nan, 0)
    elif layout.kind == "lines" and steps > _MOST_SHAPES:
        numbers = _outline(numbers, log=layout.is_log("x", layout.across[0]))
        steps = len(numbers)
    place, mean, low, high = np.where(np.isfinite(numbers), numbers, np.nan).T
    style = style | {"rasterized": len(layout.rows) > 4 * _MOST_SHAPES and len(place) > _SLIVERS}
    shade = {"color": style["color"], "rasterized": len(place) > _MOST_SHAPES}
    banded = layout.kind == "lines" and steps > _MOST_MARKED
    if layout.kind == "points":
        style["linestyle"] = "none"
    elif banded:
        every = max(steps // 5, 1)
        marked = np.arange(len(place)) % every == int((number + 0.5) / of * every)
        marked &= bool(layout.colour) and not bare
        # A mean between two gaps is part of no line.
        known = np.pad(~np.isnan(mean), 1)
        style["markevery"] = marked | ~(known[:-2] | known[2:])
    axes.plot(*((mean, place) if sideways else (place, mean)), **style)
    if bare:
        return
    if banded and not sideways:
        axes.fill_between(place, low, high, alpha=0.6 / max(of, 3), linewidth=0, **shade)
    else:
        bars = axes.hlines if sideways else axes.vlines
        bars(place, low, high, linewidth=0.9, alpha=0.4 if steps > 40 else 1, **shade)


def _outline(numbers: np.ndarray, *, log: bool) -> np.ndarray:
    """A curve of more steps than pixels, as the extremes of each sliver of its axis.

    It looks the same, and is drawn many times as fast. The columns are place, mean, low and high.
    """
    place, mean, low, high = numbers.T
    spots = np.log(place.clip(place[place > 0].min(initial=np.inf))) if log else place
    starts = np.unique(np.searchsorted(spots, np.linspace(spots[0], spots[-1], _SLIVERS)))
    ends = np.r_[starts[1:], len(place)] - 1
    least, most = np.fmin.reduceat(mean, starts), np.fmax.reduceat(mean, starts)
    band = np.fmin.reduceat(low, starts), np.fmax.reduceat(high, starts)
    falls = mean[starts] > mean[ends]
    opening = np.c_[place[starts], np.where(falls, most, least), *band]
    closing = np.c_[place[ends], np.where(falls, least, most), *band]
    return np.stack([opening, closing], axis=1).reshape(-1, 4)


def _counts(axes: Axes, rows: pd.DataFrame, colour: Any, number: int, *, sideways: bool) -> None:
    """Hollow out the means that leave something out, and write their counts beside them."""
    short = rows[falls_short(rows) & rows["mean"].notna()]
    if len(short) > _MOST_MARKED and not sideways:
        # Along a curve, a few of the places where the count changes.
        short = short[short["count"].diff() != 0]
        short = short.iloc[np.unique(np.linspace(0, len(short) - 1, 5).round().astype(int))]
    spots = short[["mean", "_place"] if sideways else ["_place", "mean"]].to_numpy(float)
    if len(short):
        axes.plot(*spots.T, "o", color=colour, markerfacecolor="white", markersize=4.5, zorder=4)
    for row in np.flatnonzero(~short["_repeats"])[:MOST_NAMES]:
        axes.annotate(
            f"n={short['count'].iloc[row]:,.0f}",
            spots[row],
            (3, -8 if number % 2 and not sideways else 3),
            textcoords="offset points",
            color=colour,
            fontsize="x-small",
            bbox=VEIL,
            zorder=5,
        )


def _legend(figure: Figure, layout: Layout, panels: list[Panel], styles: Styles) -> None:
    rows = pd.concat(panel.rows for panel in panels)
    placed = rows[layout.across[0]].notna() | (not is_ordered(rows[layout.across[0]]))
    drawn = placed.groupby(all_shown(rows[layout.colour])).any()
    looks = {"linestyle": "none"} if layout.kind == "points" else {}
    level = {"linestyle": "--", "marker": "", "linewidth": 1}
    handles = {
        name: Line2D([], [], **style | (looks if drawn[name] else level))
        for name, style in styles.items()
        if name in drawn
    }
    names = [wrapped(layout.label(name), 40) for name in handles]
    title = None if layout.colour in ("graph", "method", "measure") else layout.label(layout.colour)
    add_legend(figure, list(handles.values()), names, title=title)


def _heat_map(axes: Axes, layout: Layout, panel: Panel) -> ScalarMappable:
    """Returns its scale of colours, which is the same in every panel of the measure."""
    means = layout.rows.loc[layout.rows["measure"] == panel.measure, "mean"].to_numpy(float)
    scale, rows = scales.colour_scale(means, log=layout.is_log("colour")), panel.rows
    for which, key in ("x", panel.across), ("y", str(layout.up)):
        scales.mark_axis(axes, which, layout, key, which)
        rows = rows.assign(**{f"_{which}": scales.places(layout, key, rows)})
    _cells(axes, rows, scale)
    short = rows[falls_short(rows)]
    if len(rows) > _MOST_COUNTED_CELLS:
        axes.plot(short["_x"], short["_y"], "o", color="black", mfc="white", markersize=2.5)
    else:
        for x, y, count in short[["_x", "_y", "count"]].itertuples(index=False):
            axes.text(x, y, f"n={count:,.0f}", ha="center", va="center", size="x-small", bbox=VEIL)
    return scale


def _cells(axes: Axes, rows: pd.DataFrame, bar: ScalarMappable) -> None:
    """A cell around each mean, or a dot if the means lie on no grid."""
    colours: dict[str, Any] = {"norm": bar.norm, "cmap": bar.cmap}
    sparse = rows["_x"].nunique() * rows["_y"].nunique() > 4 * len(rows)
    if sparse or rows.duplicated(["_x", "_y"]).any():
        axes.scatter(rows["_x"], rows["_y"], 28, rows["mean"], linewidths=0, **colours)
        return
    cells = rows.pivot(index="_y", columns="_x", values="mean").astype(float)
    x, y = _edges(cells.columns, axes.xaxis), _edges(cells.index, axes.yaxis)
    axes.set_facecolor(BACKGROUND)
    many = cells.size > _MOST_SHAPES
    axes.pcolormesh(x, y, cells, rasterized=many, edgecolors="face", linewidth=0.2, **colours)


def _edges(centres: pd.Index, axis: Any) -> np.ndarray:
    """Halfway between the centres, as the axis's scale has it."""
    scale = axis.get_transform()
    spots = scale.transform(centres.to_numpy(float))
    steps = np.diff(spots) if len(spots) > 1 else np.ones(1)
    ends = np.r_[spots[0] - steps[0], spots, spots[-1] + steps[-1]]
    return scale.inverted().transform((ends[1:] + ends[:-1]) / 2)


@styled()
def mark_crossings(
    figure: Figure, layout: Layout, panels: list[Panel], crossings: pd.DataFrame, level: float
) -> bool:
    """Add a level, and where the lines cross it. Returns whether any does.

    `crossings` has the other swept options, `measure`, and `value, low, high`.
    """
    styles, marked = _styles(layout)[0], False
    keys = [key for key in crossings if key in keys_of(layout.rows) or key == "measure"]
    for axes, panel in zip(figure.axes, panels, strict=False):
        own = crossings.merge(panel.rows[keys].drop_duplicates())
        if len(own):
            axes.axhline(level, color=PALETTE[6], linestyle=":", linewidth=1)
        for row in own.dropna(subset="value").to_dict("records"):
            name = shown(row[layout.colour]) if layout.colour in row else next(iter(styles))
            colour, marked = styles[name]["color"], True
            axes.axvspan(row["low"], row["high"], color=colour, alpha=0.2, linewidth=0)
            axes.axvline(row["value"], color=colour, linestyle="--", linewidth=0.9)
    return marked


@styled()
def spread_figure(values: dict[str, pd.Series]) -> Figure:
    """A histogram of each measure, for an experiment in which nothing was varied."""
    figure, panels = panel_grid(len(values), panel=(3.9, 2.8))
    for axes, (measure, column) in zip(panels, values.items(), strict=True):
        known = column.to_numpy(float, na_value=np.nan)
        known = known[np.isfinite(known)]
        whole = len(known) and not np.any(known % 1) and np.ptp(known) < 60
        if whole:
            axes.hist(known, np.arange(known.min() - 0.5, known.max() + 1), rwidth=0.9)
            axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
        else:
            axes.hist(known, 30, histtype="stepfilled")
        axes.yaxis.set_major_locator(MaxNLocator("auto", integer=True))
        axes.set(xlabel=wrapped(measure, 36), ylabel="Values", title=f"n = {len(known):,}")
    return figure
