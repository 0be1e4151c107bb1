"""Swept options as table columns."""

from collections.abc import Mapping
from typing import Any

from tasks.protocol.study import StudyOptions
from tasks.support.errors import InputError

Cell = str | float | bool | None


def swept_columns(cases: list[StudyOptions], keys: list[str]) -> list[dict[str, Cell]]:
    """Each case's validated values of the dotted `keys`, of one type per column."""
    rows = [{key: _cell(_follow(case, key)) for key in keys} for case in cases]
    for key in keys:
        kinds = {type(row[key]) for row in rows} - {type(None)}
        if len(kinds) > 1 and kinds != {int, float}:
            for row in rows:
                row[key] = None if row[key] is None else str(row[key])
    seen: set[tuple[Cell, ...]] = set()
    for row in rows:
        if tuple(row.values()) in seen:
            raise InputError(
                f"two different cases would both appear in the tables as {describe(row)}. "
                "Give each graph its own 'label'."
            )
        seen.add(tuple(row.values()))
    return rows


def describe(columns: Mapping[str, Cell]) -> str:
    return ", ".join(f"{key}={value}" for key, value in columns.items())


def _follow(value: Any, key: str) -> Any:
    for part in key.split("."):
        value = value.get(part) if isinstance(value, Mapping) else getattr(value, part, None)
    return value


def _cell(value: Any) -> Cell:
    if value is None or isinstance(value, str | int | float):
        return value
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
