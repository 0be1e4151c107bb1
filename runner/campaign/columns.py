"""Swept options as table columns."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping
from types import FunctionType
from typing import Any

from runner.campaign.document import as_written
from tasks.protocol.fingerprint import fingerprint
from tasks.protocol.stages import substitute
from tasks.protocol.study import StudyOptions
from tasks.protocol.user_call import name_of
from tasks.support.errors import InputError, without_secrets
from tasks.support.options import Options

Cell = str | float | bool | None


def distinct_cases(cases: list[StudyOptions], keys: list[str]) -> dict[int, dict[str, Cell]]:
    """By its place, each case once: its values of the dotted `keys`, of one type per column."""
    rows = [{key: _cell(as_written(follow(case, key))) for key in keys} for case in cases]
    for key in keys:
        kinds = {type(row[key]) for row in rows} - {type(None)}
        if len(kinds) > 1 and kinds != {int, float}:
            for row in rows:
                row[key] = None if row[key] is None else str(row[key])
        shown = _public_texts(row[key] for row in rows)
        for row in rows:
            row[key] = shown.get(row[key], row[key])
    distinct: dict[tuple[Cell, ...], int] = {}
    for at, row in enumerate(rows):
        if (first := distinct.setdefault(tuple(row.values()), at)) == at:
            continue
        if fingerprint(_values(cases[first])) != fingerprint(_values(cases[at])):
            raise InputError(
                f"two different cases would both appear in the tables as {describe(row)}. "
                "Give each graph its own 'label'."
            )
        logging.getLogger("geodesica").warning(
            "%s is listed twice, and runs once. To repeat it with other random numbers, set "
            "'replicates'.",
            describe(row) or "A case",
        )
    return {at: rows[at] for at in distinct.values()}


def _public_texts(cells: Iterable[Cell]) -> dict[Cell, str]:
    """Each text without the secrets of its addresses, and numbered if that makes two alike."""
    shown: dict[Cell, str] = {}
    taken: Counter[str] = Counter()
    for text in dict.fromkeys(cell for cell in cells if isinstance(cell, str)):
        taken[public := without_secrets(text)] += 1
        shown[text] = public if taken[public] == 1 else f"{public} ({taken[public]})"
    return shown


def describe(columns: Mapping[str, Cell]) -> str:
    return ", ".join(f"{key}={value}" for key, value in columns.items())


def cell_of(case: StudyOptions, key: str) -> Cell:
    return without_secrets(_cell(as_written(follow(case, key))))


def follow(value: Any, key: str) -> Any:
    """What a dotted key names in nested options."""
    for part in key.split("."):
        if isinstance(value, Options):
            value = value.value_of(part)
        elif isinstance(value, Mapping):
            value = value.get(key_in(value, part))
        else:
            value = getattr(value, part, None)
    return value


def key_in(block: Mapping[Any, Any], part: str) -> Any:
    """The key that a part of a dotted key stands for, which may be a number."""
    return part if part in block else next((key for key in block if str(key) == part), part)


def _values(value: Any) -> Any:
    """Nested options as plain data, whichever of them were written out."""
    plain = substitute(value, Options, lambda each: [type(each).__name__, _values(dict(each))])
    return substitute(plain, FunctionType, id)


def _cell(value: Any) -> Cell:
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple):
        return ", ".join(str(_cell(each)) for each in value)
    return name_of(value) if callable(value) else str(getattr(value, "value", value))
