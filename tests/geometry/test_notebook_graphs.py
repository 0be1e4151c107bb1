"""Functions on maps take the graph as the notebook has it."""

import networkx as nx
import pytest

import geodesica
from tasks.errors import InputError


@pytest.mark.parametrize("directed", [False, True])
def test_a_networkx_graph_serves_as_the_read_one(tmp_path, directed):
    graph, truth = geodesica.generate_graph(60, directed=directed)
    network = nx.DiGraph() if directed else nx.Graph()
    network.add_nodes_from(reversed(graph.labels))
    network.add_edges_from(zip(*(graph.labels[end] for end in graph.links()), strict=True))
    geodesica.save_map(truth, tmp_path / "map.csv")
    assert geodesica.load_map(tmp_path / "map.csv", network).labels.equals(graph.labels)
    reports = [geodesica.fit_report(each, truth, samples=1) for each in (network, graph)]
    assert reports[0].summary.equals(reports[1].summary)
    analyses = [geodesica.analyse_map(truth, graph=each) for each in (network, graph)]
    assert analyses[0].core.equals(analyses[1].core)
    assert len(geodesica.draw_map(truth, network).axes) == (3 if directed else 1)
    geodesica.write_graphml(network, tmp_path / "x.graphml", truth)
    assert nx.read_graphml(tmp_path / "x.graphml").is_directed() == directed


def test_one_bare_pair_is_explained():
    with pytest.raises(InputError, match="Write pairs as"):
        geodesica.link_table(geodesica.generate_graph(60)[1], ("10", "11"))
