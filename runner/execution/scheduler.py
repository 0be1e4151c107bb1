"""The driver's loop: submit what is ready, store what returns, and go on past failures."""

import heapq
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from runner.execution.backend import Backend, Task
from runner.execution.batching import Batcher
from runner.execution.progress import Progress
from runner.execution.shared_values import SharedValues, load_result
from runner.execution.work import Outcome, perform
from runner.failure import Failure
from runner.planning.keys import stamp
from runner.planning.plan import Step
from runner.storage.store import Store

MOST_ATTEMPTS = 4


@dataclass(eq=False)
class _Work:
    """One step's share of this run."""

    step: Step
    order: int
    unsent: deque[range]
    awaited: int = 0
    running: int = 0
    failed: bool = False
    dependants: list["_Work"] = field(default_factory=list)


class Scheduler:
    def __init__(
        self,
        backlog: dict[Step, list[range]],
        store: Store,
        backend: Backend,
        batcher: Batcher,
        progress: Progress,
    ) -> None:
        self._store, self._backend = store, backend
        self._batcher, self._progress = batcher, progress
        self._values = SharedValues(store, backend, backlog)
        self._work = {
            step: _Work(step, order, deque(missing))
            for order, (step, missing) in enumerate(backlog.items())
        }
        self._ready: list[tuple[int, int, _Work]] = []
        self._running = 0
        self._failures = 0
        for work in self._work.values():
            store.clear_failure(work.step.key)
            for source in filter(self._work.__contains__, work.step.inputs):
                work.awaited += 1
                self._work[source].dependants.append(work)
            if not work.awaited:
                self._make_ready(work)

    def run(self, *, fail_fast: bool = False) -> None:
        while self._ready or self._running:
            if fail_fast and self._failures:
                return
            if self._ready and self._backend.has_room():
                self._start(self._next_task())
                continue
            for task, outcome in self._backend.finished():
                self._values.give_back(task.step)
                self._end(task, outcome)
            self._progress.refresh()

    def _make_ready(self, work: _Work) -> None:
        # Cases go in order, so few graphs are held at once. Whole stages start some cases early,
        # so that batches fill the other cores while the last embedding finishes.
        lead = 0 if work.step.batched else 2 * self._backend.cores()
        heapq.heappush(self._ready, (work.step.turn - lead, work.order, work))

    def _next_task(self) -> Task:
        work = self._ready[0][2]
        span, size = work.unsent.popleft(), self._batcher.size(work.step)
        if len(span) > size:
            work.unsent.appendleft(span[size:])
        elif not work.unsent:
            heapq.heappop(self._ready)
        return Task(work.step, span[:size], self._batcher.most_seconds)

    def _start(self, task: Task) -> None:
        step = task.step
        self._work[step].running += 1
        self._running += 1
        if step.identity.files:
            self._end(task, self._read_files(task))
        else:
            self._backend.submit(task, self._values.borrow(step))

    def _read_files(self, task: Task) -> Outcome:
        """Run a task here, since only the driver has the input files."""
        step = task.step
        inputs = {source.key: load_result(self._store, source) for source in step.inputs}
        outcome = perform(step.call, task.items, inputs, task.seconds)
        for path, planned in step.identity.files.items():
            if stamp(path) != planned:
                return Outcome(failure=Failure(f"{path.name} changed during the run. Run again."))
        return outcome

    def _end(self, task: Task, outcome: Outcome) -> None:
        step, work = task.step, self._work[task.step]
        work.running -= 1
        self._running -= 1
        if outcome.lost and task.attempt < MOST_ATTEMPTS:
            self._start(replace(task, attempt=task.attempt + 1))
            return
        for span, payload in outcome.pieces:
            self._store.save(step.key, span, payload)
        if outcome.seconds_per_item is not None:
            self._batcher.record(step, outcome.seconds_per_item)
            self._progress.measured(step, outcome.seconds_per_item)
        self._progress.advance(step, len(task.items) - len(outcome.unreached))
        if outcome.unreached:
            if not work.unsent:
                self._make_ready(work)
            work.unsent.appendleft(outcome.unreached)
        if outcome.failure:
            self._fail(work, outcome.failure, whole=outcome.seconds_per_item is None)
        if not work.running and not work.unsent:
            self._close(work)

    def _fail(self, work: _Work, failure: Failure, *, whole: bool) -> None:
        """Record a step's first failure. If a whole task failed, the step's others would too."""
        if not work.failed:
            work.failed = True
            self._failures += 1
            self._store.save_failure(work.step.key, failure)
            self._progress.failed(work.step, failure)
        if whole and work.unsent:
            self._ready = [entry for entry in self._ready if entry[2] is not work]
            heapq.heapify(self._ready)
            self._skip(work)

    def _skip(self, work: _Work, keep: Iterable[range] = ()) -> None:
        before = sum(map(len, work.unsent))
        work.unsent = deque(keep)
        self._progress.advance(work.step, before - sum(map(len, work.unsent)))

    def _close(self, work: _Work) -> None:
        self._values.retire(work.step)
        absent = self._store.missing(work.step.key, work.step.items)
        for dependant in work.dependants:
            if absent:
                # An item needs only its own rows of a batched input; anything else needs it whole.
                by_item = work.step.batched and dependant.step.batched
                self._skip(dependant, list(_without(dependant.unsent, absent)) if by_item else ())
            dependant.awaited -= 1
            if dependant.awaited:
                continue
            if dependant.unsent:
                self._make_ready(dependant)
            else:
                self._close(dependant)


def _without(spans: Iterable[range], holes: list[range]) -> Iterator[range]:
    """The parts of ascending spans that lie outside ascending holes."""
    for span in spans:
        start = span.start
        for hole in [*holes, range(span.stop, span.stop)]:
            if part := range(start, min(hole.start, span.stop)):
                yield part
            start = max(start, hole.stop)
