from dataclasses import replace
from functools import cache

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from tasks.api.fit_report import fit_report
from tasks.api.graphs import sample_graph
from tasks.embedding.hyperbolic import embed
from tasks.embedding.placement import place_nodes
from tasks.fit_report.structure import square_clustering
from tasks.geometry.map_files import map_table
from tasks.graph.graph import Graph
from tasks.graph.two_mode import two_sides
from tasks.io.read import read_graph
from tasks.sources.generate import generate_graph
from tasks.support.errors import InputError
from tests.embedding.graphs import link_probabilities

SIDE = (np.arange(700) >= 500).astype(int)


@cache
def two_mode():
    truth = generate_graph(700, mean_degree=24, temperature=0.3)[1]
    return sample_graph(replace(truth, side=SIDE))


def test_sides_are_noticed_only_on_clear_evidence():
    graph, tree = two_mode(), read_graph(nx.balanced_tree(3, 4))
    main = graph.largest_component()
    np.testing.assert_array_equal(two_sides(graph)[main], SIDE[main])
    with_odd_cycle = np.column_stack([graph.links(), main[:2]])
    assert two_sides(Graph.from_links(700, *with_odd_cycle)) is None
    assert two_sides(tree) is None
    assert two_sides(read_graph(nx.cycle_graph(100))) is None
    depth = np.array(tree.to_igraph().distances(0)[0])
    np.testing.assert_array_equal(
        two_sides(replace(tree, attributes={"side": depth % 2})), depth % 2
    )
    assert two_sides(replace(tree, attributes={"side": depth > 2})) is None


@pytest.mark.parametrize("dim", [2, 3])
def test_the_map_links_only_across_its_sides_and_as_often_as_the_network(dim):
    graph = two_mode()
    found = embed(graph, dim=dim)
    chance, (sources, targets) = link_probabilities(found), sample_graph(found).links()
    assert not chance[found.side[:, None] == found.side].any()
    assert (found.side[sources] != found.side[targets]).all()
    assert chance.sum() / 2 == pytest.approx(graph.link_count, rel=0.15)
    hidden = map_table(found).hidden_degree
    for side in 0, 1:
        assert hidden[side == SIDE].mean() == pytest.approx(
            graph.degrees[side == SIDE].mean(), 0.25
        )


def test_one_mode_turns_it_off():
    assert embed(two_mode(), one_mode=True).side is None


def test_the_report_judges_by_squares_and_by_pairs_across_the_sides():
    report = fit_report(two_mode(), held_out=0.5, samples=2)
    assert (report.verdict, report.summary.two_mode[0]) == ("geometric", True)
    assert report.summary.clustering[0] == pytest.approx(report.summary.model_clustering[0], 0.3)
    random = read_graph(nx.bipartite.gnmk_random_graph(200, 100, 1500, seed=0))
    summary = fit_report(random, held_out=0.5, samples=2).summary
    assert summary.verdict[0] == "not geometric"
    assert summary.held_out_auc[0] == pytest.approx(0.5, abs=0.05)


def test_square_clustering_is_the_chance_that_a_walk_closes():
    network = nx.bipartite.gnmk_random_graph(60, 40, 500, seed=1)

    def closing(node):
        closed = alive = 0
        for a in network[node]:
            for b in set(network[a]) - {node}:
                for c in set(network[b]) - {a}:
                    chance = 1 / ((len(network[a]) - 1) * (len(network[b]) - 1))
                    closed, alive = closed + chance * (c in network[node]), alive + chance
        return closed / alive

    exact = np.mean([closing(node) for node in network if len(network[node]) > 1])
    assert square_clustering(read_graph(network)).mean() == pytest.approx(exact, abs=0.02)


def test_a_new_node_takes_the_other_side_and_cannot_link_to_both():
    before = embed(two_mode(), components="largest")
    first, second = (before.labels[before.side == each][0] for each in (0, 1))
    labels = pd.Index(["new", first, second])
    assert place_nodes(before, Graph.from_links(labels, [0], [1])).side[-1] == 1
    with pytest.raises(InputError, match="two nodes of one side"):
        place_nodes(before, Graph.from_links(labels, [0, 0], [1, 2]))
