"""Tasks on Ray: inputs come from the object store with no copy; results return to the driver."""

import time
from typing import Any

import ray
from ray.actor import ActorHandle
from ray.exceptions import RayError, RayTaskError

from runner.execution.backend import Task
from runner.execution.holder import Holder
from runner.execution.work import Call, Failure, Outcome, perform
from runner.planning.plan import Step

# Smaller requests are left out, so that all ordinary tasks share one queue and their workers.
SMALLEST_MEMORY_REQUEST = 2**28
_SURVEY_SECONDS = 2.0


# The scheduler retries, with a cap. Ray's own retries never end after an out-of-memory kill.
@ray.remote(num_cpus=1, max_retries=0)
def _perform(call: Call, items: range, keys: list[str], *shared: Any) -> Outcome:
    values = [ray.get(each[0]) for each in shared]
    return perform(call, items, dict(zip(keys, values, strict=True)))


class RayBackend:
    def __init__(self, workers: int | None, patience: float) -> None:
        """`workers` caps the tasks at once. A task that fits no node waits `patience` seconds."""
        self._workers = workers
        self._patience = patience
        self._running: dict[ray.ObjectRef, Task] = {}
        self._homeless_since: dict[ray.ObjectRef, float] = {}
        self._survey()

    def cores(self) -> int:
        return min(self._cores, self._workers or self._cores)

    def has_room(self) -> bool:
        # A queue as long as the cores keeps them busy, and tells an autoscaler to grow.
        capped = self._workers is not None and self._workers < self._cores
        return len(self._running) < (self.cores() if capped else max(2 * self._cores, 4))

    def share(self, step: Step, value: Any) -> Any:
        reference = [ray.put(value)]
        return Holder.remote(reference) if step.held else reference  # type: ignore[attr-defined]

    def submit(self, task: Task, inputs: dict[str, Any]) -> None:
        shared = [
            each.lend.remote() if isinstance(each, ActorHandle) else each
            for each in inputs.values()
        ]
        memory = _memory_request(task)
        remote = _perform.options(memory=memory) if memory else _perform
        self._running[remote.remote(task.step.call, task.items, list(inputs), *shared)] = task

    def finished(self) -> list[tuple[Task, Outcome]]:
        waiting = list(self._running)
        ready, _ = ray.wait(waiting, timeout=1)
        if ready:
            ready, _ = ray.wait(waiting, num_returns=len(waiting), timeout=0)
        ended = [(self._running.pop(reference), _outcome(reference)) for reference in ready]
        if time.monotonic() - self._surveyed > _SURVEY_SECONDS:
            self._survey()
            ended += self._give_up_on_homeless()
        return ended

    def cancel(self) -> None:
        for reference in self._running:
            ray.cancel(reference, force=True)

    def _survey(self) -> None:
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        self._cores = int(sum(node.get("CPU", 0) for node in nodes))
        memories = [node.get("memory", 0) for node in nodes if node.get("CPU", 0) >= 1]
        self._most_memory = max(memories, default=-1)
        self._surveyed = time.monotonic()

    def _give_up_on_homeless(self) -> list[tuple[Task, Outcome]]:
        self._homeless_since = {
            reference: self._homeless_since.get(reference, self._surveyed)
            for reference, task in self._running.items()
            if _memory_request(task) > self._most_memory
        }
        ended = []
        for reference, since in self._homeless_since.items():
            if self._surveyed - since >= self._patience:
                ray.cancel(reference)
                task = self._running.pop(reference)
                ended.append((task, Outcome(failure=self._no_fit(task))))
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
        headline = f"{type(cause).__name__}: {str(cause).strip().splitlines()[0]}"
        return Outcome(failure=Failure(headline, str(error)), lost=True)
