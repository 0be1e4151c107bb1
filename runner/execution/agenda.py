"""What remains to be done in a run, what it waits for, and which values are at hand.

Policy: a value that is needed and not at hand is loaded if it is stored, and else made again from
its seed. That is all there is to resuming, and to recovering from a lost process or machine.

A `Work` is one step's share of the run. Its items lie in batches, each either unsent or running,
and `settle` derives its state from them:

    WAITING   some batches are unsent, and an input is not at hand
    READY     some batches are unsent, and every input is at hand
    SENT      no batch is unsent, and some are running
    DONE      no batch is left, whether its items succeeded, failed or had to be left out

A lost batch takes a work from SENT back to READY, and a lost value from READY back to WAITING.
DONE is final: whatever is needed of that step later is a new work.

For example, let `trials` read `graph`. Both are wanted, so `graph` is READY and `trials` WAITING.
Once the task with `graph` ends, its value is held, `graph` is DONE and `trials` READY. When the
last batch of `trials` ends, nothing reads the value any more, and it is released.

`check` asserts the invariants, and the tests call it after every task.
"""

import heapq
import itertools
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum

from runner.execution.pace import Pace
from runner.planning.plan import Step
from runner.storage.store import Store

State = Enum("State", "WAITING READY SENT DONE")
# To REPEAT is to compute without storing, for a comparison or a debugger.
Purpose = Enum("Purpose", "COMPUTE LOAD REPEAT")

_LONG_SECONDS = 0.3


@dataclass(frozen=True, eq=False)
class Batch:
    items: range
    deaths: int = 0
    """How often a process died while it ran this very item."""
    losses: int = 0
    """How often it was in a task that was lost with no item to blame."""


@dataclass(eq=False)
class Work:
    step: Step
    purpose: Purpose
    unsent: deque[Batch] = field(default_factory=deque)
    running: set[Batch] = field(default_factory=set)
    state: State = State.WAITING
    awaited: dict[Step, "Work"] = field(default_factory=dict)
    """For each input that is not at hand, the work that will give it."""
    dependants: list["Work"] = field(default_factory=list)

    @property
    def reads(self) -> list[Step]:
        return [] if self.purpose is Purpose.LOAD else self.step.inputs

    @property
    def has_trials(self) -> bool:
        """Whether its items succeed and fail one by one. Otherwise it gives one value."""
        return self.step.batched and self.purpose is not Purpose.LOAD


@dataclass(frozen=True)
class Value:
    """A step's result, which stays with the task that made it."""

    task: int
    size: int
    items: int
    absent: list[range]
    """The items of a `for_each` that it lacks, since they failed."""


