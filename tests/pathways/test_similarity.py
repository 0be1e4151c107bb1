import tracemalloc

import numpy as np
import pytest
from scipy import stats

from tasks.graph.graph import Graph
from tasks.graph.shared_partners import similar_pairs
from tasks.graph.transform import choose_transform
from tasks.io.read import read_graph
from tasks.support.errors import InputError


def modular(seed, nodes=60):
    rng = np.random.default_rng(seed)
    group = rng.integers(4, size=nodes)
    chance = np.where(group[:, None] == group, 0.6, 0.02)
    chance[:2] = 0.9
    return Graph.from_links(nodes + 3, *np.nonzero(np.triu(rng.random(chance.shape) < chance)))


def every_p_value(graph):
    linked = np.flatnonzero(graph.degrees)
    adjacency = graph.to_scipy().toarray()
    a, b = (linked[ends] for ends in np.triu_indices(len(linked), 1))
    shared = (adjacency @ adjacency)[a, b]
    p = stats.hypergeom.sf(shared - 1, len(linked), graph.degrees[a], graph.degrees[b])
    return a, b, shared, p


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("correction", "alpha"), [("none", 1), ("none", 0.01), ("fdr", 0.05), ("bonferroni", 0.05)]
)
def test_pairs_and_p_values_equal_scipy(seed, correction, alpha):
    graph = modular(seed)
    a, b, shared, p = every_p_value(graph)
    adjusted = {"none": p, "fdr": stats.false_discovery_control(p), "bonferroni": p * len(p)}
    keep = (adjusted[correction] <= alpha) & (shared > 0)
    found = similar_pairs(graph, alpha, correction).sort_values(["source", "target"])
    assert keep.any()
    np.testing.assert_array_equal(found.iloc[:, :3], np.column_stack([a, b, shared])[keep])
    np.testing.assert_allclose(found["p_value"], p[keep], rtol=1e-9)


def test_the_transform_keeps_labels_and_drops_nodes_like_no_other():
    graph = modular(0)
    pairs = similar_pairs(graph, 0.05, "fdr")
    similar = choose_transform({"name": "similarity", "alpha": 0.05}).apply(graph)
    assert similar.link_count == len(pairs)
    assert set(similar.labels) == set(graph.labels[np.union1d(pairs["source"], pairs["target"])])


def test_nothing_significant_and_direction_are_explained():
    similarity = choose_transform("similarity")
    with pytest.raises(InputError, match="Raise alpha"):
        similarity.apply(Graph.from_links(4, [0, 1, 2], [1, 2, 3]))
    with pytest.raises(InputError, match="undirected"):
        similarity.apply(Graph.from_links(3, [0, 1], [1, 2], directed=True))


def test_too_dense_a_network_is_refused_at_once():
    star = Graph.from_links(80_001, np.zeros(80_000, int), np.arange(1, 80_001))
    with pytest.raises(InputError, match="3,199,960,000 two-step paths"):
        similar_pairs(star, 0.05, "fdr")


@pytest.mark.slow
def test_menche_builds_in_little_memory(data):
    graph = read_graph(data / "ppi/Menche2015_DataS1_interactome.tsv.gz")
    tracemalloc.start()
    similar = choose_transform("similarity").apply(graph)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert similar.node_count > 5000
    assert peak < 500e6
