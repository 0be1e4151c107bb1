"""How long work takes, learnt from the tasks so far, and so how much of it one task gets."""

from collections import defaultdict
from dataclasses import dataclass

from runner.planning.backlog import estimated_seconds
from runner.planning.plan import Step

# An interruption loses the tasks that are running, so on a few cores they stay short.
_USUAL_SECONDS, _SHORTEST_SECONDS, _LONGEST_SECONDS = 1.0, 0.05, 120.0
# With shorter tasks than this for each core that it serves, the driver or a holder would lag.
_DRIVER_SECONDS, _HOLDER_SECONDS = 1.5e-3, 20e-3
CORES_A_HOLDER = 256
_BOOT_SECONDS = 60.0
_FASTEST_ITEM = 2e-5


@dataclass
class _Kind:
    """The steps that call one function."""

    expected: int = 0
    ended: int = 0
    estimated: float = 0.0
    """The stages' own guess for all the expected items, which counts until one is timed."""
    timings: int = 0
    seconds: float = 0.0

    @property
    def item_seconds(self) -> float:
        return self.seconds if self.timings else self.estimated / max(self.expected, 1)


class Pace:
    def __init__(self) -> None:
        self._kinds: dict[str, _Kind] = defaultdict(_Kind)
        self._latest: dict[Step, float] = {}

    def expect(self, step: Step, items: int) -> None:
        kind = self._kinds[step.identity.name]
        kind.expected += items
        kind.estimated += items * estimated_seconds(step)

    def advance(self, step: Step, items: int) -> None:
        self._kinds[step.identity.name].ended += items

    def record(self, step: Step, item_seconds: float) -> None:
        """Recent timings count most, yet one stalled task moves the pace little."""
        kind, self._latest[step] = self._kinds[step.identity.name], item_seconds
        kind.timings += 1
        # The first timing often includes imports, so the second replaces it.
        weight = 1 / min(kind.timings, 100) if kind.timings > 2 else 1
        kind.seconds += weight * (item_seconds - kind.seconds)

    def measured_seconds(self, step: Step) -> float | None:
        """What an item of this step, or else of its kind, has taken."""
        kind = self._kinds[step.identity.name]
        return max(self._latest.get(step, kind.seconds), _FASTEST_ITEM) if kind.timings else None

    def likely_seconds(self, step: Step) -> float:
        return self.measured_seconds(step) or estimated_seconds(step)

    def task_seconds(self, cores: int) -> float:
        """Longer on more cores, so that the driver keeps up; shorter at the end, so none idles."""
        needed = max(cores * _DRIVER_SECONDS, min(cores, CORES_A_HOLDER) * _HOLDER_SECONDS)
        shortest, usual = max(needed / 3, _SHORTEST_SECONDS), max(needed, _USUAL_SECONDS)
        share = self._seconds_left() / (3 * max(cores, 1))
        return min(max(share, shortest), usual, _LONGEST_SECONDS)

    def cores_wanted(self) -> int:
        """As many as would each have work for longer than a machine takes to boot."""
        items = sum(kind.expected - kind.ended for kind in self._kinds.values())
        return min(int(self._seconds_left() / _BOOT_SECONDS), items)

    def share_done(self) -> float:
        total = sum(kind.expected * kind.item_seconds for kind in self._kinds.values())
        done = sum(kind.ended * kind.item_seconds for kind in self._kinds.values())
        return done / total if total else 1.0

    def _seconds_left(self) -> float:
        return sum((x.expected - x.ended) * x.item_seconds for x in self._kinds.values())


def tasks_at_a_time(cores: int) -> int:
    """How many tasks a cluster is sent before the driver hears what has ended meanwhile."""
    return max(cores // 20, 16)
