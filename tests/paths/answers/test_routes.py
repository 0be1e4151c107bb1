"""The table of routes, a directly linked pair, and the subnetwork for Cytoscape."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from tasks.api.graphs import remove_links
from tasks.api.paths import fit_paths
from tasks.graph.graph import Graph
from tasks.paths.relevance import path_relevance
from tasks.paths.trials import connected_core
from tests.paths.oracles import random_graph, with_lengths

QUICK = {"name": "completion", "networks": 4, "geometry": False}


def routes_in(table):
    return [
        ([rows["from_node"].iloc[0], *rows["to_node"]], rows)
        for _, rows in table.groupby(["source", "target", "route"], sort=False)
    ]


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("lengths", [None, [0, 1, 2.5, 7]])
def test_routes_are_paths_whose_links_are_rightly_marked(directed, lengths):
    graph = remove_links(random_graph(80, 400, 0, directed=directed), 0.4)
    graph = graph if lengths is None else with_lengths(graph, lengths)
    network, pairs = graph.to_networkx(), connected_core(graph)[:12].reshape(-1, 2).tolist()
    table = fit_paths(graph, method=QUICK, missing=0.4).answer(pairs).routes
    assert set(table["link"]) == {"observed", "guessed"} and table["support"].between(0, 1).all()
    for link in table.itertuples():
        seen = network.get_edge_data(link.from_node, link.to_node)
        assert link.link == ("guessed" if seen is None else "observed")
        if lengths:
            assert link.weight == seen["weight"] if seen else pd.isna(link.weight)
    for pair, rows in table.groupby(["source", "target"]):
        assert rows["support"].is_monotonic_decreasing and rows["route"].max() <= 8
        observed = []
        for nodes, links in routes_in(rows):
            assert (nodes[0], nodes[-1]) == pair and len(set(nodes)) == len(nodes)
            assert links["from_node"].tolist() == nodes[:-1]
            if nx.is_path(network, nodes):
                observed.append(links["weight"].sum() if lengths else len(links))
        assert min(observed) == nx.shortest_path_length(network, *pair, weight="weight")


@pytest.mark.parametrize("method", ["completion", "network"])
def test_a_complete_network_has_its_tied_routes_and_then_its_detours(method):
    graph = Graph.from_links(7, [0, 1, 0, 2, 0, 4, 5, 1], [1, 3, 2, 3, 4, 5, 3, 6])
    found = routes_in(fit_paths(graph, method=method, missing=0).answer([(0, 3)]).routes)
    named = ["".join(nodes) for nodes, _ in found]
    assert set(named[:2]) == {"013", "023"} and named[2:] == ["0453"]
    if method == "completion":
        assert [links["support"].iloc[0] for _, links in found] == [1, 1, 0]


def test_ends_that_are_apart_get_routes_with_a_guessed_link():
    tails, heads = np.triu_indices(12, 1)
    graph = Graph.from_links(24, [*tails, *tails + 12], [*heads, *heads + 12])
    answers = fit_paths(graph, method=QUICK, missing=0.3).answer([(0, 23)], top=1)
    found = routes_in(answers.routes)
    assert found and all("guessed" in set(links["link"]) for _, links in found)
    assert answers.routes["support"].max() <= answers.nodes["chance_joined"][0]


@pytest.mark.parametrize("directed", [False, True])
def test_a_linked_pair_is_said_to_be(directed, caplog):
    graph = Graph.from_links(4, [0, 0, 2, 1], [1, 2, 1, 3], directed=directed)
    finder = fit_paths(graph, method=QUICK, missing=0.1)
    assert not finder.between(0, 3)["linked"].any() and "directly linked" not in caplog.text
    answers = finder.answer([(0, 1), (1, 0)], top=1)
    assert answers.nodes["linked"].tolist() == [True, not directed]
    assert f"{2 - directed} of 2 pairs are directly linked" in caplog.text
    assert [nodes for nodes, _ in routes_in(answers.routes)][:2] == [["0", "1"], ["0", "2", "1"]]
    path_relevance(graph, [(0, 1)])
    assert "this pair are directly linked" in caplog.text


@pytest.mark.parametrize("missing", [0, 0.3])
def test_the_command_writes_routes_and_a_subnetwork(cli, tmp_path, monkeypatch, missing):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "net.csv").write_text("from,to,flow\na,b,4\nb,z,2\na,c,1\nc,z,1\na,z,0\nx,y,1\n")
    files = "--routes", "routes.csv", "--graphml", "part.graphml", "--out", "nodes.csv"
    options = "--weight", "flow", "--strengths", "--missing", missing, "--top", 2
    assert cli("paths", "net.csv", "a", "z", *options, *files).status == 0
    part, nodes = nx.read_graphml("part.graphml"), pd.read_csv("nodes.csv", index_col="node")
    assert dict(part.nodes(data="role")) == {
        "a": "source", "z": "target", "b": "path node", "c": "path node"
    }  # fmt: skip
    assert part.nodes["b"]["probability"] == pytest.approx(nodes["probability"]["b"])
    assert part["a"]["b"]["weight"] == 4 and part["a"]["b"]["route"] == 1
    for link in pd.read_csv("routes.csv").itertuples():
        assert part[link.from_node][link.to_node]["observed"] == (link.link == "observed")
    assert not part.get_edge_data("a", "z", {}).get("observed")
    assert cli("paths", "net.csv", "a", "a", *options, *files).status == 0
    assert pd.read_csv("routes.csv").empty and not len(nx.read_graphml("part.graphml"))
