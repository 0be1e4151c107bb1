"""The tables and figures of an experiment's means, for our studies and users' alike."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tasks.figures.plot import Layout, Plot, is_number, is_ordered, lay_out, pages
from tasks.figures.tables import (
    falls_short,
    families,
    keys_of,
    pivot,
    shown,
    varied_keys,
    with_file_names,
)
from tasks.protocol.study import Picture, Results, Summary
from tasks.support.errors import InputError, suggestion

_SHORT = "n is the count of a mean that leaves out trials which failed or gave no number"
_LONGEST_TABLE, _FIRST_ROWS = 20_000, 2000


def usual_tables(results: Results) -> Iterator[Summary]:
    """The tables of a study that does not present itself."""
    yield from means_tables(results.summary)
    for table, summary in results.summaries.items():
        if summary["measure"].eq("value").all():
            yield from means_tables(summary.assign(measure=table))
        else:
            yield from means_tables(summary, f"Means in {table}")


def means_tables(summary: pd.DataFrame, title: str = "Means", note: str = "") -> Iterator[Summary]:
    """A table for each set of measures that have the same keys, the shortest first."""
    for rows in sorted(families(with_file_names(summary)), key=len):
        table = pivot(rows if len(rows) <= _LONGEST_TABLE else rows.head(_FIRST_ROWS))
        named = table.measure and not note
        parts = [
            f"{title}{f' of {table.measure}' if named else ''}, with {note or '95% intervals'}"
        ]
        if falls_short(rows).any():
            parts.append(_SHORT)
        if len(rows) > _LONGEST_TABLE:
            parts.append(f"these are the first {_FIRST_ROWS:,} of {len(rows):,}")
        yield Summary("; ".join(parts), table.flat())


def search_of(results: Results) -> Mapping[str, Any] | None:
    """The experiment's block `find`, once it has a result."""
    search = results.options.get("find")
    return search if isinstance(search, Mapping) and "threshold" in results.tables else None


def unvaried(summary: pd.DataFrame) -> list[str]:
    """The measures that have a single mean, and so nothing to be drawn against."""
    return [x for rows in families(summary) if not varied_keys(rows) for x in rows["measure"]]


def every_picture(results: Results) -> Iterator[Picture]:
    """The figures of a study that does not present itself."""
    if results.drawn:
        from tasks.studies.feature_study import returned_pictures

        yield from returned_pictures(results)
    yield from usual_pictures(results, results.summary)
    for table, summary in results.summaries.items():
        plot = Plot(labels={"value": table})
        yield from usual_pictures(_of_table(results, summary), summary, plot, name=table)


def usual_pictures(
    results: Results,
    summary: pd.DataFrame,
    plot: Plot | None = None,
    note: str = "",
    name: str = "means",
) -> Iterator[Picture]:
    """A study's figures of its means, which give way to those that the campaign asks for."""
    if results.plots or summary.empty:
        return
    plot = plot or Plot()
    search = search_of(results)
    if search and search["option"] in summary and search["measure"] in set(summary["measure"]):
        chosen = {"x": search["option"], "y": (search["measure"],), "kind": "lines"}
        plot = Plot(**chosen, colour=plot.colour, labels=plot.labels, name=plot.name)
    level = summary.groupby("measure", sort=False)["mean"].agg(["min", "max"], skipna=False)
    flat = level[level["min"] == level["max"]].drop(unvaried(summary), errors="ignore")
    if not plot.y and len(flat) and (level["min"] < level["max"]).any():
        summary = summary[~summary["measure"].isin(flat.index)]
        values = ", ".join(f"{measure} is {value:.4g}" for measure, value in flat["min"].items())
        note = f"{note} Constant, and so not drawn: {values}.".strip()
    yield from _pictures(results, summary, plot, plot.name or name, note)


def asked_pictures(results: Results) -> Iterator[Picture]:
    """The figures of the campaign's `plot`."""
    for number, block in enumerate(results.plots, 1):
        plot = Plot(**block)
        name = plot.name or ("means" if number == 1 else f"plot-{number}")
        try:
            if plot.table is None:
                yield from _pictures(results, results.summary, plot, name)
            elif (summary := results.summaries.get(plot.table)) is not None:
                if plot.table == "differences" and "baseline" in summary:
                    words = {x: f"difference in {x}" for x in summary["measure"].unique()}
                    plot = plot.model_copy(update={"labels": words | plot.labels})
                yield from _pictures(_of_table(results, summary), summary, plot, name)
            else:
                choices = suggestion(plot.table, results.summaries) if results.summaries else ""
                raise InputError(f"table: the trials returned no table {plot.table!r}. {choices}")
        except InputError as error:
            place = f"plot {number}" if len(results.plots) > 1 else "plot"
            others = " or ".join(f"'table: {x}'" for x in results.summaries if not plot.table)
            hint = f" For another table's columns, add {others}." if others else ""
            raise InputError(f"{place}: {error}{hint} Mending it computes no trial.") from None


def _of_table(results: Results, summary: pd.DataFrame) -> Results:
    """A returned table's one index is a step. Two span a heat map, as a matrix's do."""
    own = [x for x in keys_of(summary) if x not in results.swept and is_ordered(summary[x])]
    return replace(results, steps=(*results.steps, *own) if len(own) == 1 else results.steps)


def _pictures(
    results: Results, summary: pd.DataFrame, plot: Plot, name: str, note: str = ""
) -> Iterator[Picture]:
    from tasks.figures.means import mark_crossings, means_figure

    if summary.empty:
        raise InputError("the trials returned no number to draw.")
    layouts = lay_out(with_file_names(summary), plot, results.steps, results.sampled)
    figures = [(layout, panels) for layout in layouts for panels in pages(layout)]
    search = search_of(results)
    for number, (layout, panels) in enumerate(figures, 1):
        figure = means_figure(layout, panels)
        rows = layout.rows[layout.rows["measure"].isin([panel.measure for panel in panels])]
        words = [_caption(replace(layout, rows=rows) if len(rows) else layout), note]
        if search and layout.across == [search["option"]] and layout.kind != "heat":
            crossings = with_file_names(
                results.tables["threshold"].assign(measure=search["measure"])
            )
            if mark_crossings(figure, layout, panels, crossings, search["equals"]):
                words.append(
                    f"A dashed line marks where a mean crosses {search['equals']}, and its band "
                    "the 95% interval."
                )
        yield Picture(name if number == 1 else f"{name}-{number}", " ".join(words).strip(), figure)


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
    if is_number(along := rows[layout.across[0]]) and along.hasnans:
        sentences.append(f"A dashed level is a case with no {layout.across[0]}.")
    if layout.alike:
        sentences.append(f"Each {' and '.join(layout.alike)} is drawn apart, in the same colour.")
    if falls_short(rows).any():
        sentences.append(f"{_SHORT}.")
    if rows["mean"].isna().any() and keys_of(rows):
        sentences.append("Where there is no mean, there is a gap.")
    return " ".join(sentences)
