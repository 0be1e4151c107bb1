"""Small files that readers get wrong, with their right values."""

from pathlib import Path

import pytest

from tasks.io.read import read_graph
from tasks.support.errors import InputError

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


def test_graphviz_is_named():
    with pytest.raises(InputError, match="Graphviz"):
        counts("small.dot")


def test_gexf_is_undirected_by_default():
    assert counts("gexf_default_undirected.gexf", directed=True) == (3, 4)


@pytest.mark.parametrize(
    ("name", "labels"),
    [("entities.gml", ["A & B", "Zürich", "xé"]), ("network.csv.zip", ["p", "q", "r"])],
)
def test_labels(name, labels):
    assert list(read_graph(CASES / name).labels) == labels


@pytest.mark.parametrize(
    ("name", "column", "weights"),
    [("cytoscape-old.graphml", "score", [0.7, 0.9]), ("thousands.csv", "weight", [3.25, 1050.5])],
)
def test_weights(name, column, weights):
    assert sorted(read_graph(CASES / name, weight=column).link_weights()) == weights


def test_every_command_says_which_columns_it_took(cli, tmp_path):
    outcome = cli("info", CASES / "biogrid-stray-quotes.txt", "--out", tmp_path / "info.csv")
    assert "'Official Symbol Interactor A' and 'Official Symbol Interactor B'" in outcome.err
