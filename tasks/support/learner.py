"""Boosted trees that tell two classes apart: the one learner of the project."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import ThreadpoolController

_CUTS = np.linspace(0, 1, 254, endpoint=False)


@dataclass(frozen=True, eq=False)
class Learner:
    """A fitted model. It can be pickled, but only for the same release of scikit-learn."""

    trees: Any
    edges: dict[int, np.ndarray]

    def log_odds(self, evidence: ArrayLike) -> np.ndarray:
        """For each row, the log of the odds that its label is true."""
        rows = np.asarray(evidence, np.float64)
        if not len(rows):
            return np.zeros(0)
        with _one_thread():
            return self.trees.decision_function(_binned(rows, self.edges))


def fit_learner(
    evidence: ArrayLike,
    labels: ArrayLike,
    *,
    seed: int,
    weights: ArrayLike | None = None,
    directions: Sequence[int] | None = None,
    trees: int = 150,
    leaves: int = 15,
    rate: float = 0.1,
    smallest_leaf: int = 20,
) -> Learner:
    """Learn boolean `labels`, of which both must occur, from a row of `evidence` each.

    NaN marks a missing value. `weights` should be near 1. `directions` has an entry for each
    column: 1 if the odds may only rise with it, -1 if they may only fall, and 0 if either.
    """
    from sklearn.ensemble import HistGradientBoostingClassifier

    rows, truth = np.asarray(evidence, np.float64), np.asarray(labels, bool)
    if truth.all() or not truth.any():
        raise ValueError("The learner needs examples of both classes.")
    # Binned here: with weights, scikit-learn takes far longer to find bins than to grow trees.
    edges = {
        column: np.unique(np.nanquantile(rows[:, column], _CUTS, method="lower"))
        for column in np.flatnonzero(~np.isnan(rows).all(axis=0)).tolist()
    }
    model = HistGradientBoostingClassifier(
        learning_rate=rate,
        max_iter=trees,
        max_leaf_nodes=leaves,
        min_samples_leaf=smallest_leaf,
        l2_regularization=1.0,
        max_features=0.5,
        monotonic_cst=None if directions is None else np.asarray(directions)[list(edges)],
        early_stopping=False,
        random_state=seed % 2**32,
    )
    with _one_thread():
        return Learner(model.fit(_binned(rows, edges), truth, sample_weight=weights), edges)


def _binned(rows: np.ndarray, edges: dict[int, np.ndarray]) -> np.ndarray:
    bins = np.column_stack([cuts.searchsorted(rows[:, column]) for column, cuts in edges.items()])
    return np.where(np.isnan(rows[:, list(edges)]), np.nan, bins)


def _one_thread() -> AbstractContextManager:
    """Sums over threads round differently with their number, and so could change a split."""
    return _thread_pools().limit(limits=1, user_api="openmp")


@cache
def _thread_pools() -> ThreadpoolController:
    """Found once scikit-learn is loaded, since it brings its own OpenMP."""
    return ThreadpoolController()
