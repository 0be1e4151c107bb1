from dataclasses import replace
from itertools import product

import networkx
import numpy as np
import pytest

from tasks.graph.graph import Graph
from tasks.io.options import BUNDLED
from tasks.io.read import read_graph
from tasks.paths.trials import draw_trials
from tests.paths.oracles import (
    coin_words,
    inside_shortest_paths,
    random_graph,
    trial_graph,
    with_lengths,
)


def lattice(side):
    cells = np.arange(side * side).reshape(side, side)
    tails, heads = np.r_[cells[:-1].ravel(), cells[:, :-1].ravel()], cells[1:].ravel()
    return Graph.from_links(side * side, tails, np.r_[heads, cells[:, 1:].ravel()])


def assert_equals_igraph(graph, removal, count, pairs):
    trials = draw_trials(graph, removal=removal, seed=1)
    ends = np.random.default_rng(1).integers(graph.node_count, size=(pairs, 2))
    expected = np.zeros((pairs, graph.node_count), int)
    for trial in range(count):
        network = trial_graph(graph, trials, trial)
        expected += [inside_shortest_paths(network, *pair) for pair in ends]
        # Equal totals after every trial mean equal trials.
        found = np.zeros_like(expected)
        for row, pair in zip(found, ends, strict=True):
            nodes, times = replace(trials, count=trial + 1).count_on_paths(*pair)
            row[nodes] = times
        np.testing.assert_array_equal(found, expected)
    assert expected.any()


LENGTHS = {
    "distinct": np.linspace(0.01, 1, 10_007) ** 3,
    "ties": [0.1, 0.2, 0.3],
    "zeros": [0, 1, 1, 2, 5],
    "all zero": [0],
}


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("lengths", LENGTHS)
@pytest.mark.parametrize(
    ("nodes", "links", "skew", "removal"), [(12, 30, 1, 0.5), (150, 500, 3, 0.3)]
)
def test_lengths_equal_igraph_trial_for_trial(nodes, links, skew, removal, lengths, directed):
    graph = random_graph(nodes, links, 0, directed=directed, skew=skew)
    assert_equals_igraph(with_lengths(graph, LENGTHS[lengths]), removal, count=24, pairs=6)


@pytest.mark.parametrize("directed", [False, True])
def test_equal_lengths_give_the_same_trials_as_hops(directed):
    graph = random_graph(3000, 9000, 0, directed=directed, skew=3)
    hops, lengths = draw_trials(graph), draw_trials(with_lengths(graph, [0.7]))
    for pair in (0, 700), (30, 5), (900, 901):
        np.testing.assert_array_equal(hops.relevance(*pair), lengths.relevance(*pair))


def test_links_of_length_zero_give_the_nodes_of_simple_paths():
    for seed in range(60):
        graph = with_lengths(random_graph(9, 13, seed), [0, 0, 1], seed)
        network = graph.to_networkx()
        paths = list(networkx.all_simple_paths(network, "0", "1"))
        lengths = [networkx.path_weight(network, path, "weight") for path in paths]
        shortest = [path for path, each in zip(paths, lengths, strict=True) if each == min(lengths)]
        expected = {int(node) for path in shortest for node in path[1:-1]}
        assert set(draw_trials(graph).on_shortest_paths(0, 1)) == expected


def test_no_path_by_length_passes_a_zone_centroid():
    zones = {"centroid": np.array([True, False, False, True, False])}
    tails, heads, lengths = [0, 1, 3, 1, 2], [1, 3, 4, 2, 4], [0, 0, 0, 1, 1]
    graph = Graph.from_links(5, tails, heads, weights=lengths, attributes=zones)
    assert sorted(draw_trials(graph).on_shortest_paths(0, 4)) == [1, 2]
    assert list(draw_trials(graph).on_shortest_paths(0, 3)) == [1]


def test_a_centroid_that_is_a_place_closes_no_node():
    places = {"centroid": np.array(["POINT (1 2)"] * 3, object)}
    graph = Graph.from_links(3, [0, 1], [1, 2], weights=[1, 1], attributes=places)
    assert list(draw_trials(graph).on_shortest_paths(0, 2)) == [1]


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
    assert_equals_igraph(connected, 0.5, count=20, pairs=8)
    assert_equals_igraph(with_lengths(connected, np.arange(50.0)), 0.5, count=12, pairs=8)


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
def test_coins_have_their_chance_and_are_independent(chance):
    graph = Graph.from_links(20_001, [0] * 20_000, range(1, 20_001))
    words = [coin_words(graph, draw_trials(graph, removal=1 - chance), word) for word in (0, 1)]
    heads, variance = np.bitwise_count(words[0]), 64 * chance * (1 - chance)
    assert heads.mean() == pytest.approx(64 * chance, abs=4 * np.sqrt(variance / 20_000))
    assert heads.var() == pytest.approx(variance, rel=0.12)
    for other in words[1], np.roll(words[0], 1):
        both = np.bitwise_count(words[0] & other)
        assert both.mean() == pytest.approx(64 * chance**2, abs=0.15)
