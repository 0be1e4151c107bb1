"""How near each node of a map lies to the straight line between two nodes, as minus a distance."""

import numpy as np

from tasks.geometry.hyperbolic import distance, segment_distance
from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sides import AnyMap, ends


def near_geodesic(network_map: AnyMap, source: int, target: int) -> np.ndarray:
    """Minus Eq. 1 for every node. On a directed map each leg runs from an out- to an in-copy."""
    outgoing, incoming = ends(network_map)
    nodes = np.flatnonzero(outgoing.placed & incoming.placed)
    a, b = outgoing.point(source), incoming.point(target)
    detour = distance(a, incoming.point(nodes)) + distance(outgoing.point(nodes), b)
    scores = np.full(len(outgoing.r), np.nan)
    scores[nodes] = (distance(a, b) - detour) / 2 - np.log(2)
    return scores


def near_segment(network_map: HyperbolicMap, source: int, target: int) -> np.ndarray:
    """Minus the exact distance from every node to the geodesic segment."""
    scores = np.full(len(network_map.r), np.nan)
    placed, point = network_map.placed, network_map.point
    if placed[source] and placed[target]:
        scores[placed] = -segment_distance(point(source), point(target), point(placed))
    return scores


def near_line(points: np.ndarray, source: int, target: int, seed: int = 0) -> np.ndarray:
    """Minus the Euclidean distance from every row of `points` to the segment between two."""
    start, direction = points[source], points[target] - points[source]
    along = points @ direction - start @ direction
    from_start = np.einsum("ij,ij->i", points, points) - 2 * (points @ start) + start @ start
    length = direction @ direction
    foot = np.clip(along / length, 0, 1) if length else 0.0
    return -np.sqrt(np.maximum(from_start - foot * (2 * along - foot * length), 0))
