"""A user's own measure of one pair's ranking."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import BeforeValidator, ValidationInfo

from tasks.protocol.user_call import UserCall, with_options
from tasks.support.errors import InputError


class UserMeasure(UserCall):
    """`function(scores, true_nodes)` returns a number, or a dict of numbers by column."""

    label: str | None = None

    positional: ClassVar = ("scores", "true_nodes")
    offered: ClassVar = ("source", "target", "graph", "full_graph")

    def add_to(self, row: dict[str, Any], seed: int, *ranking: np.ndarray, **offered: Any) -> None:
        found = self.call(seed, *ranking, **offered)
        name = self.label or with_options(self.name.rpartition(":")[2], self.arguments)
        for column, value in (found if isinstance(found, Mapping) else {name: found}).items():
            if column in row:
                raise InputError(f"{self.name} gives {column!r}, which is taken. Rename it.")
            if (number := self.numbers(value, "one number for each column")).ndim:
                raise InputError(f"{self.name} returned several numbers for {column!r}. Give one.")
            row[column] = float(number)


def _own(given: Any, info: ValidationInfo) -> UserMeasure:
    if (own := UserMeasure.from_written(given, info)) is None:
        raise InputError(f"write a measure as module:function, not {given!r}.")
    return own


MeasureOption = Annotated[UserMeasure, BeforeValidator(_own)]
