"""What one task does, wherever it runs: call some stages' functions, and account for them."""

import hashlib
import itertools
import sys
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import pyarrow as pa
import scipy.linalg  # noqa: F401 - loads its BLAS now, so that the thread limit reaches it
from threadpoolctl import ThreadpoolController

from runner.failure import Failure, failure_from
from runner.planning.call import Call, Input
from runner.storage.codec import decode_value, encode_table, encode_value
from runner.storage.rows import ITEM, as_rows, join, numbered, of_items, rows_in
from runner.storage.store import Piece
from tasks.graph.graph import Graph
from tasks.protocol.file_watch import State
from tasks.protocol.fingerprint import fingerprint
from tasks.protocol.parcel import Parcel, pack, size_of, unpack
from tasks.protocol.stages import substitute
from tasks.protocol.user_call import seeded_globally
from tasks.protocol.user_code import UserCode
from tasks.support import clock
from tasks.support.arrays import read_only
from tasks.support.errors import InputError, spelling_options
from tasks.support.project import is_ours
from tasks.support.randomness import derive_seed
from tasks.support.threads import limit_threads

# A value is stored only if it took longer to make than this, and is small or marked to be kept.
WORTH_STORING_SECONDS, _SMALL_BYTES = 0.05, 1 << 20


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


@dataclass(frozen=True)
class Load:
    """Make a stored value readable; or the rows of a `for_each`, with those made in this task."""

    key: str
    batched: bool
    stored: list[tuple[range, Any]]
    inputs: list[str]
    """Its own key, if an earlier job of this task makes some of the rows."""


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
    unreached: range = range(0)
    pieces: list[Piece] = field(default_factory=list)
    failure: Failure | None = None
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
    order: Order, held: Mapping[str, Parcel], code: UserCode, live: Sequence[Any] = ()
) -> tuple[Receipt, dict[str, Parcel]]:
    """Do the jobs in order. A failure stops only the jobs that need its result."""
    bench = _Bench(dict(held), code, live)
    deadline = clock.now().wall + order.seconds
    results: list[Result] = []
    needed = set(order.wanted)
    with (
        limit_threads(order.threads),
        _native_threads(len(sys.modules)).limit(limits=1),
        spelling_options("campaign"),
    ):
        for job in order.jobs:
            late = bool(results) and clock.now().wall > deadline
            at_hand = bench.whole if isinstance(job, Load) else bench.parcels
            if late or not all(key in at_hand for key in job.inputs):
                results.append(Result(job.items if isinstance(job, Compute) else range(1)))
            else:
                results.append(bench.do(job, order.seconds))
            if results[-1].unreached and isinstance(job, Compute):
                needed.update(job.inputs)
    values = {}
    for job, result in zip(order.jobs, results, strict=True):
        if job.key in needed and job.key in bench.parcels and not _is_batch(job):
            values[job.key] = bench.parcels[job.key]
            result.size = size_of(values[job.key])
    return Receipt(results, dict(code.watch.read), set(code.watch.written)), values


@lru_cache(1)
def _native_threads(modules_loaded: int) -> ThreadpoolController:
    """Finding the thread pools takes milliseconds, and only an import brings a new one."""
    return ThreadpoolController()


def _is_batch(job: Compute | Load) -> bool:
    return isinstance(job, Compute) and job.call.batched


