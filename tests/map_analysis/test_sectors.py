import numpy as np
import pandas as pd
import pytest

from tasks.geometry.hyperbolic import angle_between
from tasks.map_analysis.tables import best_cut, mutual_information, sector_of, shared_information


def slow_index(sectors, distances):
    ratios = []
    for sector in set(sectors):
        inside = sectors == sector
        if 1 < inside.sum() < len(sectors):
            within = distances[np.ix_(inside, inside)][~np.eye(inside.sum(), dtype=bool)]
            ratios.append(within.mean() / distances[np.ix_(inside, ~inside)].mean())
    return 1 - np.mean(ratios)


@pytest.mark.parametrize("count", [2, 5, 30])
def test_every_cuts_index_equals_the_definition_and_none_is_missed(count):
    random = np.random.default_rng(count)
    theta, noise = random.uniform(-7, 7, 25), random.random((25, 25))
    distances = angle_between(theta[:, None], theta) + noise + noise.T
    cut = best_cut(theta, distances, count)
    expected = [slow_index(sector_of(theta, start, count), distances) for start in cut.curve.start]
    assert cut.curve.sector_index.to_numpy() == pytest.approx(expected)
    others = [
        slow_index(sector_of(theta, start, count), distances) for start in random.random(100) * 7
    ]
    assert cut.index >= max(others) - 1e-12


def test_planted_groups_are_found_and_random_ones_are_not():
    random = np.random.default_rng(0)
    groups = pd.Series(random.integers(0, 4, 200))
    theta = groups.to_numpy() * np.pi / 2 + random.uniform(-0.7, 0.7, 200)
    sectors = sector_of(theta, best_cut(theta, angle_between(theta[:, None], theta), 4).start, 4)
    found = shared_information(sectors, groups, 0)
    assert (found["mutual_information"], found["p_value"]) == pytest.approx((1, 0.001))
    assert shared_information(sectors, pd.Series(random.permutation(groups)), 0)["p_value"] > 0.01


def test_mutual_information_of_a_refinement():
    assert mutual_information(np.array([0, 0, 1, 1]), np.arange(4)) == pytest.approx(2 / 3)
