"""Keeping the scheduler fed while a plan grows, and writing each experiment's tables as it ends."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

from runner.designs.course import Course, Question
from runner.execution.scheduler import Scheduler
from runner.planning.backlog import backlog, with_inputs
from runner.planning.plan import Section, Step
from runner.storage.store import Store
from tasks.support.files import current_folder

# Items that take this long are worth running ahead of a decision, on cores that would idle.
_WORTH_RUNNING_AHEAD_SECONDS = 0.2
_LEAST_SECONDS_BETWEEN_RECORDS = 3.0


@dataclass(eq=False)
class _Wait:
    then: Callable[[], None]
    items: dict[Step, int] = field(default_factory=dict)
    """How many of each step's first items must end."""


class Conductor:
    def __init__(
        self,
        course: Course,
        store: Store,
        scheduler: Scheduler,
        cores: Callable[[], int],
        publish: Callable[[list[str]], None],
    ) -> None:
        """`publish` records the plan as it stands, and writes the tables of these experiments."""
        self._course, self._store, self._scheduler = course, store, scheduler
        self._agenda, self._cores, self._publish = scheduler.agenda, cores, publish
        self._waits: dict[Step, list[_Wait]] = defaultdict(list)
        self._due: list[_Wait] = []
        self._pins: dict[Question, list[Step]] = {}
        self._ended: list[str] = []

    def run(self, *, fail_fast: bool) -> None:
        plan = self._course.plan
        for question in self._course.open_questions():
            self._pin(question)
        self._want(plan.steps.values())
        for question in self._course.open_questions():
            self._await_decision(question)
        for name, tables in plan.tables.items():
            if name not in self._course.questions:
                sections = (each for own in tables.values() for each in own)
                self._wait_for(sections, partial(self._ended.append, name))
        started = recorded = time.monotonic()
        for moved in self._scheduler.run(fail_fast=fail_fast):
            # Relative paths, and workers that are yet to start, need it to exist.
            current_folder()
            self._note(moved)
            now = time.monotonic()
            pause = max(_LEAST_SECONDS_BETWEEN_RECORDS, (now - started) / 10)
            # What ends last is written once the workers have been let go.
            if self._waits and (self._ended or (self._course.has_grown and now - recorded > pause)):
                self._publish(self._ended.copy())
                self._ended.clear()
                recorded = now

    def _want(self, steps: Iterable[Step]) -> None:
        for step, items in backlog(steps, self._store).items():
            self._agenda.want(step, items)

    def _wait_for(self, sections: Iterable[Section], then: Callable[[], None]) -> None:
        wait = _Wait(then)
        for section in sections:
            if self._agenda.is_pending(section.step, section.items):
                wait.items[section.step] = max(section.items, wait.items.get(section.step, 0))
        for step in wait.items:
            self._waits[step].append(wait)
        if not wait.items:
            self._due.append(wait)

    def _note(self, moved: set[Step]) -> None:
        for step in moved & self._waits.keys():
            for wait in self._waits.pop(step):
                if self._agenda.is_pending(step, wait.items[step]):
                    self._waits[step].append(wait)
                    continue
                del wait.items[step]
                if not wait.items:
                    self._due.append(wait)
        while self._due:
            self._due.pop(0).then()

    def _await_decision(self, question: Question) -> None:
        steps = [section.step for _, section in question.sections]
        spare = (self._cores() - 1) // len(self._pins) // len(question.cases)
        slowest = max(self._scheduler.pace.measured_seconds(step) or 0 for step in steps)
        if spare and slowest > _WORTH_RUNNING_AHEAD_SECONDS:
            steps += self._course.run_ahead(question, spare)
        self._want(with_inputs(steps))
        sections = (section for _, section in question.sections)
        self._wait_for(sections, partial(self._decide, question))

    def _decide(self, question: Question) -> None:
        self._course.decide(question)
        self._pin(question)
        name = question.experiment.name
        if question.findings is None:
            self._await_decision(question)
        elif all(each.findings for each in self._course.questions[name]):
            self._ended.append(name)

    def _pin(self, question: Question) -> None:
        """Hold a question's graphs and fits from one decision to the next, and no longer."""
        before = self._pins.pop(question, [])
        if question.findings is None:
            waiting = (
                x for _, x in question.sections if self._store.missing(x.step.shelf, x.items)
            )
            trials = (step for step in with_inputs(x.step for x in waiting) if step.batched)
            self._pins[question] = [x for step in trials for x in step.inputs if not x.batched]
            self._agenda.pin(self._pins[question])
        self._agenda.unpin(before)
