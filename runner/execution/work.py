"""What one task does, wherever it runs: call some stages' functions, and account for them."""

import hashlib
import itertools
import math
import os
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, chdir, suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import Any

import pyarrow as pa
import scipy.linalg  # noqa: F401 - loads its BLAS now, so that the thread limit reaches it
from numba.core import event
from threadpoolctl import ThreadpoolController

from runner.execution.watchdog import OutOfTime, Watchdog
from runner.failure import Failure, failure_from, out_of_time
from runner.planning.call import Call, Input
from runner.storage.codec import decode_value, encode_table, encode_value
from runner.storage.rows import ITEM, as_rows, bytes_in, join, numbered, of_items, rows_in
from runner.storage.store import Piece
from tasks.graph.graph import Graph
from tasks.protocol.file_watch import State
from tasks.protocol.fingerprint import fingerprint
from tasks.protocol.independence import Copies, keeping_global_generators, seed_global_generators
from tasks.protocol.parcel import Parcel, pack, size_of, unpack
from tasks.protocol.stages import substitute
from tasks.protocol.user_code import UserCode
from tasks.support import clock
from tasks.support.arrays import read_only
from tasks.support.errors import InputError, spelling_options
from tasks.support.files import current_folder, is_ours
from tasks.support.randomness import derive_seed
from tasks.support.threads import limit_threads

# A value is stored only if it took longer to make than this, and is small or marked to be kept.
WORTH_STORING_SECONDS, _SMALL_BYTES = 0.05, 1 << 20
# A batch ends at this size, so that no process holds many rows at once.
_PIECE_BYTES = 16 << 20
_TRACEBACKS_A_JOB = 3


@dataclass(frozen=True)
class Compute:
    """Call a stage's function for some of its items."""

    key: str
    call: Call
    items: range
    inputs: list[str]
    table_shelf: str | None
    """Where a plain stage's rows go, if it fills a table."""
    is_read: bool
    """Whether another stage needs the value."""
    kept: bool
    seed: int
    limit: float = math.inf
    """The seconds that one item of a `for_each` may take."""


@dataclass(frozen=True)
class Load:
    """Make a stored value readable; or the rows of a `for_each`, with those made in this task."""

    key: str
    batched: bool
    items: range
    stored: list[tuple[range, Any]]


@dataclass(frozen=True)
class Order:
    jobs: list[Compute | Load]
    wanted: set[str]
    """The values that later tasks will read."""
    seconds: float
    """After this long, the task hands back what it has not reached."""
    threads: int = 1


@dataclass
class Result:
    """Each item of a job is in a piece, has a failure, or was not reached."""

    pieces: list[Piece] = field(default_factory=list)
    failures: dict[int, Failure] = field(default_factory=dict)
    unreached: range = range(0)
    seconds_per_item: float | None = None
    size: int | None = None
    """The bytes of the value, if it is handed on."""
    links: int = 0
    """If the value is a graph, its real size."""
    lacks_a_file: bool = False


@dataclass
class Receipt:
    """All that the driver learns of a task."""

    results: list[Result]
    read: dict[str, State] = field(default_factory=dict)
    written: set[str] = field(default_factory=set)
    from_copy: bool = False
    """Whether the user's code saw only a copy of the campaign's folder."""
    remarks: list[str] = field(default_factory=list)


def perform(
    order: Order,
    held: Mapping[str, Parcel],
    code: UserCode,
    live: Sequence[Any],
    watchdog: Watchdog,
) -> tuple[Receipt, dict[str, Parcel]]:
    """Do the jobs in order. A failure stops only the jobs that need its result."""
    bench = _Bench(dict(held), code, live, watchdog, time.monotonic() + order.seconds)
    results: list[Result] = []
    needed = set(order.wanted)
    with (
        limit_threads(order.threads),
        _native_threads(len(sys.modules)).limit(limits=1),
        spelling_options("campaign"),
        keeping_global_generators(),
        event.install_listener("numba:compiler_lock", _PauseWhileCompiling(watchdog)),
    ):
        for place, job in enumerate(order.jobs):
            result = bench.do(place, job) if bench.can_do(place, job) else Result([], {}, job.items)
            results.append(result)
            if result.unreached or result.failures:
                bench.incomplete.add(job.key)
                needed.update(job.inputs if isinstance(job, Compute) else ())
    values = {}
    for job, result in zip(order.jobs, results, strict=True):
        gives_value = isinstance(job, Load) or (job.is_read and not job.call.batched)
        if gives_value and job.key in needed and not (result.unreached or result.failures):
            values[job.key] = bench.parcels[job.key]
            result.size = size_of(values[job.key])
    return Receipt(results, dict(code.watch.read), set(code.watch.written)), values


