import mpmath
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tasks.geometry.hyperbolic import angle_between, distance
from tests.geometry.formulas import geodesic_distance, segment_distance

radii = st.floats(0, 40).map(lambda r: round(r, 9)) | st.sampled_from([30.0, 30 + 1e-9])
angles = st.floats(0, 6.28).map(lambda a: round(a, 9)) | st.integers(1, 14).map(lambda n: 10.0**-n)
points = st.tuples(radii, angles)


@pytest.fixture(autouse=True, scope="module")
def many_digits():
    with mpmath.workdps(120):
        yield


def on_hyperboloid(point):
    r, theta = point
    return mpmath.cosh(r), mpmath.sinh(r) * mpmath.cos(theta), mpmath.sinh(r) * mpmath.sin(theta)


def exact_cosh(a, b):
    """The law of cosines."""
    (t, x, y), (u, v, w) = on_hyperboloid(a), on_hyperboloid(b)
    return max(t * u - x * v - y * w, 1)


def exact_to_segment(a, b, c):
    """A ternary search along the segment, on which the distance is convex."""
    length, to_a, to_b = mpmath.acosh(exact_cosh(a, b)), exact_cosh(a, c), exact_cosh(b, c)
    if length < 1e-30:
        return mpmath.acosh(to_a)

    def cosh_from(s):
        return (mpmath.sinh(length - s) * to_a + mpmath.sinh(s) * to_b) / mpmath.sinh(length)

    low, high = 0, length
    for _ in range(70):
        left, right = (2 * low + high) / 3, (low + 2 * high) / 3
        low, high = (low, right) if cosh_from(left) < cosh_from(right) else (left, high)
    return mpmath.acosh(max(cosh_from(low), 1))


@given(points, points)
@example((30.0, 1e-14), (30.0, 0.0))
@example((1e-9, 1.0), (1e-9, 2.0))
def test_distance_keeps_its_digits(a, b):
    exact = float(mpmath.acosh(exact_cosh(a, b)))
    assert distance(a, b) == pytest.approx(exact, rel=1e-12, abs=1e-30)


@given(points, points, points)
@example((30.0, 1.0), (30.0, 1.0), (3.0, 2.0))
@example((10.0, 1.0), (30.0, 1.0), (20.0, 1.0))
@example((30.0, 0.0), (30.0, 2e-14), (1.0, 1e-14))
@example((30.0, 0.0), (30.0, 1e-3), (30.0, 5e-4))
@example((1e-7, 0.0), (1e-7, 3.0), (39.0, 1.5))
def test_segment_distance_is_the_least_distance_to_the_segment(a, b, c):
    assert segment_distance(a, b, c) == pytest.approx(float(exact_to_segment(a, b, c)), abs=1e-6)


def test_equation_one_is_ln_2_on_the_geodesic_and_exact_far_from_it():
    a, b = (25, 0.0), (25, np.pi)
    assert geodesic_distance(a, b, (7, 0.0)) == pytest.approx(np.log(2))
    assert geodesic_distance(a, b, (9, 1.0)) == pytest.approx(segment_distance(a, b, (9, 1.0)))


def test_unplaced_points_have_no_distance():
    nowhere, a, b = (np.nan, np.nan), (5, 1), (6, 2)
    for function in (geodesic_distance, segment_distance):
        assert np.isnan([function(a, b, nowhere), function(nowhere, a, b)]).all()


def test_angles_wrap_and_small_ones_survive():
    assert angle_between([0.1, 6.2, -7], [6.2, 0.1, 7]) == pytest.approx(
        [2 * np.pi - 6.1, 2 * np.pi - 6.1, 14 - 4 * np.pi]
    )
    assert angle_between(1e-20, 0) == 1e-20
