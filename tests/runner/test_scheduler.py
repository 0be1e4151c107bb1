"""The scheduler against a backend that fails, stalls, loses and interrupts at random."""

import random
from contextlib import nullcontext, suppress

import pytest

import geodesica
from runner.execution.agenda import Agenda
from runner.execution.backend import Cause, Loss, SerialBackend
from runner.execution.scheduler import Scheduler
from runner.execution.watchdog import Entry
from runner.failure import Failure

OVERRIDES = {"items": 25, "scale": [1, 2, 3], "replicates": 2}
LOST = Failure("lost", kind="crash")


class Unreliable(SerialBackend):
    """Three tasks run at once and end in any order, or in one of `mishaps`."""

    def __init__(self, code, chance, mishaps):
        super().__init__(code)
        self.chance, self.mishaps, self.waiting = chance, mishaps, []

    def has_room(self):
        return len(self.waiting) < 3

    def submit(self, task):
        self.waiting.append(task)

    def lingering(self):
        stalls = self.waiting and self.chance.random() < 0.1
        return [self.somewhere_in(self.chance.choice(self.waiting), "")] if stalls else []

    def somewhere_in(self, task, last_words):
        place = self.chance.randrange(len(task.order.jobs))
        item = self.chance.choice(task.order.jobs[place].items)
        return Entry(task.number, place, item, 1e6, last_words)

    def finished(self):
        task = self.waiting.pop(self.chance.randrange(len(self.waiting)))
        if self.mishaps and self.chance.random() < 0.2:
            mishap = self.mishaps.pop()
            if mishap == "Ctrl-C":
                raise KeyboardInterrupt
            if mishap == "node":
                self._values.clear()
                return [(task.number, Loss(Cause.PROCESS, LOST))]
            return [(task.number, Loss(Cause.PROCESS, LOST, self.somewhere_in(task, mishap)))]
        if any(number not in self._values for number in task.sources):
            return [(task.number, Loss(Cause.INPUTS, LOST))]
        super().submit(task)
        return super().finished()


@pytest.fixture
def unreliable(monkeypatch):
    """Runs meet the given mishaps, and the agenda's invariants are checked after every task."""
    end, made = Scheduler._end, []

    def end_and_check(self, *arguments):
        end(self, *arguments)
        Agenda.check(self.agenda)

    def prepare(chance, mishaps):
        def backend_for(plan, **_):
            made.append(Unreliable(plan.campaign.code, chance, mishaps))
            return nullcontext(made[-1])

        monkeypatch.setattr("runner.run.backend_for", backend_for)
        return made

    monkeypatch.setattr(Scheduler, "_end", end_and_check)
    return prepare


@pytest.mark.usefixtures("no_figures")
@pytest.mark.parametrize("seed", range(6))
def test_whatever_happens_the_tables_end_as_if_undisturbed(desk, unreliable, seed):
    desk.run(out=desk.root / "calm", overrides=OVERRIDES)
    chance = random.Random(seed)
    mishaps = ["node", "node", "", "", "Ctrl-C", "Fatal Python error: Aborted", "Timeout"]
    chance.shuffle(mishaps)
    made = unreliable(chance, mishaps)
    order = desk.order(f"fail {chance.choice(['place', 'pick-7', 'measure-20', 'total'])}")
    for _ in range(20):
        with suppress(KeyboardInterrupt, geodesica.IncompleteError):
            desk.run(overrides=OVERRIDES, batch_size=chance.choice([None, None, 4]))
            break
        order.unlink(missing_ok=True)
    assert desk.tables() == desk.tables(desk.root / "calm")
    assert made[-1]._values == {}


@pytest.mark.usefixtures("no_figures")
def test_items_that_die_for_lack_of_memory_come_to_run_one_after_the_other(desk, monkeypatch):
    class Crowded(Unreliable):
        def cores(self):
            return 2

        def finished(self):
            task = self.waiting[0]
            job = task.order.jobs[0]
            if "measure" not in str(job) or task.reserved_cores == 2:
                self.waiting.pop(0)
                SerialBackend.submit(self, task)
                return SerialBackend.finished(self)
            deaths.append(entry := Entry(task.number, 0, job.items.start, 0, ""))
            return [(self.waiting.pop(0).number, Loss(Cause.PROCESS, LOST, entry))]

    deaths = []
    monkeypatch.setattr(
        "runner.run.backend_for",
        lambda plan, **_: nullcontext(Crowded(plan.campaign.code, random.Random(0), [])),
    )
    assert len(desk.run(overrides={"items": 60, "scale": 1}, batch_size=3)["heights"]) == 60
    assert 2 <= len(deaths) <= 4