@lru_cache(1)
def _native_threads(modules_loaded: int) -> ThreadpoolController:
    """Finding the thread pools takes milliseconds, and only an import brings a new one."""
    return ThreadpoolController()


@dataclass(eq=False)
class _PauseWhileCompiling(event.Listener):
    watchdog: Watchdog

    def on_start(self, _: event.Event) -> None:
        self.watchdog.pause()

    def on_end(self, _: event.Event) -> None:
        self.watchdog.resume()


@dataclass
class _Bench:
    """The values within reach of one task."""

    parcels: dict[str, Parcel]
    code: UserCode
    live: Sequence[Any]
    watchdog: Watchdog
    deadline: float
    opened: dict[str, Any] = field(default_factory=dict)
    made: dict[str, list[tuple[range, pa.Table]]] = field(default_factory=dict)
    incomplete: set[str] = field(default_factory=set)
    """The stages of which this task has not made every item that it was given."""

    def can_do(self, place: int, job: Compute | Load) -> bool:
        if place and time.monotonic() > self.deadline:
            return False
        if isinstance(job, Load):
            return job.key not in self.incomplete
        return all(key in self.parcels for key in job.inputs)

    def do(self, place: int, job: Compute | Load) -> Result:
        result = Result()
        try:
            self.watchdog.begin(place, job.items.start, math.inf)
            if isinstance(job, Load):
                self._load(job, result)
            else:
                with ExitStack() as stack:
                    if job.call.own:
                        stack.enter_context(chdir(current_folder()))
                        stack.enter_context(self.code.watch.watching())
                    if job.call.batched:
                        self._compute_batch(place, job, result, may_share=True)
                    else:
                        self._compute_value(job, result)
        except BaseException as error:
            result = Result()
            self._note(result, 0, error)
            result.failures = dict.fromkeys(job.items, result.failures[0])
        finally:
            self.watchdog.end()
        return result

    def _load(self, job: Load, result: Result) -> None:
        if job.batched:
            parts = [(span, rows_in(payload, span)) for span, payload in job.stored]
            parts = sorted(parts + self.made.get(job.key, []), key=lambda part: part[0].start)
            value = join(rows for _, rows in parts).combine_chunks()
        else:
            value = decode_value(job.stored[0][1], self.code.sources)
        self.parcels[job.key] = pack(value, self.live)
        self.opened.pop(job.key, None)

    def _compute_value(self, job: Compute, result: Result) -> None:
        arguments, started = self._arguments(job.call, may_share=False).of(0), clock.now()
        if job.call.own:
            seed_global_generators(job.seed)
        value = job.call.function(**arguments)
        ended = clock.now()
        seconds = ended.cpu - started.cpu
        sample = {"": fingerprint(value)[:16]} if job.call.own else None
        piece = Piece(job.key, 0, 1, seconds, sample)
        result.pieces.append(piece)
        if job.table_shelf:
            rows = numbered({0: as_rows(value)})
            piece.sample = piece.sample and _sample(rows)
            result.pieces.append(replace(piece, shelf=job.table_shelf, payload=encode_table(rows)))
        if job.is_read:
            outline, arrays = pack(value, self.live)
            # The user's function may fill the same buffer again.
            parcel = outline, [each.copy() for each in arrays] if job.call.own else arrays
            self.parcels[job.key] = parcel
            if seconds >= WORTH_STORING_SECONDS and (job.kept or size_of(parcel) <= _SMALL_BYTES):
                # What cannot be stored without pickle is made again instead.
                with suppress(TypeError, ValueError, pa.ArrowException):
                    piece.payload = encode_value(value, self.code.sources)
        if isinstance(value, Graph):
            result.links = value.link_count
            piece.graph = [value.node_count, value.link_count, int(value.directed)]
        result.seconds_per_item = ended.wall - started.wall

    def _compute_batch(self, place: int, job: Compute, result: Result, *, may_share: bool) -> None:
        call, watchdog = job.call, self.watchdog
        arguments = self._arguments(call, may_share=may_share and len(job.items) > 1)
        # One of ours that wraps the user's function seeds it by itself.
        unseeded = call.own and not is_ours(getattr(call.function, "__module__", ""))
        rows: dict[int, Any] = {}
        size, folder = 0, str(current_folder()) if call.own else None
        started = after_first = clock.now()
        for item in job.items:
            try:
                given = arguments.of(item)
                watchdog.begin(place, item, job.limit)
                if unseeded:
                    seed_global_generators(derive_seed(job.seed, item))
                rows[item] = as_rows(call.function(item, **given))
                watchdog.end()
                size += bytes_in(rows[item])
            except BaseException as error:
                watchdog.end()
                rows.pop(item, None)
                self._note(result, item, error, job.limit)
            if folder:
                # The user's code may have left it.
                os.chdir(folder)
            if item == job.items.start:
                if arguments.are_spoilt():
                    break
                after_first = clock.now()
            if time.monotonic() > self.deadline or size > _PIECE_BYTES:
                result.unreached = range(item + 1, job.items.stop)
                break
        if arguments.are_spoilt():
            result.failures, result.unreached = {}, range(0)
            self._compute_batch(place, job, result, may_share=False)
            return
        ended, reached = clock.now(), job.items[: len(job.items) - len(result.unreached)]
        # The first item pays for imports, so it is not typical.
        since, count = (after_first, len(reached) - 1) if len(reached) > 1 else (started, 1)
        result.seconds_per_item = (ended.wall - since.wall) / count
        for succeeded, group in itertools.groupby(reached, rows.__contains__):
            if succeeded:
                run = {item: rows.pop(item) for item in list(group)}
                cpu = (ended.cpu - started.cpu) * len(run) / len(reached)
                result.pieces.append(self._piece(job, run, cpu))

    def _piece(self, job: Compute, rows: dict[int, Any], seconds: float) -> Piece:
        span, table = range(min(rows), max(rows) + 1), numbered(rows)
        if job.is_read:
            self.made.setdefault(job.key, []).append((span, table))
        sample = _sample(of_items(table, span[:1])) if job.call.own else None
        return Piece(job.key, span.start, span.stop, seconds, sample, payload=encode_table(table))

    def _arguments(self, call: Call, *, may_share: bool) -> "_Arguments":
        by_item = {}

        def resolve(wanted: Input) -> Any:
            if wanted.key not in self.opened:
                self.opened[wanted.key] = unpack(self.parcels[wanted.key], self.live)
            value = self.opened[wanted.key]
            if wanted.rows == "item":
                by_item[wanted.key] = value
                return wanted
            return _first_items(value, wanted.rows) if isinstance(wanted.rows, int) else value

        shared = substitute(call.arguments, Input, resolve)
        copies = {x: Copies(shared[x], may_share=may_share) for x in shared} if call.own else {}
        return _Arguments(shared, copies, by_item)

    def _note(
        self, result: Result, item: int, error: BaseException, limit: float = math.inf
    ) -> None:
        # numba wraps what a signal raises while a kernel is handing back its result.
        while isinstance(error, SystemError) and error.__cause__:
            error = error.__cause__
        # Ray turns SIGTERM into a SystemExit with this mark, and the task must then run elsewhere.
        if isinstance(error, KeyboardInterrupt) or hasattr(error, "ray_terminate_msg"):
            raise error
        self.watchdog.first_error = self.watchdog.first_error or error
        failure = failure_from(error, traced=len(result.failures) < _TRACEBACKS_A_JOB)
        timed_out = isinstance(error, OutOfTime)
        result.failures[item] = out_of_time(limit, failure.details) if timed_out else failure
        result.lacks_a_file |= isinstance(error, OSError | ImportError | InputError)


