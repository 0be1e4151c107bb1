"""A few plain sentences on an experiment's results, with which the report opens."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from tasks.figures.tables import (
    falls_short,
    families,
    shown,
    varied_keys,
    with_file_names,
    with_short_keys,
)
from tasks.protocol.study import Summary, Term

_MOST_MEASURES, _MOST_CELLS, _MOST_CASES = 3, 7, 4


def plain_reading(summary: pd.DataFrame, glossary: Iterable[Term] = ()) -> list[str]:
    """A sentence or two for each of a summary's first measures, those of the glossary first."""
    better = {term.name: term.better for term in glossary if term.better}
    known = summary[np.isfinite(summary["mean"].astype(float))] if len(summary) else summary
    measures = [
        (str(measure), rows)
        for family in (families(with_short_keys(with_file_names(known))) if len(known) else ())
        for measure, rows in family.groupby("measure", sort=False)
    ]
    measures.sort(key=lambda each: each[0] not in better)
    return [_sentence(name, rows, better.get(name)) for name, rows in measures[:_MOST_MEASURES]]


def threshold_reading(found: pd.DataFrame, search: Mapping[str, Any]) -> list[str]:
    """The first crossings that `find` found. The label's warnings name the cases without one."""
    keys = list(found.columns[: found.columns.get_loc("value")])
    crossings = with_file_names(found.assign(measure="")).dropna(subset="value")
    sentences = []
    for _, row in crossings.head(2 * _MOST_CASES).astype(object).iterrows():
        opening = f"For {_case(row, keys)}, the" if keys else "The"
        value, low, high = (f"{row[x]:.4g}" for x in ("value", "low", "high"))
        sentences.append(
            f"{opening} mean of {search['measure']} crosses {search['equals']} at "
            f"{search['option']} {value} (95% interval {low} to {high})."
        )
    more = len(crossings) - len(sentences)
    return [*sentences, f"The table has {more} more crossings."] if more else sentences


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


def _sentence(measure: str, rows: pd.DataFrame, better: str | None) -> str:
    name, varied = measure.replace("_", " "), varied_keys(rows, ["method"])
    varied = [key for key in varied if rows[key].nunique(dropna=False) > 1]
    rows = rows.assign(left_out=falls_short(rows)).astype(dict.fromkeys(varied, object))
    if not varied:
        return _alone(name, rows.iloc[0])
    if np.allclose(rows["mean"], rows["mean"].iloc[0], rtol=1e-9, atol=0):
        return f"The mean of {name} is {_mean(rows.loc[rows['count'].idxmin()])} throughout."
    cases = [key for key in varied if key not in ("method", "methods")]
    if "method" in varied and (not cases or rows.duplicated(cases).any()):
        return _contest(name, rows, cases, better)
    return _course(name, rows, varied)


def _mean(row: pd.Series) -> str:
    return number(row["mean"]) + (f" (n = {row['count']:,})" if row["left_out"] else "")


def _case(row: pd.Series, keys: list[str]) -> str:
    return ", ".join(shown(row[x]) if x == "graph" else f"{x} {shown(row[x])}" for x in keys)


def _listed(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def _alone(name: str, row: pd.Series) -> str:
    if pd.isna(row["low"]):
        return f"The {'value' if row['count'] == 1 else 'mean'} of {name} is {_mean(row)}."
    interval = f"95% interval {number(row['low'])} to {number(row['high'])}"
    return f"The mean of {name} is {_mean(row)} ({interval})."


def _course(name: str, rows: pd.DataFrame, varied: list[str]) -> str:
    first, last = rows.loc[rows["mean"].idxmin()], rows.loc[rows["mean"].idxmax()]
    doubt = " The 95% intervals of the two overlap." if first["high"] >= last["low"] else ""
    verb, along = "ranges", rows[varied[0]].infer_objects()
    if len(varied) == 1 and along.dtype.kind in "iuf" and along.notna().all() and not doubt:
        means = rows.sort_values(varied[0])["mean"]
        if means.is_monotonic_increasing:
            verb = "rises"
        elif means.is_monotonic_decreasing:
            verb, first, last = "falls", last, first
    form = "{} at {}" if len(varied) == 1 else "{} (at {})"
    start, end = (form.format(_mean(row), _case(row, varied)) for row in (first, last))
    return f"The mean of {name} {verb} from {start} to {end}.{doubt}"


def _contest(name: str, rows: pd.DataFrame, cases: list[str], better: str | None) -> str:
    """Who leads, at the better end if that is known and else at both."""
    groups = [own for _, own in rows.groupby(cases, sort=False, dropna=False)] if cases else [rows]
    groups = [own for own in groups if len(own) > 1]
    ends = {"higher": ["highest"], "lower": ["lowest"], None: ["highest", "lowest"]}[better]
    ranked = {
        end: [own.sort_values("mean", ascending=end == "lowest", kind="stable") for own in groups]
        for end in ends
    }
    leaders = ", and ".join(f"{end} {_leaders(ranked[end], cases)}" for end in ends)
    subject = f"{name} ({better} is better)" if better else name
    doubts = dict.fromkeys(doubt for end in ends for doubt in _doubts(ranked[end], cases))
    if not doubts:
        return f"The mean of {subject} is {leaders}."
    unclear = f"The 95% intervals overlap, and so do not tell apart {'; or '.join(doubts)}."
    return f"The mean of {subject} is {leaders}. {unclear}"


def _leaders(ranked: list[pd.DataFrame], cases: list[str]) -> str:
    """Every method that comes first somewhere. Those with equal means are named together."""
    wins: dict[str, list[pd.Series]] = {}
    for rows in ranked:
        level = rows.loc[rows["mean"] == rows["mean"].iloc[0], "method"]
        who = _listed(map(shown, level)) + (" alike" if len(level) > 1 else "")
        wins.setdefault(who, []).append(rows.iloc[0])
    parts = []
    for who, own in sorted(wins.items(), key=lambda each: -len(each[1])):
        ordered = sorted(own, key=lambda row: row["mean"])
        facts = " to ".join(dict.fromkeys([_mean(ordered[0]), _mean(ordered[-1])]))
        if len(wins) > 1 and len(own) <= _MOST_CASES:
            facts = "; ".join(f"{_mean(row)} at {_case(row, cases)}" for row in own)
        share = f"{len(own)} of {len(ranked)} cases" if len(wins) > 1 else "every case"
        parts.append(
            f"for {who} in {share} ({facts})" if len(ranked) > 1 else f"for {who} ({facts})"
        )
    return _listed(parts)


def _doubts(ranked: list[pd.DataFrame], cases: list[str]) -> Iterator[str]:
    """Each set of methods whose intervals overlap the leader's, and where."""
    places: dict[str, list[str]] = {}
    for rows in ranked:
        best = rows.iloc[0]
        close = rows[(rows["low"] <= best["high"]) & (rows["high"] >= best["low"])]
        if len(close) > 1:
            who = _listed(map(shown, close.sort_index()["method"]))
            places.setdefault(who, []).append(_case(best, cases))
    for who, own in places.items():
        where = f" at {_listed(own)}" if len(own) <= _MOST_CASES else f" in {len(own)} cases"
        yield who + where if cases else who
