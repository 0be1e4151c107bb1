"""The driver's loop: pack what is ready into tasks, and give each item an outcome.

The agenda says which work is ready, and the pace how much of it fills a task. A task is a batch of
one step's items, or several small steps together with those that follow them. When a task ends,
each of its items has exactly one of these outcomes:

    stored     it succeeded, and its rows or its value are in the store
    failed     it raised, ran out of time or crashed, and the store has its `Failure`
    again      it was not reached, or was lost through no fault of its own, and is unsent once more

When a process dies, its logbook names the item that it was running. Only that item is suspected.
If Python saw the cause, a fatal signal or the time limit, the item has failed. A silent death is
most often for lack of memory, so the item is tried again with fewer others beside it.
"""

import itertools
import logging
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from runner.execution.agenda import Agenda, Batch, Purpose, Work
from runner.execution.backend import Backend, Cause, Loss, Task
from runner.execution.pace import Pace
from runner.execution.progress import Progress
from runner.execution.watchdog import Entry
from runner.execution.work import Compute, Load, Order, Receipt, Result
from runner.failure import Failure, crashed, out_of_time
from runner.planning.plan import Step
from runner.storage.editions import Editions
from runner.storage.store import Piece, Store
from tasks.support.files import is_ours
from tasks.support.input_file import input_digest

MOST_DEATHS, MOST_LOSSES = 4, 12
# A task hands back what it has not reached after this many times its planned length.
OVERRUN = 1.5
# An item is slow after this long, and this many times its fellows' time; or with none to go by.
SLOW_SECONDS, _SLOW_FACTOR, _SLOW_ALONE_SECONDS = 5.0, 20, 60.0
# Below this, more cores would gain less than waiting for them costs.
_WORTH_CORES_SECONDS = 3.0
# What any job costs beside its function.
_JOB_SECONDS, _LOAD_SECONDS_A_BYTE = 3e-4, 5e-9
_numbers = itertools.count()

Part = tuple[Work, Batch]


@dataclass
class _Sent:
    turn: int
    sources: list[int]
    parts: dict[int, Part]
    """By the place of its job, what the task still answers for."""


