"""A stage as a worker receives it, with keys in place of other stages."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from tasks.protocol.stages import substitute


@dataclass(frozen=True)
class Input:
    """Stands for another stage's result: a value, the first `rows` items, or this "item"."""

    key: str
    rows: int | str | None


@dataclass(frozen=True)
class Call:
    function: Callable[..., Any]
    arguments: Mapping[str, Any]
    batched: bool
    own: bool = False
    """Whether it runs code of the user's."""

    def inputs(self) -> list[Input]:
        found: list[Input] = []
        substitute(self.arguments, Input, found.append)
        return found
