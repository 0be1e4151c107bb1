"""Distances and link probabilities for pairs of nodes on a map."""

from collections.abc import Hashable, Iterable

import pandas as pd
from pandas.api.types import is_list_like

from tasks.errors import InputError
from tasks.geometry.maps import DirectedMap
from tasks.geometry.sides import AnyMap, symmetric_distance
from tasks.graph.graph import positions_of


def link_table(
    network_map: AnyMap, pairs: pd.DataFrame | Iterable[tuple[Hashable, Hashable]]
) -> pd.DataFrame:
    """The `distance` and link `probability` of each pair of labels, row for row.

    The probability holds for the complete network. Both are NaN if an end is unplaced. A
    directed map answers from source to target, and adds the `symmetric_distance`.
    """
    if not isinstance(pairs, pd.DataFrame):
        listed = list(pairs)
        if not all(is_list_like(pair) and len(pair) == 2 for pair in listed):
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
