from dataclasses import replace

import numpy as np
import pytest

from tasks.geometry.alignment import align_maps, angle_correlation
from tasks.geometry.sides import on_labels, sides, with_sides
from tasks.sources.generate import generate_graph
from tasks.support.errors import InputError


def turned(network_map, sign, rotation):
    return with_sides(
        replace(s, direction=sign * s.theta + rotation) for s in sides(network_map).values()
    )


@pytest.mark.parametrize("seed", range(5))
def test_the_correlation_equals_fisher_and_lees_sum_over_pairs(seed):
    random = np.random.default_rng(seed)
    a = random.vonmises(0, seed, 80)
    b = (-1) ** seed * a + random.normal(1, 0.3 * seed, 80)
    x, y = np.sin(a[:, None] - a), np.sin(b[:, None] - b)
    expected = abs((x * y).sum()) / np.sqrt((x**2).sum() * (y**2).sum())
    assert angle_correlation([*a, np.nan], [*b, 1]) == pytest.approx(expected)


def test_equal_angles_have_no_correlation():
    assert np.isnan(angle_correlation([1, 1, 1], [1, 2, 3]))


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("sign", [1, -1])
def test_aligning_undoes_a_turn_and_matches_nodes_by_label(directed, sign):
    reference = generate_graph(60, directed=directed)[1]
    some = reference.labels[::-2]
    found = align_maps(turned(on_labels(reference, some), sign, 2.0), reference)
    assert found.reflected == (sign < 0)
    assert found.correlation == pytest.approx(1)
    assert list(found.shifts.node) == list(some)
    assert np.abs(found.shifts.drop(columns="node").to_numpy()).max() < 1e-12
    assert found.map.distance(0, 1) == pytest.approx(reference.distance(59, 57))


def test_maps_that_cannot_be_aligned_are_refused():
    plain, directed = (generate_graph(60, directed=each)[1] for each in (False, True))
    with pytest.raises(InputError, match="directed"):
        align_maps(plain, directed)
    with pytest.raises(InputError, match="share 0"):
        align_maps(plain, replace(plain, labels="x" + plain.labels))
