import numpy as np
import pytest
from scipy.stats import kstest, spearmanr

from tasks.sources.generate import generate_graph
from tasks.support.errors import InputError


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("exponent", [1.6, 2, 2.5, 500])
@pytest.mark.parametrize("temperature", [0, 0.5, 0.99])
def test_the_mean_degree_is_the_one_asked_for(directed, exponent, temperature):
    graph, _ = generate_graph(
        4000, directed=directed, mean_degree=8, exponent=exponent, temperature=temperature
    )
    assert graph.degrees.mean() == pytest.approx(8, rel=0.025)


def test_coordinates_have_the_models_densities_and_come_with_the_graph():
    graph, truth = generate_graph(5000, exponent=2.6, seed=3)
    r, theta = graph.attributes["r"], graph.attributes["theta"]
    assert (r == truth.r).all()
    assert (
        kstest((np.cosh(0.8 * r) - 1) / (np.cosh(0.8 * truth.radius) - 1), "uniform").pvalue > 0.01
    )
    assert kstest(theta / (2 * np.pi), "uniform").pvalue > 0.01


def test_each_side_has_its_own_degree_exponent():
    graph, _ = generate_graph(30_000, directed=True, exponent=2.4, exponent_in=3.2, mean_degree=20)
    for degrees, exponent in (graph.degrees, 2.4), (graph.reversed().degrees, 3.2):
        tail = degrees[degrees >= 70]
        assert 1 + 1 / np.log(tail / 69.5).mean() == pytest.approx(exponent, abs=0.25)


@pytest.mark.parametrize("agreement", [0, 0.6, 1])
def test_the_two_sides_agree_as_far_as_asked(agreement):
    both = {"angle_agreement": agreement, "popularity_agreement": agreement}
    true = generate_graph(4000, directed=True, **both)[0].attributes
    assert np.cos(true["theta_out"] - true["theta_in"]).mean() == pytest.approx(agreement, abs=0.04)
    assert spearmanr(true["r_out"], true["r_in"]).statistic == pytest.approx(agreement, abs=0.05)


def test_the_seed_decides_the_graph():
    first, again, other = (generate_graph(200, seed=seed)[0].indices for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(
    "options",
    [{"temperature": 1}, {"exponent": 1}, {"mean_degree": 60}, {"nodes": 10**9}, {"nodes": 1}],
)
def test_impossible_requests_are_refused_at_once(options):
    with pytest.raises(InputError, match=next(iter(options)).replace("mean_degree", "too high")):
        generate_graph(**{"nodes": 100} | options)


def test_a_mean_degree_out_of_reach_names_the_range():
    with pytest.raises(InputError, match="give from"):
        generate_graph(1000, exponent=1.001, mean_degree=2)
