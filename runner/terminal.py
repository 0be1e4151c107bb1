"""The terminal: remarks and progress on standard error, and being told to stop."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

_passing = ""
_QUIET_SECONDS = 2.0
_SECONDS_BETWEEN_REDRAWS = 0.2
_SECONDS_BETWEEN_LINES = 10.0


def passing(line: str) -> None:
    """Show a line in a terminal until the next one, or a remark, takes its place."""
    global _passing
    if line or _passing:
        print(f"\r{line:<{len(_passing)}}\r", end="", file=sys.stderr, flush=True)
    _passing = line


def remark(message: str) -> None:
    passing("")
    print(printable(message), file=sys.stderr, flush=True)


def printable(text: str) -> str:
    """The text with control characters spelt out, so that a label cannot drive the terminal."""
    return "".join(
        letter if letter.isprintable() or letter == "\n" else repr(letter)[1:-1] for letter in text
    )


class Terminated(KeyboardInterrupt):
    """SIGTERM, which a batch system or `kill` sends where a person would press Ctrl-C."""


@contextmanager
def ending_on_sigterm() -> Iterator[None]:
    def end(*_: object) -> None:
        raise Terminated

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, end)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before or signal.SIG_DFL)


class Waiting:
    """Shows a long step's progress: on one line in a terminal, and now and then in a log."""

    def __init__(self) -> None:
        self._in_terminal = sys.stderr.isatty()
        self._started = monotonic()
        quiet = _QUIET_SECONDS if self._in_terminal else _SECONDS_BETWEEN_LINES
        self._due = self._started + quiet

    def __call__(self, doing: str, share: float | None) -> None:
        now = monotonic()
        if share is None:
            passing("")
        elif now >= self._due:
            line = f"{doing}: {share:.0%} ({now - self._started:.0f} s)"
            if self._in_terminal:
                passing(line)
                self._due = now + _SECONDS_BETWEEN_REDRAWS
            else:
                remark(line)
                self._due = now + _SECONDS_BETWEEN_LINES
