"""Which item a process is running and since when, and the end of an item that takes too long.

A worker notes each item in a logbook: a small file, mapped into memory, that outlives a crash and
can be read while compiled code holds the interpreter. This file imports little, so that whoever
reads the logbooks of a node starts quickly.
"""

import faulthandler
import math
import mmap
import os
import signal
import struct
import threading
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

# The task, the place of the job in it, the item, and when the item began.
_ENTRY = struct.Struct("qqqd")
_IDLE = -1


class Entry(NamedTuple):
    task: int
    job: int
    item: int
    seconds: float
    last_words: str
    """Python's account of a fatal signal or of the time limit, with a traceback."""


class OutOfTime(BaseException):
    """No `Exception`, which a trial's own `except` would swallow."""


class Watchdog:
    """For the driver's own process, where a limit can only interrupt Python code."""

    def __init__(self) -> None:
        self.first_error: BaseException | None = None
        self._limit = self._started = math.inf
        self._pauses, self._spent = 0, 0.0

    def begin(self, job: int, item: int, limit: float) -> None:
        self._limit, self._started = limit, time.monotonic()
        if limit < math.inf:
            self._arm(limit)

    def end(self) -> None:
        if self._limit < math.inf:
            self._limit = math.inf
            self._arm(0)

    def pause(self) -> None:
        """Until `resume`, time does not count: for compiling, which only the first item pays."""
        self._pauses += 1
        if self._pauses == 1:
            self._spent, self._started = time.monotonic() - self._started, math.inf
            if self._limit < math.inf:
                self._arm(0)

    def resume(self) -> None:
        self._pauses -= 1
        if not self._pauses:
            self._started = time.monotonic() - self._spent
            if self._limit < math.inf:
                self._arm(max(self._limit - self._spent, 1e-3))

    def _arm(self, seconds: float) -> None:
        """Zero disarms."""
        if hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGALRM, _raise_out_of_time if seconds else signal.SIG_IGN)
            signal.setitimer(signal.ITIMER_REAL, seconds)


def _raise_out_of_time(*_: object) -> None:
    raise OutOfTime


class Logbook(Watchdog):
    """For a worker, whose whole process ends when an item is out of time."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.task = self._job = self._item = _IDLE
        folder.mkdir(mode=0o700, exist_ok=True)
        self._file = (folder / f"{os.getpid()}-{time.time_ns()}.log").open("w+b", buffering=0)
        self._file.write(_ENTRY.pack(_IDLE, _IDLE, _IDLE, 0))
        self._page = mmap.mmap(self._file.fileno(), _ENTRY.size)
        faulthandler.enable(self._file, all_threads=False)

    def begin(self, job: int, item: int, limit: float) -> None:
        self._job, self._item = job, item
        super().begin(job, item, limit)
        self._note()

    def end(self) -> None:
        super().end()
        self._job = _IDLE
        self._note()

    def pause(self) -> None:
        super().pause()
        self._note()

    def resume(self) -> None:
        super().resume()
        self._note()

    def _note(self) -> None:
        _ENTRY.pack_into(self._page, 0, self.task, self._job, self._item, self._started)

    def _arm(self, seconds: float) -> None:
        if seconds:
            faulthandler.dump_traceback_later(seconds, exit=True, file=self._file)
        else:
            faulthandler.cancel_dump_traceback_later()


def read_logbooks(folder: Path, dead: Collection[int] = ()) -> list[Entry]:
    """The items that this machine's workers are at. The logbooks of `dead` tasks are removed."""
    entries = []
    for file in folder.glob("*.log"):
        with suppress(FileNotFoundError, struct.error):
            content = file.read_bytes()
            task, job, item, started = _ENTRY.unpack_from(content)
            words = content[_ENTRY.size :].decode(errors="replace")
            if job != _IDLE:
                entries.append(Entry(task, job, item, time.monotonic() - started, words))
            if task in dead:
                file.unlink()
    return entries
