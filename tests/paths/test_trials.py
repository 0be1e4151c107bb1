from itertools import product

import numpy as np
import pytest

from tasks.graph.graph import Graph
from tasks.io.bundled import BUNDLED
from tasks.io.read import read_graph
from tasks.paths.trials import Trials, coin_flips, draw_trials
from tests.paths.oracles import inside_shortest_paths, random_graph, trial_graph


def lattice(side):
    cells = np.arange(side * side).reshape(side, side)
    tails, heads = np.r_[cells[:-1].ravel(), cells[:, :-1].ravel()], cells[1:].ravel()
    return Graph.from_links(side * side, tails, np.r_[heads, cells[:, 1:].ravel()])


def assert_equals_igraph(graph, removal, count, pairs):
    rng = np.random.default_rng(1)
    alive = np.array([coin_flips(graph.link_count, 1 - removal, rng) for _ in range(0, count, 64)])
    sources, targets = rng.integers(graph.node_count, size=(2, pairs))
    expected = np.zeros((pairs, graph.node_count), int)
    for trial in range(count):
        network = trial_graph(graph, alive, trial)
        expected += [
            inside_shortest_paths(network, *ends) for ends in zip(sources, targets, strict=True)
        ]
        # Equal totals after every trial mean equal trials.
        pair, node, times = Trials.of(graph, alive, trial + 1).count_on_paths(sources, targets)
        found = np.zeros_like(expected)
        found[pair, node] = times
        np.testing.assert_array_equal(found, expected)
    assert expected.any()


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(
    ("nodes", "links", "skew", "removal"),
    [(12, 30, 1, 0.5), (200, 400, 1, 0.2), (400, 1500, 4, 0.5), (80, 2000, 2, 0.9)],
)
def test_equals_igraph_trial_for_trial(nodes, links, skew, removal, directed):
    graph = random_graph(nodes, links, 0, directed=directed, skew=skew)
    assert_equals_igraph(graph, removal, count=70, pairs=10)


def test_equals_igraph_on_a_lattice_where_trials_drift_apart():
    assert_equals_igraph(lattice(25), 0.3, count=64, pairs=5)


@pytest.mark.slow
@pytest.mark.parametrize("directed", [False, True])
def test_equals_igraph_on_real_networks(data, directed):
    file = data / "directed/wiki-Vote.txt.gz" if directed else BUNDLED["as-22july06"]
    graph = read_graph(file, directed=directed)
    # Few of wiki-Vote's random pairs are joined by any path.
    connected = graph.subgraph(graph.largest_component(strong=True))
    assert_equals_igraph(connected, 0.5, count=40, pairs=8)


@pytest.mark.parametrize(("removal", "directed"), [(0.5, False), (0.13, False), (0.3, True)])
def test_agrees_with_exhaustive_enumeration(removal, directed):
    tails, heads = [0, 0, 1, 1, 2, 3, 4, 2, 5], [1, 2, 2, 3, 4, 5, 5, 3, 0]
    graph = Graph.from_links(6, tails, heads, directed=directed)
    exact = np.zeros(6)
    for kept in map(np.array, product([False, True], repeat=9)):
        chance = np.prod(np.where(kept, 1 - removal, removal))
        exact += chance * inside_shortest_paths(graph.keep_links(kept).to_igraph(), 0, 5)
    found = draw_trials(graph, trials=40_000, removal=removal).relevance(0, 5)
    assert np.all(np.abs(found - exact) <= 4 * np.sqrt(exact * (1 - exact) / 40_000))


def test_a_long_path_counts_only_when_every_link_survives():
    path = Graph.from_links(3000, range(2999), range(1, 3000))
    assert draw_trials(path, trials=3, removal=0).relevance(0, 2999).tolist() == [0, *[1] * 2998, 0]
    shares = draw_trials(path, trials=2048, removal=0.0002).relevance(2999, 0)[1:-1]
    assert np.ptp(shares) == 0
    assert shares[0] == pytest.approx(0.9998**2999, abs=0.045)


def test_only_the_centre_of_a_star_is_relevant():
    star = draw_trials(Graph.from_links(2000, [0] * 1999, range(1, 2000)), trials=4096)
    shares = star.relevance(5, 1999)
    assert shares[0] == pytest.approx(0.25, abs=0.03)
    assert not shares[1:].any() and not star.relevance(0, 5).any()


def test_linked_disconnected_and_equal_ends():
    trials = draw_trials(Graph.from_links(6, [0, 0, 1, 3], [1, 2, 2, 4]), trials=8192)
    assert trials.relevance(0, 1)[2] == pytest.approx(1 / 8, abs=0.015)
    for pair in [(0, 3), (5, 0), (3, 4), (1, 1)]:
        assert not trials.relevance(*pair).any()
    with pytest.raises(IndexError):
        trials.relevance(0, 6)


@pytest.mark.parametrize("chance", [0, 0.001, 0.3, 0.5, 0.75, 0.999, 1])
def test_coins_have_their_chance(chance):
    heads = np.bitwise_count(coin_flips(20_000, chance, np.random.default_rng(0)))
    variance = 64 * chance * (1 - chance)
    assert heads.mean() == pytest.approx(64 * chance, abs=4 * np.sqrt(variance / 20_000))
    assert heads.var() == pytest.approx(variance, rel=0.12)
