"""What remains to be done in a run, what each piece of it waits for, and which values exist.

A value that is needed and not at hand is loaded if it is stored, and else made again from its
seed. That is all there is to resuming, and to recovering from a lost actor or node.
"""

import heapq
import itertools
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from runner.execution.pace import Pace
from runner.planning.plan import Step
from runner.storage.store import Store

_LONG_SECONDS = 0.3


@dataclass(eq=False)
class Work:
    """Computing some of a step's items, or loading its stored result."""

    step: Step
    unsent: deque[range]
    loads: bool = False
    is_probe: bool = False
    """Done again only to compare it with what is stored."""
    running: int = 0
    awaited: set["Work"] = field(default_factory=set)
    dependants: list["Work"] = field(default_factory=list)
    queued: bool = False
    closed: bool = False
    failed: bool = False
    succeeded: bool = False
    alone: bool = False
    """A task that held it was lost, so it may be the cause: it shares no task again."""
    at_home: bool = False
    """Whether it needs the files of the driver's machine."""
    attempts: Counter[int] = field(default_factory=Counter)

    @property
    def reads(self) -> list[Step]:
        return [] if self.loads else self.step.inputs


class Agenda:
    def __init__(
        self, store: Store, pace: Pace, release: Callable[[int], None], lead: Callable[[], int]
    ) -> None:
        """`release` lets go of a task's values. Whole stages start `lead` cases early."""
        self._store, self._pace, self._release, self._lead = store, pace, release, lead
        self.held: dict[Step, int] = {}
        """The number of the task that made each value at hand."""
        self.held_bytes = 0
        self.readers: dict[Step, set[Work]] = defaultdict(set)
        self.parallel = 0
        """The unfinished works that could use several cores."""
        self._sizes: dict[Step, int] = {}
        self._values_of: Counter[int] = Counter()
        self._open: dict[tuple[Step, bool], Work] = {}
        self._ready: list[tuple[int, int, Work]] = []
        self._serial = itertools.count()

    def want(self, step: Step, items: list[range]) -> Work:
        if (step, False) not in self._open:
            self._start(Work(step, deque(items)))
        return self._open[step, False]

    def probe(self, step: Step, item: int) -> None:
        self._start(Work(step, deque([range(item, item + 1)]), is_probe=True))

    def next_ready(self) -> Work | None:
        while self._ready:
            if (work := self._ready[0][2]).unsent and not work.awaited:
                return work
            heapq.heappop(self._ready)
            work.queued = False
        return None

    def settle(self, work: Work) -> None:
        """Queue the work if it can go on, or close it if nothing of it is left."""
        waiting = [work]
        while waiting:
            if (work := waiting.pop()).unsent:
                if not (work.awaited or work.queued):
                    work.queued = True
                    heapq.heappush(self._ready, (self._turn(work), next(self._serial), work))
            elif not (work.running or work.closed):
                self._close(work)
                waiting += reversed(work.dependants)

    def skip(self, work: Work, keep: Iterable[range] = ()) -> None:
        before = sum(map(len, work.unsent))
        work.unsent = deque(keep)
        if not work.loads:
            self._pace.advance(work.step, before - sum(map(len, work.unsent)))

    def hold(self, number: int, sizes: dict[Step, int]) -> None:
        """A task has ended, and these of its values are at hand."""
        for step, size in sizes.items():
            if self.readers.get(step) and step not in self.held:
                self.held[step], self._sizes[step] = number, size
                self.held_bytes += size
                self._values_of[number] += 1
        if number not in self._values_of:
            self._release(number)

    def forget(self, numbers: Iterable[int]) -> None:
        """The values of these tasks are lost, so those that are still needed are made again."""
        gone = set(numbers)
        lost = [step for step, number in self.held.items() if number in gone]
        for step in lost:
            self._drop(step)
        for step in lost:
            for reader in self.readers[step]:
                self._await(reader, step)

    def _start(self, work: Work) -> None:
        if not work.is_probe:
            self._open[work.step, work.loads] = work
        if not work.loads:
            self._pace.expect(work.step, sum(map(len, work.unsent)))
            work.at_home = bool(work.step.identity.files)
            self.parallel += work.step.stage.cores > 1
        for source in work.reads:
            self.readers[source].add(work)
            self._await(work, source)
        self.settle(work)

    def _await(self, reader: Work, step: Step) -> None:
        if step not in self.held:
            provider = self._provider(step, complete=not reader.is_probe)
            reader.awaited.add(provider)
            provider.dependants.append(reader)

    def _provider(self, step: Step, *, complete: bool) -> Work:
        if found := self._open.get((step, True)):
            return found
        missing = self._store.missing(step.key, step.items)
        if not step.batched and (missing or (step, False) in self._open):
            return self.want(step, [range(1)])
        loading = Work(step, deque([range(1)]), loads=True)
        if step.batched and missing and complete and not self._store.failures(step.key):
            loading.awaited.add(computing := self.want(step, missing))
            computing.dependants.append(loading)
        self._start(loading)
        return loading

    def _turn(self, work: Work) -> int:
        step = work.step
        if step.fills_table:
            # Rows are made as soon as their inputs exist, which can then be let go.
            return max((source.turn for source in step.inputs), default=step.turn)
        if step.batched:
            return step.turn
        # A long stage starts early, so that batches fill the other cores while the last one ends.
        return step.turn - self._lead() * (self._pace.item_seconds(step) > _LONG_SECONDS)

    def _close(self, work: Work) -> None:
        step, work.closed = work.step, True
        if not work.is_probe:
            del self._open[step, work.loads]
        if not work.loads:
            self.parallel -= step.stage.cores > 1
        for source in work.reads:
            self.readers[source].discard(work)
            if not self.readers[source] and source in self.held:
                self._drop(source)
        absent = self._store.missing(step.key, step.items) if step.batched and work.loads else []
        for dependant in work.dependants:
            dependant.awaited.discard(work)
            if dependant.loads or not dependant.unsent:
                continue
            needs_all = not (dependant.step.batched or dependant.is_probe)
            if step not in self.held and work.succeeded:
                # It came to need the value only after the task had been told not to hand it on.
                self._await(dependant, step)
            elif step not in self.held or (absent and needs_all):
                self.skip(dependant)
            elif absent and dependant.step.batched:
                # An item needs only its own rows of a batched input.
                self.skip(dependant, list(_without(dependant.unsent, absent)))

    def _drop(self, step: Step) -> None:
        number = self.held.pop(step)
        self.held_bytes -= self._sizes.pop(step)
        self._values_of[number] -= 1
        if not self._values_of[number]:
            del self._values_of[number]
            self._release(number)


def _without(spans: Iterable[range], holes: list[range]) -> Iterator[range]:
    """The parts of spans that lie outside ascending holes."""
    for span in spans:
        start = span.start
        for hole in [*holes, range(span.stop, span.stop)]:
            if part := range(start, min(hole.start, span.stop)):
                yield part
            start = max(start, hole.stop)
