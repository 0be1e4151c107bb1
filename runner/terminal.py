"""The terminal: remarks on standard error, and being told to stop."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_passing = ""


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
