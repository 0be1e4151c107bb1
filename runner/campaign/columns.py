"""Swept options as table columns."""

import logging
from collections.abc import Mapping
from typing import Any

from tasks.protocol.fingerprint import fingerprint
from tasks.protocol.stages import substitute
from tasks.protocol.study import StudyOptions
from tasks.protocol.user_call import name_of
from tasks.support.errors import InputError
from tasks.support.options import Options

Cell = str | float | bool | None


def distinct_cases(
    cases: list[StudyOptions], keys: list[str]
) -> list[tuple[StudyOptions, dict[str, Cell]]]:
    """Each case once, with its validated values of the dotted `keys`, of one type per column."""
    rows = [{key: _cell(_follow(case, key)) for key in keys} for case in cases]
    for key in keys:
        kinds = {type(row[key]) for row in rows} - {type(None)}
        if len(kinds) > 1 and kinds != {int, float}:
            for row in rows:
                row[key] = None if row[key] is None else str(row[key])
    distinct: dict[tuple[Cell, ...], tuple[StudyOptions, dict[str, Cell]]] = {}
    for case, row in zip(cases, rows, strict=True):
        first, _ = distinct.setdefault(tuple(row.values()), (case, row))
        if first is case:
            continue
        if fingerprint(_values(first)) != fingerprint(_values(case)):
            raise InputError(
                f"two different cases would both appear in the tables as {describe(row)}. "
                "Give each graph its own 'label'."
            )
        logging.getLogger("geodesica").warning(
            "%s is listed twice, and runs once. To repeat it with other random numbers, set "
            "'replicates'.",
            describe(row) or "A case",
        )
    return list(distinct.values())


def describe(columns: Mapping[str, Cell]) -> str:
    return ", ".join(f"{key}={value}" for key, value in columns.items())


def _follow(value: Any, key: str) -> Any:
    for part in key.split("."):
        if isinstance(value, Options):
            value = value.value_of(part)
        else:
            value = value.get(part) if isinstance(value, Mapping) else getattr(value, part, None)
    return value


def _values(value: Any) -> Any:
    """Nested options as plain data, whichever of them were written out."""
    return substitute(value, Options, lambda each: [type(each).__name__, _values(dict(each))])


def _cell(value: Any) -> Cell:
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple):
        return ", ".join(str(_cell(each)) for each in value)
    return name_of(value) if callable(value) else str(getattr(value, "value", value))
