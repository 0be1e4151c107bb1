"""The measures of the study `embedding-quality`, each for one map.

A map is one of ours, its file, or flat points: an array with a row for each of the graph's nodes,
or with `metric` ("euclidean", "cosine" or "dot") a table or file of a node and its coordinates.
"""

from functools import partial
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat, PositiveInt

from tasks.geometry.held_out import given_split, held_out_measures
from tasks.geometry.map_files import graph_of_map, load_map
from tasks.geometry.sampling import has_links
from tasks.geometry.sides import map_for_graph, true_map
from tasks.geometry.spaces import FlatMap, Metric, Space, link_scores, read_flat_map
from tasks.graph.graph import Graph
from tasks.io.pairs import Pairs, pair_positions
from tasks.io.read import GraphLike, read_graph
from tasks.links import measures
from tasks.links.measures import Measures
from tasks.map_analysis.node_data import read_groups, rows_for
from tasks.support.errors import InputError, option, suggestion
from tasks.support.feature import FeatureOptions, feature


class Judging(FeatureOptions):
    metric: Metric | None = None
    """How flat points are compared: `euclidean`, `cosine` or `dot`."""


class ByLinks(Judging):
    unlinked_ratio: PositiveFloat = 1
    """Random unlinked pairs for each hidden link, unless they are given."""


class ByNodes(Judging):
    nodes: PositiveInt = 500
    """The most nodes whose neighbours are ranked."""


class ByPairs(Judging):
    pairs: Annotated[int, Field(ge=2)] = 2000
    """How many pairs of nodes to route between, or to correlate the distances of."""


@feature
def held_out_scores(
    network_map: Any,
    graph: GraphLike,
    hidden: Pairs,
    unlinked: Pairs | None = None,
    *,
    options: ByLinks,
) -> Measures:
    """`auc` and `average_precision` of `hidden` links, which the embedded `graph` lacks.

    They are set against the `unlinked` pairs, or else against random ones.
    """
    space, graph = _matched(network_map, graph, options)
    links = pair_positions(hidden, graph.labels)
    if seen := int(has_links(graph, *links).sum()):
        raise InputError(f"The graph has {seen} of the hidden links. Embed it without them.")
    others = None if unlinked is None else pair_positions(unlinked, graph.labels)
    split = given_split(graph, links, others, options.unlinked_ratio, options.seed)
    return held_out_measures(partial(link_scores, space), split)


@feature
def reconstruction(network_map: Any, graph: GraphLike, *, options: ByNodes) -> float:
    """The mean average precision of a node's neighbours, when all nodes are ranked by distance."""
    matched = _matched(network_map, graph, options)
    return measures.reconstruction(*matched, options.nodes, options.seed)["reconstruction"]


@feature
def mapping_accuracy(network_map: Any, graph: GraphLike, *, options: ByPairs) -> float:
    """Spearman's correlation of map distance with hops, over pairs of the largest component."""
    matched = _matched(network_map, graph, options)
    return measures.mapping_accuracy(*matched, options.pairs, options.seed)["mapping_accuracy"]


@feature
def greedy_routing(network_map: Any, graph: GraphLike, *, options: ByPairs) -> Measures:
    """`greedy_success` and `greedy_stretch` of packets between pairs of the largest component.

    A packet hops to the neighbour nearest its target, and is lost if it comes back to a node.
    The stretch is the mean, over those that arrive, of their hops over the fewest possible.
    """
    matched = _matched(network_map, graph, options)
    return measures.greedy_routing(*matched, options.pairs, options.seed)


@feature
def community_recovery(
    network_map: Any, graph: GraphLike, communities: Any, *, options: Judging
) -> Measures:
    """`community_nmi` of k-means on the map, and `community_accuracy` of a vote of near nodes.

    `communities` is a node attribute's name, a dict or Series by label, or a file of `node, group`.
    """
    space, graph = _matched(network_map, graph, options)
    return measures.community_recovery(space, groups_of(graph, communities), options.seed)


@feature
def coordinate_recovery(
    network_map: Any, graph: GraphLike, truth: Any = None, *, options: ByPairs
) -> Measures:
    """Correlations with the true map: `truth`, or the coordinates that a generated graph carries.

    `distance_correlation` is Spearman's. A hyperbolic map adds `radius_correlation`, and a disk
    the `angle_correlation` of Fisher and Lee.
    """
    space, graph = _matched(network_map, graph, options)
    true = true_map(graph) if truth is None else map_for_graph(load_map(truth), graph)
    return measures.coordinate_recovery(space, true, options.pairs, options.seed)


def groups_of(graph: Graph, communities: Any) -> np.ndarray:
    """Each node's community, or a missing value."""
    if isinstance(communities, str) and communities in graph.attributes:
        return pd.Series(graph.attributes[communities]).replace("", None).to_numpy()
    if isinstance(communities, str) and "." not in communities:
        hint = suggestion(communities, graph.attributes)
        raise InputError(f"The graph has no node attribute {communities!r}. {hint}")
    return rows_for(graph.labels, read_groups(communities).to_frame("group"))["group"].to_numpy()


def _matched(found: Any, source: GraphLike, options: Judging) -> tuple[Space, Graph]:
    metric = options.metric
    if metric is None and not isinstance(found, np.ndarray):
        graph = graph_of_map(source, network_map := load_map(found))
        return map_for_graph(network_map, graph), graph
    graph = read_graph(source)
    if not isinstance(found, np.ndarray):
        return read_flat_map(found, graph.labels, metric or "euclidean"), graph
    if found.ndim != 2 or len(found) != graph.node_count:
        raise InputError(
            f"The points have shape {found.shape}. Give a row for each of the {graph.node_count:,} "
            f"nodes, or a table that names them, with {option('metric', 'METRIC')}."
        )
    return FlatMap(graph.labels, found.astype(float), metric or "euclidean"), graph
