import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

import geodesica
from tasks.studies.links.program import Program

GRAPH = {"generator": "hyperbolic", "nodes": 150, "temperature": 0.3}
# It puts node i at (i, 0), after some work, and keeps its last argument.
PROGRAM = """
import sys, time
edges, out, record, text = sys.argv[1:]
open(record, "w").write(text)
while time.process_time() < 0.2:
    pass
nodes = sorted(set(map(int, open(edges).read().split())))
open(out + ".txt", "w").write("".join(f"{node} {node} 0\\n" for node in nodes))
"""


@pytest.fixture
def run(tmp_path, monkeypatch, no_figures):
    monkeypatch.chdir(tmp_path)

    def call(out="out", **options):
        experiment = {"study": "embedding-quality", "baselines": [], **options}
        return geodesica.run({"experiments": {"a": experiment}}, out=out, serial=True)

    return call


def on_a_line(graph):
    return np.arange(graph.node_count, dtype=float)[:, None]


def two_columns(graph):
    return np.ones((graph.node_count, 2))


@pytest.mark.slow
def test_it_measures_each_embedder_and_repeats_exactly(run):
    options = {
        "graph": GRAPH,
        "embedders": [
            "hyperbolic",
            "mds",
            {"name": "node2vec", "dimensions": 8, "walks": 2},
            on_a_line,
        ],
        "baselines": ["degree", "resource-allocation"],
        "pairs": 100,
        "nodes": 30,
        "top": 20,
    }
    tables = run(**options)
    rows = tables["a"].set_index("method")
    assert len(rows) == 6 and rows["auc"].notna().all() and rows["top_precision"].notna().all()
    for measure in ("auc", "reconstruction", "greedy_success", "distance_correlation"):
        assert rows[measure]["hyperbolic"] > rows[measure]["on_a_line"] + 0.2
    assert rows["angle_correlation"].count() == 1
    assert tables["a-costs"]["cpu_seconds"][0] > 0
    pd.testing.assert_frame_equal(run("again", **options)["a"], tables["a"])


@pytest.mark.parametrize("kind", ["mat", "csv"])
def test_each_replicate_takes_its_split_and_never_sees_the_hidden_links(run, kind):
    def peek(graph):
        assert graph.link_count == 19
        return on_a_line(graph)

    # Near ends outscore far ones on a line, so the first split is easy and the second impossible.
    for number, pairs in enumerate([([[3, 4]], [[2, 9]]), ([[0, 19]], [[2, 4]])], 1):
        savemat(f"s{number}.mat", dict(zip(["test_pos", "test_neg"], pairs, strict=True)))
        for name, rows in zip("hu", pairs, strict=True):
            pd.DataFrame(rows, columns=["source", "target"]).to_csv(
                f"{name}{number}.csv", index=False
            )
    split = {"hidden": "h{split}.csv", "unlinked": "u{split}.csv"}
    split = "s{split}.mat" if kind == "mat" else split
    options = {"graph": nx.cycle_graph(20), "embedders": [peek], "measures": ["held-out"]}
    assert list(run(**options, split=split, replicates=2)["a"]["auc"]) == [1, 0]
    with pytest.raises(geodesica.InputError, match="2 splits"):
        run(**options, split=split, replicates=3)


def test_a_program_gets_its_arguments_as_they_are_and_runs_again_when_edited(run, tmp_path):
    script, record, text = tmp_path / "line.py", tmp_path / "record", "a b; $HOME `x` {other}"
    script.write_text(PROGRAM)
    command = [sys.executable, "line.py", "{edges}", "{out}", str(record), text]
    program = {"command": command, "output": "{out}.txt", "space": "euclidean", "label": "line"}
    graph = nx.Graph()
    graph.add_node("alone")
    nx.add_path(graph, "abcdefgh")
    tables = run(graph=graph, missing=0, embedders=[program])
    row = tables["a"].iloc[0]
    assert record.read_text() == text
    assert (row.greedy_success, row.reconstruction, row.placed) == pytest.approx((1, 1, 8 / 9))
    assert tables["a-costs"]["cpu_seconds"][0] > 0.15 and tables["a-costs"]["memory_mb"][0] > 1
    script.write_text(PROGRAM.replace("{node} 0", "{node % 3} 0"))
    assert run(graph=graph, missing=0, embedders=[program])["a"]["reconstruction"][0] < 0.9


def test_a_program_may_write_a_hyperbolic_map():
    graph = geodesica.generate_graph(60, mean_degree=12, seed=1)[0]
    code = "import sys; open(sys.argv[2], 'w').write(''.join(f'{i} {5 + i / 99} {i * 5.5}\\n' for i in range(60)))"  # noqa: E501
    command = [sys.executable, "-c", code, "{edges}", "{out}"]
    found = Program(command=command, space="hyperbolic", layout="r", degrees=True).place(
        graph, 0, 0
    )
    assert found.theta == pytest.approx(np.radians(np.arange(60) * 5.5))


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("raise SystemExit('no luck')", "no luck"),
        ("pass", "output"),
        ("import time; time.sleep(9)", "timeout"),
    ],
)
def test_a_failed_program_is_explained(code, cause):
    limit = 0.2 if cause == "timeout" else None
    program = Program(
        command=[sys.executable, "-c", code, "{edges}"], space="dot", timeout=limit, label="x"
    )
    with pytest.raises(geodesica.InputError, match=cause):
        program.place(geodesica.read_graph(nx.path_graph(3)), 0, 0)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"embedders": [{"command": "prog {edges}", "space": "dot"}]}, "list"),
        ({"embedders": [{"command": ["no-such-program", "{edges}"], "space": "dot"}]}, "no-such"),
        ({"embedders": ["node2vex"]}, "node2vec"),
        ({"embedders": ["mds", "mds"]}, "twice"),
        ({"embedders": [{"map": __file__, "space": "dot"}]}, "has seen"),
        ({"split": "absent{split}.mat"}, "absent1.mat"),
        ({"split": __file__, "missing": 0.2}, "missing"),
        ({"embedders": [two_columns]}, "space"),
    ],
)
def test_mistakes_name_their_cause(run, options, cause):
    with pytest.raises((geodesica.InputError, geodesica.IncompleteError), match=cause):
        run(graph=GRAPH, **options)


def test_communities_come_from_an_attribute_or_a_file(run):
    graph = nx.relabel_nodes(nx.connected_caveman_graph(3, 8), "n{}".format)
    groups = {node: f"g{int(node[1:]) // 8}" for node in graph}
    nx.set_node_attributes(graph, groups, "cave")
    pd.DataFrame(groups.items(), columns=["node", "group"]).to_csv("caves.csv", index=False)
    sweep = {"communities": ["cave", "caves.csv"]}
    rows = run(graph=graph, missing=0, embedders=["mds"], measures=[], sweep=sweep)["a"]
    assert list(rows["community_nmi"]) == pytest.approx([1, 1])
