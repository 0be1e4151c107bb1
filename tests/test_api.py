import networkx as nx
import pytest

import geodesica

CLUB = nx.relabel_nodes(nx.Graph(nx.karate_club_graph().edges), lambda node: f"member {node}")
PAIR = ("member 16", "member 26")


@pytest.mark.parametrize(
    "nodes_in_answer",
    [
        lambda graph: geodesica.embed(graph).labels,
        lambda graph: geodesica.embed(geodesica.read_graph(graph, directed=True)).labels,
        lambda graph: geodesica.remove_links(graph, 0.5, seed=1).labels,
        lambda graph: geodesica.path_relevance(graph, [PAIR])["node"],
        lambda graph: geodesica.fit_paths(graph, method="degree").between(*PAIR)["node"],
        lambda graph: geodesica.travel_time_map(graph).table()["node"],
    ],
)
def test_functions_take_a_networkx_graph_and_answer_in_its_labels(nodes_in_answer):
    assert {"member 0"} < set(nodes_in_answer(CLUB)) <= set(CLUB)


def test_a_bad_option_is_an_input_error_that_names_it():
    with pytest.raises(geodesica.InputError, match=r"^temperature: 'hot' is not valid"):
        geodesica.generate_graph(100, temperature="hot")
    with pytest.raises(geodesica.InputError, match=r"^networks: 0 is not valid"):
        geodesica.fit_paths(CLUB, method={"name": "completion", "networks": 0})
