"""`paths` is not sure of a path where the complete network probably has none."""

import igraph
import numpy as np
import pytest
from scipy.stats import poisson

from tasks.api.graphs import remove_links
from tasks.api.paths import fit_paths
from tasks.graph.graph import Graph
from tasks.io.read import read_graph
from tasks.paths.evaluation import linked_nodes
from tasks.paths.losses import broken_share, fit_joining
from tasks.paths.trials import connected_core, draw_trials
from tasks.sources.generate import RandomDirected, RandomHyperbolic
from tests.paths.oracles import random_graph

QUICK = {"name": "completion", "networks": 2, "geometry": False}


def core_of(graph):
    return graph.subgraph(connected_core(graph))


def lattice(side):
    links = igraph.Graph.Lattice([side, side], circular=False).get_edgelist()
    return Graph.from_links(side**2, *np.transpose(links))


KINDS = {
    "random": lambda: core_of(random_graph(300, 900, 0)),
    "hyperbolic": lambda: core_of(RandomHyperbolic(nodes=400, mean_degree=10).generate(0)),
    "directed": lambda: core_of(RandomDirected(nodes=400, mean_degree=10).generate(0)),
    "lattice": lambda: lattice(20),
}


def side_by_side(graph, copies):
    links = np.hstack([np.add(graph.links(), copy * graph.node_count) for copy in range(copies)])
    return Graph.from_links(copies * graph.node_count, *links, directed=graph.directed)


def chances_of_pairs_apart(graph, missing):
    observed, joining = draw_trials(graph), fit_joining(graph, missing, 0)
    pairs = np.random.default_rng(0).choice(linked_nodes(graph), (300, 2))
    return [joining.chance(a, b) for a, b in pairs if a != b and not observed.joins(a, b)]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("missing", "most"), [(0.001, 0.01), (0.05, 0.2), (None, 0.6)])
def test_two_unrelated_networks_are_probably_not_joined(kind, missing, most, caplog):
    one = KINDS[kind]()
    finder = fit_paths(side_by_side(one, 2), method=QUICK, missing=missing)
    across = finder.between(3, one.node_count + 50)
    assert 0 < across["probability"].max() <= across["high"].max() < most
    np.testing.assert_allclose(across["probability"], across.eval("score * chance_joined"))
    assert "joins them at all" in caplog.text
    assert (finder.between(3, 50)["chance_joined"] == 1).all()


def test_the_probabilities_of_other_methods_are_scaled_too():
    finder = fit_paths(side_by_side(KINDS["random"](), 2), method="degree", missing=0.05)
    assert finder.between(3, 400)["probability"][0] < finder.between(3, 50)["probability"][0] / 10


@pytest.mark.parametrize("missing", [0.05, None])
def test_many_small_cliques_are_not_joined(missing):
    cliques = side_by_side(Graph.from_links(5, *np.triu_indices(5, 1)), 40)
    assert max(chances_of_pairs_apart(cliques, missing)) < 0.05


@pytest.mark.parametrize(("missing", "most"), [(0.02, 0.1), (0.3, 0.6)])
def test_links_that_all_lead_one_way_give_no_path_back(missing, most):
    tails, heads = random_graph(300, 1500, 0).links()
    ordered = Graph.from_links(300, tails, heads, directed=True)
    assert np.mean(chances_of_pairs_apart(ordered, missing)) < most


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("missing", "told"), [(0.7, 0.7), (0.9, 0.9), (0.9, None)])
def test_the_fragments_of_one_network_are_probably_joined(kind, missing, told):
    assert np.mean(chances_of_pairs_apart(remove_links(KINDS[kind](), missing), told)) > 0.85


def test_the_groups_of_netscience_are_not_joined(data):
    graph = read_graph(data / "formats/netscience.mtx")
    assert np.mean(chances_of_pairs_apart(graph, None)) < 0.02


def test_the_broken_share_is_the_posterior_mean():
    weights = [poisson.pmf(7 - others, 2.5) / (others + 1) / (others + 2) for others in range(8)]
    assert broken_share(2.5, 7) == pytest.approx(np.average(np.linspace(1, 0, 8), weights=weights))
