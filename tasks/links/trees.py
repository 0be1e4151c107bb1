"""Boosted oblivious trees, which tell hidden links from other pairs.

All nodes at one depth of an oblivious tree ask the same question, so a row's leaf is a few
comparisons that run on many rows at once. Scoring every pair of a graph needs that speed.

Each tree is a Newton step on the logistic loss. With G and H the sums of its first and second
derivatives over a leaf's rows, the leaf adds -rate G / (H + damping) to the log-odds, and each
question is the one that maximises the sum of G² / (H + damping) over the leaves.
"""

from dataclasses import dataclass

import numpy as np

from tasks.support.jit import VECTORISE, kernel

TREES, DEPTH, DAMPING = 180, 6, 5.0
# The rate grows with the root of the number of links to learn from, as few are soon overfitted.
_RATE_A_ROOT, _RATES = 0.002, (0.035, 0.14)
# Each question is chosen from this share of the columns, drawn anew.
COLUMN_SHARE = 0.25
_BINS, _ROWS_AT_ONCE = 64, 2048
# With more links, bins narrow towards the high values, where the pairs that head the list differ.
_LINKS_FOR_EVEN_BINS = 2000


@dataclass(frozen=True, eq=False)
class Trees:
    columns: np.ndarray
    """For each tree and depth, the column that is asked about."""
    cuts: np.ndarray
    """The answer is yes if the value is above this. NaN never is."""
    leaves: np.ndarray
    """For each tree, what it adds for each set of answers, read as a binary number."""

    def log_odds(self, table: np.ndarray) -> np.ndarray:
        """`table[column, row]` is float32."""
        return _add_leaves(np.ascontiguousarray(table), self.columns, self.cuts, self.leaves)


def fit_trees(table: np.ndarray, labels: np.ndarray, random: np.random.Generator) -> Trees:
    """Learn boolean `labels`, of which both must occur, from `table[column, row]`."""
    table = np.nan_to_num(table, nan=-np.inf, neginf=-np.inf)
    narrowing = np.clip(np.sqrt(labels.sum() / _LINKS_FOR_EVEN_BINS), 1, 2)
    quantiles = 1 - (1 - np.arange(1, _BINS) / _BINS) ** narrowing
    edges = np.sort(table, axis=1)[:, (quantiles * len(labels)).astype(int)]
    bins = np.array([*map(np.searchsorted, edges, table)], np.uint8)
    every = np.tile(np.arange(len(table)), (TREES, DEPTH, 1))
    offered = random.permuted(every, axis=2)[:, :, : int(np.ceil(COLUMN_SHARE * len(table)))]
    start = np.log(labels.sum() / (~labels).sum())
    rate = np.clip(_RATE_A_ROOT * np.sqrt(labels.sum()), *_RATES)
    columns, cuts, leaves = _boost(bins, labels, offered.copy(), start, rate, DAMPING)
    leaves[0] += start
    return Trees(columns, edges[columns, cuts], leaves)


@kernel(fastmath=VECTORISE)
def _boost(
    bins: np.ndarray,
    labels: np.ndarray,
    offered: np.ndarray,
    start: float,
    rate: float,
    damping: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    (trees, depth, _), rows = offered.shape, len(labels)
    columns, cuts = np.zeros((trees, depth), np.int64), np.zeros((trees, depth), np.int64)
    leaves = np.zeros((trees, 1 << depth))
    # The first derivative is the real part and the second the imaginary, so one sum adds both.
    slopes, odds = np.empty(rows, np.complex64), np.full(rows, np.exp(start))
    leaf = np.empty(rows, np.uint8)
    for tree in range(trees):
        for row in range(rows):
            chance = odds[row] / (1 + odds[row])
            slopes[row], leaf[row] = complex(chance - labels[row], chance * (1 - chance)), 0
        for level in range(depth):
            best = -1.0
            for column in offered[tree, level]:
                gain, cut = _best_cut(bins[column], leaf, slopes, 1 << level, damping)
                if gain > best:
                    best, columns[tree, level], cuts[tree, level] = gain, column, cut
            asked, cut = bins[columns[tree, level]], cuts[tree, level]
            for row in range(rows):
                leaf[row] = 2 * leaf[row] + (asked[row] > cut)
        sums = np.zeros(1 << depth, np.complex128)
        for row in range(rows):
            sums[leaf[row]] += slopes[row]
        factors = np.empty(1 << depth)
        for each in range(1 << depth):
            leaves[tree, each] = -rate * sums[each].real / (sums[each].imag + damping)
            factors[each] = np.exp(leaves[tree, each])
        for row in range(rows):
            odds[row] *= factors[leaf[row]]
    return columns, cuts, leaves


@kernel(fastmath=VECTORISE)
def _best_cut(
    bins: np.ndarray, leaf: np.ndarray, slopes: np.ndarray, leaves: int, damping: float
) -> tuple[float, int]:
    """The greatest gain from parting one column's bins, and the last bin of the lower part."""
    sums = np.zeros((leaves, _BINS), np.complex64)
    for row in range(len(bins)):
        sums[leaf[row], bins[row]] += slopes[row]
    gains, extra = np.zeros(_BINS, np.float32), np.float32(damping)
    for each in range(leaves):
        below = sums[each]
        for cut in range(1, _BINS):
            below[cut] += below[cut - 1]
        whole = below[_BINS - 1]
        for cut in range(_BINS):
            low, high = below[cut], whole - below[cut]
            gains[cut] += low.real * low.real / (low.imag + extra)
            gains[cut] += high.real * high.real / (high.imag + extra)
    best = 0
    for cut in range(_BINS - 1):
        if gains[cut] > gains[best]:
            best = cut
    return gains[best], best


@kernel
def _add_leaves(
    table: np.ndarray, columns: np.ndarray, cuts: np.ndarray, leaves: np.ndarray
) -> np.ndarray:
    odds, leaf = np.zeros(table.shape[1]), np.empty(_ROWS_AT_ONCE, np.uint32)
    for start in range(0, len(odds), _ROWS_AT_ONCE):
        block = odds[start : start + _ROWS_AT_ONCE]
        for tree in range(len(leaves)):
            leaf[:] = 0
            for level in range(columns.shape[1]):
                values, cut = table[columns[tree, level], start:], cuts[tree, level]
                for row in range(len(block)):
                    leaf[row] = 2 * leaf[row] + (values[row] > cut)
            for row in range(len(block)):
                block[row] += leaves[tree, leaf[row]]
    return odds
