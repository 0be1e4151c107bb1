"""The CPU time and memory that a call takes, with those of the programs that it starts."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import psutil

from tasks.support.clock import now

_INTERVAL = 0.05


@dataclass(frozen=True, eq=False)
class Metered:
    value: Any
    cpu_seconds: float
    memory_mb: float
    """The most by which resident memory grew, so memory that a worker reuses goes unseen."""


def metered(call: Callable[[], Any], *, programs: bool = False) -> Metered:
    """Looking for the `programs` that it starts means reading every process, which is slow."""
    own, done = psutil.Process(), threading.Event()

    def children() -> set[psutil.Process]:
        return set(own.children(recursive=True) if programs else ())

    earlier, before = children(), own.memory_info().rss
    peak, watching = before, 0.0

    def watch() -> None:
        nonlocal peak, watching
        finished = False
        while not finished:
            finished = done.wait(_INTERVAL)
            with suppress(psutil.Error):
                started = children() - earlier
                peak = max(peak, sum(each.memory_info().rss for each in (own, *started)))
        watching = time.thread_time()

    watcher, start = threading.Thread(target=watch, daemon=True), _cpu_seconds()
    watcher.start()
    try:
        value = call()
    finally:
        done.set()
        watcher.join()
    return Metered(value, max(_cpu_seconds() - start - watching, 0), (peak - before) / 1e6)


def _cpu_seconds() -> float:
    times = os.times()
    return now().cpu + times.children_user + times.children_system
