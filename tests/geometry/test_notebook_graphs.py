"""Functions on maps take graphs, maps and tables as the notebook has it."""

import networkx as nx
import pandas as pd
import pytest

import geodesica
from tasks.support.errors import InputError


@pytest.mark.parametrize("directed", [False, True])
def test_a_networkx_graph_serves_as_the_read_one(tmp_path, directed):
    graph, truth = geodesica.generate_graph(60, directed=directed)
    network = nx.DiGraph() if directed else nx.Graph()
    network.add_nodes_from(reversed(graph.labels))
    network.add_edges_from(zip(*(graph.labels[end] for end in graph.links()), strict=True))
    geodesica.save_map(truth, tmp_path / "map.csv")
    assert geodesica.load_map(tmp_path / "map.csv", network).labels.equals(graph.labels)
    reports = [geodesica.fit_report(x, truth, samples=1, held_out=0.5) for x in (network, graph)]
    assert reports[0].summary.equals(reports[1].summary)
    analyses = [geodesica.analyse_map(truth, graph=each) for each in (network, graph)]
    assert analyses[0].core.equals(analyses[1].core)
    assert len(geodesica.draw_map(truth, network).axes) == (3 if directed else 1)
    geodesica.write_graphml(network, tmp_path / "x.graphml", truth)
    assert nx.read_graphml(tmp_path / "x.graphml").is_directed() == directed


def test_one_bare_pair_is_explained():
    with pytest.raises(InputError, match="Write pairs as"):
        geodesica.link_table(geodesica.generate_graph(60)[1], ("10", "11"))


MAP_CALLS = {
    "align_maps": lambda source: geodesica.align_maps(source, source).correlation,
    "align_series": lambda source: geodesica.align_series({1: source, 2: source}).steps.shape,
    "analyse_map": lambda source: repr(geodesica.analyse_map(source)),
    "link_table": lambda source: geodesica.link_table(source, [(1, 2)]).distance[0],
    "map_table": lambda source: geodesica.map_table(source).hidden_degree.sum(),
    "place_nodes": lambda source: repr(geodesica.place_nodes(source, [("new", "1")])),
    "sample_graph": lambda source: geodesica.sample_graph(source, seed=1).link_count,
}


@pytest.mark.parametrize("name", MAP_CALLS)
def test_a_map_its_file_and_its_table_serve_alike(tmp_path, name):
    (graph, truth), call = geodesica.generate_graph(40), MAP_CALLS[name]
    geodesica.save_map(truth, path := tmp_path / "map.csv")
    assert call(truth) == call(path) == call(geodesica.map_table(truth))
    with pytest.raises(InputError, match=r"a map .*Graph"):
        call(graph)


def test_tuples_as_labels_come_back_from_parquet(tmp_path):
    network = nx.grid_2d_graph(4, 4)
    geodesica.save_map(found := geodesica.embed(network), tmp_path / "map.parquet")
    assert list(geodesica.load_map(tmp_path / "map.parquet", network).r) == list(found.r)


def test_direction_is_kept_on_request():
    assert repr(geodesica.embed(nx.DiGraph([(1, 2)]), directed=True)).startswith("<DirectedMap: 2")
    with pytest.raises(InputError, match="already undirected"):
        geodesica.embed(geodesica.read_graph([(1, 2)]), directed=True)


def test_row_numbers_are_not_taken_for_labels():
    truth = geodesica.generate_graph(40)[1]
    table = pd.DataFrame({"id": truth.labels, "size": truth.r})[::-1].reset_index(drop=True)
    with pytest.raises(InputError, match="row numbers"):
        geodesica.analyse_map(truth, table, attributes="size")
    found = geodesica.analyse_map(truth, table.set_index("id"), attributes="size")
    assert found.correlations.pearson[0] == pytest.approx(1)
    with pytest.raises(InputError, match=r"id, size, kind.*'group'"):
        geodesica.draw_map(truth, groups=table.assign(kind="a"))


def test_a_series_and_a_backbone_draw_themselves():
    truth = geodesica.generate_graph(40)[1]
    series = geodesica.align_series({2001: truth, 2002: truth}, follow=["1"])
    assert [text.get_text() for text in series.draw().legends[0].texts] == ["1"]
    found = geodesica.backbone(nx.les_miserables_graph(), weight="weight", threshold=2.5)
    assert found.draw().axes[0].get_legend().texts[0].get_text().strip() == "from 3"
