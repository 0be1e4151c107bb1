"""The actor that holds graphs, maps and fitted models, and fans tasks out over them.

It starts every task, so it owns what each one makes. The values stay in the object store, on the
node that made them, and only a receipt goes to the driver. This file imports little, so that an
actor starts quickly.
"""

import asyncio
import os
import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import ray
from ray import exceptions
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from runner.execution.watchdog import Entry, read_logbooks

_VISIT_SECONDS = 30.0


class Request(NamedTuple):
    number: int
    order: Any
    sources: list[tuple[int, Any]]
    """The earlier tasks whose values it reads, each with its holder if that is another."""
    options: dict[str, Any]


class Ending(NamedTuple):
    number: int
    how: str
    """`done`, `inputs` if those were lost, or the name of Ray's error."""
    content: Any
    """The receipt, or the cause."""
    entry: Entry | None
    """The item at which its process died."""


def _scratch(run: str) -> Path:
    """The folder of a run on this node, with its logbooks and the copies of the user's files."""
    return Path(tempfile.gettempdir(), f"geodesica-{run}")


def _read_logbooks(run: str, dead: list[int]) -> list[Entry]:
    return read_logbooks(_scratch(run), dead)


def remove_scratch(run: str) -> None:
    shutil.rmtree(_scratch(run), ignore_errors=True)


# The scheduler retries, with a cap. Ray's own retries never end after an out-of-memory kill.
@ray.remote(num_returns=2, max_retries=0)
def perform(number: int, run: str, home: str, order: Any, setup: Any, *values: Any) -> Any:
    from runner.execution.worker import serve

    away = ray.get_runtime_context().get_node_id() != home
    return serve(number, order, setup, values, _scratch(run), away=away)


@ray.remote(num_cpus=0, max_retries=0)
def _on_node(errand: Callable[[], Any]) -> Any:
    return errand()


@ray.remote(num_cpus=0, max_concurrency=1_000_000)  # type: ignore[call-overload]
class Holder:
    def __init__(self, run: str, setup: list[ray.ObjectRef]) -> None:
        self._setup, self._ended = setup, asyncio.Queue[Ending]()
        self._run, self._home = run, ray.get_runtime_context().get_node_id()
        # A failed task's values are errors that nobody reads: its receipt says it all.
        os.environ["RAY_IGNORE_UNHANDLED_ERRORS"] = "1"
        self._values: dict[int, ray.ObjectRef] = {}
        self._receipts: dict[int, ray.ObjectRef] = {}
        self._kinds: dict[str, Any] = {}

    async def start(self, tasks: list[Request], finished_with: list[int]) -> None:
        """Many tasks go in one call and come back in one, since a call costs the driver most."""
        for number in finished_with:
            self._values.pop(number, None)
        await asyncio.gather(*map(self._attend, tasks))

    async def collect(self) -> list[Ending]:
        """Wait until some tasks have ended."""
        return [
            await self._ended.get(),
            *(self._ended.get_nowait() for _ in range(self._ended.qsize())),
        ]

    async def _attend(self, task: Request) -> None:
        try:
            self._ended.put_nowait(Ending(task.number, *await self._run_task(*task)))
        except Exception as error:
            self._ended.put_nowait(Ending(task.number, type(error).__name__, str(error), None))

    async def _run_task(
        self,
        number: int,
        order: Any,
        sources: list[tuple[int, Any]],
        options: dict[str, Any],
    ) -> tuple[str, Any, Entry | None]:
        try:
            values = [
                self._values[earlier] if other is None else (await other.lend.remote(earlier))[0]
                for earlier, other in sources
            ]
        except (KeyError, exceptions.RayError) as error:
            return "inputs", repr(error), None
        if (kind := repr(options)) not in self._kinds:
            self._kinds[kind] = perform.options(**options)
        task = (number, self._run, self._home, order, *self._setup, *values)
        receipt, self._values[number] = self._kinds[kind].remote(*task)
        self._receipts[number] = receipt
        try:
            return "done", await receipt, None
        except exceptions.RayError as error:
            cause = error.cause if isinstance(error, exceptions.RayTaskError) else error
        finally:
            del self._receipts[number]
        if isinstance(cause, exceptions.ObjectLostError):
            return "inputs", str(cause), None
        entries = []
        if isinstance(cause, exceptions.WorkerCrashedError | exceptions.OutOfMemoryError):
            entries = await self.look(dead=[number])
        entry = next((each for each in entries if each.task == number), None)
        return type(cause).__name__, str(cause), entry

    async def look(self, dead: list[int]) -> list[Entry]:
        """The logbooks of all workers. Ray does not say on which node a task runs."""
        found = await self._visit_nodes(partial(_read_logbooks, self._run, dead))
        return [entry for entries in found for entry in entries]

    async def tidy_up(self) -> None:
        await self._visit_nodes(partial(remove_scratch, self._run))

    async def lend(self, number: int) -> list[ray.ObjectRef]:
        # In a list, which stops Ray from fetching the arrays here.
        return [self._values[number]]

    async def cancel(self, number: int) -> None:
        if number in self._receipts:
            ray.cancel(self._receipts[number], force=True)

    async def _visit_nodes(self, errand: Callable[[], Any]) -> list[Any]:
        """What the errand gives on each node that answers."""
        others = {node["NodeID"] for node in ray.nodes() if node["Alive"]} - {self._home}
        places = (NodeAffinitySchedulingStrategy(node, soft=False) for node in others)
        visits = (_on_node.options(scheduling_strategy=place).remote(errand) for place in places)
        waits = (asyncio.wait_for(visit, _VISIT_SECONDS) for visit in visits)
        answers = await asyncio.gather(*waits, return_exceptions=True)
        return [errand(), *(each for each in answers if not isinstance(each, BaseException))]
