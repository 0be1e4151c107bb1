import numpy as np
import pytest

from tasks.api.graphs import remove_links
from tasks.embedding.hyperbolic import embed, sample_maps
from tasks.geometry.alignment import angle_correlation
from tasks.geometry.held_out import OpenPairs
from tasks.geometry.spaces import link_scores
from tasks.graph.graph import Graph
from tasks.io.read import read_graph
from tasks.support.ranking import auc
from tests.embedding.graphs import all_probabilities, generated, generated_directed


@pytest.mark.parametrize("agreement", [0.0, 0.6, 1.0])
def test_recovers_both_sides_however_far_they_agree(agreement):
    graph = generated_directed(agreement)
    found = embed(graph)
    assert angle_correlation(found.outgoing.theta, graph.attributes["theta_out"]) > 0.9
    assert angle_correlation(found.incoming.theta, graph.attributes["theta_in"]) > 0.9
    assert found.outgoing.temperature == pytest.approx(0.4, abs=0.1)
    cosine = np.nanmean(np.cos(found.outgoing.theta - found.incoming.theta))
    assert cosine == pytest.approx(agreement, abs=0.1)


def test_each_side_expects_its_own_degrees_and_idle_copies_lie_outermost():
    graph = remove_links(generated_directed(0.0, 600), 0.6)
    found = embed(graph)
    chance = all_probabilities(found)
    for side, twin, degrees, expected in [
        (found.outgoing, found.incoming, graph.degrees, chance.sum(1)),
        (found.incoming, found.outgoing, graph.reversed().degrees, chance.sum(0)),
    ]:
        hubs, idle = np.argsort(-degrees)[:3], (degrees == 0) & side.placed
        assert expected[hubs] == pytest.approx(degrees[hubs], rel=0.2)
        assert idle.any()
        assert side.r[idle].min() >= np.nanmax(side.r[~idle])
        np.testing.assert_array_equal(side.theta[idle], twin.theta[idle])


def test_each_side_takes_its_own_exponent():
    found = embed(generated_directed(0.0, 600), exponent=2.2, exponent_in=4.0)
    assert (found.outgoing.exponent, found.incoming.exponent) == (2.2, 4.0)
    assert np.nanmin(found.outgoing.r) < np.nanmin(found.incoming.r) - 2


def test_draws_differ_and_stay_near_the_truth():
    graph = generated_directed(1.0, 600)
    first, second = sample_maps(graph, chains=1, samples=2)
    assert np.mean(first.incoming.theta != second.incoming.theta) > 0.9
    assert angle_correlation(second.incoming.theta, graph.attributes["theta_in"]) > 0.9


@pytest.mark.slow
def test_predicts_the_synapses_of_c_elegans(data):
    path = data / "directed/celegans/NeuronConnect.csv"
    graph = read_graph(path, directed=True, where=["Type=S,Sp"])
    unlinked = OpenPairs.of(graph).sample(200_000, np.random.default_rng(0))

    def score(found, links):
        return auc(link_scores(found, *links.links()), link_scores(found, *unlinked))

    assert score(embed(graph), graph) > 0.92
    fold = np.random.default_rng(0).permutation(graph.link_count) % 10
    held_out = [
        score(embed(graph.keep_links(fold != k), missing=0.1), graph.keep_links(fold == k))
        for k in range(10)
    ]
    assert np.mean(held_out) > 0.84


def test_links_that_are_all_returned_give_twins_one_angle():
    graph = generated(3000, 0.5)
    both_ways = Graph(graph.labels, graph.indptr, graph.indices, directed=True)
    found = embed(both_ways)
    assert np.nanmean(np.cos(found.outgoing.theta - found.incoming.theta)) > 0.98
    assert angle_correlation(found.incoming.theta, graph.attributes["theta"]) > 0.95
