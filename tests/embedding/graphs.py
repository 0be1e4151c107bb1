"""Graphs that the embedders' tests share."""

from functools import cache

import igraph
import numpy as np

from tasks.graph.graph import Graph
from tasks.sources.generate import RandomDirected, RandomHyperbolic

SHAPES = {
    "two nodes": igraph.Graph([(0, 1)]),
    "three in a row": igraph.Graph([(0, 1), (1, 2)]),
    "clique": igraph.Graph.Full(12),
    "star": igraph.Graph.Star(200),
    "tree": igraph.Graph.Tree(127, 2),
    "ring": igraph.Graph.Ring(60),
    "lattice": igraph.Graph.Lattice([10, 10], circular=False),
    "bipartite": igraph.Graph.Full_Bipartite(5, 12),
}


@cache
def generated(nodes=1500, temperature=0.4):
    model = RandomHyperbolic(nodes=nodes, mean_degree=10, exponent=2.5, temperature=temperature)
    return model.generate(1)


@cache
def generated_directed(agreement, nodes=2000):
    options = {"mean_degree": 10, "exponent": 2.5, "temperature": 0.4}
    return RandomDirected(nodes=nodes, angle_agreement=agreement, **options).generate(1)


def from_igraph(shape, directed=False):
    ends = np.reshape(shape.get_edgelist(), (-1, 2)).T
    return Graph.from_links(shape.vcount(), *ends, directed=directed)


def all_probabilities(network_map):
    nodes = np.arange(len(network_map.labels))
    chance = network_map.probability(network_map.distance(nodes[:, None], nodes))
    np.fill_diagonal(chance, 0)
    return np.nan_to_num(chance)


def link_probabilities(network_map):
    nodes = np.arange(len(network_map.labels))
    return network_map.link_probability(nodes[:, None], nodes) * (nodes[:, None] != nodes)
