"""What one task does, wherever it runs: call a stage's function and encode the result."""

import itertools
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
import scipy.linalg  # noqa: F401 - loads its BLAS now, so that the thread limit reaches it
from threadpoolctl import threadpool_limits

from runner.failure import Failure, failure_from
from runner.planning.call import Call, Input
from runner.storage.codec import encode_table, encode_value
from runner.storage.rows import ITEM, as_table, join, of_items
from tasks.protocol.stages import substitute
from tasks.support.arrays import read_only
from tasks.support.threads import limit_threads


@dataclass
class Outcome:
    pieces: list[tuple[range, bytes]] = field(default_factory=list)
    failure: Failure | None = None
    seconds_per_item: float | None = None
    unreached: range = range(0)
    """The items that a batch left for later, once its time was up."""
    lost: bool = False
    """The task did not fail by itself: its process or machine went away."""


def perform(call: Call, items: range, inputs: Mapping[str, Any], seconds: float) -> Outcome:
    """Compute `items` on one thread, for about `seconds` at most. A failed item stops no other."""
    with limit_threads(1), threadpool_limits(1):
        try:
            if call.batched:
                return _perform_batch(call, items, inputs, seconds)
            value = call.function(**_arguments(call, inputs, 0))
            return Outcome([(items, encode_value(value))])
        except (Exception, SystemExit) as error:
            _raise_if_terminated(error)
            return Outcome(failure=failure_from(error))


def _perform_batch(call: Call, items: range, inputs: Mapping[str, Any], seconds: float) -> Outcome:
    outcome = Outcome()
    tables: dict[int, pa.Table] = {}
    clock = [time.perf_counter()]
    for item in items:
        try:
            table = as_table(call.function(item, **_arguments(call, inputs, item)))
            number = pa.repeat(item, table.num_rows)
            tables[item] = table.append_column(ITEM, number) if table.num_rows else table
        except (Exception, SystemExit) as error:
            _raise_if_terminated(error)
            outcome.failure = outcome.failure or failure_from(error, f"item {item}: ")
        clock.append(time.perf_counter())
        if clock[-1] - clock[1] > seconds:
            outcome.unreached = range(item + 1, items.stop)
            break
    for succeeded, group in itertools.groupby(items, tables.__contains__):
        if succeeded:
            run = list(group)
            payload = encode_table(join(tables[item] for item in run))
            outcome.pieces.append((range(run[0], run[-1] + 1), payload))
    # The first item pays for imports and compiling, so it is not typical.
    typical = clock[1:] if len(clock) > 2 else clock
    outcome.seconds_per_item = (typical[-1] - typical[0]) / (len(typical) - 1)
    return outcome


def _raise_if_terminated(error: BaseException) -> None:
    # Ray turns SIGTERM into such a SystemExit. The worker must go, and the task be tried elsewhere.
    if hasattr(error, "ray_terminate_msg"):
        raise error


def _arguments(call: Call, inputs: Mapping[str, Any], item: int) -> dict[str, Any]:
    def resolve(wanted: Input) -> Any:
        value = inputs[wanted.key]
        if wanted.rows is None:
            return value
        if isinstance(wanted.rows, int):
            return of_items(value, range(wanted.rows)).to_pandas()
        rows = of_items(value, range(item, item + 1))
        names = [name for name in rows.column_names if name != ITEM]
        return {name: read_only(rows[name].to_numpy()) for name in names if rows.num_rows}

    return substitute(call.arguments, Input, resolve)
