from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes
from scipy.optimize import approx_fprime
from scipy.spatial.distance import cdist, pdist

from tasks.api.travel_time import travel_time_map
from tasks.geometry import hyperbolic
from tasks.graph.graph import Graph
from tasks.sources.generate import Lattice, RandomHyperbolic, Tree
from tasks.support.errors import InputError
from tasks.travel_time import methods
from tasks.travel_time.hyperbolic import FLATTEST, MOST_CURVED, stress_and_slopes
from tasks.travel_time.layout import Layout, measure
from tasks.travel_time.methods import fit_layout
from tasks.travel_time.metric import path_metric
from tests.travel_time.networks import complete, floyd_warshall, gram, path, star, town

METHODS = ["classical", "landmark", "stress", "hyperbolic"]


def stress_of(graph, **options):
    return travel_time_map(graph, hops=graph.weights is None, **options).quality.stress


@pytest.mark.parametrize(
    ("graph", "dim"),
    [
        (town(0, 300, directed=False, centroids=0), 2),
        (town(1, 300, directed=False, centroids=0), 5),
        (Lattice(side=16).generate(0), 2),
        (Lattice(side=4).generate(0), 3),
    ],
)
def test_classical_equals_dense_eigh_up_to_rotation(graph, dim):
    metric = path_metric(graph)
    values, vectors = np.linalg.eigh(gram(floyd_warshall(metric.graph)))
    expected = vectors[:, -dim:] * np.sqrt(values[-dim:])
    points = fit_layout(metric, "classical", dim).points
    turned = points @ orthogonal_procrustes(points, expected)[0]
    np.testing.assert_allclose(turned, expected, atol=1e-7 * np.abs(expected).max())


@pytest.mark.parametrize("dim", [1, 2, 4])
@pytest.mark.parametrize(
    ("method", "landmarks"),
    [("classical", None), ("landmark", 8), ("stress", None), ("stress", 8), ("hyperbolic", 20)],
)
def test_euclidean_points_are_recovered(method, landmarks, dim):
    points = np.random.default_rng(dim).normal(size=(70, dim))
    result = travel_time_map(complete(points), dim=dim, method=method, landmarks=landmarks)
    error = 1e-3 if method == "hyperbolic" else 1e-8
    np.testing.assert_allclose(pdist(result.layout.points), pdist(points), atol=error)


@pytest.mark.parametrize("landmarks", [None, 30])
def test_hyperbolic_points_and_their_curvature_are_recovered(landmarks):
    rng = np.random.default_rng(0)
    r, theta = 3 * np.sqrt(rng.random(80)), rng.uniform(0, 2 * np.pi, 80)
    a, b = np.triu_indices(80, 1)
    weights = 10 * hyperbolic.distance((r[a], theta[a]), (r[b], theta[b]))
    graph = Graph.from_links(80, a, b, weights=weights)
    result = travel_time_map(graph, method="hyperbolic", landmarks=landmarks)
    assert result.layout.curvature == pytest.approx(-0.01, rel=1e-2)
    assert result.quality.stress < 2e-3


def test_a_star_is_never_exact_and_its_curvature_stays_bounded():
    result = travel_time_map(star(np.ones(3)), method="hyperbolic")
    assert 1e-3 < result.quality.stress < stress_of(star(np.ones(3))) / 3
    assert FLATTEST < 2 * np.sqrt(-result.layout.curvature) <= MOST_CURVED * (1 + 1e-9)


def test_a_tree_fits_hyperbolic_space_better():
    tree = Tree(nodes=300).generate(0)
    assert stress_of(tree, method="hyperbolic", landmarks=60) < stress_of(tree) / 2


