"""Node2Vec and DeepWalk vectors under their nodes' labels."""

from typing import Any

import pandas as pd

from tasks.embedding.skip_gram import embed_walks
from tasks.io.read import GraphLike, read_graph


def node_vectors(
    graph: GraphLike, method: str = "node2vec", *, seed: int = 0, **options: Any
) -> pd.DataFrame:
    """A table `node, x1 ... xD` from "node2vec" or "deepwalk", with NaN for a node without links.

    Walks follow direction, and take links in proportion to any weights. The options are
    `dimensions, walks, length, window, epochs, learning_rate, negatives, subsampling`, and
    Node2Vec's `p, q`.

    >>> node_vectors("links.csv", "node2vec", dimensions=64, q=0.5)
    """
    network = read_graph(graph)
    points = embed_walks(network, method, seed=seed, **options).astype("float32")
    table = pd.DataFrame(points, columns=[f"x{axis + 1}" for axis in range(points.shape[1])])
    table.insert(0, "node", network.labels)
    return table
