"""Where tasks run. The scheduler sees only this interface."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

from runner.execution.watchdog import Entry, Watchdog
from runner.execution.work import Order, Receipt, perform
from runner.failure import Failure, failure_from
from tasks.protocol.parcel import Parcel, pack, unpack
from tasks.protocol.user_code import UserCode
from tasks.support.errors import InputError

# A task's process died, the values that it reads are gone, or no machine is large enough for it.
Cause = Enum("Cause", "PROCESS INPUTS NO_FIT")


@dataclass(frozen=True, eq=False)
class Task:
    """Once it has ended, it also stands for the values that it made, until they are released."""

    number: int
    case: int
    """One actor holds all that is made for one case."""
    order: Order
    sources: list[int]
    """The earlier tasks whose values it reads."""
    memory: float = 0.0
    reserved_cores: int = 1
    """No other task runs on these."""
    at_home: bool = False
    """Whether it needs the files of the driver's machine."""


@dataclass(frozen=True)
class Loss:
    """A task that gave no receipt."""

    cause: Cause
    failure: Failure
    entry: Entry | None = None
    """What its process was running when it died, if that is known."""


class Backend:
    """The defaults are those of a single process."""

    def cores(self) -> int:
        return 1

    def most_threads(self) -> int:
        """The cores that one task can have."""
        return self.cores()

    def room_for_values(self) -> float:
        """How many bytes of values can be held with ease."""
        return float("inf")

    def foresee(self, cores: int) -> None:
        """Hear how many cores the remaining work could keep busy."""

    def lingering(self) -> Sequence[Entry]:
        """What the workers were at a moment ago, at least those with tasks some seconds old."""
        return ()

    def has_room(self) -> bool:
        """Whether to submit another task before waiting."""
        raise NotImplementedError

    def submit(self, task: Task) -> None:
        raise NotImplementedError

    def finished(self) -> list[tuple[int, Receipt | Loss]]:
        """Wait briefly, and return the tasks that have ended, by number."""
        raise NotImplementedError

    def release(self, number: int) -> None:
        """Let go of the values that a task made."""
        raise NotImplementedError


def packed_objects(code: UserCode) -> Parcel:
    try:
        return pack(code.live)
    except Exception as error:
        raise InputError(
            "Cannot copy the campaign's functions with the globals that they read (open any file "
            f"inside the function): {failure_from(error).cause}"
        ) from error


class SerialBackend(Backend):
    """One task at a time in this process, where a debugger can reach it."""

    def __init__(self, code: UserCode) -> None:
        self.watchdog = Watchdog()
        self._code = code
        # Copies, as on a worker: what a notebook's function caches must not outlast the run.
        self._live: list[Any] = unpack(packed_objects(code))
        self._values: dict[int, dict[str, Parcel]] = {}
        self._ended: list[tuple[int, Receipt | Loss]] = []

    def has_room(self) -> bool:
        return not self._ended

    def submit(self, task: Task) -> None:
        order = unpack(pack(task.order, self._code.live), self._live) if self._live else task.order
        held = {key: x for number in task.sources for key, x in self._values[number].items()}
        receipt, self._values[task.number] = perform(
            order, held, self._code, self._live, self.watchdog
        )
        self._ended.append((task.number, receipt))

    def finished(self) -> list[tuple[int, Receipt | Loss]]:
        ended, self._ended = self._ended, []
        return ended

    def release(self, number: int) -> None:
        self._values.pop(number, None)
