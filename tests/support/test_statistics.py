from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tasks.support.statistics import (
    auc,
    average_precision,
    mean_interval,
    paired_differences,
    precision_at,
    summarise,
)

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


def test_pairing_removes_what_the_methods_share():
    ease = np.random.default_rng(0).random(20)
    base = pd.DataFrame({"rate": np.repeat([0.9, 0.1], 10), "pair": [*range(10)] * 2, "x": ease})
    better = base.assign(method="new", x=ease + base["rate"]).iloc[::-1]
    table = pd.concat([base.assign(method="old"), better])
    gains = paired_differences(table, "x", "old", on=["pair"], by=["rate"])
    for column in ("mean", "low", "high"):
        assert gains[column].tolist() == pytest.approx(gains["rate"].tolist())
    assert summarise(table, "x", ["rate"])[["rate", "n"]].values.tolist() == [[0.9, 20], [0.1, 20]]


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


def test_drawing_the_same_pairs_again_does_not_narrow_an_interval():
    once = pd.DataFrame({"source": list("abc"), "target": list("bca"), "value": [0.1, 0.5, 0.6]})
    turned = once.rename(columns={"source": "target", "target": "source"})
    often = pd.concat([once, turned] * 20).assign(pair=range(120), replicate=0)
    found = summarise(often, "value", bounded=False)
    assert found["high"][0] == pytest.approx(mean_interval(once["value"]).high)
    assert summarise(often[::3], "value")["high"].isna().all()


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


@pytest.mark.parametrize("replicates", [1, 4])
def test_summarise_matches_one_interval_for_each_group(replicates):
    rng = np.random.default_rng(0)
    columns = {"group": 5, "replicate": replicates, "trial": 9}
    table = pd.DataFrame({name: rng.integers(count, size=200) for name, count in columns.items()})
    table["x"] = np.where(rng.random(200) < 0.1, np.nan, rng.normal(size=200))
    unit = "trial" if replicates == 1 else "replicate"
    groups = table.groupby("group", sort=False)
    slow = []
    for name, rows in groups:
        x = rows["x"].dropna()
        totals = (x - x.mean()).groupby(rows[unit][x.index]).sum()
        margin = student(totals).high * len(totals) / len(x)
        slow.append((name, x.mean(), x.mean() - margin, x.mean() + margin, len(x)))
    np.testing.assert_allclose(summarise(table, "x", ["group"]), slow)