class Scheduler:
    def __init__(
        self,
        store: Store,
        editions: Editions,
        backend: Backend,
        progress: Progress | None = None,
        batch_size: int | None = None,
    ) -> None:
        self._store, self._editions, self._backend = store, editions, backend
        self._progress, self._batch_size = progress, batch_size
        self.pace = progress.pace if progress else Pace()
        self.agenda = Agenda(store, self.pace, backend.release, lambda: 2 * backend.cores())
        self.repeated: dict[tuple[Step, int], Piece] = {}
        """What each repeated item gave this time."""
        self.first_failure: Failure | None = None
        self._sent: dict[int, _Sent] = {}
        self._at_home: set[Step] = set()
        self._silent_deaths: Counter[Step] = Counter()
        self._scales: dict[Step, float] = {}
        self._remarks: set[str] = set()

    def run(self, *, fail_fast: bool = False) -> Iterator[set[Step]]:
        """Do what the agenda wants. After each wait, yield the steps of which items have ended.

        The caller may then want more.
        """
        while not (fail_fast and self.first_failure):
            work = self.agenda.next_ready()
            if work and self._backend.has_room() and not self._would_crowd(work):
                seconds = self.pace.task_seconds(self._backend.cores())
                self._send(self._fill(work, seconds, fuse=not fail_fast), seconds)
                continue
            if self._sent:
                self._wait()
            elif not self.agenda.moved:
                return
            moved, self.agenda.moved = self.agenda.moved, set()
            yield moved

    def finish(self) -> None:
        for _ in self.run():
            pass

    def _wait(self) -> None:
        self._backend.foresee(self.pace.cores_wanted())
        for number, outcome in self._backend.finished():
            self._end(number, outcome)
        slow = [self._relieve(x) for x in self._backend.lingering() if self._is_slow(x)]
        if self._progress:
            self._progress.refresh(slow)

    # Making a task.

    def _would_crowd(self, work: Work) -> bool:
        """While much is held, a later case waits for the earlier ones to let go."""
        if self.agenda.held_bytes <= self._backend.room_for_values() or work.step.batched:
            return False
        return any(sent.turn < work.step.turn for sent in self._sent.values())

    def _fill(self, first: Work, room: float, *, fuse: bool) -> list[Part]:
        """About `room` seconds of work."""
        parts = [self._take(first, room)]
        whole: set[Work] = set()
        followers: list[Work] = []
        while fuse and not self._goes_alone(*parts[-1]):
            work, batch = parts[-1]
            room -= self._seconds(work, batch)
            if self._is_whole(work, parts):
                whole.add(work)
                ready = (x for x in work.dependants if whole.issuperset(x.awaited.values()))
                followers += reversed(list(ready))
            # A follower that does not fit is left for later tasks, and another case may still fit.
            while followers and not self._fits(followers[-1], room):
                followers.pop()
            following = followers.pop() if followers else self.agenda.next_ready()
            if not (following and self._fits(following, room)):
                break
            parts.append(self._take(following, room))
        return parts

    def _take(self, work: Work, room: float) -> Part:
        """An item of a kind that has not been timed fills a task."""
        each = self.pace.measured_seconds(work.step) or math.inf
        return work, self.agenda.take(work, self._batch_size or max(int(room / each), 1))

    def _fits(self, work: Work, room: float) -> bool:
        if not work.unsent or self._goes_alone(work, work.unsent[0]):
            return False
        return self._seconds(work, work.unsent[0]) <= room

    def _goes_alone(self, work: Work, batch: Batch) -> bool:
        suspect = batch.deaths or batch.losses or self._silent_deaths[work.step] > 1
        return bool(self._batch_size or suspect or self._needs_home(work))

    def _is_whole(self, work: Work, parts: list[Part]) -> bool:
        """Whether this task makes all of it, so that its readers can follow in the same task."""
        if work.unsent or len(work.running) > 1:
            return False
        if not (work.purpose is Purpose.LOAD and work.step.batched):
            return True
        coming = sum(len(batch.items) for other, batch in parts if other in work.awaited.values())
        missing = self._store.count_missing(work.step.key, work.step.items)
        return missing <= coming and len(parts[-1][1].items) == work.step.items

    def _seconds(self, work: Work, batch: Batch) -> float:
        if work.purpose is Purpose.LOAD:
            size = sum(piece.size for piece in self._store.pieces(work.step.key))
            return _JOB_SECONDS + _LOAD_SECONDS_A_BYTE * size
        return _JOB_SECONDS + len(batch.items) * (self.pace.measured_seconds(work.step) or math.inf)

    def _send(self, parts: list[Part], seconds: float) -> None:
        agenda, (first, batch) = self.agenda, parts[0]
        inside = {work for work, _ in parts}
        wanted = {work.step.key for work in inside if agenda.is_needed(work.step, inside)}
        reads = {source for work in inside for source in work.reads if source not in work.awaited}
        limit = math.inf if self._batch_size else OVERRUN * seconds
        task = Task(
            next(_numbers),
            first.step.turn,
            Order([self._job(*part) for part in parts], wanted, limit, self._threads(first)),
            sorted({agenda.held[source].task for source in reads}),
            max(self._memory(work) for work in inside),
            self._cores_to_reserve(first, batch),
            self._needs_home(first),
        )
        agenda.use([task.number, *task.sources])
        self._sent[task.number] = _Sent(task.case, task.sources, dict(enumerate(parts)))
        self._backend.submit(task)

    def _job(self, work: Work, batch: Batch) -> Compute | Load:
        step = work.step
        if work.purpose is Purpose.LOAD:
            cover = list(self._store.cover(step.key, len(batch.items) if step.batched else 1))
            stored = [(part, self._store.read(piece)) for part, piece in cover]
            return Load(step.key, step.batched, batch.items, stored)
        return Compute(
            step.key,
            step.call,
            batch.items,
            [source.key for source in step.inputs],
            step.shelf if step.shelf != step.key else None,
            is_read=work.purpose is Purpose.COMPUTE and self.agenda.is_needed(step),
            kept=step.stage.kept,
            seed=int(step.identity.recipe[:15], 16),
            limit=step.timeout,
        )

    def _needs_home(self, work: Work) -> bool:
        reads_files = bool(work.step.identity.files) or work.step in self._at_home
        return reads_files and work.purpose is not Purpose.LOAD

    def _cores_to_reserve(self, work: Work, batch: Batch) -> int:
        """Cores stand in for the memory that goes with them. A last attempt has a whole machine."""
        most = max(self._backend.most_threads(), 1)
        last = batch.deaths == MOST_DEATHS - 1
        return most if last else min(2 ** min(self._silent_deaths[work.step] // 2, 16), most)

    def _threads(self, work: Work) -> int:
        """The cores are shared among the stages that can use several."""
        stage = work.step.stage
        if work.purpose is Purpose.LOAD or stage.seconds < _WORTH_CORES_SECONDS:
            return 1
        share = self._backend.cores() // max(self.agenda.parallel, 1)
        return max(min(share, stage.cores, self._backend.most_threads()), 1)

    def _memory(self, work: Work) -> float:
        if work.purpose is Purpose.LOAD:
            return 0.0
        # The user's own figure stands as it is.
        ours = is_ours(getattr(work.step.call.function, "__module__", ""))
        return work.step.stage.memory * (self._scale(work.step) if ours else 1)

    def _scale(self, step: Step) -> float:
        """The real size of the graphs that a step stands on, over the size that was assumed."""
        known = [self._scales[source] for source in step.inputs if source in self._scales]
        return self._scales.get(step) or max(known, default=1.0)

    # Ending a task.

    def _end(self, number: int, outcome: Receipt | Loss) -> None:
        sent = self._sent.pop(number)
        if isinstance(outcome, Loss):
            self._lose(sent, outcome)
        elif self._lacked_files(outcome):
            for work, batch in sent.parts.values():
                self._at_home.update([work.step] if work.step.call.own else [])
                self.agenda.end(work, batch, [batch])
        else:
            for remark in outcome.remarks:
                self._remark(remark)
            self._editions.record(outcome.read, outcome.written)
            for place, (work, batch) in sent.parts.items():
                self._receive(number, work, batch, outcome.results[place])
        if isinstance(outcome, Loss) and outcome.cause is Cause.INPUTS:
            self.agenda.forget(sent.sources)
        for work, _ in sent.parts.values():
            self.agenda.settle(work)
        self.agenda.let_go([number, *sent.sources])

    def _lacked_files(self, receipt: Receipt) -> bool:
        """Whether the user's code wanted a file that its copy of the campaign's folder lacks."""
        if not receipt.from_copy:
            return False
        lacking = any(result.lacks_a_file for result in receipt.results)
        if not lacking and self._editions.agrees_with(receipt.read):
            return False
        self._remark(
            "Some of your code may need a file that the other nodes lack, so it runs on this one. "
            "To send a file to every node, name it under 'inputs'."
        )
        return True

    def _receive(self, number: int, work: Work, batch: Batch, result: Result) -> None:
        step = work.step
        for path, planned in () if work.purpose is Purpose.LOAD else step.identity.files.items():
            if input_digest(path) != planned:
                changed = Failure(f"{path.name} changed during the run. Run again.")
                result = Result(failures=dict.fromkeys(batch.items, changed))
        for piece in result.pieces:
            if work.purpose is Purpose.REPEAT:
                self.repeated[step, piece.start] = piece
            elif step.batched or self._is_news(piece):
                self._store.save(piece)
        if result.seconds_per_item is not None:
            self.pace.record(step, result.seconds_per_item)
        if result.links and step.stage.links:
            self._scales[step] = result.links / step.stage.links
        elif any(source in self._scales for source in step.inputs):
            self._scales[step] = self._scale(step)
        unreached = _common(batch.items, result.unreached)
        self.agenda.end(work, batch, [replace(batch, items=unreached)])
        for item in sorted(result.failures.keys() & batch.items) if result.failures else ():
            self._fail(work, item, result.failures[item])
        if result.size is not None and not result.failures:
            self.agenda.hold(number, step, result.size, len(batch.items))

    def _is_news(self, piece: Piece) -> bool:
        """A value that is made again adds nothing, unless it is stored this time."""
        if piece.payload is None:
            return not self._store.pieces(piece.shelf)
        return bool(self._store.missing(piece.shelf, 1))

    def _lose(self, sent: _Sent, loss: Loss) -> None:
        entry = loss.entry
        for place, (work, batch) in sent.parts.items():
            if entry and entry.job == place and entry.item in batch.items:
                self._suspect(work, batch, entry, loss)
                continue
            if loss.cause is Cause.PROCESS and not entry:
                self._silent_deaths[work.step] += len(sent.parts) == 1 and batch.losses > 0
            losses = batch.losses + (not entry)
            if len(sent.parts) == 1 and (loss.cause is Cause.NO_FIT or losses >= MOST_LOSSES):
                # With no item to blame, the rest of the step would fare no better.
                self.agenda.end(work, batch)
                self._fail(work, batch.items.start, loss.failure)
                self.agenda.abandon(work)
            else:
                self.agenda.end(work, batch, [replace(batch, losses=losses)])

    def _suspect(self, work: Work, batch: Batch, entry: Entry, loss: Loss) -> None:
        before, suspect, after = _split(work, batch, entry.item)
        suspect = replace(suspect, deaths=suspect.deaths + 1)
        if entry.last_words.startswith("Timeout"):
            failure = out_of_time(work.step.timeout, entry.last_words)
        elif entry.last_words:
            failure = crashed(entry.last_words)
        elif suspect.deaths < MOST_DEATHS:
            self._silent_deaths[work.step] += 1
            self.agenda.end(work, batch, [before, suspect, after])
            return
        else:
            # It died even alone, so the others need not make room.
            self._silent_deaths[work.step] -= MOST_DEATHS - 1
            failure = loss.failure
        self.agenda.end(work, batch, [before, after])
        self._fail(work, entry.item, failure)

    def _fail(self, work: Work, item: int, failure: Failure) -> None:
        self.first_failure = self.first_failure or failure
        if work.purpose is not Purpose.REPEAT:
            self._store.save_failure(work.step.key, item, failure)
            if self._progress:
                self._progress.failed(work.step, item, failure)
        if not work.has_trials:
            self.agenda.abandon(work)

    # An item that takes far longer than its fellows.

    def _is_slow(self, entry: Entry) -> bool:
        part = self._sent[entry.task].parts.get(entry.job) if entry.task in self._sent else None
        if part is None or not part[0].has_trials or entry.item not in part[1].items:
            return False
        usual = self.pace.measured_seconds(part[0].step)
        slow = _SLOW_ALONE_SECONDS if usual is None else max(_SLOW_FACTOR * usual, SLOW_SECONDS)
        return entry.seconds > slow

    def _relieve(self, entry: Entry) -> tuple[Step, int, float]:
        """Give the rest of a slow item's task to other workers, since it may never end."""
        sent = self._sent[entry.task]
        slow, batch = sent.parts.pop(entry.job)
        before, alone, after = _split(slow, batch, entry.item)
        self.agenda.end(slow, batch, [alone, before, after])
        others, sent.parts = sent.parts.values(), {entry.job: (slow, self.agenda.take(slow, 1))}
        for work, batch in others:
            self.agenda.end(work, batch, [batch])
        for work, _ in others:
            self.agenda.settle(work)
        return slow.step, entry.item, entry.seconds

    def _remark(self, remark: str) -> None:
        if remark not in self._remarks:
            self._remarks.add(remark)
            logging.getLogger("geodesica").warning("%s", remark)


def _split(work: Work, batch: Batch, item: int) -> tuple[Batch, Batch, Batch]:
    """What comes before an item, the item, and what comes after it."""
    if not work.has_trials:
        return Batch(range(0)), batch, Batch(range(0))
    before, after = range(batch.items.start, item), range(item + 1, batch.items.stop)
    return Batch(before), replace(batch, items=range(item, item + 1)), Batch(after)


def _common(first: range, second: range) -> range:
    return range(max(first.start, second.start), min(first.stop, second.stop))
