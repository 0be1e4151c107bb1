"""Tasks on Ray: holders start them and keep their values, and the driver gets receipts."""

import os
import queue
import time
import uuid
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from subprocess import Popen
from typing import Any

import ray
from ray.autoscaler.sdk import request_resources
from ray.exceptions import RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from runner.execution.backend import Backend, Cause, Loss, Task
from runner.execution.holder import Ending, Holder, Request, remove_scratch
from runner.execution.pace import CORES_A_HOLDER, tasks_at_a_time
from runner.execution.watchdog import Entry
from runner.execution.work import Receipt
from runner.execution.worker import setup_for
from runner.failure import OUT_OF_MEMORY, PROCESS_DIED, Failure
from tasks.protocol.parcel import pack, unpack
from tasks.protocol.user_code import UserCode
from tasks.support.errors import InputError

# Ray keeps a queue for each different request, so they are rounded, and most to nothing.
MEMORY_STEP = 500_000_000
# Ray's count of a resource overflows near 10^15, and would let any task run.
_LARGEST_REQUEST = 2**48
# How long a task that fits no node waits: enough for an autoscaler to bring one up.
CLUSTER_PATIENCE_SECONDS = 600.0
_SURVEY_SECONDS = 2.0
# Asking every node for its logbooks is work, so it is done less often in a large cluster.
_LOOK_SECONDS, _LOOK_SECONDS_A_NODE = 3.0, 0.2
_TIDYING_SECONDS = 40.0
_LARGEST_CLUSTER = 10_000
_NO_SPACE = "Ray's temporary folder is full. Free some space, or point RAY_TMPDIR at a larger disk."
_NODE_DIED = (
    "Ray's node process (the raylet) on this machine has died, most often for lack of memory. "
    "Finished work is kept: run again."
)
_INPUTS_LOST = "its inputs were lost again and again, with the nodes or actors that held them."
_CAUSES = {
    "OutOfMemoryError": OUT_OF_MEMORY,
    "OutOfDiskError": _NO_SPACE,
    "ObjectStoreFullError": _NO_SPACE,
    "WorkerCrashedError": PROCESS_DIED,
}


