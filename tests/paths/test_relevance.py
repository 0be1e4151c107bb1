import pandas as pd
import pytest

from tasks.paths.relevance import path_relevance
from tasks.support.errors import InputError
from tasks.support.threads import limit_threads
from tests.paths.oracles import random_graph

GRAPH = random_graph(60, 200, 0)
PAIRS = [(a, b) for a in range(12) for b in range(20, 32)]


@pytest.fixture
def diamond(tmp_path):
    file = tmp_path / "diamond.txt"
    file.write_text("a b\nb d\na c\nc d\nd e\ne a\nx y\n")
    return file


def test_threads_and_other_pairs_change_nothing():
    whole = path_relevance(GRAPH, PAIRS, trials=200)
    with limit_threads(1):
        pd.testing.assert_frame_equal(path_relevance(GRAPH, PAIRS + PAIRS[:5], trials=200), whole)
    alone = path_relevance(GRAPH, [("11", "31")], trials=200)
    assert len(alone) and alone.values.tolist() == whole.tail(len(alone)).values.tolist()
    assert not path_relevance(GRAPH, PAIRS, trials=200, seed=1).equals(whole)


def test_no_pairs_give_an_empty_table():
    assert list(path_relevance(GRAPH, [])) == ["source", "target", "node", "relevance"]


@pytest.mark.parametrize(
    "pairs", [("10", "20"), 5, None, [([1], 2)], [(1, 2, 3)], pd.DataFrame({"a": [1], "b": [2]})]
)
def test_malformed_pairs_are_refused(pairs):
    with pytest.raises(InputError, match="air"):
        path_relevance(GRAPH, pairs)


@pytest.mark.parametrize(("flags", "nodes"), [([], "bce"), (["--directed"], "bc")])
def test_command_writes_the_nodes_of_each_pair(cli, diamond, tmp_path, caplog, flags, nodes):
    pairs, out = tmp_path / "pairs.csv", tmp_path / "out.csv"
    pairs.write_text("source,target\na,d\na,x\n")
    done = cli("relevance", diamond, "--pairs", pairs, "--removal", 0, "--out", out, *flags)
    assert pd.read_csv(out).values.tolist() == [["a", "d", node, 1.0] for node in nodes]
    assert done.status == 0 and "No rows for 1 of 2 pairs" in caplog.text


def test_command_takes_one_pair_as_arguments(cli, diamond):
    printed = cli("relevance", diamond, "x", "y").out, cli("relevance", diamond, "a", "d").out
    assert [len(each.splitlines()) for each in printed] == [1, 4]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "--pairs"),
        (["a"], "two nodes"),
        (["a", "dd"], "'dd'"),
        (["a", "d", "--trials", 0], "trials: 0"),
        (["a", "d", "--trials", 10**10], "10000000"),
        (["a", "d", "--strengths"], "--weight"),
    ],
)
def test_command_explains_mistakes(cli, diamond, arguments, message):
    done = cli("relevance", diamond, *arguments)
    assert done.status != 0 and message in done.err


@pytest.mark.parametrize(
    ("flags", "nodes"), [([], ["b", "c"]), (["--strengths"], ["slow"]), (["--hops"], ["slow"])]
)
def test_weights_are_lengths_unless_said_otherwise(cli, tmp_path, flags, nodes):
    file, out = tmp_path / "net.csv", tmp_path / "out.csv"
    rows = "a,slow,100\na,slow,0.01\nslow,z,100\na,b,1\nb,c,1\nc,z,1\n"
    file.write_text(f"source,target,ms\n{rows}")
    cli("relevance", file, "a", "z", "--weight", "ms", "--removal", 0, "--out", out, *flags)
    assert pd.read_csv(out)["node"].tolist() == nodes
