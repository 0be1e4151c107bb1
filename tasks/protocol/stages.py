"""Stages: calls that a study describes and the runner makes, stores and shares."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import pandas as pd

# A table, a list of rows, or columns by name, where a scalar stands for the same value in each row.
Rows: TypeAlias = pd.DataFrame | Mapping[str, Any] | list[Mapping[str, Any]]


@dataclass(frozen=True, eq=False)
class Stage:
    """A call of a function whose result depends on its arguments alone.

    Make one with `stage` or `for_each`. An argument that is itself a stage, also inside a list or
    a dict, is replaced by its result. Equal calls run once.
    A call with an `InputFile` among its arguments runs where the files are, and should only read.
    """

    function: Callable[..., Any]
    arguments: Mapping[str, Any]
    items: int | None = None
    kept: bool = False
    kept_size: float = 0.0
    seconds: float = 0.0
    memory: float = 0.0
    cores: int = 1
    links: float = 0.0

    def inputs(self) -> list["Stage"]:
        """The stages among the arguments."""
        found: list[Stage] = []
        substitute(self.arguments, Stage, found.append)
        return found

    def keep(self, size: float = 0.0) -> "Stage":
        """Store the result, of about `size` bytes, for later runs even if it is large.

        Otherwise only a small result is stored, and any other is made again when it is needed.
        """
        return replace(self, kept=True, kept_size=size)

    def costing(
        self, *, seconds: float = 0.0, memory: float = 0.0, cores: int = 1, links: float = 0.0
    ) -> "Stage":
        """Add rough estimates: core seconds (per item, in a `for_each`) and peak bytes.

        `cores` is the most that the function can use. A stage that gives a graph may say how many
        `links` were assumed; later stages' memory is then scaled by the real number.
        """
        return replace(self, seconds=seconds, memory=memory, cores=cores, links=links)


def stage(function: Callable[..., Any], /, **arguments: Any) -> Stage:
    """One call, `function(**arguments)`.

    It may return anything that can be pickled; later stages get its arrays read-only. A `for_each`
    among the arguments arrives as one DataFrame with a column `item`.
    """
    return Stage(function, arguments)


def for_each(items: int, function: Callable[..., Rows], /, **arguments: Any) -> Stage:
    """`function(item, **arguments)` for each item in `range(items)`, run in batches.

    The function returns the item's rows: a dict, a list of dicts or a DataFrame.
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
    if type(arguments) is dict:
        return {key: substitute(each, kind, replacement) for key, each in arguments.items()}
    if type(arguments) in (list, tuple):
        return type(arguments)(substitute(each, kind, replacement) for each in arguments)
    return arguments
