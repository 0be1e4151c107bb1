"""From raw scores to probabilities, through the ranks that they have among all unlinked pairs.

A rehearsal's graph is thinner than the real one, so its scores are lower. Ranks carry over.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

_FIRST_RANK, _RANK_GROWTH = 20, 2
_LEAST_SLOPE, _PRIOR_WEIGHT = 0.1, 1.0


class Sample(NamedTuple):
    """Drawn pairs: their raw scores, and how many unlinked pairs each stands for."""

    scores: np.ndarray
    weights: np.ndarray

    def scores_at(self, ranks: np.ndarray) -> np.ndarray:
        order = np.argsort(-self.scores)
        ahead = np.cumsum(self.weights[order]) - self.weights[order] / 2
        return np.interp(ranks, ahead, self.scores[order])


@dataclass(frozen=True, eq=False)
class Calibration:
    """A rising line through these points, with the slope 1 beyond them."""

    raw: np.ndarray
    calibrated: np.ndarray

    def log_odds(self, scores: np.ndarray) -> np.ndarray:
        return scores + np.interp(scores, self.raw, self.calibrated - self.raw)


AS_IT_IS = Calibration(np.zeros(1), np.zeros(1))


def calibrate(hidden: Sample, rehearsed: Sample, real: Sample, lacking: float) -> Calibration:
    """`rehearsed` and `real` are unlinked pairs, scored on the rehearsals' graphs and on the whole.

    `hidden` has the links that the rehearsals hid, with the weights that they would have had as
    unlinked pairs. No score may come from trees that have seen its pair.
    """
    steps = np.log(max(real.weights.sum() / _FIRST_RANK, 1)) // np.log(_RANK_GROWTH)
    ranks = _FIRST_RANK * _RANK_GROWTH ** np.arange(steps, -1, -1)
    before, after = rehearsed.scores_at(ranks), real.scores_at(ranks)
    distinct = np.append((np.diff(before) > 0) & (np.diff(after) > 0), True)
    before, after = before[distinct], after[distinct]

    scores, weights = map(np.concatenate, zip(hidden, rehearsed, strict=True))
    is_hidden = np.arange(len(scores)) < len(hidden.scores)
    # The odds that a row is a hidden link, if its pair is sure to be a missing one.
    offset = np.log(weights * len(hidden.scores) / lacking)
    design = _stretches(scores, before)

    def loss(change: np.ndarray) -> tuple[float, np.ndarray]:
        line = scores + design @ change
        odds = log_expit(line) + offset
        value = np.logaddexp(0, odds).sum() - odds[is_hidden].sum()
        slope = ((expit(odds) - is_hidden) * expit(-line)) @ design
        return value + _PRIOR_WEIGHT * (change @ change) / 2, slope + _PRIOR_WEIGHT * change

    bounds = [(None, None), *[(_LEAST_SLOPE - 1, None)] * (len(before) - 1)]
    change = minimize(loss, np.zeros(len(before)), jac=True, bounds=bounds).x
    return Calibration(after, before + _stretches(before, before) @ change)


def _stretches(scores: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """A column of ones, and how far each score has come between each knot and the next."""
    covered = np.clip(scores[:, None] - knots[:-1], 0, np.diff(knots))
    return np.column_stack([np.ones(len(scores)), covered])
