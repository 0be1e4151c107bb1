"""Where tasks run. The scheduler sees only this interface."""

from dataclasses import dataclass
from typing import Any, Protocol

from runner.execution.work import Outcome, perform
from runner.planning.plan import Step


@dataclass(frozen=True)
class Task:
    step: Step
    items: range
    seconds: float
    """After this long, a batch returns what it has."""
    attempt: int = 1


class Backend(Protocol):
    def cores(self) -> int: ...

    def has_room(self) -> bool:
        """Whether to submit another task before waiting."""

    def share(self, step: Step, value: Any) -> Any:
        """Make a result readable by tasks, through the returned handle."""

    def release(self, shared: Any) -> None: ...

    def submit(self, task: Task, inputs: dict[str, Any]) -> None: ...

    def finished(self) -> list[tuple[Task, Outcome]]:
        """Wait briefly, and return the tasks that have ended."""


class SerialBackend:
    """One task at a time in this process, where a debugger can reach it."""

    def __init__(self) -> None:
        self._ended: list[tuple[Task, Outcome]] = []

    def cores(self) -> int:
        return 1

    def has_room(self) -> bool:
        return not self._ended

    def share(self, step: Step, value: Any) -> Any:
        return value

    def release(self, shared: Any) -> None:
        pass

    def submit(self, task: Task, inputs: dict[str, Any]) -> None:
        self._ended.append((task, perform(task.step.call, task.items, inputs, task.seconds)))

    def finished(self) -> list[tuple[Task, Outcome]]:
        ended, self._ended = self._ended, []
        return ended