@pytest.mark.parametrize("anchored", [False, True])
def test_hyperbolic_slopes_equal_finite_differences(anchored):
    rng = np.random.default_rng(0)
    points, anchors = rng.normal(size=(6, 3)), rng.normal(size=(6, 3)) if anchored else None
    wanted = cdist(*[rng.normal(size=(6, 2))] * 2)

    def slow(values):
        moved = values[:-1].reshape(6, 3)
        both = np.vstack([anchors if anchored else moved, moved])
        mapped = Layout(both, -np.exp(2 * values[-1])).rows(np.arange(6))[:, 6:]
        return ((mapped - wanted) ** 2).sum()

    values = np.append(points, np.log(0.7))
    each, by_point, by_bend = stress_and_slopes(points, 0.7, wanted, anchors)
    slopes = approx_fprime(values, slow, 1e-7)
    assert each.sum() == pytest.approx(slow(values))
    np.testing.assert_allclose(by_point.ravel(), slopes[:-1], atol=1e-4)
    assert anchored or by_bend == pytest.approx(slopes[-1], abs=1e-4)


@pytest.mark.parametrize("every", [1, 7])
def test_a_step_is_the_guttman_transform(every, monkeypatch):
    monkeypatch.setattr(methods, "_MOST_STEPS", 1)
    rng = np.random.default_rng(0)
    start, landmarks = rng.normal(size=(1100, 3)), np.arange(0, 1100, every)
    truth = rng.normal(size=(1100, 5))
    wanted, mapped = cdist(truth, truth[landmarks]), cdist(start, start[landmarks])
    ratio = np.divide(wanted, mapped, out=np.zeros_like(mapped), where=mapped > 0)
    expected = (ratio.sum(axis=1)[:, None] * start - ratio @ start[landmarks]) / len(landmarks)
    stepped = methods.majorise(start, wanted.T, landmarks)
    np.testing.assert_allclose(stepped, expected - expected.mean(axis=0), atol=1e-12)


def test_sparse_stress_is_nearly_as_good_even_in_a_small_world():
    graph = RandomHyperbolic(nodes=500, mean_degree=8).generate(0)
    assert stress_of(graph, landmarks=100) < 1.05 * stress_of(graph)


def test_each_method_wins_by_its_own_measure():
    graph = Lattice(side=12).generate(0)
    classical, least = (
        travel_time_map(graph, method=m, hops=True).quality for m in ("classical", "stress")
    )
    assert classical.strain < least.strain
    assert least.stress < classical.stress


@pytest.mark.parametrize("method", METHODS)
def test_the_unit_does_not_matter(method):
    graph = town(2)
    scaled = replace(graph, weights=graph.weights * 2.0**-40)
    assert stress_of(scaled, method=method) == pytest.approx(stress_of(graph, method=method))


@pytest.mark.parametrize("method", METHODS)
def test_more_dimensions_than_nodes(method):
    result = travel_time_map(path([3.0]), dim=4, method=method)
    assert result.layout.points.shape == (2, 4)
    assert result.quality.stress < 1e-6


def test_quality_is_recomputed_from_the_points():
    metric = path_metric(town(3, directed=False))
    points = np.random.default_rng(0).normal(size=(metric.size, 2)) * 200
    true, mapped = floyd_warshall(metric.graph), cdist(points, points)
    found, ratio = measure(metric, Layout(points)), mapped[true > 0] / true[true > 0]
    norm = np.linalg.norm
    assert found.stress == pytest.approx(norm(mapped - true) / norm(true))
    assert found.strain == pytest.approx(norm(gram(mapped) - gram(true)) / norm(gram(true)))
    assert found.distortion == pytest.approx(np.abs(ratio - 1).mean())
    assert found.worst_distortion == pytest.approx(ratio.max() / ratio.min())
    last = true[-1] > 0
    own = np.abs(mapped[-1, last] / true[-1, last] - 1).mean()
    assert found.node_distortion[-1] == pytest.approx(own)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "strss"}, "Did you mean 'stress'"),
        ({"dim": 0}, "dim: "),
        ({"dim": "two"}, "dim: "),
        ({"landmarks": 2}, "more than 2 landmarks"),
        ({"method": "classical"}, "Use the method 'landmark' or 'stress'"),
        ({"landmarks": 20_000}, "landmarks or fewer"),
    ],
)
def test_impossible_requests_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        travel_time_map(Lattice(side=150).generate(0), hops=True, **options)
