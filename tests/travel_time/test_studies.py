import pandas as pd
import pytest

import geodesica
from tasks.api.travel_time import travel_time_map
from tasks.graph.graph import Graph
from tasks.io.read import read_graph
from tasks.studies.travel_time.maps import verdict

LATTICE = {"generator": "lattice", "side": 7}


def run(tmp_path, **experiment):
    campaign = {"name": "small", "experiments": {"it": experiment}}
    return geodesica.run(campaign, out=tmp_path, serial=True)


def test_the_map_study_measures_each_source_once(tmp_path):
    tables = run(tmp_path, study="travel-time-map", graph=LATTICE, sources=60)
    assert sorted(tables["it"]["source"]) == sorted(tables["it-nodes"]["node"])
    assert tables["it"]["distortion"].mean() == pytest.approx(
        tables["it-nodes"]["distortion"].mean()
    )


def test_every_heuristic_answers_the_same_queries(tmp_path):
    rows = run(tmp_path, study="a-star", graph=LATTICE, queries=10, dims=[2], landmarks=[2])["it"]
    assert rows.value_counts(["source", "target", "distance"]).mod(5).eq(0).all()
    assert rows["heuristic"].nunique() == 5


def test_hops_count_links_in_a_graph_that_is_given_with_weights(tmp_path):
    square = Graph.from_links(4, range(4), [1, 2, 3, 0], weights=[1, 1, 1, 9])
    tables = run(tmp_path, study="embeddability", graph=square, sweep={"hops": [False, True]})
    assert tables["it"]["embeddable"].tolist() == ["yes", "no"]


def test_each_replicate_rewires_a_file_anew(tmp_path):
    (file := tmp_path / "ring.txt").write_text("".join(f"{n} {(n + 1) % 30}\n" for n in range(30)))
    graph = {"path": str(file), "transform": "rewire"}
    tables = run(tmp_path / "out", study="embeddability", graph=graph, replicates=4)
    assert tables["it"]["negative_share"].round(6).nunique() > 1


@pytest.mark.parametrize(
    ("gains", "expected"),
    [
        ([0.0, 0.01], "flat"),
        ([0.2, 0.01], "flat, though bending helps up to 2 dimensions"),
        ([0.2, 0.1], "mildly hyperbolic"),
        ([0.2, 0.7], "hyperbolic"),
    ],
)
def test_verdicts(gains, expected):
    assert verdict(pd.DataFrame({"dim": [2, 5], "gain": gains, "significant": True})) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "settings", "table", "rows"),
    [
        ("travel-time-maps", ["sources=5", "sample=100", "cities.landmarks=30"], "cities", 15),
        ("a-star", ["queries=5", "dims=[2]", "landmarks=[2]"], "settled", 100),
        ("geometry-fit", ["sources=5", "dims=[2]", "landmarks=20"], "stress", 60),
    ],
)
def test_shipped_campaigns(cli, data, tmp_path, name, settings, table, rows):
    flags = [part for setting in settings for part in ("--set", setting)]
    done = cli("run", name, "--serial", "--out", tmp_path, *flags)
    assert done.status == 0, done.err
    assert len(pd.read_parquet(tmp_path / "tables" / f"{table}.parquet")) == rows


@pytest.mark.slow
def test_stress_on_campinas(data):
    graph = read_graph(data / "roads/campinas_osmnx.graphml.gz", weight="length")
    assert travel_time_map(graph).quality.stress <= 0.076


@pytest.mark.slow
def test_landmarks_match_classical_on_gold_coast(data, monkeypatch):
    monkeypatch.setattr("tasks.travel_time.layout.EXACT_UP_TO", 0)
    graph = read_graph(data / "roads/Goldcoast_network_2016_01.tntp.gz", weight="free_flow_time")
    exact, quick = (travel_time_map(graph, method=m).quality for m in ("classical", "landmark"))
    assert quick.stress == pytest.approx(exact.stress, rel=0.05)
