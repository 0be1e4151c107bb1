"""The tables and figures of an experiment's means, for our studies and users' alike."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from tasks.figures.plot import Layout, Plot, lay_out
from tasks.io.paper_tables import (
    falls_short,
    families,
    keys_of,
    pivot,
    shown,
    varied_keys,
    with_file_names,
)
from tasks.protocol.study import Picture, Results, Summary
from tasks.support.errors import InputError

_SHORT = "n is the count of a mean that leaves out trials which failed or gave no number"


def present(results: Results) -> Iterator[Summary | Picture]:
    """How the results of a study are shown, if it does not say."""
    if results.summary.empty:
        yield Summary("The first rows", next(iter(results.tables.values())).head(20))
        return
    yield from means_tables(results.summary)
    yield from usual_pictures(results, results.summary)


def means_tables(summary: pd.DataFrame, title: str = "Means", note: str = "") -> Iterator[Summary]:
    """A table for each set of measures that have the same keys, the shortest first."""
    for rows in sorted(families(with_file_names(summary)), key=len):
        table = pivot(rows)
        subject = f"{title} of {table.measure}" if title == "Means" and table.measure else title
        caption = f"{subject}, with {note or '95% intervals'}"
        yield Summary(f"{caption}; {_SHORT}" if falls_short(rows).any() else caption, table.flat())


def usual_pictures(
    results: Results, summary: pd.DataFrame, plot: Plot | None = None, note: str = ""
) -> Iterator[Picture]:
    """A study's figures of its means, which give way to those that the campaign asks for."""
    if results.plots or summary.empty:
        return
    plot = plot or Plot()
    level = summary.groupby("measure", sort=False)["mean"].agg(["min", "max", "size"])
    flat = level[(level["min"] == level["max"]) & (level["size"] > 1)]
    if not plot.y and len(flat) and (level["min"] < level["max"]).any():
        summary = summary[~summary["measure"].isin(flat.index)]
        values = ", ".join(f"{name} is {value:.4g}" for name, value in flat["min"].items())
        note = f"{note} Not drawn, since they never change: {values}.".strip()
    yield from _pictures(results, summary, plot, plot.name or "means", note)
    alone = [x for rows in families(summary) if not varied_keys(rows) for x in rows["measure"]]
    if plot == Plot() and (values := {x: results.main[x] for x in alone if x in results.main}):
        from tasks.figures.means import spread_figure

        yield Picture("spread", "How each measure is spread.", spread_figure(values))


def asked_pictures(results: Results) -> Iterator[Picture]:
    """The figures of the campaign's `plot`."""
    for number, plot in enumerate((Plot(**block) for block in results.plots), 1):
        name = plot.name or ("means" if number == 1 else f"plot-{number}")
        try:
            yield from _pictures(results, results.summary, plot, name)
        except InputError as error:
            place = f"plot {number}" if len(results.plots) > 1 else "plot"
            raise InputError(f"{place}: {error} Mending it computes no trial again.") from None


def _pictures(
    results: Results, summary: pd.DataFrame, plot: Plot, name: str, note: str = ""
) -> Iterator[Picture]:
    from tasks.figures.means import means_figure, pages

    layouts = lay_out(with_file_names(summary), plot, results.steps, results.sampled)
    figures = [(layout, panels) for layout in layouts for panels in pages(layout)]
    for number, (layout, panels) in enumerate(figures, 1):
        rows = pd.concat(panel.rows for panel in panels)
        caption = f"{_caption(replace(layout, rows=rows))} {note}".strip()
        figure = means_figure(layout, panels)
        yield Picture(name if number == 1 else f"{name}-{number}", caption, figure)


def _caption(layout: Layout) -> str:
    rows = layout.rows
    measures = ", ".join(map(layout.label, rows["measure"].unique()))
    against = " and ".join(layout.label(x) for x in (*layout.across, layout.up) if x)
    caption = measures if against == "measure" else f"{measures}, by {against}"
    if layout.kind == "heat":
        sentences = [f"{caption}: the mean in each cell. The table has the intervals."]
    elif np.isfinite(rows["low"].astype(float)).any() and not layout.is_crowded:
        sentences = [f"{caption}: means with 95% intervals."]
    else:
        sentences = [f"{caption}."]
    if fixed := [key for key in layout.plot.where if rows[key].nunique(dropna=False) == 1]:
        sentences += [f"{layout.label(x)} is {shown(rows[x].iloc[0])}." for x in fixed]
    if layout.alike:
        sentences.append(f"Each {' and '.join(layout.alike)} is drawn apart, in the same colour.")
    if falls_short(rows).any():
        sentences.append(f"{_SHORT}.")
    if rows["mean"].isna().any() and keys_of(rows):
        sentences.append("Where there is no mean, there is a gap.")
    return " ".join(sentences)
