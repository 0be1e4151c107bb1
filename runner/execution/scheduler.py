"""The driver's loop: pack what is ready into tasks, store their rows, and go on past failures."""

import itertools
import logging
import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from runner.execution.agenda import Agenda, Work
from runner.execution.backend import Backend, Loss, Task
from runner.execution.pace import JOB_SECONDS, OVERRUN, Pace
from runner.execution.work import Compute, Load, Order, Receipt, Result
from runner.failure import Failure
from runner.planning.plan import Step
from runner.storage.editions import Editions
from runner.storage.store import Piece, Store
from tasks.support.files import content_digest
from tasks.support.project import is_ours

MOST_ATTEMPTS = 4
# Below this, more cores would gain less than waiting for them costs.
_WORTH_CORES_SECONDS = 3.0
_LOAD_SECONDS_A_BYTE = 5e-9
_numbers = itertools.count()


@dataclass(frozen=True)
class _Sent:
    task: Task
    parts: list[tuple[Work, range]]


class Scheduler:
    def __init__(
        self,
        store: Store,
        editions: Editions,
        backend: Backend,
        pace: Pace,
        on_failure: Callable[[Step, Failure], None] = lambda *_: None,
    ) -> None:
        self._store, self._editions, self._backend = store, editions, backend
        self._pace, self._on_failure = pace, on_failure
        self.agenda = Agenda(store, pace, backend.release, lambda: 2 * backend.cores())
        self.probed: dict[tuple[Step, int], Piece] = {}
        """What each probed item gave this time."""
        self._sent: dict[int, _Sent] = {}
        self._scales: dict[Step, float] = {}
        self._remarks: set[str] = set()
        self._failures = 0

    def run(self, *, fail_fast: bool = False, on_wake: Callable[[], None] = lambda: None) -> None:
        while (work := self.agenda.next_ready()) or self._sent:
            if fail_fast and self._failures:
                return
            if work and self._backend.has_room() and not self._would_crowd(work):
                seconds = self._pace.task_seconds(self._backend.cores())
                self._send(self._fill(work, seconds, fuse=not fail_fast), seconds)
                continue
            for number, outcome in self._backend.finished():
                self._end(self._sent.pop(number), outcome)
            on_wake()

    def _would_crowd(self, work: Work) -> bool:
        """While much is held, a later case waits for the earlier ones to let go."""
        if self.agenda.held_bytes <= self._backend.room_for_values() or work.step.batched:
            return False
        return any(sent.parts[0][0].step.turn < work.step.turn for sent in self._sent.values())

    def _fill(self, first: Work, room: float, *, fuse: bool) -> list[tuple[Work, range]]:
        """About `room` seconds of work: a batch, or small stages with those that follow them."""
        parts: list[tuple[Work, range]] = []
        finishing: set[Work] = set()
        following: list[Work] = []
        work: Work | None = first
        while work and not (parts and _goes_alone(work)):
            span, each = work.unsent[0], self._item_seconds(work)
            size = (work.step.batched and self._pace.batch_size) or max(int(room / each), 1)
            if parts and (len(span) > size or len(span) * each > room):
                if work.awaited:
                    # It is left for later tasks, and other cases may still fit.
                    work = following.pop() if following else self.agenda.next_ready()
                    continue
                break
            work.unsent.popleft()
            if len(span) > size:
                work.unsent.appendleft(span[size:])
            work.running += 1
            parts.append((work, span[:size]))
            room -= len(span[:size]) * each + JOB_SECONDS
            if room <= 0 or not fuse or _goes_alone(work) or self._pace.batch_size or work.unsent:
                break
            if work.running == 1 and not self._has_gaps(work, parts):
                finishing.add(work)
                followers = (x for x in work.dependants if x.unsent and x.awaited <= finishing)
                following += reversed([x for x in followers if not _goes_alone(x)])
            work = following.pop() if following else self.agenda.next_ready()
        return parts

    def _has_gaps(self, work: Work, parts: list[tuple[Work, range]]) -> bool:
        """Whether it loads rows of which some have failed, so that not every reader can follow."""
        if not (work.loads and work.step.batched):
            return False
        coming = sum(len(span) for other, span in parts if other in work.awaited)
        return self._store.count_missing(work.step.key, work.step.items) > coming

    def _item_seconds(self, work: Work) -> float:
        if not work.loads:
            return self._pace.item_seconds(work.step)
        return JOB_SECONDS + _LOAD_SECONDS_A_BYTE * sum(
            x.size for x in self._store.pieces(work.step.key)
        )

    def _send(self, parts: list[tuple[Work, range]], seconds: float) -> None:
        inside, held = {work for work, _ in parts}, self.agenda.held
        jobs = [self._job(work, span) for work, span in parts]
        wanted = {
            work.step.key
            for work in inside
            if any(x not in inside or x.unsent for x in self.agenda.readers.get(work.step, ()))
        }
        first = parts[0][0]
        limit = math.inf if self._pace.batch_size else OVERRUN * seconds
        order = Order(jobs, wanted, limit, self._threads(first))
        task = Task(
            next(_numbers),
            first.step.turn,
            order,
            sorted({held[source] for work in inside for source in work.reads if source in held}),
            max(self._memory(work) for work in inside),
            first.at_home,
        )
        self._backend.submit(task)
        # Without the stored bytes that it carried.
        self._sent[task.number] = _Sent(replace(task, order=replace(order, jobs=[])), parts)

    def _job(self, work: Work, span: range) -> Compute | Load:
        step = work.step
        if work.loads:
            cover = list(self._store.cover(step.key, step.items))
            stored = [(part, self._store.read(piece)) for part, piece in cover]
            return Load(step.key, step.batched, stored, [step.key] * bool(work.awaited))
        return Compute(
            step.key,
            step.call,
            span,
            [source.key for source in step.inputs],
            step.shelf if step.shelf != step.key else None,
            is_read=bool(self.agenda.readers.get(step)) and not work.is_probe,
            kept=step.stage.kept,
            seed=int(step.identity.recipe[:15], 16),
        )

    def _threads(self, work: Work) -> int:
        """The cores are shared among the stages that can use several."""
        if (
            work.loads
            or work.step.stage.cores == 1
            or work.step.stage.seconds < _WORTH_CORES_SECONDS
        ):
            return 1
        share = self._backend.cores() // max(self.agenda.parallel, 1)
        return max(min(share, work.step.stage.cores, self._backend.most_threads()), 1)

    def _memory(self, work: Work) -> float:
        # The user's own figure stands as it is.
        scale = (
            self._scale(work.step)
            if is_ours(getattr(work.step.call.function, "__module__", ""))
            else 1
        )
        return 0.0 if work.loads else work.step.stage.memory * scale

    def _scale(self, step: Step) -> float:
        """The real size of the graphs that a step stands on, over the size that was assumed."""
        if step in self._scales:
            return self._scales[step]
        known = [self._scales[source] for source in step.inputs if source in self._scales]
        return max(known, default=1.0)

    def _end(self, sent: _Sent, outcome: Receipt | Loss) -> None:
        sizes: dict[Step, int] = {}
        for work, _ in sent.parts:
            work.running -= 1
        if isinstance(outcome, Loss):
            self._lose(sent, outcome)
        elif self._needs_home(outcome):
            for work, span in sent.parts:
                work.unsent.appendleft(span)
                work.at_home |= work.step.call.own and not work.loads
        else:
            self._take_notes(outcome)
            for (work, span), result in zip(sent.parts, outcome.results, strict=True):
                self._take(work, span, result)
                if result.size is not None and not work.failed:
                    sizes[work.step] = result.size
        self.agenda.hold(sent.task.number, sizes)
        if isinstance(outcome, Loss) and outcome.of_inputs:
            self.agenda.forget(sent.task.sources)
        for work, _ in sent.parts:
            self.agenda.settle(work)

    def _needs_home(self, receipt: Receipt) -> bool:
        """Whether the user's code wanted a file that its copy of the campaign's folder lacks."""
        if not receipt.from_copy:
            return False
        lacking = any(result.lacks_a_file for result in receipt.results)
        if not lacking and self._editions.agrees_with(receipt.read):
            return False
        self._remark(
            "Some of your code may need a file that the other nodes lack, so it runs on this one. "
            "Files beside the campaign file are sent to every node."
        )
        return True

    def _take_notes(self, receipt: Receipt) -> None:
        for remark in receipt.remarks:
            self._remark(remark)
        if self._editions.in_use:
            self._editions.record(receipt.read, receipt.written)

    def _take(self, work: Work, span: range, result: Result) -> None:
        step = work.step
        if result.unreached:
            work.unsent.appendleft(result.unreached)
        for path, planned in () if work.loads else step.identity.files.items():
            if not path.is_file() or content_digest(path) != planned:
                result = Result(failure=Failure(f"{path.name} changed during the run. Run again."))
        for piece in result.pieces:
            if work.is_probe:
                self.probed.setdefault((step, piece.start), piece)
            elif step.batched or self._is_news(piece):
                self._store.save(piece)
        if not work.loads:
            self._pace.advance(step, len(span) - len(result.unreached))
            if result.seconds_per_item is not None:
                self._pace.record(step, result.seconds_per_item)
        if result.links and step.stage.links:
            self._scales[step] = result.links / step.stage.links
        elif any(source in self._scales for source in step.inputs):
            self._scales[step] = self._scale(step)
        work.succeeded = not (result.failure or result.unreached)
        if result.failure:
            self._fail(work, result.failure, whole=result.seconds_per_item is None)

    def _is_news(self, piece: Piece) -> bool:
        """A value that is made again adds nothing, unless it is stored this time."""
        if piece.payload is None:
            return not self._store.pieces(piece.shelf)
        return bool(self._store.missing(piece.shelf, 1))

    def _lose(self, sent: _Sent, loss: Loss) -> None:
        for work, span in sent.parts:
            # Lost inputs are not this work's doing, so they count for less.
            work.attempts[span.start] += 1 if loss.of_inputs else MOST_ATTEMPTS
            hopeless = loss.final or work.attempts[span.start] >= MOST_ATTEMPTS**2
            work.unsent.appendleft(span)
            work.alone |= hopeless or not loss.of_inputs
            if hopeless and len(sent.parts) == 1:
                self._fail(work, loss.failure, whole=True)

    def _fail(self, work: Work, failure: Failure, *, whole: bool) -> None:
        """Record a step's first failure. If a whole task failed, the step's others would too."""
        if not work.failed and not work.is_probe:
            self._failures += 1
            self._store.save_failure(work.step.key, 0, failure)
            self._on_failure(work.step, failure)
        work.failed = True
        if whole:
            self.agenda.skip(work)

    def _remark(self, remark: str) -> None:
        if remark not in self._remarks:
            self._remarks.add(remark)
            logging.getLogger("geodesica").warning("%s", remark)


def _goes_alone(work: Work) -> bool:
    return work.alone or work.at_home
