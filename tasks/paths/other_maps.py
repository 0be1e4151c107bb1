"""Maps that the embedder did not make as they are: true, noisy, a file's or a user's."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tasks.geometry.map_files import load_map
from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sides import AnyMap, map_for_graph, sides, with_sides
from tasks.graph.graph import Graph
from tasks.paths.user_method import as_numbers, call_seeded, check_points, reference
from tasks.support.errors import InputError
from tasks.support.input_file import InputFile
from tasks.support.randomness import stream

_FULL_TURN = 2 * np.pi + 1e-3
_COORDINATES = {name + end for name in ("r", "theta") for end in ("", "_out", "_in")}


def hide_coordinates(graph: Graph) -> Graph:
    """The graph as a method may see it. Coordinates tell of links that have been removed."""
    kept = {name: each for name, each in graph.attributes.items() if name not in _COORDINATES}
    return replace(graph, attributes=kept)


def true_map(graph: Graph) -> AnyMap:
    """The coordinates from which the graph was generated."""
    suffixes = ["_out", "_in"] if graph.directed else [""]
    if any(name + end not in graph.attributes for name in ("r", "theta") for end in suffixes):
        raise InputError(
            "The graph has no true coordinates. Use a generated one, such as "
            "{generator: hyperbolic, nodes: 5000}."
        )
    return with_sides(
        _bare_map(graph, graph.attributes["r" + end], graph.attributes["theta" + end])
        for end in suffixes
    )


def add_noise(network_map: AnyMap, noise: float, seed: int) -> AnyMap:
    """Add `noise` times 2 pi X to each angle and `noise` times R Y to each radius.

    X and Y are uniform on [0, 1], as in Fig. 6 of Kitsak et al. (2023).
    """
    rng = stream(seed, "noise")

    def shaken(side: HyperbolicMap) -> HyperbolicMap:
        x, y = noise * rng.random((2, len(side.r)))
        rim = side.radius if np.isfinite(side.radius) else np.nanmax(side.r)
        return replace(side, r=side.r + rim * y, theta=(side.theta + 2 * np.pi * x) % (2 * np.pi))

    return with_sides(map(shaken, sides(network_map).values()))


def read_map(file: InputFile) -> AnyMap:
    return load_map(file.local())


def run_own_embedder(function: Callable[..., Any], graph: Graph, seed: int) -> AnyMap:
    """The map of a user's `function(graph)`, which returns `(r, theta)`, a map or its table."""
    found, name = call_seeded(function, seed, graph), reference(function)
    if isinstance(found, AnyMap | pd.DataFrame):
        return map_for_graph(load_map(found), graph)
    wanted = f"(r, theta), each with a value for all {graph.node_count:,} nodes (NaN if unplaced)"
    points = as_numbers(found, function, wanted)
    if points.shape != (2, graph.node_count):
        raise InputError(f"{name} returned shape {points.shape}. Return {wanted}, or a map.")
    check_points(points.T, function)
    r, theta = points
    if np.nanmin(r) < 0 or np.nanmax(np.abs(theta)) > _FULL_TURN:
        raise InputError(
            f"{name} returned radii from {np.nanmin(r):.3g} and angles up to "
            f"{np.nanmax(np.abs(theta)):.3g}. Return r, which is never negative, and then theta "
            "in radians, within one turn."
        )
    return map_for_graph(_bare_map(graph, r, theta), graph)


def _bare_map(graph: Graph, r: np.ndarray, theta: np.ndarray) -> HyperbolicMap:
    r, theta = np.asarray(r, float), np.asarray(theta, float)
    return HyperbolicMap(graph.labels, r, theta, radius=np.nan, temperature=np.nan)
