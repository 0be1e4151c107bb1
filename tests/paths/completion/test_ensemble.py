"""The completed networks and their score, against slow and obvious versions."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from tasks.api.graphs import remove_links
from tasks.geometry.map_files import load_map
from tasks.geometry.sides import with_model
from tasks.graph.graph import Graph
from tasks.graph.search import index_links
from tasks.paths.completion.ensemble import consult, fit_ensemble
from tasks.paths.losses import highest_plausible_rate
from tasks.paths.ranking import fit_method
from tasks.paths.trials import connected_core, draw_trials
from tasks.sources.generate import RandomDirected, RandomHyperbolic
from tasks.support.ranking import precision_at
from tests.paths.oracles import random_graph, with_lengths

GENERATORS = [RandomHyperbolic, RandomDirected]


def score(ensemble, source, target):
    return consult(ensemble, source, target, shortest=False).probabilities()


@pytest.mark.parametrize("shortest", [False, True])
@pytest.mark.parametrize("generator", GENERATORS)
def test_votes_and_visits_equal_their_definitions(generator, shortest):
    graph = remove_links(generator(nodes=120, mean_degree=5).generate(1), 0.4)
    ensemble = fit_ensemble(graph, 0.4, 0, networks=3, geometry=False)
    source, target = connected_core(graph)[[-2, -1]]
    opinion = consult(ensemble, source, target, shortest)
    for found, networks in zip(opinion.votes, ensemble.networks, strict=True):
        votes = np.array([1 - np.exp(-each.relevance(source, target) / 0.05) for each in networks])
        for row, network in zip(votes, networks if shortest else [], strict=False):
            row[network.on_shortest_paths(source, target)] = 1
        assert votes.any()
        np.testing.assert_allclose(found, votes.mean(axis=0))
    steps = 0
    for side, end in (graph, source), (graph.reversed(), target):
        walk = side.to_scipy().toarray() / np.maximum(side.degrees, 1)[:, None]
        steps += np.array([np.linalg.matrix_power(walk, power)[end] for power in (1, 2, 3)])
    np.testing.assert_allclose(opinion.visits, [steps[0], steps[1] + steps[2]])


@pytest.mark.parametrize("missing", [0, 0.4, 0.6])
def test_the_highest_plausible_rate_bounds_a_random_loss(missing):
    full = RandomHyperbolic(nodes=2000, mean_degree=10, temperature=0.2).generate(0)
    highest = highest_plausible_rate(index_links(remove_links(full, missing)))
    assert highest == pytest.approx(max(missing, 0.15), abs=0.12)


@pytest.mark.parametrize("directed", [False, True])
def test_observed_links_keep_their_lengths(directed):
    graph = with_lengths(random_graph(100, 500, 0, directed=directed), np.arange(1.0, 50))
    observed = graph.to_scipy().toarray()
    for network in fit_ensemble(graph, 0.5, 0, networks=2, geometry=False).networks[-1]:
        indptr, indices, lengths, _ = network.forward
        completed = sparse.csr_array((lengths, indices, indptr), shape=(100, 100)).toarray()
        np.testing.assert_array_equal(completed[observed > 0], observed[observed > 0])
        assert np.count_nonzero(completed) > 1.2 * np.count_nonzero(observed)


def precisions_on(full):
    observed, trials = remove_links(full, 0.5), draw_trials(full)
    pairs = np.random.default_rng(0).choice(connected_core(observed), (80, 2), replace=False)
    truths = [trials.relevance(*pair) > 0.05 for pair in pairs]

    def precision(scores):
        found = [(scores(*pair), true) for pair, true in zip(pairs, truths, strict=True)]
        return np.mean([precision_at(t.sum(), s[t], s[~t]) for s, t in found if t.any()])

    def by_method(name):
        return precision(fit_method(name, observed, missing=0.5))

    def by_votes(**parts):
        ensemble = fit_ensemble(observed, 0.5, 0, random_loss=True, **parts)
        return precision(lambda *pair: consult(ensemble, *pair, shortest=False).votes[0])

    methods = map(by_method, ["completion", "geodesic", "network-degree"])
    return [*methods, by_votes(), by_votes(geometry=False, closure=False)]


@pytest.mark.parametrize("generator", GENERATORS)
@pytest.mark.slow
def test_completion_beats_hops_the_geodesic_and_degrees_alone(generator):
    # On a single graph of this size, the noise is nearly as large as the margin.
    graphs = map(generator(nodes=600, mean_degree=8, temperature=0.3).generate, range(4))
    completion, *rivals, votes, by_degrees = np.mean([precisions_on(x) for x in graphs], axis=0)
    assert completion > max(rivals) + 0.02 and votes > by_degrees + 0.02


def test_with_nothing_missing_no_link_is_added():
    graph = RandomHyperbolic(nodes=100, mean_degree=6).generate(0)
    for network in fit_ensemble(graph, 0, 0, networks=2).networks[0]:
        np.testing.assert_array_equal(network.forward[1], graph.indices)


def test_a_given_map_needs_no_link_law_and_may_lack_nodes():
    graph, true_map = RandomHyperbolic(nodes=150, mean_degree=8).graph_and_map(0)
    absent = np.where(np.arange(150) % 5, 0, np.nan)
    partial = replace(true_map, r=true_map.r + absent, direction=true_map.theta + absent)
    ensemble = fit_ensemble(graph, 0.3, 0, [load_map(with_model(partial, np.nan, np.nan), graph)])
    for pair in (0, 1), (1, 2):
        assert np.isfinite(score(ensemble, *pair)[graph.degrees > 0]).all()


SHAPES = {
    "one link": ([0], [1]),
    "star": ([0] * 7, range(1, 8)),
    "chain": (range(7), range(1, 8)),
    "matching": ([0, 2, 4], [1, 3, 5]),
    "complete": np.nonzero(np.ones((8, 8))),
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("lengths", [None, [0, 2.5]])
def test_degenerate_graphs_get_finite_scores(shape, directed, lengths):
    graph = Graph.from_links(9, *SHAPES[shape], directed=directed)
    graph = graph if lengths is None else with_lengths(graph, lengths)
    linked = graph.undirected().degrees > 0
    for missing in 1e-9, 0.999:
        ensemble = fit_ensemble(graph, missing, 0, networks=2)
        np.testing.assert_array_equal(np.isfinite(score(ensemble, 0, 1)), linked)
        np.testing.assert_array_equal(np.isfinite(score(ensemble, 0, 8)), linked)
