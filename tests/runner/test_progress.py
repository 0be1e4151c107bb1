from unittest.mock import Mock

import pytest

from runner.execution.pace import Pace


def step(name):
    return Mock(**{"stage.seconds": 1.0, "identity.name": name})


def share_after(timings):
    """Of two steps of 100 one-second items, one is done and the other just begun."""
    pace, done, begun = Pace(), step("done"), step("begun")
    pace.expect(done, 100)
    pace.expect(begun, 100)
    pace.advance(done, 100)
    for seconds in timings:
        pace.record(begun, seconds)
    return pace.share_done()


def test_the_first_timing_replaces_the_estimate():
    assert (share_after([]), share_after([3])) == (0.5, 0.25)


def test_one_stalled_batch_does_not_set_the_pace():
    assert share_after([1] * 99 + [51]) == pytest.approx(0.4)


def test_tasks_grow_with_the_cluster_and_shrink_at_the_end():
    pace, only = Pace(), step("only")
    pace.expect(only, 10**7)
    assert pace.task_seconds(2) == 1 and (usual := pace.task_seconds(10_000)) >= 10
    assert pace.cores_wanted() > 10_000
    pace.advance(only, 10**7 - 3000)
    assert 1 <= pace.task_seconds(10_000) <= usual / 2 and pace.cores_wanted() == 50
