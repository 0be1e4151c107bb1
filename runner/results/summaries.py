"""An experiment's means and paired differences, as numbers, worked out from its main table."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from runner.planning.plan import Plan
from runner.storage.records import TableLabel
from tasks.support.errors import InputError, suggestion
from tasks.support.statistics import summarise

NUMBERS = ["measure", "mean", "low", "high", "count"]
_MOST_WORDS, _MOST_STEPS = 50, 1000
# Numbers that name something, or whose mean would mislead.
_NEVER_MEASURES = ("node", "p_value", "pair", "replicate", "source", "target", "trial")


@dataclass(frozen=True)
class Columns:
    keys: list[str]
    """The swept options and the groups."""
    units: list[str]
    measures: list[str]


def columns_of(table: pd.DataFrame, label: TableLabel) -> Columns:
    """Where one observation has several rows, the columns that tell them apart are groups too."""
    # Format 1 does not say what its columns are.
    groups, units = (["method"], ["pair"]) if label.groups is None else (label.groups, label.units)
    for name in label.groups or ():
        if name not in table and len(table):
            raise InputError(f"group_by: there is no column {name!r}. {suggestion(name, table)}")
    keys = [name for name in dict.fromkeys([*label.swept, *groups]) if name in table]
    units = [name for name in ("replicate", *units) if name in table]
    rest = [x for x in table if x not in (*keys, *units, *label.notes, *_NEVER_MEASURES)]
    observations = table.groupby([*keys, *units], dropna=False).size()
    for name in list(rest) if len(table) and observations.max() > 1 else ():
        distinct, kind = table[name].nunique(), table[name].dtype.kind
        words = pd.api.types.is_string_dtype(table[name]) and distinct <= _MOST_WORDS
        steps = kind in "iuf" and len(table[units].drop_duplicates()) > 1 and name == rest[0]
        if (
            words or (steps and distinct <= min(observations.max(), _MOST_STEPS))
        ) and table.duplicated([*keys, *units]).any():
            keys.append(name)
    numeric = [x for x in rest if table[x].dtype.kind in "biuf" or _is_boolean(table[x])]
    return Columns(keys, units, [name for name in numeric if name not in keys])


def summary_of(table: pd.DataFrame, label: TableLabel) -> pd.DataFrame:
    """The swept options, the groups, and `measure, mean, low, high, count`."""
    return _stacked(table, columns_of(table, label), bounded=True)


def differences_of(table: pd.DataFrame, label: TableLabel) -> pd.DataFrame:
    """As `summary_of`, of each row less the baseline's row for the same observation."""
    columns = columns_of(table, label)
    chosen = baseline_of(label)
    if table.empty:
        return _stacked(table, columns, bounded=False)
    wanted = _as_columns(chosen, {key: table[key].unique().tolist() for key in columns.keys})
    is_baseline = pd.concat(
        [table[x].isna() if y is None else table[x] == y for x, y in wanted.items()], axis=1
    ).all(axis=1)
    reference = table[is_baseline]
    # A group such as a method's own option says nothing about which rows belong together.
    varying = [
        x for x in columns.keys if x in label.swept or reference[x].nunique(dropna=False) > 1
    ]
    on = [name for name in (*varying, *columns.units) if name not in wanted]
    means = (
        reference[columns.measures]
        .astype(float)
        .groupby([reference[x] for x in on], dropna=False)
        .mean()
    )
    rows = table[~is_baseline].reset_index(drop=True)
    paired = rows[on].merge(means.reset_index(), "left", on)
    rows[columns.measures] = rows[columns.measures].astype(float) - paired[columns.measures]
    differences = _stacked(rows, columns, bounded=False)
    name = ", ".join(f"{key}={value}" for key, value in wanted.items())
    differences.insert(len(columns.keys), "baseline", chosen if isinstance(chosen, str) else name)
    return differences


def baseline_of(label: TableLabel) -> Any:
    return _written(label).get("baseline")


def check_baselines(plan: Plan) -> None:
    """Refuse, before any work, a baseline that is none of the methods or swept values."""
    for experiment in plan.campaign.experiments:
        chosen = experiment.keys.baseline
        known: dict[str, dict[Any, None]] = {}
        for section in plan.tables[experiment.name].get("", ()) if chosen is not None else ():
            for name, value in section.columns.items():
                known.setdefault(name, {})[value] = None
        # Other columns are known only once the rows exist.
        if known and (
            "method" in known if isinstance(chosen, str) else {*(chosen or ())} <= {*known}
        ):
            try:
                _as_columns(chosen, {name: list(values) for name, values in known.items()})
            except InputError as error:
                raise InputError(f"experiments.{experiment.name}.{error}") from None


def _as_columns(baseline: Any, values: dict[str, list[Any]]) -> dict[str, Any]:
    if not isinstance(baseline, dict):
        having = [
            name
            for name, own in values.items()
            if name != "replicate" and any(_same(baseline, x) for x in own)
        ]
        if len(having) > 1 and "method" not in having:
            raise InputError(f"baseline: say which column, as in {{{having[0]}: {baseline}}}.")
        baseline = {"method" if "method" in having or not having else having[0]: baseline}
    found = {}
    for name, value in baseline.items():
        if name not in values:
            raise InputError(
                f"baseline: {value!r} is no value of a method or a swept option. Write it as "
                f"{{COLUMN: VALUE}}. {suggestion(name, values)}"
            )
        if not (same := [each for each in values[name] if _same(value, each)]):
            raise InputError(f"baseline: no {name} is {value!r}. {suggestion(value, values[name])}")
        found[name] = None if pd.isna(same[0]) else same[0]
    return found


def _same(written: Any, value: Any) -> bool:
    return pd.isna(value) if written is None else written == value or str(written) == str(value)


def _written(label: TableLabel) -> dict[str, Any]:
    return label.provenance.campaign["experiments"][label.experiment]


def _is_boolean(column: pd.Series) -> bool:
    return pd.api.types.infer_dtype(column) == "boolean"


def _stacked(table: pd.DataFrame, columns: Columns, *, bounded: bool) -> pd.DataFrame:
    # A key may have the name of one of the numbers.
    names = {key: f"{key}_value" if key in (*NUMBERS, "n") else key for key in columns.keys}
    keys, table = list(names.values()), table.rename(columns=names)
    parts = [summarise(table, x, keys, bounded=bounded).assign(measure=x) for x in columns.measures]
    if not parts or table.empty:
        return pd.DataFrame(columns=[*keys, *NUMBERS])
    stacked = pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)
    return stacked.rename(columns={"n": "count"})[[*keys, *NUMBERS]]
