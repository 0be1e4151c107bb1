"""Progress on standard error: a bar in a terminal, plain lines in a log."""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import timedelta
from typing import Self

from rich import progress as bars
from rich.console import Console

from runner.execution.pace import Pace
from runner.failure import Failure
from runner.planning.plan import Step
from runner.terminal import printable, remark

_SECONDS_BETWEEN_LINES = 10.0
_MOST_NAMED = 3


class Progress:
    def __init__(self, name: str) -> None:
        self.pace = Pace()
        self._name = name
        self._started = self._last_line = time.monotonic()
        self._failures: Counter[Step] = Counter()
        self._slow: Sequence[tuple[Step, int, float]] = ()
        self._named: dict[str, set[tuple[Step, int]]] = defaultdict(set)
        console = Console(stderr=True)
        self._bar = bars.Progress(
            bars.BarColumn(),
            bars.TextColumn("{task.description}", markup=False),
            console=console,
            transient=True,
            disable=not console.is_terminal,
        )
        self._row = self._bar.add_task(f"{name}: starting", total=1)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()
        remark(self._line())

    def refresh(self, slow: Sequence[tuple[Step, int, float]]) -> None:
        """`slow` has each item that takes far longer than its fellows, with its seconds."""
        self._slow = slow
        for step, item, seconds in slow:
            # Where long trials are common, the line of progress is enough.
            named = self._named[step.experiment]
            if step.timeout == math.inf and len(named) < _MOST_NAMED and (step, item) not in named:
                named.add((step, item))
                remark(
                    f"Slow: {step.title_of(item)} has run for {seconds:,.0f} s. To end such "
                    "trials, give the experiment a 'timeout' in seconds."
                )
        if not self._bar.disable:
            share = self.pace.share_done()
            self._bar.update(self._row, completed=share, description=printable(self._line()))
        elif time.monotonic() - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            remark(self._line())

    def failed(self, step: Step, item: int, failure: Failure) -> None:
        self._failures[step] += 1
        if self._failures[step] <= _MOST_NAMED:
            remark(f"Failed: {step.title_of(item)}: {failure.cause}")

    def _line(self) -> str:
        share = self.pace.share_done()
        elapsed = time.monotonic() - self._started
        line = f"{self._name}: {int(share * 100)}% in {timedelta(seconds=round(elapsed))}"
        if self._failures:
            line += f", {self._failures.total():,} failed"
        if self._slow:
            step, item, seconds = max(self._slow, key=lambda each: each[2])
            return f"{line}; {step.title_of(item)} has run for {seconds:,.0f} s"
        if 0.005 < share < 0.9995:
            line += f", about {timedelta(seconds=round(elapsed * (1 - share) / share))} left"
        return line
