"""Picking the best of some scores, and judging scores and probabilities by what came true."""

import numpy as np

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


def calibration_error(probabilities: np.ndarray, true: np.ndarray) -> float:
    """The mean gap between stated and true shares, in ten bins of equal width.

    That is `sum over bins of |sum of (probability - true) in the bin| / number of statements`.
    """
    bins = np.minimum(probabilities * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, probabilities - true)).sum() / len(true))
