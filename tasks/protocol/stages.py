"""Stages: calls that a study describes and the runner makes, stores and shares."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import pandas as pd

# A table, or columns by name: a scalar stands for the same value in every row.
Rows: TypeAlias = pd.DataFrame | Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Stage:
    """A call of a pure, module-level function. Make one with `stage` or `for_each`.

    An argument that is itself a stage is replaced by its result. The others may be scalars,
    `Options`, module-level functions, and lists or dicts of those. Equal calls run once.
    A call with an `InputFile` among its arguments runs where the files are, and should only read.
    """

    function: Callable[..., Any]
    arguments: Mapping[str, Any]
    items: int | None = None
    held: bool = False
    seconds: float = 0.0
    memory: float = 0.0

    def inputs(self) -> list["Stage"]:
        """The stages among the arguments."""
        found: list[Stage] = []
        substitute(self.arguments, Stage, found.append)
        return found

    def hold(self) -> "Stage":
        """Mark the result as an embedded graph, which an actor holds while tasks read it."""
        return replace(self, held=True)

    def costing(self, *, seconds: float = 0.0, memory: float = 0.0) -> "Stage":
        """Add rough estimates: core seconds (per item, in a `for_each`) and peak bytes."""
        return replace(self, seconds=seconds, memory=memory)


def stage(function: Callable[..., Any], /, **arguments: Any) -> Stage:
    """One call, `function(**arguments)`.

    It returns arrays, scalars, DataFrames, or frozen dataclasses, tuples, lists and dicts of
    those. A `for_each` among the arguments arrives as one DataFrame with a column `item`.
    """
    return Stage(function, arguments)


def for_each(items: int, function: Callable[..., Rows], /, **arguments: Any) -> Stage:
    """`function(item, **arguments)` for each item in `range(items)`, run in batches.

    A `for_each` among the arguments arrives as this item's rows alone, a dict of numpy columns
    (empty if the item has none). The count is no part of the key: raising it computes only the
    new items, so an item's rows must not depend on it.
    """
    return Stage(function, arguments, items)


def table_of(result: Stage, name: str) -> Stage:
    """One table of a stage that returns a dict of them."""
    return stage(_table, result=result, name=name)


def _table(result: Mapping[str, Rows], name: str) -> Rows:
    return result[name]


def substitute(arguments: Any, kind: type, replacement: Callable[[Any], Any]) -> Any:
    """Nested lists, tuples and dicts with each value of type `kind` replaced."""
    if isinstance(arguments, kind):
        return replacement(arguments)
    if isinstance(arguments, dict):
        return {key: substitute(each, kind, replacement) for key, each in arguments.items()}
    if type(arguments) in (list, tuple):
        return type(arguments)(substitute(each, kind, replacement) for each in arguments)
    return arguments
