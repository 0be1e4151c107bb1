import networkx as nx
import numpy as np
import pytest
from scipy.spatial.distance import pdist

from tasks.api.travel_time import embeddability, travel_time_map
from tasks.graph.graph import Graph
from tasks.sources.generate import Lattice
from tests.travel_time.networks import complete, cycle, floyd_warshall, gram, path, star

UNITS = [1e-9, 1, 1e9]


def assert_witnessed(graph, size=4):
    found = embeddability(graph)
    assert (found.embeddable, found.dimensions) == (False, None)
    assert found.negative_share > 0
    nodes = graph.positions(found.witness.index)
    distances = floyd_warshall(graph)[np.ix_(nodes, nodes)]
    np.testing.assert_allclose(found.witness, distances)
    spectrum = np.linalg.eigvalsh(gram(distances))
    assert len(nodes) == size
    assert spectrum[0] < -1e-9 * spectrum[-1]


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize("links", [1, 2, 40])
def test_a_path_embeds_on_a_line_and_in_order(links, unit):
    weights = np.random.default_rng(links).uniform(1, 5, links) * unit
    found = embeddability(path(weights))
    assert (found.embeddable, found.dimensions, len(found.witness)) == (True, 1, 0)
    points = travel_time_map(path(weights), method="classical").layout.points
    steps = np.diff(points[:, 0])
    np.testing.assert_allclose(steps * np.sign(steps[0]), weights)
    assert not points[:, 1].any()


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize("nodes", [4, 5, 9, 30])
def test_stars_and_cycles_of_more_than_three_nodes_do_not_embed(nodes, unit):
    weights = np.random.default_rng(nodes).uniform(1, 1.5, nodes) * unit
    for lengths in (weights, np.full(nodes, unit)):
        assert_witnessed(star(lengths[1:]))
        assert_witnessed(cycle(lengths))


def test_three_nodes_always_embed():
    assert embeddability(cycle([3, 4, 5])).dimensions == 2
    assert embeddability(star([1, 2])).dimensions == 1


@pytest.mark.parametrize("nodes", [3, 4, 12])
def test_a_complete_graph_with_unit_weights_is_a_simplex(nodes):
    graph = nx.complete_graph(nodes)
    assert embeddability(graph).dimensions == nodes - 1
    np.testing.assert_allclose(pdist(travel_time_map(graph, dim=nodes - 1).layout.points), 1)


@pytest.mark.parametrize("dim", [1, 2, 5])
def test_a_point_set_has_its_dimension(dim):
    points = np.random.default_rng(dim).normal(size=(30, dim))
    assert embeddability(complete(points)).dimensions == dim


def test_a_witness_may_need_five_nodes():
    # Every four of these fit, but two apexes over a triangle are at most 1.633 apart.
    tails, heads = np.triu_indices(5, 1)
    assert_witnessed(Graph.from_links(5, tails, heads, weights=[1.7] + [1] * 9), size=5)


def test_a_centroid_can_break_the_triangle_inequality():
    zone = {"centroid": np.array([True, False, False])}
    graph = Graph.from_links(3, [0, 0, 1], [1, 2, 2], weights=[1, 1, 5], attributes=zone)
    assert_witnessed(graph, size=3)


def test_the_spectrum_is_that_of_the_gram_matrix():
    graph = Lattice(side=6).generate(0)
    expected = np.linalg.eigvalsh(gram(floyd_warshall(graph)))[::-1]
    np.testing.assert_allclose(embeddability(graph, hops=True).spectrum, expected, atol=1e-9)


def test_a_sample_can_refute_but_not_prove():
    assert embeddability(Lattice(side=20).generate(0), hops=True, sample=30).embeddable is False
    undecided = embeddability(path(np.ones(99)), sample=30)
    assert undecided.embeddable is None
    assert "30 nodes sampled from 100" in undecided.verdict
