"""A user's parts in our studies, on equal terms with ours."""

from pathlib import Path

import pandas as pd
import pytest

from geodesica import IncompleteError, plan
from runner.execution.recheck import Recheck
from tasks.support.errors import InputError

SMALL = {"generator": "hyperbolic", "nodes": 200, "mean_degree": 8}
PARTS = """
import geodesica, networkx

def note(what):
    open("calls.log", "a").write(f"{what}\\n")

def hits(scores, true_nodes, k=5):
    return np.isin(np.argsort(-scores)[:k], true_nodes).sum()

def every_other(graph, missing):
    return graph.keep_links(np.arange(graph.link_count) % round(1 / missing) > 0)

def lattice(side, seed):
    return networkx.convert_node_labels_to_integers(networkx.triangular_lattice_graph(side, side))

def first_nodes(graph, count):
    return graph.subgraph(np.arange(count))

def train(graph, network_map, power=1):
    note("train")
    return lambda: -network_map.r**power

def central(graph, source, target, fitted):
    return fitted()

def sized(graph, source, target, missing):
    note(f"{graph.node_count} {missing}")
    return graph.degrees

def embedder(graph, missing, seed, temperature):
    assert "theta" not in graph.attributes
    note(f"embed {missing:.2f}")
    found = geodesica.embed(graph, temperature=temperature, seed=seed)
    return found.r, found.theta
"""


@pytest.fixture
def run(project, no_figures, monkeypatch):
    # Calls are counted here, and the check for reproducible code would add one if it has time.
    monkeypatch.setattr(Recheck, "repeat_new_code", lambda *_: None)
    project.code(PARTS)
    return lambda **options: project.run(
        **{"study": "link-removal", "graph": SMALL, "pairs": 8} | options
    )


def notes():
    return Path("calls.log").read_text().splitlines()


def test_a_measure_becomes_a_column_and_a_summary(run):
    tables = run(
        methods=["degree"], measures=[{"name": "sims:hits", "k": 200, "label": "all"}, "sims:hits"]
    )
    table = tables["x"]
    assert (table["all"] == table["true_nodes"]).all() and (table["hits"] <= 5).all()
    assert {"all", "hits", "precision"} <= set(tables["x-summary"]["measure"])
    with pytest.raises(IncompleteError, match="'precision', which is taken"):
        run(methods=["degree"], measures={"name": "sims:hits", "label": "precision"})


def test_a_generator_a_transform_and_a_loss(run):
    graph = {"generator": "sims:lattice", "transform": {"name": "sims:first_nodes", "count": 30}}
    options = {"missing": 0.1, "loss": "sims:every_other", "methods": ["sims:sized"]}
    table = run(graph=graph, sweep={"graph.side": [8, 9]}, **options)["x"]
    assert set(notes()) == {"30 0.1"} and set(table["graph.side"]) == {8, 9}
    assert table["source"].dtype.kind == "i"


def test_given_pairs_are_answered_row_for_row(run, project):
    project.write("pairs.csv", "source,target\n0,2\n5,6\n9,7\n")
    options = {"graph": "ring.txt", "missing": 0, "methods": ["network"]}
    table = run(pairs="pairs.csv", **options)["x"]
    assert table["source"].tolist() == ["0", "5", "9"] and table["true_nodes"].tolist() == [1, 0, 1]
    assert table["precision"].equals(pd.Series([1, None, 1], dtype=float))
    assert run(pairs=[[0, 2], [5, 6], [9, 7]], **options)["x"].equals(table)
    with pytest.raises(IncompleteError, match="no node '99'"):
        run(pairs=[[0, 99]], **options)


def test_a_ranker_trains_once_on_the_shared_map(run):
    methods = ["geodesic", {"name": "sims:central", "train": "sims:train", "power": 2}]
    tables = run(methods=methods, baseline="geodesic")
    assert notes() == ["train"] and len(tables["x"]) == 16
    assert set(tables["x-differences"]["method"]) == {"sims:central power=2"}
    assert plan("x.yaml")["stage"].str.startswith("embed").sum() == 1
    assert (tables.timings["x"]["fit_seconds"] > 0).all()


def test_an_embedder_serves_wherever_a_map_is_made(run, project):
    embedder = {"name": "sims:embedder", "temperature": 0.4}
    table = run(embedder=embedder, missing=0.3, methods=["geodesic", "completion"])["x"]
    assert notes() == ["embed 0.30"] * 4 and table.groupby("method")["precision"].mean().min() > 0.3
    report = project.run(study="fit-report", graph=SMALL, embedder=embedder, samples=1)["x"]
    assert {"embed 0.00", "embed 0.10"} < set(notes()) and report["held_out_auc"][0] > 0.8


def test_a_methods_option_is_swept_as_a_curve(run):
    tables = run(methods=["geodesic", "degree"], pairs=30, sweep={"method.noise": [0, 1]})
    means = tables["x"].pivot_table("precision", "method", "method.noise")
    assert (
        means[0]["geodesic"] > 2 * means[1]["geodesic"] and means[0]["degree"] == means[1]["degree"]
    )
    with pytest.raises(InputError, match="option 'nose'"):
        run(methods=["geodesic"], sweep={"method.nose": [0]})
    with pytest.raises(InputError, match=r"sweep 'method\.noise'"):
        run(methods=["geodesic"], sweep={"methods.noise": [0]})
