"""From scores to the probability of being a true path node, learnt in a rehearsal."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from tasks.graph.graph import Graph
from tasks.paths.answers.rehearsal import rehearse
from tasks.paths.method import Method
from tasks.paths.methods.completion import Completion
from tasks.paths.ranking import fit_method
from tasks.support.randomness import derive_seed, stream

_PAIRS, _TOP, _MOST_HIDDEN, _NO_TRUST = 300, 100, 0.5, 0.9
# Completion's score is nearly a probability already, so little evidence leaves it as it is.
_PRIOR, _PRIOR_WEIGHT = np.array([0.0, 1.0]), 5.0


@dataclass(frozen=True)
class Calibration:
    """A logistic curve over the log-odds of the score or, if `by_rank`, of `1 / (rank + 1)`."""

    intercept: float
    slope: float
    by_rank: bool

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """For one pair's best scores in falling order, with every tie of the last."""
        return expit(self.intercept + self.slope * _log_odds(scores, self.by_rank))


def calibrate(method: Method, graph: Graph, missing: float, seed: int) -> Calibration:
    """Fit the curve from the observed graph alone. It is NaN if that is too small to teach one."""
    # Other methods' scores, such as degrees, change their scale when links are hidden.
    by_rank = not isinstance(method, Completion)
    if isinstance(method, Completion) and method.missing is not None:
        missing, method = method.missing, method.model_copy(update={"missing": None})
    if method.has_ready_map:
        # That map has seen the links that the rehearsal hides, so a fresh one stands in for it.
        method = method.model_copy(update={"map": None})
    hidden, seed = min(missing, _MOST_HIDDEN), derive_seed(seed, "calibration")
    rehearsal = rehearse(graph, hidden, _PAIRS, seed)
    scores_of = fit_method(method, rehearsal.graph, missing=hidden, seed=seed)
    rng = stream(seed, "ties")
    odds, outcomes = [np.empty(0)], [np.empty(0, bool)]
    for pair, true_nodes in zip(rehearsal.pairs, rehearsal.true_nodes, strict=True):
        scores = scores_of(*pair)
        best = best_nodes(scores, _TOP, rng)
        odds.append(_log_odds(scores[best], by_rank)[:_TOP])
        outcomes.append(np.isin(best[:_TOP], true_nodes))
    if by_rank and not any(map(len, odds)):
        return Calibration(np.nan, np.nan, by_rank)
    curve = np.array(logistic_fit(np.concatenate(odds), np.concatenate(outcomes)))
    # A graph that has lost most links is too broken to stand in for a complete one.
    trust = 1.0 if by_rank else np.interp(missing, [_MOST_HIDDEN, _NO_TRUST], [1, 0])
    intercept, slope = _PRIOR + trust * (curve - _PRIOR)
    return Calibration(float(intercept), float(slope), by_rank)


def best_nodes(scores: np.ndarray, top: int, rng: np.random.Generator) -> np.ndarray:
    """The `top` best positions and all that tie with the last, best first; ties by lot."""
    lowest = -np.partition(-scores, top - 1)[top - 1] if top < len(scores) else np.nan
    nodes = np.flatnonzero(~np.isnan(scores) if np.isnan(lowest) else scores >= lowest)
    return nodes[np.lexsort((rng.random(len(nodes)), -scores[nodes]))]


def logistic_fit(odds: np.ndarray, outcomes: np.ndarray) -> tuple[float, float]:
    """The most probable intercept and slope. The slope is never negative."""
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
