"""Smallest cuts against igraph's, and the ranking that is made of them."""

import itertools

import numpy as np
import pytest

from tasks.api.paths import fit_paths
from tasks.graph.graph import Graph
from tasks.paths.completion.method import smallest_cut
from tasks.paths.trials import draw_trials
from tests.paths.oracles import random_graph


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("links", [50, 90, 150, 400])
def test_a_cut_separates_the_ends_and_none_is_smaller(directed, links):
    graph = random_graph(40, links, links, directed=directed)
    trials, rng = draw_trials(graph), np.random.default_rng(0)
    for _ in range(60):
        source, target = rng.choice(40, 2, replace=False).tolist()
        network, cut = graph.to_igraph(), smallest_cut(trials, source, target).tolist()
        if network.are_adjacent(source, target):
            network.delete_edges([(source, target)])
        assert len(cut) == network.vertex_connectivity(source, target, neighbors="ignore")
        network.delete_edges([link for node in cut for link in network.incident(node, "all")])
        assert not {source, target} & set(cut) and target not in network.subcomponent(source, "out")


def test_a_path_that_blocks_two_others_is_rerouted():
    short, around = [0, 1, 2, 3, 4], ([1, 5, 6, 7, 4], [0, 8, 9, 10, 3])
    links = [link for way in (short, *around) for link in itertools.pairwise(way)]
    graph = Graph.from_links(11, *np.transpose(links))
    assert len(smallest_cut(draw_trials(graph), 0, 4)) == 2


@pytest.mark.parametrize("directed", [False, True])
def test_the_bottleneck_between_two_groups_goes_first(directed):
    group = np.array(np.nonzero(np.ones((6, 6))))
    necks = [[4, 5, 12, 12, 12], [12, 12, 6, 7, 8]]
    graph = Graph.from_links(13, *np.hstack([group, group + 6, necks]), directed=directed)
    for missing in 0, 0.05:
        method = {"name": "cuts", "geometry": False}
        answer = fit_paths(graph, method=method, missing=missing).between(0, 11)
        assert answer["node"][0] == "12" and answer["probability"].between(0, 1).all()
