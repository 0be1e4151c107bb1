"""The actor that holds graphs, maps and fitted models, and fans tasks out over them.

It starts every task, so it owns what each one makes. The values stay in the object store, on the
node that made them, and only a receipt goes to the driver. This file imports little, so that an
actor starts quickly.
"""

import os
from typing import Any

import ray
from ray import exceptions


# The scheduler retries, with a cap. Ray's own retries never end after an out-of-memory kill.
@ray.remote(num_returns=2, max_retries=0)
def perform(order: Any, setup: Any, *values: Any) -> Any:
    from runner.execution.worker import serve

    return serve(order, setup, values)


@ray.remote(num_cpus=0, max_concurrency=1_000_000)  # type: ignore[call-overload]
class Holder:
    def __init__(self) -> None:
        # A failed task's values are errors that nobody reads: its receipt says it all.
        os.environ["RAY_IGNORE_UNHANDLED_ERRORS"] = "1"
        self._values: dict[int, ray.ObjectRef] = {}
        self._receipts: dict[int, ray.ObjectRef] = {}
        self._kinds: dict[str, Any] = {}

    async def run(
        self,
        number: int,
        order: Any,
        setup: list[ray.ObjectRef],
        sources: list[tuple[int, Any]],
        options: dict[str, Any],
    ) -> tuple[str, Any]:
        """Run a task on the values of earlier ones, each held here or by the actor beside it.

        Returns how it ended, with its receipt or the cause.
        """
        try:
            values = [
                self._values[earlier] if other is None else (await other.lend.remote(earlier))[0]
                for earlier, other in sources
            ]
        except (KeyError, exceptions.RayError) as error:
            return "inputs", repr(error)
        if (kind := repr(options)) not in self._kinds:
            self._kinds[kind] = perform.options(**options)
        receipt, self._values[number] = self._kinds[kind].remote(order, *setup, *values)
        self._receipts[number] = receipt
        try:
            return "done", await receipt
        except exceptions.RayError as error:
            cause = error.cause if isinstance(error, exceptions.RayTaskError) else error
            lost = isinstance(cause, exceptions.ObjectLostError)
            return "inputs" if lost else type(cause).__name__, str(cause)
        finally:
            del self._receipts[number]

    async def lend(self, number: int) -> list[ray.ObjectRef]:
        # In a list, which stops Ray from fetching the arrays here.
        return [self._values[number]]

    async def release(self, numbers: list[int]) -> None:
        for number in numbers:
            self._values.pop(number, None)

    async def cancel(self, number: int) -> None:
        if number in self._receipts:
            ray.cancel(self._receipts[number])
