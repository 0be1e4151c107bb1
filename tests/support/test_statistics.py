from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tasks.support.ranking import auc, average_precision, precision_at
from tasks.support.statistics import Tally, mean_interval, summarise

scores = st.lists(st.sampled_from([0.0, 1.0, 2.0, -np.inf, np.nan]), min_size=1, max_size=3)


def student(values):
    return stats.ttest_1samp(values, 0).confidence_interval()


def test_independent_values_get_students_interval():
    values = np.random.default_rng(0).normal(size=30)
    found = mean_interval([*values, np.nan])
    assert found == pytest.approx((values.mean(), *student(values), 30))
    assert mean_interval(values, ["one graph"] * 30) == pytest.approx(found)


def test_clusters_count_as_one_observation_each():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(6, 1)) + 0.1 * rng.normal(size=(6, 50))
    found = mean_interval(values.ravel(), np.repeat(range(6), 50))
    assert (found.low, found.high) == pytest.approx(student(values.mean(axis=1)))


def test_too_few_values_have_no_interval():
    assert mean_interval([3.0]) == pytest.approx((3, np.nan, np.nan, 1), nan_ok=True)
    assert mean_interval([np.nan]) == pytest.approx((np.nan, np.nan, np.nan, 0), nan_ok=True)


@given(scores, scores)
def test_ties_count_as_their_mean_over_every_order(positives, negatives):
    items = [(score, 1) for score in positives] + [(score, 0) for score in negatives]
    precisions, averages, k = [], [], len(positives)
    for order in permutations(item for item in items if not np.isnan(item[0])):
        hits = np.array([hit for _, hit in sorted(order, key=lambda item: -item[0])])
        precisions.append(hits[:k].sum() / k)
        averages.append(np.sum(hits * np.cumsum(hits) / np.arange(1, len(hits) + 1)) / k)
    assert precision_at(k, positives, negatives) == pytest.approx(np.mean(precisions))
    assert average_precision(positives, negatives) == pytest.approx(np.mean(averages))


@given(scores, scores)
def test_auc_compares_every_positive_with_every_negative(positives, negatives):
    high, low = (np.nan_to_num(each, nan=-2, neginf=-1) for each in (positives, negatives))
    expected = np.mean((np.sign(high[:, None] - low) + 1) / 2)
    assert auc(positives, negatives) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("values", "ends"),
    [([0.0, 0.1, 1.0], (0, 1)), ([1, 1, 400], (1, None)), ([0.5, 0.5, 400], (0, None))],
)
def test_an_interval_stays_within_the_possible_values(values, ends):
    free = mean_interval(values)
    found = summarise(pd.DataFrame({"x": values}), "x").iloc[0]
    assert free.low < ends[0] == found["low"] and found["high"] == pytest.approx(
        ends[1] or free.high
    )


@pytest.mark.parametrize("batches", [1, 7])
def test_a_tally_matches_the_formula_for_each_cell(batches):
    rng = np.random.default_rng(0)
    cells, sizes = rng.integers(4, size=400), rng.integers(1, 6, size=400)
    # The last cell is skewed, and all are far from 0.
    totals = sizes * (1e6 + np.where(cells == 3, rng.lognormal(size=400), rng.random(400)))
    tally = Tally()
    for part in np.array_split(np.arange(400), batches):
        tally.add(cells[part], totals[part], sizes[part])
    for cell, found in enumerate(tally.estimates(4, bounded=False).itertuples()):
        own = cells == cell
        mean, count = totals[own].sum() / sizes[own].sum(), own.sum()
        residuals = totals[own] - mean * sizes[own]
        error = stats.sem(residuals) * count / sizes[own].sum()
        t = stats.t.ppf(0.975, count - 1)
        longer = stats.skew(residuals) / count**0.5 * (2 * t**2 + 1) / 3 if cell == 3 else 0
        assert found.mean == pytest.approx(mean, rel=1e-12) and found.n == count
        assert (mean - found.low, found.high - mean) == pytest.approx(
            (t * error, (t + longer) * error)
        )


@pytest.mark.parametrize("hits", [0, 1, 17, 50])
def test_yes_or_no_outcomes_get_the_exact_interval(hits):
    found = summarise(pd.DataFrame({"x": np.arange(50) < hits}), "x").iloc[0]
    assert (found["low"], found["high"]) == pytest.approx(stats.binomtest(hits, 50).proportion_ci())
