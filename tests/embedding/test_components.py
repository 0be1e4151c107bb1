from functools import cache

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from tasks.api.graphs import sample_graph
from tasks.embedding.hyperbolic import embed
from tasks.embedding.placement import place_nodes
from tasks.geometry.map_files import map_table
from tasks.geometry.sides import largest_component_of
from tasks.graph.graph import Graph
from tasks.io.read import read_graph
from tasks.paths.map_methods import near_geodesic
from tasks.sources.generate import generate_graph
from tasks.support.ranking import auc
from tests.embedding.graphs import link_probabilities


@cache
def scattered(directed=False):
    main = generate_graph(400, temperature=0.3)[0].to_networkx()
    small = [nx.barbell_graph(5, 2), nx.path_graph(9), nx.path_graph(2), nx.empty_graph(2)]
    whole = nx.disjoint_union_all([main, nx.karate_club_graph(), *small, *small])
    return read_graph(whole.to_directed() if directed else whole, directed=directed)


@pytest.mark.parametrize(("dim", "directed"), [(2, False), (2, True), (4, False)])
def test_smaller_components_follow_their_links_and_leave_the_largest_alone(dim, directed):
    graph = scattered(directed)
    found, component = embed(graph, dim=dim), graph.components()
    alone = embed(graph, dim=dim, components="largest")
    pd.testing.assert_frame_equal(map_table(largest_component_of(found)), map_table(alone))
    np.testing.assert_array_equal(found.component, component)

    nodes, chance = np.arange(graph.node_count), link_probabilities(found)
    distance, linked = found.distance(nodes[:, None], nodes), graph.to_scipy().toarray() > 0
    together = component[:, None] == component
    small = together & (component > 0) & (nodes[:, None] != nodes)
    assert auc(-distance[small & linked], -distance[small & ~linked]) > 0.85
    assert auc(-distance[small & linked], -distance[~together]) > 0.95
    assert np.median(chance[small & linked]) > 0.4
    assert chance[~together].max() < 0.05
    table = map_table(found)
    assert (table.filter(like="uncertainty")[component > 0] > np.pi / 2).all(axis=None)
    degrees = table.filter(like="hidden_degree").iloc[:, 0][component == 1]
    assert degrees.mean() == pytest.approx(graph.degrees[component == 1].mean(), rel=0.35)


@pytest.mark.parametrize("dim", [2, 3])
def test_a_network_of_small_pieces_spreads_them_out(dim):
    graph = read_graph(nx.disjoint_union_all([nx.complete_graph(4)] * 30))
    found, nodes = embed(graph, dim=dim), np.arange(120)
    distance = found.distance(nodes[:, None], nodes)
    assert auc(-distance[graph.links()], -distance[nodes[:, None] // 4 != nodes // 4]) > 0.99


def test_samples_and_geodesics_stay_within_components():
    found = embed(scattered())
    sources, targets = sample_graph(found).links()
    np.testing.assert_array_equal(found.component[sources], found.component[targets])
    main, other = (np.flatnonzero(found.component == each) for each in (0, 1))
    np.testing.assert_array_equal(~np.isnan(near_geodesic(found, *main[:2])), found.component == 0)
    assert np.isnan(near_geodesic(found, main[0], other[0])).all()


def test_placing_joins_a_stray_to_the_largest_component_and_a_newcomer_to_its_own():
    before = embed(scattered())
    stray, main, other = before.alone.argmax(), *((before.component == c).argmax() for c in (0, 1))
    labels = pd.Index([*before.labels[[stray, main, other]], "new"])
    after = place_nodes(before, Graph.from_links(labels, [0, 2], [1, 3]))
    assert after.component[[stray, -1]].tolist() == [0, 1]
    assert (after.link_probability(np.array([stray, -1]), np.array([main, other])) > 0.1).all()
    assert np.flatnonzero(after.theta[:-1] != before.theta).tolist() == [stray]
