from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tasks.geometry.hyperbolic import mean_chance, random_directions
from tasks.geometry.maps import HyperbolicMap
from tasks.sources.generate import generate_graph


@pytest.mark.parametrize("dim", [3, 16])
def test_distances_are_those_of_the_hyperboloid(dim):
    truth, nodes = generate_graph(40, dim=dim)[1], np.arange(40)
    space = np.sinh(truth.r)[:, None] * truth.direction
    cosh = np.outer(np.cosh(truth.r), np.cosh(truth.r)) - space @ space.T
    assert np.cosh(truth.distance(nodes[:, None], nodes)) == pytest.approx(cosh, rel=1e-6)


@pytest.mark.parametrize("dim", [2, 3, 8])
def test_blur_flattens_the_law_and_keeps_the_expected_links(dim):
    count, random = 200_000, np.random.default_rng(0)
    r = np.full(count, 10 + 2 / (dim - 1))
    sharp = HyperbolicMap(pd.RangeIndex(count), r, random_directions(count, dim, random), 19.0, 0.5)
    blurred, others = replace(sharp, blur=np.full(count, 0.2)), np.arange(1, count)
    before, after = (each.link_probability(0, others) for each in (sharp, blurred))
    assert before.mean() == pytest.approx(
        mean_chance(2 * sharp.log_reach(0), sharp.beta, dim), 0.05
    )
    assert after.mean() == pytest.approx(before.mean(), rel=0.05)
    assert after.max() < before.max() and after.min() > before.min()


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(("dim", "exponent"), [(3, 2.1), (5, 3.0), (16, 2.5)])
def test_generated_graphs_have_their_mean_degree_in_any_dimension(dim, exponent, directed):
    graph, truth = generate_graph(1500, dim=dim, exponent=exponent, directed=directed)
    assert graph.degrees.mean() == pytest.approx(10, rel=0.05)
    assert truth.dim == dim
