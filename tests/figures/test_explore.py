import base64
import gzip
import json
import re
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import geodesica
from tasks.graph.graph import Graph
from tasks.io.graphml import write_graph


def data_in(html):
    packed = re.search(r'id="data"[^>]*>([^<]*)<', html)[1]
    return json.loads(gzip.decompress(base64.b64decode(packed)))


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    graph, truth = geodesica.generate_graph(80, seed=1)
    write_graph(graph, tmp_path / "links.csv")
    geodesica.save_map(truth, "map.csv")
    pd.DataFrame({"node": graph.labels, "Kind": ["a", "b"] * 40}).to_csv("kinds.csv", index=False)
    return truth


def test_the_command_packs_the_exact_map_and_the_node_data(files, cli, tmp_path):
    given = ["--map", "map.csv", "--node-data", "kinds.csv", "--colour", "kind"]
    assert cli("explore", "links.csv", *given, "--out", "x.html").status == 0
    page = (tmp_path / "x.html").read_text()
    data = data_in(page)
    nodes = files.labels.get_indexer(data["labels"])
    assert data["theta"] == files.theta[nodes].tolist()
    assert data["columns"][data["colour"]]["values"] == ["ab"[node % 2] for node in nodes]
    assert "://" not in page


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["--out", "x.csv"], ".html"),
        (["--out", "x.html", "--node-data", "kinds.csv", "--colour", "knd"], "'Kind'"),
        (["--out", "x.html", "--node-data", "others.csv"], "belong together"),
    ],
)
def test_mistakes_are_named_and_write_nothing(files, cli, tmp_path, arguments, cause):
    (tmp_path / "others.csv").write_text("node,size\nx,1\ny,2\n")
    outcome = cli("explore", "links.csv", "--map", "map.csv", *arguments)
    assert outcome.status == 1 and cause in outcome.err and not list(tmp_path.glob("x.*"))


def test_more_dimensions_and_too_many_nodes_are_refused():
    with pytest.raises(geodesica.InputError, match="3 dimensions"):
        geodesica.explore(*geodesica.generate_graph(50, dim=3))
    with pytest.raises(geodesica.InputError, match="1,000,000 nodes"):
        geodesica.explore(Graph.from_links(pd.RangeIndex(1_000_001), [0], [1]))


def test_gaps_and_odd_attributes_become_valid_json():
    graph, truth = geodesica.generate_graph(30)
    odd = {"size": np.array([np.inf, np.nan, 1.5] * 10), "flag": np.arange(30) < 3}
    gap = np.where(np.arange(30) == 4, np.nan, 1)
    partly = replace(truth, r=truth.r * gap, direction=truth.theta * gap)
    data = data_in(geodesica.explore(replace(graph, attributes=odd), partly).html)
    json.dumps(data, allow_nan=False)
    assert data["r"][4] is None and data["columns"][1]["values"][:3] == [None, None, 1.5]


def test_paths_writes_a_page_whose_routes_join_the_pair(files, cli, tmp_path):
    graph = geodesica.read_graph("links.csv")
    hops = nx.shortest_path_length(graph.to_networkx(), graph.labels[0])
    pair = graph.labels[0], max(hops, key=hops.get)
    given = ["--map", "map.csv", "--missing", 0.5, "--explore", "x.html"]
    assert cli("paths", "links.csv", *pair, *given).status == 0
    (found,) = data_in((tmp_path / "x.html").read_text())["findings"]
    assert {(x["nodes"][0], x["nodes"][-1]) for x in found["routes"]} == {tuple(found["ends"])}


def test_codes_keep_their_digits(files, tmp_path):
    (tmp_path / "codes.csv").write_text(
        "node,zip,id,size\n1,01004,12345678901234567,0.5\n2,10115,7,0\n"
    )
    for source in "codes.csv", pd.read_csv("codes.csv", dtype={"node": str, "zip": str}):
        data = data_in(geodesica.explore("links.csv", "map.csv", node_data=source).html)
        values = [each["values"][data["labels"].index("1")] for each in data["columns"][1:]]
        assert values == ["01004", "12345678901234567", 0.5]


def test_the_figure_of_paths_gives_each_route_a_line_and_names_every_listed_node(files):
    answers = geodesica.fit_paths("links.csv", missing=0.5).answer([("3", "70")], top=20)
    axes, links = answers.draw().axes[0], answers.routes
    drawn = [(*x.get_ydata(), x.get_linestyle()) for x in axes.lines if len(x.get_ydata()) == 2]
    dashes = links["link"].map({"observed": "-", "guessed": "--"})
    assert drawn == list(zip(links["route"], links["route"], dashes, strict=True))
    inner = links.assign(x=links["step"] / links.groupby("route")["step"].transform("max"))
    named = {(text.get_text(), round(text.xy[0], 9), text.xy[1]) for text in axes.texts}
    assert named >= set(inner.query("x < 1").round(9)[["to_node", "x", "route"]].itertuples(False))
    others = set(answers.nodes["node"]) - set(links["to_node"])
    assert others and set(re.findall(r"(\d+)\xa0", axes.get_xlabel())) == others
