import tempfile
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tasks.io.graphml import save_graphml
from tasks.io.read import read_graph
from tasks.io.table_files import write_table
from tasks.support.errors import InputError
from tests.io.samples import links_of, saved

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