@dataclass(frozen=True)
class _Arguments:
    shared: dict[str, Any]
    copies: dict[str, Copies]
    """For the user's code, which may change what it is given."""
    by_item: dict[str, pa.Table]
    """The `for_each` stages of which an item gets its own rows."""

    def of(self, item: int) -> dict[str, Any]:
        given = {name: each.next() for name, each in self.copies.items()} or self.shared
        return substitute(given, Input, partial(self._rows, item)) if self.by_item else given

    def are_spoilt(self) -> bool:
        return any(each.is_spoilt() for each in self.copies.values())

    def _rows(self, item: int, wanted: Input) -> dict[str, Any]:
        rows = of_items(self.by_item[wanted.key], range(item, item + 1))
        names = [name for name in rows.column_names if name != ITEM]
        return {name: read_only(rows[name].to_numpy()) for name in names if rows.num_rows}


def _first_items(table: pa.Table, count: int) -> Any:
    rows = of_items(table, range(count)).to_pandas()
    return rows.drop(columns=ITEM) if "item" in rows else rows.rename(columns={ITEM: "item"})


def _sample(rows: pa.Table) -> dict[str, str]:
    """A digest of each column."""
    digests = {}
    for name in rows.column_names:
        values = rows[name].to_pylist()
        if name != ITEM and any(each is not None for each in values):
            digests[name] = hashlib.sha256(repr(values).encode()).hexdigest()[:16]
    return digests
