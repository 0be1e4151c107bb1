"""Telling how far a long step has come, to whoever listens: a command does, a campaign does not."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

Item = TypeVar("Item")


@dataclass
class _Listener:
    hear: Callable[[str, float | None], None]
    busy: bool = False


_listener: ContextVar[_Listener | None] = ContextVar("progress_listener", default=None)


@contextmanager
def reporting_to(hear: Callable[[str, float | None], None]) -> Iterator[None]:
    """Inside the block, `hear` gets what is being done and the share done, or None at its end."""
    token = _listener.set(_Listener(hear))
    try:
        yield
    finally:
        _listener.reset(token)


def tracked(items: Sequence[Item], doing: str) -> Iterator[Item]:
    """The items of a loop whose turns take about equally long. Loops inside it are not heard."""
    listener = _listener.get()
    if listener is None or listener.busy or len(items) < 2:
        yield from items
        return
    listener.busy = True
    try:
        for done, item in enumerate(items):
            listener.hear(doing, done / len(items))
            yield item
    finally:
        listener.busy = False
        listener.hear(doing, None)
