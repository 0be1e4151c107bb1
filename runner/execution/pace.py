"""How long work takes, learnt from the tasks so far, and so how much of it one task gets."""

import math
from collections import Counter

from runner.planning.backlog import estimated_seconds
from runner.planning.plan import Step

TASK_SECONDS = 1.0
# An estimate can be far off, as for a user's own method, and an interruption loses a task.
OVERRUN = 3.0
# The driver spends about two milliseconds on a task, and should be idle half the time.
_CORES_FED_BY_A_SECOND = 200
_SHORTEST_SECONDS, _LONGEST_SECONDS = 0.1, 60.0
# Until a kind of stage has been timed, its estimate is only a guess.
_CAUTION = 5.0
# What any job costs beside its function.
JOB_SECONDS = 3e-4
_FASTEST_ITEM = 2e-5


class Pace:
    def __init__(self, batch_size: int | None = None) -> None:
        self.batch_size = batch_size
        self._own: dict[Step, float] = {}
        self._slowness: dict[str, float] = {}
        self._timings: Counter[str] = Counter()
        # By kind of stage, in estimated seconds.
        self._expected: dict[str, float] = {}
        self._done: dict[str, float] = {}

    def expect(self, step: Step, items: int) -> None:
        kind = step.identity.name
        self._expected[kind] = self._expected.get(kind, 0) + items * estimated_seconds(step)

    def advance(self, step: Step, items: int) -> None:
        kind = step.identity.name
        self._done[kind] = self._done.get(kind, 0) + items * estimated_seconds(step)

    def record(self, step: Step, seconds_per_item: float) -> None:
        """Recent timings count most, yet one stalled task moves the pace little."""
        kind, slowness = step.identity.name, seconds_per_item / estimated_seconds(step)
        self._own[step] = seconds_per_item
        self._timings[kind] += 1
        before = self._slowness.get(kind, slowness)
        # The first timing often includes imports, so the second replaces it.
        weight = 1 / min(self._timings[kind], 100) if self._timings[kind] > 2 else 1
        self._slowness[kind] = before + weight * (slowness - before)

    def item_seconds(self, step: Step) -> float:
        likely = self._slowness.get(step.identity.name, _CAUTION) * estimated_seconds(step)
        return max(self._own.get(step, likely), _FASTEST_ITEM)

    def task_seconds(self, cores: int) -> float:
        """Longer on more cores, so that the driver keeps up; shorter at the end, so none idles."""
        usual = min(max(TASK_SECONDS, cores / _CORES_FED_BY_A_SECOND), _LONGEST_SECONDS)
        left = self._seconds(self._expected) - self._seconds(self._done)
        return min(usual, max(left / (3 * max(cores, 1)), _SHORTEST_SECONDS * math.sqrt(usual)))

    def share_done(self) -> float:
        total = self._seconds(self._expected)
        return min(self._seconds(self._done) / total, 1.0) if total else 1.0

    def _seconds(self, estimates: dict[str, float]) -> float:
        return sum(each * self._slowness.get(kind, 1.0) for kind, each in estimates.items())
