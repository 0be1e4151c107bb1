"""Small files that readers get wrong, with their right values."""

from pathlib import Path

import pytest

from tasks.io.read import read_graph
from tasks.support.errors import InputError
from tests.io.samples import advised, links_of

CASES = Path(__file__).parent / "cases"
COUNTS = {
    "cytoscape-edge-table.csv": (4, 5),
    "two-mode-matrix.csv": (8, 7),
    "matrix-from-r-dotted-names.csv": (4, 4),
    "biogrid-stray-quotes.txt": (6, 5),
    "two-neighbours.adjlist": (6, 12),
    "hash-labels.edgelist": (6, 5),
    "small.tgf": (3, 2),
    "out.konect_dyn": (3, 2),
    "ragged.adjlist": (5, 7),
    "pajek-two-mode.mat": (5, 4),
    "project.paj": (3, 2),
    "ucinet.dl": (3, 2),
    "sparse.mat": (3, 2),
    "sparse.npz": (3, 2),
    "latin1.graphml": (2, 1),
    "adjacency-matrix.csv": (4, 2),
    "links.xlsx": (3, 2),
    "network.csv.zip": (3, 2),
    "node-link.json": (3, 2),
    "excel-windows-1252.csv": (4, 3),
    "float-ids.csv": (6, 7),
    "edge-index.csv": (6, 7),
    "tuple-cell.csv": (6, 7),
    "neo4j-spaces.csv": (7, 8),
    "zero-tie.dl": (3, 1),
    "sparse-logical.mat": (8000, 7999),
    "dense.mtx": (3, 2),
}


def counts(name, **options):
    graph = read_graph(CASES / name, **options)
    return graph.node_count, graph.link_count


@pytest.mark.parametrize("name", COUNTS)
def test_counts(name):
    assert counts(name) == COUNTS[name]


@pytest.mark.parametrize(
    ("name", "options", "right"),
    [
        ("biogrid-chemicals.txt", {"columns": "Official Symbol,Chemical Name"}, (5, 5)),
        ("adjacency-list-padded.csv", {"format": "adjacency-list"}, (5, 9)),
    ],
)
def test_the_option_that_is_asked_for_gives_the_right_graph(name, options, right):
    with pytest.raises(InputError, match=f"{min(options)}="):
        counts(name)
    assert counts(name, **options) == right


@pytest.mark.usefixtures("flags")
@pytest.mark.parametrize(
    ("name", "right"),
    [("pandas-header.csv", (6, 7)), ("neighbour-cell.csv", (4, 4)), ("neo4j-export.csv", (3, 2))],
)
def test_the_first_advice_gives_the_right_graph(name, right):
    graph = advised(CASES / name)[0]
    assert (graph.node_count, graph.link_count) == right


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("small.dot", "Graphviz"),
        ("ndex.cx", "CX.* Export"),
        ("cytoscape.xgmml", "XGMML.* Export"),
        ("matrix-stray.csv", "line 8"),
        ("head-tail.csv", "from 'head' to 'tail', or the other way"),
    ],
)
def test_the_cause_is_named(name, cause):
    with pytest.raises(InputError, match=cause):
        counts(name, directed=True)


@pytest.mark.parametrize(
    ("name", "arcs"),
    [("nodelist1b.dl", "1>2 1>3 2>4 3>5 4>5 5>1"), ("mixed-direction.json", "a>b b>c c>b")],
)
def test_arcs(name, arcs):
    assert " ".join(map(">".join, links_of(read_graph(CASES / name, directed=True)))) == arcs


def test_two_modes_have_the_mirrored_half():
    assert counts("symmetric.mtx", two_mode=True) == (6, 4)


def test_gexf_is_undirected_by_default():
    assert counts("gexf_default_undirected.gexf", directed=True) == (3, 4)


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("entities.gml", ["A & B", "Zürich", "xé"]),
        ("network.csv.zip", ["p", "q", "r"]),
        ("savetxt.txt", list("123456")),
        ("gbk.csv", ["北京", "南京", "天津", "济南"]),
    ],
)
def test_labels(name, labels):
    assert list(read_graph(CASES / name).labels) == labels


@pytest.mark.parametrize(
    ("name", "column", "weights"),
    [
        ("cytoscape-old.graphml", "score", [0.7, 0.9]),
        ("thousands.csv", "weight", [3.25, 1050.5]),
        ("omitted-weight.dl", "weight", [1, 2, 4]),
        ("omitted-weight.net", "weight", [1, 3]),
    ],
)
def test_weights(name, column, weights):
    assert sorted(read_graph(CASES / name, weight=column).link_weights()) == weights


def test_every_command_says_which_columns_it_took(cli, tmp_path):
    outcome = cli("info", CASES / "biogrid-stray-quotes.txt", "--out", tmp_path / "info.csv")
    assert "'Official Symbol Interactor A' and 'Official Symbol Interactor B'" in outcome.err
