"""A pair's best nodes, each with the probability that it is a path node.

`completion` states its own probabilities. Those of other methods are learnt in a rehearsal, as are
those of any method if the user has an older version of the network. Either kind holds if the ends
are joined, and is scaled by the chance that they are.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, logit

from tasks.graph.graph import Graph
from tasks.paths.answers.rehearsal import rehearse
from tasks.paths.completion.ensemble import Ensemble, consult, fit_ensemble
from tasks.paths.completion.method import Completing, Completion
from tasks.paths.losses import Joining, fit_joining
from tasks.paths.method import Method, pair_scores
from tasks.paths.ranking import fit_method
from tasks.paths.trials import Trials, draw_trials
from tasks.support.randomness import derive_seed, stream
from tasks.support.ranking import best_first

_PAIRS, _TOP, _MOST_HIDDEN = 300, 100, 0.5
# Completion's score is a probability already, so little evidence leaves it as it is.
_PRIOR, _PRIOR_WEIGHT = np.array([0.0, 1.0]), 5.0


@dataclass(frozen=True)
class Curve:
    """A logistic curve over the log-odds of the score or, if `by_rank`, of `1 / (rank + 1)`."""

    intercept: float
    slope: float
    by_rank: bool

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """For one pair's best scores in falling order, with every tie of the last."""
        return expit(self.intercept + self.slope * _log_odds(scores, self.by_rank))


@dataclass(frozen=True, eq=False)
class Calibration:
    """What turns a method's scores into probabilities."""

    curve: Curve | Ensemble | None
    """A curve; the trials of a complete graph, which need no guess; or just the score itself."""
    graph: Graph
    missing: float | None
    """The share of links that the graph lacks, if it is known."""
    seed: int

    def chance_joined(self, source: int, target: int) -> float:
        """The chance that the complete network has any path between the two."""
        return 1.0 if self.observed.joins(source, target) else self._joining.chance(source, target)

    @cached_property
    def observed(self) -> Trials:
        """The observed links, for searches by hops."""
        return draw_trials(replace(self.graph, weights=None))

    @cached_property
    def _joining(self) -> Joining:
        return fit_joining(self.graph, self.missing, self.seed)


class Forecast(NamedTuple):
    node: np.ndarray
    score: np.ndarray
    probability: np.ndarray
    low: np.ndarray
    high: np.ndarray
    """The range of the probability over the rates that were weighed; NaN for other methods."""
    chance_joined: np.ndarray
    """The same for every node, and a factor of the three before."""


def forecast(
    source: int, target: int, top: int, calibration: Calibration, fitted: Any, **ranker: Any
) -> Forecast:
    """The `top` best nodes, best first. The other arguments are those of `pair_scores`."""
    completes = isinstance(ranker["method"], Completion)
    opinion = consult(fitted, source, target, True) if completes else None
    scores = (
        opinion.probabilities() if opinion else pair_scores(source, target, fitted=fitted, **ranker)
    )
    scores[[source, target]] = np.nan
    nodes = best_first(scores, top, stream(ranker["seed"], "ties", source, target), with_ties=True)
    chances = scores[nodes]
    if isinstance(curve := calibration.curve, Curve):
        chances = curve.probabilities(chances)
    elif curve is not None:
        opinion = consult(curve, source, target, True)
        chances = opinion.probabilities()[nodes]
    nodes, chances = nodes[:top], chances[:top]
    others = opinion.by_rate(nodes) if opinion else np.full(len(nodes), np.nan)
    joined = np.full(len(nodes), calibration.chance_joined(source, target))
    spread = joined * np.vstack([chances, others])
    return Forecast(nodes, scores[nodes], spread[0], spread.min(axis=0), spread.max(axis=0), joined)


def calibrate(
    method: Method,
    graph: Graph,
    missing: float,
    seed: int,
    older: Graph | None = None,
    rate_known: bool = True,
) -> Calibration:
    """From the user's graphs alone. Unless `rate_known`, `missing` is only a stand-in."""
    own = method.missing if isinstance(method, Completing) else None
    rate = missing if rate_known else None
    if own is not None:
        rate = None if isinstance(own, str) else own
    return Calibration(_curve(method, graph, missing, seed, older), graph, rate, seed)


def _curve(
    method: Method, graph: Graph, missing: float, seed: int, older: Graph | None
) -> Curve | Ensemble | None:
    """It is NaN if the graphs are too small to teach one."""
    # Other methods' scores, such as degrees, change their scale when links are hidden.
    by_rank, seed = not isinstance(method, Completion), derive_seed(seed, "calibration")
    if older is None and not by_rank:
        return None
    if not missing:
        return fit_ensemble(graph, 0.0, seed) if by_rank else None
    if isinstance(method, Completing) and method.missing != "unknown":
        method = method.model_copy(update={"missing": None})
    if method.has_ready_map:
        # That map has seen the links that the rehearsal hides, so a fresh one stands in for it.
        method = method.model_copy(update={"map": None})
    rehearsal = rehearse(graph, older or min(missing, _MOST_HIDDEN), _PAIRS, seed)
    method = method.seeking_shortest()
    scores_of = fit_method(method, rehearsal.graph, missing=rehearsal.missing, seed=seed)
    rng = stream(seed, "ties")
    odds, outcomes = [np.empty(0)], [np.empty(0, bool)]
    for pair, true_nodes in zip(rehearsal.pairs, rehearsal.true_nodes, strict=True):
        scores = scores_of(*pair)
        best = best_first(scores, _TOP, rng, with_ties=True)
        odds.append(_log_odds(scores[best], by_rank)[:_TOP])
        outcomes.append(np.isin(best[:_TOP], true_nodes))
    if by_rank and not any(map(len, odds)):
        return Curve(np.nan, np.nan, by_rank)
    return Curve(*logistic_fit(np.concatenate(odds), np.concatenate(outcomes)), by_rank)


def logistic_fit(odds: np.ndarray, outcomes: np.ndarray) -> tuple[float, float]:
    """The most probable intercept and slope. The slope is never negative."""
    from scipy.optimize import minimize

    design = np.column_stack([np.ones(len(odds)), odds])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        predicted, away = design @ weights, weights - _PRIOR
        value = np.logaddexp(0, predicted).sum() - predicted[outcomes].sum()
        slope = (expit(predicted) - outcomes) @ design
        return value + _PRIOR_WEIGHT * (away @ away) / 2, slope + _PRIOR_WEIGHT * away

    intercept, slope = minimize(loss, _PRIOR, jac=True, bounds=[(None, None), (0, None)]).x
    return float(intercept), float(slope)


def _log_odds(scores: np.ndarray, by_rank: bool) -> np.ndarray:
    if not by_rank:
        return logit(np.clip(scores, 1e-4, 0.995))
    first, last = (np.searchsorted(-scores, -scores, side) for side in ("left", "right"))
    return -np.log((first + last + 1) / 2)
