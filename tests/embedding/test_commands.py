import networkx as nx
import numpy as np
import pandas as pd
import pytest

from tasks.geometry.map_files import load_map


@pytest.fixture
def links(tmp_path):
    path = tmp_path / "links.txt"
    lines = [f"n{a} n{b}" for a, b in nx.karate_club_graph().edges]
    path.write_text("\n".join([*lines, "far away"]))
    return path


def test_embed_writes_a_map_that_loads_and_names_the_unplaced(cli, links, tmp_path):
    out, plot = tmp_path / "map.csv", tmp_path / "map.png"
    options = "--missing", 0.2, "--temperature", 0.4, "--components", "largest"
    done = cli("embed", links, *options, "--out", out, "--plot", plot)
    assert (done.status, done.out) == (0, "")
    assert "Placed 34 of 36" in done.err and "(away, far)" in done.err
    table, loaded = pd.read_csv(out), load_map(out)
    assert list(table)[:3] == ["node", "r", "theta"]
    assert set(table.node[table.r.isna()]) == {"far", "away"}
    assert (loaded.temperature, loaded.missing) == (0.4, 0.2)
    assert plot.read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("flags", [[], ["--directed"]])
def test_a_maps_table_serves_as_hidden_degrees_and_as_a_start(cli, links, tmp_path, flags):
    first, second = tmp_path / "first.csv", tmp_path / "second.csv"
    cli("embed", links, *flags, "--out", first)
    done = cli("embed", links, *flags, "--hidden-degrees", first, "--start", first, "--out", second)
    assert done.status == 0
    name = "hidden_degree_in" if flags else "hidden_degree"
    assert pd.read_csv(first)[name].corr(pd.read_csv(second)[name]) > 0.98


def test_embed_directed_prints_both_sides(cli, links):
    header = cli("embed", links, "--directed").out.split()[:5]
    assert header == ["node", "r_out", "theta_out", "r_in", "theta_in"]


@pytest.mark.parametrize("flags", [[], ["--directed"]])
def test_graphml_holds_the_links_and_a_layout(cli, links, tmp_path, flags):
    assert cli("embed", links, *flags, "--out", tmp_path / "map.graphml").status == 0
    graph = nx.read_graphml(tmp_path / "map.graphml")
    assert (graph.number_of_edges(), graph.is_directed()) == (79, bool(flags))
    node = graph.nodes["n0"]
    theta = node["theta_out" if flags else "theta"]
    assert np.arctan2(node["y"], node["x"]) % (2 * np.pi) == pytest.approx(theta)
    assert (node["component"], graph.nodes["far"]["component"]) == (0, 1)


@pytest.mark.parametrize("flags", [[], ["--directed"]])
def test_place_adds_rows_and_changes_none(cli, links, tmp_path, flags):
    first, second, new = (tmp_path / name for name in ("first.csv", "second.csv", "new.txt"))
    cli("embed", links, *flags, "--out", first)
    new.write_text("newcomer n0\nn1 newcomer\n")
    assert "Added 1 node" in cli("place", new, "--map", first, "--out", second).err
    before, after = (pd.read_csv(each).filter(regex="^(node|r|theta)") for each in (first, second))
    pd.testing.assert_frame_equal(after[:-1], before)
    assert after.node.iloc[-1] == "newcomer" and after.iloc[-1].notna().all()


@pytest.mark.parametrize("ending", ["csv", "graphml"])
def test_a_graph_with_no_link_gives_an_empty_map(cli, tmp_path, ending):
    (tmp_path / "loops.txt").write_text("a a\nb b\n")
    out, plot = tmp_path / f"map.{ending}", tmp_path / "map.png"
    done = cli("embed", tmp_path / "loops.txt", "--out", out, "--plot", plot)
    assert "2 that have no link" in done.err
    assert (done.status, out.exists(), plot.exists()) == (0, True, False)


@pytest.mark.parametrize(
    ("flags", "message"),
    [(["--missing", 50], "missing: 50"), (["--exponent-in", 2.5], "with --directed")],
)
def test_mistakes_end_in_one_message(cli, links, flags, message):
    done = cli("embed", links, *flags)
    assert done.status == 1 and message in done.err


@pytest.mark.parametrize("geometric", [True, False])
def test_embed_says_when_the_temperature_means_no_geometry(cli, tmp_path, geometric):
    network = nx.watts_strogatz_graph(300, 8, 0 if geometric else 1, seed=0)
    nx.write_edgelist(network, tmp_path / "links.txt", data=False)
    assert ("no geometry" in cli("embed", tmp_path / "links.txt").err) != geometric
