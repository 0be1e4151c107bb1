"""From raw scores to probabilities, and from the same scores to the share of links that is missing.

In a rehearsal, the links that were hidden and those that are really missing are alike: each is a
random link that the thinned graph lacks. So if M links are missing, and the scores in some range
hold the share h of the hidden links and U unlinked pairs, each of those pairs is a missing link
with the probability `M h / U`. That cannot exceed 1, so M is at most `U / h`, for every range.

A rehearsal's graph is thinner than the real one, so its scores differ. Ranks carry over.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, gammaincc, log_expit, logit, logsumexp, ndtr

USUAL_SHARE = 0.1
_FIRST_RANK, _RANK_GROWTH, _BINS = 20, 1.5, 80
_LEAST_SLOPE = 0.1
# Penalties on the curve's slope: for differing from 1, and for changing at a knot.
_STEEPNESS_WEIGHT, _SMOOTHNESS_WEIGHT = 0.15, 1.0
# How far above its raw score a rank may lift a pair. Without this limit, the best pair would pass
# for a link even if it looks like none.
_MOST_LIFT = 0.6
# The real graph has more links, and all the trees judge it, so its likely pairs are surer.
_SHARPENING = 1.22
# How far a missing link's raw score in the real graph may fall below its score in a rehearsal.
_LOOKALIKE_MARGIN = 1.2
# The chance that they fall further.
_MARGIN_FAILS = 1e-3
# Each threshold gives a bound. They are compared with this many standard errors added, since the
# least of many noisy bounds would be too low.
_CAUTION = 6.0
# A bound that covers less than this share of the hidden links is seldom met.
_NARROW = 0.058
# The log-odds of the shares that are weighed, and how many of them stand for all.
_SHARES, _WEIGHED = np.arange(-10, 1, 0.025), 15
# A network that is complete is treated as lacking this many links, which keeps the pairs' order.
NONE_LACKING = 0.01


@dataclass(frozen=True, eq=False)
class Sample:
    """The scores of some pairs, and how many pairs each stands for."""

    scores: np.ndarray
    weights: np.ndarray

    @cached_property
    def _best_first(self) -> np.ndarray:
        return np.argsort(-self.scores)

    def scores_at(self, ranks: np.ndarray) -> np.ndarray:
        weights = self.weights[self._best_first]
        return np.interp(ranks, np.cumsum(weights) - weights / 2, self.scores[self._best_first])

    def above(self, thresholds: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
        """The sum of the weights, or of `values`, of the pairs that reach each threshold."""
        sums = np.cumsum((self.weights if values is None else values)[self._best_first])
        reach = np.searchsorted(-self.scores[self._best_first], -thresholds, "right")
        return np.append(0, sums)[reach]

    @property
    def top_weight(self) -> float:
        """How many pairs one of the best stands for."""
        return max(1.0, self.weights[self._best_first[:_FIRST_RANK]].mean())

    @property
    def variances(self) -> np.ndarray:
        """What each adds to the variance of a count, which is at least that of a Poisson count."""
        return self.weights * np.maximum(self.weights, 1)


class Bound(NamedTuple):
    """The most links that can be missing."""

    links: float
    error: float
    """The standard error of its logarithm."""
    covered: float
    """h, the share of the hidden links above the threshold that gives it."""


def most_lacking(hidden: Sample, rehearsed: Sample) -> Bound:
    """The least `U / h` over the pairs above a threshold, allowing for the chance in both."""
    count = len(hidden.scores)
    places = np.unique(np.geomspace(min(5, count), count, 40).round().astype(int))
    thresholds = np.sort(hidden.scores)[-places]
    reaching = hidden.above(thresholds, np.ones(count))
    # One pair is added, since a sample without any does not show that the graph has none.
    pairs = rehearsed.above(thresholds) + rehearsed.top_weight
    variances = rehearsed.above(thresholds, rehearsed.variances) + rehearsed.top_weight**2
    links, errors = pairs * count / reaching, np.sqrt(variances / pairs**2 + 1 / reaching)
    best = np.argmin(links * (1 + _CAUTION * errors / 2) ** 2)
    return Bound(links[best], errors[best], reaching[best] / count)


def plausible_lacking(bound: Bound, hidden: Sample, real: Sample, links: int) -> np.ndarray:
    """Evenly spaced quantiles of the posterior number of missing links, in a graph of `links`.

    The constants were fitted on real and generated networks that lacked 3 to 30% of their links,
    and on complete lattices.
    """
    # The prior: a share near a tenth, or else any share up to about 40%.
    usual, lacking = _SHARES - logit(USUAL_SHARE), links * np.exp(_SHARES)
    any_share = _normal(usual, 1.5) * expit(-(_SHARES + 0.3) / 0.15)
    prior = (0.75 * _normal(usual, 0.08) + 0.25 * any_share) * np.gradient(_SHARES)

    # The bound is met if the best pairs are all missing links, which is likely if it is sharp or
    # covers most hidden links. Otherwise it is too high, by a factor of any size.
    is_met = 1 / (1 + (bound.error / 0.16) ** 4 * (1 - bound.covered))
    is_met /= 1 + (_NARROW / bound.covered) ** 8
    excess = np.log(bound.links / lacking)
    # Even a bound that is met lies a little high, since a few pairs only look like links.
    if_met = _normal(excess - 0.07, np.hypot(bound.error, 0.1))
    if_not = ndtr(excess / bound.error) * np.exp(-np.maximum(excess, 0) / 2) / 2

    # Half of the missing links score like the median hidden link or better, so the real graph must
    # have that many such pairs (a Poisson tail). With hardly any, it is likely to be complete.
    lookalikes = real.above(np.median(hidden.scores, keepdims=True) - _LOOKALIKE_MARGIN)[0]
    has_enough = gammaincc(lookalikes / real.top_weight + 1, lacking / 2 / real.top_weight)
    has_enough += _MARGIN_FAILS
    complete = (0.008 + 0.3 * np.exp(-lookalikes / 10)) * (1 - is_met)

    reached = np.cumsum([complete, *prior * has_enough * (is_met * if_met + (1 - is_met) * if_not)])
    chosen = np.searchsorted(reached / reached[-1], (np.arange(_WEIGHED) + 0.5) / _WEIGHED)
    return np.append(NONE_LACKING, lacking)[chosen]


def _normal(values: np.ndarray, spread: float) -> np.ndarray:
    return np.exp(-((values / spread) ** 2) / 2) / (spread * np.sqrt(2 * np.pi))


@dataclass(frozen=True, eq=False)
class Calibration:
    """Rising lines from raw scores to log-odds, which go on straight beyond their knots."""

    real: np.ndarray
    """The raw scores at some ranks in the real graph."""
    rehearsed: np.ndarray
    """Those at the same ranks in the rehearsals."""
    lines: np.ndarray
    """For each number of missing links that is weighed, the log-odds at those ranks."""

    @staticmethod
    def as_it_is(lacking: float) -> "Calibration":
        return Calibration(np.zeros(1), np.zeros(1), np.log([[lacking]]))

    def log_odds(self, raw: np.ndarray) -> np.ndarray:
        """Three rows of log-odds: of the mean probability over the lines, the least, the most."""
        moved = raw + np.minimum(np.interp(raw, self.real, self.rehearsed - self.real), _MOST_LIFT)
        odds = np.array(
            [moved + np.interp(moved, self.rehearsed, line - self.rehearsed) for line in self.lines]
        )
        odds = np.maximum(odds, _SHARPENING * odds)
        mean = logsumexp(log_expit(odds), axis=0) - logsumexp(log_expit(-odds), axis=0)
        least, greatest = odds.min(axis=0), odds.max(axis=0)
        return np.array([np.clip(mean, least, greatest), least, greatest])


def calibrate(
    hidden: Sample, rehearsed: Sample, real: Sample, lacking: Sequence[float] | np.ndarray
) -> Calibration:
    """Fit `M h / U` for each M in `lacking`. No score may come from trees that have seen its pair.

    In bins of scores, a logistic regression tells the hidden links from the unlinked pairs.
    """
    total = max(rehearsed.weights.sum(), _FIRST_RANK)
    steps = np.log(total / _FIRST_RANK) // np.log(_RANK_GROWTH)
    ranks = _FIRST_RANK * _RANK_GROWTH ** np.arange(steps, -1, -1)
    knots, after = rehearsed.scores_at(ranks), real.scores_at(ranks)
    distinct = np.append((np.diff(knots) > 1e-6) & (np.diff(after) > 1e-6), True)
    knots, after = knots[distinct], after[distinct]

    inner = rehearsed.scores_at(np.geomspace(total, _FIRST_RANK / 4, _BINS))
    # Hidden links that far outscore every unlinked pair say nothing about those pairs.
    edges = np.array([-np.inf, *np.unique(inner), rehearsed.scores.max() + 1])
    summed = rehearsed.weights, rehearsed.weights * rehearsed.scores, rehearsed.variances
    sums = [np.histogram(rehearsed.scores, edges, weights=each)[0] for each in summed]
    filled = np.histogram(rehearsed.scores, edges)[0] > 0
    pairs, scores, variance = np.array(sums)[:, filled]
    scores, found = scores / pairs, np.histogram(hidden.scores, edges)[0][filled]
    # A bin's pairs count as so many independent observations.
    observed = pairs**2 / variance
    design, bends = _stretches(scores, knots), np.diff(np.eye(len(knots))[1:], axis=0)
    penalty = _STEEPNESS_WEIGHT * np.eye(len(knots)) + _SMOOTHNESS_WEIGHT * bends.T @ bends
    limits = [(None, None), *[(_LEAST_SLOPE - 1, None)] * (len(knots) - 1)]

    def loss(change: np.ndarray, missing: float) -> tuple[float, np.ndarray]:
        line = scores + np.log(missing) + design @ change
        # The odds that an observation is a hidden link.
        odds = log_expit(line) + np.log(len(hidden.scores) * pairs / (missing * observed))
        value = (found + observed) @ np.logaddexp(0, odds) - found @ odds
        slope = (((found + observed) * expit(odds) - found) * expit(-line)) @ design
        return value + change @ penalty @ change / 2, slope + penalty @ change

    lines, change = {}, np.zeros(len(knots))
    for missing in np.unique(lacking):
        change = minimize(loss, change, (missing,), jac=True, bounds=limits, tol=1e-6).x
        lines[missing] = knots + np.log(missing) + _stretches(knots, knots) @ change
    return Calibration(after, knots, np.array([lines[missing] for missing in lacking]))


def _stretches(scores: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """A column of ones, and how far each score has come between each knot and the next."""
    covered = np.clip(scores[:, None] - knots[:-1], 0, np.diff(knots))
    return np.column_stack([np.ones(len(scores)), covered])
