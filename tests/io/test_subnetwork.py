"""The part of a network that a result is about, read back as another tool would."""

import networkx as nx
import pandas as pd
import pytest

from tasks.graph.graph import Graph
from tasks.io.graphml import save_subnetwork

LABELS = pd.Index(["a", "b<&", "c", "d", "far"])


@pytest.mark.parametrize("directed", [False, True])
def test_nodes_and_links_keep_their_attributes_and_types(tmp_path, directed):
    graph = Graph.from_links(LABELS, [0, 1, 3], [1, 2, 4], weights=[2, 3, 4], directed=directed)
    nodes = pd.DataFrame({"node": ["c", "a", "c"], "rank": [1, 2, 3], "end": [True, False, False]})
    links = pd.DataFrame(
        {"source": ["a", "d", "d"], "target": ["b<&", "c", "c"], "route": [1, 2, 3]}
    )
    save_subnetwork(graph, tmp_path / "part.graphml", nodes, links)
    read = nx.read_graphml(tmp_path / "part.graphml")
    assert read.is_directed() == directed
    assert dict(read.nodes(data=True)) == {
        "c": {"rank": 1, "end": True},
        "a": {"rank": 2, "end": False},
        "d": {},
        "b<&": {},
    }
    assert type(read.nodes["c"]["rank"]) is type(read["d"]["c"]["route"]) is int
    assert read.number_of_edges() == 3
    assert read["a"]["b<&"] == {"weight": 2, "observed": True, "route": 1}
    assert read["b<&"]["c"] == {"weight": 3, "observed": True}
    assert read["d"]["c"] == {"observed": False, "route": 2}


@pytest.mark.parametrize(("named", "links"), [(["b<&", "a"], 1), ([], 0)])
def test_nodes_alone_bring_the_links_among_them(tmp_path, named, links):
    graph = Graph.from_links(LABELS, [0, 1], [1, 2])
    save_subnetwork(graph, tmp_path / "part.graphml", pd.DataFrame({"node": named}))
    read = nx.read_graphml(tmp_path / "part.graphml")
    assert (list(read), read.number_of_edges()) == (named, links)
