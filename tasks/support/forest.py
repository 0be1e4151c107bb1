"""A learner's trees as plain arrays, which can be stored safely and need no scikit-learn."""

from typing import NamedTuple

import numpy as np

from tasks.support.jit import kernel
from tasks.support.learner import Learner

LEAF = -1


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
