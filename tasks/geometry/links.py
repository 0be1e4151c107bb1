"""The links that a map implies: the chance of given pairs, and whole networks drawn from it."""

import pandas as pd

from tasks.geometry.map_files import MapLike, load_map
from tasks.geometry.maps import DirectedMap
from tasks.geometry.sampling import sample_links
from tasks.geometry.sides import symmetric_distance
from tasks.graph.graph import Graph, positions_of
from tasks.io.pairs import Pairs, listed_pairs


def sample_graph(network_map: MapLike, *, seed: int = 0) -> Graph:
    """One complete network of the map's model, with the map's labels in the map's order."""
    network_map = load_map(network_map)
    return sample_links(network_map, seed).graph(network_map)


def link_table(network_map: MapLike, pairs: Pairs) -> pd.DataFrame:
    """`source`, `target`, hyperbolic `distance` and link `probability`, row for row.

    `pairs` is a list of pairs of labels, or a file or DataFrame with `source` and `target`. The
    probability holds for the complete network, and allows for the map's uncertainty, components
    and sides. Both are NaN if an end is unplaced. A directed map answers from source to target,
    and adds the `symmetric_distance`.
    """
    network_map = load_map(network_map)
    ends = [end for pair in listed_pairs(pairs, network_map.labels) for end in pair]
    sources, targets = positions_of(ends, network_map.labels).reshape(-1, 2).T
    table = pd.DataFrame(
        {
            "source": network_map.labels[sources],
            "target": network_map.labels[targets],
            "distance": network_map.distance(sources, targets),
            "probability": network_map.link_probability(sources, targets),
        }
    )
    if isinstance(network_map, DirectedMap):
        table["symmetric_distance"] = symmetric_distance(network_map, sources, targets)
    return table
