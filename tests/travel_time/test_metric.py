import numpy as np
import pytest
from scipy.sparse import csgraph

from tasks.graph.graph import Graph
from tasks.sources.generate import Lattice, Tree
from tasks.support.errors import InputError
from tasks.support.threads import limit_threads
from tasks.travel_time.metric import asymmetry, path_metric, tree_walk
from tests.travel_time.networks import floyd_warshall, path, town


@pytest.mark.parametrize("weighted", [True, False])
@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("seed", range(12))
def test_distances_equal_floyd_warshall(seed, directed, weighted):
    graph = town(seed, directed=directed, weighted=weighted)
    metric = path_metric(graph)
    there = floyd_warshall(graph)[np.ix_(metric.nodes, metric.nodes)]
    assert np.isfinite(there).all()
    assert metric.closed.any()
    everyone = np.arange(metric.size)
    with limit_threads(1 + seed % 2):
        np.testing.assert_allclose(metric.outward(everyone), there)
        np.testing.assert_allclose(metric.inward(everyone), there.T)
        np.testing.assert_allclose(metric.rows(everyone), (there + there.T) / 2)
        np.testing.assert_allclose(metric.matrix(), (there + there.T) / 2)


def test_a_large_one_way_ring_is_half_its_length_apart_everywhere():
    nodes = np.arange(600)
    ring = Graph.from_links(600, nodes, np.roll(nodes, 1), directed=True)
    np.testing.assert_array_equal(path_metric(ring).matrix(), 300 * (1 - np.eye(600)))


def test_a_centroid_does_not_join_two_components():
    zone = {"centroid": np.arange(6) == 3}
    graph = Graph.from_links(6, range(5), range(1, 6), attributes=zone)
    assert path_metric(graph).nodes.tolist() == [0, 1, 2, 3]


def test_asymmetry_of_a_triangle_with_one_two_way_street():
    graph = Graph.from_links(3, [0, 1, 2, 1], [1, 2, 0, 0], directed=True)
    found = asymmetry(path_metric(graph), np.random.default_rng(0))
    assert found.one_way_links == pytest.approx(2 / 3)
    assert found.mean == pytest.approx(2 / 4)


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (path([1, -2]), "from '1' to '2' has weight -2"),
        (path([np.inf]), "weight inf"),
        (path([0, 0]), "Every link has weight 0"),
        (Graph.from_links(3, [0, 1], [1, 2], directed=True), "without 'directed'"),
        (Graph.from_links(3, [], []), "nothing to map"),
    ],
)
def test_unusable_networks_are_explained(graph, message):
    with pytest.raises(InputError, match=message):
        path_metric(graph)


def test_spread_nodes_are_distinct_and_equally_likely():
    metric, rng = path_metric(Lattice(side=5).generate(0)), np.random.default_rng(0)
    samples = np.array([metric.spread_nodes(5, rng) for _ in range(400)])
    assert (np.diff(samples) > 0).all()
    assert np.abs(np.bincount(samples.ravel()) - 80).max() < 32


@pytest.mark.parametrize("directed", [True, False])
def test_the_walk_is_depth_first(directed):
    graph = path_metric(town(1, directed=directed)).graph
    tree = csgraph.breadth_first_tree(graph.to_scipy(weighted=False), 7).sorted_indices()
    order = csgraph.depth_first_order(tree, 7)[0]
    np.testing.assert_array_equal(np.argsort(tree_walk(graph, 7)), order)


def test_the_generators_have_their_shapes():
    lattice = Lattice(side=4).generate(0)
    x, y = lattice.attributes["x"], lattice.attributes["y"]
    blocks = np.abs(x[:, None] - x) + np.abs(y[:, None] - y)
    np.testing.assert_array_equal(floyd_warshall(lattice), blocks)
    assert Tree(nodes=7, children=2).generate(0).degrees.tolist() == [2, 3, 3, 1, 1, 1, 1]
    grown = Tree(nodes=50).generate(1)
    assert (grown.link_count, len(grown.largest_component())) == (49, 50)
