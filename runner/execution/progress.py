"""Progress on standard error: a bar in a terminal, plain lines in a log."""

import time
from datetime import timedelta
from typing import Self

from rich import progress as bars
from rich.console import Console

from runner.execution.pace import Pace
from runner.failure import Failure
from runner.planning.plan import Step
from runner.terminal import printable, remark

_SECONDS_BETWEEN_LINES = 10.0


class Progress:
    def __init__(self, name: str, pace: Pace) -> None:
        self._name, self._share = name, pace.share_done
        self._started = self._last_line = time.monotonic()
        console = Console(stderr=True)
        self._bar = bars.Progress(
            bars.BarColumn(),
            bars.TextColumn("{task.description}", markup=False),
            console=console,
            transient=True,
            disable=not console.is_terminal,
        )
        self._row = self._bar.add_task(self._line(), total=1)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()
        remark(self._line())

    def refresh(self) -> None:
        if not self._bar.disable:
            self._bar.update(
                self._row, completed=self._share(), description=printable(self._line())
            )
        elif time.monotonic() - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            remark(self._line())

    def failed(self, step: Step, failure: Failure) -> None:
        remark(f"Failed: {step.title}: {failure.cause}")

    def _line(self) -> str:
        share = self._share()
        elapsed = time.monotonic() - self._started
        line = f"{self._name}: {share:.0%} in {timedelta(seconds=round(elapsed))}"
        if 0.005 < share < 0.9995:
            line += f", about {timedelta(seconds=round(elapsed * (1 - share) / share))} left"
        return line
