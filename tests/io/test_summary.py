import json

import networkx as nx
import pandas as pd
import pytest

from tasks.api import info
from tasks.api.info import graph_info, triangles
from tasks.io.read import read_graph
from tests.io.samples import saved


@pytest.mark.parametrize("seed", range(3))
def test_triangles_and_clustering_equal_networkx(seed, monkeypatch):
    monkeypatch.setattr(info, "_PATHS_PER_BLOCK", 100)
    network = nx.powerlaw_cluster_graph(60, 3, 0.5, seed=seed)
    assert triangles(read_graph(network)).tolist() == list(nx.triangles(network).values())
    facts = graph_info(network)
    assert facts.transitivity == pytest.approx(nx.transitivity(network))
    assert facts.clustering == pytest.approx(nx.average_clustering(network))


def test_info_counts_what_was_merged_and_dropped(cli, tmp_path):
    path = saved(tmp_path, "a,b,2\nb,a,3\nb,c,1\nd,d,1\n")
    outcome = cli("info", path, "--json")
    facts = json.loads(outcome.out)
    assert (facts["nodes"], facts["links"], facts["components"], facts["isolated"]) == (4, 2, 2, 1)
    assert outcome.err.count("\n") == 1
    assert "--directed" in outcome.err
    assert "--weight" in outcome.err
    assert json.loads(cli("info", path, "--json", "--directed").out)["links"] == 3
    assert "self-loops dropped: 1; repeats merged: 1" in cli("info", path).out


def test_the_command_line_has_every_reading_option(cli, tmp_path):
    path = saved(tmp_path, "w;x;y;year\n2;1;2;2006\n3;2;1;2006\n4;2;3;2006\n5;1;2;2005\n")
    aliases = saved(tmp_path, "1 one\n2 two\n", "names.txt")
    outcome = cli(
        "info", path, "--columns", "x,y", "--weight", "W", "--where", "year=2006", "--where", "w>0",
        "--mutual", "--repeats", "sum", "--aliases", aliases, "--graphml", tmp_path / "x.graphml",
    )  # fmt: skip
    assert outcome.status == 0
    assert list(nx.read_graphml(tmp_path / "x.graphml").edges(data="weight")) == [("one", "two", 5)]


def test_a_graph_without_links_can_be_described(cli, tmp_path):
    assert json.loads(cli("info", saved(tmp_path, "1 1\n"), "--json").out)["components"] == 1


@pytest.mark.parametrize("option", [("--repeats", "mean"), ("--where", "x"), ("--transform", "{")])
def test_a_bad_option_is_one_message(cli, tmp_path, option):
    outcome = cli("info", saved(tmp_path, "1 2\n"), *option)
    assert (outcome.status, outcome.err.count("\n")) == (1, 1)
    assert option[0][2:] in outcome.err


def test_info_writes_its_numbers_as_one_row(cli, tmp_path):
    cli("info", saved(tmp_path, "1 2\n2 3\n4 4\n"), "--out", tmp_path / "info.csv")
    table = pd.read_csv(tmp_path / "info.csv")
    assert table[["nodes", "links", "components"]].to_numpy().tolist() == [[4, 2, 2]]
