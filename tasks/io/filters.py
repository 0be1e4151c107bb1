"""Keeping the rows that meet a user's conditions, and that name two nodes."""

import operator
import re
from dataclasses import replace

import numpy as np
import pandas as pd

from tasks.io.cells import NUMBER, Cells
from tasks.io.column_names import are_interactors
from tasks.io.options import Condition
from tasks.support.errors import InputError, suggestion

_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def filter_rows(cells: Cells, conditions: tuple[str, ...]) -> Cells:
    for text in conditions:
        condition = Condition.of(text)
        name = cells.name_of(condition.column)
        if condition.relation in _COMPARISONS:
            keep = _compare(cells, name, condition)
        else:
            keep, remarks = _among(cells.rows[name], condition)
            cells = replace(cells, remarks=(*cells.remarks, *remarks))
        if not keep.any():
            values = cells.rows[name].astype("str").dropna().unique()[:10_000]
            raise InputError(
                f"{cells.origin}: no row is left by the condition {text!r}. "
                f"{suggestion(condition.value, values)}"
            )
        cells = cells.keep(keep)
    return cells


def without_unnamed_ends(cells: Cells, ends: tuple[str, str]) -> Cells:
    """BioGRID and PSI-MITAB write `-` for an interactor with no name, which must be no hub."""
    if not are_interactors(ends):
        return cells
    unnamed = cells.rows[list(ends)].isin(["-"]).any(axis="columns").to_numpy()
    if not unnamed.any():
        return cells
    remark = f"Left out {unnamed.sum():,} of {len(unnamed):,} rows, in which an interactor is '-'."
    if unnamed.all():
        raise cells.error(0, "every row has an interactor '-'. Choose other --columns.")
    return replace(cells.keep(~unnamed), remarks=(*cells.remarks, remark))


def _compare(cells: Cells, name: str, condition: Condition) -> np.ndarray:
    if not re.fullmatch(NUMBER, condition.value):
        raise InputError(
            f"{condition.column}{condition.relation} needs a number such as 0.7, "
            f"not {condition.value!r}."
        )
    return _COMPARISONS[condition.relation](cells.numbers(name), float(condition.value))


def _among(column: pd.Series, condition: Condition) -> tuple[np.ndarray, list[str]]:
    codes, values = pd.factorize(column.astype("str").fillna(""))
    present = [_comparable(value) for value in values]
    wanted = {_comparable(value): value.strip() for value in condition.value.split(",")}
    whole = _comparable(condition.value)
    if whole in present:
        wanted = {whole: condition.value}
    remarks = [
        f"No row has {condition.column}={value}. {suggestion(value, values[:10_000])}"
        for key, value in wanted.items()
        if key not in present
    ]
    found = np.array([value in wanted for value in present], bool)[codes]
    return (found if condition.relation == "=" else ~found), remarks


def _comparable(value: str) -> str:
    """Text in one letter case, with 2006.0 as 2006."""
    return re.sub(r"^(-?\d+)\.0*$|^(-?\d+\.\d*?[1-9])0+$", r"\1\2", value.strip().casefold())