class RayBackend(Backend):
    def __init__(self, code: UserCode, workers: int | None, raylet: Popen[bytes] | None) -> None:
        """`workers` caps the tasks at once. `raylet` is the only node, if we have started Ray."""
        self._workers, self._raylet, self._is_private = workers, raylet, raylet is not None
        self._patience = 0.0 if self._is_private else CLUSTER_PATIENCE_SECONDS
        self._home = ray.get_runtime_context().get_node_id()
        self._holders: dict[int, Any] = {}
        self._holder_of: dict[int, Any] = {}
        self._running: dict[int, int] = {}
        """Each task's request for memory."""
        self._collected: queue.SimpleQueue[tuple[Any, Future[Any]]] = queue.SimpleQueue()
        self._outbox: dict[Any, list[Request]] = defaultdict(list)
        self._unsent = 0
        self._releasing: dict[Any, list[int]] = defaultdict(list)
        self._unmet_since: dict[int, float] = {}
        self._run = uuid.uuid4().hex
        self._looked, self._entries = time.monotonic(), list[Entry]()
        self._looking: Future[Any] | None = None
        self._foreseen = self._requested = 0
        self._survey()
        self._live = list(code.live)
        self._setup = [ray.put(pack(setup_for(code, other_nodes=not self._is_private)))]
        self._holder(0)

    def cores(self) -> int:
        return min(self._cores, self._workers or self._cores)

    def most_threads(self) -> int:
        return self._most_cores

    def has_room(self) -> bool:
        return self._unsent < tasks_at_a_time(self._cores) and self._queue_has_room()

    def _queue_has_room(self) -> bool:
        # A queue as long as the cores keeps them busy. An autoscaler rents cores for it too.
        most = max(2 * self._cores, 4)
        if self._workers and not self._is_private:
            most = min(most, self._workers)
        return len(self._running) < most

    def foresee(self, cores: int) -> None:
        self._foreseen = min(cores, self._workers or cores)

    def lingering(self) -> Sequence[Entry]:
        if self._looking and self._looking.done():
            self._entries = [] if self._looking.exception() else self._looking.result()
            self._looking, self._looked = None, time.monotonic()
        pause = _LOOK_SECONDS + _LOOK_SECONDS_A_NODE * self._nodes
        if not self._looking and time.monotonic() - self._looked > pause:
            self._looking = self._holder(0).look.remote([]).future()
        return self._entries

    def room_for_values(self) -> float:
        return self._store_bytes / 2

    def submit(self, task: Task) -> None:
        holders = [self._holder_of[number] for number in task.sources]
        holder = self._holder(task.case % (1 + self._cores // CORES_A_HOLDER))
        sources = [
            (n, None if x is holder else x) for n, x in zip(task.sources, holders, strict=True)
        ]
        memory = round(task.memory / MEMORY_STEP) * MEMORY_STEP
        options: dict[str, Any] = {
            # Alone on a machine, other tasks may fill the time in which the threads have no work.
            "num_cpus": max(task.reserved_cores, 1 if self._is_private else task.order.threads),
            "memory": min(memory, _LARGEST_REQUEST) or None,
        }
        if task.at_home and not self._is_private:
            options |= self._at_home()
            memory = -1
        order = pack(task.order, self._live)
        self._outbox[holder].append(Request(task.number, order, sources, options))
        self._holder_of[task.number], self._running[task.number] = holder, memory
        self._unsent += 1

    def finished(self) -> list[tuple[int, Receipt | Loss]]:
        self._refuse_dead_node()
        more_to_send = self._unsent >= tasks_at_a_time(self._cores) and self._queue_has_room()
        for holder in self._outbox.keys() | self._releasing.keys():
            holder.start.remote(self._outbox.pop(holder, []), self._releasing.pop(holder, []))
        self._unsent = 0
        if time.monotonic() - self._surveyed > _SURVEY_SECONDS:
            self._survey()
            self._request(self._foreseen)
            if hopeless := self._give_up_on_unmet():
                return hopeless
        answers: list[tuple[Any, Future[Any]]] = []
        with suppress(queue.Empty):
            while True:
                answers.append(self._collected.get(block=not (answers or more_to_send), timeout=1))
        endings = (each for answer in answers for each in self._endings(*answer))
        return [
            (each.number, _outcome(each))
            for each in endings
            if self._running.pop(each.number, None) is not None
        ]

    def release(self, number: int) -> None:
        self._releasing[self._holder_of.pop(number)].append(number)

    def close(self) -> None:
        """The holders' tasks and values go with them, and the run's folder on every node."""
        if self._is_private:
            remove_scratch(self._run)
            return
        self._request(0)
        with suppress(RayError):
            for number in self._running:
                self._holder_of[number].cancel.remote(number)
            ray.get(self._holder(0).tidy_up.remote(), timeout=_TIDYING_SECONDS)
        for holder in self._holders.values():
            ray.kill(holder)

    def _request(self, cores: int) -> None:
        """Tell an autoscaler the whole demand, of which the queue shows only a little."""
        if not self._is_private and abs(cores - self._requested) > self._requested / 10:
            request_resources(num_cpus=min(cores, _LARGEST_CLUSTER))
            self._requested = cores

    def _refuse_dead_node(self) -> None:
        # Sooner than Ray would notice, which then ends this process without a word.
        if self._raylet and self._raylet.poll() is not None:
            raise InputError(_NODE_DIED)

    def _holder(self, slot: int) -> Any:
        # Beside the driver, where no autoscaler or spot market takes the node away.
        if slot not in self._holders:
            beside = NodeAffinitySchedulingStrategy(self._home, soft=False)
            placed = Holder.options(scheduling_strategy=beside)  # type: ignore[attr-defined]
            self._holders[slot] = placed.remote(self._run, self._setup)
            self._listen_to(self._holders[slot])
        return self._holders[slot]

    def _listen_to(self, holder: Any) -> None:
        answer = holder.collect.remote().future()
        answer.add_done_callback(lambda done: self._collected.put((holder, done)))

    def _at_home(self) -> dict[str, Any]:
        options = {"scheduling_strategy": NodeAffinitySchedulingStrategy(self._home, soft=False)}
        if self._home_node["Resources"].get("CPU", 0) >= 1:
            return options | {"num_cpus": 1, "memory": None}
        # A head that offers no CPU still runs no more of these at once than it has cores.
        share = {
            f"node:{self._home_node['NodeManagerAddress']}": 900 // (os.cpu_count() or 1) / 1e3
        }
        return options | {"num_cpus": 0, "memory": None, "resources": share}

    def _endings(self, holder: Any, answer: Future[Any]) -> list[Ending]:
        try:
            endings = answer.result()
        except RayError as error:
            self._refuse_dead_node()
            # The holder has died. Another takes its place, and what it held is made again.
            self._holders = {slot: x for slot, x in self._holders.items() if x is not holder}
            ray.kill(holder)
            self._survey()
            lost = (number for number in self._running if self._holder_of[number] is holder)
            return [Ending(number, "inputs", str(error), None) for number in lost]
        self._listen_to(holder)
        return endings

    def _survey(self) -> None:
        alive = [node for node in ray.nodes() if node["Alive"]]
        if not (home := [node for node in alive if node["NodeID"] == self._home]):
            raise InputError(_NODE_DIED)
        self._home_node, nodes = home[0], [node["Resources"] for node in alive]
        self._cores = int(sum(node.get("CPU", 0) for node in nodes))
        self._nodes = len(nodes)
        self._most_cores = int(max(node.get("CPU", 0) for node in nodes))
        self._store_bytes = sum(node.get("object_store_memory", 0) for node in nodes)
        memories = [node.get("memory", 0) for node in nodes if node.get("CPU", 0) >= 1]
        self._most_memory = max(memories, default=-1)
        self._surveyed = time.monotonic()
        self._unmet_since = {
            request: since
            for request, since in self._unmet_since.items()
            if request > self._most_memory
        }

    def _give_up_on_unmet(self) -> list[tuple[int, Receipt | Loss]]:
        """End the tasks that fit no node. The wait is per size of request, not per task."""
        ended: list[tuple[int, Receipt | Loss]] = []
        for number, request in list(self._running.items()):
            if request <= self._most_memory:
                continue
            self._unmet_since.setdefault(request, self._surveyed)
            since = min(start for size, start in self._unmet_since.items() if size <= request)
            if self._surveyed - since >= self._patience:
                self._holder_of[number].cancel.remote(number)
                del self._running[number]
                ended.append((number, Loss(Cause.NO_FIT, self._no_fit(request))))
        return ended

    def _no_fit(self, request: int) -> Failure:
        if self._most_memory < 0:
            return Failure("no node of the cluster offers a CPU. Start a worker node.")
        return Failure(
            f"it needs about {request / 1e9:,.1f} GB of memory, and the largest node offers "
            f"{self._most_memory / 1e9:,.1f} GB. Use a larger machine or a smaller graph."
        )


def _outcome(ending: Ending) -> Receipt | Loss:
    _, how, content, entry = ending
    if how == "done":
        return unpack(content)
    if how == "inputs":
        return Loss(Cause.INPUTS, Failure(_INPUTS_LOST, content, "crash"))
    headline = _CAUSES.get(how) or f"{how}: {content.strip()}".partition("\n")[0]
    return Loss(Cause.PROCESS, Failure(headline, content, "crash"), entry)
