"""How many threads the science may use: every core when run alone, one inside a campaign."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import TypeVar

from tasks.support.progress import tracked

Item = TypeVar("Item")
Result = TypeVar("Result")

_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)


def thread_count() -> int:
    """The threads that the caller may use now."""
    affinity = getattr(os, "sched_getaffinity", None)
    return _limit.get() or (len(affinity(0)) if affinity else os.cpu_count() or 1)


def usable_cores() -> int:
    """Also within a container's quota, which the list of allowed processors does not show."""
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):
            words = " ".join(Path("/sys/fs/cgroup", name).read_text() for name in names).split()
            if (cores := math.ceil(int(words[0]) / int(words[1]))) > 0:
                return min(cores, thread_count())
    return thread_count()


@contextmanager
def limit_threads(count: int | None) -> Iterator[None]:
    """Cap `thread_count` inside the block. `None` changes nothing."""
    token = _limit.set(count or _limit.get())
    try:
        yield
    finally:
        _limit.reset(token)


def thread_map(
    function: Callable[[Item], Result], items: Iterable[Item], doing: str | None = None
) -> list[Result]:
    """`map` over the allowed threads, in order. Kernels release the GIL, so they overlap.

    With `doing`, its progress is reported under that name.
    """
    items = list(items)
    turns = items if doing is None else tracked(items, doing)
    if thread_count() == 1:
        return [function(item) for item in turns]
    with ThreadPoolExecutor(thread_count(), initializer=_limit.set, initargs=(1,)) as pool:
        results = pool.map(function, items)
        try:
            return [next(results) for _ in turns]
        finally:
            pool.shutdown(cancel_futures=True)


def share_out(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`thread_map` for rounds of a millisecond, which starting threads would outlast.

    The caller works through the items, and threads that are kept waiting take some off it.
    """
    results: dict[int, Result] = {}
    turns = iter(range(len(items)))

    def work() -> None:
        with limit_threads(1):
            for turn in turns:
                results[turn] = function(items[turn])

    helpers = [_kept(os.getpid()).submit(work) for _ in range(min(thread_count(), len(items)) - 1)]
    work()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return [results[turn] for turn in range(len(items))]


@cache
def _kept(process: int) -> ThreadPoolExecutor:
    """One pool for each process, since a forked one has none of its parent's threads."""
    return ThreadPoolExecutor()
