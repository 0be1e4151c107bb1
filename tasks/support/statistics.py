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
    table = pd.DataFrame({"value": np.asarray(values, float)})
    if clusters is not None:
        table["replicate"] = np.asarray(clusters)
    (row,) = summarise(table, "value", bounded=False).itertuples(index=False)
    return Estimate(*row)


def summarise(
    table: pd.DataFrame,
    value: str,
    by: Sequence[str] = (),
    *,
    cluster: str = "replicate",
    bounded: bool = True,
) -> pd.DataFrame:
    """Columns `*by, mean, low, high, n`: one row per group, in order of first appearance.

    The column `cluster`, if the table has it, tells which rows are not independent. Within a
    single cluster, neither are the rows of one `trial`, or of a `pair` that was drawn twice.
    If `bounded`, intervals end where the column's possible values seem to.
    """
    by = list(by)
    groups = _codes(table, by)
    keys = (
        table[by].iloc[np.unique(groups, return_index=True)[1]] if by else pd.DataFrame(index=[0])
    )
    values = table[value].to_numpy(float, na_value=np.nan)
    known = ~np.isnan(values)
    table, groups, values = table[known], groups[known], values[known]
    counts = np.bincount(groups, minlength=len(keys))

    def spread(units: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each group's number of units, and the squares of the units' summed residuals."""
        cells, cell = np.unique(groups * (len(table) + 1) + units, return_inverse=True)
        totals, group = np.bincount(cell, values - means[groups]), cells // (len(table) + 1)
        return np.bincount(group, minlength=len(keys)), np.bincount(group, totals**2, len(keys))

    with np.errstate(divide="ignore", invalid="ignore"):
        means = np.bincount(groups, values, len(keys)) / counts
        units, squares = spread(_observed(table))
        if cluster in table:
            clusters, between = spread(_codes(table, [cluster]))
            units, squares = np.where(clusters > 1, [clusters, between], [units, squares])
        error = np.sqrt(squares * units / (units - 1)) / counts
        margin = np.where(units > 1, error * stdtrit(units - 1, (1 + CONFIDENCE) / 2), np.nan)
        limits = _possible_range(values) if bounded else (-np.inf, np.inf)
        low, high = np.clip([means - margin, means + margin], *limits)
    return keys.reset_index(drop=True).assign(mean=means, low=low, high=high, n=counts)


def _codes(table: pd.DataFrame, columns: list[str]) -> np.ndarray:
    """Each row's number among the distinct values of the columns, in order of first appearance."""
    codes = np.zeros(len(table), np.int64)
    for column in columns:
        own, distinct = pd.factorize(table[column], use_na_sentinel=False)
        codes = pd.factorize(codes * len(distinct) + own)[0]
    return codes


def _observed(table: pd.DataFrame) -> np.ndarray:
    """What each row is an independent observation of."""
    if {"pair", "source", "target"} <= set(table):
        nodes, distinct = pd.factorize(pd.concat([table["source"], table["target"]]))
        low, high = np.sort(nodes.reshape(2, -1), axis=0)
        return pd.factorize(low * len(distinct) + high)[0]
    return _codes(table, ["trial"]) if "trial" in table else np.arange(len(table))


def _possible_range(values: np.ndarray) -> tuple[float, float]:
    """Shares lie from 0 to 1, sizes from 0, and counts of which none is 0 from 1."""
    if not len(values) or values.min() < 0:
        return -np.inf, np.inf
    counts_from_one = values.min() >= 1 and not np.any(values % 1)
    return float(counts_from_one), 1.0 if values.max() <= 1 else np.inf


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
    return summarise(matched, value, [*by, between], cluster=cluster, bounded=False)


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
