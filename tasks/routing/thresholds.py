"""Thresholds that hold false alarms on clean paths to a chosen rate, allowing for path length."""

import math
from dataclasses import dataclass

import numpy as np

from tasks.support.errors import InputError

DEFAULT_THRESHOLD = 30.0
"""For want of a baseline: a score that few real paths pass on a CAIDA topology."""

# Attacks lengthen paths, so the same rate at every length would throw evidence away.
_MOST_TIMES_THE_RATE = 3
_EXPECTED_ALARMS_PER_GROUP = 10


@dataclass(frozen=True)
class Thresholds:
    """A path of `shortest[i]` ASes or more, below the next, is suspicious above `levels[i]`."""

    shortest: tuple[int, ...] = (0,)
    levels: tuple[float, ...] = (DEFAULT_THRESHOLD,)

    def at(self, lengths: np.ndarray) -> np.ndarray:
        return np.array(self.levels)[np.searchsorted(self.shortest, lengths, "right") - 1]


def fewest_paths(false_alarms: float) -> int:
    """How many clean paths it takes to tell anything about this rate."""
    if not 0 < false_alarms < 1:
        raise InputError(
            f"The false-alarm rate is a share between 0 and 1, such as 0.01, not {false_alarms:g}."
        )
    return math.ceil(1 / false_alarms) - 1


def calibrate(scores: np.ndarray, lengths: np.ndarray, false_alarms: float) -> Thresholds:
    """One threshold for the overall rate, raised for lengths that would pass three times that.

    It takes at least `fewest_paths` clean paths. Rare lengths are pooled with their neighbours.
    """
    cap = min(_MOST_TIMES_THE_RATE * false_alarms, (1 + false_alarms) / 2)
    enough = _EXPECTED_ALARMS_PER_GROUP / cap
    shortest, held, left = [0], 0, len(lengths)
    for length, count in zip(*np.unique(lengths, return_counts=True), strict=True):
        if held >= enough and left >= enough:
            shortest.append(int(length))
            held = 0
        held, left = held + count, left - count
    groups = np.searchsorted(shortest, lengths, "right") - 1
    floors = np.array([_level(scores[groups == group], cap) for group in range(len(shortest))])
    common = _level(np.where(scores > floors[groups], scores, -np.inf), false_alarms)
    return Thresholds(tuple(shortest), tuple(np.maximum(floors, common).tolist()))


def _level(scores: np.ndarray, false_alarms: float) -> float:
    """The conformal quantile: a new clean path passes it with at most this chance."""
    rank = len(scores) - math.floor((len(scores) + 1) * false_alarms + 1e-9)
    return float(np.sort(scores)[min(rank, len(scores) - 1)])
