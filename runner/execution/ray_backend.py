"""Tasks on Ray: inputs come from the object store with no copy; results return to the driver."""

import time
from dataclasses import dataclass
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from runner.execution.backend import Task
from runner.execution.holder import Holder
from runner.execution.work import Outcome, perform
from runner.failure import Failure
from runner.planning.call import Call
from runner.planning.plan import Step

# Smaller requests are left out, so that all ordinary tasks share one queue and their workers.
SMALLEST_MEMORY_REQUEST = 2**28
_SURVEY_SECONDS = 2.0


# The scheduler retries, with a cap. Ray's own retries never end after an out-of-memory kill.
@ray.remote(num_cpus=1, max_retries=0)
def _perform(
    call: Call, items: range, seconds: float, keys: list[str], *lent: list[ray.ObjectRef]
) -> Outcome:
    values = ray.get([reference for (reference,) in lent])
    return perform(call, items, dict(zip(keys, values, strict=True)), seconds)


@dataclass
class _Shared:
    """A value in the object store, and the actor that holds it if it is an embedded graph."""

    reference: list[ray.ObjectRef]
    holder: Any = None

    def lend(self, *, after_loss: bool) -> Any:
        if self.holder is None:
            return self.reference
        if after_loss:
            self.holder.hold.remote(self.reference)
        return self.holder.lend.remote()


class RayBackend:
    def __init__(self, workers: int | None, patience: float) -> None:
        """`workers` caps the tasks at once. A task that fits no node waits `patience` seconds."""
        self._workers = workers
        self._patience = patience
        self._running: dict[ray.ObjectRef, Task] = {}
        self._unmet_since: dict[int, float] = {}
        self._free_holders: list[Any] = []
        self._survey()

    def cores(self) -> int:
        return min(self._cores, self._workers or self._cores)

    def has_room(self) -> bool:
        # A queue as long as the cores keeps them busy, and tells an autoscaler to grow.
        capped = self._workers is not None and self._workers < self._cores
        return len(self._running) < (self.cores() if capped else max(2 * self._cores, 4))

    def share(self, step: Step, value: Any) -> _Shared:
        shared = _Shared([ray.put(value)])
        if step.held:
            # Starting an actor takes a process, so one that has let go is used again.
            free = self._free_holders
            shared.holder = free.pop() if free else Holder.remote()  # type: ignore[attr-defined]
            shared.holder.hold.remote(shared.reference)
        return shared

    def release(self, shared: _Shared) -> None:
        if shared.holder is not None:
            shared.holder.let_go.remote()
            self._free_holders.append(shared.holder)

    def submit(self, task: Task, inputs: dict[str, _Shared]) -> None:
        lent = [shared.lend(after_loss=task.attempt > 1) for shared in inputs.values()]
        memory = _memory_request(task)
        remote = _perform.options(memory=memory) if memory else _perform
        reference = remote.remote(task.step.call, task.items, task.seconds, list(inputs), *lent)
        self._running[reference] = task

    def finished(self) -> list[tuple[Task, Outcome]]:
        if time.monotonic() - self._surveyed > _SURVEY_SECONDS:
            self._survey()
        if hopeless := self._give_up_on_unmet():
            return hopeless
        waiting = list(self._running)
        ready, _ = ray.wait(waiting, timeout=1)
        if ready:
            ready, _ = ray.wait(waiting, num_returns=len(waiting), timeout=0)
        return [(self._running.pop(reference), _outcome(reference)) for reference in ready]

    def cancel(self) -> None:
        for reference in self._running:
            ray.cancel(reference, force=True)

    def _survey(self) -> None:
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        self._cores = int(sum(node.get("CPU", 0) for node in nodes))
        memories = [node.get("memory", 0) for node in nodes if node.get("CPU", 0) >= 1]
        self._most_memory = max(memories, default=-1)
        self._surveyed = time.monotonic()
        self._unmet_since = {
            request: since
            for request, since in self._unmet_since.items()
            if request > self._most_memory
        }

    def _give_up_on_unmet(self) -> list[tuple[Task, Outcome]]:
        """End the tasks that fit no node. The wait is per size of request, not per task."""
        ended = []
        for reference, task in list(self._running.items()):
            if (request := _memory_request(task)) <= self._most_memory:
                continue
            self._unmet_since.setdefault(request, self._surveyed)
            since = min(start for size, start in self._unmet_since.items() if size <= request)
            if self._surveyed - since >= self._patience:
                ray.cancel(reference)
                ended.append((self._running.pop(reference), Outcome(failure=self._no_fit(task))))
        return ended

    def _no_fit(self, task: Task) -> Failure:
        if self._most_memory < 0:
            return Failure("no node of the cluster offers a CPU. Start a worker node.")
        return Failure(
            f"it needs about {_memory_request(task) / 1e9:,.1f} GB of memory, and the largest node "
            f"offers {self._most_memory / 1e9:,.1f} GB. Use a larger machine or a smaller graph."
        )


def _memory_request(task: Task) -> int:
    memory = int(task.step.stage.memory)
    return memory if memory >= SMALLEST_MEMORY_REQUEST else 0


def _outcome(reference: ray.ObjectRef) -> Outcome:
    try:
        return ray.get(reference)
    except RayError as error:
        cause = error.cause if isinstance(error, RayTaskError) else error
        first_line = str(cause).strip().partition("\n")[0]
        headline = f"{type(cause).__name__}: {first_line}"
        return Outcome(failure=Failure(headline, str(error)), lost=True)
