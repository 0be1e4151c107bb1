from unittest.mock import Mock

from runner.execution.progress import Progress


def share_after(timings, capsys):
    """Of two steps of 100 one-second items, one is done and the other just begun."""
    done, begun = (Mock(**{"stage.seconds": 1.0}) for _ in range(2))
    with Progress("x", {done: [range(100)], begun: [range(100)]}) as progress:
        progress.advance(done, 100)
        for seconds in timings:
            progress.measured(begun, seconds)
    return capsys.readouterr().err.split()[1]


def test_the_first_timing_replaces_the_estimate(capsys):
    assert share_after([], capsys) == "50%"
    assert share_after([3], capsys) == "25%"


def test_one_stalled_batch_does_not_set_the_pace(capsys):
    assert share_after([1] * 99 + [51], capsys) == "40%"
