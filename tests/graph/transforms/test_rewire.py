import numpy as np
import pytest

from tasks.geometry.sampling import has_links
from tasks.graph.graph import Graph
from tasks.graph.transform import Rewire
from tasks.sources.generate import generate_graph


@pytest.mark.parametrize("directed", [False, True])
def test_degrees_stay_and_links_move(directed):
    graph, _ = generate_graph(500, directed=directed, exponent=3)
    rewired = Rewire().apply(graph)
    assert np.array_equal(rewired.degrees, graph.degrees)
    assert np.array_equal(rewired.reversed().degrees, graph.reversed().degrees)
    assert has_links(graph, *rewired.links()).mean() < 0.15


@pytest.mark.parametrize("links", [0, 1, 4])
def test_a_star_cannot_change(links):
    star = Graph.from_links(5, [0] * links, range(1, links + 1))
    assert np.array_equal(Rewire().apply(star).indices, star.indices)


def test_a_campaigns_seed_yields_to_a_given_one():
    assert (Rewire().seeded(5).seed, Rewire(seed=0).seeded(5).seed) == (5, 0)
