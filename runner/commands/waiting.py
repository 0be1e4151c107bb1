"""What a one-off command says while the user waits."""

import sys
from time import monotonic

from runner.terminal import passing, remark

_QUIET_SECONDS = 2.0
_SECONDS_BETWEEN_REDRAWS = 0.2
_SECONDS_BETWEEN_LINES = 10.0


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
