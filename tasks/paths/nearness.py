"""How near each node of a map lies to the straight line between two nodes, as minus a distance."""

import numpy as np

from tasks.geometry.hyperbolic import height_over
from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sides import AnyMap, ends


def near_geodesic(network_map: AnyMap, source: int, target: int) -> np.ndarray:
    """Minus Eq. 1 for every node. On a directed map each leg runs from an out- to an in-copy."""
    nodes, distance = _beside(network_map, source, target), network_map.distance
    detour = distance(source, nodes) + distance(nodes, target)
    scores = np.full(len(network_map.labels), np.nan)
    scores[nodes] = (distance(source, target) - detour) / 2 - np.log(2)
    return scores


def near_segment(network_map: HyperbolicMap, source: int, target: int) -> np.ndarray:
    """Minus the exact distance from every node to the geodesic segment."""
    nodes, distance = _beside(network_map, source, target), network_map.distance
    scores = np.full(len(network_map.labels), np.nan)
    if network_map.placed[source] and network_map.placed[target]:
        lengths = distance(source, nodes), distance(target, nodes), distance(source, target)
        scores[nodes] = -height_over(*lengths)
    return scores


def _beside(network_map: AnyMap, source: int, target: int) -> np.ndarray:
    """The placed nodes that share a component with both ends."""
    outgoing, incoming = ends(network_map)
    usable = outgoing.placed & incoming.placed
    if (component := network_map.component) is not None:
        usable &= (component == component[source]) & (component[source] == component[target])
    return np.flatnonzero(usable)


def near_line(points: np.ndarray, source: int, target: int) -> np.ndarray:
    """Minus the Euclidean distance from every row of `points` to the segment between two."""
    start, direction = points[source], points[target] - points[source]
    along = points @ direction - start @ direction
    from_start = np.einsum("ij,ij->i", points, points) - 2 * (points @ start) + start @ start
    length = direction @ direction
    foot = np.clip(along / length, 0, 1) if length else 0.0
    return -np.sqrt(np.maximum(from_start - foot * (2 * along - foot * length), 0))
