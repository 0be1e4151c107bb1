"""Two ways to read the missing rate off a graph, and why `paths` uses neither.

Some pairs should be linked for certain: the largest hubs, or nodes with many neighbours in
common. The share of them that is not linked would then be the missing rate.

python -m tests.benchmarks.missing_rate GRAPH...
"""

import sys

import numpy as np
from scipy import sparse

from tasks.api.graphs import remove_links
from tasks.io.read import read_graph

HUBS, CANDIDATES, PAIRS = 10, 1000, 100


def estimates(graph):
    largest = np.argsort(-graph.degrees)[:CANDIDATES]
    rows = graph.to_scipy()[largest]
    linked, shared = rows[:, largest].toarray(), sparse.triu(rows @ rows.T, 1).toarray()
    closest = np.argsort(-shared, axis=None)[:PAIRS]
    return 1 - linked[np.triu_indices(HUBS, 1)].mean(), 1 - linked.flat[closest].mean()


if __name__ == "__main__":
    print("graph, true rate, from hubs, from common neighbours")
    for path in sys.argv[1:]:
        full = read_graph(path)
        for missing in 0, 0.5:
            hubs, common = estimates(remove_links(full, missing))
            print(f"{path}, {missing}, {hubs:.2f}, {common:.2f}")
