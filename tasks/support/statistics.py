"""Means with confidence intervals, paired differences, and the quality of a ranking."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import digamma, stdtrit

CONFIDENCE = 0.95


class Estimate(NamedTuple):
    """A mean, the ends of its 95% confidence interval, and the number of values."""

    mean: float
    low: float
    high: float
    n: int


def mean_interval(values: ArrayLike, clusters: ArrayLike | None = None) -> Estimate:
    """The mean of the values that are not NaN, with Student's interval.

    Values with the same entry in `clusters`, such as pairs on one damaged graph, are not
    independent, so the spread between clusters sets the interval. With a single cluster it
    comes from the values, and holds for that cluster alone.
    """
    values = np.asarray(values, float)
    known = ~np.isnan(values)
    values = values[known]
    if len(values) < 2:
        return Estimate(float(values[0]) if len(values) else np.nan, np.nan, np.nan, len(values))
    mean = float(values.mean())
    residuals = values - mean
    if clusters is not None:
        totals = np.bincount(pd.factorize(np.asarray(clusters)[known])[0], residuals)
        residuals = totals if len(totals) > 1 else residuals
    units = len(residuals)
    error = np.sqrt(np.sum(residuals**2) * units / (units - 1)) / len(values)
    margin = float(error * stdtrit(units - 1, (1 + CONFIDENCE) / 2))
    return Estimate(mean, mean - margin, mean + margin, len(values))


def summarise(
    table: pd.DataFrame, value: str, by: Sequence[str] = (), *, cluster: str = "replicate"
) -> pd.DataFrame:
    """Columns `*by, mean, low, high, n`: one row per group, in order of first appearance.

    The column `cluster`, if the table has it, tells which rows are not independent. Within a
    single cluster, neither are the rows of a `pair` of nodes that was drawn more than once.
    """
    groups = table.groupby(list(by), sort=False, dropna=False) if by else [((), table)]
    rows = [(*key, *_estimate(group, value, cluster)) for key, group in groups]
    return pd.DataFrame(rows, columns=[*by, *Estimate._fields])


def _estimate(rows: pd.DataFrame, value: str, cluster: str) -> Estimate:
    clusters = rows.get(cluster)
    if not {"pair", "source", "target"} <= set(rows) or (
        clusters is not None and clusters.nunique() > 1
    ):
        return mean_interval(rows[value], clusters)
    pairs = pd.Series(map(frozenset, zip(rows["source"], rows["target"], strict=True)))
    found = mean_interval(rows[value], pairs)
    return found if pairs.nunique() > 1 else found._replace(low=np.nan, high=np.nan)


def paired_differences(
    table: pd.DataFrame,
    value: str,
    baseline: str,
    *,
    on: Sequence[str],
    by: Sequence[str] = (),
    between: str = "method",
    cluster: str = "replicate",
) -> pd.DataFrame:
    """`summarise`, per `between`, of each row's value less that of the matching baseline row.

    Rows match when they agree in `by`, `on` and `cluster`.
    """
    keys = list(dict.fromkeys([*by, *on, *([cluster] if cluster in table else [])]))
    is_baseline = table[between] == baseline
    reference = table.loc[is_baseline, [*keys, value]].rename(columns={value: "_baseline"})
    matched = table[~is_baseline].merge(reference, on=keys, validate="many_to_one")
    matched[value] = matched[value].astype(float) - matched["_baseline"].astype(float)
    return summarise(matched, value, [*by, between], cluster=cluster)


def auc(positives: ArrayLike, negatives: ArrayLike) -> float:
    """The chance that a positive scores above a negative. Ties count half; NaN scores lowest."""
    high, low = (np.sort(-np.asarray(scores, float)) for scores in (positives, negatives))
    if not (len(high) and len(low)):
        return np.nan
    ahead = np.searchsorted(low, high, "left") + np.searchsorted(low, high, "right")
    return float(1 - ahead.mean() / (2 * len(low)))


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