@dataclass
class _Bench:
    """The values within reach of one task."""

    parcels: dict[str, Parcel]
    code: UserCode
    live: Sequence[Any]
    opened: dict[str, Any] = field(default_factory=dict)
    made: dict[str, list[tuple[range, pa.Table]]] = field(default_factory=dict)
    whole: set[str] = field(default_factory=set)
    """The `for_each` stages of which this task has made every item that it was given."""

    def do(self, job: Compute | Load, seconds: float) -> Result:
        result = Result()
        try:
            if isinstance(job, Load):
                self._load(job, result)
            else:
                with self.code.watch.watching() if job.call.own else nullcontext():
                    if job.call.batched:
                        self._compute_batch(job, seconds, result)
                    else:
                        self._compute_value(job, result)
        except (Exception, SystemExit) as error:
            _note_failure(result, error)
            result.pieces, result.unreached, result.seconds_per_item = [], range(0), None
            self.parcels.pop(job.key, None)
        return result

    def _load(self, job: Load, result: Result) -> None:
        started = clock.now()
        if job.batched:
            parts = [(span, rows_in(payload, span)) for span, payload in job.stored]
            parts = sorted(parts + self.made.get(job.key, []), key=lambda part: part[0].start)
            value = join(rows for _, rows in parts).combine_chunks()
        else:
            value = decode_value(job.stored[0][1], self.code.sources)
        self.parcels[job.key] = pack(value, self.live)
        result.seconds_per_item = clock.now().wall - started.wall

    def _compute_value(self, job: Compute, result: Result) -> None:
        arguments, started = self._arguments(job.call, 0), clock.now()
        with seeded_globally(job.seed) if job.call.own else nullcontext():
            value = job.call.function(**arguments)
        ended = clock.now()
        seconds = ended.cpu - started.cpu
        sample = {"": fingerprint(value)[:16]} if job.call.own else None
        piece = Piece(job.key, 0, 1, seconds, sample)
        result.pieces.append(piece)
        if job.table_shelf:
            rows = numbered({0: as_rows(value)})
            result.pieces.append(Piece(job.table_shelf, 0, 1, seconds, payload=encode_table(rows)))
            piece.sample = piece.sample and _sample(rows)
        if job.is_read:
            parcel = self.parcels[job.key] = pack(value, self.live)
            if seconds >= WORTH_STORING_SECONDS and (job.kept or size_of(parcel) <= _SMALL_BYTES):
                # What cannot be stored without pickle is made again instead.
                with suppress(TypeError, ValueError, pa.ArrowException):
                    piece.payload = encode_value(value, self.code.sources)
        if isinstance(value, Graph):
            result.links = value.link_count
            piece.graph = [value.node_count, value.link_count, int(value.directed)]
        result.seconds_per_item = ended.wall - started.wall

    def _compute_batch(self, job: Compute, seconds: float, result: Result) -> None:
        call, rows, times = job.call, {}, [clock.now()]
        # One of ours that wraps the user's function seeds it by itself.
        unseeded = call.own and not is_ours(getattr(call.function, "__module__", ""))
        by_item: list[Input] = []
        substitute(call.arguments, Input, by_item.append)
        shared = None if any(x.rows == "item" for x in by_item) else self._arguments(call, 0)
        for item in job.items:
            try:
                arguments = self._arguments(call, item) if shared is None else shared
                with seeded_globally(derive_seed(job.seed, item)) if unseeded else nullcontext():
                    rows[item] = as_rows(call.function(item, **arguments))
            except (Exception, SystemExit) as error:
                _note_failure(result, error, f"item {item}: ")
            times.append(clock.now())
            if times[-1].wall - times[1].wall > seconds:
                result.unreached = range(item + 1, job.items.stop)
                break
        for succeeded, group in itertools.groupby(job.items, rows.__contains__):
            if succeeded:
                run = list(group)
                span, table = (
                    range(run[0], run[-1] + 1),
                    numbered({item: rows[item] for item in run}),
                )
                first = span.start - job.items.start
                cpu = times[first + len(span)].cpu - times[first].cpu
                sample = _sample(of_items(table, span[:1])) if call.own else None
                result.pieces.append(
                    Piece(job.key, span.start, span.stop, cpu, sample, payload=encode_table(table))
                )
                self.made.setdefault(job.key, []).append((span, table))
        # The first item pays for imports, so it is not typical.
        typical = times[1:] if len(times) > 2 else times
        result.seconds_per_item = (typical[-1].wall - typical[0].wall) / (len(typical) - 1)
        if len(rows) == len(job.items):
            self.whole.add(job.key)

    def _arguments(self, call: Call, item: int) -> dict[str, Any]:
        def resolve(wanted: Input) -> Any:
            if wanted.key not in self.opened:
                self.opened[wanted.key] = unpack(self.parcels[wanted.key], self.live)
            value = self.opened[wanted.key]
            if wanted.rows is None:
                return value
            if isinstance(wanted.rows, int):
                rows = of_items(value, range(wanted.rows)).to_pandas()
                return (
                    rows.drop(columns=ITEM)
                    if "item" in rows
                    else rows.rename(columns={ITEM: "item"})
                )
            rows = of_items(value, range(item, item + 1))
            names = [name for name in rows.column_names if name != ITEM]
            return {name: read_only(rows[name].to_numpy()) for name in names if rows.num_rows}

        return substitute(call.arguments, Input, resolve)


def _sample(rows: pa.Table) -> dict[str, str]:
    """A digest of each column. Numbers count by value, since a batch may widen their type."""
    digests = {}
    for name in rows.column_names:
        values = [
            float(x) if type(x) is int and abs(x) < 2**53 else x for x in rows[name].to_pylist()
        ]
        if name != ITEM and any(each is not None for each in values):
            digests[name] = hashlib.sha256(repr(values).encode()).hexdigest()[:16]
    return digests


def _note_failure(result: Result, error: BaseException, prefix: str = "") -> None:
    # Ray turns SIGTERM into such a SystemExit. The worker must go, and the task be tried elsewhere.
    if hasattr(error, "ray_terminate_msg"):
        raise error
    result.failure = result.failure or failure_from(error, prefix)
    result.lacks_a_file |= isinstance(error, OSError | ImportError | InputError)
