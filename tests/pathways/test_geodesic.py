import numpy as np
import pytest

from tasks.geometry.hyperbolic import angle_between, distance
from tasks.pathways.geodesic import Geodesic, fit_geodesic
from tests.geometry.formulas import segment_distance


def grid_least_squares(r, theta, steps=200):
    """The least sum over a grid of end angles, and over the points' own angles."""
    angles = np.append(np.linspace(0, 2 * np.pi, steps, endpoint=False), theta % (2 * np.pi))
    a, b = (np.sort(angles)[ends][:, None] for ends in np.triu_indices(len(angles), 1))
    middle, spread = (a + b) / 2, (b - a) / 2
    offset = (np.sinh(r) * np.cos(theta - middle) - np.cosh(r) * np.cos(spread)) / np.sin(spread)
    return np.nanmin((np.arcsinh(offset) ** 2).sum(axis=1))


@pytest.mark.parametrize("spread", [0.05, 0.7, np.pi / 2])
def test_distance_and_position_agree_with_the_segment(spread):
    rng, line = np.random.default_rng(0), Geodesic(2.0, spread)
    points = rng.uniform(0, 6, 50), rng.uniform(0, 2 * np.pi, 50)
    expected = segment_distance(line.point_at(-9.0), line.point_at(9.0), points)
    np.testing.assert_allclose(line.distance(points), expected, atol=1e-5)
    foot = line.point_at(line.position(points))
    np.testing.assert_allclose(distance(foot, points), expected, atol=1e-5)
    assert angle_between(line.point_at(-30.0)[1], line.ends[0]) < 1e-9


@pytest.mark.parametrize("reach", [1.0, 18.0])
@pytest.mark.parametrize(("middle", "spread"), [(0.01, 0.3), (4.0, 1.5), (3.0, 0.002)])
def test_a_planted_geodesic_is_recovered(middle, spread, reach):
    planted = Geodesic(middle, spread)
    found = fit_geodesic(*planted.point_at(np.linspace(-reach, reach / 2, 15)))
    assert angle_between(found.ends, planted.ends).max() < 1e-6
    assert found.rms < 1e-4


def test_a_planted_geodesic_is_recovered_from_many_noisy_points():
    rng, planted = np.random.default_rng(0), Geodesic(1.0, 0.9)
    r, theta = planted.point_at(rng.uniform(-8, 8, 400))
    found = fit_geodesic(r, theta + rng.normal(0, 0.3, 400) / np.sinh(r), anchors=40)
    assert angle_between(found.ends, planted.ends).max() < 1e-3


@pytest.mark.parametrize("seed", range(30))
def test_no_geodesic_of_a_grid_fits_better(seed):
    rng = np.random.default_rng(seed)
    count, radius = rng.integers(3, 40), [2, 8, 22][seed % 3]
    r = radius * rng.uniform(0.4, 1, count)
    theta = rng.choice(rng.uniform(0, 6, 3), count) + rng.normal(0, [0.02, 1][seed % 2], count)
    found = fit_geodesic(r, theta)
    squares = (found.distance((r, theta)) ** 2).sum()
    assert squares == pytest.approx(count * found.rms**2, rel=1e-4)
    assert squares <= grid_least_squares(r, theta) * (1 + 1e-5)


def test_points_in_one_place_are_fitted():
    assert fit_geodesic(np.full(4, 9.0), np.full(4, 1.0)).rms < 1e-6
