import bz2
import gzip
import lzma

import networkx as nx
import pandas as pd
import pytest

from tasks.io.read import read_graph, read_with_account
from tests.io.samples import FILES, LINKS, links_of, saved

PACKERS = {"": bytes, ".gz": gzip.compress, ".BZ2": bz2.compress, ".xz": lzma.compress}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_graph_packed_or_not(tmp_path, name):
    weighted = not name.endswith(".sif")
    for ending, pack in PACKERS.items():
        path = saved(tmp_path, pack(FILES[name].replace("\n", "\r\n").encode()), name + ending)
        graph = read_graph(path, weight="weight" if weighted else None)
        assert list(graph.labels) == ["1", "2", "3", "4"]
        assert links_of(graph) == (LINKS if weighted else dict.fromkeys(LINKS))


@pytest.mark.parametrize(
    "name", ["matrix.mtx", "dimacs.gr", "pajek.net", "roads.tntp", "graph.gml"]
)
def test_a_format_is_known_by_its_content(tmp_path, name):
    assert links_of(read_graph(saved(tmp_path, FILES[name], "x.txt"), weight="weight")) == LINKS


def test_the_format_can_be_named(tmp_path):
    assert (
        read_graph(saved(tmp_path, FILES["metis.graph"], "x.txt"), format="metis").link_count == 4
    )
    assert (
        read_graph(saved(tmp_path, FILES["plain.txt"], "x.graph"), format="edges").link_count == 4
    )


def test_the_bundled_network_goes_by_name():
    assert read_graph("as-22july06").link_count == 48_436


def test_parquet(tmp_path):
    table = pd.DataFrame([(7, " 007", 2.0)], columns=["Target", "Source", "km"])
    table.astype({"Target": "str"}).to_parquet(tmp_path / "links.parquet")
    graph = read_graph(tmp_path / "links.parquet", weight="km", directed=True)
    assert links_of(graph) == {(" 007", "7"): 2.0}


@pytest.mark.parametrize(
    ("name", "arcs"),
    [("plain.txt", 4), ("dimacs.gr", 4), ("roads.tntp", 4), ("gephi.csv", 8), ("matrix.mtx", 8),
     ("metis.graph", 8), ("pajek.net", 8), ("graph.gml", 8), ("graph.graphml", 8),
     ("out.konect", 8)],
)  # fmt: skip
def test_a_link_that_the_file_calls_undirected_runs_both_ways(tmp_path, name, arcs):
    assert read_graph(saved(tmp_path, FILES[name], name), directed=True).link_count == arcs


def test_pajek_mixes_sections_and_keeps_labels_with_spaces(tmp_path):
    text = (
        '*Network x\n*vertices 4\n1 "New York"\n2 "b"\n3 c\n*Arcslist\n1 2 3\n*edges\n2 3\n'
        "*Matrix\n0 0 0 0\n0 0 0 0\n0 0 0 0\n1 0 0 0\n"
    )
    assert set(links_of(read_graph(saved(tmp_path, text, "x.net"), directed=True))) == {
        ("New York", "b"), ("New York", "c"), ("b", "c"), ("c", "b"), ("4", "New York"),
    }  # fmt: skip


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("x.graph", "4 1\n\n3\n2\n\n"),
        ("x.graph", "4 1 10\n9\n9 3\n9 2\n9\n"),
        ("x.sif", "1\n2\tpp\t3\n4\n"),
        ("x.txt", "1 1\n2 3\n4 4\n"),
        ("x.gr", "p tw 4 1\n2 3\n"),
        ("x.mtx", "%%MatrixMarket matrix coordinate integer general\n4 4 2\n2 3 5\n1 4 0\n"),
    ],
)
def test_isolated_nodes_are_kept(tmp_path, name, text):
    graph = read_graph(saved(tmp_path, text, name))
    assert (graph.node_count, list(links_of(graph))) == (4, [("2", "3")])


def test_tntp_marks_zone_centroids(tmp_path):
    graph = read_graph(saved(tmp_path, FILES["roads.tntp"], "x.tntp"))
    assert graph.attributes["centroid"].tolist() == [True, False, False, False]


def test_the_sides_of_a_bipartite_konect_file_stay_apart(tmp_path):
    reading = read_with_account(saved(tmp_path, "% bip unweighted\n1 1\n1 2\n", "out.x"))
    assert list(links_of(reading.graph)) == [("L1", "R1"), ("L1", "R2")]
    assert "bipartite" in reading.remarks[0]


@pytest.mark.parametrize("write", [nx.write_gml, nx.write_graphml, nx.write_gexf, nx.write_pajek])
def test_what_networkx_writes(tmp_path, write):
    network = nx.DiGraph([("José & co", "007", {"weight": 2.5}), ("007", "NA", {"weight": 1.0})])
    write(network, tmp_path / "network")
    graph = read_graph(tmp_path / "network", directed=True, weight="weight")
    assert links_of(graph) == {("José & co", "007"): 2.5, ("007", "NA"): 1.0}


def test_node_attributes_follow_their_nodes_and_can_name_them(tmp_path):
    network = nx.Graph([("b", "a")])
    network.nodes["a"].update(x="1.5", zip="007", size=3, hub=True)
    network.nodes["b"].update(x="-2", zip="001", size=4, hub=False)
    nx.write_graphml(network, tmp_path / "x.graphml")
    found = read_graph(tmp_path / "x.graphml").attributes
    assert {name: values.tolist() for name, values in found.items()} == {
        "x": [1.5, -2], "zip": ["007", "001"], "size": [3, 4], "hub": [True, False],
    }  # fmt: skip
    assert list(read_graph(tmp_path / "x.graphml", node_names="zip").labels) == ["001", "007"]


def test_igraphs_made_up_ids_give_way_to_names(tmp_path):
    import igraph

    igraph.Graph.TupleList([("TP53", "MDM2")]).write_graphml(str(tmp_path / "x.graphml"))
    assert list(read_graph(tmp_path / "x.graphml").labels) == ["MDM2", "TP53"]
