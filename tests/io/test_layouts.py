"""One path, oak - ash - fig, and one two-mode network, as many tools write them."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
from scipy import sparse

from tasks.io.read import read_graph
from tasks.support.errors import InputError
from tests.io.samples import links_of, saved

PATH = [("ash", "fig"), ("ash", "oak")]
PATHS = {
    "named.csv": "tree,oak,ash,fig\noak,0,1,0\nash,1,0,1\nfig,0,1,0\n",
    "other order.csv": ",fig,oak,ash\noak,0,0,2\nash,3,2,0\nfig,0,0,3\n",
    "blanks.csv": "Trees\n\n,oak,ash,fig\noak,-,1,\nash,,-,1\nfig,,,-\n",
    "capitals.csv": ";OAK;ASH;FIG\noak;0;0,5;0\nash;0,5;0;1\nfig;0;1;0\n",
    "names last.csv": "fig,ash,oak,\n0,2,0,oak\n3,0,2,ash\n0,3,0,fig\n",
    "notes.csv": ",oak,ash,fig,note,\noak,0,1,0,old,\nash,1,0,1,tall,\nfig,0,1,0,new,\n",
    "r.txt": '"oak" "ash" "fig"\n"oak" 0 1 0\n"ash" 1 0 1\n"fig" 0 1 0\n',
    "column names.csv": "oak,ash,fig\n0,1,0\n1,0,1\n0,1,0\n",
    "row names.txt": "oak 0 1 0\nash 1 0 1\nfig 0 1 0\n",
    "x.adjlist": "# trees\nash oak fig\noak\nfig\n",
    "colons.adjlist": "ash: oak, fig\noak:\n",
    "header.adjlist": "node,neighbor1,neighbor2\nash,oak,fig\noak,,\n",
    "networkx.txt": "#script.py\n# GMT Thu Jan  1 00:00:00 2026\n# \nash oak fig\noak\nfig\n",
    "cytoscape.csv": "SUID,shared name\n7,oak (interacts with) ash\n8,ash (pp) fig\n",
    "stray quotes.tsv": 'from\tto\tnote\noak\tash\t"open\nash\tfig\t5"\n',
    "x.tgf": "1 oak\n2 ash\n3 fig\n#\n1 2 near to\n2 3\n",
    "edges.dl": "dl n=3\nformat = edgelist1\nlabels embedded\ndata:\noak ash\nash fig 2\n",
    "lists.dl": "DL n = 3, format = nodelist1\nlabels:\noak,ash,fig\ndata:\n2 1 3\n",
    "embedded.dl": "dl n=3\nlabels embedded\ndata:\noak ash fig\noak 0 1 0\nash 1 0 1\nfig 0 1 0\n",
    "both.dl": 'DL\nN=3\nROW LABELS:\n"oak"\n"ash"\n"fig"\nCOLUMN LABELS:\noak\nash\nfig\n'
    "LEVEL LABELS:\nx\nDATA:\n0 1 0 1 0 1 0 1 0\n",
    "x.paj": '*Network a\n*Vertices 3\n1 "oak"\n2 "ash"\n3 "fig"\n*Edgeslist\n2 1 3\n'
    "*Partition b\n*Vertices 3\n1\n1\n2\n",
    "places.json": '{"nodes": [{"name": "oak"}, {"name": "ash"}, {"name": "fig"}],'
    '"links": [{"source": 0, "target": 1}, {"source": 1, "target": 2}]}',
    "records.json": '[{"from": "oak", "to": "ash"}, {"from": "ash", "to": "fig"}]',
    "pairs.json": '[["oak", "ash"], ["ash", "fig"]]',
    "networkx.json": json.dumps(nx.node_link_data(nx.Graph(PATH), edges="edges")),
    "x.cyjs": json.dumps(nx.cytoscape_data(nx.Graph(PATH))),
}
TWO_MODES = {
    "counts.csv": ",x,y,z\na,3,2,0\nb,0,5,1\n",
    "r.txt": "x y z\na 1 1 0\nb 0 1 1\n",
    "x.net": '*Vertices 5 2\n1 "a"\n2 "b"\n3 "x"\n4 "y"\n5 "z"\n*Edges\n1 3\n1 4\n2 4\n2 5\n',
    "x.dl": "dl nr=2, nc=3\nrow labels:\na b\ncol labels:\nx y z\ndata:\n1 1 0\n0 1 1\n",
    "edges.dl": "dl nr=2 nc=3 format=edgelist2\nlabels embedded\ndata:\na x\na y\nb y\nb z\n",
}


@pytest.mark.parametrize("name", PATHS)
def test_the_same_path(tmp_path, name):
    graph = read_graph(saved(tmp_path, PATHS[name], name))
    assert (graph.node_count, list(links_of(graph))) == (3, PATH)


@pytest.mark.parametrize("name", TWO_MODES)
def test_the_same_two_mode_network(tmp_path, name):
    graph = read_graph(saved(tmp_path, TWO_MODES[name], name))
    assert list(links_of(graph)) == [("a", "x"), ("a", "y"), ("b", "y"), ("b", "z")]
    assert graph.attributes["side"].tolist() == [0, 0, 1, 1, 1]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("names", ["text", "numbers", "R", "none"])
def test_a_saved_matrix_comes_back(tmp_path, seed, names):
    rng, size = np.random.default_rng(seed), 5 + seed
    values = rng.integers(1, 2 + 3 * (seed % 2), (size, size)) * (rng.random((size, size)) < 0.5)
    np.fill_diagonal(values, 0)
    numbers = range(1, size + 1)
    rows = [f"n {number}" for number in numbers] if names == "text" else numbers
    columns = [f"V{number}" for number in numbers] if names == "R" else rows
    named = names != "none"
    pd.DataFrame(values, rows, columns).to_csv(tmp_path / "x.csv", header=named, index=named)
    graph = read_graph(tmp_path / "x.csv", directed=True, weight="weight")
    assert np.array_equal(graph.to_scipy().toarray(), values)


def test_matrices_in_python_and_in_binary_files(tmp_path):
    values = np.array([[0, 2, 0], [0, 0, 3], [1, 0, 0]])
    scipy.io.savemat(tmp_path / "x.mat", {"A": sparse.csc_array(values), "info": np.ones((3, 7))})
    scipy.io.mmwrite(tmp_path / "x.mtx", values)
    np.save(tmp_path / "x.npy", values)
    frame = pd.DataFrame(values, list("abc"), list("abc"))
    for source in (frame, *(tmp_path / f"x.{kind}" for kind in ("mat", "mtx", "npy"))):
        graph = read_graph(source, directed=True, weight="weight")
        assert np.array_equal(graph.to_scipy().toarray(), values)


def test_one_of_several_matrices_must_be_chosen(tmp_path):
    scipy.io.savemat(path := tmp_path / "x.mat", {"A": np.ones((3, 3)), "B": np.ones((4, 4))})
    with pytest.raises(InputError, match=r"'A', 'B'(?s:.*) part=B"):
        read_graph(path)
    assert read_graph(path, part="b").link_count == 6


@pytest.mark.parametrize(
    ("text", "options", "links"),
    [
        ("user,film\n1,1\n1,2\n2,1\n", {}, [("L1", "R1"), ("L1", "R2"), ("L2", "R1")]),
        ("1 1\n1 0\n", {"format": "matrix"}, [("L1", "R1"), ("L1", "R2"), ("L2", "R1")]),
        ("gene,set\na,a\nb,a\n", {}, [("a (left)", "a (right)"), ("a (right)", "b")]),
    ],
)  # fmt: skip
def test_two_modes_tell_equal_labels_apart(tmp_path, text, options, links):
    path = saved(tmp_path, text)
    graph = read_graph(path, two_mode=True, header=text[0] != "1", **options)
    assert list(links_of(graph)) == links
    assert graph.attributes["side"].tolist() == [
        int(label.startswith("R") or "right" in label) for label in graph.labels
    ]


def test_networkx_s_sides_are_kept():
    sides = read_graph(nx.complete_bipartite_graph(2, 3)).attributes["side"]
    assert sides.tolist() == [0, 0, 1, 1, 1]
    with pytest.raises(InputError, match="both ends"):
        read_graph(nx.complete_graph(3), two_mode=True)


@pytest.mark.parametrize(
    ("kind", "options", "links"),
    [
        ("sym dynamic", {}, [("2", "3")]),
        ("sym dynamic", {"where": "timestamp<4"}, [("1", "2")]),
        ("asym dynamic", {}, [("1", "2"), ("2", "3")]),
        ("sym signed", {}, [("1", "2"), ("2", "3")]),
    ],
)
def test_konect_removes_links_in_the_order_of_time(tmp_path, kind, options, links):
    text = f"% {kind}\n2 1 -1 5\n1 2 +1 1\n2 3 +1 4\n2 3 +1 2\n2 3 -1 3\n"
    assert list(links_of(read_graph(saved(tmp_path, text, "out.x"), **options))) == links


def test_a_gexf_weight_over_time_is_a_repeated_link(tmp_path):
    spells = "".join(f'<attvalue for="weight" value="{n}" start="{2000 + n}"/>' for n in (2, 5))
    text = (
        '<gexf><graph><nodes><node id="a"/><node id="b"/></nodes><edges>'
        f'<edge source="a" target="b" weight="1"><attvalues>{spells}</attvalues></edge>'
        "</edges></graph></gexf>"
    )
    path = saved(tmp_path, text, "x.gexf")
    assert read_graph(path, weight="weight", repeats="sum").link_weights() == [7]
    assert read_graph(path, weight="weight", where="start=2005").link_weights() == [5]


def test_gml_entities_are_read_once(tmp_path):
    text = (
        'graph [ node [ id 1 label "&amp;uuml; R&D &notit; &quot;" ] edge [ source 1 target 1 ] ]'
    )
    assert list(read_graph(saved(tmp_path, text)).labels) == ['&uuml; R&D &notit; "']


@pytest.mark.parametrize(
    "text", ["#tag oak\noak ash\n", "oak ash\n#tag oak\n", "#tag oak {}\noak ash {}\n"]
)
def test_a_hashtag_that_links_to_a_node_is_no_comment(tmp_path, text):
    assert list(read_graph(saved(tmp_path, text)).labels) == ["#tag", "ash", "oak"]
