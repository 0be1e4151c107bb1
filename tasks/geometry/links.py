"""The links that a map implies: the chance of given pairs, and whole networks drawn from it."""

from collections.abc import Hashable, Iterable
from pathlib import Path

import pandas as pd
from pandas.api.types import is_list_like

from tasks.errors import InputError
from tasks.geometry.map_files import MapLike, load_map
from tasks.geometry.maps import DirectedMap
from tasks.geometry.sampling import sample_links
from tasks.geometry.sides import symmetric_distance
from tasks.graph.graph import Graph, positions_of
from tasks.graph.reading.pairs import read_pairs


def sample_graph(network_map: MapLike, *, seed: int = 0) -> Graph:
    """One complete network of the map's model, with the map's labels in the map's order."""
    network_map = load_map(network_map)
    return sample_links(network_map, seed).graph(network_map)


def link_table(
    network_map: MapLike, pairs: str | Path | pd.DataFrame | Iterable[tuple[Hashable, Hashable]]
) -> pd.DataFrame:
    """`source`, `target`, hyperbolic `distance` and link `probability`, row for row.

    `pairs` is a list of pairs of labels, or a file or DataFrame with `source` and `target`. The
    probability holds for the complete network. Both are NaN if an end is unplaced. A directed
    map answers from source to target, and adds the `symmetric_distance`.
    """
    network_map = load_map(network_map)
    if isinstance(pairs, str | Path):
        pairs = read_pairs(pairs, network_map.labels)
    if not isinstance(pairs, pd.DataFrame):
        listed = list(pairs) if is_list_like(pairs) else []
        if not is_list_like(pairs) or not all(
            is_list_like(pair) and len(pair) == 2 for pair in listed
        ):
            raise InputError("Write pairs as [(source, target), ...], also if there is only one.")
        pairs = pd.DataFrame(listed, columns=["source", "target"])
    if not {"source", "target"} <= set(pairs):
        raise InputError(f"Pairs need the columns source and target, not {list(pairs)}.")
    sources, targets = (
        positions_of(pairs[end], network_map.labels) for end in ("source", "target")
    )
    distance = network_map.distance(sources, targets)
    table = pd.DataFrame(
        {
            "source": network_map.labels[sources],
            "target": network_map.labels[targets],
            "distance": distance,
            "probability": network_map.probability(distance),
        }
    )
    if isinstance(network_map, DirectedMap):
        table["symmetric_distance"] = symmetric_distance(network_map, sources, targets)
    return table
