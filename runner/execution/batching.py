"""Batch sizes that aim at a second of work, learnt from the batches so far."""

import math

from runner.planning.backlog import estimated_seconds
from runner.planning.plan import Step

BATCH_SECONDS = 1.0
# An estimate can be far off, as for a user's own method, and an interruption loses a batch.
MOST_BATCH_SECONDS = 3.0
# Until a kind of stage has been timed, its estimate is only a guess.
_FIRST_BATCH_SHARE = 0.2
_MOST_ITEMS = 20_000


class Batcher:
    def __init__(self, fixed_size: int | None = None) -> None:
        self._fixed_size = fixed_size
        self.most_seconds = math.inf if fixed_size else MOST_BATCH_SECONDS
        self._seconds: dict[Step, float] = {}
        self._slowness: dict[str, float] = {}

    def size(self, step: Step) -> int:
        if self._fixed_size:
            return self._fixed_size
        slowness = self._slowness.get(step.identity.name, 1 / _FIRST_BATCH_SHARE)
        seconds = self._seconds.get(step, slowness * estimated_seconds(step))
        return max(round(BATCH_SECONDS / max(seconds, BATCH_SECONDS / _MOST_ITEMS)), 1)

    def record(self, step: Step, seconds_per_item: float) -> None:
        self._seconds[step] = seconds_per_item
        self._slowness[step.identity.name] = seconds_per_item / estimated_seconds(step)
