"""What a picture of a whole map shows: its communities, and the links worth drawing."""

import numpy as np
import pandas as pd

from tasks.embedding.likelihood.communities import find_communities
from tasks.geometry.sides import AnyMap, ends
from tasks.graph.graph import Graph
from tasks.support.randomness import stream

MOST_LINKS = 1500
GROUP_COLOURS = [
    "#0072b2", "#e66100", "#009e73", "#cc4c9b", "#e6b000", "#56b4e9",
    "#5d3a9b", "#8c510a", "#8fbf26", "#b2182b", "#00585e", "#f4a0b5",
]  # fmt: skip


def communities(graph: Graph) -> pd.Series:
    """Each node's Louvain community, named for its best linked node. A lone node has none."""
    plain = graph.undirected()
    links = np.array(plain.indptr, np.int64), np.array(plain.indices, np.int32)
    ones, random = np.ones(len(plain.indices), np.float32), stream(0, "communities")
    found, _ = find_communities(*links, ones, plain.node_count, 1.0, random)
    hubs = pd.Series(plain.degrees).groupby(found).transform("idxmax")
    names = pd.Series([f"around {label}" for label in plain.labels[hubs]], dtype="str")
    return names.where(plain.degrees > 0)


def telling_links(network_map: AnyMap, graph: Graph, most: int = MOST_LINKS) -> np.ndarray:
    """Up to `most` positions in `graph.links()`, the most telling first.

    A sample of all links is a starburst of spokes to the hubs. So each point keeps its shortest
    link inwards, from the centre out, which makes a tree. Other links follow if all have room.
    """
    (sources, targets), (tails, heads) = graph.links(), ends(network_map)
    drawn = np.flatnonzero(tails.placed[sources] & heads.placed[targets])
    sources, targets = sources[drawn], targets[drawn]
    from_outside = tails.r[sources] > heads.r[targets]
    outer = np.where(from_outside, sources, targets + graph.directed * graph.node_count)
    radius = np.maximum(tails.r[sources], heads.r[targets])
    # A hub is near everything, so the inner end's popularity is left out of the length.
    length = network_map.distance(sources, targets) - np.minimum(tails.r[sources], heads.r[targets])
    by_length = np.argsort(length, kind="stable")
    in_tree = np.zeros(len(drawn), bool)
    in_tree[by_length[np.unique(outer[by_length], return_index=True)[1]]] = True
    order = np.lexsort((radius, ~in_tree))
    return drawn[order if len(drawn) <= most else order[: min(most, in_tree.sum())]]
