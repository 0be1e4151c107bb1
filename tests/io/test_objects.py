import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from tasks.api.info import graph_info
from tasks.io.read import read_graph
from tasks.support.errors import InputError
from tests.io.samples import links_of, saved

ROWS = [(10, 2, 1.5), (2, 1, 3.0)]


def test_objects_keep_their_labels_in_the_order_of_a_file(tmp_path):
    network = nx.MultiDiGraph()
    network.add_weighted_edges_from(ROWS)
    sources = [
        network,
        network.edges(data=True),
        igraph.Graph.from_networkx(network),
        igraph.Graph.TupleList(ROWS, directed=True, weights=True),
        pd.DataFrame(ROWS, columns=["source", "target", "weight"]),
    ]
    from_file = read_graph(saved(tmp_path, "10 2\n2 1\n"), directed=True)
    for source in sources:
        graph = read_graph(source, directed=True, weight="weight")
        assert links_of(graph) == {(10, 2): 1.5, (2, 1): 3.0}
        assert np.array_equal(graph.indices, from_file.indices)
        assert read_graph(graph, directed=True) is graph


def test_labels_of_any_kind_and_node_attributes():
    network = nx.grid_2d_graph(2, 2)
    network.add_node("alone", x=3.0)
    graph = read_graph(network)
    assert graph.degrees[graph.positions([(0, 1), "alone"])].tolist() == [2, 0]
    assert graph.attributes["x"][graph.positions(["alone"])] == 3


def test_matrices():
    matrix = sparse.csr_matrix([[0, 2, 0], [2, 0, 0], [0, 0, 0]])
    graph = read_graph(matrix, weight="weight", repeats="sum")
    assert (list(graph.labels), links_of(graph)) == ([0, 1, 2], {(0, 1): 2})
    assert list(links_of(read_graph(sparse.tril(matrix), directed=True))) == [(1, 0)]


@pytest.mark.parametrize("kind", [list, iter, np.array, lambda rows: nx.Graph(rows).edges])
def test_plain_rows_of_links(kind):
    links = [(1, 2), (2, 10), (10, 11)]
    assert list(links_of(read_graph(kind(links)))) == links


def test_a_number_beside_its_text_is_remarked_on(caplog):
    assert read_graph(pd.DataFrame({"a": [1, 2], "b": ["2", "3"]})).node_count == 4
    assert "different types" in caplog.text


def test_a_frame_without_names_has_its_ends_first():
    assert list(links_of(read_graph(pd.DataFrame(ROWS), weight="weight"))) == [(1, 2), (2, 10)]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (sparse.csr_array((2, 3)), "square"),
        (sparse.coo_array((10**12, 10**12)), "limit"),
        (np.eye(3), "square array"),
        (np.arange(10).reshape(2, 5), "all sources and all targets"),
        ([[1, 2, 3, 4], [2, 5]], "paths"),
        ({"a": ["b"]}, "from a dict"),
        (pd.DataFrame({"source": ["a", "b"], "target": ["b", None]}), "row 2: column 'target'"),
        (igraph.Graph(2, vertex_attrs={"name": ["a", "a"]}), "repeated"),
        (nx.Graph(), "no nodes"),
    ],
)
def test_mistakes(source, message):
    with pytest.raises(InputError, match=message):
        read_graph(source)


def test_a_graph_shows_what_it_holds_and_takes_no_weights_later():
    graph = read_graph(ROWS, weight="weight")
    assert repr(graph) == "<Graph: 3 nodes, 2 undirected links; weights 1.5 to 3; labels 1, 2, 10>"
    assert graph.positions("10").tolist() == [2]
    with pytest.raises(InputError, match="give 'weight' with its source"):
        read_graph(read_graph(ROWS), weight="km")


def test_a_graph_goes_to_networkx_and_describes_itself():
    graph = read_graph(ROWS, directed=True, weight="weight")
    assert sorted(graph.to_networkx().edges(data="weight")) == sorted(ROWS)
    assert "nodes       3 (0 isolated)" in repr(graph_info(graph))
    with pytest.raises(InputError, match="positions"):
        graph.neighbours("10")


@pytest.mark.parametrize("directed", [False, True])
def test_weights_that_were_read_go_to_scipy_and_igraph(directed):
    graph = read_graph(ROWS, directed=directed, weight="weight")
    expected = nx.to_numpy_array(graph.to_networkx())
    assert np.array_equal(graph.to_scipy().toarray(), expected)
    assert np.array_equal(graph.to_igraph().get_adjacency(attribute="weight").data, expected)
    assert np.array_equal(graph.to_scipy(weighted=False).toarray(), expected > 0)
    plain = read_graph(ROWS, directed=directed)
    assert np.array_equal(plain.to_scipy().toarray(), expected > 0)
    assert not plain.to_igraph().is_weighted()
