"""Time spent on the work itself, without what compiling and loading kernels took."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple


class Reading(NamedTuple):
    wall: float
    cpu: float


_discounted = Reading(0.0, 0.0)


def now() -> Reading:
    return Reading(time.perf_counter() - _discounted.wall, time.process_time() - _discounted.cpu)


@contextmanager
def discount() -> Iterator[None]:
    """The clock reads the same after the block as before it."""
    global _discounted
    before = now()
    try:
        yield
    finally:
        _discounted = Reading(time.perf_counter() - before.wall, time.process_time() - before.cpu)
