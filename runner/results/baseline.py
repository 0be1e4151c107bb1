"""An experiment's `baseline`: which rows it names, and each other row's difference from them."""

from typing import Any

import numpy as np
import pandas as pd

from runner.planning.plan import Plan
from runner.results.layout import SECTION, Layout, Observations
from runner.storage.records import TableLabel
from runner.storage.shapes import ITEM
from tasks.support.errors import InputError, suggestion
from tasks.support.statistics import codes


class Pairing:
    """Sets each row against the baseline's row for the same observation."""

    def __init__(self, rows: Observations, layout: Layout, label: TableLabel) -> None:
        cases, own = rows.cases[layout.constants], [*layout.groups, *layout.steps]
        sample = rows.sample()[own] if own else pd.DataFrame()
        values = {name: each[name].unique().tolist() for each in (cases, sample) for name in each}
        chosen = label.baseline
        self._wanted = _as_columns(chosen, values)
        described = ", ".join(f"{key}={value}" for key, value in self._wanted.items())
        self.name = chosen if isinstance(chosen, str) else described
        self._in_case = self._matches(cases)
        # A group such as a method's own option says nothing about which rows belong together.
        self._apart = {*self._wanted} | {
            name
            for table in (cases, sample)
            if self._wanted.keys() & set(table)
            for name in table
            if name not in (*label.swept, *layout.steps)
            and table.loc[self._matches(table), name].nunique(dropna=False) <= 1
        }
        self.families = codes([cases[x] for x in cases if x not in self._apart], len(cases))
        """By section: the same for the cases that share a baseline."""
        replicates = [rows.cases["replicate"]] if "replicate" in rows.cases else []
        self._blocks = codes([self.families, *replicates], len(cases))
        self._in_rows = self._wanted.keys() - set(cases)

    def applies_to(self, layout: Layout) -> bool:
        return self._in_rows <= {*layout.groups, *layout.steps}

    def differences(self, frame: pd.DataFrame, layout: Layout) -> pd.DataFrame:
        sections = frame[SECTION].to_numpy()
        is_baseline = self._in_case[sections] & self._matches(frame[list(self._in_rows)])

        def partners(*names: str) -> np.ndarray:
            on = [frame[name] for name in names if name not in self._apart]
            return codes([self._blocks[sections], *on], len(frame))

        def has_baseline(numbers: np.ndarray) -> np.ndarray:
            return np.bincount(numbers, is_baseline)[numbers] > 0

        series = [*(layout.units or [ITEM]), *layout.groups]
        pairs, changed = partners(*series, *layout.steps), {}
        for name in layout.measures:
            values = frame[name].to_numpy()
            counted = is_baseline & ~np.isnan(values)
            totals = np.bincount(pairs, np.where(counted, values, 0))
            with np.errstate(invalid="ignore"):
                changed[name] = values - (totals / np.bincount(pairs, counted))[pairs]
        if layout.steps:
            # A step that the baseline's trial did not reach is one that the difference lacks.
            unreached = has_baseline(partners(*series)) & ~has_baseline(pairs)
            changed |= {name: frame[name].mask(unreached) for name in layout.steps}
        return frame.assign(**changed)[~is_baseline]

    def _matches(self, table: pd.DataFrame) -> np.ndarray:
        """Which rows agree with the baseline in those of its columns that the table has."""
        found = np.ones(len(table), bool)
        for name in self._wanted.keys() & set(table):
            value = self._wanted[name]
            found &= (table[name].isna() if value is None else table[name] == value).to_numpy(bool)
        return found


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
