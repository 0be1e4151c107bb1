import numpy as np
import pytest
from scipy.stats import chisquare

from tasks.embedding.walks import random_walks, running_weights
from tasks.graph.graph import Graph


@pytest.mark.parametrize(("p", "q"), [(1, 1), (0.25, 4), (4, 0.25), (0.02, 1), (50, 50)])
@pytest.mark.parametrize("kind", ["plain", "weighted", "weighted and directed"])
def test_steps_follow_their_transition_probabilities(p, q, kind):
    rng = np.random.default_rng(0)
    ends = np.hstack([rng.integers(12, size=(2, 30)), [np.arange(12), np.roll(np.arange(12), 1)]])
    weights = rng.uniform(1, 5, 42) if "weighted" in kind else None
    graph = Graph.from_links(12, *ends, weights=weights, directed="directed" in kind)
    strength = graph.to_scipy().toarray()
    linked = strength > 0
    starts = np.arange(12).repeat(2000)
    walks = random_walks(graph, starts, 12, rng, p=p, q=q, running=running_weights(graph))
    counts = np.zeros((12, 12, 12))
    np.add.at(counts, (walks[:, :-2], walks[:, 1:-1], walks[:, 2:]), 1)
    weight = np.where(np.eye(12), 1 / p, np.where(linked, 1, 1 / q))[:, None] * strength
    expected = weight / weight.sum(axis=2, keepdims=True) * counts.sum(axis=2, keepdims=True)
    possible = expected > 0
    assert not counts[~possible].any()
    assert chisquare(counts[possible], expected[possible], ddof=linked.sum() - 1).pvalue > 1e-3


def test_a_walk_stops_at_a_dead_end():
    chain = Graph.from_links(3, [0, 1], [1, 2], directed=True)
    assert random_walks(chain, [0], 5, np.random.default_rng(0)).tolist() == [[0, 1, 2, -1, -1]]
