import json
import os
import tempfile
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from tasks.io.graphml import save_graphml
from tasks.io.read import read_graph
from tasks.io.table_files import write_table
from tasks.support.errors import InputError
from tests.io.samples import advised, links_of, saved

TRAPS = [
    "007",
    "7",
    "NA",
    "1e5",
    "SEPT2",
    "4294967295",
    "-5",
    "=1+1",
    "'=x",
    "#tag",
    " pad ",
    "0.5",
]
LABELS = st.sampled_from(TRAPS) | st.text("ab1 é菊,;|\t\n\"'#%=@<&{", min_size=1, max_size=5)
LINKS = st.dictionaries(
    st.tuples(LABELS, LABELS).filter(lambda ends: ends[0] != ends[1]),
    st.floats(0, 1e12),
    min_size=1,
    max_size=8,
)


@given(LINKS, st.sampled_from(["x.csv", "x.tsv.gz", "x.parquet", "x.graphml"]))
def test_labels_links_and_weights_survive_our_own_files(links, name):
    rows = [(*ends, weight) for ends, weight in links.items()]
    table = pd.DataFrame(rows, columns=["source", "target", "weight"])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        if name.endswith(".graphml"):
            save_graphml(read_graph(table, directed=True, weight="weight"), path)
        else:
            write_table(table, path)
        assert links_of(read_graph(path, directed=True, weight="weight")) == links


@given(st.permutations([(9, 10, 0.1), (10, 9, 0.2), (9, 10, 0.3), (2, 10, 1), (2, 4294967295, 1)]))
def test_the_order_of_rows_changes_nothing(rows):
    with tempfile.TemporaryDirectory() as folder:
        path = saved(Path(folder), "".join("{} {} {}\n".format(*row) for row in rows))
        graph = read_graph(path, weight="3", repeats="sum")
    assert list(graph.labels) == ["2", "9", "10", "4294967295"]
    assert graph.link_weights().tolist() == [1, 1, np.add.reduceat([0.1, 0.2, 0.3], [0])[0]]


def test_graphml_carries_coordinates_to_other_tools(tmp_path):
    graph = read_graph(nx.Graph([("a & b", "<c>"), ("<c>", "d")]))
    places = pd.DataFrame({"node": ["d", "a & b"], "x": [1.5, -2.0], "kind": ["<hub>", "leaf"]})
    save_graphml(graph, tmp_path / "x.graphml", places)
    network = nx.read_graphml(tmp_path / "x.graphml")
    assert dict(network.nodes(data=True)) == {
        "<c>": {}, "a & b": {"x": -2.0, "kind": "leaf"}, "d": {"x": 1.5, "kind": "<hub>"},
    }  # fmt: skip
    assert network.has_edge("d", "<c>")


def test_graphml_refuses_what_xml_cannot_hold_and_keeps_the_old_file(tmp_path):
    path = saved(tmp_path, "old", "x.graphml")
    with pytest.raises(InputError, match="control character"):
        save_graphml(read_graph(nx.Graph([("a\x1b", "b")])), path)
    assert path.read_text() == "old"


def _edges(network):
    return np.array(network.edges)


def _sparse(network):
    return nx.to_scipy_sparse_array(network)


def _igraph(network):
    return igraph.Graph(edges=list(network.edges))


WRITERS = {
    "pandas.csv": lambda g, to: nx.to_pandas_edgelist(g).to_csv(to),
    "pandas.json": lambda g, to: nx.to_pandas_edgelist(g).to_json(to),
    "pandas.parquet": lambda g, to: nx.to_pandas_edgelist(g).to_parquet(to),
    "pandas.xlsx": lambda g, to: nx.to_pandas_edgelist(g).to_excel(to),
    "unnamed.csv": lambda g, to: pd.DataFrame(_edges(g)).to_csv(to),
    "unnamed.json": lambda g, to: pd.DataFrame(_edges(g)).to_json(to),
    "floats.csv": lambda g, to: pd.DataFrame(_edges(g), dtype=float).to_csv(to),
    "rows.csv": lambda g, to: pd.DataFrame(_edges(g).T).to_csv(to),
    "pairs.csv": lambda g, to: pd.Series(list(g.edges)).to_csv(to),
    "adjacency.csv": lambda g, to: nx.to_pandas_adjacency(g).to_csv(to),
    "numpy.txt": lambda g, to: np.savetxt(to, _edges(g)),
    "rows.txt": lambda g, to: np.savetxt(to, _edges(g).T),
    "dense.txt": lambda g, to: np.savetxt(to, nx.to_numpy_array(g)),
    "numpy.npy": lambda g, to: np.save(to, _edges(g)),
    "rows.npy": lambda g, to: np.save(to, _edges(g).T),
    "dense.npy": lambda g, to: np.save(to, nx.to_numpy_array(g)),
    "scipy.npz": lambda g, to: sparse.save_npz(to, _sparse(g)),
    "scipy.mtx": lambda g, to: scipy.io.mmwrite(to, _sparse(g)),
    "dense.mtx": lambda g, to: scipy.io.mmwrite(to, nx.to_numpy_array(g)),
    "scipy.mat": lambda g, to: scipy.io.savemat(to, {"A": _sparse(g) > 0}),
    "networkx.edges": nx.write_edgelist,
    "weighted.edges": nx.write_weighted_edgelist,
    "networkx.txt": nx.write_adjlist,
    "networkx.gml": nx.write_gml,
    "networkx.graphml": nx.write_graphml,
    "networkx.gexf": nx.write_gexf,
    "networkx.net": nx.write_pajek,
    "networkx.json": lambda g, to: to.write_text(json.dumps(nx.node_link_data(g, edges="edges"))),
    "igraph.edges": lambda g, to: _igraph(g).write_edgelist(str(to)),
    "igraph.txt": lambda g, to: _igraph(g).write_adjacency(str(to)),
    "igraph.gml": lambda g, to: _igraph(g).write_gml(str(to)),
    "igraph.graphml": lambda g, to: _igraph(g).write_graphml(str(to)),
    "igraph.net": lambda g, to: _igraph(g).write_pajek(str(to)),
}


@pytest.mark.usefixtures("flags")
@pytest.mark.parametrize("name", WRITERS)
def test_what_libraries_write_by_default_comes_back_at_once_or_after_advice(tmp_path, name):
    for seed in range(int(os.environ.get("GEODESICA_FUZZ_RUNS", "4"))):
        rng = np.random.default_rng(seed)
        count = int(rng.integers(3, 5 + 4 * (seed % 4)))
        network = nx.gnm_random_graph(count, rng.integers(2, 2 * count), seed=seed)
        network.remove_nodes_from(list(nx.isolates(network)))
        network = nx.convert_node_labels_to_integers(network)
        WRITERS[name](network, tmp_path / name)
        # Formats without labels number the nodes in their own way, but in the same order.
        found = []
        for graph in advised(tmp_path / name):
            ranks = np.argsort(np.argsort([int(label.lstrip("nLR")) for label in graph.labels]))
            found.append({frozenset(link) for link in ranks[np.column_stack(graph.links())]})
        assert set(map(frozenset, network.edges)) in found, (seed, network.edges)
