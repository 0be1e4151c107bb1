"""A few plain sentences on an experiment's means. They say what is higher, never what is better."""

from typing import Any

import numpy as np
import pandas as pd

from runner.results.summaries import NUMBERS
from tasks.io.paper_tables import shown
from tasks.protocol.study import Summary

_MOST_MEASURES, _MOST_CELLS = 3, 7


def plain_reading(summary: pd.DataFrame) -> list[str]:
    """A sentence or two for each of the first measures of a `NAME-summary` table."""
    if summary.empty:
        return []
    known = summary[np.isfinite(summary["mean"].astype(float))]
    sentences = []
    for measure, rows in list(known.groupby("measure", sort=False))[:_MOST_MEASURES]:
        name = str(measure).replace("_", " ")
        varied = [x for x in rows if x not in NUMBERS and rows[x].nunique(dropna=False) > 1]
        cases = [x for x in varied if x != "method" and not x.startswith("method.")]
        if not varied:
            sentences.append(_alone(name, rows.iloc[0]))
        elif np.allclose(rows["mean"], rows["mean"].iloc[0], rtol=1e-9, atol=0):
            sentences.append(f"The mean of {name} is {number(rows['mean'].iloc[0])} throughout.")
        elif "method" in varied:
            sentences.append(_contest(name, rows, cases))
        else:
            sentences.append(_course(name, rows, varied))
    return sentences


def table_reading(summary: Summary) -> list[str]:
    """A study's own first table in words: its rows if they are few, and else its extremes."""
    table = summary.table.rename(columns=lambda name: str(name).replace("_", " "))

    def words(row: dict[str, Any]) -> str:
        cells = [(name, value) for name, value in row.items() if pd.notna(value)][:_MOST_CELLS]
        return ", ".join(f"{x} {number(y) if isinstance(y, float) else y}" for x, y in cells)

    if len(table) <= _MOST_MEASURES:
        return [f"{summary.caption}: {words(row)}." for row in table.to_dict("records")]
    # The leading columns that tell the rows apart.
    widths = range(1, table.shape[1])
    keys = list(table)[: next((x for x in widths if not table.iloc[:, :x].duplicated().any()), 1)]
    measures = table.drop(columns=keys).select_dtypes(float).dropna(axis="columns", how="all")
    sentences = []
    for name in list(measures)[:_MOST_MEASURES]:
        ends = table.iloc[[measures[name].argmin(), measures[name].argmax()]].to_dict("records")
        low, high = (f"{number(x[name])} ({words({key: x[key] for key in keys})})" for x in ends)
        sentences.append(f"The value of {name} ranges from {low} to {high}.")
    return sentences


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 999.5 else f"{value:.3g}"


def _alone(name: str, row: pd.Series) -> str:
    if row["count"] == 1:
        return f"The value of {name} is {number(row['mean'])}."
    interval = f" (95% interval {number(row['low'])} to {number(row['high'])})"
    return f"The mean of {name} is {number(row['mean'])}{interval * pd.notna(row['low'])}."


def _course(name: str, rows: pd.DataFrame, varied: list[str]) -> str:
    def at(row: pd.Series) -> str:
        return f"{number(row['mean'])} at {', '.join(f'{x} {shown(row[x])}' for x in varied)}"

    first, last = rows.loc[rows["mean"].idxmin()], rows.loc[rows["mean"].idxmax()]
    doubt = " The 95% intervals of the two overlap." * bool(first["high"] >= last["low"])
    verb, along = "ranges", rows[varied[0]]
    if len(varied) == 1 and along.dtype.kind in "iuf" and along.notna().all() and not doubt:
        means = rows.sort_values(varied[0])["mean"]
        if means.is_monotonic_increasing:
            verb = "rises"
        elif means.is_monotonic_decreasing:
            verb, first, last = "falls", last, first
    return f"The mean of {name} {verb} from {at(first)} to {at(last)}.{doubt}"


def _contest(name: str, rows: pd.DataFrame, cases: list[str]) -> str:
    groups = [own for _, own in rows.groupby(cases, dropna=False)] if cases else [rows]
    highest, lowest = (_extreme(groups, sign) for sign in (1, -1))
    return f"The mean of {name} is highest for {highest}, and lowest for {lowest}."


def _extreme(groups: list[pd.DataFrame], sign: int) -> str:
    """The method that most often stands alone at one end, and how often it clearly does."""
    wins = []
    for rows in groups:
        ordered = rows.sort_values("mean", ascending=sign < 0)
        best, rest = ordered.iloc[0], ordered.iloc[1:]
        if len(rest) and best["mean"] != rest["mean"].iloc[0]:
            overlap = (rest["low"] <= best["high"]) & (rest["high"] >= best["low"])
            wins.append((best["method"], best["mean"], overlap.any()))
    if not wins:
        return "no single method"
    table = pd.DataFrame(wins, columns=["method", "mean", "overlap"])
    own = table[table["method"] == table["method"].mode()[0]]
    facts = [" to ".join(dict.fromkeys(map(number, (own["mean"].min(), own["mean"].max()))))]
    if close := own["overlap"].sum():
        facts.append("its 95% interval overlaps another's" + f" in {close}" * (len(own) > 1))
    share = "every case" if len(own) == len(groups) else f"{len(own)} of {len(groups)} cases"
    often = f" in {share}" * (len(groups) > 1)
    return f"{own['method'].iloc[0]}{often} ({'; '.join(facts)})"