class Agenda:
    def __init__(
        self, store: Store, pace: Pace, release: Callable[[int], None], lead: Callable[[], int]
    ) -> None:
        """`release` lets go of a task's values. Long stages start `lead` cases early."""
        self._store, self._pace, self._release, self._lead = store, pace, release, lead
        self.held: dict[Step, Value] = {}
        self.held_bytes = 0
        self.readers: dict[Step, set[Work]] = defaultdict(set)
        self.parallel = 0
        """The unfinished works that could use several cores."""
        self.moved: set[Step] = set()
        """The steps of which some items have ended since this was last cleared."""
        self._computing: dict[Step, Work] = {}
        self._loading: dict[Step, Work] = {}
        self._asked: dict[Step, int] = {}
        self._unobtainable: set[Step] = set()
        self._pinned: Counter[Step] = Counter()
        self._uses: Counter[int] = Counter()
        """By task, its values that are held and the running tasks that read them."""
        self._ready: list[tuple[int, int, Work]] = []
        self._serial = itertools.count()

    def want(self, step: Step, items: Iterable[range]) -> None:
        """Compute these items, which ascend. None is asked for twice, even if it has failed."""
        if step not in self._asked:
            self._store.forget_failures(step.key)
        asked = self._asked.setdefault(step, 0)
        if new := [span for each in items if (span := range(max(each.start, asked), each.stop))]:
            self._asked[step] = new[-1].stop
            self._compute(step, new)

    def repeat(self, step: Step, item: int) -> None:
        self._add(self._open(step, Purpose.REPEAT), [range(item, item + 1)])

    def is_pending(self, step: Step, items: int) -> bool:
        """Whether any of the step's first `items` items is still to end."""
        work = self._computing.get(step)
        batches = itertools.chain(work.unsent, work.running) if work else ()
        return any(batch.items.start < items for batch in batches)

    def is_needed(self, step: Step, apart_from: set[Work] | None = None) -> bool:
        """Whether its value will be read, by others than these once their batches have ended."""
        readers = self.readers.get(step, ())
        return self._pinned[step] > 0 or any(
            each.unsent or each not in (apart_from or ()) for each in readers
        )

    def pin(self, steps: Iterable[Step]) -> None:
        """Hold these values, once they are made, for work that may yet be wanted."""
        self._pinned.update(steps)

    def unpin(self, steps: Iterable[Step]) -> None:
        for step in steps:
            self._pinned[step] -= 1
            self._drop_unneeded(step)

    def next_ready(self) -> Work | None:
        while self._ready and self._ready[0][2].state is not State.READY:
            heapq.heappop(self._ready)
        return self._ready[0][2] if self._ready else None

    def take(self, work: Work, most: int) -> Batch:
        """Mark the work's next batch as running, cut to `most` items."""
        batch = work.unsent.popleft()
        if work.has_trials and len(batch.items) > most:
            work.unsent.appendleft(replace(batch, items=batch.items[most:]))
            batch = replace(batch, items=batch.items[:most])
        work.running.add(batch)
        self.settle(work)
        return batch

    def end(self, work: Work, batch: Batch, again: Iterable[Batch] = ()) -> None:
        """A running batch has ended, and parts of it may have to run `again`. Settle afterwards."""
        again = [each for each in again if each.items]
        work.running.remove(batch)
        work.unsent.extendleft(reversed(again))
        self._count_ended(work, len(batch.items) - sum(len(each.items) for each in again))

    def abandon(self, work: Work) -> None:
        """Leave out what is unsent, and with it the work that needs the value."""
        self._count_ended(work, sum(len(batch.items) for batch in work.unsent))
        work.unsent.clear()
        if not work.has_trials and work.purpose is not Purpose.REPEAT:
            self._unobtainable.add(work.step)

    def hold(self, task: int, step: Step, size: int, items: int) -> None:
        earlier = self.held.get(step)
        if not self.is_needed(step) or (earlier and earlier.items >= items):
            return
        if earlier:
            self._drop(step)
        absent = self._store.missing(step.key, items) if step.batched else []
        self.held[step] = Value(task, size, items, absent)
        self.held_bytes += size
        self.use([task])

    def use(self, tasks: Iterable[int]) -> None:
        """Keep these tasks' values until `let_go` has been called as often."""
        self._uses.update(tasks)

    def let_go(self, tasks: Iterable[int]) -> None:
        for task in tasks:
            self._uses[task] -= 1
            if not self._uses[task]:
                del self._uses[task]
                self._release(task)

    def forget(self, tasks: Iterable[int]) -> None:
        """The values of these tasks are lost, so those that are still needed are made again."""
        gone = set(tasks)
        lost = [step for step, value in self.held.items() if value.task in gone]
        for step in lost:
            self._drop(step)
        for reader in [reader for step in lost for reader in self.readers[step]]:
            self.settle(reader)

    def settle(self, work: Work) -> None:
        """Bring the work's state up to date, and then that of all that waited for it."""
        unsettled = [work]
        while unsettled:
            if (work := unsettled.pop()).state is State.DONE:
                continue
            for source in work.reads:
                if work.unsent and source not in work.awaited:
                    self._provide(work, source)
            before, work.state = work.state, _state_of(work)
            if work.state is State.READY and before is not State.READY:
                heapq.heappush(self._ready, (self._turn(work), next(self._serial), work))
            elif work.state is State.DONE:
                self._close(work)
                unsettled += reversed(work.dependants)

    def check(self) -> None:
        """Assert what holds whenever the scheduler waits."""
        queued = {work for *_, work in self._ready}
        readers = itertools.chain.from_iterable(self.readers.values())
        for work in {*self._computing.values(), *self._loading.values(), *readers}:
            assert work.state is _state_of(work) is not State.DONE, "a state follows the batches"
            assert all(x.state is not State.DONE for x in work.awaited.values()), "no wait is idle"
            if work.state is State.READY:
                assert work in queued, "ready work is in the queue"
                assert all(source in self.held for source in work.reads), "its inputs are at hand"
            spans = sorted((x.items.start, x.items.stop) for x in (*work.unsent, *work.running))
            assert all(a[1] <= b[0] for a, b in itertools.pairwise(spans)), "no item is there twice"
        assert all(map(self.is_needed, self.held)), "only what will be read is held"
        assert all(x.task in self._uses for x in self.held.values()), "no held value is released"

    def _open(self, step: Step, purpose: Purpose) -> Work:
        work = Work(step, purpose)
        self.parallel += _could_use_cores(work)
        for source in work.reads:
            self.readers[source].add(work)
        return work

    def _add(self, work: Work, items: list[range]) -> None:
        work.unsent.extend(map(Batch, items))
        if work.purpose is not Purpose.LOAD:
            self._pace.expect(work.step, sum(map(len, items)))
        self.settle(work)

    def _compute(self, step: Step, items: list[range]) -> None:
        if step not in self._computing:
            self._computing[step] = self._open(step, Purpose.COMPUTE)
        elif not step.batched:
            return
        self._add(self._computing[step], items)

    def _provide(self, reader: Work, step: Step) -> None:
        """See that the reader has this input, waits for it, or does without."""
        value = self.held.get(step)
        if value and value.items < step.items:
            value = None
        if value is None and (provider := self._provider(step)):
            _await(reader, provider)
        elif value is None or _lacks_rows(reader, step, value):
            self.abandon(reader)
        elif value.absent and reader.has_trials:
            # An item needs only its own rows of a `for_each`.
            before = sum(len(batch.items) for batch in reader.unsent)
            reader.unsent = deque(_without(reader.unsent, value.absent))
            self._count_ended(reader, before - sum(len(batch.items) for batch in reader.unsent))

    def _provider(self, step: Step) -> Work | None:
        """The work that gives the step's value, which is begun if there is none yet."""
        if step in self._unobtainable:
            return None
        if not step.batched and (step in self._computing or self._store.missing(step.key, 1)):
            self._compute(step, [range(1)])
            return self._computing.get(step)
        # If the step has grown since its loading began, the reader will ask again afterwards.
        if step not in self._loading:
            loading = self._loading[step] = self._open(step, Purpose.LOAD)
            if step in self._computing:
                _await(loading, self._computing[step])
            self._add(loading, [range(step.items)])
        return self._loading[step]

    def _count_ended(self, work: Work, items: int) -> None:
        if work.purpose is not Purpose.LOAD:
            self._pace.advance(work.step, items)
            self.moved.add(work.step)

    def _turn(self, work: Work) -> int:
        step = work.step
        if step.fills_table:
            # Rows are made as soon as their inputs exist, which can then be let go.
            return max((source.turn for source in step.inputs), default=step.turn)
        # A long stage starts early, so that batches fill the other cores while the last one ends.
        if not step.batched and self._pace.likely_seconds(step) > _LONG_SECONDS:
            return step.turn - self._lead()
        return step.turn

    def _close(self, work: Work) -> None:
        if work.purpose is Purpose.COMPUTE:
            del self._computing[work.step]
        elif work.purpose is Purpose.LOAD:
            del self._loading[work.step]
        self.parallel -= _could_use_cores(work)
        for source in work.reads:
            self.readers[source].discard(work)
            self._drop_unneeded(source)
        for dependant in work.dependants:
            del dependant.awaited[work.step]

    def _drop_unneeded(self, step: Step) -> None:
        if step in self.held and not self.is_needed(step):
            self._drop(step)

    def _drop(self, step: Step) -> None:
        value = self.held.pop(step)
        self.held_bytes -= value.size
        self.let_go([value.task])


def _state_of(work: Work) -> State:
    if work.unsent:
        return State.WAITING if work.awaited else State.READY
    return State.SENT if work.running else State.DONE


def _lacks_rows(reader: Work, step: Step, value: Value) -> bool:
    """Whether it reads a `for_each` as one table, of which an item has failed."""
    inputs = reader.step.call.inputs() if value.absent else ()
    counts = (each.rows for each in inputs if each.key == step.key and isinstance(each.rows, int))
    return any(count > value.absent[0].start for count in counts)


def _await(reader: Work, provider: Work) -> None:
    reader.awaited[provider.step] = provider
    provider.dependants.append(reader)


def _could_use_cores(work: Work) -> bool:
    return work.purpose is not Purpose.LOAD and work.step.stage.cores > 1


def _without(batches: Iterable[Batch], holes: list[range]) -> Iterator[Batch]:
    """The parts of batches that lie outside ascending holes."""
    for batch in batches:
        start, stop = batch.items.start, batch.items.stop
        for hole in [*holes, range(stop, stop)]:
            if part := range(start, min(hole.start, stop)):
                yield replace(batch, items=part)
            start = max(start, hole.stop)
