import numpy as np
import pytest
from scipy.stats import chisquare

from tasks.embedding.skip_gram import embed_walks
from tasks.embedding.walks import random_walks
from tasks.graph.graph import Graph
from tests.paths.oracles import random_graph


@pytest.mark.parametrize(("p", "q"), [(1, 1), (0.25, 4), (4, 0.25), (0.02, 1), (50, 50)])
def test_steps_follow_their_transition_probabilities(p, q):
    graph = random_graph(12, 30, 3)
    linked = graph.to_scipy().toarray() > 0
    walks = random_walks(graph, np.arange(12).repeat(3000), 12, np.random.default_rng(0), p=p, q=q)
    counts = np.zeros((12, 12, 12))
    np.add.at(counts, (walks[:, :-2], walks[:, 1:-1], walks[:, 2:]), 1)
    weight = np.where(np.eye(12), 1 / p, np.where(linked, 1, 1 / q))[:, None] * linked
    expected = weight / weight.sum(axis=2, keepdims=True) * counts.sum(axis=2, keepdims=True)
    possible = expected > 0
    assert not counts[~possible].any()
    assert chisquare(counts[possible], expected[possible], ddof=linked.sum() - 1).pvalue > 1e-3


def test_a_walk_stops_at_a_dead_end():
    chain = Graph.from_links(3, [0, 1], [1, 2], directed=True)
    assert random_walks(chain, [0], 5, np.random.default_rng(0)).tolist() == [[0, 1, 2, -1, -1]]


@pytest.mark.parametrize("hierarchical", [False, True])
def test_two_cliques_come_apart_and_an_island_is_left_out(hierarchical):
    clique = np.array(np.triu_indices(15, 1))
    graph = Graph.from_links(32, *np.hstack([clique + 2, clique + 17, [[2, 0], [17, 1]]]))
    options = {"dimensions": 3, "walks": 40, "length": 30, "window": 4}
    points = embed_walks(graph, hierarchical=hierarchical, **options)
    assert np.isnan(points[:2]).all()
    apart = np.linalg.norm(points[2:, None] - points[2:], axis=2)
    assert apart[:15, 15:].mean() > 2 * apart[:15, :15].mean()
    other = embed_walks(graph, hierarchical=hierarchical, seed=1, **options)
    assert not np.allclose(points[2:], other[2:])
