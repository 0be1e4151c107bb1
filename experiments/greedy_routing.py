"""A study written as a user would write it: one function, called once a trial."""

import numpy as np


def route(graph, network_map, rng, failed: float = 0.1):
    """Does a message arrive if each node hands it to the working neighbour nearest its target?"""
    source, target = rng.choice(np.flatnonzero(network_map.component == 0), 2, replace=False)
    working = rng.random(graph.node_count) >= failed
    working[target] = True
    node, hops = source, 0
    while node != target:
        # No node is visited twice.
        working[node] = False
        neighbours = graph.neighbours(node)
        neighbours = neighbours[working[neighbours]]
        if len(neighbours) == 0:
            return {"arrived": False, "hops": None}
        node = neighbours[np.argmin(network_map.distance(neighbours, target))]
        hops += 1
    return {"arrived": True, "hops": hops}
