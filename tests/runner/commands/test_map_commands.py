import json

import numpy as np
import pandas as pd
import pytest

from tasks.geometry.map_files import load_map


@pytest.fixture
def made(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def make(*options):
        done = cli("generate", "--nodes", 200, "--out", "graph.csv", "--map", "map.csv", *options)
        assert done.status == 0, done.err

    return make


@pytest.mark.parametrize("options", [[], ["--directed", "--angle-agreement", 0.5]])
def test_at_temperature_zero_every_generated_link_is_certain(cli, made, options):
    made("--temperature", 0, *options)
    assert cli("links", "map.csv", "--pairs", "graph.csv", "--out", "links.csv").status == 0
    links = pd.read_csv("links.csv")
    assert list(links)[:4] == ["source", "target", "distance", "probability"]
    assert links[["source", "target"]].equals(pd.read_csv("graph.csv"))
    assert (links.probability == 1).all()


def test_graphml_keeps_isolated_nodes(cli, made):
    cli("generate", "--nodes", 100, "--mean-degree", 1, "--out", "graph.graphml")
    assert json.loads(cli("info", "graph.graphml", "--json").out)["nodes"] == 100


def test_import_then_align(cli, made):
    made()
    table = pd.read_csv("map.csv")
    other = table[["node", "r"]].assign(theta=np.degrees(1 - table.theta))
    other.to_csv("other.txt", sep=" ", index=False, header=False)
    cli("import-map", "other.txt", "--degrees", "--graph", "graph.csv", "--out", "other.csv")
    done = cli("align", "other.csv", "map.csv", "--out", "aligned.parquet", "--shifts", "s.csv")
    assert "True" in done.out
    aligned = load_map("aligned.parquet")
    assert aligned.theta == pytest.approx(table.theta)
    assert aligned.temperature == pytest.approx(0.5, abs=0.05)
    assert pd.read_csv("s.csv").angle_shift.max() < 1e-9


def test_draw_and_analyse_a_directed_map(cli, made, tmp_path):
    made("--directed")
    known = pd.read_csv("map.csv").eval("group = theta_out // 2")[["node", "group", "r_in"]]
    known.to_csv("nodes.csv", index=False)
    cli("draw", "map.csv", "--graph", "graph.csv", "--groups", "nodes.csv", "--out", "map.png")
    options = ["--node-data", "nodes.csv", "--groups", "group", "--attributes", "r_in"]
    done = cli("analyse", "map.csv", *options, "--out", "sectors.csv", "--plot", "sectors.png")
    assert "mutual_information" in done.out
    assert set(pd.read_csv("sectors.csv").sector_in) == set(range(1, 11))
    assert {file.name for file in tmp_path.glob("*.png")} == {"map.png", "sectors.png"}


def test_fit_gives_a_verdict_on_a_given_map(cli, made):
    made()
    options = ["--map", "map.csv", "--held-out", 0.3, "--samples", 2]
    done = cli("fit", "graph.csv", *options, "--out", "fit.csv", "--plot", "fit.svg")
    assert done.out.startswith("Verdict: geometric.")
    assert pd.read_csv("fit.csv").map_temperature[0] == 0.5


def test_backbone_keeps_direction_and_weight(cli, made, tmp_path):
    (tmp_path / "flows.csv").write_text("from,to,flow\nb,a,9\nc,d,8\na,c,1\nb,c,2\na,d,0\n")
    options = ["--directed", "--weight", "flow", "--curve", "curve.csv", "--plot", "curve.svg"]
    cli("backbone", "flows.csv", *options, "--out", "kept.csv")
    assert pd.read_csv("kept.csv").to_numpy().tolist() == [["b", "a", 9], ["c", "d", 8]]
    assert pd.read_csv("curve.csv").chosen.tolist() == [False, False, True, False]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["links", "map.csv", "1", "1999"], "no node '1999'"),
        (["links", "graph.csv", "1", "2"], "not a map"),
        (["links", "absent.csv", "1", "2"], "absent.csv"),
        (["generate", "--temperature", "1.5"], "temperature: 1.5"),
        (["generate", "--angle-agreement", "1"], "needs --directed"),
        (["fit", "graph.csv", "--held-out", "0.9"], "held_out"),
        (["generate", "--out", "graph.gml"], ".graphml"),
        (["import-map", "map.csv"], "already"),
        (["backbone", "graph.csv"], "--weight"),
        (["draw", "map.csv", "--out", "map.jpeg"], ".png"),
    ],
)
def test_mistakes_end_with_one_message(cli, made, arguments, message):
    made()
    done = cli(*arguments)
    assert done.status == 1
    assert message in done.err


def test_a_directed_map_sets_the_direction_and_one_node_can_be_coloured(cli, tmp_path):
    graph, truth, groups = (tmp_path / name for name in ("g.csv", "m.csv", "groups.csv"))
    cli("generate", "--nodes", 60, "--directed", "--out", graph, "--map", truth)
    assert "Verdict" in cli("fit", graph, "--map", truth, "--samples", 1).out
    groups.write_text("node,group\n1,mine\n")
    assert cli("draw", truth, "--groups", groups, "--out", tmp_path / "map.png").status == 0
