"""Picking the best of some scores, and judging scores and probabilities by what came true."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import digamma

CALIBRATION_BINS = 10


def best_first(
    scores: np.ndarray, top: int, rng: np.random.Generator, *, with_ties: bool = False
) -> np.ndarray:
    """The positions of the `top` highest scores, best first. Lots break ties; NaN is never picked.

    `with_ties` adds those that tie with the last.
    """
    lowest = -np.partition(-scores, top - 1)[top - 1] if top < len(scores) else np.nan
    chosen = np.flatnonzero(~np.isnan(scores) if np.isnan(lowest) else scores >= lowest)
    ranked = chosen[np.lexsort((rng.random(len(chosen)), -scores[chosen]))]
    return ranked if with_ties else ranked[:top]


def auc(positives: ArrayLike, negatives: ArrayLike) -> float:
    """The chance that a positive scores above a negative. Ties count half; NaN scores lowest."""
    return float(shares_beaten(positives, negatives).mean()) if np.size(positives) else np.nan


def shares_beaten(positives: ArrayLike, negatives: ArrayLike) -> np.ndarray:
    """Each positive's own `auc`."""
    own, rivals = -np.asarray(positives, float), np.sort(-np.asarray(negatives, float))
    ahead = np.searchsorted(rivals, own, "left") + np.searchsorted(rivals, own, "right")
    return 1 - ahead / (2 * len(rivals) or np.nan)


def precision_at(k: int, positives: ArrayLike, negatives: ArrayLike) -> float:
    """The share of positives among the k highest scores, averaged over every order of ties.

    A NaN score is never retrieved.
    """
    hits, _, size, ahead = _ties(positives, negatives)
    return float(np.sum(hits * np.clip(k - ahead, 0, size) / size) / k)


def average_precision(positives: ArrayLike, negatives: ArrayLike) -> float:
    """The mean precision at each positive's rank, averaged over every order of ties.

    A positive with a NaN score is never retrieved, and counts as 0.
    """
    if not np.size(positives):
        return np.nan
    hits, hits_ahead, size, ahead = _ties(positives, negatives)
    # A hit in place j of its tie has, on average, (j - 1) * density of the tie's hits before it.
    density = (hits - 1) / np.maximum(size - 1, 1)
    harmonic = digamma(ahead + size + 1) - digamma(ahead + 1)
    precision = density + (hits_ahead + 1 - density * (ahead + 1)) * harmonic / size
    return float(np.clip(np.sum(hits * precision) / np.size(positives), 0, 1))


def _ties(positives: ArrayLike, negatives: ArrayLike) -> tuple[np.ndarray, ...]:
    """For each score that a positive has: positives at and above it, items at and above it."""
    found = -np.asarray(positives, float)
    levels, hits = np.unique(found[~np.isnan(found)], return_counts=True)
    # Only the few negatives that reach a positive's score matter, and none needs sorting.
    others = np.asarray(negatives, float)
    others = -others[others >= -levels[-1]] if len(levels) else levels
    place = np.searchsorted(levels, others)
    tied = np.bincount(place[levels[place] == others], minlength=len(levels))
    ahead = np.cumsum(np.bincount(place, minlength=len(levels))) - tied
    hits_ahead = np.cumsum(hits) - hits
    return hits, hits_ahead, hits + tied, hits_ahead + ahead


def calibration_error(probabilities: np.ndarray, true: np.ndarray) -> float:
    """The mean gap between stated and true shares, in ten bins of equal width.

    That is `sum over bins of |sum of (probability - true) in the bin| / number of statements`.
    """
    bins = np.minimum(probabilities * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, probabilities - true)).sum() / len(true))
