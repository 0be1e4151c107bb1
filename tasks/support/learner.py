"""Boosted trees that tell two classes apart, and the same trees as plain arrays.

The arrays can be stored safely, and need no scikit-learn.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import ThreadpoolController

from tasks.support.jit import kernel

_CUTS = np.linspace(0, 1, 254, endpoint=False)
LEAF = -1


@dataclass(frozen=True, eq=False)
class Learner:
    """Trees as scikit-learn has grown them, on the bins that `edges` bound in each column."""

    trees: Any
    edges: dict[int, np.ndarray]


def fit_learner(
    evidence: ArrayLike,
    labels: ArrayLike,
    *,
    seed: int,
    weights: ArrayLike | None = None,
    directions: Sequence[int] | None = None,
    trees: int = 150,
    rate: float = 0.1,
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
        max_leaf_nodes=15,
        min_samples_leaf=20,
        l2_regularization=1.0,
        max_features=0.5,
        monotonic_cst=None if directions is None else np.asarray(directions)[list(edges)],
        early_stopping=False,
        random_state=seed % 2**32,
    )
    # Sums over threads round differently with their number, and so could change a split.
    with _thread_pools().limit(limits=1, user_api="openmp"):
        return Learner(model.fit(_binned(rows, edges), truth, sample_weight=weights), edges)


def _binned(rows: np.ndarray, edges: dict[int, np.ndarray]) -> np.ndarray:
    bins = np.column_stack([cuts.searchsorted(rows[:, column]) for column, cuts in edges.items()])
    return np.where(np.isnan(rows[:, list(edges)]), np.nan, bins)


@cache
def _thread_pools() -> ThreadpoolController:
    """Found once scikit-learn is loaded, since it brings its own OpenMP."""
    return ThreadpoolController()


class Forest(NamedTuple):
    """The nodes of all trees. A row goes left if its `column` is at most the node's `value`.

    At a leaf the column is `LEAF`, and the value is added to the log-odds. Rows may hold no NaN.
    """

    roots: np.ndarray
    column: np.ndarray
    value: np.ndarray
    left: np.ndarray
    right: np.ndarray

    @staticmethod
    def of(learner: Learner) -> "Forest":
        # scikit-learn has no public way to these trees; a test compares the two answers.
        trees = [tree.nodes for (tree,) in learner.trees._predictors]
        sizes, nodes = [len(tree) for tree in trees], np.concatenate(trees)
        roots, splits = np.cumsum([0, *sizes[:-1]]), np.flatnonzero(nodes["is_leaf"] == 0)
        column, value = np.full(len(nodes), LEAF), nodes["value"].copy()
        value[: sizes[0]] += learner.trees._baseline_prediction.item()
        column[splits] = np.array(list(learner.edges))[nodes["feature_idx"][splits]]
        # The trees were grown on the numbers of bins, each of which ends at one of the edges.
        value[splits] = [
            learner.edges[column[node]][int(nodes["num_threshold"][node])] for node in splits
        ]
        starts = np.repeat(roots, sizes)
        return Forest(roots, column, value, starts + nodes["left"], starts + nodes["right"])

    def is_sound(self, columns: int) -> bool:
        """Whether every walk ends at a leaf, which the compiled loop takes on trust."""
        count, splits = len(self.value), np.flatnonzero(self.column != LEAF)
        return bool(
            all(each.shape == (count,) for each in self[1:])
            and np.isin(self.roots, np.arange(count)).all()
            and np.isin(self.column[splits], np.arange(columns)).all()
            and all(((splits < to[splits]) & (to[splits] < count)).all() for to in self[3:])
        )

    def log_odds(self, rows: np.ndarray) -> np.ndarray:
        return _walk(np.ascontiguousarray(rows, np.float64), *self)


@kernel
def _walk(
    rows: np.ndarray, roots: np.ndarray, column: np.ndarray, value: np.ndarray,
    left: np.ndarray, right: np.ndarray,
) -> np.ndarray:  # fmt: skip
    odds = np.zeros(len(rows))
    for row in range(len(rows)):
        for root in roots:
            node = root
            while column[node] != LEAF:
                node = left[node] if rows[row, column[node]] <= value[node] else right[node]
            odds[row] += value[node]
    return odds
