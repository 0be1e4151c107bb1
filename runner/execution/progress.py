"""Progress on standard error: a bar in a terminal, plain lines in a log."""

import time
from datetime import timedelta
from typing import Self

from rich import progress as bars
from rich.console import Console

from runner.commands.console import printable, remark
from runner.failure import Failure
from runner.planning.backlog import estimated_seconds
from runner.planning.plan import Step

_SECONDS_BETWEEN_LINES = 10.0


class Progress:
    def __init__(self, name: str, backlog: dict[Step, list[range]]) -> None:
        self._name = name
        self._total = sum(
            estimated_seconds(step) * sum(map(len, missing)) for step, missing in backlog.items()
        )
        self._done = 0.0
        self._started = self._last_line = time.monotonic()
        console = Console(stderr=True)
        self._bar = bars.Progress(
            bars.BarColumn(),
            bars.TextColumn("{task.description}", markup=False),
            console=console,
            transient=True,
            disable=not console.is_terminal,
        )
        self._row = self._bar.add_task(self._line(), total=self._total)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()
        remark(self._line())

    def advance(self, step: Step, items: int) -> None:
        self._done += estimated_seconds(step) * items

    def refresh(self) -> None:
        if not self._bar.disable:
            self._bar.update(self._row, completed=self._done, description=printable(self._line()))
        elif time.monotonic() - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            remark(self._line())

    def failed(self, step: Step, failure: Failure) -> None:
        remark(f"Failed: {step.title}: {failure.cause}")

    def _line(self) -> str:
        share = min(self._done / self._total, 1.0)
        elapsed = time.monotonic() - self._started
        line = f"{self._name}: {share:.0%} in {timedelta(seconds=round(elapsed))}"
        if 0.005 < share < 0.9995:
            line += f", about {timedelta(seconds=round(elapsed * (1 - share) / share))} left"
        return line
