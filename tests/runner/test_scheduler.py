"""The scheduler against a backend that loses tasks and values at random."""

import random

import pytest

from runner.execution.backend import Loss, SerialBackend
from runner.failure import Failure

OVERRIDES = {"items": 25, "scale": [1, 2, 3], "replicates": 2}


class Unreliable(SerialBackend):
    """Three tasks run at once and end in any order. Now and then all values are lost."""

    def __init__(self, code, seed):
        super().__init__(code)
        self.random, self.waiting, self.losses = random.Random(seed), [], 3

    def has_room(self):
        return len(self.waiting) < 3

    def submit(self, task):
        self.waiting.append(task)

    def finished(self):
        task = self.waiting.pop(self.random.randrange(len(self.waiting)))
        if self.losses and self.random.random() < 0.2:
            self.losses -= 1
            if self.random.random() < 0.7:
                self._values.clear()
            return [(task.number, Loss(Failure("lost")))]
        if any(number not in self._values for number in task.sources):
            return [(task.number, Loss(Failure("inputs lost"), of_inputs=True))]
        super().submit(task)
        return super().finished()


@pytest.mark.parametrize("batch_size", [None, 4])
def test_tables_are_equal_whatever_is_lost_and_no_value_is_left_held(desk, monkeypatch, batch_size):
    monkeypatch.setattr("runner.run.write_report", lambda *_: None)
    desk.run(out=desk.root / "calm", overrides=OVERRIDES)
    for seed in range(6):
        made = []
        monkeypatch.setattr(
            "runner.run.SerialBackend",
            lambda code, seed=seed, made=made: made.append(Unreliable(code, seed)) or made[0],
        )
        desk.run(out=desk.root / str(seed), overrides=OVERRIDES, batch_size=batch_size)
        assert desk.tables(desk.root / str(seed)) == desk.tables(desk.root / "calm")
        assert made[0]._values == {}
