"""Stretch and score, one path at a time with numpy, straight from their definitions."""

import numpy as np

from tasks.routing.topology import CUSTOMER, PEER, PROVIDER
from tests.geometry.formulas import geodesic_distance


def stretch_of(network_map, nodes):
    ends = network_map.point(nodes[0]), network_map.point(nodes[-1])
    detours = geodesic_distance(*ends, network_map.point(nodes))
    return detours.max() / network_map.distance(nodes[0], nodes[-1]), detours


def score_of(graph, relations, network_map, nodes):
    def relation(a, b):
        place = graph.indptr[a] + np.searchsorted(graph.neighbours(a), b)
        seen = place < graph.indptr[a + 1] and graph.indices[place] == b
        return relations[place] if seen else None

    def customers_of(a):
        return np.sum(relations[graph.indptr[a] : graph.indptr[a + 1]] == CUSTOMER)

    stretch, detours = stretch_of(network_map, nodes)
    terms = np.zeros(len(nodes))
    for hop, a in enumerate(nodes[:-1]):
        degree, b = len(graph.neighbours(a)), nodes[hop + 1]
        if (after := relation(a, b)) is None:
            shared = np.intersect1d(graph.neighbours(a), graph.neighbours(b), assume_unique=True)
            closeness = np.sum(1 / (graph.indptr[shared + 1] - graph.indptr[shared]))
            terms[hop] -= np.log(network_map.probability(network_map.distance(a, b)))
            terms[hop] += (
                3 * np.log(degree / (1 + len(shared))) - np.log1p(1000 * closeness) / 2 - 3
            )
            if 0 < hop < len(nodes) - 2 and relation(b, nodes[hop + 2]) is None:
                terms[hop] += 14 * (customers_of(b) >= 10 * (1 + customers_of(a)))
        if hop and CUSTOMER not in (sides := [relation(a, nodes[hop - 1]), after]):
            customers = customers_of(a)
            if set(sides) <= {PROVIDER, PEER}:
                terms[hop] += 10 + 2.5 * np.log(degree) - 2 * np.log1p(customers)
                terms[hop] += 4 * sides.count(PROVIDER)
            else:
                terms[hop] += 5 - 2.7 * np.log1p(customers)
    return stretch, np.max(np.maximum(terms, 0) + detours / 2)
