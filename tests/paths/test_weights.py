"""A weight is read as what it means, by every command, function and study, which says how."""

import pandas as pd
import pytest

from tasks.api.paths import fit_paths
from tasks.api.travel_time import embeddability, travel_time_map
from tasks.io.read import read_graph
from tasks.paths.answers.rehearsal import check_methods
from tasks.paths.relevance import path_relevance
from tasks.support.errors import InputError

ROWS = "R,high,0.99\nhigh,TF,0.99\nR,low,0.15\nlow,TF,0.15\n"


@pytest.fixture
def file_with(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(column):
        (tmp_path / "net.csv").write_text(f"node1,node2,{column}\n{ROWS}")
        return "net.csv"

    return write


@pytest.mark.parametrize(
    ("column", "flags", "meaning", "best"),
    [
        ("combined_score", [], "strengths", "high"),
        ("combined_score", ["--lengths"], "lengths", "low"),
        ("similarity", ["--strengths"], "strengths", "high"),
        ("weight", [], "lengths", "low"),
        ("free_flow_time", [], "lengths", "low"),
    ],
)
@pytest.mark.parametrize("command", [["paths", "--missing"], ["relevance", "--removal"]])
def test_commands_say_the_meaning(cli, file_with, caplog, command, column, flags, meaning, best):
    done = cli(*command, 0, file_with(column), "R", "TF", "--weight", 3, *flags, "--out", "out.csv")
    assert done.status == 0 and pd.read_csv("out.csv")["node"][0] == best
    assert caplog.text.count(f"{column!r} as {meaning}") == 1


@pytest.mark.parametrize(
    "column", ["score", "Confidence Value", "jaccardSimilarity", "n_calls", "count", "trade_flow"]
)
def test_a_column_named_like_a_strength_is_asked_about(cli, file_with, column):
    done = cli("paths", file_with(column), "R", "TF", "--weight", column)
    assert done.status == 1 and all(x in done.err for x in (column, "--strengths", "--lengths"))
    graph = read_graph("net.csv", weight=column)
    for function in fit_paths, check_methods, lambda graph: path_relevance(graph, [("R", "TF")]):
        with pytest.raises(InputError, match="lengths=True"):
            function(graph)


def test_a_finders_graph_has_lengths_already(file_with):
    finder = fit_paths(read_graph(file_with("combined_score"), weight="3"), missing=0)
    assert path_relevance(finder.graph, [("R", "TF")], removal=0)["node"].tolist() == ["high"]


@pytest.mark.parametrize(
    ("column", "key", "said"),
    [
        ("combined_score", "", "as strengths"),
        ("score", "lengths: true", "as lengths"),
        ("score", "", "'strengths: true'"),
    ],
)
def test_a_study_says_or_asks_the_meaning(cli, file_with, tmp_path, caplog, column, key, said):
    graph = f"{{path: {file_with(column)}, weight: {column}}}"
    study = f"study: link-removal, graph: {graph}, missing: 0, methods: [network], pairs: 2, {key}"
    (tmp_path / "study.yaml").write_text(f"experiments:\n  one: {{{study}}}\n")
    done = cli("run", "study.yaml", "--serial")
    assert said in caplog.text + done.err and (done.status == 0) == said.startswith("as")


def test_only_one_meaning_may_be_given(cli, file_with):
    done = cli("relevance", file_with("ms"), "R", "TF", "--weight", "ms", "--lengths", "--hops")
    assert done.status == 1 and "only one" in done.err


def test_a_travel_time_map_reads_weights_alike(file_with):
    confident = travel_time_map(file_with("combined_score"), weight="combined_score").metric
    assert confident.lengths == "1 / combined_score"
    assert confident.graph.weights.min() == 1 / 0.99
    with pytest.raises(InputError, match="strengths=True"):
        travel_time_map(file_with("similarity"), weight="similarity")
    assert embeddability("net.csv", weight="3", lengths=True).metric.graph.weights.min() == 0.15


def test_a_rewired_graph_keeps_the_meaning_of_its_weights(cli, file_with, caplog):
    asked = "R", "TF", "--weight", 3, "--transform", "rewire"
    unclear = cli("relevance", file_with("flow"), *asked)
    assert unclear.status == 1 and "Say what the weights in 'flow' mean" in unclear.err
    known = cli("relevance", file_with("combined_score"), *asked)
    assert "as strengths" in known.err + caplog.text
