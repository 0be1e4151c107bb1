from types import SimpleNamespace

import numpy as np
import pytest

from tasks.graph.graph import Graph
from tasks.graph.search import index_links
from tasks.paths.evaluation import removals_to_disconnect
from tests.paths.oracles import random_graph

IN_NODE_ORDER = SimpleNamespace(random=lambda count: np.arange(count) / count)


def remove_one_by_one(graph, order, source, target):
    network = graph.to_igraph()
    for removed in range(len(order) + 1):
        if np.isinf(network.distances(source, target)[0][0]):
            return removed
        if removed < len(order):
            network.delete_edges(network.incident(order[removed], mode="all"))
    return np.nan


@pytest.mark.parametrize("directed", [False, True])
def test_equals_removing_one_node_at_a_time(directed):
    found, expected = [], []
    for seed in range(150):
        graph = random_graph(25, 30 + seed, seed, directed=directed)
        scores = np.random.default_rng(seed).choice([0, 1, 2, 3, np.nan], 25)
        order = np.argsort(-scores, kind="stable")
        expected.append(remove_one_by_one(graph, order[order > 1], 0, 1))
        found.append(removals_to_disconnect(index_links(graph), scores, 0, 1, IN_NODE_ORDER))
    np.testing.assert_array_equal(found, expected)
    assert 0 in found and np.isnan(found).any() and np.nanmax(found) > 15


def test_node_order_does_not_break_ties():
    graph, rng = index_links(Graph.from_links(11, [0, 1], [2, 2])), np.random.default_rng(0)
    counts = [removals_to_disconnect(graph, np.full(11, np.nan), 0, 1, rng) for _ in range(600)]
    assert np.mean(counts) == pytest.approx(5, abs=0.4)
