"""`paths` and `check-paths` as a user calls them, and the shipped campaigns run small."""

import pandas as pd
import pytest

from tasks.geometry.map_files import save_map
from tasks.paths.ranking import fit_method
from tasks.paths.trials import connected_core
from tasks.sources.generate import RandomDirected, RandomHyperbolic


@pytest.fixture
def network(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    generator = getattr(request, "param", RandomHyperbolic)
    graph, true_map = generator(nodes=80, mean_degree=6).graph_and_map(1)
    links = pd.DataFrame(dict(zip(["source", "target"], graph.links(), strict=True)))
    (tmp_path / "net.csv").write_text(links.to_csv(index=False) + "x,y\n")
    save_map(true_map, "map.csv")
    return graph, true_map, *connected_core(graph)[[0, -1]]


@pytest.mark.parametrize("network", [RandomHyperbolic, RandomDirected], indirect=True)
def test_a_batch_goes_on_past_pairs_without_an_answer(cli, network, tmp_path, caplog):
    graph, _, a, b = network
    (tmp_path / "pairs.csv").write_text(f"source,target\n{a},x\n{a},{b}\nY,{b}\n{b},{a}\n")
    files = "--out", "out.csv", "--unanswered", "rest.csv", "--plot", "disk.png"
    quick = "--top", 5, "--method", "{name: completion, networks: 2}"
    direction = ["--directed"] * graph.directed
    done = cli("paths", "net.csv", "--pairs", "pairs.csv", *quick, *files, *direction)
    assert done.status == 0 and "Weighing every share" in caplog.text
    assert "no observed path" in caplog.text and "Did you mean 'y'" in done.err
    table = pd.read_csv("out.csv")
    assert list(table)[:6] == ["source", "target", "rank", "node", "score", "probability"]
    assert table["source"].tolist() == [a] * 10 + [b] * 5
    assert table["probability"].between(0, 1).all()
    assert len(pd.read_csv("rest.csv")) == 1 and (tmp_path / "disk.png").stat().st_size > 10_000


def test_a_saved_map_is_the_one_that_ranks(cli, network):
    graph, true_map, a, b = network
    options = "--method", "geodesic", "--map", "map.csv", "--missing", 0.2, "--out", "out.csv"
    assert cli("paths", "net.csv", a, b, *options).status == 0
    table = pd.read_csv("out.csv")
    scores = fit_method("geodesic", graph, network_map=true_map)(a, b)
    assert table["score"].tolist() == pytest.approx(scores[table["node"]])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["X", "y"], "Did you mean 'x'"),
        (["x"], "two nodes"),
        (["x", "y", "--missing", "50"], "missing"),
        (["x", "y", "--method", "completon"], "Did you mean 'completion'"),
        (["x", "y", "--method", "{name: ["], "not valid YAML"),
        (["x", "y", "--method", "commute", "--directed"], "direction"),
    ],
)
def test_mistakes_get_one_message(cli, network, arguments, words):
    done = cli("paths", "net.csv", *arguments)
    assert done.status == 1 and words in done.err and not done.out


@pytest.mark.parametrize(("flags", "nodes"), [([], {"b", "c"}), (["--strengths"], {"slow"})])
def test_paths_take_the_route_that_the_weights_favour(cli, tmp_path, flags, nodes):
    file, out = tmp_path / "net.csv", tmp_path / "out.csv"
    file.write_text("source,target,ms\na,slow,100\nslow,z,100\na,b,1\nb,c,1\nc,z,1\n")
    cli("paths", file, "a", "z", "--weight", "ms", "--missing", 0, "--out", out, *flags)
    assert set(pd.read_csv(out)["node"][: len(nodes)]) == nodes


def test_check_paths(cli, network):
    done = cli("check-paths", "net.csv", "--methods", "degree,network", "--samples", 30)
    assert done.status == 0 and done.out.split()[:2] == ["method", "precision"]
    assert len(done.out.splitlines()) == 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("campaign", "graph"),
    [("completion", "hyperbolic"), ("completion-limits", "directed-hyperbolic")],
)
def test_campaigns_run_small(cli, tmp_path, campaign, graph):
    small = [f"graph={{generator: {graph}, nodes: 150}}", "pairs=5", "replicates=1", "missing=0.5"]
    done = cli("run", campaign, "--serial", "--out", tmp_path, *(f"--set={x}" for x in small))
    assert done.status == 0, done.err
    forecasts = pd.read_csv(tmp_path / "tables" / "probabilities.csv")
    assert forecasts["probability"].between(0, 1).all() and forecasts["true"].any()
    assert (tmp_path / "figures" / "probabilities-reliability.png").exists()
