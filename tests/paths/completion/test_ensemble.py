"""The completed networks and their score, against slow and obvious versions."""

from dataclasses import replace

import numpy as np
import pytest

from tasks.api.graphs import remove_links
from tasks.geometry.map_files import load_map
from tasks.geometry.sides import with_model
from tasks.graph.graph import Graph
from tasks.paths.completion.detours import Atlas
from tasks.paths.completion.ensemble import fit_ensemble, score
from tasks.paths.nearness import near_geodesic
from tasks.paths.ranking import fit_method
from tasks.paths.trials import draw_trials
from tasks.paths.truth import connected_core
from tasks.sources.generators.directed_hyperbolic import RandomDirected
from tasks.sources.generators.hyperbolic import RandomHyperbolic
from tasks.support.statistics import precision_at

GENERATORS = [RandomHyperbolic, RandomDirected]


@pytest.mark.parametrize("generator", GENERATORS)
def test_detours_follow_the_mean_distance_to_the_geodesic(generator):
    maps = [generator(nodes=200).graph_and_map(seed)[1] for seed in range(3)]
    exact = np.mean([-near_geodesic(each, 0, 1) - np.log(2) for each in maps], axis=0)
    np.testing.assert_allclose(Atlas.of(maps).detours(0, 1)[2:], exact[2:].clip(0), atol=0.05)


@pytest.mark.parametrize("generator", GENERATORS)
def test_completion_beats_hops_the_geodesic_and_degrees_alone(generator):
    full = generator(nodes=600, mean_degree=8, temperature=0.3).generate(2)
    observed, trials = remove_links(full, 0.5), draw_trials(full)
    pairs = np.random.default_rng(0).choice(connected_core(observed), (80, 2), replace=False)
    truths = [trials.relevance(*pair) > 0.05 for pair in pairs]

    def precision(method):
        scores = fit_method(method, observed, missing=0.5)
        found = [(scores(*pair), true) for pair, true in zip(pairs, truths, strict=True)]
        return np.mean([precision_at(t.sum(), s[t], s[~t]) for s, t in found if t.any()])

    rivals = "geodesic", "network-degree", {"name": "completion", "geometry": False, "closure": 0}
    assert precision("completion") > max(map(precision, rivals)) + 0.02


def test_with_nothing_missing_no_link_is_added():
    graph = RandomHyperbolic(nodes=100, mean_degree=6).generate(0)
    for network in fit_ensemble(graph, 0, 0, networks=2).networks:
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
def test_degenerate_graphs_get_finite_scores(shape, directed):
    graph = Graph.from_links(9, *SHAPES[shape], directed=directed)
    linked = graph.undirected().degrees > 0
    for missing in 1e-9, 0.999:
        ensemble = fit_ensemble(graph, missing, 0, networks=2)
        np.testing.assert_array_equal(np.isfinite(score(ensemble, 0, 1)), linked)
        assert np.isnan(score(ensemble, 0, 8)).all()
